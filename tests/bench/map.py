"""Whole processes of `git mem map` and of Aider's repository map, in turn, on Django's source."""

import argparse
import os
import resource
import shutil
import sys
import time
from pathlib import Path
from statistics import median

from tests.bench.downloads import CommandError, environment, run, sdist
from tests.bench.report import heading, row
from tests.bench.scratch import folder_of, repository

BUDGET = 2000
TARGETS = {"Cold": 1 / 4, "Edited": None, "Warm": 1 / 20}
EDITED = "django/db/models/query.py"


def timed(command, folder, env):
    """Wall and CPU seconds, the second with all the processes that it started."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = run(*command, cwd=folder, env=env)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if "django/" not in output or "class " not in output:
        raise CommandError(f"{command[0]} printed no map: {output[-500:]}")
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(folder, home, rounds):
    """For each state of the caches, the times of gitmem and those of Aider."""
    aider = environment("aider-chat", "0.86.2")
    env = {
        "HOME": str(home),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        # LiteLLM ships the vocabulary, which tiktoken would otherwise download.
        "TIKTOKEN_CACHE_DIR": str(next(aider.glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers"))),
    }
    commands = (
        ["git", "mem", "map", "--budget", BUDGET],
        [aider / "bin/python", "-P", Path(__file__).with_name("map_aider.py"), BUDGET],
    )
    times = {state: ([], []) for state in TARGETS}
    for _ in range(rounds):
        for cache in (folder / ".git/gitmem/cache", *folder.glob(".aider.tags.cache*")):
            shutil.rmtree(cache, ignore_errors=True)
        for state, series in times.items():
            if state == "Edited":
                with (folder / EDITED).open("a") as file:
                    file.write("\nEDITED = True\n")
            for command, own in zip(commands, series, strict=True):
                own.append(timed(command, folder, env))
    return times


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench.map", description="Exits 1 when a target is missed.")
    parser.add_argument("--rounds", type=int, default=3, help="report the median of this many runs")
    rounds = parser.parse_args().rounds
    root = sdist("django", "5.2.7")
    files = {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}
    with repository(files) as scratch, folder_of({}) as home:
        (scratch.path / ".git/info/exclude").write_text(".aider*\n")
        times = measure(scratch.path, home, rounds)

    missed = []
    heading(f"Map of {len(files):,} files", "Cache", "Clock", "gitmem", "Aider", "Ratio", "Target")
    for state, series in times.items():
        for column, clock in enumerate(("wall", "CPU")):
            ours, theirs = (median(one[column] for one in own) for own in series)
            target = TARGETS[state]
            row(state, clock, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.3f}", str(target or ""))
            if target and ours / theirs > target:
                missed.append(f"Target missed: {state}, {clock}")
    sys.exit("\n".join(missed) or 0)


if __name__ == "__main__":
    try:
        main()
    except CommandError as error:
        sys.exit(str(error))
