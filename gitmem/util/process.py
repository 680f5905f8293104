"""Running other programs."""

import contextlib
import subprocess
import threading
from collections.abc import Mapping, Sequence
from typing import IO, NamedTuple

from gitmem.util import system

_SECONDS_TO_END = 1  # How long a program has to clean up before it is killed.


class Output(NamedTuple):
    """A finished program's exit code, stdout and stderr."""

    code: int
    out: bytes
    err: bytes


def run(
    command: list[str],
    *,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    cwd: str | None = None,
    timeout: float | None = None,
) -> Output:
    """Run a program to its end, and return its output whether or not it succeeded.

    With a timeout it gets no terminal, so it cannot ask for a password, and its own children end with it.
    Raises TimeoutError when the time is up, and another OSError when the program cannot be started.
    """
    detached = timeout is not None
    pipe = subprocess.PIPE
    with system.spawn(command, detached=detached, env=env, cwd=cwd, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        try:
            out, err = process.communicate(stdin, timeout)
        except BaseException as error:
            _stop(process, detached=detached)
            if isinstance(error, subprocess.TimeoutExpired):
                raise TimeoutError from None
            raise
    return Output(process.returncode, out, err)


def run_together(commands: Sequence[list[str]], env: Mapping[str, str]) -> list[Output]:
    """Run several programs at the same time, with no input, and return the output of each."""
    with contextlib.ExitStack() as stack:
        processes = []
        for command in commands:
            pipe = subprocess.PIPE
            process = stack.enter_context(system.spawn(command, env=env, stdin=pipe, stdout=pipe, stderr=pipe))
            stack.callback(_stop, process, detached=False)
            processes.append(process)
        streams = [process.communicate() for process in processes]
    return [Output(process.returncode, *printed) for process, printed in zip(processes, streams, strict=True)]


def run_on_terminal(command: list[str]) -> int:
    """Run a program that talks to the user, such as an editor, and return its exit code."""
    return subprocess.call(command)


def start_in_background(
    command: list[str],
    *,
    env: Mapping[str, str] | None = None,
    cwd: str | None = None,
    stdin: int | IO[bytes] = subprocess.DEVNULL,
    patience: float = 0,
) -> bool:
    """Start a program that may outlive this one. Return False if it cannot start, or fails within `patience` seconds.

    It has no terminal and none of our pipes, so it can neither take over the screen nor keep our caller waiting.
    """
    nowhere = subprocess.DEVNULL
    try:
        process = system.spawn(command, detached=True, env=env, cwd=cwd, stdin=stdin, stdout=nowhere, stderr=nowhere)
        return process.wait(patience) == 0
    except subprocess.TimeoutExpired:
        return True
    except OSError:
        return False


class Conversation:
    """A running program that answers on stdout what it is asked on stdin. It must be closed."""

    def __init__(self, command: list[str], env: Mapping[str, str]) -> None:
        pipe = subprocess.PIPE
        self._process = system.spawn(
            command, detached=True, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        assert self._process.stdin
        assert self._process.stdout
        self._questions = self._process.stdin
        self.answers = self._process.stdout
        self._feeder: threading.Thread | None = None

    def ask(self, question: bytes) -> None:
        """Send one short question. If the program has ended, its answer will be empty."""
        with contextlib.suppress(OSError):
            self._questions.write(question)
            self._questions.flush()

    def ask_all(self, questions: bytes) -> None:
        """Send all the questions there will be. A thread feeds them, so that full pipes cannot block both sides."""

        def feed() -> None:
            with contextlib.suppress(OSError), self._questions:
                self._questions.write(questions)

        self._feeder = threading.Thread(target=feed, daemon=True)
        self._feeder.start()

    @property
    def exit_code(self) -> int | None:
        """The program's exit code, once it has been closed."""
        return self._process.returncode

    def close(self) -> None:
        """End the program. It only reads, so it has nothing to clean up."""
        system.terminate(self._process, detached=True, force=True)
        self._process.wait()
        self.answers.close()  # On Windows a child of the program may be left, which ends when it cannot write.
        if self._feeder:
            self._feeder.join()
        with contextlib.suppress(OSError):
            self._questions.close()


def _stop(process: "subprocess.Popen[bytes]", *, detached: bool) -> None:
    """End a program gently first, since git then removes its lock files."""
    if not detached and process.poll() is not None:
        return
    system.terminate(process, detached=detached, force=False)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(_SECONDS_TO_END)
    if detached or process.returncode is None:  # The leader of a group may have left children behind.
        system.terminate(process, detached=detached, force=True)
