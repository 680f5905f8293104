"""Whole processes of the installed wheel, as multiples of bare Python's start."""

import argparse
import sys
from pathlib import Path

from tests.bench.downloads import CommandError, sdist
from tests.bench.speed import growth, project, rows
from tests.bench.speed.guards import measure_guards
from tests.bench.speed.operations import Operations
from tests.bench.speed.peers import PEERS
from tests.bench.speed.rounds import CPU_TIME, WALL_TIME
from tests.bench.speed.site import TooSlowError, opened, say
from tests.bench.speed.source import Source
from tests.bench.speed.tables import Tables
from tests.bench.speed.workload import Workload

READS = ("hook", "context", "search")
TIMED = (*READS, "add", "infer", "pre-push", "post-merge", "cold")
OPERATIONS = (*TIMED, "guards", "history", "growth")
PEER_OPERATIONS = {"hook", "search", "add"}


def at_least(least):
    def number(text):
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"{text} is less than {least}")
        return int(text)

    return number


def options():
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench.speed", description="Exits 1 on a missed target or a wrong answer."
    )
    add = parser.add_argument
    add("--sizes", nargs="+", type=at_least(1000), default=[1000, 10_000, 100_000], help="numbers of memories")
    add("--rounds", type=at_least(1), default=15, help="report the median of this many runs")
    add("--only", nargs="+", choices=OPERATIONS, default=OPERATIONS, help="the operations to measure")
    add("--adds", type=at_least(1), default=2000, help="the most adds by which to measure growth")
    add("--cpu-time", action="store_true", help="measure guards by CPU time, for a busy machine")
    add("--no-peers", action="store_true", help="leave legendary and mulch out")
    add("--keep", type=Path, metavar="DIR", help="build the repositories here, and reuse those of an earlier run")
    add("--build-only", action="store_true", help="with --keep: build the repositories, and time nothing")
    asked = parser.parse_args()
    if asked.build_only and not asked.keep:
        parser.error("--build-only needs --keep")
    return asked


def load_peers(site, workload, asked, origin):
    """Return the peers that loaded the workload, and by name the error of each that was too slow to."""
    peers, unloaded = [], {}
    if asked.no_peers or not PEER_OPERATIONS.intersection(asked.only):
        return peers, unloaded
    for peer in PEERS:
        try:
            peers.append(peer(site, workload, origin))
        except TooSlowError as error:
            unloaded[peer.name] = error
    return peers, unloaded


def speed(site, workload, asked, tables):
    work = project.restore(site, workload)
    peers, unloaded = load_peers(site, workload, asked, work.with_name("remote.git"))
    if asked.build_only:
        return
    operations = Operations(site, workload, work, asked.rounds, peers)
    say(f"Timing {workload.size:,} memories")
    results = operations.reads(asked.only)
    # Those that leave commits or memories behind come last.
    later = {
        "hook": operations.unseen_files,
        "cold": operations.cold,
        "post-merge": operations.post_merge,
        "pre-push": operations.pre_push,
        "add": operations.add,
        "infer": operations.infer,
    }
    for name, operation in later.items():
        if name in asked.only:
            results |= operation()
    tables.speed(workload.size, results, [peer.name for peer in peers], unloaded)


def history(site, workload, asked, tables):
    variants = {}
    for title, graph in (("With a commit-graph", True), ("Without", False)):
        work = project.restore(site, workload, project.LONG_HISTORY)
        if not graph:
            (work / ".git/objects/info/commit-graph").unlink()
        operations = Operations(site, workload, work, asked.rounds)
        say(f"Timing the long history: {title.lower()}")
        variants[title] = operations.reads(READS) | operations.moved_head()
    tables.history(workload.size, project.LONG_HISTORY, variants)


def main():
    asked, tables, source = options(), Tables(), Source(sdist("django", "5.2.7"), "django")
    workloads = {size: Workload(source, size) for size in sorted(asked.sizes)}
    with opened(asked.keep) as site:
        if {*TIMED} & {*asked.only}:
            for workload in workloads.values():
                speed(site, workload, asked, tables)
        if asked.build_only:
            return
        if "guards" in asked.only:
            workload, clock = workloads[min(workloads)], CPU_TIME if asked.cpu_time else WALL_TIME
            say("Timing 200 guards")
            work = project.restore(site, workload)
            tables.guards(workload.size, measure_guards(site, workload, work, asked.rounds, clock))
        if "history" in asked.only:
            history(site, workloads.get(rows.REFERENCE_SIZE, workloads[min(workloads)]), asked, tables)
        if "growth" in asked.only:
            say("Adding memories one by one")
            grown = {
                size: growth.measure(site, workload, project.restore(site, workload), asked.adds)
                for size, workload in workloads.items()
            }
            tables.growth(grown)
    sys.exit("\n".join(tables.faults) or 0)


if __name__ == "__main__":
    try:
        main()
    except CommandError as error:
        sys.exit(str(error))
