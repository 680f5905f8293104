"""The signals that come from the code being worked on, which is called the focus: its paths, and what it calls."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from gitmem.cache.index import Index
from gitmem.cache.lookup import IndexRow, LocationRow
from gitmem.graph.callees import Callees
from gitmem.model.records import Anchor, MemoryId
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.signals import ONE_STEP, TWO_STEPS, Signal


class PathSignals(NamedTuple):
    """The memories on the focus."""

    signals: list[tuple[IndexRow, Signal]]
    left_out: int  # How many more are in its folders, beyond the limit.


def path_signals(
    index: Index, lookup: PathLookup, focus: Sequence[Anchor], limit: int, preferred_rows: Collection[int]
) -> PathSignals:
    """Return a signal for each memory on the focus: the share of the paths that it is on.

    A path counts for more the fewer memories it has. At most `limit` memories are taken from inside a folder, and
    `preferred_rows` come first among them.
    """
    total = index.count()
    left_out = 0
    total_rarity = 0.0
    strengths: dict[MemoryId, float] = {}
    locations: dict[MemoryId, LocationRow] = {}
    for anchor in focus:
        closest = _closest_locations(anchor, lookup.concerning(anchor.path, limit, preferred_rows))
        if not closest:
            continue
        beyond_limit = 0
        if len(closest) > limit / 2:  # Spares counting where the limit is far off.
            beyond_limit = max(0, index.count_memories(under=anchor.path) - limit)
        left_out += beyond_limit
        rarity = math.log(1 + total / (len(closest) + beyond_limit))
        total_rarity += rarity
        for memory, (closeness, location) in closest.items():
            strengths[memory] = strengths.get(memory, 0) + rarity * closeness
            locations[memory] = location
    signals = [
        (location.index_row, Signal(strengths[memory] / total_rarity, f"is on {location.spec}"))
        for memory, location in locations.items()
    ]
    return PathSignals(signals, left_out)


def _closest_locations(anchor: Anchor, locations: Sequence[LocationRow]) -> dict[MemoryId, tuple[float, LocationRow]]:
    """Return, for each memory, how close it comes to the anchor and at which of its locations.

    Of two locations that are equally close, that of the newer version is taken.
    """
    closest: dict[MemoryId, tuple[float, LocationRow]] = {}
    for location in locations:
        memory = location.index_row.memory
        closeness = _closeness(anchor, location)
        if memory in closest:
            best_closeness, best = closest[memory]
            if (closeness, location.index_row.created) < (best_closeness, best.index_row.created):
                continue
        closest[memory] = (closeness, location)
    return closest


def _closeness(anchor: Anchor, location: LocationRow) -> float:
    """Return 1 for the same code, less for a folder or glob above it, and least for another symbol of its file."""
    if location.form in ("folder", "glob"):
        return 1.0 if location.path == anchor.path else ONE_STEP
    if anchor.symbol is None or location.symbol is None:
        return 1.0
    holds_anchor = f"{anchor.symbol}.".startswith(f"{location.symbol}.")
    if holds_anchor or location.symbol.startswith(f"{anchor.symbol}."):
        return 1.0
    return TWO_STEPS


def call_signals(lookup: PathLookup, focus: Sequence[Anchor], callees: Callees) -> Iterator[tuple[IndexRow, Signal]]:
    """Yield a signal for each memory on a symbol that the focus uses, and each gotcha on that one's class or file."""
    files_in_focus = {anchor.path for anchor in focus if anchor.symbol is None}
    for path, used in callees.items():
        if path in files_in_focus:
            continue
        for location in lookup.on_symbols(path, _with_enclosing(used)):
            strength = _call_strength(location, used)
            if strength:
                yield location.index_row, Signal(strength, f"is on {location.spec}, which this code uses")


def _with_enclosing(symbols: Collection[str]) -> set[str]:
    """Return the symbols and all that enclose them: `A.B.c` brings `A.B` and `A`."""
    names = set()
    for name in symbols:
        while name:
            names.add(name)
            name = name.rpartition(".")[0]
    return names


def _call_strength(location: LocationRow, used: Mapping[str, bool]) -> float:
    """Return 0 if the memory does not bear on the uses. `used` tells of each symbol whether it was resolved."""
    if location.symbol and location.symbol in used:
        return ONE_STEP if used[location.symbol] else TWO_STEPS
    if location.index_row.kind != "gotcha" or location.form not in ("file", "symbol"):
        return 0
    prefix = f"{location.symbol}." if location.symbol else ""
    encloses_a_use = any(resolved and name.startswith(prefix) for name, resolved in used.items())
    return TWO_STEPS if encloses_a_use else 0
