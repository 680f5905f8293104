"""The signals that relations pass on, from a memory that bears on the task to whatever is linked with it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitmem.cache.index import Index
from gitmem.cache.lookup import IndexRow
from gitmem.model.vocabulary import COMPATIBLE
from gitmem.recall.signals import ONE_STEP, Hit, Signal
from gitmem.state.resolved import ResolvedMemory
from gitmem.state.resolver import MemoryResolver
from gitmem.util.text import SHORT_ID

_FOLLOWED_HITS = 20  # Only the relations of so many of the best hits are followed.


def relation_signals(resolver: MemoryResolver, index: Index, hits: Sequence[Hit]) -> Iterator[tuple[IndexRow, Signal]]:
    """Yield a signal for each relation on the focus or on one of the best hits, and for what it joins.

    `hits` are in order, best first.
    """
    seeds = [hit for hit in hits if hit.bears_on_task]
    strengths = {hit.index_row.memory: min(1.0, hit.relevance) for hit in seeds}
    on_the_focus = [hit.index_row.memory for hit in seeds if hit.index_row.kind == "relation" and "path" in hit.signals]
    on_the_best = index.linking(hit.index_row.memory for hit in seeds[:_FOLLOWED_HITS])

    for relation in resolver.resolve(dict.fromkeys(on_the_focus + on_the_best)):
        link = relation.content.link
        if link is None or link.type == COMPATIBLE or relation.state != "fresh":
            continue
        ends = list(resolver.resolve(link.memories))
        if not all(end.applies for end in ends):
            continue
        joined = [relation.id, *link.memories]
        strength = ONE_STEP * max(strengths.get(memory, 0) for memory in joined)
        signal = Signal(strength, f"is linked by the {link.type} relation {relation.id[:SHORT_ID]}")
        for row in [*index.index_rows_of(joined), *_on_joined_entities(index, relation)]:
            if strengths.get(row.memory, 0) < strength:
                yield row, signal


def _on_joined_entities(index: Index, relation: ResolvedMemory) -> Iterator[IndexRow]:
    """Yield the statements on exactly the files, folders and symbols that a relation joins."""
    for scope in relation.checks.scopes:
        for location in index.locations_at(scope.path):
            if scope.symbol in (None, location.symbol) and location.index_row.kind not in ("relation", "property"):
                yield location.index_row
