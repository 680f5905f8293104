"""The options of the push that runs our hook. Git tells a hook nothing of them; only its process does."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.util import system

_MAX_DEPTH = 12  # Hook managers put several processes between git and us.
_INIT_PID = 1
_TAKE_A_VALUE = ("--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules")


class PushFlags(NamedTuple):
    """The options of `git push` that bear on publishing memory."""

    dry_run: bool = False
    mirror: bool = False


def flags_of_calling_push() -> PushFlags:
    """Return the flags of the nearest `git push` above this process. If none is found, it counts as a plain push."""
    pid = os.getppid()
    for _ in range(_MAX_DEPTH):
        parent, command = system.parent_and_arguments(pid)
        arguments = _push_arguments(command)
        if arguments is not None:
            return parse(arguments)
        if parent <= _INIT_PID:
            break
        pid = parent
    return PushFlags()


def _push_arguments(command: list[str]) -> list[str] | None:
    """Return what follows `git push` in a command, or None if it is another command."""
    if not command:
        return None
    program = os.path.basename(command[0])
    if program == "git-push":
        return command[1:]
    if program == "git" and "push" in command:
        return command[command.index("push") + 1 :]
    return None


def parse(args: Sequence[str]) -> PushFlags:
    """Return the flags as git reads them: long options may be shortened, short ones joined, and the last one wins."""
    flags = PushFlags()
    remaining = iter(args)
    for arg in remaining:
        if arg == "--":
            break
        value_follows = False
        if arg.startswith("--"):
            flags = _with_long_option(flags, arg)
            value_follows = arg in _TAKE_A_VALUE
        elif arg.startswith("-"):
            # Of the short options only -o takes a value, which is the rest of the word or else the next word.
            letters, push_option, value = arg[1:].partition("o")
            if "n" in letters:
                flags = flags._replace(dry_run=True)
            value_follows = bool(push_option) and not value
        if value_follows:
            next(remaining, None)
    return flags


def _with_long_option(flags: PushFlags, option: str) -> PushFlags:
    enabled = not option.startswith("--no-")
    name = option.removeprefix("--" if enabled else "--no-")
    if name.startswith("dr") and "dry-run".startswith(name):  # A lone `d` could also be --delete.
        return flags._replace(dry_run=enabled)
    if name and "mirror".startswith(name):
        return flags._replace(mirror=enabled)
    return flags
