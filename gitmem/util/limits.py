"""Reading input that may be huge or endless. docs/guide.md lists these limits; `model.validate` has a record's."""

from __future__ import annotations

import io
import os
from typing import TYPE_CHECKING, NamedTuple

from gitmem.errors import InvalidInputError

if TYPE_CHECKING:
    from typing import BinaryIO

_MIB = 1024 * 1024
_MAX_LINE = 32 * _MIB  # Other tools export all their memory on one line.
_NAME_IT = "Save it to a file, which may hold {}, and name that"


class Limit(NamedTuple):
    subject: str
    mebibytes: int
    lines: int | None = None
    hint: str = "Split it"
    piped: Limit | None = None  # A pipe is measured only by reading it, so a high limit would be slow to refuse.

    def read(self, file: BinaryIO, name: str, start: bytes = b"") -> bytes:
        """All of a file, or a refusal as soon as it is known to be too much. `start` has been read from it already."""
        self.check(len(start) + (size := remaining(file)), name)
        bound = self.piped if self.piped and not size else self
        held, lines, line_start = io.BytesIO(), 0, 0
        while chunk := start or file.read(_MIB):
            start, offset = b"", held.tell()
            bound.check(offset + len(chunk), name)
            if self.lines is not None:
                lines += chunk.count(b"\n")
                if lines > self.lines:
                    raise self._refusal(name, f"{self.lines:,} lines")
                first = chunk.find(b"\n")
                if offset + (len(chunk) if first < 0 else first) - line_start > _MAX_LINE:
                    raise self._refusal(name, f"{_MAX_LINE // _MIB} MiB a line")
                line_start = line_start if first < 0 else offset + chunk.rfind(b"\n") + 1
            held.write(chunk)
        return held.getvalue()

    def read_path(self, path: str | os.PathLike[str], name: str) -> bytes:
        with open(path, "rb") as file:
            return self.read(file, name)

    def check(self, size: int, name: str) -> None:
        if size > self.mebibytes * _MIB:
            raise self._refusal(name, f"{self.mebibytes} MiB")

    def _refusal(self, name: str, amount: str) -> InvalidInputError:
        return InvalidInputError(f"{name} is over the limit of {amount} for {self.subject}", hint=self.hint)


def remaining(file: BinaryIO) -> int:
    """How many bytes are known to be left: none for a pipe or a device."""
    try:
        position = file.tell()
        end = file.seek(0, io.SEEK_END)
        file.seek(position)
    except OSError:
        return 0
    return max(end - position, 0)


BATCH = Limit("a batch", 64, 200_000)
IMPORT = Limit("an import", 256, 2_000_000, piped=Limit("a piped import", 128, hint=_NAME_IT.format("256 MiB")))
PIPED_TRANSCRIPT = Limit("a piped transcript", 64, hint=_NAME_IT.format("1 GB"))
TEXT_FILE = Limit("a text file", 4, hint="Shorten it")
TEAM_SETTINGS = Limit("settings", 1, hint="Shorten it")
AGENT_SETTINGS = Limit("an agent's settings", 16, hint="Shorten it")
EVENT = Limit("an agent's event", 32)
