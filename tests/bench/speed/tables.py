"""Results beside their targets."""

from statistics import median

from tests.bench.report import heading, row
from tests.bench.speed import rows
from tests.bench.speed.rounds import OURS
from tests.bench.speed.site import TooSlowError

_LEVEL = 3


def ratio_cell(series):
    if series is None:
        return ""
    if series.failure:
        return str(series.failure) if isinstance(series.failure, TooSlowError) else "error"
    return f"{series.ratio:,.1f}"


def _milliseconds(series):
    """Return the cells for the median time of a command, and for that of bare Python beside it."""
    if series.failure:
        return ["", ""]
    return [f"{median(seconds) * 1000:,.1f}" for seconds in (series.seconds, series.bare)]


def _peak_memory(results, tool):
    """Return the cell for the largest process among a tool's warm reads."""
    reads = [results[name, tool] for name in rows.WARM_READS if (name, tool) in results]
    peak = max((series.peak for series in reads if not series.failure), default=0)
    return f"{peak / 1e6:.0f} MB" if peak else ""


class Tables:
    """Prints the results, and collects in `faults` what should fail the run."""

    def __init__(self):
        self.faults = []

    def _verdict(self, name, ours, theirs):
        """Return whether a row is within its target and ahead of each peer that answered."""
        if ours.failure:
            return "**missed**"  # Already among the faults.
        faults = []
        if ours.ratio > rows.TARGETS[name]:
            faults.append(f"Target missed: {name}")
        for peer, series in theirs.items():
            if series and not series.failure and series.ratio <= ours.ratio:
                faults.append(f"Not ahead of {peer}: {name}")
        self.faults += faults
        return "**missed**" if faults else "met"

    def _note_errors(self, title, results):
        """A peer may be too slow, which is a result. A wrong answer from anyone spoils the run."""
        for (name, tool), series in results.items():
            if series.failure and (tool == OURS or not isinstance(series.failure, TooSlowError)):
                self.faults.append(f"No answer from {tool}: {name}, {title}")

    def speed(self, size, results, peers, unloaded):
        title = f"{size:,} memories"
        self._note_errors(title, results)
        heading(title, "Operation", "Times bare Python", "Target", "Verdict", "ms", "Bare, ms", *peers, level=_LEVEL)
        ours = {name: series for (name, tool), series in results.items() if tool == OURS}
        with_target = [name for name in rows.TARGETS if name in ours]
        without_target = [name for name in ours if name not in rows.TARGETS]
        for name in with_target + without_target:
            theirs = {peer: results.get((rows.PEER_ROWS.get(name, name), peer)) for peer in peers}
            target, verdict = "", ""
            if size == rows.REFERENCE_SIZE and name in rows.TARGETS:
                target, verdict = rows.TARGETS[name], self._verdict(name, ours[name], theirs)
            row(
                name,
                ratio_cell(ours[name]),
                target,
                verdict,
                *_milliseconds(ours[name]),
                *map(ratio_cell, theirs.values()),
            )

        own_peak = _peak_memory(results, OURS)
        if own_peak:
            peer_peaks = [_peak_memory(results, peer) for peer in peers]
            row("Peak memory of a warm read", own_peak, "", "", "", "", *peer_peaks)
        if rows.COLD_INFERRING_ADD in ours:
            peak = f"{ours[rows.COLD_INFERRING_ADD].peak / 1e6:.0f} MB"
            row("Peak memory of `add` with inference", peak, "300 MB", "", "", "", *("" for _ in peers))
        for peer, error in unloaded.items():
            row(f"{peer} {error}", "", "", "", "", "", *("" for _ in peers))

    def guards(self, size, results):
        title = f"200 guards, with {size:,} memories"
        self._note_errors(title, results)
        heading(title, "Operation", "Times bare Python", "Target", "Verdict", "ms", "Bare, ms", "MB", level=_LEVEL)
        for (name, _), series in results.items():
            target, verdict = rows.GUARD_TARGETS.get(name, ""), ""
            if target:
                is_met = not series.failure and series.ratio <= target and series.peak < rows.GUARD_BYTES
                self.faults += [] if is_met else [f"Target missed: {name}, {title}"]
                verdict = "met" if is_met else "**missed**"
            row(name, ratio_cell(series), target, verdict, *_milliseconds(series), f"{series.peak / 1e6:.0f}")

    def history(self, size, commits, variants):
        title = f"{commits:,} commits, with {size:,} memories"
        heading(title, "Times bare Python", *variants, level=_LEVEL)
        for results in variants.values():
            self._note_errors(title, results)
        for key in next(iter(variants.values())):
            row(key[0], *(ratio_cell(results[key]) for results in variants.values()))

    def growth(self, grown):
        columns = ("Memories", "Adds", "Packed bytes for each", "Most loose objects", "At the end", "Most packs")
        heading("Growth of the store", *columns, level=_LEVEL)
        for size, one in grown.items():
            row(size, one.adds, one.bytes_per_add, max(one.loose), one.loose[-1], one.most_packs)
