"""What keeps gitmem quick and its store small. The times themselves are the benchmark's business."""

import json
import os
import re
import shutil
import typing

import pytest

import gitmem
from gitmem.agents.session_state import sent_memories
from gitmem.store import layout
from gitmem.sync import record_store as archive
from gitmem.util.progress import tracked

CENTS = "src/pay.py::to_cents"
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


@pytest.mark.parametrize("private", [False, True])
def test_loose_objects_are_packed_and_the_users_are_left_alone(solo, monkeypatch, private):
    def loose(folder):
        return set((solo.path / folder).glob("objects/??/*"))

    monkeypatch.setattr(archive, "_PACK_EVERY", 4)
    store = ".git/gitmem/private.git" if private else ".git"
    theirs = loose(".git")
    for number in range(8):
        solo.add(f"Fact {number}", on=[CENTS], private=private)
        assert bool(loose(store) - theirs) == (number % 4 != 3)
    assert loose(".git") == theirs
    assert len(solo.texts()) == 8
    solo.git("--git-dir", store, "fsck", "--strict")


def test_long_work_reports_each_stage_to_its_end(solo):
    steps = []
    watched = gitmem.Repository(solo.path, progress=lambda *step: steps.append(step))
    watched.add_jsonl("\n".join(json.dumps({"text": f"Fact {n}", "on": [CENTS]}) for n in range(120)))
    finished = [what for what, done, total in steps if done == total == 120]
    assert finished == ["Reading code", "Writing memories", "Indexing memory", "Checking memories"]
    steps.clear()
    watched.memories()
    assert steps == [("Checking memories", done, 120) for done in range(1, 121)]


def test_work_that_is_given_up_takes_its_bar_away():
    steps = []
    next(tracked(lambda *step: steps.append(step), "Work", range(9)))
    assert steps == [("Work", 9, 9)]


def test_a_new_clone_reads_the_fetched_tree_once_and_backs_all_of_it_up(world, alice, monkeypatch):
    alice.add("Kept", on=[CENTS])
    alice.api.purge(alice.add("Purged", on=[CENTS]))
    alice.api.sync()
    refspec = "remote.origin.fetch=+refs/memory/*:refs/memory-remotes/origin/*"
    bob = world.clone("bob", "--config", refspec, init=False)
    read, changed_records = [], layout.changed_records
    monkeypatch.setattr(layout, "changed_records", lambda *args: read.append(args) or changed_records(*args))
    assert (bob.texts(), len(read)) == (["Kept"], 1)
    bob.git("remote", "remove", "origin")
    assert bob.texts() == ["Kept"]
    assert sorted(event.action for event in bob.api.log()) == ["add", "purge"]
    assert [finding for finding in bob.api.doctor() if "cache" in repr(finding)] == []


def test_old_sessions_are_dropped_once_a_day(tmp_path):
    def old_session_outlasts_a_new_one(name):
        (tmp_path / "told/old").touch()
        os.utime(tmp_path / "told/old", (0, 0))
        with sent_memories(str(tmp_path), name):
            return (tmp_path / "told/old").exists()

    (tmp_path / "told").mkdir()
    assert [old_session_outlasts_a_new_one(name) for name in "ab"] == [False, True]


@pytest.mark.parametrize("trouble", ["settings", "no git"])
def test_calls_that_fail_leave_nothing_open(solo, tmp_path, monkeypatch, trouble):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    repo = solo.api
    if trouble == "settings":
        solo.write({".gitmem.toml": "[[["})
    else:
        (tmp_path / "git").unlink()
    before = len(os.listdir("/dev/fd"))
    for _ in range(3):
        with pytest.raises(gitmem.GitmemError):
            repo.search("anything")
    assert len(os.listdir("/dev/fd")) <= before


def test_the_public_types_can_be_read_although_they_load_late():
    exported = [getattr(gitmem, name) for name in gitmem.__all__]
    methods = [method for name, method in vars(gitmem.Repository).items() if not name.startswith("_")]
    hints = {one: typing.get_type_hints(one) for one in exported + methods}
    assert hints[gitmem.Repository.add]["return"] is gitmem.Memory
    assert hints[gitmem.Memory]["unsigned"] == tuple[gitmem.Event, ...]
