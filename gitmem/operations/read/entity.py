"""All that is known of one entity."""

from __future__ import annotations

import json

from gitmem.graph.graph import Graph
from gitmem.model.records import PROJECT, Anchor, Scope
from gitmem.operations import convert as present
from gitmem.operations.workspace import Workspace
from gitmem.recall.compare import Comparer
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.properties import Properties, ancestry, entity_of
from gitmem.results.code import Entity, Property
from gitmem.state.resolver import ResolvedMemory


def card(workspace: Workspace, place: Scope | None) -> Entity:
    name, view, index = place.spec if place else PROJECT, workspace.resolver(), workspace.index
    places, comparer = PathLookup(view, index), Comparer(view, index)
    cards = [found.card for found in places.concerning(place.path)] if place else index.cards(pinned_or_global=True)
    ids = {found.memory for found in cards}.union(() if place else index.of_kind("relation"))
    known = [s for s in view.resolve(sorted(ids)) if s.applies and _concerns(places, s, place)]
    known.sort(key=lambda standing: standing.history.versions[0].moment)
    shown = [present.memory(comparer.annotate(standing)) for standing in known]

    relations = [memory for memory in shown if memory.link]
    declared = [
        r.link.source for r in relations if r.link and r.link.type == "depends-on" and name in ancestry(r.link.target)
    ]
    declared += _users(workspace, place) if place else []
    return Entity(
        entity=name,
        form=place.form if place else "project",
        facts=tuple(memory for memory in shown if memory.kind not in ("note", "property", "relation")),
        notes=tuple(memory for memory in shown if memory.kind == "note"),
        properties=tuple(
            Property(
                key=key,
                value=json.loads(setter.version.content.value or "null"),
                source=entity_of(setter),
                memory=present.memory(comparer.annotate(setter)),
            )
            for key, setters in Properties(view, index).effective(name).items()
            for setter in setters
        ),
        relations=tuple(relations),
        dependents=tuple(dict.fromkeys(source for source in declared if name not in ancestry(source))),
    )


def _users(workspace: Workspace, place: Scope) -> list[str]:
    """The symbols that are known to use a symbol, or the files that use a file or a folder."""
    graph = Graph(workspace.checkout, workspace.progress)
    if place.symbol:
        calls = (call for call in graph.callers(place.path, place.symbol) if call.confidence == "high")
        return sorted({Anchor(call.path, call.symbol).spec for call in calls})
    inside = workspace.checkout.files.under(place.path) or [place.path]
    return sorted({user for path in inside for user in graph.importers(path)})


def _concerns(places: PathLookup, standing: ResolvedMemory, place: Scope | None) -> bool:
    """It is on the entity, on something inside it, or on something that holds it."""
    finding, content = standing.checks, standing.version.content
    if place is None:
        return content.general or bool(content.link and PROJECT in (content.link.source, content.link.target))
    names = [anchor.entity for anchor in finding.anchors] + finding.places
    nested = any(name in ancestry(place.spec) or place.spec in ancestry(name) for name in names)
    return nested or places.reaches(standing, place.path)
