"""Noting how memories are used in this clone. None of it is a record: reading never changes what is shared."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Iterable

from gitmem.model.records import MemoryId
from gitmem.util import locks
from gitmem.util.text import timestamp
from gitmem.util.textfiles import write_atomically

TIME_PATTERN = r"[0-9]{4}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-5][0-9]Z"  # 2026-01-31T09:00:00Z

# The `opened` file
_OPENED_LINE = rf"([0-9a-f]{{64}}) ({TIME_PATTERN})\n"  # A memory's id, and a time.
_MAX_OPENED_BYTES = 256 * 1024
_OPENED_KEPT = 1_500  # How many memories stay when the file is shortened.

# The log
LOG_VERSION = 1
ID_DIGITS = 16
COMPACT_AFTER_BYTES = 1024 * 1024  # How much the log grows before it is compacted.
_LOCK_WAIT = 0.5  # Seconds.
_APPEND_TRIES = 3


def lock_log(descriptor: int, path: str, *, shared: bool) -> bool:
    """Lock the open log, and return whether that file is still the one at `path`. Raise TimeoutError if it stays busy.

    Appending takes the shared lock. Compacting takes the exclusive one, and replaces the file. Every release does so.
    """
    if not locks.acquire(descriptor, wait=_LOCK_WAIT, shared=shared):
        raise TimeoutError(f"Another process holds {path}")
    return os.path.samestat(os.fstat(descriptor), os.stat(path))


def log_line(**fields: object) -> bytes:
    """Return one line of the log. docs/format.md describes the fields."""
    return json.dumps({"v": LOG_VERSION, **fields}, separators=(",", ":")).encode() + b"\n"


class Usage:
    """Local usage data, in two files. Failing to write either is no error, so a read-only clone can still be read.

    `opened` holds last-opened times and stays small, because every search reads it. `usage` logs everything else,
    for `git mem stats`.
    """

    def __init__(self, state_dir: str) -> None:
        self._opened_path = os.path.join(state_dir, "opened")
        self.log_path = os.path.join(state_dir, "usage")

    # The log

    def note(
        self,
        use: str,
        memories: Iterable[str],
        tokens: int = 0,
        *,
        compact: bool = True,
        even_without_memories: bool = False,
    ) -> None:
        """Log one use of some memories. With `compact`, a log that has grown long is also compacted."""
        ids = list(dict.fromkeys(memory[:ID_DIGITS] for memory in memories))
        with contextlib.suppress(OSError):
            if ids or even_without_memories:
                # The newline in front ends whatever a killed writer left unfinished.
                self._append(b"\n" + log_line(use=use, at=timestamp(), count=1, tokens=tokens, ids=ids))
            if compact and os.stat(self.log_path).st_size > COMPACT_AFTER_BYTES:
                from gitmem.store import usagelog

                usagelog.compact(self.log_path)

    def _append(self, line: bytes) -> None:
        """Add a line in one write, opening the log again if it was replaced while we waited for the lock."""
        for _ in range(_APPEND_TRIES):
            with open(self.log_path, "ab", buffering=0) as file:
                if lock_log(file.fileno(), self.log_path, shared=True):
                    file.write(line)
                    return

    # The `opened` file

    def opened(self) -> dict[MemoryId, str]:
        """Return when each memory was last opened."""
        try:
            with open(self._opened_path, encoding="ascii", errors="replace") as file:
                return dict(re.findall(_OPENED_LINE, file.read()))
        except OSError:
            return {}

    def open(self, memory: MemoryId) -> None:
        """Note that a memory has just been opened."""
        with contextlib.suppress(OSError):
            with open(self._opened_path, "a", encoding="ascii") as file:
                file.write(f"{memory} {timestamp()}\n")
                size = file.tell()
            if size > _MAX_OPENED_BYTES:
                self._shorten_opened()

    def _shorten_opened(self) -> None:
        times = self.opened()
        latest = sorted(times, key=lambda memory: times[memory])[-_OPENED_KEPT:]
        lines = "".join(f"{memory} {times[memory]}\n" for memory in latest)
        write_atomically(self._opened_path, lines.encode())
