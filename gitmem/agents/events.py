"""Each client's hook payload as one kind of event, and our answer in the shape that it wants."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

# What we add is wrapped in this tag, so that it can be told from the conversation when a transcript is read.
TAG = "gitmem-context"

_MOMENTS = {
    "start": "sessionstart subagentstart",
    "compact": "precompact postcompact",
    "prompt": "userpromptsubmit userpromptsubmitted beforeagent beforesubmitprompt",
    "before-tool": "pretooluse",
    "after-tool": "posttooluse posttoolusefailure aftertool",
    "end": "sessionend stop agentstop afteragent post_cascade_response_with_transcript",
}
_PATH_KEYS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file")
_WRITING_TOOLS = ("edit", "write", "replace", "patch", "create", "delete")
_PATCHED = r"(?m)^\*\*\* (?:(?:Update|Add|Delete) File|Move to): (.+)$"
_MAX_COMMAND = 4_000


class HookEvent(NamedTuple):
    name: str  # As the client calls it.
    moment: str | None
    session: str
    cwd: str | None
    restarted: bool  # The model has lost what it was told.
    prompt: str
    paths: list[str]
    writes: bool
    output: str
    transcript: str | None


def parse(payload: Mapping[str, Any], name: str | None) -> HookEvent:
    """Clients run one another's hooks, so every spelling of a key is accepted from any of them."""

    def first(*keys: str, within: Mapping[str, Any] = payload) -> str:
        return next((value for key in keys if isinstance(value := within.get(key), str) and value), "")

    name = first("hook_event_name", "hookEventName", "agent_action_name") or name or ""
    moment = next((moment for moment, names in _MOMENTS.items() if name.lower() in names.split()), None)
    arguments = _mapping(payload.get("tool_input") or payload.get("toolArgs") or payload.get("tool_info"))
    tool, command = first("tool_name", "toolName"), first("command", "cmd", "input", "patchText", within=arguments)
    patched = re.findall(_PATCHED, command) if "*** " in command else []
    results = (payload.get(key) for key in ("tool_response", "tool_output", "toolResult", "tool_result"))
    prompt, failure = first("prompt"), first("error", "error_message")
    roots = payload.get("workspace_roots")
    # A subagent shares its parent's session, but not what the parent was told.
    session = first("session_id", "sessionId", "conversation_id", "trajectory_id") + first("agent_id")
    return HookEvent(
        name=name,
        moment=moment,
        session=session,
        cwd=first("cwd") or (roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else None),
        restarted=moment == "compact" or (moment == "start" and first("source") in ("compact", "clear")),
        prompt=re.sub(rf"(?s)<({TAG}|hook_context)>.*?</\1>", " ", prompt) if "</" in prompt else prompt,
        paths=[*filter(None, [first(*_PATH_KEYS, within=arguments)]), *(patched or _operands(command))],
        writes=bool(patched or any(verb in tool.lower() for verb in _WRITING_TOOLS)),
        # A file that was read may well hold the text of an error that did not happen.
        output="\n".join([failure, *(_texts(list(results)) if command and not patched else ())]),
        transcript=first("transcript_path", "transcriptPath") or first("transcript_path", within=arguments) or None,
    )


def _mapping(value: object) -> Mapping[str, Any]:
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except ValueError:
            return {"command": value}
    return value if isinstance(value, dict) else {}


def _operands(command: str) -> list[str]:
    """Some clients read and edit files only through a shell. Words that name no file are dropped later."""
    if not command:
        return []
    import shlex

    lexer = shlex.shlex(command[:_MAX_COMMAND], posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return [word for word in lexer if not word.startswith("-")]
    except ValueError:
        return command[:_MAX_COMMAND].split()


def _texts(value: object, depth: int = 4) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item, depth - 1)


def answer(client: str, event: HookEvent, text: str) -> str:
    """No one shape suits all: Codex drops the context if it sees the top-level key that Copilot needs."""
    wrapped = f"<{TAG}>\n{text}</{TAG}>"
    standard = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": wrapped}}
    if client == "cursor":
        return json.dumps({"continue": True, "additional_context": wrapped})
    if client in ("claude", "copilot"):  # Copilot also runs Claude's hooks, and VS Code runs Copilot's.
        return json.dumps({**standard, "additionalContext": wrapped})
    return json.dumps(standard)
