"""Watching processes that a test has started."""

import time

from gitmem.util import system


def is_running(pid):
    """Return whether a process is alive. One that has ended, and that nobody has waited for, is not."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as status:
            return status.read().rpartition(b")")[2].split()[0] != b"Z"
    except OSError:
        parent, _ = system.parent_and_arguments(pid)
        return bool(parent)


def eventually(condition, seconds=20):
    """Return whether a condition comes true in time."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
