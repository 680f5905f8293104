"""Reading a transcript in whichever format it has."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from typing import BinaryIO

from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.learn.transcripts import injected, stream
from gitmem.learn.transcripts.clients import aider, claude, codex, copilot, cursor, gemini, opencode, plain, windsurf
from gitmem.learn.transcripts.recorder import Recorder
from gitmem.learn.transcripts.shapes import Row, parsed
from gitmem.learn.transcripts.turns import Transcript

_Reader = Callable[[Iterator[Row], Recorder], None]
_CLIENTS: dict[str, tuple[Callable[[Row], bool], _Reader]] = {
    "codex": (codex.recognises, codex.read),
    "copilot": (copilot.recognises, copilot.read),
    "claude": (claude.recognises, claude.read),
    "gemini": (gemini.recognises, gemini.read),
    "opencode": (opencode.recognises, opencode.read),
    "windsurf": (windsurf.recognises, windsurf.read),
    "cursor": (cursor.recognises, cursor.read),
}
# Above JSON: the line that `opencode export` prints, comments, or the fence of a pasted block.
_PREAMBLE = re.compile(r'\A\s*(?:Exporting session: ?\w*\s*|(?:(?:```|//|#(?! aider)).*\n\s*){1,20})(?=[\[{\s]{1,99}")')
_HINT = "Give a coding agent's transcript, or text with lines that begin with User: and Assistant:"


def read(source: str, root: str, warn: Callable[[str], None]) -> Transcript:
    """`source` is a path, `-` for standard input, or `opencode:SESSION_ID`."""
    name = "The input" if source == "-" else source
    warn_once = cache(lambda problem: warn(f"{name}: {problem}"))
    recorder = Recorder(root, warn_once)
    try:
        if source == "-":
            client = _read_file(sys.stdin.buffer if sys.stdin else io.BytesIO(), name, recorder, warn_once)
        elif source.startswith(opencode.PREFIX) and not os.path.exists(source):
            client = _read_rows(opencode.stored(source.removeprefix(opencode.PREFIX)), recorder, warn_once)
        else:
            with open(source, "rb") as file:
                client = _read_file(file, name, recorder, warn_once)
    except (FileNotFoundError, NotADirectoryError):
        raise NotFoundError(f"There is no transcript at {source}", hint=_HINT) from None
    except OSError as error:
        raise InvalidInputError(f"{name} cannot be read: {error.strerror}", hint=_HINT) from None
    return Transcript(client, recorder.turns())


def _read_file(file: BinaryIO, name: str, recorder: Recorder, warn: Callable[[str], None]) -> str:
    rest = stream.chunks(stream.measured(file, name), name)
    head = next(rest, "")
    if "\0" in head[:1024]:
        raise InvalidInputError(f"{name} is not text", hint="If it is compressed, unpack it first")
    head = _PREAMBLE.sub("", head)
    if (start := stream.messages_start(head)) is not None:
        return _read_rows(stream.elements(head[start:], rest, warn), recorder, warn)
    text = chain([head], rest)
    # The first line may be a fragment, as `tail -c` leaves it.
    if re.match(r'\s*\{\s*["}]', head) or any(_client(parsed(line)) for line in head.split("\n", 3)[:3]):
        return _read_rows(stream.json_lines(text, warn), recorder, warn)
    lines = map(injected.unstyled, stream.lines(text, warn))
    if aider.recognises(injected.unstyled(head)):
        aider.read(lines, recorder)
        return "aider"
    plain.read(lines, recorder)
    return "text"


def _client(row: object) -> str | None:
    return next((name for name, (knows, _) in _CLIENTS.items() if isinstance(row, dict) and knows(row)), None)


def _read_rows(rows: Iterator[Row], recorder: Recorder, warn: Callable[[str], None]) -> str:
    for row in rows:
        if client := _client(row):
            _CLIENTS[client][1](chain([row], rows), recorder)
            return client
    warn("it holds no conversation in a known format")
    return "unknown"
