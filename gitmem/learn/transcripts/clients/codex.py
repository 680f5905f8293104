"""Codex: what the model saw, as `response_item` rows, and much of it again as `event_msg` rows."""

from __future__ import annotations

from collections.abc import Iterator

from gitmem.learn.transcripts.recorder import Recorder, reports_failure
from gitmem.learn.transcripts.shapes import Row, at, first, parsed, prose, string, texts

_SPEAKERS = {"user_message": "user", "UserMessage": "user", "agent_message": "assistant", "AgentMessage": "assistant"}


def recognises(row: Row) -> bool:
    return string(row, "type") in ("session_meta", "response_item", "event_msg") and "payload" in row


def read(rows: Iterator[Row], recorder: Recorder) -> None:
    last, has_calls = ("", "", ""), False
    for row in rows:
        channel, item = string(row, "type"), at(row, "payload", "item") or row.get("payload")
        kind, call = string(item, "type"), first(item, "call_id", "id")
        if channel in ("session_meta", "turn_context"):
            recorder.enter(string(item, "cwd"))
        elif channel not in ("response_item", "event_msg"):
            continue
        elif kind == "message" or kind in _SPEAKERS:
            role, parts = _SPEAKERS.get(kind) or string(item, "role"), texts(at(item, "content") or at(item, "message"))
            said = "".join(parts).strip()
            if (role, said) != last[1:] or channel == last[0]:
                for part in parts:
                    recorder.say(role, part.rpartition("## My request for Codex:")[2])
                last = (channel, role, said)
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            name = string(item, "namespace") + (string(item, "name") or kind)
            recorder.call(call, name, at(item, "arguments") or at(item, "input") or at(item, "action"))
            has_calls = True
        elif kind in ("function_call_output", "custom_tool_call_output"):
            _result(call, prose(at(item, "output")), recorder)
        elif kind == "CommandExecution":
            if not has_calls:
                recorder.call(call, "shell", item)
            recorder.result(call, string(item, "aggregated_output"), failed=bool(at(item, "exit_code")))
        elif kind == "FileChange" and not has_calls and isinstance(changes := at(item, "changes"), dict):
            for path, change in changes.items():
                recorder.call(None, "patch", f"*** Update File: {path}\n{string(change, 'unified_diff')}")


def _result(call: str, output: str, recorder: Recorder) -> None:
    """Older versions wrap the output in JSON, and newer ones put a header above it."""
    if at(wrapped := parsed(output), "metadata"):
        recorder.result(call, string(wrapped, "output"), failed=bool(at(wrapped, "metadata", "exit_code")))
        return
    header, divider, body = output.partition("\nOutput:\n")
    if divider and "Wall time" in header:
        recorder.result(call, body, failed=reports_failure(header))
    else:
        recorder.result(call, output, failed=output.startswith("apply_patch verification failed"))
