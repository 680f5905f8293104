"""Properties, inherited from the project down through folders and files to symbols."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from gitmem.cache.index import Index
from gitmem.model.records import PROJECT
from gitmem.state.resolver import MemoryResolver, ResolvedMemory
from gitmem.util.paths import folders_of


def entity_of(standing: ResolvedMemory) -> str:
    return next(iter(standing.checks.places), PROJECT)


def ancestry(entity: str) -> Iterator[str]:
    """An entity, then each one that holds it."""
    path, _, symbol = entity.partition("::")
    while symbol:
        yield f"{path}::{symbol}"
        symbol = symbol.rpartition(".")[0]
    if path != PROJECT:
        yield from (path, *folders_of(path))
    yield PROJECT


class Properties:
    def __init__(self, view: MemoryResolver, index: Index) -> None:
        self._view = view
        self._index = index

    @cached_property
    def _by_entity(self) -> dict[str, dict[str, list[ResolvedMemory]]]:
        found: dict[str, dict[str, list[ResolvedMemory]]] = {}
        for standing in sorted(self._view.resolve(self._index.of_kind("property")), key=lambda s: s.version.moment):
            if standing.state == "fresh" and (key := standing.version.content.key):
                found.setdefault(entity_of(standing), {}).setdefault(key, []).append(standing)
        return found

    def own(self, entity: str) -> dict[str, list[ResolvedMemory]]:
        """By key, oldest first. A key has several when clones set it without knowing of each other."""
        return self._by_entity.get(entity, {})

    def effective(self, entity: str) -> dict[str, list[ResolvedMemory]]:
        """The same, with what is inherited. The nearest entity that sets a key wins."""
        found: dict[str, list[ResolvedMemory]] = {}
        for holder in ancestry(entity):
            found = {**self.own(holder), **found}
        return dict(sorted(found.items()))

    def in_force(self, standing: ResolvedMemory, entity: str) -> bool:
        """Whether a property holds for an entity or for something inside it."""
        if entity in ancestry(entity_of(standing)):
            return True
        return any(
            found.id == standing.id for found in self.effective(entity).get(standing.version.content.key or "", ())
        )
