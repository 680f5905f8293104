"""What keeps gitmem quick and its store small. The times themselves are the benchmark's business."""

import json
import os
import pickle
import re
import shutil
import sys
import typing

import pytest
from world import LEDGER, PAY

import gitmem
from gitmem import workers
from gitmem.cache import ingest
from gitmem.code.reader import plain_outline
from gitmem.git.child import Child
from gitmem.graph.facts import scan
from gitmem.hints import NamedTuple
from gitmem.model.codec import pack
from gitmem.model.progress import tracked
from gitmem.sync import archive

CENTS = "src/pay.py::to_cents"
HEAVY = {"hashlib", "mcp", "pathspec", "pygit2", "rich", "subprocess", "tree_sitter", "yaml"}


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
    assert modules & {*HEAVY, "click", "dataclasses", "typing"} == set()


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


def test_a_child_is_fed_and_read_at_once_and_ended_when_late():
    data = bytes(range(256)) * 4096  # Far more than a pipe holds.
    assert Child(["sh", "-c", "cat; echo no >&2; exit 3"], {}, detached=False).finish(data, None) == (3, data, b"no\n")
    assert Child(["true"], {}, detached=False).finish(data, None) == (0, b"", b"")
    with pytest.raises(TimeoutError):
        Child(["sleep", "600"], {}, detached=True).finish(b"", 0.05)


class Point(NamedTuple):
    x: int
    y: int = 2


def test_the_light_named_tuple_behaves_as_the_real_one():
    point = Point(1)
    assert (point, point.y, repr(point), point._asdict()) == ((1, 2), 2, "Point(x=1, y=2)", {"x": 1, "y": 2})
    assert point._replace(y=5) == Point(y=5, x=1) == pickle.loads(pickle.dumps(Point(1, 5)))
    for wrong in (Point, lambda: Point(1, 2, 3), lambda: Point(1, x=1), lambda: Point(1, z=1)):
        with pytest.raises(TypeError):
            wrong()


@pytest.mark.parametrize("executable", [sys.executable, "/absent/python", "false"])
def test_workers_change_no_answer_even_when_they_fail(monkeypatch, executable):
    files = [("pay.py", PAY.encode()), ("ledger.py", LEDGER.encode()), ("empty.go", b"")]
    works = executable == sys.executable
    monkeypatch.setattr(workers, "_processes", lambda size: 2)
    monkeypatch.setattr(sys, "executable", executable)
    for function in (scan, plain_outline):
        expected = {path: pack([function(path, source)]) for path, source in files}
        assert {path: pack([found]) for path, found in workers.over_files(function, files)} == expected
    assert len({pid for _, pid in workers.shared_out(os.getpid, [(), ()], 0)}) == 1 + works


def test_an_index_that_workers_built_in_batches_is_the_same(solo, monkeypatch):
    ids = [
        one.id
        for one in solo.api.add_jsonl("\n".join(json.dumps({"text": f"Fact {n}", "on": [CENTS]}) for n in range(30)))
    ]
    solo.api.purge(ids[0])
    expected = (solo.api.memories(), solo.api.search("fact", limit=50))
    shutil.rmtree(solo.path / ".git/gitmem/cache")
    monkeypatch.setattr(workers, "_processes", lambda size: 2)
    monkeypatch.setattr(ingest, "_BATCH", 4)
    monkeypatch.setattr(ingest, "_BATCH_BYTES", 2_000)
    assert (solo.api.memories(), solo.api.search("fact", limit=50)) == expected
    assert [line for line in solo.mem("doctor", check=False).out.splitlines() if "cache" in line] == []


def test_a_child_is_detached_on_a_python_without_setsid(monkeypatch):
    def unavailable(*args, **options):
        raise NotImplementedError

    monkeypatch.setattr(os, "posix_spawnp", unavailable)
    leader = [sys.executable, "-c", "import os; print(os.getsid(0) == os.getpid(), input()); exit(3)"]
    assert Child(leader, {}, detached=True).finish(b"fed\n", None) == (3, b"True fed\n", b"")


@pytest.mark.parametrize("trouble", ["settings", "no git"])
def test_calls_that_fail_leave_nothing_open(solo, monkeypatch, trouble):
    repo = solo.api
    solo.write({".gitmem.toml": "[[["}) if trouble == "settings" else monkeypatch.setenv("PATH", "/absent")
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
