"""Codex CLI."""

import os
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from gitmem.clients.rows import Row, at, first_string, parsed, prose, string, texts
from gitmem.clients.settings import Edit, JsonEdit, TomlServerEdit, standard_hooks
from gitmem.clients.spec import (
    ONLY_GUARDS,
    ClientSetup,
    ClientSpec,
    Headless,
    Hooks,
    RuleFile,
    Rules,
    block_the_stop,
    deny_the_call,
    standard_reply,
)
from gitmem.clients.tool_calls import reports_failure
from gitmem.clients.transcripts import (
    COMPRESSED,
    FoundSession,
    JsonFormat,
    Recorder,
    Transcripts,
    configured_path,
    folder_above,
    glob_in,
    path_named_in,
)

_EVENTS = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PostToolUse", "PreCompact", "Stop")
# A server gets little more than HOME and PATH, unless it asks. The others are for signing.
_SERVER_VARIABLES = ["GITMEM_OUTBOX", "SSH_AUTH_SOCK", "GNUPGHOME"]
_RULE_BYTES = 32 * 1024
_SESSION_END_SECONDS = 3  # Codex warns of any longer time.
_ANSWER_FILE = "answer.txt"
_ISOLATING_FLAGS = ("--ephemeral", "--disable", "hooks", "-s", "read-only", "--skip-git-repo-check")
_SPEAKERS = {"user_message": "user", "UserMessage": "user", "agent_message": "assistant", "AgentMessage": "assistant"}
_REQUEST_HEADING = "## My request for Codex:"  # What stands above it in a message is the editor's own.


def _edits(root: str) -> list[Edit]:
    hooks = standard_hooks("codex", *_EVENTS, windows_key="commandWindows")
    hooks |= standard_hooks("codex", "SessionEnd", timeout=_SESSION_END_SECONDS, windows_key="commandWindows")
    hooks |= standard_hooks("codex", "PreToolUse", matcher="Bash", windows_key="commandWindows", args=(ONLY_GUARDS,))
    server = TomlServerEdit(".codex/config.toml", "mcp_servers", {"env_vars": _SERVER_VARIABLES})
    return [JsonEdit(".codex/hooks.json", hooks=hooks), server]


# Transcripts have two channels: what the model saw, as `response_item` rows, and much of it again as `event_msg` rows.


class _Message(NamedTuple):
    channel: str
    role: str
    text: str

    def repeats(self, other: "_Message") -> bool:
        """Return whether this is the other channel's copy of a message."""
        return self.channel != other.channel and self.role == other.role and self.text == other.text


def _find(root: str) -> Iterator[FoundSession]:
    for folder in ("sessions/*/*/*", "archived_sessions"):
        for path in glob_in(configured_path("CODEX_HOME", "~/.codex"), f"{folder}/rollout-*.jsonl*"):
            if path.removesuffix(COMPRESSED).endswith(".jsonl"):
                yield FoundSession(path, partial(path_named_in, path, "cwd"))


def _later_paths(path: str) -> list[str]:
    """Return where `HOME/sessions/YEAR/MONTH/DAY/NAME` lies once it has been archived or compressed."""
    archived = os.path.join(folder_above(path, 5), "archived_sessions", os.path.basename(path))
    return [path + COMPRESSED, archived, archived + COMPRESSED]


def _recognises(row: Row) -> bool:
    return string(row, "type") in ("session_meta", "response_item", "event_msg") and "payload" in row


def _read(rows: Iterator[Row], recorder: Recorder) -> None:
    reader = _RolloutReader(recorder)
    for row in rows:
        channel = string(row, "type")
        item = at(row, "payload", "item") or row.get("payload")
        if channel in ("session_meta", "turn_context"):
            recorder.enter(string(item, "cwd"))
        elif channel in ("response_item", "event_msg"):
            reader.read_item(channel, item)


class _RolloutReader:
    """Records the items of both channels, and what they both say only once."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._last_message = _Message("", "", "")
        self._has_calls = False  # Once the model's own calls are seen, the events for them are copies.

    def read_item(self, channel: str, item: object) -> None:
        """Record a message, a call or a result."""
        kind = string(item, "type")
        call_id = first_string(item, "call_id", "id")
        if kind == "message" or kind in _SPEAKERS:
            self._read_message(channel, _SPEAKERS.get(kind) or string(item, "role"), item)
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            name = string(item, "namespace") + (string(item, "name") or kind)
            self._recorder.call(call_id, name, at(item, "arguments") or at(item, "input") or at(item, "action"))
            self._has_calls = True
        elif kind in ("function_call_output", "custom_tool_call_output"):
            self._read_output(call_id, prose(at(item, "output")))
        elif kind == "CommandExecution":
            if not self._has_calls:
                self._recorder.call(call_id, "shell", item)
            self._recorder.result(call_id, string(item, "aggregated_output"), failed=bool(at(item, "exit_code")))
        elif kind == "FileChange" and not self._has_calls:
            self._read_changes(at(item, "changes"))

    def _read_message(self, channel: str, role: str, item: object) -> None:
        parts = texts(at(item, "content") or at(item, "message"))
        message = _Message(channel, role, "".join(parts).strip())
        if message.repeats(self._last_message):
            return
        self._last_message = message
        for part in parts:
            _, _, request = part.rpartition(_REQUEST_HEADING)
            self._recorder.say(role, request)

    def _read_output(self, call_id: str, output: str) -> None:
        """Older versions wrap the output in JSON, and newer ones put a header above it."""
        wrapped = parsed(output)
        if at(wrapped, "metadata"):
            self._recorder.result(call_id, string(wrapped, "output"), failed=bool(at(wrapped, "metadata", "exit_code")))
            return
        header, divider, body = output.partition("\nOutput:\n")
        if divider and "Wall time" in header:
            self._recorder.result(call_id, body, failed=reports_failure(header))
        else:
            self._recorder.result(call_id, output, failed=output.startswith("apply_patch verification failed"))

    def _read_changes(self, changes: object) -> None:
        if not isinstance(changes, dict):
            return
        for path, change in changes.items():
            self._recorder.call(None, "patch", f"*** Update File: {path}\n{string(change, 'unified_diff')}")


SPEC = ClientSpec(
    setup=ClientSetup(
        signs=(".codex",),
        programs=("codex",),
        edits=_edits,
        todo=("Trust this project in Codex, and approve its hooks with /hooks. Until then they are skipped silently",),
    ),
    # It drops the context if the reply has any other key.
    hooks=Hooks(reply=standard_reply, go_on=block_the_stop, deny=deny_the_call, takes_context_before_tool=True),
    rules=Rules(
        files=(
            RuleFile("AGENTS.override.md", max_bytes=_RULE_BYTES),
            RuleFile("AGENTS.md", hidden_by="AGENTS.override.md", max_bytes=_RULE_BYTES),
        ),
        mcp_name="codex",
    ),
    transcripts=Transcripts(
        find=_find,
        later_paths=_later_paths,
        format=JsonFormat(_recognises, _read),
        subagent_pattern=r'"source":\s*\{\s*"subagent"',
        speaker_labels=("codex",),
        injected_tags=(
            "hook_prompt",
            "subagent_notification",
            "environment_context",
            "user_instructions",
            "INSTRUCTIONS",
            "user_shell_command",
            "turn_aborted",
            "skill",
        ),
        injected_openings=(
            r"# (?:AGENTS|CLAUDE|GEMINI)\.md instructions",
            "Another language model started to solve this problem",
        ),
    ),
    headless=Headless(("codex", "exec", *_ISOLATING_FLAGS, "-o", _ANSWER_FILE, "-"), answer_file=_ANSWER_FILE),
)
