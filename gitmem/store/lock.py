"""The lock that writers hold. The system releases it when its holder dies."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gitmem.errors import GitmemError


class UnwritableError(GitmemError):
    """The store cannot be written now: it is read-only, or another writer has it."""


class StoreLock:
    """Re-entrant within one owner, exclusive between owners."""

    def __init__(self, state_dir: str) -> None:
        self._path = os.path.join(state_dir, "lock")
        self._held = False

    @contextmanager
    def held(self, wait: float) -> Iterator[None]:
        if self._held:
            yield
            return
        descriptor = self._open()
        try:
            self._acquire(descriptor, wait)
            self._held = True
            yield
        finally:
            self._held = False
            os.close(descriptor)

    def _open(self) -> int:
        try:
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            return os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise UnwritableError(
                f"Cannot write to {os.path.dirname(self._path)}: {error.strerror}",
                hint="Reading still works; to write, use a clone that you may change",
            ) from error

    def _acquire(self, descriptor: int, wait: float) -> None:
        deadline = time.monotonic() + wait
        while True:
            try:
                return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise UnwritableError(
                        f"Another gitmem process holds {self._path}", hint="Try again when it has ended"
                    ) from None
                time.sleep(0.01)
