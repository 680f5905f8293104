"""Hooks see the files that an agent read, found or changed, however its client says so."""

import json

import pytest

from gitmem.agents import events
from gitmem.clients.spec import Hooks
from tests.support.hooks import fire
from tests.support.world import CAPTURE, CENTS

ZERO = "Zero amounts are refused"
BLAME = "Your edit may be the cause"


def event_for(cwd, tool, arguments, result=None):
    payload = {"cwd": str(cwd), "tool_name": tool, "tool_input": arguments, "tool_output": result}
    return events.parse(payload, "PostToolUse", Hooks())


def run(clone, command, **fields):
    return fire(clone, "PostToolUse", tool_name="Bash", tool_input={"command": command}, **fields)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/pay.py").touch()
    return tmp_path


@pytest.mark.parametrize(
    ("tool", "arguments", "writes"),
    [
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "a.py"}, {"filePath": "src/pay.py"}]}, True),
        ("editFiles", {"files": ["a.py", "src/pay.py"]}, True),
        ("shell", {"command": ["apply_patch", "*** Begin Patch\n*** Update File: pay.py"], "workdir": "src"}, True),
        ("Bash", {"command": "cd src && apply_patch <<E\n*** Begin Patch\n*** Update File: pay.py\nE"}, True),
        ("read_many_files", {"include": ["src/pay.py"]}, False),
        ("PowerShell", {"command": "Set-Location .\\src; Get-Content .\\pay.py"}, False),
        ("Bash", {"command": "cd src && cat pay.py"}, False),
        ("Bash", {"command": "cd docs || exit; cd ../src\ncat 'pay.py' 2>&1 | head"}, False),
        ("Bash", {"command": "(cd docs && ls); cat src/pay.py"}, False),
        ("Bash", {"command": "sh -c 'cd src; cat pay.py'"}, False),
        ("Bash", {"command": 'if true; then cd "$PWD/src"; cat *.py; fi'}, False),
        ("Bash", {"command": "LANG=C timeout 5 bash -c '{ cd src; cat {pay,tax}.py; }'"}, False),
        ("Bash", {"command": "git -C src diff pay.py"}, False),
        ("Bash", {"command": "git -C docs log; git show HEAD:src/pay.py"}, False),
        ("Bash", {"command": "pytest src/pay.py::test_fee"}, False),
        ("run_shell_command", {"command": "cat pay.py", "dir_path": "src"}, False),
        ("bash", {"command": "cd ../src; cat pay.py", "workdir": "docs"}, False),
        ("shell", {"command": ["grep", "-c", "it's", "src/pay.py", "a.py"]}, False),
        ("shell", {"command": ["pwsh.exe", "-NoProfile", "-Command", "cd src; gc pay.py"]}, False),
    ],
)
def test_a_file_is_seen_however_it_is_named(folder, tool, arguments, writes):
    event = event_for(folder, tool, arguments)
    assert ("src/pay.py" in event.paths, "pay.py" in event.paths, event.writes) == (True, False, writes)


def test_lines_follow_a_cd_whether_the_client_reports_the_folder_before_or_after(folder):
    arguments = {"command": "cd src && sed -n 3,9p pay.py"}
    assert ("src/pay.py", (3, 9)) in event_for(folder, "Bash", arguments).parts
    assert ("pay.py", (3, 9)) in event_for(folder / "src", "Bash", arguments).parts


@pytest.mark.parametrize(
    ("tool", "arguments", "result", "found"),
    [
        ("Glob", {"pattern": "*.py"}, {"filenames": ["src/pay.py", "gone.py"]}, ["src/pay.py"]),
        ("Grep", {"path": "src"}, {"content": "src/pay.py:3:x\nsrc/pay.py:4:y"}, ["src/pay.py"]),
        ("Grep", {"pattern": "x"}, json.dumps({"output": "src/pay.py"}), ["src/pay.py"]),
        ("grep_search", {"dir_path": "src"}, "Found 1 match\n---\nFile: pay.py\nL3: x", ["src/pay.py"]),
        ("grep_search", {"query": "x"}, '<match path="src/pay.py" line=3>', ["src/pay.py"]),
        ("Bash", {"command": "cd src; git grep -n x | head"}, "pay.py:3:x", ["src/pay.py"]),
        ("Bash", {"command": "git -C src grep -n x"}, "pay.py:3:x", ["src/pay.py"]),
        ("Bash", {"command": "git --no-pager -C src grep -n x"}, "pay.py:3:x", ["src/pay.py"]),
        ("Bash", {"command": "grep -r --color=always x"}, "\x1b[35m\x1b[Ksrc/pay.py\x1b[m\x1b[K:x", ["src/pay.py"]),
        ("Bash", {"command": "git grep -n x"}, r'"src/p\141y.py":3:x', ["src/pay.py"]),
        ("Bash", {"command": "ls src/* | xargs grep -l x"}, "src/pay.py", ["src/pay.py"]),
        ("Bash", {"command": "cat list.txt"}, "src/pay.py", []),
    ],
)
def test_a_search_names_its_files_in_its_result(folder, tool, arguments, result, found):
    assert event_for(folder, tool, arguments, result).found == found


def test_only_commands_that_are_known_to_look_are_spared_the_search_for_changes(folder):
    looking = ["ls", "cd src && rg 'a|b > c' 2>/dev/null | head -3", "LANG=C git --no-pager diff 2>&1", "sed -n 1p a"]
    editing = ["make", "ls; ruff format", "echo >a", "sed -Ei s/a/b/ *", "find . -delete", "ls | xargs rm", "git stash"]
    suspected = [line for line in looking + editing if event_for(folder, "Bash", {"command": line}).may_edit]
    assert suspected == editing


def test_a_search_brings_the_memory_of_a_few_files_that_have_any(solo):
    names = [f"gen/f{number}.txt" for number in range(40)]
    solo.commit(dict.fromkeys(names, "x\n"))
    solo.api.add_jsonl("\n".join(json.dumps({"text": f"Made from {name}", "on": [name]}) for name in names[30:]))
    assert run(solo, "rg -l x", tool_response="\n".join(names)).count("Made from") == 5


def test_a_command_that_names_no_file_is_told_what_it_made_stale(solo):
    solo.add(ZERO, on=[CAPTURE])
    solo.add("Multiplies by a hundred", on=[CENTS])
    solo.add("Reconcile after touching the books", on=["src/ledger.py"])
    solo.edit("src/ledger.py", "len(book)", "None")
    solo.add("Deploys are manual", on=["docs/deploy.md"])
    fire(solo, "SessionStart")
    assert run(solo, "make test") == ""

    solo.edit("src/pay.py", "<= 0", "< 0")
    solo.commit()
    assert run(solo, "git status") == ""
    told = run(solo, "ruff check --fix . && git commit -am Fix")
    assert [text in told for text in (ZERO, BLAME, "Multiplies", "Reconcile")] == [True, True, False, False]
    assert run(solo, "make test") == ""

    (solo.path / "docs/deploy.md").unlink()
    assert "Deploys are manual" in run(solo, "make clean")


def test_where_no_start_was_heard_git_says_what_changed(solo):
    solo.add(ZERO, on=[CAPTURE])
    solo.edit("src/pay.py", "<= 0", "< 0")
    assert ZERO in run(solo, "ruff check --fix .")
