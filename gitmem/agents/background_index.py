"""Indexing in the background. A large store takes longer than a hook has, and every hook would begin it anew."""

import contextlib
import os
import sys

from gitmem.git.repo import Repo
from gitmem.util import locks, process

# This command reads next to nothing, and so only brings the index up to date.
_COMMAND = [sys.executable, "-P", "-m", "gitmem", "log", "--since", "0 minutes"]


def start(repo: Repo) -> None:
    """Start indexing in a process of its own, unless one is at it already."""
    with contextlib.suppress(OSError), open(_lock_path(repo), "wb") as lock:
        if locks.acquire(lock.fileno(), wait=0):
            # With the locked file as its stdin, the process holds the lock until it ends.
            process.start_in_background(_COMMAND, cwd=repo.root, stdin=lock)


def running(repo: Repo) -> bool:
    """Return whether a process is indexing in the background."""
    try:
        with open(_lock_path(repo), "rb") as lock:
            return not locks.acquire(lock.fileno(), wait=0, shared=True)
    except OSError:
        return False


def _lock_path(repo: Repo) -> str:
    return os.path.join(repo.state_dir, "indexing")
