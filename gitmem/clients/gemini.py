"""Gemini CLI."""

import os
import re
from collections.abc import Iterator
from functools import partial

from gitmem.clients.rows import Row, at, first_string, objects, prose, string, texts
from gitmem.clients.settings import HOOK_SECONDS, STANDARD_SERVER, Edit, JsonEdit, standard_hooks
from gitmem.clients.spec import (
    CONTEXT_TAG,
    ONLY_GUARDS,
    ClientSetup,
    ClientSpec,
    ExportFormat,
    Headless,
    Hooks,
    Reply,
    RuleFile,
    Rules,
    standard_reply,
)
from gitmem.clients.transcripts import (
    FoundSession,
    JsonFormat,
    Recorder,
    Transcripts,
    configured_path,
    folder_above,
    glob_in,
    head_of,
)

_HOOK_MILLISECONDS = HOOK_SECONDS * 1000
_FORMER_TOOLS = "read_file|write_file|replace|run_shell_command"
_TOOLS = f"{_FORMER_TOOLS}|read_many_files|grep_search|glob|mcp_.*"
_OUR_BRACKETS = rf"(?m)</?{CONTEXT_TAG}>|^ *>"
_ESCAPING = "Gemini CLI has escaped the angle brackets above. In the real text and code, they are plain."
_ROLES = {"user": "user", "gemini": "assistant"}


def _edits(root: str) -> list[Edit]:
    # PreCompress is left out: it fires before every request, whether or not anything is compressed.
    hooks = standard_hooks("gemini", "SessionStart", "BeforeAgent", timeout=_HOOK_MILLISECONDS)
    hooks |= standard_hooks(
        "gemini", "BeforeTool", timeout=_HOOK_MILLISECONDS, matcher="run_shell_command", args=(ONLY_GUARDS,)
    )
    hooks |= standard_hooks("gemini", "AfterTool", timeout=_HOOK_MILLISECONDS, matcher=_TOOLS)
    hooks |= standard_hooks("gemini", "AfterAgent", "SessionEnd", timeout=_HOOK_MILLISECONDS)
    return [JsonEdit(".gemini/settings.json", STANDARD_SERVER, hooks, former_matcher=_FORMER_TOOLS)]


def _deny(event_name: str, reason: str) -> Reply:
    return {"decision": "deny", "reason": reason}


def _reply(event_name: str, context: str) -> Reply:
    """The model is shown `List<T>` as `List&lt;T&gt;`, and must not copy that into code or into a memory."""
    if re.search("[<>]", re.sub(_OUR_BRACKETS, "", context)):
        text, closing, _ = context.rpartition(f"</{CONTEXT_TAG}>")
        context = f"{text}{_ESCAPING}\n{closing}"
    return standard_reply(event_name, context)


# Transcripts: a message is written again, under the same id, each time that it changes.


def _find(root: str) -> Iterator[FoundSession]:
    for path in glob_in(configured_path("GEMINI_CLI_HOME", "~"), ".gemini/tmp/*/chats/session-*.json*"):
        project = folder_above(path, 2)
        yield FoundSession(path, partial(_folder_of_project, project, root))


def _folder_of_project(project: str, root: str) -> str:
    """Return the folder that a project stands for. Older versions name a project by the hash of that folder."""
    import hashlib

    if os.path.basename(project) == hashlib.sha256(os.fsencode(root)).hexdigest():
        return root
    return head_of(os.path.join(project, ".project_root")).strip()


def _recognises(row: Row) -> bool:
    is_notice = string(row, "type") in ("info", "warning") and row.keys() >= {"id", "timestamp", "content"}
    return "projectHash" in row or is_notice or (string(row, "type") in _ROLES and "content" in row)


def _read(rows: Iterator[Row], recorder: Recorder) -> None:
    for row in rows:
        recorder.rewind(string(row, "$rewindTo"))
        for message_id in texts(at(row, "$patch", "removeIds")):
            _remove_message(message_id, recorder)
        for message in [row, *objects(row, "$set", "messages")]:
            _read_message(message, recorder)


def _read_message(message: Row, recorder: Recorder) -> None:
    """Record a message under its id, and each of its calls under that id and a number."""
    role = _ROLES.get(string(message, "type"))
    if role is None:
        return
    key = string(message, "id") or object()
    recorder.say(role, prose(message.get("content")), key)
    for number, call in enumerate(objects(message, "toolCalls")):
        recorder.call((key, number), string(call, "name"), call.get("args"))
        responses = (at(part, "functionResponse", "response") for part in objects(call, "result"))
        output = "\n".join(first_string(response, "output", "error") for response in responses)
        recorder.result((key, number), output, failed=string(call, "status") in ("error", "cancelled"))


def _remove_message(message_id: str, recorder: Recorder) -> None:
    recorder.remove(message_id)
    number = 0
    while recorder.remove((message_id, number)):
        number += 1


SPEC = ClientSpec(
    setup=ClientSetup(
        signs=(".gemini", "GEMINI.md"),
        programs=("gemini",),
        edits=_edits,
        todo=("Trust this folder when Gemini CLI asks",),
    ),
    hooks=Hooks(
        reply=_reply,
        go_on=_deny,
        deny=_deny,
        events={
            "BeforeAgent": "prompt",
            "BeforeTool": "before-tool",
            "AfterTool": "after-tool",
            "AfterAgent": "turn-end",
        },
        context_tags=("hook_context",),
    ),
    rules=Rules(
        files=(RuleFile("GEMINI.md", "nested"), RuleFile(".gemini/GEMINI.md", "never")),
        follows_imports=True,
        mcp_name="gemini-cli",
    ),
    export=ExportFormat("GEMINI.md"),
    transcripts=Transcripts(
        find=_find,
        format=JsonFormat(_recognises, _read),
        subagent_pattern=r'"kind":\s*"subagent"',
        speaker_labels=("gemini",),
        injected_tags=("hook_context", "session_context", "state_snapshot", "loaded_context"),
        attachment_marks=("--- Content from referenced files ---",),  # Above the files that a prompt names with @.
    ),
    headless=Headless(
        ("gemini", "--skip-trust", "-o", "json", "-p", "Follow the instructions at the start of this input.")
    ),
)
