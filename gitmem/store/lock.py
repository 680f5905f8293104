"""The locks that writers and publishers hold. The system releases a lock when its holder dies.

Every release takes an exclusive lock on the same file, so writers of different releases exclude each other too.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from gitmem.errors import GitmemError
from gitmem.util import locks

TURN_WAIT = 60  # The seconds that a publisher waits for the others of its clone.
_WAYS_OUT_OF_A_SANDBOX = (
    "Reading still works. In an agent's sandbox, write with gitmem's MCP tools, such as `remember`, which run outside "
    "it.\nOr keep a new memory in a file, for `git mem add --jsonl FILE` later: git mem add '...' --outbox FILE"
)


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
                hint=_WAYS_OUT_OF_A_SANDBOX,
            ) from error


@contextmanager
def turn_to_publish(state_dir: str) -> Iterator[bool]:
    """Wait until no other worktree of this clone is publishing, and yield whether any was.

    They would only lose races to each other until their time is up. It is safe to publish out of turn, so that
    happens if the lock cannot be had.
    """
    waited = False
    with ExitStack() as stack:
        with suppress(OSError):
            descriptor = os.open(os.path.join(state_dir, "publishing"), os.O_RDWR | os.O_CREAT, 0o666)
            stack.callback(os.close, descriptor)
            waited = not locks.acquire(descriptor, wait=0)
            if waited:
                locks.acquire(descriptor, wait=TURN_WAIT)
        yield waited
