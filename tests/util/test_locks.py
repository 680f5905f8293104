"""File locks exclude each other, and the plain `flock` that other releases use."""

import fcntl
import subprocess
import sys
import threading
import time

import pytest

from gitmem.util import locks


@pytest.fixture
def files(tmp_path):
    """One file, opened twice. Each opening has a lock of its own."""
    with open(tmp_path / "lock", "wb") as first, open(tmp_path / "lock", "wb") as second:
        yield first, second


@pytest.mark.parametrize("first_shared", [False, True])
@pytest.mark.parametrize("second_shared", [False, True])
def test_only_shared_locks_go_together(files, first_shared, second_shared):
    first, second = files
    assert locks.acquire(first.fileno(), wait=0, shared=first_shared)
    assert locks.acquire(second.fileno(), wait=0, shared=second_shared) == (first_shared and second_shared)


@pytest.mark.parametrize("mode", [fcntl.LOCK_SH, fcntl.LOCK_EX])
def test_a_plain_flock_is_respected(files, mode):
    theirs, ours = files
    fcntl.flock(theirs, mode)
    assert not locks.acquire(ours.fileno(), wait=0)
    assert locks.acquire(ours.fileno(), wait=0, shared=True) == (mode == fcntl.LOCK_SH)


def test_waiting_ends_when_the_time_is_up(files):
    first, second = files
    locks.acquire(first.fileno(), wait=0)
    began = time.monotonic()
    assert not locks.acquire(second.fileno(), wait=0.1)
    assert time.monotonic() - began >= 0.1


def test_waiting_ends_when_the_holder_closes_the_file(files):
    first, second = files
    locks.acquire(first.fileno(), wait=0)
    threading.Timer(0.05, first.close).start()
    assert locks.acquire(second.fileno(), wait=30)


def test_a_killed_holder_leaves_no_lock(files):
    ours, _ = files
    hold = "from gitmem.util import locks; file = open('lock'); print(locks.acquire(file.fileno(), wait=0)); input()"
    with subprocess.Popen([sys.executable, "-uc", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"True\n"
        assert not locks.acquire(ours.fileno(), wait=0)
        holder.kill()
    assert locks.acquire(ours.fileno(), wait=0)
