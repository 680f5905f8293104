"""The cost of everyday operations on a store that a team has grown, and on a tenth of it."""

import argparse
import sys
from functools import cache
from pathlib import Path

from tests.bench.aged import blobless, old_branches, plan, session, tables, team
from tests.bench.aged.operations import OPERATIONS, Operations, Store
from tests.bench.claims.projects import clone_of
from tests.bench.downloads import CommandError
from tests.bench.speed.__main__ import at_least
from tests.bench.speed.site import opened, say

CHOICES = (*OPERATIONS, "session", "blobless", "old-branches")


def options():
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench.aged", description="Exits 1 on a missed target or a wrong answer."
    )
    add = parser.add_argument
    add("--only", nargs="+", choices=CHOICES, help="what to measure; by default, all but the last two")
    add("--rounds", type=at_least(1), default=5, help="report the median of this many runs")
    add("--session", type=Path, metavar="FILE", help="a transcript of Claude Code to replay")
    add("--clones", type=Path, metavar="DIR", help="a folder that holds each project's history at OWNER+NAME/repo")
    add("--keep", type=Path, metavar="DIR", help="grow the stores here, and reuse those of an earlier run")
    asked = parser.parse_args()
    asked.clones = asked.clones and asked.clones.resolve()
    asked.only = asked.only or [*OPERATIONS, *(["session"] if asked.session else [])]
    if "session" in asked.only and not asked.session:
        parser.error("--only session needs --session FILE")
    return asked


def main():
    asked, faults = options(), []
    transcript = session.Transcript(asked.session) if "session" in asked.only else None
    with opened(asked.keep) as site:

        @cache
        def store(size):
            return Store(site, team.restore(site, clone_of(team.PROJECT, asked.clones), size))

        def measure(size, names):
            operations = Operations(site, store(size))
            say(f"Timing {size.memories:,} memories. The busiest file is {store(size).busiest}")
            return operations.measure(names, asked.rounds)

        if names := [name for name in OPERATIONS if name in asked.only]:
            tenth = measure(plan.TENTH, names)
            faults += tables.operations(measure(plan.AGED, names), tenth)
        if transcript:
            faults += tables.session(session.replay(site, store(plan.AGED), transcript))
        if "blobless" in asked.only:
            faults += tables.fetches(blobless.fetches(site, store(plan.AGED)))
        if "old-branches" in asked.only:
            faults += tables.tries(old_branches.tries(site, clone_of(old_branches.PROJECT, asked.clones)))
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    try:
        main()
    except CommandError as error:
        sys.exit(str(error))
