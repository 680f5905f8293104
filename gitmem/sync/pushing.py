"""The options of the push that runs our hook. Git tells a hook nothing of them; only its process does."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

_MAX_DEPTH = 12  # Hook managers put several processes between git and us.
_TAKE_A_VALUE = ("--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules")


class PushFlags(NamedTuple):
    dry_run: bool = False
    mirror: bool = False


def flags_of_calling_push() -> PushFlags:
    pid = os.getppid()
    for _ in range(_MAX_DEPTH):
        pid, argv = _process(pid)
        program = os.path.basename(argv[0]) if argv else ""
        if program == "git-push" or (program == "git" and "push" in argv):
            return parse(argv[argv.index("push") + 1 if program == "git" else 1 :])
        if pid <= 1:
            break
    return PushFlags()


def parse(args: Sequence[str]) -> PushFlags:
    """As git reads them: long options may be shortened, short ones joined, and the last one wins."""
    dry_run = mirror = False
    waiting = iter(args)
    for arg in waiting:
        if arg == "--":
            break
        if arg.startswith("--") and len(arg) > 3:
            negated = arg.startswith("--no-")
            name = arg[5:] if negated else arg[2:]
            dry_run = not negated if len(name) > 1 and "dry-run".startswith(name) else dry_run
            mirror = not negated if name and "mirror".startswith(name) else mirror
            if arg in _TAKE_A_VALUE:
                next(waiting, None)
        elif arg == "--m":
            mirror = True
        elif arg.startswith("-"):
            letters, option, value = arg[1:].partition("o")
            dry_run = dry_run or "n" in letters
            if option and not value:
                next(waiting, None)
    return PushFlags(dry_run, mirror)


def _process(pid: int) -> tuple[int, list[str]]:
    """A process's parent and arguments."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as status, open(f"/proc/{pid}/cmdline", "rb") as command:
            return int(status.read().rpartition(b")")[2].split()[1]), os.fsdecode(command.read()).split("\0")
    except OSError:
        import subprocess  # Only where there is no /proc.
    try:
        listed = subprocess.run(["ps", "-ww", "-o", "ppid=,args=", "-p", str(pid)], capture_output=True, check=True)
        parent, *argv = os.fsdecode(listed.stdout).split()
        return int(parent), argv
    except (OSError, ValueError, subprocess.CalledProcessError):
        return 0, []
