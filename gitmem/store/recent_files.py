"""The files that agents lately read or edited in one work tree. A new memory is often about one of them.

Each line of the log is a JSON array of a time and a path. It is only a hint, so failing to write it is no error.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterable, Sequence

from gitmem.util.textfiles import write_atomically

_NAME = "gitmem-recent"
_RECENT_SECONDS = 60 * 60
_MAX_FILES = 20
_MAX_BYTES = 32 * 1024


def note(git_dir: str, paths: Sequence[str]) -> None:
    """Note that these files, given from the root, have just been read or edited."""
    if not paths:
        return
    log = os.path.join(git_dir, _NAME)
    now = int(time.time())
    with contextlib.suppress(OSError):
        with open(log, "ab", buffering=0) as file:
            file.write(_lines((path, now) for path in paths))
            size = file.tell()
        if size > _MAX_BYTES:
            write_atomically(log, _lines(reversed(_latest(log).items())))


def recent(git_dir: str) -> list[str]:
    """Return the last 20 files that were noted within the hour, newest first. They may be gone by now."""
    return list(_latest(os.path.join(git_dir, _NAME)))


def _lines(times: Iterable[tuple[str, int]]) -> bytes:
    # The newline in front ends whatever a killed writer left unfinished.
    return "".join(f"\n{json.dumps([noted, path])}" for path, noted in times).encode()


def _latest(log: str) -> dict[str, int]:
    """Return the recent files, newest first, each with the time at which it was last noted."""
    try:
        with open(log, "rb") as file:
            lines = file.readlines()
    except OSError:
        return {}
    since = time.time() - _RECENT_SECONDS
    times: dict[str, int] = {}
    for line in reversed(lines):
        with contextlib.suppress(ValueError, RecursionError):
            match json.loads(line):
                case [int(noted), str(path)] if noted >= since and len(times) < _MAX_FILES:
                    times.setdefault(path, noted)
    return times
