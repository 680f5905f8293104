"""A ranked outline of the code, with where memory exists and where it is missing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

from gitmem import __version__
from gitmem.anchors import parse as targets
from gitmem.cache.result_cache import key_of
from gitmem.errors import InvalidInputError
from gitmem.git.files import Files
from gitmem.graph.facts import VERSION, family_of
from gitmem.operations.workspace import Workspace
from gitmem.recall import centrality
from gitmem.recall.centrality import Centrality, Ranked
from gitmem.recall.outline import Known, Outliner
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.tokens import estimate
from gitmem.results.code import Map, MapFile, MapSymbol
from gitmem.state.resolver import MemoryResolver

_CENTRAL = 10
_NAMED = 5
_SHORTLIST = 4000  # Symbols. Each costs several tokens, so all budgets up to this can share one cached ranking.
_TRACED = 30  # Around more files than this, their users are ranked as files, not by the symbols that call.
_GENERATED = rb"(?im)^\W*(@generated|(code |this file (is|was) )?(auto-?|automatically )?generated\b.*do not edit)"
_HEADER_BYTES = 600


def outline(workspace: Workspace, typed: Sequence[str], budget: int | None) -> Map:
    if budget is not None and budget < 1:
        raise InvalidInputError(f"The budget must be at least 1 token, not {budget}")
    files, view = workspace.checkout.files, workspace.resolver()
    focus, wanted = _focus(workspace, typed)
    budget = budget or workspace.settings.number("budget")
    ranked = _ranked(workspace, focus, max(budget, _SHORTLIST))
    known = cache(partial(_known, view, PathLookup(view, workspace.index)))
    bare = [path for path in ranked.files[:_CENTRAL] if not known(path).memories]

    outliner = Outliner(files, ranked, known, budget)
    outliner.name_bare(bare[:_NAMED])
    # What was asked for comes first, but leaves two fifths for the code around it.
    inside = [symbol for symbol in ranked.symbols if symbol.path in focus]
    outliner.offer(symbol for symbol in inside if symbol[:2] in wanted)
    outliner.offer(inside, keep=outliner.room * 2 // 5)
    outliner.offer(symbol for symbol in ranked.symbols if symbol.path not in focus)
    outliner.offer(inside)

    def shown(path: str) -> MapFile:
        memories, stale, on, wider = known(path)
        symbols = tuple(
            MapSymbol(name=one.name, kind=one.kind, line=one.line, signature=text, memories=on[one.name])
            for one, text in outliner.symbols(path)
        )
        return MapFile(path=path, memories=memories, stale=stale, inherited=wider, symbols=symbols)

    text = outliner.text()
    return Map(
        text=text,
        tokens=estimate(text),
        files=tuple(map(shown, outliner.chosen)),
        without_memory=tuple(bare),
        omitted=outliner.omitted,
    )


def _focus(workspace: Workspace, typed: Sequence[str]) -> tuple[set[str], set[tuple[str, str | None]]]:
    """The files to centre on, and the symbols that were named. The root is the same as no path."""
    checkout = workspace.checkout
    anchors = [targets.evidence(checkout, one) for one in typed if "::" in one]
    paths = {anchor.path for anchor in anchors}
    for one in typed:
        if "::" not in one and (place := targets.scope(checkout, one)):
            if place.form == "glob":
                paths.update(checkout.matching(place.path, checkout.files.paths))
            else:
                paths.update(checkout.files.under(place.path) or [place.path])
    return paths, {(anchor.path, anchor.symbol) for anchor in anchors}


def _ranked(workspace: Workspace, focus: set[str], length: int) -> Centrality:
    """The ranking of the whole repository is cached, and so is that around the last paths."""
    checkout = workspace.checkout
    key = key_of("map", bool(focus))
    stamp = key_of(__version__, VERSION, centrality.SCHEME, checkout.stamp, repr((sorted(focus), length)))
    if cached := checkout.cache.get(key, stamp):
        return Centrality(list(cached[0]), list(map(Ranked._make, cached[1])), cached[2])
    from gitmem.graph.graph import Graph

    # Around given paths every file is read, since any of them may be a caller.
    unread = set() if focus else centrality.beyond_sample(filter(family_of, checkout.files.paths))
    graph = Graph(checkout, workspace.progress, unread)
    traced = sorted(focus) if len(focus) <= _TRACED else []
    callers = [call for path in traced for call in graph.callers(path, None) if call.path not in focus]
    found = centrality.rank(graph.overview(), focus, callers, partial(_generated, checkout.files), len(unread))
    found = found.shortlist(length, focus)
    checkout.cache.put(key, [found.files, list(map(list, found.symbols)), found.total], stamp)
    return found


def _generated(files: Files, path: str) -> bool:
    file = files.read(path)
    return bool(file and file.data and re.search(_GENERATED, file.data[:_HEADER_BYTES]))


def _known(view: MemoryResolver, places: PathLookup, path: str) -> Known:
    ids = sorted({place.card.memory for place in places.concerning(path)})
    standings = [standing for standing in view.resolve(ids) if standing.applies and places.applies_to(standing, path)]
    own = [standing for standing in standings if path in standing.checks.paths]
    inside = f"{path}::"
    specs = (spec for standing in own for spec in set(standing.checks.specs))
    symbols = Counter(spec.removeprefix(inside) for spec in specs if spec.startswith(inside))
    return Known(len(own), sum(standing.state == "stale" for standing in own), symbols, len(standings) - len(own))
