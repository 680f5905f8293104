"""GitHub Copilot, in its CLI and in VS Code."""

import os
from collections.abc import Iterator
from functools import partial

from gitmem.clients.rows import Row, at, objects, string
from gitmem.clients.settings import (
    HOOK_SECONDS,
    SERVER,
    SERVER_NAME,
    STANDARD_SERVER,
    Edit,
    JsonEdit,
    JsonValues,
    hook_command,
    windows_hook_command,
)
from gitmem.clients.spec import (
    ONLY_GUARDS,
    ClientSetup,
    ClientSpec,
    ExportFormat,
    Headless,
    Hooks,
    Reply,
    RuleFile,
    Rules,
    block_the_stop,
    deny_the_call,
    reply_with_top_level_context,
)
from gitmem.clients.transcripts import (
    FoundSession,
    JsonFormat,
    Recorder,
    Transcripts,
    configured_path,
    folder_above,
    glob_in,
    path_named_in,
)

_EVENTS = (
    "sessionStart",
    "subagentStart",
    "userPromptSubmitted",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
    "agentStop",
    "sessionEnd",
)
_NOT_THE_USER = ("skill", "system", "hook", "agent")  # How the `source` of a message begins that nobody typed.


def _edits(root: str) -> list[Edit]:
    # A payload does not name its event, so the command has to.
    hooks: JsonValues = {
        **{("hooks", event): _handler(event) for event in _EVENTS},
        ("hooks", "preToolUse"): {**_handler("preToolUse", ONLY_GUARDS), "matcher": "bash|powershell"},
    }
    edits: list[Edit] = [
        JsonEdit(".github/hooks/gitmem.json", hooks=hooks, seed={"version": 1}),
        JsonEdit(".github/mcp.json", STANDARD_SERVER),  # Not .mcp.json, which comes and goes with Claude Code's setup.
    ]
    if os.path.isdir(os.path.join(root, ".vscode")):
        edits.append(JsonEdit(".vscode/mcp.json", {("servers", SERVER_NAME): {"type": "stdio", **SERVER}}))
    return edits


def _handler(*args: str) -> dict[str, object]:
    return {
        "type": "command",
        "bash": hook_command("copilot", *args),
        "powershell": windows_hook_command("copilot", *args),
        "timeoutSec": HOOK_SECONDS,
    }


def _deny(event_name: str, reason: str) -> Reply:
    return {**deny_the_call(event_name, reason), "permissionDecision": "deny", "permissionDecisionReason": reason}


def _go_on(event_name: str, request: str) -> Reply:
    reply = block_the_stop(event_name, request)
    return {**reply, "hookSpecificOutput": {"hookEventName": event_name, **reply}}


def _variant(payload: Row) -> ClientSpec | None:
    """VS Code, whose payloads name their event, loads fewer files than the CLI. Nor need a subagent load any."""
    if payload.get("agent_id") or payload.get("agentName"):
        return SPEC._replace(rules=SPEC.rules.without_loading())
    if "hook_event_name" in payload or "hookEventName" in payload:
        files = tuple(rule._replace(loaded="root") for rule in SPEC.rules.files if rule.path != "GEMINI.md")
        return SPEC._replace(rules=Rules(files, follows_globs=False))
    return None


# Transcripts: a log of events.


def _find(root: str) -> Iterator[FoundSession]:
    for path in glob_in(configured_path("COPILOT_HOME", "~/.copilot"), "session-state/*/events.jsonl"):
        yield FoundSession(path, partial(path_named_in, path, "cwd"))
    linux_settings = configured_path("XDG_CONFIG_HOME", "~/.config")
    macos_settings = os.path.expanduser("~/Library/Application Support")
    for settings in (linux_settings, macos_settings):
        for path in glob_in(settings, "Code*/User/workspaceStorage/*/GitHub.copilot-chat/transcripts/*.jsonl"):
            workspace_file = os.path.join(folder_above(path, 3), "workspace.json")
            yield FoundSession(path, partial(path_named_in, workspace_file, "folder"))


def _recognises(row: Row) -> bool:
    return string(row, "type") in ("session.start", "user.message", "assistant.message") and "data" in row


def _read(rows: Iterator[Row], recorder: Recorder) -> None:
    for row in rows:
        from_subagent = at(row, "data", "parentToolCallId") or row.get("agentId")
        if not from_subagent:
            _read_event(string(row, "type"), row.get("data"), recorder)


def _read_event(kind: str, data: object, recorder: Recorder) -> None:
    if kind == "session.start":
        recorder.enter(string(data, "context", "cwd"))
    elif kind == "user.message" and not string(data, "source").startswith(_NOT_THE_USER):
        recorder.say("user", string(data, "content"))
    elif kind == "assistant.message":
        recorder.say("assistant", string(data, "content"))
        for request in objects(data, "toolRequests"):
            recorder.call(string(request, "toolCallId"), string(request, "name"), request.get("arguments"))
    elif kind == "tool.execution_start":
        recorder.call(string(data, "toolCallId"), string(data, "toolName"), at(data, "arguments"))
    elif kind == "tool.execution_complete":
        output = string(data, "result", "content") or string(data, "error", "message")
        failed = at(data, "success") is False or bool(at(data, "shellExecution", "exitCode"))
        recorder.result(string(data, "toolCallId"), output, failed=failed)


SPEC: ClientSpec = ClientSpec(
    setup=ClientSetup(
        signs=(
            ".github/copilot-instructions.md",
            ".github/instructions",
            ".github/hooks",
            ".github/mcp.json",
            ".vscode/mcp.json",
        ),
        programs=("copilot",),
        edits=_edits,
        todo=("Trust this folder when Copilot asks",),
    ),
    # The CLI reads the top-level keys, and VS Code those in `hookSpecificOutput`.
    hooks=Hooks(reply=reply_with_top_level_context, go_on=_go_on, deny=_deny, takes_context_before_tool=True),
    variant=_variant,
    rules=Rules(
        files=(
            RuleFile(".github/copilot-instructions.md"),
            RuleFile(".github/instructions", suffix=".instructions.md", on_request=True),
            # The CLI loads other clients' files as well, all of them together.
            RuleFile("AGENTS.md", "nested"),
            RuleFile("CLAUDE.md", "nested"),
            RuleFile("GEMINI.md", "nested"),
            RuleFile(".claude/rules", suffix=".md"),
        ),
        mcp_name=".*copilot|visual studio code",
        follows_imports=True,
        follows_globs=False,  # The model is only told that such a file exists.
    ),
    export=ExportFormat(
        ".github/copilot-instructions.md",
        scoped=".github/instructions/gitmem-*.instructions.md",
        scoped_front_matter=lambda globs: f'applyTo: "{",".join(globs)}"',
    ),
    transcripts=Transcripts(
        find=_find,
        format=JsonFormat(_recognises, _read),
        speaker_labels=("copilot", "github copilot"),
        injected_tags=("system_notification", "reminder", "skill-context", "conversation-summary", "current_datetime"),
    ),
    headless=Headless(("copilot", "-s", "--no-custom-instructions")),
)
