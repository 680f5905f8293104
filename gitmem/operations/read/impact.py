"""What a change to a file or a symbol would touch."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from gitmem.code.checkout import Checkout
from gitmem.code.outline import own_name
from gitmem.errors import InvalidInputError
from gitmem.graph.facts import family_of
from gitmem.graph.graph import Call, Graph
from gitmem.model.records import Anchor, Scope
from gitmem.operations import convert, names
from gitmem.operations.read.concerning import concerns
from gitmem.operations.workspace import Workspace
from gitmem.recall.compare import Comparer
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.properties import Properties, ancestry
from gitmem.results.code import Caller, Impact
from gitmem.state.resolved import ResolvedMemory, oldest_first
from gitmem.util.paths import is_test_file

_CONSTRUCTOR = r"\.(__init__|__new__|constructor)$"
# By family of languages, the endings of files that may call it and have no grammar here.
_UNREAD_CALLERS = {
    "script": (".mdx", ".html", ".ejs", ".hbs", ".pug", ".marko", ".gjs", ".gts", ".coffee"),
    "python": (".ipynb", ".pyx", ".jinja", ".jinja2", ".j2"),
    "c": (".qml", ".ui", ".m", ".mm", ".cu", ".inl", ".ipp", ".tpp"),
    "ruby": (".erb", ".haml", ".slim"),
    "csharp": (".razor", ".cshtml", ".xaml"),
    "java": (".scala", ".groovy", ".jsp"),
    "go": (".templ",),
}
_NAMED = 5  # Files or members in one sentence.


def impact(workspace: Workspace, typed: str) -> Impact:
    """Return the callers, importers, tests and memories of a file or a symbol."""
    target = names.entity(workspace, typed)
    if target is None or target.form == "folder":
        raise InvalidInputError(f"{typed!r} is a folder", hint="Name a file or a symbol, as in FILE::SYMBOL")
    caveats = []
    if family_of(target.path) is None:
        caveats = [f"Callers are not looked for: {target.path} is not in a programming language that gitmem reads"]
        workspace.warn(caveats[0])
    graph = Graph(workspace.checkout, workspace.progress)
    calls = graph.callers(target.path, target.symbol)
    # Any `x.get()` may be a member of a class, so such calls are listed only when that member is asked about.
    possible = graph.possible_callers(target.path, target.symbol)
    listed = [call for call in possible if call.target_symbol == target.symbol or "." not in call.target_symbol]
    caveats += _unlisted_members(possible, [*calls, *listed])
    caveats += _unread_files(workspace.checkout, target)
    calling_files = {call.path for call in (*calls, *listed)}
    importers = [path for path in graph.importers(target.path) if path not in calling_files]

    affected_files = calling_files | _files_using_callers(graph, calls)
    if target.symbol is None:
        affected_files.update(importers)
    return Impact(
        callers=_callers(calls, listed),
        importers=tuple(importers),
        tests=tuple(sorted(path for path in affected_files if is_test_file(path))),
        memories=tuple(convert.memories(_memories(workspace, target, calls))),
        caveats=tuple(caveats),
    )


def _unlisted_members(possible: Sequence[Call], listed: Sequence[Call]) -> list[str]:
    """Return a sentence on the lines that may call a member and are not listed, if there are any."""
    sites = {(call.path, call.line) for call in listed}
    others = [call for call in possible if (call.path, call.line) not in sites]
    if not others:
        return []
    members = [member for member, _ in Counter(call.target_symbol for call in others).most_common()]
    count = len({(call.path, call.line) for call in others})
    lines = "1 line calls" if count == 1 else f"{count} lines call"
    return [f"Not listed: {lines} a member's name on a value of unknown type. Ask for the impact of {_some(members)}"]


def _unread_files(checkout: Checkout, target: Scope) -> list[str]:
    """Return a sentence on the templates and other unparsed code that have the target's name, if there are any."""
    name = own_name(target.symbol) if target.symbol else target.path.rpartition("/")[2].partition(".")[0]
    endings = _UNREAD_CALLERS.get(family_of(target.path) or "", ())
    if not name or not any(path.endswith(endings) for path in checkout.files.paths):
        return []
    paths = checkout.mentioning(name, endings)
    return [f"Not read as code, but `{name}` is in {_some(paths)}"] if paths else []


def _some(items: Sequence[str]) -> str:
    more = f" and {len(items) - _NAMED} more" if len(items) > _NAMED else ""
    return ", ".join(items[:_NAMED]) + more


def _callers(calls: Sequence[Call], possible: Sequence[Call]) -> tuple[Caller, ...]:
    """Return the calling lines in order, and then the possible ones. Each is listed once, with its best confidence."""
    best: dict[tuple[str, int, str], Call] = {}
    for call in calls:
        site = (call.path, call.line, call.symbol or "")
        if site not in best or call.confidence == "high":
            best[site] = call
    others = {(call.path, call.line, call.symbol or ""): call for call in possible}
    ordered = [*(best[site] for site in sorted(best)), *(others[site] for site in sorted(others.keys() - best.keys()))]
    return tuple(Caller(path=c.path, symbol=c.symbol, line=c.line, confidence=c.confidence) for c in ordered)


def _files_using_callers(graph: Graph, calls: Sequence[Call]) -> set[str]:
    """Return the files that reach the target through one of its callers."""
    found: set[str] = set()
    for path, symbol in {(call.path, call.symbol) for call in calls if call.symbol}:
        # Who uses a class runs its constructor without naming it.
        found.update(graph.users(path, re.sub(_CONSTRUCTOR, "", symbol)))
        # A nested function is reached through the one around it.
        parent = symbol.rpartition(".")[0]
        if parent and not graph.users(path, symbol) and graph.kind(path, parent) in ("function", "method"):
            found.update(graph.users(path, parent))
    return found


def _memories(workspace: Workspace, target: Scope, calls: Sequence[Call]) -> list[ResolvedMemory]:
    """Return the memories on the target, then those on its callers or on what holds them, up to their files."""
    resolver = workspace.resolver()
    lookup, comparer = PathLookup(resolver, workspace.index), Comparer(resolver, workspace.index)
    paths = {target.path, *(call.path for call in calls)}
    ids = {location.index_row.memory for path in sorted(paths) for location in lookup.concerning(path)}
    callers: set[str] = set()
    for call in calls:
        callers.update(name for name in ancestry(Anchor(call.path, call.symbol).spec) if name.startswith(call.path))

    properties = Properties(resolver, workspace.index)

    def is_overridden(memory: ResolvedMemory) -> bool:
        return bool(memory.content.key) and memory.state == "fresh" and not properties.in_force(memory, target.spec)

    on_target, on_callers = [], []
    for memory in oldest_first(memory for memory in resolver.resolve(sorted(ids)) if memory.applies):
        if concerns(lookup, resolver.checkout, memory, target) and not is_overridden(memory):
            on_target.append(memory)
        elif not callers.isdisjoint(memory.checks.entities):
            on_callers.append(memory)
    return [comparer.annotate(memory) for memory in (*on_target, *on_callers)]
