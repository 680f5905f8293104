"""Locks on files. The system releases one when its file is closed or its holder dies, so none is ever left behind."""

import time

from gitmem.util import system

_SECONDS_BETWEEN_TRIES = 0.005


def acquire(descriptor: int, *, wait: float, shared: bool = False) -> bool:
    """Lock an open file, and return whether that worked within `wait` seconds.

    Any number of processes can hold a `shared` lock, but not while one holds the other kind.
    """
    deadline = time.monotonic() + wait
    while not system.try_lock(descriptor, shared=shared):
        if time.monotonic() >= deadline:
            return False
        time.sleep(_SECONDS_BETWEEN_TRIES)
    return True
