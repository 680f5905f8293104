"""Running other programs, without deadlocks and without leaving any behind."""

import contextlib
import os
import signal
import time

import pytest

from gitmem.util import process
from tests.support.processes import eventually, is_running

MORE_THAN_A_PIPE_HOLDS = bytes(range(256)) * 16_384


@pytest.mark.parametrize("timeout", [None, 60])
def test_large_input_and_output_flow_at_once(timeout):
    echo_twice = ["sh", "-c", "tee copy; cat copy >&2"]
    output = process.run(echo_twice, stdin=MORE_THAN_A_PIPE_HOLDS, timeout=timeout)
    assert output == (0, MORE_THAN_A_PIPE_HOLDS, MORE_THAN_A_PIPE_HOLDS)


def test_a_program_need_not_read_its_input():
    assert process.run(["true"], stdin=MORE_THAN_A_PIPE_HOLDS).code == 0


def test_a_failure_is_returned_with_its_output():
    assert process.run(["sh", "-c", "echo out; echo err >&2; exit 3"]) == (3, b"out\n", b"err\n")


def test_death_by_a_signal_is_a_failure():
    assert process.run(["sh", "-c", "kill -TERM $$"]).code == -signal.SIGTERM


def test_the_folder_and_the_environment_are_those_given(tmp_path):
    environment = {"PATH": os.environ["PATH"], "WORD": "hello"}
    output = process.run(["sh", "-c", 'echo "$WORD $HOME"; pwd -P'], env=environment, cwd=str(tmp_path / "home"))
    assert output.out.decode().splitlines() == ["hello ", str((tmp_path / "home").resolve())]


def test_a_program_that_is_missing_cannot_start(tmp_path):
    missing = [str(tmp_path / "missing")]
    with pytest.raises(FileNotFoundError):
        process.run(missing)
    assert not process.start_in_background(missing)


@pytest.mark.parametrize(
    "script",
    [
        "sleep 60 & echo $! > pid; wait",
        "trap '' TERM; sleep 60 & echo $! > pid; wait",
        "sleep 60 & echo $! > pid",
    ],
    ids=["waited for", "ignores the request", "outlives its parent"],
)
def test_a_timeout_ends_grandchildren(tmp_path, script):
    began = time.monotonic()
    with pytest.raises(TimeoutError):
        process.run(["sh", "-c", script], timeout=1)
    grandchild = int((tmp_path / "pid").read_text())
    assert eventually(lambda: not is_running(grandchild))
    assert time.monotonic() - began < 30


def test_a_program_that_times_out_may_clean_up_first(tmp_path):
    with pytest.raises(TimeoutError):
        process.run(["sh", "-c", "trap 'touch cleaned; exit' TERM; sleep 60 & wait"], timeout=1)
    assert (tmp_path / "cleaned").exists()


def test_a_background_program_reports_an_early_failure():
    assert process.start_in_background(["true"], patience=30)
    assert not process.start_in_background(["false"], patience=30)


def test_a_conversation_answers_one_question_or_very_many():
    with contextlib.closing(process.Conversation(["cat"], os.environ)) as cat:
        cat.ask(b"one\n")
        assert cat.answers.readline() == b"one\n"
        cat.ask_all(MORE_THAN_A_PIPE_HOLDS)
        assert cat.answers.read() == MORE_THAN_A_PIPE_HOLDS


def test_a_conversation_can_be_closed_with_answers_unread():
    cat = process.Conversation(["cat"], os.environ)
    cat.ask_all(MORE_THAN_A_PIPE_HOLDS)
    cat.close()
    assert cat.answers.closed


def test_a_program_that_has_ended_gives_empty_answers():
    with contextlib.closing(process.Conversation(["true"], os.environ)) as ended:
        assert ended.answers.read() == b""
        ended.ask(b"anyone?\n")
        assert ended.answers.readline() == b""
