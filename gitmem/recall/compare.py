"""Finding the memories on the same code that contradict or repeat one another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from gitmem.cache.index import Index
from gitmem.model.gist import Gist, gist
from gitmem.model.records import Anchor, MemoryId, Scope
from gitmem.model.vocabulary import COMPATIBLE
from gitmem.state.resolver import MemoryResolver, ResolvedMemory

# With this many numbers in one sentence frame, it is a list ("step 1 ...", "step 2 ..."), not a dispute.
_SERIES = 4
_MAX_PEERS = 8
_COMPARED_IN_TURN = 64

Site = tuple[str, str | None]  # A path and a symbol; the empty path is the project.


def sites(standing: ResolvedMemory) -> set[Site]:
    """Where a memory is, and where it was recorded."""
    finding, content = standing.checks, standing.checks.version.content
    ties: tuple[Anchor | Scope, ...] = (*finding.anchors, *finding.scopes, *content.on, *content.about)
    return {(tie.path, tie.symbol) for tie in ties} or {("", None)}


class Comparer:
    def __init__(self, view: MemoryResolver, index: Index) -> None:
        self._view = view
        self._index = index
        self._rows = cache(lambda site: index.gists(*site))
        self._group = cache(self._by_key)

    def annotate(self, standing: ResolvedMemory) -> ResolvedMemory:
        """The standing with its `clashes` and `echoes`."""
        content = standing.version.content
        if not standing.applies or content.kind in ("note", "relation"):
            return standing
        pairs = list(self._other_values(standing) if content.key else self._other_statements(standing))
        if pairs and (excused := self._excused(standing.id)):
            pairs = [(reason, peer) for reason, peer in pairs if peer.id not in excused or reason == "property"]
        return standing._replace(
            contradictions=tuple(pair for pair in pairs if pair[0] != "repeat"),
            duplicates=tuple(peer for reason, peer in pairs if reason == "repeat"),
        )

    def _peers(self, standing: ResolvedMemory, candidates: Iterable[MemoryId]) -> Iterator[ResolvedMemory]:
        """Those of the candidates whose version in force is on the same code."""
        own = sites(standing)
        others = sorted(set(candidates) - {standing.id})
        return (peer for peer in self._view.resolve(others) if peer.applies and not own.isdisjoint(sites(peer)))

    def _other_values(self, standing: ResolvedMemory) -> Iterator[tuple[str, ResolvedMemory]]:
        content = standing.version.content
        for peer in self._peers(standing, self._index.with_key(content.key or "", sites(standing))):
            if peer.version.content.key == content.key:
                yield "repeat" if peer.version.content.value == content.value else "property", peer

    def _other_statements(self, standing: ResolvedMemory) -> Iterator[tuple[str, ResolvedMemory]]:
        crowded = [site for site in sites(standing) if self._may_meet(standing, site)]
        own = gist(standing.version.content.text) if crowded else None
        if own is None:
            return
        groups = [self._group(site, len(own.words) + more) for site in crowded for more in (-1, 0, 1)]
        buckets = [bucket for group in groups for key in own.keys if (bucket := group.get(key))]
        near = [
            memory
            for bucket in buckets
            if len(bucket) <= _MAX_PEERS
            for memory, other in bucket.items()
            if memory != standing.id and (own.contradiction(other) or own.repeats(other))
        ]
        peers = [(peer, gist(peer.version.content.text)) for peer in self._peers(standing, near)]
        series = len({own.numbers, *(other.numbers for _, other in peers if other)}) >= _SERIES
        for peer, other in peers:
            reason = other and (own.contradiction(other) or ("repeat" if own.repeats(other) else None))
            if reason and not (series and reason == "number"):
                yield reason, peer

    def _may_meet(self, standing: ResolvedMemory, site: Site) -> bool:
        """Whether another memory at a site may have all but one of its words. It spares taking the text apart."""
        rows = self._rows(site)
        if len(rows) > _COMPARED_IN_TURN:
            return True
        others = [encoded for memory, encoded in rows if memory != standing.id]
        own = next((encoded for memory, encoded in rows if memory == standing.id), None)
        if own is None or len(standing.history.versions) > 1:  # The index does not tell what it says now.
            return bool(others)
        words = set(Gist.words_in(own))
        return any(len(words.difference(Gist.words_in(other))) <= 1 for other in others)

    def _by_key(self, site: Site, length: int) -> dict[tuple[str, ...], dict[MemoryId, Gist]]:
        """The statements of so many words at a site, under the keys by which near ones meet."""
        group: dict[tuple[str, ...], dict[MemoryId, Gist]] = {}
        for memory, encoded in self._rows(site):
            if encoded.count(" ", 0, encoded.index("|")) + 1 == length:
                found = Gist.decode(encoded)
                for key in found.keys:
                    group.setdefault(key, {})[memory] = found
        return group

    def _excused(self, memory: MemoryId) -> set[str]:
        relations = (s.version.content.link for s in self._view.resolve(self._index.linking([memory])) if s.applies)
        return {end for link in relations if link and link.type == COMPATIBLE for end in (link.source, link.target)}
