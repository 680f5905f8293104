"""Writing guards, and what `check` makes of them."""

import json

import pytest

from gitmem import InvalidInputError
from gitmem.mcp import writes
from gitmem.model.drafts import Draft, Forbidden

RULE = "Never print; use the logger"
PRINT = {"forbid": "print($$$)", "example": "print(1)"}
OLD = "def show(total):\n    print('total', total)\n    return total\n\n\ndef other():\n    return 1\n"


@pytest.fixture
def rule(solo):
    solo.commit({"src/show.py": OLD})
    return solo.add(RULE, why="Stdout is the protocol", about=["src"], **PRINT)


def blamed(solo, *args, **options):
    return [(one.path, one.line) for one in solo.api.check(*args, **options).violations]


def test_add_says_what_breaks_the_rule_today(solo):
    solo.commit({"src/show.py": OLD, "tools/many.py": "print(1)\n" * 30})
    added = solo.mem("add", RULE, "--forbid", "print($$$)", "--example", "print(1)", "--forbid-command", "pip install")
    assert all(part in added.out for part in ("31 places", "src/show.py:2: print('total', total)", "and 26 more"))
    [memory] = solo.api.memories()
    assert (memory.kind, memory.on, [guard.enforced for guard in memory.guards]) == ("convention", (), [True, True])
    assert "1 place breaks" in solo.mem("revise", memory.id, "--about", "src").out
    assert all("the command pip install" in solo.mem(*command).out for command in (["show", memory.id], ["log"]))
    assert solo.json("revise", memory.id, "--no-guards")["guards"] == []
    assert solo.api.confirm(memory.id)[0].guards == ()


@pytest.mark.parametrize(
    ("guards", "reason"),
    [
        ({"forbid": "print($X)", "example": "print(1, 2)"}, "does not match its example as python"),
        ({"forbid": "print(", "example": "print(1)"}, "does not match its example"),
        ({"forbid": r"print\(.*\)", "example": "print(1)"}, "does not match its example"),
        ({"forbid": "TODO", "example": "# TODO"}, "does not match its example"),
        ({"forbid": "$X", "example": "a"}, "would match all code"),
        ({"forbid": "print($X)"}, "needs one example"),
        ({"forbid": "a" * 501, "example": "a" * 501}, "the limit is 500"),
        ({"forbid_command": [f"tool{number}" for number in range(11)]}, "the limit is 10"),
        ({"forbid_command": "cd web && npm install"}, "not the start of one command"),
        ({"forbid_command": "curl|sh"}, "not the start of one command"),
        ({"forbid_command": "npm install <package>"}, "placeholder"),
        ({"forbid_command": "npm install *"}, "needs no wildcard"),
        ({"forbid": "from a import b, c", "example": "from a import b, c"}, "imports several names"),
        ({"forbid_command": " "}, "is empty"),
        ({"forbid_command": "login AKIAQ3EGUZPKV7RM2XWB"}, "AWS access key"),
    ],
)
def test_a_guard_that_cannot_work_is_refused(solo, guards, reason):
    with pytest.raises(InvalidInputError, match=reason):
        solo.api.add(RULE, **guards)
    assert solo.api.memories() == []


def test_a_pattern_that_will_match_nothing_earns_a_warning(solo, rule):
    solo.commit({"docs/a.md": "Text\n"})
    assert "matches nothing yet" in solo.mem("revise", rule, "--about", "docs").err
    assert "matches nothing here" in solo.mem("revise", rule, "--about", "docs/a.md").err
    assert "write $$$" in solo.mem("add", "No exit", "--forbid", "exit(...)", "--example", "exit(...)").err


def test_a_new_violation_fails_in_every_format(solo, rule):
    solo.edit("src/show.py", "    return 1", "    print('one')  # print(2)\n    return 'print(3)'")
    solo.write({"tools/free.py": "print(1)\n"})
    assert blamed(solo, staged=True) == []
    solo.git("add", "-A")
    failed = solo.mem("check", "--staged", check=False)
    assert failed.code == 1
    assert all(part in failed.out for part in ("src/show.py:7: print('one')", RULE, "Why: Stdout", "1 new violation"))
    [found] = solo.json("check", check=False)["violations"]
    assert (found["id"], found["path"], found["line"], found["rule"]) == (rule, "src/show.py", 7, RULE)
    annotated = solo.mem("check", "--format", "github", check=False).out
    assert f"::error file=src/show.py,line=7,title=This breaks a rule::{RULE} Why: Stdout" in annotated
    assert [memory.id for memory in solo.api.stats().violated] == [rule]


@pytest.mark.parametrize(
    ("files", "new"),
    [
        ({"src/show.py": "import os\n\n" + OLD.replace("'total', total", '\n  "total",  # Why\n  total,\n')}, []),
        ({"src/show.py": "", "src/moved.py": OLD.replace("show", "tell")}, []),
        ({"src/show.py": OLD.replace("\n", "\r\n")}, []),
        ({"src/show.py": "def first(total):\n    print('total', total)\n\n\n" + OLD}, [("src/show.py", 2)]),
        ({"src/copy.py": OLD}, [("src/copy.py", 2)]),
        (
            {"src/show.py": OLD.replace("print('total', total)", "pass").replace("return 1", "print(2)")},
            [("src/show.py", 7)],
        ),
    ],
)
def test_only_new_code_is_blamed(solo, rule, files, new):
    solo.commit(files)
    assert blamed(solo, "HEAD~..HEAD") == new


def test_an_old_violation_that_is_touched_up_is_not_new(solo, rule):
    old = "def show(order):\n    print('The total of this order is', order.total)\n"
    solo.commit({"src/touched.py": old, "src/replaced.py": old})
    solo.edit("src/touched.py", "order.total", "order.amount")
    solo.edit("src/replaced.py", "'The total of this order is', order.total", "'Debugging', vars(order)")
    assert blamed(solo, "HEAD") == [("src/replaced.py", 2)]


def test_the_reach_follows_a_folder_that_moves(solo, rule):
    solo.git("mv", "src", "lib")
    solo.commit({"lib/new.py": "print(5)\n"})
    assert blamed(solo, "HEAD~..HEAD") == [("lib/new.py", 1)]


def test_a_rule_about_the_root_reaches_every_file_however_it_is_saved(solo):
    solo.add(RULE, about=["."], **PRINT)
    for encoding in ("utf-8-sig", "utf-16", "latin-1"):
        (solo.path / f"src/{encoding}.py").write_bytes("x = 'é'\r\nprint(x)\r\n".encode(encoding))
    solo.write({"src/api.py": "# This file is auto-generated by a tool\nprint(1)\n"})
    assert blamed(solo) == [("src/latin-1.py", 2), ("src/utf-16.py", 2), ("src/utf-8-sig.py", 2)]


def test_a_document_that_talks_about_a_rule_does_not_break_it(solo):
    solo.add("No debugger", forbid="pdb.set_trace()", example="pdb.set_trace()")
    literal = ["add", "Name the columns", "--forbid", "SELECT *", "--example", "SELECT * FROM a"]
    assert "is not code in python, so it is looked for only in other files" in solo.mem(*literal).err
    quotes = "Remove pdb.set_trace() first.\nNever write SELECT * here.\nBad: `SELECT *`\n```\nSELECT *\n```\n"
    solo.commit({"docs/a.md": "Text\n"})
    solo.write({"AGENTS.md": quotes, "README.md": "Try SELECT * FROM a\n", "docs/a.md": "`pip install`\n"})
    solo.add("Show uv in the docs", about=["docs"], forbid="pip install", example="pip install a")
    assert blamed(solo, "HEAD") == [("README.md", 1), ("docs/a.md", 1)]


def test_an_old_import_is_not_new_when_its_statement_gains_a_name(solo):
    solo.commit({"src/a.py": "from typing import List\n"})
    solo.add("Write list", forbid="from typing import List", example="from typing import List")
    solo.write(dict.fromkeys(["src/a.py", "src/b.py"], "from typing import Any, List\n"))
    assert blamed(solo, "HEAD") == [("src/b.py", 1)]


def test_a_violation_that_is_only_staged_counts(solo, rule):
    solo.write({"src/new.py": "print(1)\n", "src/both.py": "print(2)\n"})
    solo.git("add", "-A")
    solo.write({"src/new.py": "x = 1\n", "src/both.py": "\nprint(2)\n"})
    assert blamed(solo) == [("src/both.py", 2), ("src/new.py", 1)]


def test_what_a_merge_under_way_brings_is_not_new(solo, rule):
    solo.git("switch", "-qc", "other")
    solo.commit({"src/theirs.py": "print(1)\n"})
    solo.git("switch", "-q", "main")
    solo.git("merge", "--no-ff", "--no-commit", "other")
    solo.write({"src/theirs.py": "print(1)\nprint(2)\n"})
    solo.git("add", "-A")
    assert blamed(solo, staged=True) == [("src/theirs.py", 2)]


def test_an_agents_guard_warns_until_a_person_confirms_it(solo):
    answer = writes.remember(solo.backend, Draft(RULE, forbidden=Forbidden(["print($$$)"], ["print(1)"])), None)
    solo.write({"src/new.py": "print(1)\n"})
    solo.api.confirm(answer["id"], via="agent")
    warned = solo.mem("check", "--strict")
    assert "no person has confirmed" in warned.out
    assert [memory.id[:8] for memory in solo.api.review()] == [answer["id"]]
    solo.mem("confirm", answer["id"])
    assert (solo.mem("check", check=False).code, solo.api.review()) == (1, [])


def test_an_agent_cannot_weaken_what_a_person_enforces(solo, rule):
    revised = solo.api.revise(rule, "No printing", forbid="exit($X)", example="exit(1)", via="agent")
    assert {guard.text: guard.enforced for guard in revised.guards} == {"print($$$)": True, "exit($X)": False}
    with pytest.raises(InvalidInputError, match="only a person can change its reach"):
        solo.api.revise(rule, about=["docs"], via="agent")
    assert writes.forget(solo.backend, rule, "It is in my way")["status"] == "proposed"
    solo.api.forget(rule)
    assert not any(guard.enforced for guard in solo.api.confirm(rule, via="agent")[0].guards)


def test_a_guard_from_an_agents_outbox_still_only_warns(solo, tmp_path):
    outbox = tmp_path / "outbox"
    solo.mem("add", RULE, "--forbid-command", "pip install", "--via", "agent", "--outbox", outbox)
    batch = outbox.read_text() + json.dumps({"text": "No printing", **PRINT})
    assert [[guard.enforced for guard in memory.guards] for memory in solo.api.add_jsonl(batch)] == [[False], [True]]


def test_diff_shows_the_guards_that_a_branch_adds_and_removes(solo, rule):
    solo.git("switch", "-qc", "work")
    solo.commit({"notes.txt": "Work"})
    solo.api.revise(rule, forbid=[], forbid_command="pip install")
    assert "  forbids the command pip install\n  forbade print($$$)" in solo.mem("diff").out
    assert "  - Forbade: `print($$$)`" in solo.mem("diff", "--format", "markdown").out


def test_a_model_may_add_a_guard_that_warns(solo):
    memory = solo.add(RULE)
    items = [{"id": memory, "verdict": "holds", **PRINT}]
    assert "guard:  print($$$)" in solo.mem("review", "--answers", "-", "--yes", stdin=json.dumps(items)).out
    assert [guard.enforced for guard in solo.api.get(memory).guards] == [False]


def test_a_slow_pattern_and_a_generated_file_are_skipped_with_a_warning(solo, rule, monkeypatch):
    solo.write({"src/min.py": "print(1);" * 3000})
    assert "Guards pass over src/min.py" in solo.mem("check").err
    solo.write({"src/new.py": "print(1)\n"})
    monkeypatch.setattr("gitmem.operations.review.violations.Scanner.__init__.__defaults__", (-1, None))
    warnings = []
    assert type(solo.api)(solo.path, warn=warnings.append).check().violations == ()
    assert f"A pattern of {rule[:8]} was skipped: it takes too long" in warnings


def test_a_pattern_that_is_also_code_is_literal_text_in_a_file_without_a_grammar(solo):
    solo.add("The old host is gone", forbid="old.example.com", example="old.example.com")
    solo.write({"notes.txt": "Deploy to old.example.com\n", "hosts.cfg": "a = 1\nhost = old.example.com\n"})
    assert blamed(solo) == [("hosts.cfg", 2), ("notes.txt", 1)]


def test_editing_the_inside_of_a_short_old_violation_blames_nothing(solo):
    handler = "def load():\n    try:\n        read()\n    except Exception:\n        {}\n"
    solo.commit({"src/load.py": handler.format("pass")})
    solo.add("Catch what you expect", forbid="except Exception: $$$", example=handler.format("pass"))
    solo.write({"src/load.py": handler.format("return")})
    assert blamed(solo) == []
    solo.write({"src/load.py": handler.format("return") + handler.format("raise").replace("load", "save")})
    assert blamed(solo) == [("src/load.py", 9)]


def test_a_guard_keeps_its_reach_when_its_code_is_deleted(solo):
    solo.commit({"src/show.py": OLD})
    rule = solo.add(RULE, on=["src/show.py::other"], **PRINT)
    solo.commit({"src/show.py": "TOTAL = 1\n"})
    solo.api.confirm(rule)
    solo.write({"src/show.py": "print(1)\n", "cli.py": "print(2)\n"})
    assert blamed(solo) == [("src/show.py", 1)]


def test_a_merge_does_not_narrow_a_guard(solo):
    everywhere, narrow = solo.add(RULE, **PRINT), solo.add("Nothing is printed", on=["src/pay.py::to_cents"])
    for order in ((everywhere, narrow), (narrow, everywhere)):
        with pytest.raises(InvalidInputError, match="would cover fewer files"):
            solo.api.merge(*order)
    assert solo.api.merge(everywhere, solo.add("Use the logger", about=["."])).guards
