"""Hooks as Claude Code runs them."""

import json
import uuid


def new_session():
    return str(uuid.uuid4())


def hook_group(work, event):
    """The one group of hooks that the project's settings have for an event."""
    [group] = json.loads((work / ".claude/settings.json").read_text())["hooks"][event]
    return group


def command(work, event):
    """The one hook that the project's settings have for an event."""
    [hook] = hook_group(work, event)["hooks"]
    return ["sh", "-c", hook["command"]]


def common_fields(work, session, event):
    return {
        "session_id": session,
        "transcript_path": str(work.parent / f"{session}.jsonl"),
        "cwd": str(work),
        "permission_mode": "default",
        "hook_event_name": event,
    }


def payload(work, session, event, question):
    file = work / question.path
    fields = common_fields(work, session, event)
    if event == "SessionStart":
        fields["source"] = "startup"
    elif event == "UserPromptSubmit":
        fields["prompt"] = question.task
    else:
        fields |= {"tool_name": "Read", "tool_input": {"file_path": str(file)}, "tool_use_id": "toolu_01"}
    if event == "PostToolUse":
        lines = file.read_text(encoding="utf-8").splitlines(keepends=True)
        shown = lines[:2000]
        read = {"content": "".join(shown), "numLines": len(shown), "startLine": 1, "totalLines": len(lines)}
        fields["tool_response"] = {"type": "text", "file": {"filePath": str(file), **read}}
    return json.dumps(fields)
