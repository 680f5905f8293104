"""Turning any client's hook payload into one kind of event.

Clients run one another's hooks, so every spelling of a key is accepted from any of them.
"""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.agents import touched
from gitmem.clients import tool_calls
from gitmem.clients.lines_read import Lines
from gitmem.clients.rows import Row, at, first_string, parsed, string
from gitmem.clients.spec import CONTEXT_TAG, Hooks, Moment

# The names of events, in lower case, that may reach any client's hook. A client adds its own in `Hooks.events`.
_COMMON_EVENTS: dict[str, Moment] = {
    "sessionstart": "start",
    "subagentstart": "start",
    "precompact": "compact",
    "postcompact": "compact",
    "userpromptsubmit": "prompt",
    "userpromptsubmitted": "prompt",
    "beforesubmitprompt": "prompt",
    "pretooluse": "before-tool",
    "posttooluse": "after-tool",
    "posttoolusefailure": "after-tool",
    "sessionend": "end",
    "stop": "turn-end",
    "agentstop": "turn-end",
}
_RESULT_KEYS = ("tool_response", "tool_output", "toolResult", "tool_result")
_RESULT_DEPTH = 3  # How deep in a tool's result its output is looked for.


class HookEvent(NamedTuple):
    """One event of an agent's session."""

    name: str  # As the client calls it.
    moment: Moment | None  # None for an event that we do not know.
    session: str
    parent_session: str  # For the event of a subagent, if its client says. Otherwise it is empty.
    cwd: str | None
    restarted: bool  # The model has lost what it was sent.
    prompt: str
    paths: list[str]  # What a tool touched, with every word of a command. Those that name no file are dropped later.
    parts: list[tuple[str, Lines]]  # Those of them that it read only in part, each with the lines.
    found: list[str]  # The files that a search turned up. All these paths are absolute, or start from `cwd`.
    writes: bool
    may_edit: bool  # It ran a command that may have changed any file.
    opens_files: bool  # It is the client's own tool for reading or editing, which makes it load the files' rules.
    output: str  # Where an error may show: what a command printed, or why a tool failed.
    transcript: str | None
    command: str  # The shell line of a tool call.
    command_folder: str  # Where that begins.
    failed: bool  # The tool call did, or the turn was cut short.
    follows_request: bool | None  # A hook began the turn that ends. None if the client does not say.


def parse(payload: Row, default_name: str, hooks: Hooks) -> HookEvent:
    """Return the event in a payload. `default_name` is for the clients whose payloads do not name their event."""
    name = first_string(payload, "hook_event_name", "hookEventName", "agent_action_name") or default_name
    moment = _moment(name, hooks)
    starts_afresh = moment == "start" and string(payload, "source") in ("compact", "clear")
    arguments = payload.get("tool_input") or payload.get("toolArgs") or payload.get("tool_info")
    tool = first_string(payload, "tool_name", "toolName")
    if not tool and "shell" in name.lower():  # Cursor's hook before a command has that at the top of its payload.
        tool, arguments = "shell", {"command": string(payload, "command")}
    call = tool_calls.classify(tool, arguments)
    transcript = first_string(payload, "transcript_path", "transcriptPath") or string(arguments, "transcript_path")
    files = touched.by_call(call, arguments, _result(payload), _cwd(payload) or "")
    output = _output(payload, call)
    return HookEvent(
        name=name,
        moment=moment,
        session=_session(payload, name),
        parent_session=string(payload, "session_id") if string(payload, "agent_id") else "",
        cwd=_cwd(payload),
        restarted=moment == "compact" or starts_afresh,
        prompt=_without_hook_replies(string(payload, "prompt"), hooks),
        paths=files.paths,
        parts=files.parts,
        found=files.found,
        writes=call.action == "edit",
        may_edit=files.may_edit and moment == "after-tool",
        opens_files=call.action in ("read", "edit") and not call.command,
        output=output,
        transcript=transcript or None,
        command=call.command if call.runs_a_shell else "",
        command_folder=os.path.join(_cwd(payload) or "", call.folder),
        failed=_has_failed(payload, name, output),
        follows_request=_follows_request(payload),
    )


def _has_failed(payload: Row, name: str, output: str) -> bool:
    if name.lower().endswith("failure") or string(payload, "status") in ("aborted", "error"):
        return True
    codes = (at(payload, key, spelling) for key in _RESULT_KEYS for spelling in ("exit_code", "exitCode"))
    return any(codes) or ("xit" in output and tool_calls.reports_failure(output))


def _follows_request(payload: Row) -> bool | None:
    said = [payload[key] for key in ("stop_hook_active", "loop_count") if key in payload]
    return any(said) if said else None


def _moment(name: str, hooks: Hooks) -> Moment | None:
    for own_name, moment in hooks.events.items():
        if own_name.lower() == name.lower():
            return moment
    return _COMMON_EVENTS.get(name.lower())


def _session(payload: Row, event_name: str) -> str:
    """Return the session's id. A subagent shares its parent's, but not what the parent was sent, so it gets its own."""
    if string(payload, "agentId"):  # In Copilot's CLI, that is the session id of the subagent's later events.
        return string(payload, "agentId")
    if event_name.lower() == "subagentstart" and not string(payload, "agent_id"):
        return ""  # It cannot be told from its parent, for whom nothing may count as sent.
    session = first_string(payload, "session_id", "sessionId", "conversation_id", "trajectory_id")
    return session + string(payload, "agent_id")


def _cwd(payload: Row) -> str | None:
    cwd = string(payload, "cwd")
    roots = payload.get("workspace_roots")
    if not cwd and isinstance(roots, list) and roots:
        cwd = string(roots[0])
    return cwd or None


def _without_hook_replies(prompt: str, hooks: Hooks) -> str:
    if "</" not in prompt:
        return prompt
    tags = "|".join([CONTEXT_TAG, *hooks.context_tags])
    return re.sub(rf"(?s)<({tags})>.*?</\1>", " ", prompt)


def _output(payload: Row, call: tool_calls.ToolCall) -> str:
    texts = [first_string(payload, "error", "error_message")]
    # Only a command's result counts: a file that was read may well hold the text of an error that did not happen.
    if call.command:
        texts += _result(payload)
    return "\n".join(texts)


def _result(payload: Row) -> Iterator[str]:
    """Yield the texts in a tool's result. Cursor sends the whole result as JSON in a string."""
    for key in _RESULT_KEYS:
        result = payload.get(key)
        if key == "tool_output" and isinstance(result, str) and result.startswith("{"):
            result = parsed(result) or result
        yield from _strings_in(result, _RESULT_DEPTH)


def _strings_in(value: object, depth: int) -> Iterator[str]:
    """Yield the strings in a JSON value, down to so many levels of objects and lists."""
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        for item in items:
            yield from _strings_in(item, depth - 1)
