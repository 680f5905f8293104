"""Results beside their targets."""

from statistics import median

from tests.bench.report import heading, row
from tests.bench.speed import rows
from tests.bench.speed.growth import was_packed
from tests.bench.speed.rounds import OURS
from tests.bench.speed.site import TooSlowError

_LEVEL = 3


def _cell(series):
    if series is None:
        return ""
    if series.failure:
        return str(series.failure) if isinstance(series.failure, TooSlowError) else "error"
    return f"{series.ratio:,.1f}"


class Tables:
    def __init__(self):
        self.faults = []
        self._reference_cold = None

    def _verdict(self, subject, met):
        if not met:
            self.faults.append(f"Target missed: {subject}")
        return "met" if met else "**missed**"

    def _note_errors(self, title, results):
        """A peer may be too slow, which is a result. A wrong answer from anyone spoils the run."""
        for (name, tool), series in results.items():
            if series.failure and (tool == OURS or not isinstance(series.failure, TooSlowError)):
                self.faults.append(f"No answer from {tool}: {name}, {title}")

    def speed(self, size, results, peers, unloaded):
        title, large = f"{size:,} memories", size > rows.REFERENCE_SIZE
        self._note_errors(title, results)
        heading(title, "Operation", "Times bare Python", "Target", "Verdict", "ms", "Bare, ms", *peers, level=_LEVEL)
        ours = {name: series for (name, tool), series in results.items() if tool == OURS}
        for name, series in ours.items():
            target = rows.RATIOS.get(name, (None, None))[large]
            if name == rows.COLD and size == rows.REFERENCE_SIZE and not series.failure:
                self._reference_cold = series.ratio
            elif name == rows.COLD and large and self._reference_cold:
                target = round(rows.COLD_SCALING * self._reference_cold)
            elif name == rows.MERGE and size < rows.REFERENCE_SIZE:
                target = None  # Few memories lie mostly in large files, so its merge is half as large again.
            verdict = target and self._verdict(f"{name}, {title}", not series.failure and series.ratio <= target)
            times = ("" if series.failure else f"{median(one) * 1000:,.1f}" for one in (series.seconds, series.bare))
            theirs = (_cell(results.get((name, peer))) for peer in peers)
            row(name, _cell(series), target or "", verdict or "", *times, *theirs)

        answered = {key: series for key, series in results.items() if not series.failure}
        blank = [""] * (2 + len(peers))
        leads = [
            series.ratio / answered[name, OURS].ratio
            for (name, tool), series in answered.items()
            if name in rows.HOOKS and tool != OURS and (name, OURS) in answered
        ]
        if leads:
            lead, name = min(leads), "Least lead over a peer's hook for the same event"
            met = "" if large else self._verdict(f"{name}, {title}", lead >= rows.LEAD_OVER_PEERS)
            row(name, f"{lead:.1f} times", "" if large else f"at least {rows.LEAD_OVER_PEERS}", met, *blank)
        peaks = [
            max((answered[name, tool].peak for name in rows.WARM_READS if (name, tool) in answered), default=0) / 1e6
            for tool in (OURS, *peers)
        ]
        if peaks[0]:
            name, target = "Peak memory of a warm read", rows.MEGABYTES[large]
            own, *theirs = (f"{peak:.0f} MB" if peak else "" for peak in peaks)
            row(name, own, f"{target} MB", self._verdict(f"{name}, {title}", peaks[0] <= target), "", "", *theirs)
        for peer, error in unloaded.items():
            row(f"{peer} {error}", "", "", "", *blank)

    def history(self, size, commits, variants):
        title = f"{commits:,} commits, with {size:,} memories"
        heading(title, "Times bare Python", *variants, level=_LEVEL)
        for results in variants.values():
            self._note_errors(title, results)
        for key in next(iter(variants.values())):
            row(key[0], *(_cell(results[key]) for results in variants.values()))

    def growth(self, grown):
        packed = ("Packed bytes for each", "Target", "Verdict")
        loose = ("Most loose objects", "At the end", "Bound", "Verdict", "Most packs")
        heading("Growth of the store", "Memories", "Adds", *packed, *loose, level=_LEVEL)
        for size, one in grown.items():
            small = self._verdict(f"bytes for each add, {size:,} memories", one.bytes_per_add <= rows.BYTES_PER_ADD)
            most = max(one.loose)
            bounded = "too few adds to tell"
            if was_packed(one.loose) or most > rows.LOOSE_OBJECTS:
                bounded = self._verdict(f"loose objects, {size:,} memories", most <= rows.LOOSE_OBJECTS)
            counts = (most, one.loose[-1], rows.LOOSE_OBJECTS, bounded, one.most_packs)
            row(size, one.adds, one.bytes_per_add, rows.BYTES_PER_ADD, small, *counts)
