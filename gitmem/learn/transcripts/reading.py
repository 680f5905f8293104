"""Reading a transcript in whichever format it has."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from typing import BinaryIO

from gitmem.clients.rows import Row, parsed
from gitmem.clients.transcripts import COMPRESSED, JsonFormat, TextFormat, open_transcript
from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.learn.transcripts import formats, injected, plain_text, stream
from gitmem.learn.transcripts.recorder import TurnRecorder
from gitmem.learn.transcripts.turns import Transcript

_JSON_FORMATS = {name: one.format for name, one in formats.BY_CLIENT.items() if isinstance(one.format, JsonFormat)}
_TEXT_FORMATS = {name: one.format for name, one in formats.BY_CLIENT.items() if isinstance(one.format, TextFormat)}
_GENERIC_LAST = sorted(_JSON_FORMATS, key=lambda name: _JSON_FORMATS[name].generic)

# What may stand above JSON: the line that a client's export command prints, comments, or the fence of a pasted block.
_EXPORT_NOTICE = r"Exporting session: ?\w*\s*"
_COMMENT_LINES = r"(?:(?:```|//|#).*\n\s*){1,20}"
_JSON_AHEAD = r'(?=[\[{\s]{1,99}")'
_PREAMBLE = re.compile(rf"\s*(?:{_EXPORT_NOTICE}|{_COMMENT_LINES}){_JSON_AHEAD}")
_OPENS_OBJECT = re.compile(r'\s*\{\s*["}]')

_CHARACTERS_TO_PROBE = 1024
_LINES_TO_PROBE = 3
_HINT = "Give the transcript that a coding agent keeps itself, or text with lines that begin with User: and Assistant:"


class UnknownSpeakersError(InvalidInputError):
    """A file is in no format that tells the user's words from the agent's."""


def read(
    source: str,
    root: str,
    warn: Callable[[str], None],
    *,
    last_bytes: int | None = None,
    must_name_speakers: bool = False,
) -> Transcript:
    """Return a session's turns. `source` is a path, `-` for stdin, or `CLIENT:ID` for a session in a database.

    With `last_bytes`, only so much is read of a file that has a row on each line.
    Unless it `must_name_speakers`, plain notes are taken as the user's, and unknown JSON gets only a warning.
    """
    name = "The input" if source == "-" else source
    warn_once = cache(lambda problem: warn(f"{name}: {problem}"))
    recorder = TurnRecorder(root, warn_once)
    reader = _SourceReader(name, recorder, warn_once, must_name_speakers=must_name_speakers)
    try:
        client = reader.read(source, last_bytes)
    except (FileNotFoundError, NotADirectoryError):
        raise NotFoundError(f"There is no transcript at {source}", hint=_HINT) from None
    except OSError as error:
        raise InvalidInputError(f"{name} cannot be read: {error.strerror}", hint=_HINT) from None
    return Transcript(client, recorder.turns())


class _SourceReader:
    """Finds out a transcript's format, and hands it to that client's reader. Each method returns the client's name."""

    def __init__(
        self, name: str, recorder: TurnRecorder, warn: Callable[[str], None], *, must_name_speakers: bool
    ) -> None:
        self._must_name_speakers = must_name_speakers
        self._name = name
        self._recorder = recorder
        self._warn = warn

    def read(self, source: str, last_bytes: int | None) -> str:
        """Record all the turns in a source."""
        if source == "-":
            return self._read_file(stream.measured(sys.stdin.buffer if sys.stdin else io.BytesIO(), self._name))
        stored_rows = _stored_rows(source)
        if stored_rows is not None:
            return self._read_rows(stored_rows)
        path = _present_path(source)
        with open_transcript(path) as file:
            if last_bytes and path.endswith(".jsonl") and os.path.getsize(path) > last_bytes:
                file.seek(-last_bytes, os.SEEK_END)
                file.readline()
            # The unpacked size shows only while it is read.
            return self._read_file(file if path.endswith(COMPRESSED) else stream.measured(file, self._name))

    def _read_file(self, file: BinaryIO) -> str:
        rest = stream.chunks(file, self._name)
        head = next(rest, "")
        if "\0" in head[:_CHARACTERS_TO_PROBE]:
            raise InvalidInputError(f"{self._name} is not text", hint="If it is compressed, unpack it first")
        head = _without_preamble(head)
        start = stream.messages_start(head)
        if start is not None:
            return self._read_rows(stream.elements(head[start:], rest, self._warn))
        text = chain([head], rest)
        if _is_json_lines(head):
            return self._read_rows(stream.json_lines(text, self._warn))
        return self._read_text(head, text)

    def _read_text(self, head: str, text: Iterable[str]) -> str:
        lines = map(injected.unstyled, stream.lines(text, self._warn))
        client = _client_of_text(head)
        if client:
            _TEXT_FORMATS[client].read(lines, self._recorder)
            return client
        head = injected.unstyled(head)
        is_labelled = plain_text.has_labels(head)
        form = plain_text.unreadable_form(head)
        if form:
            raise self._refusal(form)
        if self._must_name_speakers and not is_labelled:
            raise self._refusal("text that names no speakers" if head.strip() else "empty")
        plain_text.read(lines, self._recorder, is_labelled=is_labelled)
        return "text"

    def _refusal(self, form: str) -> UnknownSpeakersError:
        return UnknownSpeakersError(f"{self._name} cannot be learned from: it is {form}", hint=_HINT)

    def _read_rows(self, rows: Iterator[Row]) -> str:
        for row in rows:
            client = _client_of_row(row)
            if client:
                _JSON_FORMATS[client].read(chain([row], rows), self._recorder)
                return client
        if self._must_name_speakers:
            raise self._refusal("JSON that holds no conversation in a known format")
        self._warn("it holds no conversation in a known format")
        return "unknown"


def _present_path(path: str) -> str:
    """Return where a transcript is now, since a client may have moved it after it was queued."""
    later = (moved for client in formats.BY_CLIENT.values() for moved in client.later_paths(path))
    return next(filter(os.path.exists, chain([path], later)), path)


def _stored_rows(source: str) -> Iterator[Row] | None:
    """Return the rows of the session that `CLIENT:ID` names, or None if the source is a path."""
    client, colon, session = source.partition(":")
    transcripts = formats.BY_CLIENT.get(client)
    if colon and transcripts and transcripts.stored and not os.path.exists(source):
        return transcripts.stored(session, stream.MAX_RECORD)
    return None


def _without_preamble(head: str) -> str:
    """Return the start of a file from where its JSON begins. The heading of a transcript in text is no comment."""
    preamble = _PREAMBLE.match(head)
    if preamble is None or _client_of_text(preamble[0]):
        return head
    return head[preamble.end() :]


def _is_json_lines(head: str) -> bool:
    if _OPENS_OBJECT.match(head):
        return True
    # The first line may be a fragment, as `tail -c` leaves it.
    first_lines = head.split("\n", _LINES_TO_PROBE)[:_LINES_TO_PROBE]
    return any(_client_of_row(parsed(line)) for line in first_lines)


def _client_of_row(row: object) -> str | None:
    if not isinstance(row, dict):
        return None
    return next((name for name in _GENERIC_LAST if _JSON_FORMATS[name].recognises(row)), None)


def _client_of_text(head: str) -> str | None:
    head = injected.unstyled(head)
    return next((name for name, text_format in _TEXT_FORMATS.items() if text_format.recognises(head)), None)
