"""Workers make large jobs quicker, and never change an answer."""

import json
import os
import shutil
import sys

import pytest
from world import LEDGER, PAY

from gitmem import workers
from gitmem.cache import ingest
from gitmem.code.reader import plain_outline
from gitmem.graph.facts import scan
from gitmem.model.codec import pack


@pytest.fixture(autouse=True)
def three_processes(monkeypatch):
    monkeypatch.setattr(workers, "_processes", lambda size: 3)


@pytest.mark.parametrize("executable", [sys.executable, "/absent/python", "false", "echo"])
def test_workers_change_no_answer_even_when_they_fail(monkeypatch, executable):
    files = [("pay.py", PAY.encode()), ("ledger.py", LEDGER.encode()), ("empty.go", b"")]
    works = executable == sys.executable
    monkeypatch.setattr(sys, "executable", executable)
    for function in (scan, plain_outline):
        expected = {path: pack([function(path, source)]) for path, source in files}
        assert {path: pack([found]) for path, found in workers.over_files(function, files)} == expected
    assert len({pid for _, pid in workers.shared_out(os.getpid, [()] * 40, 0)}) == (3 if works else 1)


SAMPLE = """
import os
def repeat(count, caller, trouble):
    if count == 2 and os.getpid() != caller:
        exec(trouble)
    return "x" * (count * 7919 % 100_000)
"""


@pytest.mark.parametrize("trouble", ["", "os._exit(9)", "1 / 0", "os.write(1, b'noise')", "os.close(0)"])
def test_each_job_is_answered_once_whatever_happens_midway(tmp_path, monkeypatch, trouble):
    (tmp_path / "sample_jobs.py").write_text(SAMPLE)
    monkeypatch.syspath_prepend(tmp_path)
    from sample_jobs import repeat

    jobs = [(count, os.getpid(), trouble) for count in range(300)]
    assert sorted(workers.shared_out(repeat, iter(jobs), 0)) == [(job, repeat(*job)) for job in jobs]


def test_work_that_is_given_up_leaves_no_process_and_no_file():
    before = len(os.listdir("/dev/fd"))
    results = workers.shared_out(os.getpid, iter(tuple, None), 0)
    worker = next(pid for _, pid in results if pid != os.getpid())
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)
    assert len(os.listdir("/dev/fd")) <= before


def test_an_index_that_workers_built_in_batches_is_the_same(solo, monkeypatch):
    monkeypatch.setattr(workers, "_processes", lambda size: 1)
    lines = (json.dumps({"text": f"Fact {n}", "on": ["src/pay.py::to_cents"]}) for n in range(30))
    solo.api.purge(solo.api.add_jsonl("\n".join(lines))[0].id)
    expected = (solo.api.memories(), solo.api.search("fact", limit=50))
    shutil.rmtree(solo.path / ".git/gitmem/cache")
    monkeypatch.setattr(workers, "_processes", lambda size: 2)
    monkeypatch.setattr(ingest, "_BATCH_BYTES", 2_000)
    assert (solo.api.memories(), solo.api.search("fact", limit=50)) == expected
    assert [line for line in solo.mem("doctor", check=False).out.splitlines() if "cache" in line] == []
