"""Results beside their targets. Each function prints a table, and returns what should fail the run."""

from math import ceil
from operator import truediv
from statistics import median

from tests.bench.aged import old_branches, probes, rows
from tests.bench.report import heading, row
from tests.bench.speed.tables import ratio_cell

_LEVEL = 3


def _misses(name, aged, tenth):
    if aged.failure or tenth.failure:
        return ["no answer"]
    if name not in rows.TARGETS:
        return []
    missed = {
        "time": aged.ratio > rows.TARGETS[name],
        "growth": aged.ratio / tenth.ratio > rows.MOST_GROWTH,
        "peak": max(aged.peak, tenth.peak) >= rows.PEAK_BYTES,
    }
    return [what for what, is_missed in missed.items() if is_missed]


def operations(aged_results, tenth_results):
    columns = ("Times bare Python", "Target", "At a tenth", "Growth", "CPU ms", "Peak MB")
    counts = ("Git processes", "At a tenth", "Served")
    heading("CPU time on the aged store", "Operation", *columns, *counts, "Verdict", level=_LEVEL)
    faults = []
    for name, (aged, processes) in aged_results.items():
        tenth, tenths_processes = tenth_results[name]
        misses = _misses(name, aged, tenth)
        faults += [f"Missed, {what}: {name}" for what in misses]
        verdict = f"**missed**: {', '.join(misses)}" if misses else "met" if name in rows.TARGETS else ""
        ratios = (ratio_cell(aged), rows.TARGETS.get(name, ""), ratio_cell(tenth))
        if aged.failure or tenth.failure:
            row(name, *ratios, "", "", "", processes, tenths_processes, "", verdict)
            continue
        costs = (f"{aged.ratio / tenth.ratio:.1f}", round(median(aged.seconds) * 1000), round(aged.peak / 1e6))
        row(name, *ratios, *costs, processes, tenths_processes, probes.served(aged.last) or "", verdict)
    return faults


def _percentiles(values):
    """Return the cells for the median and for the 95th percentile, by nearest rank."""
    return f"{median(values):,.1f}", f"{sorted(values)[ceil(len(values) * 0.95) - 1]:,.1f}"


def session(results):
    columns = ("Events", "Median, times bare Python", "95th percentile", "Median, CPU ms", "95th percentile", "Peak MB")
    heading("A real session on the aged store", "Event", *columns, level=_LEVEL)
    answered = {name: [series] for name, series in results.items() if not series.failure}
    if len(answered) == len(results):
        answered["All"] = list(results.values())
    for name, group in answered.items():
        ratios = [ratio for series in group for ratio in map(truediv, series.seconds, series.bare)]
        milliseconds = [seconds * 1000 for series in group for seconds in series.seconds]
        peak = round(max(series.peak for series in group) / 1e6)
        row(name, len(ratios), *_percentiles(ratios), *_percentiles(milliseconds), peak)
    return [f"Missed, no answer: {name} in the session" for name in results if name not in answered]


def tries(results):
    """Every try must serve some memory, and the last all of main's."""
    columns = (f"Try {number + 1}" for number in range(old_branches.TRIES))
    heading(f"Reads of a file with memory on {old_branches.BRANCHES} old branches", "Clone", *columns, level=_LEVEL)
    faults = []
    for clone, reads in results.items():
        row(clone, *(f"{read.served} served in {read.seconds:.2f} s" for read in reads))
        if not all(read.served for read in reads) or reads[-1].served != len(old_branches.ON_MAIN):
            faults.append(f"Missed, memories served beside old branches: {clone}")
    return faults


def fetches(results):
    heading("A blobless clone of the aged store", "Command", "Fetches", "Target", "Seconds", level=_LEVEL)
    for command, (count, seconds) in results.items():
        row(f"`{command}`", count, rows.MOST_FETCHES if command == "status" else "", f"{seconds:.1f}")
    count, _ = results["status"]
    return ["Missed, fetches: the first `status` in a blobless clone"] if count > rows.MOST_FETCHES else []
