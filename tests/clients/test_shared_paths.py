"""Hooks, transcripts, import, export and setup read the same input in the same way."""

import json
import re
import shutil

import pytest

from gitmem.agents.respond import respond
from gitmem.learn.transcripts.reading import read
from tests.support.world import Clone

RULE = "Zero amounts are refused"
CAPTURE = "src/pay.py::Gateway.capture"


def hook(clone, event, **fields):
    payload = {"cwd": str(clone.path), "hook_event_name": event, **fields}
    return respond("claude", [], json.dumps(payload).encode())


@pytest.mark.parametrize(
    ("tool", "arguments", "role"),
    [
        ("shell", {"command": ["bash", "-lc", "cat src/pay.py"]}, "read"),
        ("str_replace_editor", {"command": "view", "path": "src/pay.py"}, "read"),
        ("str_replace_editor", {"command": "str_replace", "path": "src/pay.py", "new_str": "x"}, "edit"),
        ("apply_patch", {"patch": "*** Begin Patch\n*** Update File: src/pay.py\n+x"}, "edit"),
    ],
)
def test_a_hook_and_a_transcript_agree_on_a_tool_call(solo, tmp_path, tool, arguments, role):
    solo.add(RULE, on=[CAPTURE])
    solo.edit("src/pay.py", "<= 0", "< 0")
    reply = hook(solo, "PostToolUse", tool_name=tool, tool_input=arguments)
    assert RULE in reply
    assert ("Your edit may be the cause" in reply) == (role == "edit")

    call = {"type": "tool_use", "id": "1", "name": tool, "input": arguments}
    transcript = tmp_path / "session.jsonl"
    transcript.write_text(json.dumps({"type": "assistant", "message": {"content": [call]}}))
    (turn,) = read(str(transcript), str(solo.path), pytest.fail).turns
    assert (turn.role, turn.paths) == (role, ("src/pay.py",))


def test_a_clients_own_notes_are_not_repeated_in_a_linked_worktree(solo, tmp_path):
    project = re.sub(r"[^A-Za-z0-9]", "-", str(solo.path))
    solo.write({f"../home/.claude/projects/{project}/memory/MEMORY.md": "- Deploy only on weekdays\n"})
    solo.add("Use uv for everything")
    solo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Clone(tmp_path / "linked")
    linked.mem("import")
    assert "Deploy only on weekdays" in linked.texts()
    for worktree in (solo, linked):
        reply = hook(worktree, "SessionStart")
        assert "Use uv" in reply
        assert "weekdays" not in reply


def test_the_end_of_a_session_builds_no_index(solo):
    solo.add(RULE)
    state = solo.path / ".git/gitmem"
    shutil.rmtree(state / "cache")
    assert hook(solo, "SessionEnd", transcript_path="/nowhere.jsonl") == ""
    assert len(list((state / "inbox/sessions").iterdir())) == 1
    assert not (state / "cache").exists()


def test_an_export_leaves_out_what_the_client_loads_but_not_what_is_personal(solo):
    solo.add(RULE)
    solo.add("Use uv for everything")
    solo.write({"GEMINI.md": f"{RULE}\n", "CLAUDE.local.md": "Use uv for everything\n"})
    assert RULE not in solo.mem("export", "--format", "copilot").out
    assert "Use uv" in solo.mem("export", "--format", "claude").out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "utf-32-be", "latin-1"])
def test_import_export_and_setup_accept_the_same_encodings(solo, encoding):
    solo.add(RULE)
    originals = {"CLAUDE.md": "The café opens at nine\n".encode(encoding), ".mcp.json": '{"é": 1}\n'.encode(encoding)}
    solo.write(originals)
    commands = [("import", "CLAUDE.md"), ("export", "--format", "claude", "--write"), ("setup", "claude")]
    results = [solo.mem(*command, check=False) for command in commands]
    if encoding == "latin-1":
        assert all(result.code and "line 1: this is not UTF-8 text" in result.err for result in results)
    else:
        assert [result.code for result in results] == [0, 0, 0]
        assert RULE in (solo.path / "CLAUDE.md").read_text(encoding=encoding)
        assert "gitmem" in (solo.path / ".mcp.json").read_text(encoding=encoding)
        solo.mem("export", "--format", "claude", "--remove")
        solo.mem("setup", "claude", "--remove")
    assert {name: (solo.path / name).read_bytes() for name in originals} == originals
