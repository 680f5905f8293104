"""The command line as a whole process: its output, its errors and its exit codes."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest

from tests.support.terminal import Terminal
from tests.support.world import CAPTURE, Clone


def on_terminal(repo, *args, env=None):
    return Terminal(repo, *args, env=env).finish()


def editor(text):
    return {"EDITOR": f"printf {shlex.quote(text)} >"}


def test_a_memory_in_json_has_the_documented_keys(solo):
    added = solo.json("add", "Zero is refused", "--kind", "gotcha", "--on", "pay.py::capture", "--tag", "t", cwd="src")
    solo.edit("src/pay.py", "<= 0", "< 0")
    shown = solo.json("show", added["id"][:8])
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", shown.pop("created"))
    evidence = shown["on"][0]
    assert "+        if amount < 0:" in evidence["diff"]
    assert evidence.pop("short_diff") == evidence.pop("diff")
    assert {"path": "src/pay.py", "line": 8, "text": "        if amount < 0:"} in evidence.pop("present")
    assert [evidence.pop(key) for key in ("left_out", "causes", "uncommitted", "went_to")] == [0, [], True, []]
    assert evidence.pop("deciding") == []
    assert shown == {
        "id": added["id"],
        "kind": "gotcha",
        "text": "Zero is refused",
        "why": None,
        "state": "stale",
        "on": [{"anchor": CAPTURE, "now": CAPTURE, "state": "changed", "path": "src/pay.py", "line": 7}],
        "about": [],
        "tags": ["t"],
        "author": "Dev <dev@example.com>",
        "via": "human",
        "updated": added["created"],
        "commit": solo.rev("HEAD"),
        "branch": "main",
        "private": False,
        "pinned": False,
        "outcome": None,
        "orphan": False,
        "conflicts": [],
        "duplicates": [],
        "unsigned": [],
        "key": None,
        "value": None,
        "link": None,
        "ranking": [],
        "basis": "cited",
        "doubt": "touched",
        "unchecked": False,
        "missing": [],
        "runners_up": [],
        "offered": [],
        "guarded": False,
        "withdrawn_from": None,
        "fix_commits": [],
        "guards": [],
        "violations": [],
        "violation_count": None,
        "candidates": [],
        "undone": None,
        "reverted_by": None,
        "first_author": "Dev <dev@example.com>",
    }


def test_the_json_of_everyday_commands_reports_what_they_did(alice):
    """tests/compatibility runs every command that has --json, and checks its keys. This checks values."""
    memory = alice.json("add", "-", stdin="From stdin\n")["id"]
    (alice.path.parent / "rows.jsonl").write_text('{"text": "From a file", "colour": 1}\n')
    bulk = alice.mem("add", "--jsonl", "../rows.jsonl", "--json")
    assert (json.loads(bulk.out)[0]["text"], bulk.err) == ("From a file", "warning: Ignored unknown keys: colour\n")
    assert [found["text"] for found in alice.json("list")] == ["From stdin", "From a file"]
    assert alice.json("search", "stdin")[0]["id"] == memory
    assert list(alice.json("context")) == ["text", "tokens", "memories", "recheck", "omitted"]
    assert alice.json("revise", memory, "Revised")["text"] == "Revised"
    assert alice.json("forget", memory)[0]["state"] == "retired"
    assert len(alice.json("list", "--all")) == 2
    assert alice.json("confirm", memory)[0]["state"] == "fresh"
    assert [event["action"] for event in alice.json("log")] == ["confirm", "forget", "revise", "add", "add"]
    assert alice.json("status")["counts"] == {"fresh": 2, "stale": 0, "elsewhere": 0, "retired": 0}
    assert alice.json("sync") == {"remote": "origin", "received": 0, "sent": 5, "proposals": 0}
    assert alice.json("config", "budget")["value"] == 2000
    assert alice.json("init")["changes"] == []
    assert alice.json("uninstall")["memories"] == 2


def test_show_explains_a_stale_memory_and_its_advice_works(solo):
    memory = solo.add("Zero is refused", on=[CAPTURE])
    solo.edit("src/pay.py", "<= 0", "< 0")
    assert solo.mem("list").out == (
        f"{memory[:8]}  stale  fact  on {CAPTURE}\n    Zero is refused\n  ! {CAPTURE} changed\n"
    )
    shown = solo.mem("show", memory).out
    assert "    @@ -7,4 +7,4 @@\n" in shown
    assert "    -        if amount <= 0:\n    +        if amount < 0:\n" in shown
    solo.run(*re.search(r"git mem confirm \w+", shown)[0].split())
    assert solo.state(memory) == "fresh"


def test_a_refusal_goes_to_stderr_exits_1_and_changes_nothing(solo):
    before = solo.refs()
    result = solo.mem("forget", "beef", check=False)
    assert (result.code, result.out) == (1, "")
    assert result.err == "error: No memory matches 'beef'\nhint: List them with: git mem list --all\n"
    assert solo.refs() == before


@pytest.mark.parametrize("args", [["frobnicate"], ["add", "x", "--kind", "y"], ["show"], ["add", "x", "--jsonl", "-"]])
def test_bad_usage_exits_2(solo, args):
    result = solo.mem(*args, check=False)
    assert (result.code, result.out) == (2, "")
    assert re.fullmatch(r"error: .+\nhint: Usage: git mem .+\nhint: See: git mem( \w+)? -h\n", result.err)


@pytest.mark.parametrize(
    ("args", "advice"),
    [
        (["help"], "Did you mean: git mem -h"),
        (["rm", "beef"], "Did you mean: git mem forget"),
        (["add", "Not", "quoted"], "Put the text in quotes"),
        (["context", "--budget", "0"], "'0' is not a whole number above 0"),
        (["search", "x", "--limit", "many"], "'many' is not a whole number above 0"),
        (["add", "--on"], "requires an argument"),
        ([], "Everyday commands:"),
    ],
)
def test_a_common_slip_is_told_what_to_do(solo, args, advice):
    result = solo.mem(*args, check=False)
    assert (result.code, advice in result.err) == (2, True)


def test_outside_a_repository_it_says_so(tmp_path):
    result = Clone(tmp_path).mem("list", check=False)
    assert (result.code, "git init" in result.err) == (1, True)


def test_without_an_identity_it_says_how_to_set_one(solo):
    solo.git("config", "--remove-section", "user")
    solo.git("config", "user.useConfigOnly", "true")
    result = solo.mem("add", "Known", check=False)
    assert (result.code, "git config --global user.name" in result.err) == (1, True)


def test_a_clone_that_skipped_init_works_and_says_so_once(world):
    clone = world.clone("plain", init=False)
    memory = clone.mem("add", "Known")
    for result in (
        memory,
        clone.mem("list"),
        clone.mem("show", memory.out[:8]),
        clone.mem("revise", memory.out[:8], "-", stdin="x"),
    ):
        assert result.err.count("git mem init") == 1


def test_a_bare_add_on_a_terminal_opens_the_editor(solo):
    assert on_terminal(solo, "add", "--kind", "note", env=editor("# Title\\n\\nBody"))[0] == 0
    (note,) = solo.api.memories()
    assert note.text == "# Title\n\nBody"
    assert on_terminal(solo, "revise", note.id, env={"EDITOR": "sed -i.bak s/Body/Edited/"})[0] == 0
    assert solo.texts() == ["# Title\n\nEdited"]
    code, printed = on_terminal(solo, "add", env={"EDITOR": "true"})
    assert (code, "the text is empty" in printed, len(solo.texts())) == (1, True, 1)


def test_text_from_the_editor_is_kept_when_it_is_refused(solo):
    code, printed = on_terminal(solo, "add", "--on", "nowhere.py", env=editor("Typed with care"))
    assert code == 1
    assert Path(re.search(r"saved in (\S+)", printed)[1]).read_text() == "Typed with care"


def test_colour_only_on_a_terminal_and_never_under_no_color(solo):
    solo.add("Known")
    assert "\x1b[" in on_terminal(solo, "list")[1]
    assert "\x1b[" not in on_terminal(solo, "list", env={"NO_COLOR": "1"})[1] + solo.mem("list").out


def test_settings_come_from_git_config_before_the_team_file(solo):
    solo.write({".gitmem.toml": "# Agreed by the team.\nreport = false\n"})
    solo.mem("config", "budget", "40", "--team")
    assert (solo.path / ".gitmem.toml").read_text() == "# Agreed by the team.\nreport = false\nbudget = 40\n"
    solo.add("A memory that is too long for a budget of forty tokens, together with its heading")
    assert solo.api.context().omitted == 1
    solo.mem("config", "budget", "500")
    assert (solo.mem("config", "budget").out, solo.api.context().omitted) == ("500\n", 0)
    solo.mem("config", "budget", "--unset")
    assert solo.api.settings("budget")[0].source == "team"


@pytest.mark.parametrize(
    ("file", "args", "message"),
    [
        ("", ["budget", "lots"], "budget must be a whole number above 0, not 'lots'"),
        ("", ["colour", "red"], "There is no setting 'colour'"),
        ("budget = ", [], ".gitmem.toml is not valid TOML"),
        ("budget = -1", [], "budget in .gitmem.toml must be"),
    ],
)
def test_bad_settings_are_named(solo, file, args, message):
    solo.write({".gitmem.toml": file})
    result = solo.mem("config", *args, check=False)
    assert (result.code, message in result.err) == (1, True)


def test_odd_file_names_work(solo):
    names = ["sp ace.py", "é[1].py", "-dash.py", 'quo"te.py', os.fsdecode(b"latin\xe9.py")]
    solo.git("switch", "-qc", "feature")
    solo.write({name: f"def value_{number}(): return 1\n" for number, name in enumerate(names)})
    memories = [solo.add("Known", on=[f"{name}::value_{number}"]) for number, name in enumerate(names)]
    solo.commit()
    solo.write({name: f"def value_{number}(): return 2\n" for number, name in enumerate(names)})
    assert [solo.state(memory) for memory in memories] == ["stale"] * len(names)
    assert solo.mem("list").out.count("changed") == len(solo.json("context")["recheck"]) == len(names)


def test_reading_text_from_a_terminal_says_how_to_end_it(solo):
    terminal = Terminal(solo, "add", "-")
    terminal.answer("Ctrl-D", "Typed\n\x04")
    assert (terminal.finish()[0], solo.texts()) == (0, ["Typed"])


def test_an_empty_answer_says_why(solo):
    assert solo.mem("export").err == "There is nothing to export\n"
    assert solo.mem("add", "--yes").err == "No new memory is waiting\n"
    solo.api.forget(solo.add("Known"))
    assert "git mem list --all" in solo.mem("list").err
    assert solo.mem("log", "--author", "nobody").err == "No record matches\n"


def test_adding_again_says_whether_anything_changed(solo):
    solo.mem("add", "Known")
    assert solo.mem("add", "Known").err.endswith("is now reinforced\n")
    assert solo.mem("add", "Known", "--kind", "gotcha").err.endswith("is now revised\n")


def test_purging_a_private_memory_asks_of_no_team_and_takes_no_answer_as_no(solo):
    terminal = Terminal(solo, "purge", solo.add("Mine", private=True))
    terminal.answer("Erase this for good? ", "\x04\x04")
    code, printed = terminal.finish()
    assert (code, "Nothing was erased" in printed, solo.texts()) == (1, True, ["Mine"])
