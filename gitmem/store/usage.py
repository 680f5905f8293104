"""Noting how memories are used in this clone. It is no record: reading never changes what is shared."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import re
import time
from collections.abc import Iterable

from gitmem.model.records import MemoryId
from gitmem.util.text import timestamp

_LINE = r"([0-9a-f]{64}) ([0-9]{4}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-5][0-9]Z)\n"
_MAX_BYTES = 256 * 1024

LOG_VERSION = 1
ID_DIGITS = 16
FOLD_BYTES = 1024 * 1024  # How much the log grows before it is folded.
_LOCK_WAIT = 0.5


def lock(descriptor: int, path: str, mode: int) -> bool:
    """Whether the file is still the log once it is locked. Appends share the lock; folding replaces the file."""
    deadline = time.monotonic() + _LOCK_WAIT
    while True:
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
            return os.path.samestat(os.fstat(descriptor), os.stat(path))
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.005)


def log_line(**fields: object) -> bytes:
    return json.dumps({"v": LOG_VERSION, **fields}, separators=(",", ":")).encode() + b"\n"


class Usage:
    """Ranking reads `opened` every time, so all else goes to a log that it never reads."""

    def __init__(self, state_dir: str) -> None:
        self._path = os.path.join(state_dir, "opened")
        self.log_path = os.path.join(state_dir, "usage")

    def note(self, use: str, memories: Iterable[str], tokens: int = 0, *, fold: bool = True) -> None:
        """Append one line to the log, if it can be written. With `fold`, a log that has grown long is shortened."""
        ids = list(dict.fromkeys(memory[:ID_DIGITS] for memory in memories))
        with contextlib.suppress(OSError):
            if ids:
                # The newline in front ends whatever a killed writer left unfinished.
                self._append(b"\n" + log_line(use=use, at=timestamp(), count=1, tokens=tokens, ids=ids))
            if fold and os.stat(self.log_path).st_size > FOLD_BYTES:
                from gitmem.store import usagelog

                usagelog.fold(self.log_path)

    def _append(self, line: bytes) -> None:
        for _ in range(3):
            with open(self.log_path, "ab", buffering=0) as file:
                if lock(file.fileno(), self.log_path, fcntl.LOCK_SH):
                    file.write(line)
                    return

    def opened(self) -> dict[MemoryId, str]:
        try:
            with open(self._path, errors="replace") as file:
                return dict(re.findall(_LINE, file.read()))
        except OSError:
            return {}

    def open(self, memory: MemoryId) -> None:
        """Best effort: reading works in a repository that cannot be written."""
        with contextlib.suppress(OSError):
            with open(self._path, "a") as file:
                file.write(f"{memory} {timestamp()}\n")
                full = file.tell() > _MAX_BYTES
            if full:
                latest = sorted(self.opened().items(), key=lambda item: item[1])[-1_500:]
                with open(self._path, "w") as file:
                    file.writelines(f"{key} {time}\n" for key, time in latest)
