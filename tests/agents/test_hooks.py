"""What `git mem hook AGENT` tells an agent, and when."""

import fcntl
import json
import re
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from gitmem import Proposal
from tests.support.hooks import fire
from tests.support.world import CAPTURE, CENTS, PAY


class Session:
    def __init__(self, repo, client="claude", name="one"):
        self.repo, self.client, self.name = repo, client, name

    def fire(self, event, **fields):
        """The context that is added."""
        return fire(self.repo, event, session=self.name, client=self.client, **fields)

    def start(self, source="startup"):
        return self.fire("SessionStart", source=source)

    def prompt(self, text):
        return self.fire("UserPromptSubmit", prompt=text)

    def use(self, tool, path):
        return self.fire("PostToolUse", tool_name=tool, tool_input={"file_path": str(self.repo.path / path)})

    def shell(self, command, output=""):
        return self.fire(
            "PostToolUse", tool_name="Bash", tool_input={"command": command}, tool_response={"stdout": output}
        )


def quoted(context):
    return re.findall(r"(?m)^  > (.*)", context)


@pytest.fixture
def known(solo):
    solo.add("Use uv for everything", kind="convention")
    solo.add("Zero amounts are refused", on=[CAPTURE])
    solo.add("Reconcile after touching the books", about=["src/ledger.py"], kind="gotcha")
    return solo


def test_each_memory_arrives_at_its_moment_and_only_once(known):
    session = Session(known)
    assert quoted(session.start()) == ["Use uv for everything"]
    assert session.prompt("thanks, go on") == ""
    assert quoted(session.prompt("allow zero amounts")) == ["Zero amounts are refused"]
    assert quoted(session.use("Read", "src/ledger.py")) == ["Reconcile after touching the books"]
    assert session.use("Read", "src/pay.py") == session.prompt("zero amounts") == session.start("resume") == ""
    assert quoted(Session(known, name="two").prompt("look at src/ledger.py")) == [
        "Reconcile after touching the books",
        "Use uv for everything",
    ]


def test_after_compaction_it_is_all_said_again(known):
    session = Session(known)
    session.start()
    session.use("Read", "src/pay.py")
    assert quoted(session.start("compact")) == ["Use uv for everything"]
    assert quoted(session.use("Read", "src/pay.py")) == ["Zero amounts are refused"]
    assert session.fire("PreCompact") == ""
    assert quoted(session.prompt("go on")) == ["Use uv for everything"]


@pytest.mark.parametrize("how", ["Edit", "patch"])
def test_after_an_edit_it_names_what_went_stale(known, how):
    session = Session(known, "codex")
    assert quoted(session.shell("sed -n 1,20p src/pay.py|head")) == ["Zero amounts are refused"]
    known.edit("src/pay.py", "<= 0", "< 0")

    def edit():
        return session.use(how, "src/pay.py") if how == "Edit" else session.shell("*** Update File: src/pay.py\n@@")

    told = edit()
    assert quoted(told.partition("## Re-check")[2]) == ["Zero amounts are refused"]
    assert ("git mem confirm" in told, "Your edit may be the cause" in told, edit()) == (True, True, "")


@pytest.mark.parametrize(
    ("output", "found"),
    [
        ("running\nsqlite3.OperationalError: database is locked\n", ["Run the suite"]),
        ("\x1b[31mError: listen EADDRINUSE :::3000\x1b[0m", ["EADDRINUSE means"]),
        ("fatal: worker 17 ran out of shared memory at 0xdeadbeef", ["When worker 3"]),
        ("ValueError: the database name is wrong", []),
        ("12 passed; the suite ran against the database", []),
    ],
)
def test_a_remembered_error_brings_its_fix(solo, output, found):
    solo.add("Run the suite with -n0 if you see `database is locked`", kind="gotcha", about=["docs"])
    solo.add("EADDRINUSE means that the stub server was left running", kind="gotcha", about=["docs"])
    solo.add("When worker 3 ran out of shared memory, a ValueError hid it", kind="fix", about=["docs"])
    solo.add("The database is locked during backups", about=["docs"])
    told = quoted(Session(solo).shell("make test", output))
    assert [text[: len(start)] for text, start in zip(told, found, strict=True)] == found


def test_what_the_client_loads_itself_is_not_repeated_unless_it_went_stale(known):
    known.commit(
        {
            "CLAUDE.md": "# Rules\n@docs/rules.md\n",
            "docs/rules.md": "- Use **uv** for everything.\n- Zero amounts are refused\n",
        }
    )
    session = Session(known)
    assert quoted(session.start()) == []
    assert session.use("Read", "src/pay.py") == ""
    assert quoted(Session(known, "codex", "two").start()) == ["Use uv for everything"]
    known.edit("src/pay.py", "<= 0", "< 0")
    assert quoted(session.use("Edit", "src/pay.py")) == ["Zero amounts are refused"]


def test_it_stays_under_the_cap_and_keeps_the_rest_for_later(solo):
    solo.api.configure("budget", 50_000)
    solo.api.add_jsonl(
        "\n".join(json.dumps({"text": f"规则{n}：" + "必须先对账。" * 20, "kind": "convention"}) for n in range(100))
    )
    session = Session(solo)
    first = session.start()
    assert (6_000 < len(first.encode()) < 10_000, "more left out" in first) == (True, True)
    later = quoted(session.prompt("对账"))
    assert (bool(later), set(later) & set(quoted(first))) == (True, set())


def test_the_start_fetches_now_and_then(alice, bob):
    for text in ("First of the day", "Second of the day"):
        alice.add(text, kind="convention")
        alice.api.sync()
        assert quoted(Session(bob, name=text).start()) == ["First of the day"]


def test_the_start_says_what_waits_for_the_user(world):
    clone = world.clone("plain", init=False)
    clone.api.propose([Proposal(text="Use uv")])
    session = Session(clone)
    session.fire("SessionEnd", transcript_path="/nowhere.jsonl")
    told = session.start()
    assert ("has not run `git mem init`" in told, "1 proposal and 1 earlier session" in told) == (True, True)


READ = {"path": "src/ledger.py"}


@pytest.mark.parametrize(
    ("args", "payload", "keys"),
    [
        (
            ["claude"],
            {"hook_event_name": "PreToolUse", "tool_input": READ},
            ["hookSpecificOutput", "additionalContext"],
        ),
        (
            ["codex"],
            {"hook_event_name": "PostToolUse", "tool_input": {"command": "cat src/ledger.py"}},
            ["hookSpecificOutput"],
        ),
        (
            ["gemini"],
            {"hook_event_name": "AfterTool", "tool_input": {"file_path": "src/ledger.py"}},
            ["hookSpecificOutput"],
        ),
        (
            ["copilot", "postToolUse"],
            {"toolName": "view", "toolArgs": json.dumps(READ)},
            ["hookSpecificOutput", "additionalContext"],
        ),
        (["cursor"], {"hook_event_name": "postToolUse", "tool_input": READ}, ["continue", "additional_context"]),
    ],
)
def test_each_client_gets_its_own_shape(known, args, payload, keys):
    printed = known.mem("hook", *args, stdin=json.dumps(payload)).out
    assert (list(json.loads(printed)), "Reconcile after" in printed) == (keys, True)


@pytest.mark.parametrize(
    "stdin",
    [
        "",
        "not json",
        "[]",
        '{"hook_event_name": "Novel"}',
        '{"hook_event_name": "PreToolUse", "tool_input": 5, "cwd": 1}',
    ],
)
def test_bad_input_prints_nothing_and_exits_0(known, stdin):
    assert known.mem("hook", "claude", "--odd", stdin=stdin).out == ""


def test_it_is_silent_outside_a_repository_when_extracting_and_when_settings_are_broken(known):
    start = json.dumps({"hook_event_name": "SessionStart"})
    assert "Use uv" in known.mem("hook", "claude", stdin=start).out
    assert known.mem("hook", "claude", stdin=start, cwd="../home").out == ""
    assert known.mem("hook", "claude", stdin=start, env={"GITMEM_EXTRACTING": "1"}).out == ""
    known.write({".gitmem.toml": "budget = "})
    assert known.mem("hook", "claude", stdin=start).out == ""


def test_indexing_that_outlasts_a_hook_is_finished_in_the_background(known, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import signal, sys\n"
        "from gitmem.cache import ingest\n"
        "if 'hook' in sys.orig_argv:\n"
        "    steps, ingest._BATCH = [lambda: None, lambda: signal.raise_signal(signal.SIGALRM)], 1\n"
        "    ingest.store = lambda *_: steps.pop(0)()\n"
    )
    cache = known.path / ".git/gitmem/cache"
    shutil.rmtree(cache)
    event = json.dumps({"hook_event_name": "SessionStart"})
    assert "ran out of time" in known.mem("hook", "claude", stdin=event, env={"PYTHONPATH": str(tmp_path)}).err
    deadline = time.monotonic() + 60
    with closing(sqlite3.connect(next(cache.glob("*.sqlite")), timeout=60)) as index:
        while index.execute("SELECT count(*) FROM records").fetchall() != [(3,)]:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_no_hook_waits_for_the_background_index(known):
    with (known.path / ".git/gitmem/indexing").open("w") as mark:
        fcntl.flock(mark, fcntl.LOCK_EX)
        assert Session(known).start() == ""
    assert quoted(Session(known).start()) == ["Use uv for everything"]


def test_other_kinds_do_not_crowd_out_the_fix_for_an_error(solo, monkeypatch):
    monkeypatch.setattr("gitmem.recall.wording._MAX_TIED", 2)
    fix = 'Restart it on "connection refused by upstream proxy"'
    solo.add(fix, kind="gotcha", about=["docs"])
    for number in range(3):
        solo.add(f"Error: deploy gateway connection refused by upstream proxy w{number}x", about=["docs"])
    assert quoted(Session(solo).shell("make", "Error: deploy gateway: connection refused by upstream proxy")) == [fix]


def test_in_a_long_file_only_the_edit_under_way_is_explained_in_full(solo):
    solo.commit({"src/pay.py": PAY + "".join(f"LIMIT_{number} = {number}\n" for number in range(2_000))})
    solo.add("Multiplies by a hundred", on=[CENTS])
    solo.add("Rejects zero", on=[CAPTURE])
    solo.edit("src/pay.py", "* 100", "* 1000")
    solo.commit(message="Use thousandths")
    solo.edit("src/pay.py", "<= 0", "< 0")
    told = fire(solo, "PostToolUse", tool_name="Edit", tool_input={"file_path": "src/pay.py"})
    assert "return round(price * 1000)" in told
    assert "Use thousandths" not in told
    assert "The change is not committed yet" in told
