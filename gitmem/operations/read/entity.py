"""All that is known of one entity: the project, a folder, a file or a symbol."""

from __future__ import annotations

import json
from collections.abc import Sequence

from gitmem.graph.graph import Graph
from gitmem.model.mood import is_standing
from gitmem.model.records import PROJECT, Anchor, Scope
from gitmem.operations import convert, names
from gitmem.operations.read.concerning import concerns
from gitmem.operations.workspace import Workspace
from gitmem.recall.compare import Comparer
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.properties import Properties, ancestry, entity_of
from gitmem.results.code import Entity, Property
from gitmem.results.memory import Memory
from gitmem.state.resolved import ResolvedMemory, oldest_first
from gitmem.state.resolver import MemoryResolver


def show(workspace: Workspace, typed: str) -> Memory | Entity:
    """Return the memory or the entity that a word names. Opening a memory renews its rank in this clone."""
    found = names.memory_or_entity(workspace, typed)
    if not isinstance(found, str):
        return _describe(workspace, found)
    workspace.usage.open(found)
    return convert.detailed(workspace, found)


def _describe(workspace: Workspace, entity: Scope | None) -> Entity:
    """Return the memories, properties, relations and dependents of an entity. None stands for the project."""
    name = entity.spec if entity else PROJECT
    resolver = workspace.resolver()
    comparer = Comparer(resolver, workspace.index)
    if entity:
        found = oldest_first(_on_entity(workspace, resolver, entity)) + oldest_first(_rules(workspace, resolver))
    else:
        found = oldest_first(_on_project(workspace, resolver))
    memories = [convert.memory(comparer.annotate(memory)) for memory in found]
    relations = [memory for memory in memories if memory.link]

    properties = []
    for key, setters in Properties(resolver, workspace.index).effective(name).items():
        for setter in setters:
            value = json.loads(setter.content.value or "null")
            memory = convert.memory(comparer.annotate(setter))
            properties.append(Property(key=key, value=value, source=entity_of(setter), memory=memory))

    dependents = _declared_dependents(relations, name)
    if entity:
        dependents += _users(workspace, entity)
    return Entity(
        entity=name,
        form=entity.form if entity else "project",
        facts=tuple(memory for memory in memories if memory.kind not in ("note", "property", "relation")),
        notes=tuple(memory for memory in memories if memory.kind == "note"),
        properties=tuple(properties),
        relations=tuple(relations),
        # What lies inside the entity is a part of it, and no dependent.
        dependents=tuple(dict.fromkeys(dependent for dependent in dependents if name not in ancestry(dependent))),
    )


def _on_entity(workspace: Workspace, resolver: MemoryResolver, entity: Scope) -> list[ResolvedMemory]:
    lookup = PathLookup(resolver, workspace.index)
    ids = {location.index_row.memory for location in lookup.concerning(entity.path)}
    applying = (memory for memory in resolver.resolve(sorted(ids)) if memory.applies)
    return [memory for memory in applying if concerns(lookup, resolver.checkout, memory, entity)]


def _rules(workspace: Workspace, resolver: MemoryResolver) -> list[ResolvedMemory]:
    """Return the project-wide rules and pins, which apply to every entity."""
    ids = {row.memory for row in workspace.index.standing_rows() if row.project_wide}
    applying = (memory for memory in resolver.resolve(sorted(ids)) if memory.applies)
    return [memory for memory in applying if memory.content.project_wide and is_standing(memory.content)]


def _on_project(workspace: Workspace, resolver: MemoryResolver) -> list[ResolvedMemory]:
    def is_on_project(memory: ResolvedMemory) -> bool:
        relation = memory.content.link
        return memory.content.project_wide or (relation is not None and PROJECT in (relation.source, relation.target))

    index = workspace.index
    ids = {row.memory for row in index.index_rows(pinned_or_global=True)}.union(index.of_kind("relation"))
    return [memory for memory in resolver.resolve(sorted(ids)) if memory.applies and is_on_project(memory)]


def _declared_dependents(relations: Sequence[Memory], name: str) -> list[str]:
    """Return what `depends-on` relations say depends on an entity, or on something inside it."""
    links = (relation.link for relation in relations if relation.link)
    return [link.source for link in links if link.type == "depends-on" and name in ancestry(link.target)]


def _users(workspace: Workspace, entity: Scope) -> list[str]:
    """Return the symbols that are known to use a symbol, or the files that import a file or a folder's files."""
    graph = Graph(workspace.checkout, workspace.progress)
    if entity.symbol:
        calls = (call for call in graph.callers(entity.path, entity.symbol) if call.confidence == "high")
        return sorted({Anchor(call.path, call.symbol).spec for call in calls})
    inside = workspace.checkout.files.under(entity.path) or [entity.path]
    return sorted({importer for path in inside for importer in graph.importers(path)})
