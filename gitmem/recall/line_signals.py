"""The signal that comes from a focus on some lines of a file, as when an agent has read only those."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitmem.anchors.verify import Verdict
from gitmem.cache.lookup import IndexRow, LocationRow
from gitmem.code.checkout import Checkout
from gitmem.model.records import Anchor
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.signals import ONE_STEP, Signal
from gitmem.state.resolver import MemoryResolver

Spans = Sequence[Sequence[int]]  # Each has a first and a last line.

_MAX_RESOLVED = 500  # In one file. More than any budget holds.


def line_signals(
    resolver: MemoryResolver, lookup: PathLookup, focus: Sequence[Anchor]
) -> Iterator[tuple[IndexRow, Signal]]:
    """Yield a signal for each memory whose evidence is now at the lines in focus: the share of it that is there.

    If only the symbol around its deciding lines is there, that counts half.
    """
    checkout = resolver.checkout
    for path in dict.fromkeys(anchor.path for anchor in focus if anchor.lines):
        read = [anchor.lines for anchor in focus if anchor.lines and anchor.path == path]
        locations = [location for location in lookup.concerning(path) if _may_be_at(checkout, location, read)]
        locations.sort(key=lambda location: location.index_row.created, reverse=True)
        rows = {location.index_row.memory: location.index_row for location in reversed(locations[:_MAX_RESOLVED])}
        for memory in resolver.resolve(rows):
            for anchor, verdict in memory.checks.verdicts:
                now = verdict.now or anchor
                strength = _strength(checkout, now, verdict, read) if now.path == path else 0
                if strength:
                    yield rows[memory.id], Signal(strength, f"is on {now.spec}, at the lines in question")


def _may_be_at(checkout: Checkout, location: LocationRow, read: Spans) -> bool:
    """Return whether a location is worth resolving. The index cannot place a range, or a symbol that was renamed."""
    if location.form != "symbol":
        return False
    symbol = checkout.symbol(location.path, location.symbol) if location.symbol else None
    return symbol is None or _share(symbol.spans, read) > 0


def _strength(checkout: Checkout, now: Anchor, verdict: Verdict, read: Spans) -> float:
    """Return how much of one piece of evidence was read. Lines that have changed are placed by their symbol."""
    name = now.symbol or now.within
    symbol = checkout.symbol(now.path, name) if name else None
    around = symbol.spans if symbol else ()
    ranges = [now.lines] if now.lines else [passage.lines for passage in now.passages]
    if ranges and (verdict.holds or not around):
        return _share(ranges, read) or ONE_STEP * _share(around, read)
    return _share(around, read)


def _share(spans: Spans, read: Spans) -> float:
    """Return the share of the lines in `spans` that were read."""
    total = sum(last - first + 1 for first, last in spans)
    overlaps = (min(last, end) - max(first, start) + 1 for first, last in spans for start, end in read)
    return min(1, sum(overlap for overlap in overlaps if overlap > 0) / (total or 1))
