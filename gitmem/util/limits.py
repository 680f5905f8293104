"""Reading input that may be huge or endless. docs/reference.md lists these limits; `model.validate` has a record's."""

from __future__ import annotations

import io
import os
from typing import TYPE_CHECKING, NamedTuple

from gitmem.errors import InvalidInputError

if TYPE_CHECKING:
    from typing import BinaryIO

_MIB = 1024 * 1024
_MAX_LINE_MIB = 32  # Other tools export all their memory on one line.
_SAVE_TO_A_FILE = "Save it to a file, which may hold {}, and name that"


class Limit(NamedTuple):
    """How much of one kind of input is accepted. More is refused with InvalidInputError."""

    subject: str  # What the error calls this kind of input.
    mebibytes: int
    lines: int | None = None
    hint: str = "Split it"
    piped: Limit | None = None  # A pipe is measured only by reading it, so a high limit would be slow to refuse.

    def read(self, file: BinaryIO, name: str, start: bytes = b"") -> bytes:
        """Return all of a file, or refuse it as soon as it is known to be too much.

        `name` is what an error calls the file. `start` has been read from it already.
        """
        known_size = remaining(file)
        self.check(len(start) + known_size, name)
        size_limit = self.piped if self.piped and not known_size else self
        data = io.BytesIO()
        lines = _LineCounter()
        chunk = start or file.read(_MIB)
        while chunk:
            size_limit.check(data.tell() + len(chunk), name)
            if self.lines is not None:
                lines.feed(chunk)
                if lines.count > self.lines:
                    raise self._refusal(name, f"{self.lines:,} lines")
                if lines.longest > _MAX_LINE_MIB * _MIB:
                    raise self._refusal(name, f"{_MAX_LINE_MIB} MiB a line")
            data.write(chunk)
            chunk = file.read(_MIB)
        return data.getvalue()

    def read_path(self, path: str | os.PathLike[str], name: str) -> bytes:
        """Return all of the file at a path, as `read` does."""
        with open(path, "rb") as file:
            return self.read(file, name)

    def check(self, size: int, name: str) -> None:
        """Refuse a size in bytes that is over the limit."""
        if size > self.mebibytes * _MIB:
            raise self._refusal(name, f"{self.mebibytes} MiB")

    def _refusal(self, name: str, amount: str) -> InvalidInputError:
        return InvalidInputError(f"{name} is over the limit of {amount} for {self.subject}", hint=self.hint)


class _LineCounter:
    """Counts the lines of input that comes in chunks. Only lines that reach a chunk's start can be too long."""

    def __init__(self) -> None:
        self.count = 0
        self.longest = 0
        self._unfinished = 0  # The bytes since the last newline.

    def feed(self, chunk: bytes) -> None:
        self.count += chunk.count(b"\n")
        first_newline = chunk.find(b"\n")
        if first_newline < 0:
            self._unfinished += len(chunk)
            self.longest = max(self.longest, self._unfinished)
        else:
            self.longest = max(self.longest, self._unfinished + first_newline)
            self._unfinished = len(chunk) - chunk.rfind(b"\n") - 1


def remaining(file: BinaryIO) -> int:
    """Return how many bytes of a file are known to be left: none for a pipe or a device."""
    try:
        position = file.tell()
        end = file.seek(0, io.SEEK_END)
        file.seek(position)
    except OSError:
        return 0
    return max(end - position, 0)


BATCH = Limit("a batch", 64, 200_000)
IMPORT = Limit("an import", 256, 2_000_000, piped=Limit("a piped import", 128, hint=_SAVE_TO_A_FILE.format("256 MiB")))
PIPED_TRANSCRIPT = Limit("a piped transcript", 64, hint=_SAVE_TO_A_FILE.format("1 GB"))
TEXT_FILE = Limit("a text file", 4, hint="Shorten it")
TEAM_SETTINGS = Limit("settings", 1, hint="Shorten it")
AGENT_SETTINGS = Limit("an agent's settings", 16, hint="Shorten it")
EVENT = Limit("an agent's event", 32)
