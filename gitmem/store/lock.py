"""The lock that writers hold. The system releases it when its holder dies.

Every release takes an exclusive lock on the same file, so writers of different releases exclude each other too.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from gitmem.errors import GitmemError
from gitmem.util import locks


class UnwritableError(GitmemError):
    """The store cannot be written now: it is read-only, or another writer has it."""


class StoreLock:
    """A lock that one instance can take again while holding it, and that excludes every other instance."""

    def __init__(self, state_dir: str) -> None:
        self._state_dir = state_dir
        self._path = os.path.join(state_dir, "lock")
        self._is_locked = False

    @contextmanager
    def held(self, wait: float) -> Iterator[None]:
        """Hold the lock, or raise UnwritableError if it cannot be had within `wait` seconds."""
        if self._is_locked:
            yield
            return
        descriptor = self._open()
        try:
            if not locks.acquire(descriptor, wait=wait):
                raise UnwritableError(f"Another gitmem process holds {self._path}", hint="Try again when it has ended")
            self._is_locked = True
            yield
        finally:
            self._is_locked = False
            os.close(descriptor)

    def _open(self) -> int:
        try:
            os.makedirs(self._state_dir, exist_ok=True)
            return os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise UnwritableError(
                f"Cannot write to {self._state_dir}: {error.strerror}",
                hint="Reading still works; to write, use a clone that you may change",
            ) from error
