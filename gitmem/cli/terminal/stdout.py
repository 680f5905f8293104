"""Noticing that stdout cannot be written, as on a full disk, and ending cleanly then."""

from __future__ import annotations

import io
import os
import sys
from typing import TYPE_CHECKING

from gitmem.util import system

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class StdoutError(Exception):
    """Stdout cannot be written. It is not a GitmemError, because a dialog would report one and ask again."""

    def __init__(self, cause: OSError) -> None:
        super().__init__(f"Cannot write to standard output: {cause.strerror}")


class _WatchedFile(io.FileIO):
    """The file under stdout, whose failures can be told from those of any other file."""

    def write(self, data: ReadableBuffer, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:  # The reader has gone, which needs no message.
            raise
        except OSError as error:
            raise StdoutError(error) from error


def watch() -> None:
    """Have every failed write to stdout raise StdoutError, click's own for -h too.

    Characters that stdout's encoding lacks are written as escapes.
    """
    if isinstance(sys.stdout, io.TextIOWrapper) and not system.is_windows_console(sys.stdout):
        file = _WatchedFile(sys.stdout.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(file), sys.stdout.encoding, errors="backslashreplace", newline="\n"
        )


def flush() -> None:
    """Write what is still buffered, while a failure can yet be reported."""
    if sys.stdout:
        sys.stdout.flush()


def discard() -> None:
    """Send all further output nowhere. Otherwise Python tries the buffer again as it exits, and complains."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
