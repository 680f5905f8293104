"""Aider. It has neither hooks nor MCP, so it is given an exported file to read."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Literal

from gitmem.clients.settings import Edit, YamlItemEdit
from gitmem.clients.spec import ClientSetup, ClientSpec, ExportFormat
from gitmem.clients.transcripts import FoundSession, Recorder, TextFormat, Transcripts, configured_path

_SETTINGS = ".aider.conf.yml"
_HISTORY = ".aider.chat.history.md"
_MEMORY = ".aider.memory.md"

_LineKind = Literal["user", "assistant", "tool", "start"]
_SESSION_START = "# aider chat started at"
_USER_MARK = "####"
_MARKS: dict[str, _LineKind] = {_USER_MARK: "user", ">": "tool", _SESSION_START: "start"}
_FILE_NOTICE = re.compile(r"> (?:Applied edit to (?P<edited>.+)|Added (?P<read>.+) to the chat\.?)")
# `/ask`, `/code` and `/architect` stand before a prompt. Any other command, or a `!` shell line, goes as a whole.
_SLASH_COMMAND = re.compile(r"^(?:/(?:ask|code|architect)\b|(?:/[a-z-]+(?:\s|$)|!).*)", re.MULTILINE)


def _edits(root: str) -> list[Edit]:
    return [YamlItemEdit(_SETTINGS, "read", _MEMORY)]


# Transcripts: one Markdown file for all sessions, in which the start of a line tells who wrote it.


def _find(root: str) -> Iterator[FoundSession]:
    history = os.path.join(root, configured_path("AIDER_CHAT_HISTORY_FILE", _HISTORY))
    yield FoundSession(history, partial(os.path.dirname, history))


def _recognises(head: str) -> bool:
    return head.lstrip().startswith(_SESSION_START) or f"\n{_SESSION_START}" in head


def _read(lines: Iterable[str], recorder: Recorder) -> None:
    """Record all the sessions in the file."""
    for kind, marked in groupby(_with_kinds(lines), key=itemgetter(0)):
        group = (line for _, line in marked)
        if kind == "start":
            continue
        if kind == "tool":
            for line in group:
                _read_notice(line, recorder)
        elif kind == "user":
            recorder.say_lines("user", map(_prompt_in, group))
        else:
            recorder.say_lines("assistant", group)


def _with_kinds(lines: Iterable[str]) -> Iterator[tuple[_LineKind, str]]:
    """Yield each line with who wrote it.

    The model's own headings may begin as a prompt does. Aider ends each line of a prompt with two spaces, which tells
    them apart unless an editor has stripped the file.
    """
    has_line_breaks = False
    for line in lines:
        kind = _kind_of(line.rstrip())
        if kind == "user" and line.endswith("  "):
            has_line_breaks = True
        elif kind == "user" and has_line_breaks:
            kind = "assistant"
        yield kind, line.rstrip()


def _kind_of(line: str) -> _LineKind:
    for mark, kind in _MARKS.items():
        if line == mark or line.startswith(f"{mark} "):
            return kind
    return "assistant"


def _prompt_in(line: str) -> str:
    typed = line.removeprefix(_USER_MARK).removeprefix(" ")
    return _SLASH_COMMAND.sub("", typed)


def _read_notice(line: str, recorder: Recorder) -> None:
    notice = _FILE_NOTICE.fullmatch(line)
    if notice is None:
        return
    if notice["edited"]:
        recorder.call(None, "edit", {"path": notice["edited"]})
    else:
        recorder.call(None, "read", {"path": notice["read"]})


SPEC = ClientSpec(
    setup=ClientSetup(signs=(_SETTINGS, _HISTORY), programs=("aider",), edits=_edits, export="aider"),
    export=ExportFormat(_MEMORY),
    transcripts=Transcripts(find=_find, format=TextFormat(_recognises, _read), other_rule_files=("CONVENTIONS.md",)),
)
