"""Imports stay light, since they are most of what a hook or a short command costs."""

import json
import re

import pytest

from tests.support.world import CENTS

HEAVY = {"mcp", "pathspec", "pygit2", "rich", "tree_sitter", "yaml"}


def imported(repo, *args, **options):
    """What the second, warm run of a command imports, beyond what Python starts with."""

    def names(result):
        return set(re.findall(r"(?m)^import time:.*\| +(\w+)", result.err))

    watched = {"PYTHONPROFILEIMPORTTIME": "1"}
    repo.mem(*args, **options)
    bare = repo.run("python", "-c", "pass", env=watched)
    result = repo.mem(*args, env=watched, **options)
    assert "gitmem" in names(result)
    return result.out, names(result) - names(bare)


@pytest.mark.parametrize(
    "event",
    [
        {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "src/pay.py"}},
        {"hook_event_name": "UserPromptSubmit", "prompt": "Why does to_cents round halves?"},
    ],
)
def test_a_warm_hook_loads_nothing_heavy(solo, event):
    solo.add("to_cents rounds halves to even", on=[CENTS])
    out, modules = imported(solo, "hook", "claude", stdin=json.dumps(event))
    assert "rounds halves" in out
    assert modules & {*HEAVY, "click", "dataclasses"} == set()


@pytest.mark.parametrize("command", [("search", "halves"), ("context", "--path", "src/pay.py")])
def test_a_warm_read_loads_nothing_heavy(solo, command):
    solo.add("to_cents rounds halves to even", on=[CENTS])
    out, modules = imported(solo, *command)
    assert "rounds halves" in out
    assert modules & HEAVY == set()


def test_a_read_stays_light_once_it_has_seen_an_uncommitted_edit(solo):
    solo.add("Known", on=[CENTS])
    solo.edit("src/pay.py", "RETRIES = 3", "RETRIES = 4")
    out, modules = imported(solo, "context", "known")
    assert "Known" in out
    assert modules & HEAVY == set()


@pytest.mark.parametrize(
    ("name", "tool", "given"),
    [("PreToolUse", "Bash", {"command": "npm test"}), ("PostToolUse", "Edit", {"file_path": "src/pay.py"})],
)
def test_a_hook_loads_no_parser_for_guards_that_do_not_apply(solo, name, tool, given):
    solo.add("Never print", forbid="print($$$)", example="print(1)", forbid_command="npm install")
    event = {"hook_event_name": name, "tool_name": tool, "tool_input": given}
    _, modules = imported(solo, "hook", "claude", stdin=json.dumps(event))
    assert modules & {*HEAVY, "ast_grep_py", "dataclasses"} == set()
