"""Run the soak: python -m tests.soak [--operations N] [--clones N] [--seed N]

SIGTERM ends it early, with the last round of syncs and checks.
"""

import argparse
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, groupby
from pathlib import Path

from tests.soak.team import Team
from tests.support.environment import inherited_settings
from tests.support.world import World

# In 10,000 operations. Those that start a hook, or make every clone rebuild its cache, cost the most.
MIX = {
    "add": 4600,
    "revise": 3000,
    "forget": 1600,
    "purge": 100,
    "rebase": 100,
    "squash": 100,
    "push": 120,
    "pull": 120,
    "sync": 30,
    "gc": 100,
    "kill": 130,
}
_LOCAL = ("add", "revise", "forget")
_AT_ONCE = 4
_CHECK_EVERY = 250
_ROOM = 4 << 30


def isolate(root):
    for name in inherited_settings():
        del os.environ[name]
    (root / ".gitconfig").write_text(
        "[init]\n\tdefaultBranch = main\n[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n"
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ.update(HOME=str(root), GIT_CONFIG_NOSYSTEM="1", LC_ALL="C.UTF-8", PATH=path)


def perform(team, steps):
    for number, kind, member in steps:
        try:
            getattr(team, kind)(member)
        except Exception as error:
            error.add_note(f"At operation {number} ({kind}), in {member.path}")
            raise


def play(team, steps):
    """Local writes in different clones cannot affect each other, so those overlap. All else takes its turn."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for local, group in groupby(steps, lambda step: step[1] in _LOCAL):
            run = list(group)
            shares = [[step for step in run if step[2] is member] for member in team.members] if local else [run]
            list(pool.map(partial(perform, team), sorted(shares, key=len, reverse=True)))


def soak(world, operations, clones, seed):
    chance, start = random.Random(seed), time.monotonic()
    team = Team(world, clones, chance)
    deck = list(Counter(MIX).elements()) * -(-operations // sum(MIX.values()))
    kinds = chance.sample(deck, operations)
    steps = [(number, kind, chance.choice(team.members)) for number, kind in enumerate(kinds, 1)]
    stopped = []
    signal.signal(signal.SIGTERM, lambda *_: stopped.append(True))
    for first, member in zip(range(0, operations, _CHECK_EVERY), cycle(team.members)):
        play(team, steps[first : first + _CHECK_EVERY])
        team.model.check(member, member.known)
        team.model.check_remote(world.remote)
        print(f"{min(first + _CHECK_EVERY, operations)} operations, {time.monotonic() - start:.0f} s", flush=True)
        if stopped:
            del kinds[first + _CHECK_EVERY :]
            break
    for member in team.members:
        team.model.check(member, member.known)
    for member in team.members * 2:
        team.sync(member)
    records = team.model.check_end(team.members, world.remote)

    print("Operations:", ", ".join(f"{kind} {kinds.count(kind)}" for kind in MIX))
    print("Kills:", ", ".join(f"{name} {count}" for name, count in sorted(team.kills.items())))
    written, purged = len(team.model.everything.writes), len(team.model.everything.erased)
    print(f"{written} writes acknowledged, {purged} memories purged, {records} records left")
    print(f"Passed: {len(kinds)} operations, {clones} clones, seed {seed}, {time.monotonic() - start:.0f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("operations", 10_000), ("clones", 8), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    roomy = os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > _ROOM
    root = Path(tempfile.mkdtemp(prefix="gitmem-soak-", dir="/dev/shm" if roomy else None))
    print(f"Working in {root}, which is kept after a failure", flush=True)
    isolate(root)
    soak(World(root), options.operations, options.clones, options.seed)
    shutil.rmtree(root)


if __name__ == "__main__":
    main()
