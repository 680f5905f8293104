"""The code graph of a checkout."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.code.languages import language_of
from gitmem.graph.facts import RESOLVED, VERSION, family_of
from gitmem.graph.links import Link, imported, links
from gitmem.graph.modules import Modules
from gitmem.graph.names import Names, distinctive
from gitmem.graph.resolve import Resolver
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
    confidence: str  # `high` through imports or scope, `low` by name alone.


class Overview(NamedTuple):
    """A use counts 1, or a quarter when it is a guess. A file that is imported counts 1, with no symbol."""

    definitions: Mapping[str, Sequence[tuple[str, str, int]]]  # Each symbol's name and kind, and the line of its name.
    uses: Mapping[str, Mapping[tuple[str, str | None], float]]


def within(name: str | None, symbol: str) -> bool:
    return name is not None and f"{name}.".startswith(f"{symbol}.")


class Graph:
    """The files in `unread` are left out: they define nothing and use nothing."""

    def __init__(self, checkout: Checkout, progress: Progress | None = None, unread: Collection[str] = ()) -> None:
        self._checkout = checkout
        self._progress = progress
        self._sources = Sources(checkout, unread)
        self._resolver = Resolver(self._sources, Modules(checkout.files, listed=False))
        self._nearby = cache(self._nearby_names)
        self._all_calls = cache(self._surveyed_calls)

    @cached_property
    def _survey(self) -> Survey:
        from gitmem.graph.survey import Survey

        return Survey(self._checkout, self._sources, self._progress)

    def calls_from(self, path: str, symbol: str | None = None) -> list[Call]:
        """What a file, or one symbol of it, uses. Only files near it are read, so names are guessed among those."""
        facts = self._sources[path]
        if symbol is not None:
            facts = facts._replace(uses=[use for use in facts.uses if within(use[0], symbol)])

        def guess(family: str | None, name: str) -> list[tuple[str, str]]:
            return self._nearby(path).guess(family, name) if distinctive(name) else []

        return _calls(path, links(self._resolver, path, facts, guess))

    def callers(self, path: str, symbol: str | None) -> list[Call]:
        """The uses of a symbol, and from outside it those of its members; or those of a file from other files."""

        def wanted(target: str, name: str | None) -> bool:
            return target == path and name is not None and (symbol is None or within(name, symbol))

        def inside(call: Call) -> bool:
            return call.path == path and (
                symbol is None or (call.target_symbol != symbol and within(call.symbol, symbol))
            )

        users = [user for user, name in self._users.get(path, ()) if wanted(path, name)]
        calls = (call for user in dict.fromkeys(users) for call in self._all_calls(user))
        return [call for call in calls if wanted(call.target_path, call.target_symbol) and not inside(call)]

    def users(self, path: str, symbol: str) -> list[str]:
        """The files that use exactly this symbol. Cheaper than `callers`, since no line is looked up."""
        return [user for user, name in self._users.get(path, ()) if name == symbol]

    def kind(self, path: str, symbol: str) -> str | None:
        found = self._sources[path].definitions.get(symbol)
        return found[0] if found else None

    def importers(self, path: str) -> list[str]:
        """The files that import this one, or a name of it that another passes on."""
        return [user for user, name in self._users.get(path, ()) if name is None]

    def overview(self) -> Overview:
        entries = self._survey.entries
        return Overview(
            {path: entry.definitions for path, entry in entries.items()},
            {path: {(to, name): weight for to, name, weight in entry.uses} for path, entry in entries.items()},
        )

    @cached_property
    def _users(self) -> Mapping[str, list[tuple[str, str | None]]]:
        users: dict[str, list[tuple[str, str | None]]] = {}
        for path, entry in self._survey.entries.items():
            for target, name, _ in entry.uses:
                users.setdefault(target, []).append((path, name))
        return users

    def _surveyed_calls(self, path: str) -> list[Call]:
        return _calls(path, links(self._survey.resolver, path, self._sources[path], self._survey.guess))

    def _nearby_names(self, path: str) -> Names:
        if family_of(path) in RESOLVED:
            near = [*self._resolver.modules.siblings(path), *imported(self._resolver, path, self._sources[path])]
        else:
            near = self._mentioning(path)
        return Names({other: self._sources[other].symbols for other in near})

    def _mentioning(self, path: str) -> list[str]:
        """The files that may define what this one uses, nearest first."""
        checkout, key = self._checkout, key_of("graph mentions", VERSION, path)
        if (found := checkout.cache.get(key, checkout.stamp)) is None:
            words = sorted({ref[1][0] for _, ref, *_ in self._sources[path].uses if distinctive(ref[1][0])})
            found = checkout.files.containing(words[:_MAX_NAMES], language_of(path).kin, every=False)
            folders, named = set(path.split("/")), set(words)
            found.sort(
                key=lambda p: (p.rpartition("/")[2].partition(".")[0] not in named, -len(folders & {*p.split("/")}))
            )
            checkout.cache.put(key, found := found[:_MAX_FILES], checkout.stamp)
        return [path, *found]


def _calls(path: str, found: Iterable[Link]) -> list[Call]:
    calls = {Call(path, symbol, line, to, name, sure) for symbol, lines, to, name, sure in found for line in lines}
    return sorted(calls, key=lambda call: (call.line, call.symbol or "", *call[3:]))
