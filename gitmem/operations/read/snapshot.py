"""All memory as it stands in the work tree, with its history and diffs, for reading away from the repository."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache

from gitmem.anchors import parse
from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.code.languages import TEXT, language_of
from gitmem.errors import GitmemError
from gitmem.model.mood import is_standing
from gitmem.model.records import Anchor, Scope
from gitmem.operations import convert
from gitmem.operations.read.map import most_used
from gitmem.operations.review import queue as review
from gitmem.operations.review.offers import offers
from gitmem.operations.settle.queue import stamp_of
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import proposals
from gitmem.results.history import Proposal
from gitmem.results.snapshot import Code, HistoryStep, MemoryWithHistory, Quotation, Snapshot, WaitingProposal
from gitmem.state.resolved import ResolvedMemory, oldest_first
from gitmem.util.paths import is_minor
from gitmem.util.progress import tracked
from gitmem.util.text import timestamp

_MOST_EXPLAINED = 100  # Stale memories, worst first. Each takes a walk through history, which is then cached.
_MOST_OUTLINED = 4_000_000  # Bytes of code, about 100,000 lines, that are parsed only to list their symbols.
_CENTRAL_FILES = 30
_CENTRAL_SYMBOLS = 60


def take(workspace: Workspace, *, private: bool) -> Snapshot:
    """Return a snapshot of all memory. Without `private`, nothing in it tells that a private memory exists."""
    checkout, repo = workspace.checkout, workspace.repo
    resolved = workspace.resolve(workspace.index.memories())
    if not private:
        resolved = list(_without_private(resolved))
    resolved.sort(key=lambda memory: memory.version.moment, reverse=True)
    doubtful = review.to_decide(workspace, oldest_first(resolved))
    doubtful_ids = dict.fromkeys(memory.id for memory in doubtful)
    others = [memory for memory in resolved if memory.id not in doubtful_ids]
    offered = {offer.memory.id: offer.evidence for offer in offers(workspace, others)}

    explained = convert.explained(checkout, doubtful + others, workspace.progress, most=_MOST_EXPLAINED)
    public = {memory.id: memory for memory in convert.with_unsigned_purges(workspace, explained)}
    for memory_id, evidence in offered.items():
        public[memory_id] = dataclasses.replace(public[memory_id], offered=evidence)
    lines_of = cache(lambda path: checkout.lines_of(path) if checkout.has_tracked(path) else [])
    memories = [
        MemoryWithHistory(
            public[memory.id],
            _places(memory),
            tuple(_history(memory)),
            deciding=tuple(_deciding(memory, lines_of)),
            applies_everywhere=memory.content.project_wide and is_standing(memory.content),
            stamp=stamp_of(checkout, memory),
        )
        for memory in resolved
    ]
    waiting = [
        WaitingProposal(proposal, tuple(_proposed_places(checkout, proposal)), stamp_of(checkout, proposal))
        for proposal in proposals.waiting(workspace)
        if proposal.target is None or proposal.target in public
    ]
    return Snapshot(
        name=os.path.basename(repo.root),
        work_tree=key_of(repo.root),
        branch=repo.branch,
        commit=repo.head,
        taken=timestamp(),
        private=private,
        memories=memories,
        proposals=waiting,
        queue=[*doubtful_ids, *(one.proposal.id for one in waiting), *offered],
        code=_code(workspace, {place for one in memories + waiting for place in one.places}),
    )


def _without_private(memories: list[ResolvedMemory]) -> Iterator[ResolvedMemory]:
    """Yield the shared memories, without their links to private ones or their conflicts with them."""
    hidden = {memory.id for memory in memories if memory.private}
    for memory in memories:
        linked = memory.content.link.memories if memory.content.link else []
        if hidden.isdisjoint([memory.id, *linked]):
            yield memory._replace(
                contradictions=tuple((why, other) for why, other in memory.contradictions if not other.private),
                duplicates=tuple(other for other in memory.duplicates if not other.private),
            )


def _place_of(anchor: Anchor) -> Scope:
    return Scope(anchor.path, "symbol" if anchor.home else "file", symbol=anchor.home)


def _places(memory: ResolvedMemory) -> tuple[Scope, ...]:
    return *map(_place_of, memory.checks.anchors), *(scope._replace(samples=()) for scope in memory.checks.scopes)


def _proposed_places(checkout: Checkout, proposal: Proposal) -> Iterator[Scope]:
    """Yield the code that a proposal names, as far as it is still there."""
    for spec in proposal.on:
        with suppress(GitmemError):
            yield _place_of(parse.evidence(checkout, proposals.from_root(spec)))
    for path in proposal.about:
        with suppress(GitmemError):
            yield from filter(None, [parse.scope(checkout, proposals.from_root(path))])


def _history(memory: ResolvedMemory) -> Iterator[HistoryStep]:
    for version in memory.history.trusted:
        before = next((parent.content for parent in memory.history.parents(version)), None)
        in_force = version.id == memory.version.id and memory.state != "elsewhere"
        yield HistoryStep(convert.event(version.id, version.record), version.content, before, in_force)


def _deciding(memory: ResolvedMemory, lines_of: Callable[[str], Sequence[bytes]]) -> Iterator[Quotation]:
    """Yield the deciding lines of the evidence that holds."""
    holding = [verdict.now for verdict in memory.checks.on if verdict.holds and verdict.now]
    for anchor in holding:
        for first, last in anchor.spans:
            lines = lines_of(anchor.path)[first - 1 : last]
            if lines:
                yield Quotation(anchor.path, first, tuple(line.decode(errors="replace") for line in lines))


def _code(workspace: Workspace, places: Collection[Scope]) -> Code:
    """Return the names of the files and their symbols, and which of them are the most used."""
    checkout = workspace.checkout
    named = {place.path for place in places}
    # The names of untracked files are the user's own business, unless a memory gives them.
    files = sorted(path for path in checkout.files.paths if path in named or not checkout.files.is_untracked(path))
    shown = set(files)
    ranked = most_used(workspace)
    central_files = [path for path in ranked.files if path in shown][:_CENTRAL_FILES]
    central_symbols = [symbol for symbol in ranked.symbols if symbol.path in shown][:_CENTRAL_SYMBOLS]

    first = named.union(central_files, (symbol.path for symbol in central_symbols))
    outlined = _to_outline(checkout, files, first)
    outlines = zip(tracked(workspace.progress, "Reading symbols", outlined), checkout.outlines(outlined), strict=True)
    globs = sorted({place.path for place in places if place.form == "glob"})
    return Code(
        files=files,
        globs={glob: list(checkout.matching(glob, files)) for glob in globs},
        symbols={
            path: sorted(outline.symbols, key=lambda name: outline.symbols[name].spans[0])
            for path, outline in outlines
            if outline
        },
        central_files=central_files,
        central_symbols=[Anchor(symbol.path, symbol.name).spec for symbol in central_symbols],
    )


def _to_outline(checkout: Checkout, files: Sequence[str], first: Collection[str]) -> list[str]:
    """Return the source files in `first`, and as many others as are quick to parse. Tests and the like come last."""
    sources = [path for path in files if language_of(path) is not TEXT and not language_of(path).is_data]
    chosen = [path for path in sources if path in first]
    room = _MOST_OUTLINED
    for path in sorted((path for path in sources if path not in first), key=is_minor):
        room -= len(checkout.bytes_of(path))
        if room < 0:
            break
        chosen.append(path)
    return chosen
