"""Finishing in the background what takes longer than a hook has."""

import contextlib
import os
import sys
from typing import Literal

from gitmem.git.repo import Repo
from gitmem.util import locks, process

Job = Literal["indexing", "settling"]

_COMMANDS: dict[Job, tuple[str, ...]] = {
    # This reads next to nothing, and so only brings the index up to date. Every hook would begin that anew.
    "indexing": ("log", "--since", "0 minutes"),
    # This finds out where the work of every memory went. Hooks go on meanwhile, with what is settled.
    "settling": ("status",),
}


def start(repo: Repo, job: Job) -> None:
    """Start a job in a process of its own, unless one is at it already."""
    with contextlib.suppress(OSError), open(os.path.join(repo.state_dir, job), "wb") as lock:
        if locks.acquire(lock.fileno(), wait=0):
            # With the locked file as its stdin, the process holds the lock until it ends.
            command = [sys.executable, "-P", "-m", "gitmem", *_COMMANDS[job]]
            process.start_in_background(command, cwd=repo.root, stdin=lock)


def is_running(repo: Repo, job: Job) -> bool:
    """Return whether a process is doing a job in the background."""
    try:
        with open(os.path.join(repo.state_dir, job), "rb") as lock:
            return not locks.acquire(lock.fileno(), wait=0, shared=True)
    except OSError:
        return False
