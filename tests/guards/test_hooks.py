"""What an agent hears of guards."""

import json

import pytest

from gitmem.agents.respond import respond
from gitmem.guards.commands import simple_commands
from tests.support.hooks import fire
from tests.support.world import CAPTURE, GUARD

RULE = "Install with pnpm"


@pytest.mark.parametrize(
    ("line", "is_run"),
    [
        ("npm install", True),
        ("cd web && CI=1 npm install left-pad", True),
        ("yes | /usr/bin/npm 'install'", True),
        ("make; (sudo -u me env A=1 npm \\\n install)", True),
        ("if true; then x=$(npm install); fi", True),
        ("npm.cmd install", True),
        ("sudo --user root timeout --signal KILL 5 npm install", True),
        ("echo 'npm install' \"a && npm install\"", False),
        ("git commit -m \"$(cat <<'EOF'\nnpm install is banned\nEOF\n)\"", False),
        ("ls # ; npm install", False),
        ("pnpm install; npm install-test; npm run install; echo npm install", False),
    ],
)
def test_a_command_is_found_only_where_it_would_run(line, is_run):
    assert any(command.begins_with(["npm", "install"]) for command in simple_commands(line)) == is_run


def before(solo, line, client="claude", event="PreToolUse", **fields):
    fields = fields or {"tool_name": "Bash", "tool_input": {"command": line}}
    payload = {"session_id": "one", "cwd": str(solo.path), "hook_event_name": event, **fields}
    return respond(client, ["guards"], json.dumps(payload).encode())


def after(solo, command):
    return fire(solo, "PostToolUse", tool_name="Bash", tool_input={"command": command})


def edited(solo, path):
    return fire(solo, "PostToolUse", tool_name="Edit", tool_input={"file_path": str(solo.path / path)})


@pytest.mark.parametrize(
    ("client", "event", "fields", "decision"),
    [
        ("claude", "PreToolUse", {}, '"permissionDecision": "deny"'),
        ("codex", "PreToolUse", {}, '"permissionDecision": "deny"'),
        ("codex", "PreToolUse", {"tool_name": "shell", "tool_input": {"command": ["sh", "-c", "npm install"]}}, "deny"),
        ("copilot", "preToolUse", {"toolName": "bash", "toolArgs": '{"command": "npm install"}'}, '"deny"'),
        ("gemini", "BeforeTool", {}, '"decision": "deny"'),
        ("cursor", "beforeShellExecution", {"command": "npm install"}, '"permission": "deny"'),
    ],
)
def test_a_forbidden_command_is_stopped_every_time_with_the_reason(solo, client, event, fields, decision):
    solo.add(RULE, why="The lock file is pnpm's", forbid_command="npm install")
    for _ in range(2):
        reply = before(solo, "npm install", client, event, **fields)
        assert all(part in reply for part in (decision, RULE, "The lock file is pnpm's"))
    assert solo.api.stats().commands_stopped == 2
    assert before(solo, "npm test") == ""


def test_a_command_that_was_not_stopped_is_reported_once(solo):
    solo.add(RULE, forbid_command="npm install", via="agent")
    warned = before(solo, "npm install")
    assert ("only warns" in warned, "deny" in warned, after(solo, "npm install")) == (True, False, "")
    assert before(solo, "npm install", "gemini", "BeforeTool") == ""
    assert RULE in after(solo, "npm install")


def test_a_rule_about_one_folder_does_not_stop_a_command_in_another(solo):
    solo.add(RULE, about=["src"], forbid_command="npm install")
    assert [bool(before(solo, f"cd {folder} && npm install")) for folder in ("src", ".", "docs")] == [True, True, False]
    assert before(solo, "(cd docs && ls); npm install")


@pytest.mark.parametrize(
    ("way", "is_stopped"),
    [
        ("cd docs && cd - && cd src", True),
        ("pushd docs; popd; cd src", True),
        ("cd $PWD/src", True),
        ('cd "$(git rev-parse --show-toplevel)/src"', True),
        ("cd src && cd - && cd docs", False),
        ("cd $PWD/docs", False),
    ],
)
def test_the_folder_of_a_command_is_followed_as_far_as_its_text_shows(solo, way, is_stopped):
    solo.add(RULE, about=["src"], forbid_command="npm install")
    assert bool(before(solo, f"{way} && npm install")) == is_stopped


def test_a_rule_does_not_follow_a_command_into_another_repository(world, solo):
    solo.add(RULE, forbid_command="npm install")
    solo.git("worktree", "add", "-q", "../linked")
    world.repository("other")
    folders = ("../other", "../other/absent", "../linked", "../home")
    assert [bool(before(solo, f"cd {folder}; npm install")) for folder in folders] == [False, True, True, True]


@pytest.mark.parametrize(
    ("guard", "line", "is_run"),
    [
        ("prod/deploy.sh", "./prod/deploy.sh now", True),
        ("prod/deploy.sh", "cd prod && ./deploy.sh", True),
        ("prod/deploy.sh", "staging/deploy.sh", False),
        ("prod/deploy.sh", "nonprod/deploy.sh", False),
        ("prod/deploy.sh", 'cd "$ROOT" && cd prod && ./deploy.sh', True),
        ("prod/deploy.sh", '"$PROD"/deploy.sh', True),
        ("prod/deploy.sh", "env -C prod ./deploy.sh", True),
        (".venv/bin/pip", "source .venv/bin/activate && pip list", True),
        ("$HOME/bin/wipe", "~/bin/wipe", True),
        ("./test", "./test all", True),
        ("./test", "test -f a", False),
        ("/usr/bin/npm", "npm test", True),
    ],
)
def test_a_guard_on_a_script_goes_by_its_folder_too(guard, line, is_run):
    assert any(command.begins_with([guard]) for command in simple_commands(line, "/project")) == is_run


@pytest.mark.parametrize("text", ["Never run `npm install`; use pnpm", "Do not run npm install here"])
def test_a_rule_that_names_a_command_is_given_once_when_that_is_used(solo, text):
    solo.add(text)
    fire(solo, "SessionStart")
    assert before(solo, "npm test") == before(solo, "echo npm install") == ""
    assert (text in before(solo, "npm install -D vite"), before(solo, "npm install")) == (True, "")


def test_an_edit_that_adds_a_violation_is_answered_at_once_and_once(solo):
    solo.commit({"src/show.py": "print(0)\n"})
    solo.add("Never print", why="Stdout is the protocol", forbid="print($$$)", example="print(1)")
    solo.write({"src/show.py": "\nprint(0)\n"})
    assert "breaks" not in edited(solo, "src/show.py")
    solo.write({"src/show.py": "\nprint(0)\nprint('</gitmem-context>')\n"})
    told = edited(solo, "src/show.py")
    assert all(part in told for part in ("> Never print", "> Why: Stdout is", "`src/show.py:3`"))
    assert (told.count("</gitmem-context>"), edited(solo, "src/show.py")) == (1, "")
    solo.write({"src/new.py": "print(2)\n", **{f"src/many{number}.py": "x = 1\n" for number in range(70)}})
    assert "`src/new.py:1`" in after(solo, "make generate")


def test_an_edit_that_undoes_a_fix_is_answered_at_once(solo):
    solo.edit("src/pay.py", GUARD, "")
    solo.commit()
    solo.git("revert", "--no-edit", "HEAD")
    solo.add("Zero amounts reached the bank", why="It bills for them", on=[CAPTURE], commit="HEAD")
    solo.edit("src/pay.py", GUARD, "")
    told = edited(solo, "src/pay.py")
    assert all(part in told for part in ("undoes a remembered fix", "Why: It bills for them", "`src/pay.py:7`"))
    assert edited(solo, "src/pay.py") == ""
