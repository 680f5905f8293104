"""A ranked outline of the code, with where memory exists and where it is missing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

from gitmem import __version__
from gitmem.anchors import parse
from gitmem.cache.result_cache import key_of
from gitmem.code import generated
from gitmem.git.files import Files
from gitmem.graph.facts import VERSION, family_of
from gitmem.operations.read.search import token_budget
from gitmem.operations.workspace import Workspace
from gitmem.recall import centrality
from gitmem.recall.centrality import Centrality, RankedSymbol
from gitmem.recall.outline import FileMemories, Outliner
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.tokens import estimate
from gitmem.results.code import Map, MapFile, MapSymbol
from gitmem.state.resolver import MemoryResolver

_CENTRAL_FILES = 10
_NAMED_WITHOUT_MEMORY = 5
_SHORTLIST = 4000  # Symbols. Each costs several tokens, so all budgets up to this can share one cached ranking.
_MAX_FILES_TRACED = 30  # Around more files than this, their users are ranked as files, not by the symbols that call.


def outline(workspace: Workspace, typed: Sequence[str], budget: int | None) -> Map:
    """Return an outline of the most used code, or of that around the typed paths, within a budget."""
    tokens = token_budget(workspace, budget)
    focus, named_symbols = _focus(workspace, typed)
    ranked = _ranked(workspace, focus, max(tokens, _SHORTLIST))
    resolver = workspace.resolver()
    memories_of = cache(partial(_memories_of, resolver, PathLookup(resolver, workspace.index)))
    without_memory = [path for path in ranked.files[:_CENTRAL_FILES] if not memories_of(path).memories]

    outliner = Outliner(workspace.checkout.files, ranked, memories_of, tokens)
    outliner.name_without_memory(without_memory[:_NAMED_WITHOUT_MEMORY])
    # What was asked for comes first, but leaves two fifths for the code around it.
    inside = [symbol for symbol in ranked.symbols if symbol.path in focus]
    outliner.offer(symbol for symbol in inside if symbol.key in named_symbols)
    outliner.offer(inside, keep=outliner.room * 2 // 5)
    outliner.offer(symbol for symbol in ranked.symbols if symbol.path not in focus)
    outliner.offer(inside)

    def shown(path: str) -> MapFile:
        count, stale, by_symbol, inherited = memories_of(path)
        symbols = tuple(
            MapSymbol(name=one.name, kind=one.kind, line=one.line, signature=signature, memories=by_symbol[one.name])
            for one, signature in outliner.symbols(path)
        )
        return MapFile(path=path, memories=count, stale=stale, inherited=inherited, symbols=symbols)

    text = outliner.text()
    return Map(
        text=text,
        tokens=estimate(text),
        files=tuple(shown(path) for path in outliner.chosen),
        without_memory=tuple(without_memory),
        omitted=outliner.omitted,
    )


def most_used(workspace: Workspace) -> Centrality:
    """Return the most central files and symbols of the whole repository."""
    return _ranked(workspace, set(), _SHORTLIST)


def _focus(workspace: Workspace, typed: Sequence[str]) -> tuple[set[str], set[tuple[str, str | None]]]:
    """Return the files to centre on, and the symbols that were named. The root is the same as no path."""
    checkout = workspace.checkout
    paths: set[str] = set()
    symbols = set()
    for name in typed:
        if "::" in name:
            anchor = parse.evidence(checkout, name)
            paths.add(anchor.path)
            symbols.add((anchor.path, anchor.symbol))
            continue
        scope = parse.scope(checkout, name)
        if scope and scope.form == "glob":
            paths.update(checkout.matching(scope.path, checkout.files.paths))
        elif scope:
            paths.update(checkout.files.under(scope.path) or [scope.path])
    return paths, symbols


def _ranked(workspace: Workspace, focus: set[str], length: int) -> Centrality:
    """Return the most central files and symbols. The whole repository's are cached, and those of the last focus."""
    checkout = workspace.checkout
    key = key_of("map", bool(focus))
    stamp = key_of(__version__, VERSION, centrality.SCHEME, checkout.stamp, repr((sorted(focus), length)))
    cached = checkout.cache.get(key, stamp)
    if cached:
        files, symbols, total = cached
        return Centrality(list(files), [RankedSymbol(*symbol) for symbol in symbols], total)
    found = _rank(workspace, focus).shortlist(length, focus)
    checkout.cache.put(key, [found.files, [list(symbol) for symbol in found.symbols], found.total], stamp)
    return found


def _rank(workspace: Workspace, focus: set[str]) -> Centrality:
    from gitmem.graph.graph import Graph

    files = workspace.checkout.files
    # Around given paths every file is read, since any of them may be a caller.
    unread = set() if focus else centrality.beyond_sample(path for path in files.paths if family_of(path))
    graph = Graph(workspace.checkout, workspace.progress, unread)
    callers = []
    if len(focus) <= _MAX_FILES_TRACED:
        for path in sorted(focus):
            callers += [call for call in graph.callers(path, None) if call.path not in focus]
    return centrality.rank(graph.overview(), focus, callers, partial(_is_generated, files), len(unread))


def _is_generated(files: Files, path: str) -> bool:
    file = files.read(path)
    return bool(file and file.data and generated.has_notice(file.data))


def _memories_of(resolver: MemoryResolver, lookup: PathLookup, path: str) -> FileMemories:
    """Return how many memories a file has, in all and on each symbol, and how many it inherits."""
    ids = sorted({location.index_row.memory for location in lookup.concerning(path)})
    applying = [memory for memory in resolver.resolve(ids) if memory.applies and lookup.applies_to(memory, path)]
    own = [memory for memory in applying if path in memory.checks.paths]
    by_symbol: Counter[str] = Counter()
    for memory in own:
        specs = set(memory.checks.specs)
        by_symbol.update(spec.removeprefix(f"{path}::") for spec in specs if spec.startswith(f"{path}::"))
    stale = sum(memory.state == "stale" for memory in own)
    return FileMemories(len(own), stale, by_symbol, len(applying) - len(own))
