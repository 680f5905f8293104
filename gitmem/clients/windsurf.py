"""Windsurf. The editor has two agents: Devin Local takes context from hooks, and Cascade's only name a transcript."""

import os
from collections.abc import Iterator
from functools import partial

from gitmem.clients.rows import Row, at, string
from gitmem.clients.settings import (
    STANDARD_SERVER,
    Edit,
    JsonEdit,
    JsonValues,
    existing_or,
    hook_command,
    standard_hooks,
)
from gitmem.clients.spec import ClientSetup, ClientSpec, ExportFormat, Hooks, RuleFile, Rules
from gitmem.clients.transcripts import FoundSession, JsonFormat, Recorder, Transcripts, glob_in, path_named_in

_CASCADE_RESPONDED = "post_cascade_response_with_transcript"
_STEPS = ("user_input", "planner_response", "view_file", "code_action", "run_command")


def _edits(root: str) -> list[Edit]:
    cascade_hooks: JsonValues = {("hooks", _CASCADE_RESPONDED): {"command": hook_command("windsurf")}}
    # Devin Local's file has the standard layout, without the `hooks` object around it.
    standard = standard_hooks("windsurf", "SessionStart", "UserPromptSubmit", "PostToolUse")
    local_hooks: JsonValues = {(event,): group for (_, event), group in standard.items()}
    return [
        JsonEdit(existing_or(root, ".devin/hooks.json", ".windsurf/hooks.json"), hooks=cascade_hooks),
        JsonEdit(".devin/hooks.v1.json", hooks=local_hooks),
        JsonEdit(".devin/mcp_config.json", STANDARD_SERVER),
    ]


# Transcripts: a row for each step, whose details are under the name of its type.


def _find(root: str) -> Iterator[FoundSession]:
    for path in glob_in(os.path.expanduser("~/.windsurf/transcripts"), "*.jsonl"):
        yield FoundSession(path, partial(_folder_of_session, path))


def _folder_of_session(transcript: str) -> str:
    """Return the folder of the first file that was opened, since a transcript does not say where it was held."""
    return os.path.dirname(path_named_in(transcript, "path"))


def _recognises(row: Row) -> bool:
    kind = string(row, "type")
    return kind in _STEPS and kind in row


def _read(rows: Iterator[Row], recorder: Recorder) -> None:
    for row in filter(_recognises, rows):
        kind = row["type"]
        step = row[kind]
        if kind == "user_input":
            recorder.say("user", string(step, "user_response"))
        elif kind == "planner_response":
            recorder.say("assistant", string(step, "response"))
        else:
            key = object()
            recorder.call(key, kind, step)
            failed = row.get("status") == "error" or bool(at(step, "exit_code"))
            recorder.result(key, string(step, "output"), failed=failed)


SPEC = ClientSpec(
    setup=ClientSetup(
        signs=(".windsurf", ".windsurfrules", ".devin"),
        programs=("windsurf",),
        edits=_edits,
        todo=("Cascade takes MCP servers from your own settings only. Add one there that runs: git mem mcp",),
        export="windsurf",
    ),
    hooks=Hooks(events={_CASCADE_RESPONDED: "end"}),
    rules=Rules(
        files=(
            RuleFile("AGENTS.md", "nested"),
            RuleFile(".windsurfrules"),
            RuleFile(".windsurf/rules", suffix=".md", on_request=True),
            RuleFile(".devin/rules", suffix=".md", on_request=True),
        ),
        mcp_name="windsurf",
    ),
    export=ExportFormat(
        ".windsurf/rules/gitmem.md",
        front_matter="trigger: always_on",
        scoped=".windsurf/rules/gitmem-*.md",
        scoped_front_matter=lambda globs: f"trigger: glob\nglobs: {','.join(globs)}",
        max_characters=11_500,  # Cascade allows 12,000, and the front matter comes on top.
    ),
    transcripts=Transcripts(find=_find, format=JsonFormat(_recognises, _read)),
)
