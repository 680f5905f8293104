"""Which files and symbols matter most, by PageRank over the uses of one by another.

1. Files are ranked by PageRank, along the uses of one file's symbols by another.
2. Each file passes its rank on to the symbols that it uses.
3. A symbol's score is what it received, adjusted for how much it tells a reader.

Minor files are those that are not the project's own work: tests, examples, and vendored or generated code.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from math import sqrt
from operator import attrgetter, itemgetter, mul
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from gitmem.util.paths import is_minor

if TYPE_CHECKING:
    from gitmem.graph.graph import Call, Overview

SCHEME = 4  # Raise it when the order changes, since rankings are cached.

# 1. Ranking files
_DAMPING = 0.5  # With the usual 0.85, rank drains into the helpers at the bottom of every import chain.
_ROUNDS = 12
_LEAK = 5  # Added to the weight of a file's links, so that its only import does not inherit all of its rank.
_BACKWARD = 0.5  # Around given paths, the weight of a step from code to what uses it.
_MINOR_WORTH = 0.02  # What is left of the weight of a minor file.
_MINOR_VOTE = 0.3  # Its uses count for more: what tests and examples call is the public interface.
_MINOR_SAMPLE = 200  # Such files are most of a large repository, and this many show what they call.

# 2. Passing rank on to symbols
_INTERNAL_SHARE = 0.1  # The share of a file's rank that its uses of its own symbols give out.
_PRESENCE_SHARE = 0.02  # The share that its symbols get for being there.
_CALLER_SHARE = 2  # Around given paths, how much of a user's rank goes to each symbol that makes such a use.

# 3. What a symbol tells a reader
_BREADTH_POWER = 0.3
_PRIVATE_INTEREST = 0.2
_INTEREST_BY_KIND = {"constant": 0.3, "module": 0.2}  # Other kinds go by their length.
_LONG = 40  # Lines. A shorter definition counts for less, which keeps accessors and empty exceptions out.
_LONGEST = 4  # Times `_LONG`, beyond which length adds nothing.

_Target = tuple[str, str | None]  # A file and one of its symbols, or None for the file as a whole.


class RankedSymbol(NamedTuple):
    """A symbol that has a rank."""

    path: str
    name: str
    kind: str
    line: int

    @property
    def key(self) -> tuple[str, str]:
        """Its path and name."""
        return self.path, self.name

    @property
    def parents(self) -> list[tuple[str, str]]:
        """The keys of what may hold it, outermost first."""
        parts = self.name.split(".")
        return [(self.path, ".".join(parts[:depth])) for depth in range(1, len(parts))]


class Centrality(NamedTuple):
    """The ranking of a repository, or of the code around some files."""

    files: list[str]  # The project's own files that define something, best first.
    symbols: list[RankedSymbol]  # Best first.
    total: int  # How many files have a ranked symbol, or were not read.

    def shortlist(self, length: int, focus: Collection[str]) -> Centrality:
        """Return the ranking with only its best symbols, what holds those, and all symbols of the files in `focus`."""
        best = set()
        for symbol in self.symbols[:length]:
            best.add(symbol.key)
            best.update(symbol.parents)
        return self._replace(symbols=[symbol for symbol in self.symbols if symbol.key in best or symbol.path in focus])


def beyond_sample(paths: Iterable[str]) -> set[str]:
    """Return the minor files that ranking a whole repository can do without.

    The sample goes by a hash of the path, so it is spread over all folders, and a new file displaces at most one.
    """
    minor = filter(is_minor, paths)
    shuffled = sorted(minor, key=lambda path: (crc32(path.encode(errors="replace")), path))
    return set(shuffled[_MINOR_SAMPLE:])


def rank(
    overview: Overview, focus: Collection[str], callers: Sequence[Call], generated: Callable[[str], bool], unread: int
) -> Centrality:
    """Return the ranking. With files in `focus`, only they and what is connected to them are ranked.

    `callers` are uses of those files. `unread` counts the files that the overview lacks for being beyond the sample.
    """
    graph = _FileGraph(overview, focus, generated)
    ranks = _page_rank(graph.links, graph.starting_ranks(unread))
    received = graph.pass_to_symbols(ranks, callers)
    paths = [path for path in graph.paths if ranks[path] and overview.definitions.get(path)]

    scored: list[tuple[float, RankedSymbol]] = []
    for path in paths:
        symbols = [RankedSymbol(path, *definition) for definition in overview.definitions[path]]
        scored += _score_symbols(symbols, ranks[path], received, graph.worth(path) * graph.breadth(path))
    best_symbols = [symbol for _, symbol in sorted(scored, key=itemgetter(0), reverse=True)]

    own_files = [path for path in paths if path not in graph.minor]
    own_files.sort(key=lambda path: ranks[path] * graph.breadth(path), reverse=True)
    return Centrality(own_files, best_symbols, len({symbol.path for symbol in best_symbols}) + unread)


class _FileGraph:
    """The weighted links between files."""

    def __init__(self, overview: Overview, focus: Collection[str], generated: Callable[[str], bool]) -> None:
        self._overview = overview
        self._focus = focus
        self.paths = sorted({*overview.definitions, *overview.uses})
        self.minor = {path for path in self.paths if is_minor(path) or generated(path)}
        if self.minor.issuperset(focus):  # Who asks only about tests wants to see them.
            self.minor.difference_update(focus)
        self.links: dict[str, dict[str, float]] = {path: defaultdict(float) for path in self.paths}
        self._uses = {path: self._weighted_uses(path) for path in self.paths}
        for path in self.paths:
            self._link(path)

    def _weighted_uses(self, path: str) -> dict[_Target, float]:
        """Return what a file uses. The root keeps one file's hundred calls from outweighing ten files' one each."""
        uses = self._overview.uses.get(path, {})
        return {
            (target, symbol): sqrt(count)
            for (target, symbol), count in uses.items()
            if count > 0 and target in self.links
        }

    def _link(self, path: str) -> None:
        for (target, _), weight in self._uses[path].items():
            if target == path:
                continue
            self.links[path][target] += weight
            if target in self._focus:
                self.links[target][path] += weight * _BACKWARD * self.worth(path)

    def worth(self, path: str) -> float:
        """Return the factor that holds a minor file back."""
        return _MINOR_WORTH if path in self.minor else 1.0

    def breadth(self, path: str) -> float:
        """Return the factor for a file that builds on much of the project, and so tells more of it than a helper."""
        return float((1 + len(self.links[path])) ** _BREADTH_POWER)

    def starting_ranks(self, unread: int) -> dict[str, float]:
        """Return the rank that each file has before any is passed on."""
        # The sample votes for the unread files too. The root keeps its accidents from growing with their number.
        minor_vote = _MINOR_VOTE * sqrt(1 + unread / _MINOR_SAMPLE)
        ranks = dict.fromkeys(self.paths, 0.0)
        for path in self.paths:
            if not self._focus or path in self._focus:
                vote = minor_vote if path in self.minor else 1.0
                # A file's size counts, or a hundred stubs would outvote the code that does the work.
                ranks[path] = vote * sqrt(1 + len(self._overview.definitions.get(path, ())))
        return ranks

    def pass_to_symbols(self, ranks: Mapping[str, float], callers: Sequence[Call]) -> dict[_Target, float]:
        """Return the rank that each symbol receives from the files that use it, and for being one of the `callers`."""
        received: dict[_Target, float] = defaultdict(float)
        for path, uses in self._uses.items():
            outward = sum(self.links[path].values()) + _LEAK
            inward = sum(weight for (target, _), weight in uses.items() if target == path)
            for (target, symbol), weight in uses.items():
                share = _INTERNAL_SHARE / inward if target == path else _DAMPING / outward
                received[target, symbol] += ranks[path] * weight * share
        calls_in = Counter(call.path for call in callers)
        for call in callers:
            received[call.path, call.symbol] += _CALLER_SHARE * ranks[call.path] / sqrt(calls_in[call.path])
        return received


def _page_rank(links: Mapping[str, Mapping[str, float]], starts: Mapping[str, float]) -> dict[str, float]:
    """Return the rank of each file. `starts` holds every file. Rank that has nowhere to go is dropped."""
    # Files go by number, since the rounds are the hot loop. For each: its users, and the share of their rank it gets.
    number = {path: position for position, path in enumerate(starts)}
    users_of: list[list[int]] = [[] for _ in starts]
    shares_of: list[list[float]] = [[] for _ in starts]
    for path, targets in links.items():
        total = sum(targets.values()) + _LEAK
        for target, weight in targets.items():
            users_of[number[target]].append(number[path])
            shares_of[number[target]].append(_DAMPING * weight / total)
    ranks = list(starts.values())
    for _ in range(_ROUNDS):
        files = zip(starts.values(), users_of, shares_of, strict=True)
        ranks = [start + sum(map(mul, map(ranks.__getitem__, users), shares)) for start, users, shares in files]
    return dict(zip(starts, ranks, strict=True))


def _score_symbols(
    symbols: Sequence[RankedSymbol], file_rank: float, received: Mapping[_Target, float], file_factor: float
) -> list[tuple[float, RankedSymbol]]:
    """Return the score of each of one file's symbols that is not local to a function."""
    interests = _interests(symbols)
    presence = file_rank * _PRESENCE_SHARE / max(len(interests), 1)
    scored = [((received.get(symbol.key, 0) + presence) * interest, symbol) for symbol, interest in interests.items()]
    scored.sort(key=itemgetter(0), reverse=True)
    # Each further symbol of a file says less about the repository.
    return [(score * file_factor / sqrt(position), symbol) for position, (score, symbol) in enumerate(scored, 1)]


def _interests(symbols: Sequence[RankedSymbol]) -> dict[RankedSymbol, float]:
    """Return a weight for each symbol that is not local to a function, by its kind, length and privacy."""
    kinds = {symbol.name: symbol.kind for symbol in symbols}
    visible = [symbol for symbol in symbols if kinds.get(_owner(symbol)) not in ("function", "method")]
    visible.sort(key=attrgetter("line"))
    lengths = _lengths(visible)
    interests = {}
    for symbol in visible:
        by_length = sqrt(min(lengths[symbol.name] / _LONG, _LONGEST))
        interests[symbol] = _INTEREST_BY_KIND.get(symbol.kind, by_length)
        if symbol.name.startswith("_") or "._" in symbol.name:
            interests[symbol] *= _PRIVATE_INTEREST
    return interests


def _lengths(in_order: Sequence[RankedSymbol]) -> Counter[str]:
    """Return about how many lines each symbol has, with those of its members."""
    lengths: Counter[str] = Counter()
    for symbol, following in zip_longest(in_order, in_order[1:]):
        # The graph does not say where the last one ends, so it is taken to be as long as the average.
        length = following.line - symbol.line if following else symbol.line // len(in_order)
        lengths[symbol.name] += length + 1
        lengths[_owner(symbol)] += length
    return lengths


def _owner(symbol: RankedSymbol) -> str:
    return symbol.name.rpartition(".")[0]
