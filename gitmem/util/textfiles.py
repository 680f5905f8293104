"""Reading the text files that people save, and replacing files without ever leaving half of one."""

import codecs
import contextlib
import json
import os
import time

from gitmem.errors import InvalidInputError
from gitmem.util import system

_BIG_ENDIAN_MARKS = (codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_NAME_IN_DRAFT = 32  # Characters. All of a long name would make the draft's too long for the file system.


def encoding_of(start: bytes) -> str:
    """Return the codec for a file that begins like this: UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    return json.detect_encoding(start)


def decode(data: bytes, name: str) -> str:
    """Return a file's text with every line ending as LF. `name` is what an error calls the file."""
    return decode_for_editing(data, name).replace("\r\n", "\n").replace("\r", "\n")


def decode_for_editing(data: bytes, name: str) -> str:
    """Return a file's text with its own line endings, so that `encode_like` can give back the very same bytes."""
    try:
        return data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        readable_start = error.object[: error.start].decode(error.encoding, errors="replace")
        line = readable_start.count("\n") + 1
        raise InvalidInputError(f"{name}, line {line}: this is not UTF-8 text", hint="Save it as UTF-8") from None


def decode_leniently(data: bytes) -> str:
    """Return the text in bytes that may be cut off or damaged, with U+FFFD for what is not text. Never save this."""
    return data.decode(encoding_of(data), errors="replace")


def encode_like(text: str, original: bytes) -> bytes:
    """Return text in the encoding that a file had, with its byte order mark if it had one."""
    encoding = encoding_of(original)
    if original.startswith(_BIG_ENDIAN_MARKS):  # Python would write this machine's byte order.
        return f"\ufeff{text}".encode(f"{encoding}-be")
    return text.encode(encoding)


def write_atomically(
    path: str | os.PathLike[str], data: bytes, *, mode: int | None = None, durable: bool = False
) -> None:
    """Replace or create a file in one step, so that no reader and no crash ever meets a part of it.

    It gets the permissions in `mode`, or else keeps those that it had. With `durable`, the data is on disk first.
    A symbolic link at `path` is replaced, not followed.
    """
    folder, name = os.path.split(os.fspath(path))
    draft = os.path.join(folder, f".{name[:_NAME_IN_DRAFT]}.{os.urandom(4).hex()}")
    if mode is None:
        with contextlib.suppress(OSError):  # There is no file, or only a broken link.
            mode = os.stat(path).st_mode & 0o777
    first_mode = 0o666 if mode is None else 0o600  # Nobody else may open a private file before it has its mode.
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as file:
            if mode is not None:
                system.set_mode(file.fileno(), mode)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _replace(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise


def _replace(draft: str, path: str | os.PathLike[str]) -> None:
    """Rename a draft. Windows refuses while a reader or a virus scanner has either file open, which is seldom long."""
    for pause in () if system.REPLACES_OPEN_FILES else (0.01, 0.05, 0.2):
        with contextlib.suppress(PermissionError):
            os.replace(draft, path)
            return
        time.sleep(pause)
    os.replace(draft, path)
