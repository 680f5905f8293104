"""Cursor: messages with a role, and blocks as in Claude Code. Lists of chat messages have that form too."""

from __future__ import annotations

from collections.abc import Iterator

from gitmem.learn.transcripts.clients.claude import read_content
from gitmem.learn.transcripts.recorder import Recorder
from gitmem.learn.transcripts.shapes import Row, at, objects, prose, string


def recognises(row: Row) -> bool:
    return string(row, "role") in ("user", "assistant")


def read(rows: Iterator[Row], recorder: Recorder) -> None:
    for row in filter(recognises, rows):
        content = at(row, "message", "content") or row.get("content")
        text = prose(content).replace("[REDACTED]", "")
        if row["role"] == "user" and "<user_query>" in text:  # All around it is the editor's own.
            text = text.rpartition("<user_query>")[2].partition("</user_query>")[0]
        recorder.say(row["role"], text)
        read_content(row["role"], [block for block in objects(content) if "text" not in block], recorder)
