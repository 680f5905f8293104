"""Worker processes change how long work takes, and nothing else."""

import contextlib
import json
import multiprocessing
import os
import subprocess
import sys

import pytest

from gitmem.cache import ingest
from gitmem.util import parallel, system
from tests.support.processes import eventually, is_running

LARGE = 100_000_000  # Bytes: enough for any number of workers.
JOBS = [(number,) for number in range(200)]
SQUARES = [((number,), number**2) for (number,) in JOBS]

PROGRAM = """
import os, sys, time
from gitmem.util import parallel, system

def note_pid(seconds):
    open(f"pid-{os.getpid()}", "w").close()
    time.sleep(seconds)

if __name__ == "__main__":
    system.usable_cores = lambda: 2
    parallel.allow_workers()
    list(parallel.parallel_map(note_pid, [(int(sys.argv[1]),)] * 2, 100_000_000))
"""


def square(number):
    return number**2


def square_or_die(number):
    if number == 70 and multiprocessing.parent_process():
        os._exit(1)
    return number**2


@pytest.fixture
def workers(monkeypatch):
    """Workers are allowed, and there seem to be two cores."""
    monkeypatch.setattr(parallel, "_allowed", True)
    monkeypatch.setattr(system, "usable_cores", lambda: 2)


@pytest.fixture
def program(tmp_path):
    """The command for a program whose two jobs each note their process id, and sleep for as long as it is told."""
    path = tmp_path / "bin/program.py"
    path.parent.mkdir()
    path.write_text(PROGRAM)
    return [sys.executable, str(path)]


def noted_pids(folder):
    return {int(path.name.removeprefix("pid-")) for path in folder.glob("pid-*")}


def pids_that_work(size):
    return {pid for _, pid in parallel.parallel_map(os.getpid, [()] * 4, size)}


def test_a_library_starts_no_workers(monkeypatch):
    monkeypatch.setattr(parallel, "_allowed", False)
    assert pids_that_work(LARGE) == {os.getpid()}
    assert list(parallel.parallel_map(square, JOBS, LARGE)) == SQUARES


def test_workers_are_started_for_large_work_only(workers):
    assert pids_that_work(1_000) == {os.getpid()}
    assert os.getpid() not in pids_that_work(LARGE)


def test_workers_give_the_same_answers_in_order_and_leave_nothing_behind(workers):
    environment = dict(os.environ)
    assert list(parallel.parallel_map(square, iter(JOBS), LARGE)) == SQUARES
    assert (multiprocessing.active_children(), dict(os.environ)) == ([], environment)


def test_a_worker_that_dies_changes_no_answer(workers):
    assert list(parallel.parallel_map(square_or_die, JOBS, LARGE)) == SQUARES


def test_a_system_that_has_no_pools_changes_no_answer(workers, monkeypatch):
    def refuse(*args, **options):
        raise NotImplementedError

    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor", refuse)
    assert list(parallel.parallel_map(square, JOBS, LARGE)) == SQUARES


def test_an_error_in_a_job_reaches_the_caller(workers):
    with pytest.raises(TypeError):
        list(parallel.parallel_map(square, [(1,), ("two",)], LARGE))


def test_work_that_is_given_up_ends_its_workers(workers):
    with contextlib.closing(parallel.parallel_map(square, JOBS, LARGE)) as results:
        assert next(results) == SQUARES[0]
    assert multiprocessing.active_children() == []


def test_no_worker_outlives_a_killed_parent(program, tmp_path):
    with subprocess.Popen([*program, "60"], stderr=subprocess.DEVNULL) as parent:
        both_started = eventually(lambda: len(noted_pids(tmp_path)) == 2)
        parent.kill()
    assert both_started
    assert eventually(lambda: not any(map(is_running, noted_pids(tmp_path))))


def test_workers_import_nothing_from_the_current_folder(program, tmp_path):
    for name in ("multiprocessing", "threading", "signal", "pickle", "gitmem"):
        (tmp_path / f"{name}.py").write_text("open('imported', 'w').close()\n")
    with subprocess.Popen([*program, "0"]) as parent:
        assert parent.wait() == 0
    assert not (tmp_path / "imported").exists()
    assert noted_pids(tmp_path) - {parent.pid}, "no worker ran"


def test_an_index_built_with_workers_equals_one_built_without(solo, workers, monkeypatch):
    def rebuilt(workspace):
        workspace.store.rebuild()
        tables = ("records", "locations", "named_code", "origins", "search_terms_data")
        rows = [workspace.store.database.connection.execute(f"SELECT * FROM {name}").fetchall() for name in tables]
        return rows, workspace.index.summary()

    def build_rows_in_workers_only(function, job, future):
        return job, future.result()

    solo.api.add_jsonl("\n".join(json.dumps({"text": f"Fact {n}", "on": ["src/pay.py::to_cents"]}) for n in range(30)))
    monkeypatch.setattr(ingest, "_BATCH", 4)
    without_workers = solo.in_workspace(rebuilt)
    monkeypatch.setattr(parallel, "_BYTES_FOR_A_WORKER", 1)
    monkeypatch.setattr(parallel, "_finish", build_rows_in_workers_only)
    assert solo.in_workspace(rebuilt) == without_workers
