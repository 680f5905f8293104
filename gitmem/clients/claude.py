"""Claude Code."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial

from gitmem import clients
from gitmem.clients.rows import Row, as_list, at, prose, string
from gitmem.clients.settings import STANDARD_SERVER, Edit, JsonEdit, standard_hooks
from gitmem.clients.spec import (
    ONLY_GUARDS,
    ClientSetup,
    ClientSpec,
    ExportFormat,
    Headless,
    Hooks,
    RuleFile,
    Rules,
    deny_the_call,
    reply_with_top_level_context,
    standard_reply,
)
from gitmem.clients.transcripts import (
    FoundSession,
    JsonFormat,
    Recorder,
    Transcripts,
    configured_path,
    glob_in,
    path_named_in,
)

_FORMER_TOOLS = "Read|Edit|MultiEdit|Write|NotebookEdit|Bash"
_TOOLS = f"{_FORMER_TOOLS}|PowerShell|Grep|Glob|Agent|Task|mcp__.*"
_SUBAGENTS_WITH_RULES = ("general-purpose",)  # Explore and Plan skip CLAUDE.md, and a custom one can be set to.
_MEMORY_LINES = 200
_MEMORY_BYTES = 25_000
_MAX_PROJECT_NAME = 200  # Longer names of folders are cut, and end in a hash.
_NOT_THE_CONVERSATION = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")
_REFUSAL = "The user doesn't want to proceed"


def _edits(root: str) -> list[Edit]:
    hooks = standard_hooks("claude", "SessionStart", "SubagentStart", "UserPromptSubmit")
    hooks |= standard_hooks("claude", "PreToolUse", matcher="Bash|PowerShell", args=(ONLY_GUARDS,))
    hooks |= standard_hooks("claude", "PostToolUse", "PostToolUseFailure", matcher=_TOOLS)
    hooks |= standard_hooks("claude", "PreCompact", "Stop", "SessionEnd")
    settings = JsonEdit(".claude/settings.json", hooks=hooks, former_matcher=_FORMER_TOOLS)
    return [settings, JsonEdit(".mcp.json", STANDARD_SERVER)]


def _variant(payload: Row) -> ClientSpec | None:
    """Cursor and Copilot run these hooks too, and load other rules. A subagent loads fewer."""
    if "cursor_version" in payload:
        return clients.load("cursor")
    if "timestamp" in payload:
        return clients.load("copilot").for_payload(payload)
    if not payload.get("agent_id") and payload.get("hook_event_name") != "SubagentStart":
        return None
    if payload.get("agent_type") in _SUBAGENTS_WITH_RULES:
        return SPEC._replace(rules=SPEC.rules._replace(user_files=lambda root: ()))
    return SPEC._replace(rules=SPEC.rules.without_loading())


def _front_matter(globs: Sequence[str]) -> str:
    items = [f"  - {json.dumps(glob, ensure_ascii=False)}" for glob in globs]
    return "\n".join(["paths:", *items])


# Its own folder


def _home() -> str:
    return configured_path("CLAUDE_CONFIG_DIR", "~/.claude")


def _project_name(root: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", root)


def _memory_folder(main_worktree: str) -> str:
    return os.path.join(_home(), "projects", _project_name(main_worktree), "memory")


def _user_files(main_worktree: str) -> list[RuleFile]:
    files = [RuleFile(os.path.join(_home(), "CLAUDE.md"))]
    if not os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY"):
        notes = os.path.join(_memory_folder(main_worktree), "MEMORY.md")
        files.append(RuleFile(notes, max_bytes=_MEMORY_BYTES, max_lines=_MEMORY_LINES))
    return files


# Transcripts: a row for each message, with blocks of text, calls and results.


def _find(root: str) -> Iterator[FoundSession]:
    """Yield the sessions of all projects whose name begins as the root's does, since they may be its subfolders."""
    project = _project_name(root)
    for path in glob_in(_home(), f"projects/{project[:_MAX_PROJECT_NAME]}*/*.jsonl"):
        is_named_for_root = os.path.basename(os.path.dirname(path)) == project
        default_folder = root if is_named_for_root else ""
        yield FoundSession(path, partial(path_named_in, path, "cwd", default_folder))


def _recognises(row: Row) -> bool:
    """A session in which nothing was said has only the client's own notes."""
    return _is_message(row) or "leafUuid" in row or string(row, "type") == "file-history-snapshot"


def _is_message(row: Row) -> bool:
    return string(row, "type") in ("user", "assistant") and "message" in row


def _read(rows: Iterator[Row], recorder: Recorder) -> None:
    for row in rows:
        if any(row.get(flag) for flag in _NOT_THE_CONVERSATION):
            continue
        if _is_message(row):
            recorder.enter(string(row, "cwd"))
            read_blocks(row["type"], at(row, "message", "content") or string(row, "message"), recorder)
        elif string(row, "attachment", "commandMode") == "prompt":  # Typed while the agent was at work.
            recorder.say("user", prose(at(row, "attachment", "prompt")))


def read_blocks(role: str, content: object, recorder: Recorder) -> None:
    """Record the content of one message, which is a text or a list of blocks."""
    for block in as_list(content):
        kind = string(block, "type")
        if kind == "tool_use":
            recorder.call(string(block, "id"), string(block, "name"), at(block, "input"))
        elif kind == "tool_result":
            _read_result(block, recorder)
        else:
            recorder.say(role, prose(block))


def _read_result(block: object, recorder: Recorder) -> None:
    call_id = string(block, "tool_use_id")
    output = prose(at(block, "content"))
    failed = bool(at(block, "is_error"))
    if failed and output.startswith(_REFUSAL):  # The tool never ran, and the user's reason is a correction.
        _, _, reason = output.partition("the user said:")
        recorder.remove(call_id)
        recorder.say("user", reason)
    else:
        recorder.result(call_id, output, failed=failed)


SPEC: ClientSpec = ClientSpec(
    setup=ClientSetup(
        signs=(".claude", "CLAUDE.md"),
        programs=("claude",),
        edits=_edits,
        todo=("Approve the gitmem MCP server when Claude Code asks",),
    ),
    # Copilot runs these hooks too, and needs that key.
    hooks=Hooks(
        reply=reply_with_top_level_context,
        go_on=standard_reply,
        deny=deny_the_call,
        takes_context_before_tool=True,
        hides_stderr=True,
    ),
    variant=_variant,
    rules=Rules(
        files=(
            RuleFile("CLAUDE.md", "nested"),
            RuleFile("AGENTS.md", "nested", hidden_by="CLAUDE.md", doubtful=True),
            RuleFile("CLAUDE.local.md", "nested", personal=True),
            RuleFile(".claude/CLAUDE.md"),
            RuleFile(".claude/rules", suffix=".md"),
        ),
        follows_imports=True,
        user_files=_user_files,
        mcp_name="claude-code",
        memory_folder=_memory_folder,
    ),
    export=ExportFormat("CLAUDE.md", scoped=".claude/rules/gitmem-*.md", scoped_front_matter=_front_matter),
    transcripts=Transcripts(
        find=_find,
        format=JsonFormat(_recognises, _read),
        subagent_pattern=r'"isSidechain":\s*true',
        speaker_labels=("claude", "claude code"),
        injected_tags=(
            "system-reminder",
            "user-prompt-submit-hook",
            "session-start-hook",
            "command-name",
            "command-message",
            "command-args",
            "local-command-stdout",
            "local-command-stderr",
            "local-command-caveat",
            "bash-input",
            "bash-stdout",
            "bash-stderr",
            "task-notification",
            "teammate-message",
            "ide_selection",
            "ide_opened_file",
            "ide_diagnostics",
        ),
        injected_openings=(
            "This session is being continued from a previous conversation",
            "Caveat: The messages below were generated",
            r"\[Request interrupted by user",
            r"\w+(?::\w+)? hook (?:feedback|success|additional context):",  # As in "PostToolUse:Edit hook success:".
            r"Contents of \S+\.md \((?:project|user)",
        ),
        other_rule_files=("MEMORY.md",),
    ),
    headless=Headless(("claude", "-p", "--safe-mode", "--tools", "", "--no-session-persistence")),
)
