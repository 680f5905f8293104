"""Indexing in the background. A large store takes longer than a hook has, and every hook would begin it anew."""

from __future__ import annotations

import contextlib
import fcntl
import os
import sys

from gitmem.git.repo import Repo


def _mark(repo: Repo) -> str:
    return os.path.join(repo.state_dir, "indexing")


def start(repo: Repo) -> None:
    """Run a command that reads little, and so only brings the index up to date. It holds the mark until it ends."""
    import subprocess

    command, nowhere = [sys.executable, "-P", "-m", "gitmem", "log", "--since", "0 minutes"], subprocess.DEVNULL
    with contextlib.suppress(OSError), open(_mark(repo), "w") as mark:
        fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
        subprocess.Popen(command, cwd=repo.root, stdin=mark, stdout=nowhere, stderr=nowhere, start_new_session=True)


def running(repo: Repo) -> bool:
    try:
        with open(_mark(repo), "rb") as mark:
            fcntl.flock(mark, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
