"""What differs between systems. These tests need no git, so they also run on a Windows Python under Wine."""

import os
import subprocess
import sys

import pytest

from gitmem.util import locks, paths, process, system
from tests.support.world import SOURCE_ROOT

# Makes any Python lack what that of Windows lacks.
AS_ON_WINDOWS = """
import os, signal, subprocess, sys
for module, names in ((signal, "SIGCHLD SIGALRM alarm"), (os, "fchmod getuid sched_getaffinity")):
    for name in names.split():
        vars(module).pop(name, None)
sys.modules["fcntl"] = None
"""


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, cwd=SOURCE_ROOT, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_program_starts_without_the_calls_that_windows_lacks():
    start = "sys.argv[1:] = ['--version']\nfrom gitmem.__main__ import main\nmain()"
    printed = python(AS_ON_WINDOWS + start)
    assert (b"0." in printed, b"\r" in printed) == (True, False)


def test_without_an_alarm_a_time_limit_still_ends_the_wait_for_a_child():
    wait = """
from gitmem.util import process, system
system.interrupt_after(1, lambda: sys.exit(print("in time")))
process.run([sys.executable, "-c", "import time; time.sleep(600)"])
"""
    assert python(AS_ON_WINDOWS + wait).strip() == b"in time"


def test_a_lock_excludes_others_until_it_is_closed_and_leaves_the_file_readable(tmp_path):
    path = tmp_path / "lock"
    path.write_bytes(b"kept")
    with open(path, "r+b") as other:
        with open(path, "r+b") as holder:
            assert locks.acquire(holder.fileno(), wait=0)
            assert not locks.acquire(other.fileno(), wait=0, shared=True)
            assert holder.read() == other.read() == b"kept"
        assert locks.acquire(other.fileno(), wait=5)


def test_a_conversation_with_a_program_that_has_ended_gives_no_answer():
    conversation = process.Conversation([sys.executable, "-c", "import os; os._exit(129)"], os.environ)
    assert conversation.answers.read() == b""
    conversation.ask(b"anyone?\n")
    conversation.close()
    assert conversation.exit_code == 129


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows has drives")
def test_another_drive_and_a_backslash_lead_outside():
    assert paths.relative("D:\\pay.py", "C:/shop").startswith("../")
    assert paths.relative("c:\\Shop\\src\\pay.py", "C:/shop") == "src/pay.py"
    assert not any(map(system.is_plain_path, ["..\\secret", "C:secret"]))
