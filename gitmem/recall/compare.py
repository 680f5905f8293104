"""Finding the memories on the same code that contradict or repeat one another."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from gitmem.cache.index import Index
from gitmem.model.gist import Gist, gist
from gitmem.model.records import Anchor, MemoryId, Scope
from gitmem.model.terms import terms
from gitmem.model.vocabulary import COMPATIBLE
from gitmem.state.resolved import ResolvedMemory
from gitmem.state.resolver import MemoryResolver

# With this many numbers in one sentence frame, it is a list ("step 1 ...", "step 2 ..."), not a dispute.
_SERIES = 4
_MAX_PEERS = 8  # More statements than this in one frame are passed over for the same reason.
_COMPARED_IN_TURN = 64  # At a site with more statements, grouping them is quicker than a look at each.
_NAME = r"`[^`]+`|--\w[\w-]*|\w+(?:[:/._]\w+)+"  # A code span, an option, or a word such as `test:ci`.

Site = tuple[str, str | None]  # A path and a symbol.
_PROJECT_SITE: Site = ("", None)

Likeness = Literal["repeat", "property", "number", "negation"]  # All but the first are contradictions.


class _Peer(NamedTuple):
    """Another memory on the same code that says much the same."""

    likeness: Likeness
    memory: ResolvedMemory


def sites(memory: ResolvedMemory) -> set[Site]:
    """Return where a memory is, and where it was recorded."""
    checks = memory.checks
    recorded = checks.version.content
    locations: tuple[Anchor | Scope, ...] = (*checks.anchors, *checks.scopes, *recorded.on, *recorded.about)
    return {(location.path, location.symbol) for location in locations} or {_PROJECT_SITE}


class Comparer:
    """Compares memories by their gists. What it reads of a site is kept for the next memory there."""

    def __init__(self, resolver: MemoryResolver, index: Index) -> None:
        self._resolver = resolver
        self._index = index
        self._encoded_gists = cache(index.gists)
        self._grouped_gists = cache(self._group_gists)

    def annotate(self, memory: ResolvedMemory) -> ResolvedMemory:
        """Return the memory with its `contradictions` and `duplicates` filled in."""
        content = memory.content
        if not memory.applies or content.kind in ("note", "relation"):
            return memory
        peers = list(self._same_key(memory) if content.key else self._similar_statements(memory))
        if peers:
            compatible = self._declared_compatible(memory.id)
            # A property has one value, whatever users declare.
            peers = [peer for peer in peers if peer.memory.id not in compatible or peer.likeness == "property"]
        return memory._replace(
            contradictions=tuple((likeness, other) for likeness, other in peers if likeness != "repeat"),
            duplicates=tuple(other for likeness, other in peers if likeness == "repeat"),
        )

    def _on_same_code(self, memory: ResolvedMemory, candidates: Iterable[MemoryId]) -> Iterator[ResolvedMemory]:
        """Yield the other memories among the candidates whose version in force shares a site with this one."""
        own_sites = sites(memory)
        for other in self._resolver.resolve(sorted(set(candidates) - {memory.id})):
            if other.applies and not own_sites.isdisjoint(sites(other)):
                yield other

    def _same_key(self, memory: ResolvedMemory) -> Iterator[_Peer]:
        """Yield the other properties that set the same key on the same code."""
        content = memory.content
        candidates = self._index.with_key(content.key or "", sites(memory))
        for other in self._on_same_code(memory, candidates):
            if other.content.key == content.key:
                yield _Peer("repeat" if other.content.value == content.value else "property", other)

    def _similar_statements(self, memory: ResolvedMemory) -> Iterator[_Peer]:
        """Yield the statements on the same code that repeat this one or contradict it."""
        shared_sites = [site for site in sites(memory) if self._may_have_peer(memory, site)]
        own = gist(memory.content.text) if shared_sites else None
        if own is None:
            return
        candidates = []
        for site in shared_sites:
            near = self._near_gists(site, own)
            candidates += [other for other, theirs in near if other != memory.id and _likeness(own, theirs)]

        # The index has every version, so the ones in force are compared again.
        others = [(other, gist(other.content.text)) for other in self._on_same_code(memory, candidates)]
        numbers = {own.numbers} | {theirs.numbers for _, theirs in others if theirs}
        is_series = len(numbers) >= _SERIES
        for other, theirs in others:
            likeness = _likeness(own, theirs) if theirs else None
            if likeness == "repeat" and _name_other_things(memory.content.text, other.content.text):
                continue
            if likeness and not (is_series and likeness == "number"):
                yield _Peer(likeness, other)

    def _may_have_peer(self, memory: ResolvedMemory, site: Site) -> bool:
        """Return whether another memory at a site may have all but one of its words. It spares parsing the text."""
        rows = self._encoded_gists(*site)
        if len(rows) > _COMPARED_IN_TURN:
            return True
        others = [encoded for memory_id, encoded in rows if memory_id != memory.id]
        own = next((encoded for memory_id, encoded in rows if memory_id == memory.id), None)
        if own is None or len(memory.history.versions) > 1:  # The index does not tell which version is in force.
            return bool(others)
        words = set(Gist.words_in(own))
        return any(len(words.difference(Gist.words_in(other))) <= 1 for other in others)

    def _near_gists(self, site: Site, own: Gist) -> Iterator[tuple[MemoryId, Gist]]:
        """Yield the statements at a site that differ from a gist by at most a word each."""
        length = len(own.words)
        keys = own.keys
        for other_length in (length - 1, length, length + 1):
            groups = self._grouped_gists(site, other_length)
            for key in keys:
                group = groups.get(key)
                if group and len(group) <= _MAX_PEERS:
                    yield from group.items()

    def _group_gists(self, site: Site, length: int) -> dict[tuple[str, ...], dict[MemoryId, Gist]]:
        """Return the statements of so many words at a site, under each of their `Gist.keys`."""
        groups: dict[tuple[str, ...], dict[MemoryId, Gist]] = {}
        for memory_id, encoded in self._encoded_gists(*site):
            word_count = encoded.count(" ", 0, encoded.index("|")) + 1  # Quicker than decoding it.
            if word_count == length:
                decoded = Gist.decode(encoded)
                for key in decoded.keys:
                    groups.setdefault(key, {})[memory_id] = decoded
        return groups

    def _declared_compatible(self, memory_id: MemoryId) -> set[str]:
        """Return the ends of the relations by which users say that this memory and another are both true."""
        ends: set[str] = set()
        for relation in self._resolver.resolve(self._index.linking([memory_id])):
            link = relation.content.link
            if relation.applies and link and link.type == COMPATIBLE:
                ends.update((link.source, link.target))
        return ends


def _name_other_things(text: str, other: str) -> bool:
    """Return whether either text has a name that the other lacks. Then their words may agree, but not their claims."""
    return any(
        not set(terms(name)) <= set(terms(second))
        for first, second in ((text, other), (other, text))
        for name in re.findall(_NAME, first)
    )


def _likeness(own: Gist, other: Gist) -> Likeness | None:
    """Return how two statements relate, or None if they make different claims."""
    contradiction = own.contradiction(other)
    if contradiction == "number":
        return "number"
    if contradiction:
        return "negation"
    return "repeat" if own.repeats(other) else None
