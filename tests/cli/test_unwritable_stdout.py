"""When stdout cannot be written, a command says so in one line and exits 1."""

import json
import os
import subprocess
import sys

import pytest

NO_SPACE = "Cannot write to standard output: No space left on device\n"

pytestmark = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


def run(clone, command, stdout, stdin=""):
    """Return the exit code and stderr of a command."""
    done = subprocess.run(
        command, cwd=clone.path, input=stdin, stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=60
    )
    return done.returncode, done.stderr


@pytest.fixture
def full_disk():
    with open("/dev/full", "wb") as file:
        yield file


@pytest.mark.parametrize(
    "args",
    ["list", "list --json", "context pay", "doctor", "export", "browse --output -", "-h", "add -h", "--version"],
)
def test_a_full_disk_is_one_error(solo, full_disk, args):
    solo.add("Pay in cents", on=["src/pay.py"])
    assert run(solo, ["git-mem", *args.split()], full_disk) == (1, f"error: {NO_SPACE}")


def test_a_file_that_is_open_only_for_reading_is_one_error(solo):
    with open(solo.path / "src/pay.py", "rb") as file:
        code, printed = run(solo, ["git-mem", "status"], file)
    assert (code, printed) == (1, "error: Cannot write to standard output: Bad file descriptor\n")


@pytest.mark.parametrize("ending", ["None", "sys.exit(1)"])
def test_output_that_is_still_buffered_at_the_end_is_reported_too(solo, full_disk, ending):
    program = (
        "import sys; from gitmem.cli import app\n"
        f"app.cli = lambda **options: (print('buffered'), {ending})[1]\n"
        "sys.exit(app.run())"
    )
    assert run(solo, [sys.executable, "-c", program], full_disk) == (1, f"error: {NO_SPACE}")


def test_the_mcp_server_ends_with_the_same_error(solo, full_disk):
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    assert run(solo, ["git-mem", "mcp"], full_disk, f"{request}\n" * 20) == (1, f"error: {NO_SPACE}")


def test_a_hook_still_exits_0(solo, full_disk):
    solo.add("Pay in cents", pinned=True)
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(solo.path)})
    assert run(solo, ["git-mem", "hook", "claude"], full_disk, event) == (0, f"gitmem: {NO_SPACE}")


def test_a_reader_that_has_gone_gets_no_message(solo):
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    with open(writing_end, "wb") as pipe:
        assert run(solo, ["git-mem", "status"], pipe) == (1, "")
