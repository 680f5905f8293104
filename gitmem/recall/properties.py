"""Properties, inherited from the project down through folders and files to symbols."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from gitmem.cache.index import Index
from gitmem.model.records import PROJECT
from gitmem.state.resolved import ResolvedMemory
from gitmem.state.resolver import MemoryResolver
from gitmem.util.paths import folders_of

# The properties of one entity, oldest first. A key has several when clones set it without knowing of each other.
ByKey = dict[str, list[ResolvedMemory]]


def entity_of(memory: ResolvedMemory) -> str:
    """Return the entity that a property is set on, where that is now."""
    scopes = memory.checks.scope_specs
    return scopes[0] if scopes else PROJECT


def ancestry(entity: str) -> Iterator[str]:
    """Yield an entity, then each one that holds it: `a/b.py::C.d`, `a/b.py::C`, `a/b.py`, `a`, and the project."""
    path, _, symbol = entity.partition("::")
    while symbol:
        yield f"{path}::{symbol}"
        symbol = symbol.rpartition(".")[0]
    if path != PROJECT:
        yield path
        yield from folders_of(path)
    yield PROJECT


class Properties:
    """The fresh properties of one checkout."""

    def __init__(self, resolver: MemoryResolver, index: Index) -> None:
        self._resolver = resolver
        self._index = index

    @cached_property
    def _by_entity(self) -> dict[str, ByKey]:
        by_entity: dict[str, ByKey] = {}
        properties = self._resolver.resolve(self._index.of_kind("property"))
        for memory in sorted(properties, key=lambda memory: memory.version.moment):
            key = memory.content.key
            if key and memory.state == "fresh":
                by_key = by_entity.setdefault(entity_of(memory), {})
                by_key.setdefault(key, []).append(memory)
        return by_entity

    def own(self, entity: str) -> ByKey:
        """Return the properties that are set on exactly this entity."""
        return self._by_entity.get(entity, {})

    def effective(self, entity: str) -> ByKey:
        """Return an entity's own and inherited properties. The nearest entity that sets a key wins."""
        found: ByKey = {}
        for holder in ancestry(entity):
            found = self.own(holder) | found
        return dict(sorted(found.items()))

    def in_force(self, memory: ResolvedMemory, entity: str) -> bool:
        """Return whether a property holds for an entity or for something inside it."""
        if entity in ancestry(entity_of(memory)):
            return True
        winners = self.effective(entity).get(memory.content.key or "", ())
        return any(winner.id == memory.id for winner in winners)
