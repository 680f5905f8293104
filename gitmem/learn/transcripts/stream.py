"""A file of any size and encoding as lines or JSON records, with little of it in memory at once."""

from __future__ import annotations

import codecs
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

from gitmem.errors import InvalidInputError
from gitmem.learn.transcripts.shapes import Row, parsed
from gitmem.util import limits

MAX_BYTES = 1024**3
MAX_RECORD = 8_000_000  # Characters. Only pasted images and the like are longer.
_CHUNK = 256 * 1024
_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,]*")
_KEY = re.compile(r'[\s,]*"(\w+)"\s*:\s*')


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InvalidInputError(
            f"{name} is over the limit of 1 GB for a transcript", hint="Give its last part, as cut by: tail -n 10000"
        )


def measured(file: BinaryIO, name: str) -> BinaryIO:
    """The same bytes, once their size is known to be allowed: parsing up to the limit would take minutes."""
    if size := limits.remaining(file):
        check_size(size, name)
        return file
    return io.BytesIO(limits.PIPED_TRANSCRIPT.read(file, name))


def chunks(file: BinaryIO, name: str) -> Iterator[str]:
    data, size = file.read(_CHUNK), 0
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(json.detect_encoding(data))("replace"), True)
    while data:
        size += len(data)
        check_size(size, name)
        yield decoder.decode(data)
        data = file.read(_CHUNK)


def lines(text: Iterable[str], warn: Callable[[str], None]) -> Iterator[str]:
    held: list[str] = []
    size = 0
    for chunk in text:
        for number, piece in enumerate(chunk.split("\n")):
            if number:
                yield "".join(held).removeprefix("\ufeff")  # Joined files keep their byte order marks.
                held, size = [], 0
            size += len(piece)
            if size <= MAX_RECORD:
                held.append(piece)
            else:
                held = []
                warn(f"lines of over {MAX_RECORD:,} characters were skipped")
    yield "".join(held)


def json_lines(text: Iterable[str], warn: Callable[[str], None]) -> Iterator[Row]:
    """The last line may be unfinished, since the client may still be writing it."""
    damaged = False
    for line in filter(str.strip, lines(text, warn)):
        if damaged:
            warn("lines that are not valid JSON were skipped")
        row = parsed(line)
        damaged = row is None and line.strip() != "null"
        if isinstance(row, dict):
            yield row


def messages_start(head: str) -> int | None:
    """Where the records begin, if this opens one JSON document: a list, or an object with a list of `messages`."""
    if opening := re.match(r"\s*\[(?=\s*\{)", head):
        return opening.end()
    opening = re.match(r"\s*\{", head)
    position = opening.end() if opening else len(head)
    while key := _KEY.match(head, position):
        if key[1] == "messages" and head.startswith("[", key.end()):
            return key.end() + 1
        try:
            position = _DECODER.raw_decode(head, key.end())[1]
        except (ValueError, RecursionError):
            break
    return None


def elements(held: str, rest: Iterator[str], warn: Callable[[str], None]) -> Iterator[Row]:
    """The objects in a JSON list whose opening bracket has been read."""
    position = 0
    while True:
        position = gap.end() if (gap := _GAP.match(held, position)) else position
        if held.startswith("]", position):
            return
        try:
            row, position = _DECODER.raw_decode(held, position)
        except (ValueError, RecursionError):
            more = next(rest, None)
            if more is None or len(held) - position > MAX_RECORD:
                warn(f"reading stopped at a message that is cut off, not JSON or over {MAX_RECORD:,} characters")
                return
            held, position = held[position:] + more, 0
        else:
            if isinstance(row, dict):
                yield row
