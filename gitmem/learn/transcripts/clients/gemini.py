"""Gemini CLI: a message is written again, under the same id, each time that it changes."""

from __future__ import annotations

from collections.abc import Iterator

from gitmem.learn.transcripts.recorder import Recorder
from gitmem.learn.transcripts.shapes import Row, at, first, objects, prose, string, texts

_ROLES = {"user": "user", "gemini": "assistant"}


def recognises(row: Row) -> bool:
    return "projectHash" in row or (string(row, "type") in _ROLES and "content" in row)


def read(rows: Iterator[Row], recorder: Recorder) -> None:
    for row in rows:
        recorder.rewind(string(row, "$rewindTo"))
        for removed in texts(at(row, "$patch", "removeIds")):
            recorder.remove(removed)
            number = 0
            while recorder.remove((removed, number)):
                number += 1
        for message in [row, *objects(row, "$set", "messages")]:
            if role := _ROLES.get(string(message, "type")):
                _message(role, message, recorder)


def _message(role: str, message: Row, recorder: Recorder) -> None:
    key = string(message, "id") or object()
    recorder.say(role, prose(message.get("content")), key)
    for number, call in enumerate(objects(message, "toolCalls")):
        recorder.call((key, number), string(call, "name"), call.get("args"))
        responses = (at(part, "functionResponse", "response") for part in objects(call, "result"))
        output = "\n".join(first(response, "output", "error") for response in responses)
        recorder.result((key, number), output, failed=string(call, "status") in ("error", "cancelled"))
