"""What a change to a file or a symbol would touch."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gitmem.errors import InvalidInputError
from gitmem.graph.facts import family_of
from gitmem.graph.graph import Call, Graph
from gitmem.graph.links import HIGH
from gitmem.model.records import Scope
from gitmem.operations import convert as present
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import entities
from gitmem.recall.compare import Comparer
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.properties import ancestry
from gitmem.results.code import Caller, Impact
from gitmem.state.resolver import ResolvedMemory

_TEST = re.compile(
    r"(^|/)(tests?|specs?|__tests__)/|(^|/)(test_[^/]*|tests?|conftest)\.\w+$"
    r"|[._-](test|spec)\.\w+$|[a-z0-9](Tests?|Spec)\.\w+$"
)


def impact(workspace: Workspace, typed: str) -> Impact:
    target = entities.entity(workspace, typed)
    if target is None or target.form == "folder":
        raise InvalidInputError(f"{typed!r} is a folder", hint="Name a file or a symbol, as in FILE::SYMBOL")
    if family_of(target.path) is None:
        workspace.warn(f"Callers are not looked for: {target.path} is not in a programming language that gitmem reads")
    graph = Graph(workspace.checkout, workspace.progress)
    calls = graph.callers(target.path, target.symbol)
    # One line may use several members of the target. It is listed once, with its best confidence.
    sites = {call[:3]: call.confidence for call in sorted(calls, key=lambda call: call.confidence == HIGH)}
    calling = {call.path for call in calls}
    importers = [path for path in graph.importers(target.path) if path not in calling]
    concerned = {*calling, *_indirect(graph, calls), *(() if target.symbol else importers)}

    view = workspace.resolver()
    places, comparer = PathLookup(view, workspace.index), Comparer(view, workspace.index)
    paths = dict.fromkeys([target.path, *sorted(calling)])
    ids = {place.card.memory for path in paths for place in places.concerning(path)}
    callers = {name for call in calls for name in _enclosing(call)}
    standings = sorted((s for s in view.resolve(sorted(ids)) if s.applies), key=lambda s: s.history.versions[0].moment)
    own = [standing for standing in standings if _on_target(places, standing, target)]
    others = [s for s in standings if s not in own and not callers.isdisjoint(_names(s))]
    return Impact(
        callers=tuple(
            Caller(path=path, symbol=symbol, line=line, confidence=sites[path, symbol, line])
            for path, symbol, line in sorted(sites, key=lambda site: (site[0], site[2], site[1] or ""))
        ),
        importers=tuple(importers),
        tests=tuple(sorted(filter(_TEST.search, concerned))),
        memories=tuple(present.memory(comparer.annotate(standing)) for standing in (*own, *others)),
    )


def _indirect(graph: Graph, calls: Sequence[Call]) -> set[str]:
    """The files that use the callers. Who uses a class runs its constructor without naming it."""
    found: set[str] = set()
    for path, symbol in {(call.path, call.symbol) for call in calls if call.symbol}:
        found.update(graph.users(path, re.sub(r"\.(__init__|__new__|constructor)$", "", symbol)))
        if "." in symbol and not graph.users(path, symbol):  # A nested function is reached through its parent.
            parent = symbol.rpartition(".")[0]
            found.update(graph.users(path, parent) if graph.kind(path, parent) in ("function", "method") else ())
    return found


def _enclosing(call: Call) -> list[str]:
    """The caller and what holds it, up to its file."""
    return [
        name
        for name in ancestry(f"{call.path}::{call.symbol}" if call.symbol else call.path)
        if name.startswith(call.path)
    ]


def _names(standing: ResolvedMemory) -> list[str]:
    return [anchor.entity for anchor in standing.checks.anchors] + standing.checks.places


def _on_target(places: PathLookup, standing: ResolvedMemory, target: Scope) -> bool:
    nested = any(name in ancestry(target.spec) or target.spec in ancestry(name) for name in _names(standing))
    return nested or places.reaches(standing, target.path)
