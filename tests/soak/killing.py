"""Killing a real command at a random moment."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import time

_PR_SET_CHILD_SUBREAPER = 36


class Killer:
    def __init__(self):
        self._seconds = {}  # About how long each command takes, so that any part of it can be hit.
        if sys.platform == "linux":  # What outlives its parent becomes our child, and can be waited for.
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def run(self, clone, name, args, fraction):
        """Run git, and kill its process group that far through. Returns None if it was killed, else its result."""
        usual, start = self._seconds.get(name, 0.4), time.monotonic()
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            ["git", *args],
            cwd=clone.path,
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            text=True,
            process_group=0,
        )
        try:
            out, err = process.communicate(timeout=usual * fraction)
            self._seconds[name] = time.monotonic() - start
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            out, err = process.communicate()
            self._seconds[name] = usual * 1.1
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
        return None if process.returncode == -signal.SIGKILL else (process.returncode, out, err)


def clear_gits_own_locks(clone):
    """Do what git tells the user to do after a crash. Locks on memory refs are left for gitmem to deal with."""
    folder = clone.path / ".git"
    locks = [*folder.glob("*.lock"), *folder.glob("refs/remotes/**/*.lock")]
    for lock in locks:
        lock.unlink()
    return len(locks)
