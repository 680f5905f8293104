"""A memory is left out only if the client is sure to have loaded it, and each client is answered in its own way."""

import json
import re

import pytest

from gitmem.agents.respond import respond
from tests.support.world import CAPTURE

RULE = "Zero amounts are refused"
READ = {"tool_name": "Read", "tool_input": {"file_path": "src/pay.py"}}
CAT = {"tool_name": "Bash", "tool_input": {"command": "cat src/pay.py"}}


def answer(clone, client, **fields):
    payload = {"cwd": str(clone.path), "hook_event_name": "PostToolUse", **fields}
    return respond(client, [], json.dumps(payload).encode())


def headed(front_matter):
    return f"---\n{front_matter}\n---\n{RULE}\n"


# The client, a rule file and its text, the event, and whether the client has loaded the rule by then.
CASES = [
    ("claude", "CLAUDE.md", RULE, READ, True),
    ("claude", "CLAUDE.md", RULE, {**READ, "agent_id": "1", "agent_type": "general-purpose"}, True),
    ("claude", "CLAUDE.md", RULE, {**READ, "agent_id": "1", "agent_type": "Explore"}, False),
    ("claude", "CLAUDE.md", RULE, {**READ, "cursor_version": "3"}, False),
    ("claude", "CLAUDE.local.md", RULE, {**READ, "timestamp": 1}, False),
    ("claude", "AGENTS.md", RULE, READ, False),
    ("claude", "src/CLAUDE.md", RULE, READ, True),
    ("claude", "src/CLAUDE.md", RULE, CAT, False),
    ("claude", ".claude/rules/a.md", RULE, CAT, True),
    ("claude", ".claude/rules/a.md", headed('paths:\n  - "src/**"'), READ, True),
    ("claude", ".claude/rules/a.md", headed('paths:\n  - "docs/**"'), READ, False),
    ("cursor", ".cursor/rules/a.mdc", headed("alwaysApply: true"), CAT, True),
    ("cursor", ".cursor/rules/a.mdc", headed("globs: *.py\nalwaysApply: false"), READ, True),
    ("cursor", ".cursor/rules/a.mdc", headed("globs:\nalwaysApply: false"), READ, False),
    ("windsurf", ".windsurf/rules/a.md", headed("trigger: manual\nglobs: *.py"), READ, False),
    ("copilot", ".github/instructions/a.instructions.md", headed('applyTo: "**"'), READ, True),
    ("copilot", ".github/instructions/a.instructions.md", RULE, READ, False),
    ("codex", "AGENTS.md", RULE, CAT, True),
    ("codex", "AGENTS.md", "filler\n" * 5_000 + RULE, CAT, False),
]


def test_a_rule_is_withheld_only_where_the_client_has_loaded_it(solo):
    solo.add(RULE, on=[CAPTURE])
    wrong = []
    for client, name, text, event, loaded in CASES:
        solo.write({name: text})
        if (RULE in answer(solo, client, **event)) == loaded:
            wrong.append((client, name, text[:50], event))
        (solo.path / name).unlink()
    assert wrong == []


@pytest.mark.parametrize(("lines_above", "loaded"), [(199, True), (200, False)])
def test_only_the_top_of_claudes_notes_is_loaded(solo, lines_above, loaded):
    solo.add(RULE, on=[CAPTURE])
    project = re.sub(r"[^A-Za-z0-9]", "-", str(solo.path))
    solo.write({f"../home/.claude/projects/{project}/memory/MEMORY.md": "note\n" * lines_above + RULE})
    assert (RULE in answer(solo, "claude", **READ)) != loaded


def test_cursor_gets_its_own_reply_from_claudes_hook_and_gemini_a_word_on_escaping(solo):
    solo.add(RULE, on=[CAPTURE])
    assert RULE in json.loads(answer(solo, "claude", **READ, cursor_version="3"))["additional_context"]
    assert "escaped" not in answer(solo, "gemini", **READ)
    solo.add("Returns a List<Cents>", about=["src/pay.py"])
    assert "escaped" in answer(solo, "gemini", **READ)


def test_claude_code_is_given_a_failure_to_show_since_it_hides_stderr(solo):
    solo.add(RULE, kind="convention")
    solo.write({".gitmem.toml": "budget = "})
    done = solo.mem("hook", "claude", stdin=json.dumps({"hook_event_name": "SessionStart", "session_id": "s"}))
    assert ".gitmem.toml" in done.err
    assert json.loads(done.out) == {"systemMessage": done.err.strip()}
