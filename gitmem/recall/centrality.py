"""Which files and symbols matter most, by PageRank over the uses of one by another."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from math import sqrt
from operator import itemgetter, mul
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

if TYPE_CHECKING:
    from gitmem.graph.graph import Call, Overview

Definition = tuple[str, str, int]

SCHEME = 3  # Raise it when the order changes, since rankings are cached.

_DAMPING = 0.5  # With the usual 0.85, rank drains into the helpers at the bottom of every import chain.
_ROUNDS = 12
_LEAK = 5  # Added to the weight of a file's links, so that its only import does not inherit all of its rank.
_BACKWARD = 0.5  # Around given paths, the weight of a step from code to what uses it.
_CALLER = 2  # And how much of a user's rank goes to each symbol that makes such a use.
_MINOR = 0.02  # What is left of the weight of code that is not the project's own work.
_MINOR_VOTE = 0.3  # Its uses count for more: what tests and examples call is the public interface.
_SAMPLE = 200  # Such files are most of a large repository, and this many show what they call.
_INTERNAL = 0.1  # The share of a file's rank that its own uses give out.
_UNUSED = 0.02  # The share that its symbols get for being there.
_BREADTH = 0.3
_PRIVATE = 0.2
_KINDS = {"constant": 0.3, "module": 0.2}
_LONG = 40  # Lines. A shorter definition counts for less, which keeps accessors and empty exceptions out.
_LONGEST = 4  # Times `_LONG`, beyond which length adds nothing.

_MINOR_PATH = (
    r"(?i:(^|/)(_*tests?_*|specs?|testdata|fixtures|__mocks__|e2e|examples?|samples|benchmarks?|docs?|_?vendor(ed)?"
    r"|third[-_]?party|node_modules|dist|_*generated_*)/|(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|[._-](tests?|spec|min|bundle|pb|pb2|pb2_grpc|gen|generated)\.\w+$)|[a-z]Tests?\.\w+$"
)


class Ranked(NamedTuple):
    path: str
    name: str
    kind: str
    line: int

    @property
    def parents(self) -> list[tuple[str, str]]:
        """The path and name of what may hold it, outermost first."""
        parts = self.name.split(".")
        return [(self.path, ".".join(parts[:n])) for n in range(1, len(parts))]


class Centrality(NamedTuple):
    files: list[str]  # The project's own files that define something, best first.
    symbols: list[Ranked]  # Best first.
    total: int  # How many files have a ranked symbol, or were not read.

    def shortlist(self, length: int, focus: Collection[str]) -> Centrality:
        """The best symbols with what holds them, and all those in `focus`."""
        best = {key for symbol in self.symbols[:length] for key in (symbol[:2], *symbol.parents)}
        return self._replace(symbols=[symbol for symbol in self.symbols if symbol[:2] in best or symbol.path in focus])


def _page_rank(links: Mapping[str, Mapping[str, float]], starts: Mapping[str, float]) -> dict[str, float]:
    """`starts` holds every file. Rank that has nowhere to go is dropped."""
    number = {path: n for n, path in enumerate(starts)}
    sources: list[list[int]] = [[] for _ in starts]
    shares: list[list[float]] = [[] for _ in starts]
    for path, targets in links.items():
        total = sum(targets.values()) + _LEAK
        for target, weight in targets.items():
            sources[number[target]].append(number[path])
            shares[number[target]].append(_DAMPING * weight / total)
    ranks = list(starts.values())
    for _ in range(_ROUNDS):
        rows = zip(starts.values(), sources, shares, strict=True)
        ranks = [start + sum(map(mul, map(ranks.__getitem__, users), parts)) for start, users, parts in rows]
    return dict(zip(starts, ranks, strict=True))


def beyond_sample(paths: Iterable[str]) -> set[str]:
    """The minor files that ranking a whole repository can do without.

    The sample goes by a hash of the path, so it is spread over all folders, and a new file displaces at most one.
    """
    minor = filter(re.compile(_MINOR_PATH).search, paths)
    return set(sorted(minor, key=lambda path: (crc32(path.encode(errors="replace")), path))[_SAMPLE:])


def rank(
    overview: Overview, focus: Collection[str], callers: Sequence[Call], generated: Callable[[str], bool], unread: int
) -> Centrality:
    """With files in `focus`, only they and what is connected to them are ranked. `callers` are uses of those.

    `unread` counts the files that the overview lacks for being beyond the sample.
    """
    definitions, uses = overview.definitions, overview.uses
    paths = sorted({*definitions, *uses})
    minor_path = re.compile(_MINOR_PATH).search
    minor = {path for path in paths if minor_path(path) or generated(path)}
    if minor.issuperset(focus):
        minor.difference_update(focus)
    worth = {path: _MINOR if path in minor else 1.0 for path in paths}

    # The root keeps one file's hundred calls from outweighing ten files' one call each.
    weights = {
        path: {key: sqrt(weight) for key, weight in uses.get(path, {}).items() if weight > 0 and key[0] in worth}
        for path in paths
    }
    links: dict[str, dict[str, float]] = {path: defaultdict(float) for path in paths}
    for path, used in weights.items():
        for (target, _), weight in used.items():
            if target != path:
                links[path][target] += weight
                if target in focus:
                    links[target][path] += weight * _BACKWARD * worth[path]
    # The sample votes for the unread files too. The root keeps its accidents from growing with their number.
    vote = _MINOR_VOTE * sqrt(1 + unread / _SAMPLE)
    # A file's size counts, or a hundred stubs would outvote the code that does the work.
    starts = {
        path: (vote if path in minor else 1.0) * sqrt(1 + len(definitions.get(path, ())))
        if not focus or path in focus
        else 0.0
        for path in paths
    }
    ranks = _page_rank(links, starts)

    scores: dict[tuple[str, str | None], float] = defaultdict(float)
    for path, used in weights.items():
        outward = sum(links[path].values()) + _LEAK
        inward = sum(weight for (target, _), weight in used.items() if target == path)
        for key, weight in used.items():
            scores[key] += ranks[path] * weight * (_INTERNAL / inward if key[0] == path else _DAMPING / outward)
    calls = Counter(call.path for call in callers)
    for call in callers:
        scores[call.path, call.symbol] += _CALLER * ranks[call.path] / sqrt(calls[call.path])

    # A file that builds on much of the project tells more of it than a helper that needs nothing.
    breadth = {path: (1 + len(links[path])) ** _BREADTH for path in paths}
    scored: list[tuple[float, Ranked]] = []
    for path in paths:
        defined = _interesting(definitions.get(path, ()) if ranks[path] else ())
        presence = ranks[path] * _UNUSED / max(len(defined), 1)
        own = [((scores.get((path, one[0]), 0) + presence) * interest, one) for one, interest in defined.items()]
        own.sort(key=lambda pair: -pair[0])
        # Each further symbol of a file says less about the repository.
        scale = worth[path] * breadth[path]
        scored += [(score * scale / sqrt(n), Ranked(path, *one)) for n, (score, one) in enumerate(own, 1)]
    scored.sort(key=lambda pair: -pair[0])
    files = [path for path in paths if ranks[path] and definitions.get(path) and path not in minor]
    files.sort(key=lambda path: -ranks[path] * breadth[path])
    symbols = [symbol for _, symbol in scored]
    return Centrality(files, symbols, len({symbol.path for symbol in symbols}) + unread)


def _interesting(definitions: Sequence[Definition]) -> dict[Definition, float]:
    """Those that are not local to a function, each weighted by its kind, its length and whether it is private."""
    kinds = {name: kind for name, kind, _ in definitions}
    kept = [one for one in definitions if kinds.get(one[0].rpartition(".")[0]) not in ("function", "method")]
    kept.sort(key=itemgetter(2))
    lengths: Counter[str] = Counter()
    for (name, _, line), following in zip_longest(kept, kept[1:]):
        # The graph does not say where the last one ends, so it is taken to be as long as the average.
        length = following[2] - line if following else line // len(kept)
        lengths[name] += length + 1
        lengths[name.rpartition(".")[0]] += length
    return {
        (name, kind, line): _KINDS.get(kind, sqrt(min(lengths[name] / _LONG, _LONGEST)))
        * (_PRIVATE if "._" in f".{name}" else 1.0)
        for name, kind, line in kept
    }
