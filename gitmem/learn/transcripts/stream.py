"""A file of any size and encoding as lines or JSON rows, with little of it in memory at once."""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

from gitmem.clients.rows import Row, parsed
from gitmem.errors import InvalidInputError
from gitmem.util import limits, textfiles

MAX_BYTES = 1024**3
MAX_RECORD = 8_000_000  # Characters. Only pasted images and the like are longer.
_CHUNK = 256 * 1024
_DECODER = json.JSONDecoder()
_OPENS_LIST_OF_OBJECTS = re.compile(r"\s*\[(?=\s*\{)")
_OPENS_OBJECT = re.compile(r"\s*\{")
_NEXT_KEY = re.compile(r'[\s,]*"(?P<name>\w+)"\s*:\s*')
_BETWEEN_ELEMENTS = re.compile(r"[\s,]+")


def measured(file: BinaryIO, name: str) -> BinaryIO:
    """Return the same bytes, once their size is known to be allowed: parsing up to the limit would take minutes."""
    size = limits.remaining(file)
    if size:
        _check_size(size, name)
        return file
    return io.BytesIO(limits.PIPED_TRANSCRIPT.read(file, name))


def chunks(file: BinaryIO, name: str) -> Iterator[str]:
    """Yield a file's text piece by piece, with LF line endings.

    Bytes that are not text are replaced and not refused, since a transcript holds whatever a tool printed.
    """
    data = file.read(_CHUNK)
    byte_decoder = codecs.getincrementaldecoder(textfiles.encoding_of(data))("replace")
    decoder = io.IncrementalNewlineDecoder(byte_decoder, translate=True)
    size = 0
    while data:
        size += len(data)
        _check_size(size, name)
        yield decoder.decode(data)
        data = file.read(_CHUNK)


def lines(text: Iterable[str], warn: Callable[[str], None]) -> Iterator[str]:
    """Yield the lines in chunks of text. A line that is too long comes out empty."""
    pieces: list[str] = []  # Of the line that is being read.
    size = 0
    for chunk in text:
        for number, piece in enumerate(chunk.split("\n")):
            if number > 0:  # A line ended before this piece.
                yield "".join(pieces).removeprefix("\ufeff")  # Joined files keep their byte order marks.
                pieces = []
                size = 0
            size += len(piece)
            if size <= MAX_RECORD:
                pieces.append(piece)
            else:
                pieces = []
                warn(f"lines of over {MAX_RECORD:,} characters were skipped")
    yield "".join(pieces)


def json_lines(text: Iterable[str], warn: Callable[[str], None]) -> Iterator[Row]:
    """Yield the object on each line. A broken last line gets no warning, since the client may still be writing it."""
    previous_was_broken = False
    for line in filter(str.strip, lines(text, warn)):
        if previous_was_broken:
            warn("lines that are not valid JSON were skipped")
        row = parsed(line)
        previous_was_broken = row is None and line.strip() != "null"
        if isinstance(row, dict):
            yield row


def messages_start(head: str) -> int | None:
    """Return where the rows begin, if this opens one JSON document: a list, or an object with a list of `messages`."""
    opening = _OPENS_LIST_OF_OBJECTS.match(head)
    if opening:
        return opening.end()
    opening = _OPENS_OBJECT.match(head)
    if not opening:
        return None
    key = _NEXT_KEY.match(head, opening.end())
    while key:
        if key["name"] == "messages" and head.startswith("[", key.end()):
            return key.end() + 1
        try:
            _, end_of_value = _DECODER.raw_decode(head, key.end())
        except (ValueError, RecursionError):
            return None
        key = _NEXT_KEY.match(head, end_of_value)
    return None


def elements(text: str, rest: Iterator[str], warn: Callable[[str], None]) -> Iterator[Row]:
    """Yield the objects in a JSON list. `text` begins after its opening bracket, and `rest` has the later chunks."""
    position = 0
    while True:
        gap = _BETWEEN_ELEMENTS.match(text, position)
        if gap:
            position = gap.end()
        if text.startswith("]", position):
            return
        try:
            row, position = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError):  # The element may go on in the next chunk.
            more = next(rest, None)
            if more is None or len(text) - position > MAX_RECORD:
                warn(f"reading stopped at a message that is cut off, not JSON or over {MAX_RECORD:,} characters")
                return
            text = text[position:] + more
            position = 0
            continue
        if isinstance(row, dict):
            yield row


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InvalidInputError(
            f"{name} is over the limit of 1 GB for a transcript", hint="Give its last part, as cut by: tail -n 10000"
        )
