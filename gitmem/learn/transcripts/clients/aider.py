"""Aider: one Markdown file for all sessions, in which the start of a line tells who wrote it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby

from gitmem.learn.transcripts.clients.plain import passages
from gitmem.learn.transcripts.recorder import Recorder

_START = "# aider chat started at"
_MARKS = {"####": "user", ">": "tool", _START: "start"}
_FILE = re.compile(r"> (?:Applied (edit) to (.+)|Added (.+) to the chat\.?)")
_SLASH_COMMAND = re.compile(r"^(?:/(?:ask|code|architect)\b|(?:/[a-z-]+(?:\s|$)|!).*)", re.MULTILINE)


def recognises(head: str) -> bool:
    return head.lstrip().startswith(_START) or f"\n{_START}" in head


def _role(line: str) -> str:
    return next((role for mark, role in _MARKS.items() if f"{line} ".startswith(f"{mark} ")), "assistant")


def read(lines: Iterable[str], recorder: Recorder) -> None:
    """Only the last session is kept."""
    for role, group in groupby(map(str.rstrip, lines), key=_role):
        if role == "start":
            recorder.clear()
        elif role == "tool":
            for found in filter(None, map(_FILE.fullmatch, group)):
                recorder.call(None, found[1] or "read", {"path": found[2] or found[3]})
        else:
            for text in passages(_SLASH_COMMAND.sub("", line[5:]) if role == "user" else line for line in group):
                recorder.say(role, text)
