"""GitHub Copilot, in its CLI and in VS Code: a log of events."""

from __future__ import annotations

from collections.abc import Iterator

from gitmem.learn.transcripts.recorder import Recorder
from gitmem.learn.transcripts.shapes import Row, at, objects, string


def recognises(row: Row) -> bool:
    return string(row, "type") in ("session.start", "user.message", "assistant.message") and "data" in row


def read(rows: Iterator[Row], recorder: Recorder) -> None:
    for row in rows:
        kind, data = string(row, "type"), row.get("data")
        call = string(data, "toolCallId")
        if at(data, "parentToolCallId") or row.get("agentId"):  # A subagent's.
            continue
        if kind == "session.start":
            recorder.enter(string(data, "context", "cwd"))
        elif kind == "user.message" and not string(data, "source").startswith(("skill", "system", "hook", "agent")):
            recorder.say("user", string(data, "content"))
        elif kind == "assistant.message":
            recorder.say("assistant", string(data, "content"))
            for request in objects(data, "toolRequests"):
                recorder.call(string(request, "toolCallId"), string(request, "name"), request.get("arguments"))
        elif kind == "tool.execution_start":
            recorder.call(call, string(data, "toolName"), at(data, "arguments"))
        elif kind == "tool.execution_complete":
            failed = at(data, "success") is False or bool(at(data, "shellExecution", "exitCode"))
            recorder.result(call, string(data, "result", "content") or string(data, "error", "message"), failed=failed)
