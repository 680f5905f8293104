"""Claude Code: a row for each message, with blocks of text, calls and results."""

from __future__ import annotations

from collections.abc import Iterator

from gitmem.learn.transcripts.recorder import Recorder
from gitmem.learn.transcripts.shapes import Row, at, prose, string

_NOT_THE_CONVERSATION = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")
_REFUSAL = "The user doesn't want to proceed"


def recognises(row: Row) -> bool:
    return string(row, "type") in ("user", "assistant") and "message" in row


def read(rows: Iterator[Row], recorder: Recorder) -> None:
    for row in rows:
        if any(row.get(flag) for flag in _NOT_THE_CONVERSATION):
            continue
        if recognises(row):
            recorder.enter(string(row, "cwd"))
            read_content(row["type"], at(row, "message", "content") or string(row, "message"), recorder)
        elif string(row, "attachment", "commandMode") == "prompt":  # Typed while the agent was at work.
            recorder.say("user", prose(at(row, "attachment", "prompt")))


def read_content(role: str, content: object, recorder: Recorder) -> None:
    for block in content if isinstance(content, list) else [content]:
        if string(block, "type") == "tool_use":
            recorder.call(string(block, "id"), string(block, "name"), at(block, "input"))
        elif string(block, "type") == "tool_result":
            call, output, failed = string(block, "tool_use_id"), prose(at(block, "content")), at(block, "is_error")
            if failed and output.startswith(_REFUSAL):  # The tool never ran, and the reason is a correction.
                recorder.remove(call)
                recorder.say("user", output.partition("the user said:")[2])
            else:
                recorder.result(call, output, failed=bool(failed))
        else:
            recorder.say(role, prose(block))
