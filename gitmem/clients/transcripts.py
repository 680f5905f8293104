"""How a client describes its transcripts, and helpers for finding them. `learn/transcripts/` does the reading."""

import errno
import importlib
import os
import re
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple, Protocol

from gitmem.clients.rows import Row, parsed, string
from gitmem.util import textfiles

COMPRESSED = ".zst"  # The ending of a transcript that is compressed with Zstandard.

_HEAD_BYTES = 128 * 1024
_MAX_PATH = 1_000
_WINDOWS_DRIVE = r"/?[A-Za-z]:[\\/]"
_JSON_STRING = r'"(?:[^"\\]|\\.){1,4096}"'


class Recorder(Protocol):
    """Where a client's reader puts what it finds. A turn with a `key` can be completed, replaced or taken back."""

    def enter(self, folder: str) -> None:
        """Note the folder that later relative paths start from."""

    def say(self, role: str, text: str, key: Hashable = None) -> None:
        """Record a message. Roles other than `user` and `assistant` are ignored."""

    def say_lines(self, role: str, lines: Iterable[str]) -> None:
        """Record a message of any length, in several turns if need be."""

    def call(self, key: Hashable, name: str, arguments: object) -> None:
        """Record the call of a tool, with its name and arguments as the client gave them."""

    def result(self, key: Hashable, output: str, *, failed: bool = False) -> None:
        """Complete the call that has this key."""

    def remove(self, key: Hashable) -> bool:
        """Take back a turn, and return whether there was one."""

    def rewind(self, key: Hashable) -> None:
        """Take back a turn and all after it."""


class FoundSession(NamedTuple):
    """A session that may have been held in the worktree."""

    source: str  # The transcript's path, or `CLIENT:ID` for a session in a database.
    folder: Callable[[], str]  # Returns where it was held. That may read the file, so the newest are asked first.
    updated: float | None = None  # In seconds since 1970. A file's own time is used if this is left out.


class JsonFormat(NamedTuple):
    """A transcript made of JSON objects, one a line or in a list. A reader ignores what it does not know."""

    recognises: Callable[[Row], bool]
    read: Callable[[Iterator[Row], Recorder], None]  # Given the rows from the first that it recognises.
    generic: bool = False  # Other clients' rows may look like this too, so it is tried last.


class TextFormat(NamedTuple):
    """A transcript made of lines of text."""

    recognises: Callable[[str], bool]  # Given the start of the file.
    read: Callable[[Iterable[str], Recorder], None]


class Transcripts(NamedTuple):
    """Where a client keeps its sessions, how to read one, and what in it is not the conversation."""

    find: Callable[[str], Iterable[FoundSession]]  # Given the real path of the worktree's root.
    format: JsonFormat | TextFormat
    # Returns the rows of a session in a database, given its id and the most characters that a row may have.
    stored: Callable[[str, int], Iterator[Row]] | None = None
    later_paths: Callable[[str], Iterable[str]] = lambda path: ()  # Where a transcript may have been moved to.
    subagent_pattern: str | None = None  # Matches in the first line of a subagent's transcript.
    # People paste one client's text into another, so the rest applies to every transcript, whoever wrote it.
    speaker_labels: tuple[str, ...] = ()  # What stands for `Assistant` in a conversation that was copied as text.
    injected_tags: tuple[str, ...] = ()  # Tags around text that the client inserts.
    injected_openings: tuple[str, ...] = ()  # Patterns for the start of a message that the client wrote itself.
    attachment_marks: tuple[str, ...] = ()  # All that follows one of these in a message was attached by the client.
    other_rule_files: tuple[str, ...] = ()  # Names of files that hold instructions, beyond those in `Rules.files`.


def configured_path(variable: str, default: str) -> str:
    """Return the path in an environment variable, or else the default, with `~` expanded."""
    return os.path.expanduser(os.environ.get(variable) or default)


def glob_in(folder: str, pattern: str) -> list[str]:
    """Return the paths that match a pattern below a folder, whose own name is taken literally."""
    import glob

    return glob.glob(os.path.join(glob.escape(folder), pattern))


def folder_above(path: str, levels: int) -> str:
    """Return the folder that lies so many levels above a path: `a` for `a/b/c` and 2."""
    for _ in range(levels):
        path = os.path.dirname(path)
    return path


def head_of(path: str) -> str:
    """Return the start of a file, or nothing if it cannot be read."""
    try:
        with open_transcript(path) as file:
            return textfiles.decode_leniently(file.read(_HEAD_BYTES))
    except OSError:
        return ""


@contextmanager
def open_transcript(path: str) -> Iterator[BinaryIO]:
    """Yield a file for reading, which is unpacked on the way if need be. Damaged packing raises OSError."""
    if not path.endswith(COMPRESSED):
        with open(path, "rb") as file:
            yield file
        return
    zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    try:
        with zstd.open(path, "rb") as file:
            yield file
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(errno.EINVAL, str(error)) from None


def path_named_in(file: str, key: str, default: str = "") -> str:
    """Return the first path under a key near the start of a JSON file, whose first row may be too long to parse."""
    found = re.search(rf'"{key}"\s*:\s*({_JSON_STRING})', head_of(file))
    if not found:
        return default
    return local_path(string(parsed(found[1])))


def local_path(path: str) -> str:
    r"""Return a path from a transcript in a form that is safe to use. `file:///a%20b` is `/a b`; `C:\a` is `/C:/a`."""
    if path.startswith("file://"):
        from urllib.parse import unquote

        path = unquote(path.removeprefix("file://"))
    if re.match(_WINDOWS_DRIVE, path):
        path = "/" + path.lstrip("/").replace("\\", "/")
    encodable = path.replace("\0", "").encode(errors="replace").decode()
    return encodable[:_MAX_PATH]
