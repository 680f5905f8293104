"""The code graph of a checkout."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.code.languages import language_of
from gitmem.graph.facts import RESOLVED, VERSION, Definition, family_of
from gitmem.graph.links import LOW, Confidence, ResolvedUse, imported_files, resolve_uses
from gitmem.graph.modules import Modules
from gitmem.graph.names import NameGuesser, is_distinctive
from gitmem.graph.project_files import ProjectFiles
from gitmem.graph.resolve import NameResolver
from gitmem.graph.sources import Sources
from gitmem.util.progress import Progress

if TYPE_CHECKING:
    from gitmem.graph.survey import Survey

# For one file's calls in a language that is matched by name. With more candidates, only the nearest are read.
_MAX_NAMES = 300
_MAX_FILES = 60


class Call(NamedTuple):
    """A call, or another use of a symbol."""

    path: str
    symbol: str | None  # None at the top level of the file.
    line: int
    target_path: str
    target_symbol: str
    confidence: Confidence


class Overview(NamedTuple):
    """What each file defines, and how much it uses each (file, symbol).

    A use counts 1, or a quarter when it is a guess. A file that is imported counts 1, with no symbol.
    """

    definitions: Mapping[str, Sequence[Definition]]
    uses: Mapping[str, Mapping[tuple[str, str | None], float]]


def within(name: str | None, symbol: str) -> bool:
    """Return whether a name is the symbol itself, or one of its members at any depth."""
    return name is not None and f"{name}.".startswith(f"{symbol}.")


class Graph:
    """Answers who uses what. The files in `unread` are left out: they define nothing and use nothing.

    Where calls are matched by name, `choose` is given the files that may define them, and yields those to read.
    """

    def __init__(
        self,
        checkout: Checkout,
        progress: Progress | None = None,
        unread: Collection[str] = (),
        choose: Callable[[Sequence[str]], Iterable[str]] = iter,
    ) -> None:
        self._checkout = checkout
        self._choose = choose
        self._progress = progress
        self._sources = Sources(checkout, unread)
        self.project_files = ProjectFiles(checkout)
        self._resolver = NameResolver(self._sources, Modules(checkout.files, self.project_files))
        self._guesser_near = cache(self._build_guesser_near)
        self._surveyed_calls = cache(self._find_surveyed_calls)

    # Questions that read only the files near one file

    def kind(self, path: str, symbol: str) -> str | None:
        """Return a symbol's kind, or None if the file does not define it."""
        return self._sources[path].kind_of(symbol)

    def calls_from(self, path: str, symbol: str | None = None) -> list[Call]:
        """Return what a file, or one symbol of it, uses. What cannot be resolved is guessed among the files near it."""
        uses = self._sources[path].uses
        if symbol is not None:
            uses = [use for use in uses if within(use[0], symbol)]

        def guess(family: str | None, name: str) -> list[tuple[str, str]]:
            if not is_distinctive(name):  # Spares reading the files.
                return []
            return self._guesser_near(path).guess(family, name)

        return _as_calls(path, resolve_uses(self._resolver, path, uses, guess))

    def _build_guesser_near(self, path: str) -> NameGuesser:
        if family_of(path) in RESOLVED:
            near = [*self._resolver.modules.siblings(path), *imported_files(self._resolver, path, self._sources[path])]
        else:
            near = [path, *islice(self._choose(self._possible_definers(path)), _MAX_FILES)]
        return NameGuesser({other: self._sources[other].symbols for other in near})

    def _possible_definers(self, path: str) -> Sequence[str]:
        """Return the files that mention a name which this one uses, likeliest first."""
        checkout = self._checkout
        key = key_of("graph mentions", VERSION, path)
        cached: Sequence[str] | None = checkout.cache.get(key, checkout.stamp)
        if cached is not None:
            return cached

        used_names = {names[0] for _, (_, names), *_ in self._sources[path].uses if is_distinctive(names[0])}
        own_folders = set(path.split("/"))

        def likeliness(other: str) -> tuple[bool, int]:
            """A file that is named after what is used comes first, then one that shares many folders."""
            parts = other.split("/")
            stem = parts[-1].partition(".")[0]
            return stem in used_names, len(own_folders.intersection(parts))

        mentioning = checkout.files.containing(sorted(used_names)[:_MAX_NAMES], language_of(path).related_endings)
        found = sorted(mentioning, key=likeliness, reverse=True)
        checkout.cache.put(key, found, checkout.stamp)
        return found

    # Questions that need every file

    def callers(self, path: str, symbol: str | None) -> list[Call]:
        """Return the uses of a symbol, and of its members from outside it. Without one, of a file from other files."""

        def is_wanted(name: str | None) -> bool:
            return name is not None and (symbol is None or within(name, symbol))

        def is_internal(call: Call) -> bool:
            if call.path != path:
                return False
            return symbol is None or (call.target_symbol != symbol and within(call.symbol, symbol))

        users = dict.fromkeys(user for user, name in self._users.get(path, ()) if is_wanted(name))
        callers = []
        for user in users:
            for call in self._surveyed_calls(user):
                if call.target_path == path and is_wanted(call.target_symbol) and not is_internal(call):
                    callers.append(call)
        return callers

    def possible_callers(self, path: str, symbol: str | None) -> list[Call]:
        """Return the uses that cannot be resolved, and have the name of a symbol, of its members, or of a file's."""
        from gitmem.graph.unresolved import Namesakes, possible_uses

        facts = self._sources[path]
        wanted = Namesakes.of(path, facts, [name for name in facts.definitions if not symbol or within(name, symbol)])
        names = {*wanted.members, *wanted.top_level}
        users = [
            user
            for user, summary in self._survey.summaries.items()
            if family_of(user) == family_of(path) and not names.isdisjoint(summary.consulted.split("\n"))
        ]
        return [
            Call(user, caller, line, path, meant, LOW)
            for user in users
            for (caller, *_, lines), meant in possible_uses(self._resolver, user, self._sources[user], wanted)
            for line in lines
            if user != path or meant == symbol or (symbol and not within(caller, symbol))
        ]

    def users(self, path: str, symbol: str) -> list[str]:
        """Return the files that use exactly this symbol. Cheaper than `callers`, since no line is looked up."""
        return [user for user, name in self._users.get(path, ()) if name == symbol]

    def importers(self, path: str) -> list[str]:
        """Return the files that import this one, or a name of it that another passes on."""
        return [user for user, name in self._users.get(path, ()) if name is None]

    def overview(self) -> Overview:
        """Return the whole graph, without lines."""
        definitions = {}
        uses = {}
        for path, summary in self._survey.summaries.items():
            definitions[path] = summary.definitions
            uses[path] = {(target, name): weight for target, name, weight in summary.uses}
        return Overview(definitions, uses)

    @cached_property
    def _survey(self) -> Survey:
        from gitmem.graph.survey import Survey

        return Survey(self._checkout, self._sources, self._resolver, self.project_files, self._progress)

    @cached_property
    def _users(self) -> Mapping[str, list[tuple[str, str | None]]]:
        """For each file, the files that use it, each with the symbol that it uses, or None for an import."""
        users: dict[str, list[tuple[str, str | None]]] = {}
        for path, summary in self._survey.summaries.items():
            for target, name, _ in summary.uses:
                users.setdefault(target, []).append((path, name))
        return users

    def _find_surveyed_calls(self, path: str) -> list[Call]:
        """Return what a file uses, with names guessed among all files."""
        return _as_calls(path, resolve_uses(self._resolver, path, self._sources[path].uses, self._survey.guess))


def _as_calls(path: str, uses: Iterable[ResolvedUse]) -> list[Call]:
    """Return one call for each line of each use, in the order of the file."""
    calls = set()
    for use in uses:
        for line in use.lines:
            calls.add(Call(path, use.symbol, line, use.target_path, use.target_symbol, use.confidence))
    target = attrgetter("target_path", "target_symbol", "confidence")
    return sorted(calls, key=lambda call: (call.line, call.symbol or "", target(call)))
