"""Cursor."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial

from gitmem.clients.rows import Row, at, objects, prose, string
from gitmem.clients.settings import HOOK_SECONDS, SERVER_NAME, STANDARD_SERVER, Edit, JsonEdit, JsonValues, hook_command
from gitmem.clients.spec import ONLY_GUARDS, ClientSetup, ClientSpec, ExportFormat, Hooks, Reply, RuleFile, Rules
from gitmem.clients.transcripts import FoundSession, JsonFormat, Recorder, Transcripts, glob_in

_EVENTS = (
    "sessionStart",
    "beforeSubmitPrompt",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
    "stop",
    "sessionEnd",
)
# Cursor may start a server in the home folder, whatever its `cwd` says.
_SERVER: JsonValues = {
    ("mcpServers", SERVER_NAME): {"command": "git", "args": ["-C", "${workspaceFolder}", "mem", "mcp"]}
}


def _edits(root: str) -> list[Edit]:
    handler = {"command": hook_command("cursor"), "timeout": HOOK_SECONDS}
    hooks: JsonValues = {
        **{("hooks", event): handler for event in _EVENTS},
        ("hooks", "beforeShellExecution"): {**handler, "command": hook_command("cursor", ONLY_GUARDS)},
    }
    return [
        JsonEdit(".cursor/hooks.json", hooks=hooks, seed={"version": 1}),
        JsonEdit(".cursor/mcp.json", _SERVER, former_members=STANDARD_SERVER),
    ]


def _deny(event_name: str, reason: str) -> Reply:
    return {"permission": "deny", "user_message": "A rule in gitmem forbids this command", "agent_message": reason}


def _reply(event_name: str, context: str) -> Reply:
    return {"continue": True, "additional_context": context}


def _front_matter(globs: Sequence[str]) -> str:
    return f"description: Project memory\nglobs: {','.join(globs)}\nalwaysApply: false"


# Transcripts: messages with a role, and blocks as in Claude Code. Any list of chat messages has that form too.


def _find(root: str) -> Iterator[FoundSession]:
    for project in glob_in(os.path.expanduser("~/.cursor/projects"), f"{_slug(root)}*"):
        folder = partial(_folder_with_slug, os.path.basename(project), root)
        for pattern in ("agent-transcripts/*/*.jsonl", "agent-transcripts/*.jsonl"):
            for path in glob_in(project, pattern):
                yield FoundSession(path, folder)


def _slug(folder: str) -> str:
    """Return Cursor's name for a folder: `home-ann-shop` for `/home/ann/shop`."""
    return re.sub(r"[^A-Za-z0-9]+", "-", folder).strip("-")


def _folder_with_slug(slug: str, folder: str) -> str:
    """Return the folder, at or below this one, that has this slug, or nothing."""
    if slug == _slug(folder):
        return folder
    for child in glob_in(folder, "*"):
        leads_there = f"{slug}-".startswith(f"{_slug(child)}-")
        if leads_there and not os.path.islink(child):
            found = _folder_with_slug(slug, child)
            if found:
                return found
    return ""


def _recognises(row: Row) -> bool:
    return string(row, "role") in ("user", "assistant")


def _read(rows: Iterator[Row], recorder: Recorder) -> None:
    from gitmem.clients.claude import read_blocks

    for row in filter(_recognises, rows):
        role = row["role"]
        content = at(row, "message", "content") or row.get("content")
        text = prose(content).replace("[REDACTED]", "")
        if role == "user" and "<user_query>" in text:  # All around it is the editor's own.
            _, _, from_query = text.rpartition("<user_query>")
            text, _, _ = from_query.partition("</user_query>")
        recorder.say(role, text)
        read_blocks(role, [block for block in objects(content) if "text" not in block], recorder)


SPEC = ClientSpec(
    setup=ClientSetup(
        signs=(".cursor", ".cursorrules"),
        programs=("cursor", "cursor-agent"),
        edits=_edits,
        todo=("Trust this workspace in Cursor, and enable the gitmem MCP server in its settings",),
    ),
    hooks=Hooks(
        reply=_reply,
        go_on=lambda event_name, request: {"followup_message": request},
        deny=_deny,
        events={"beforeShellExecution": "before-tool"},
    ),
    rules=Rules(
        files=(
            RuleFile("AGENTS.md", "nested"),
            RuleFile(".cursorrules"),
            RuleFile(".cursor/rules", suffix=".mdc", on_request=True),
        ),
        mcp_name="cursor",
    ),
    export=ExportFormat(
        ".cursor/rules/gitmem.mdc",
        front_matter="description: Project memory\nalwaysApply: true",
        scoped=".cursor/rules/gitmem-*.mdc",
        scoped_front_matter=_front_matter,
    ),
    transcripts=Transcripts(
        find=_find,
        format=JsonFormat(_recognises, _read, generic=True),
        speaker_labels=("cursor",),
        injected_tags=(
            "system_reminder",
            "attached_files",
            "additional_data",
            "user_info",
            "always_applied_workspace_rules",
            "user_rules",
            "cursor_rules_context",
        ),
    ),
)
