"""Windsurf: a row for each step, whose details are under the name of its type."""

from __future__ import annotations

from collections.abc import Iterator

from gitmem.learn.transcripts.recorder import Recorder
from gitmem.learn.transcripts.shapes import Row, at, string


def recognises(row: Row) -> bool:
    kind = string(row, "type")
    return kind in ("user_input", "planner_response", "view_file", "code_action", "run_command") and kind in row


def read(rows: Iterator[Row], recorder: Recorder) -> None:
    for row in filter(recognises, rows):
        kind, key = row["type"], object()
        step = row[kind]
        if kind == "user_input":
            recorder.say("user", string(step, "user_response"))
        elif kind == "planner_response":
            recorder.say("assistant", string(step, "response"))
        else:
            recorder.call(key, kind, step)
            failed = row.get("status") == "error" or bool(at(step, "exit_code"))
            recorder.result(key, string(step, "output"), failed=failed)
