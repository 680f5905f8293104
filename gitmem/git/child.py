"""A child process with its three pipes. Importing `subprocess` would cost more than a hook's calls of git."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import time
from collections.abc import Mapping

_CHUNK = 64 * 1024


def _spawn(command: list[str], env: Mapping[str, str], streams: list[int], detached: bool) -> int:
    try:
        return os.posix_spawnp(
            command[0],
            command,
            env,
            file_actions=[(os.POSIX_SPAWN_DUP2, end, stream) for stream, end in enumerate(streams)],
            setsid=detached,
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these, and a child would inherit that.
        )
    except NotImplementedError:  # A Python that was built against an old C library, as conda's is, lacks `setsid`.
        import subprocess

        stdin, stdout, stderr = streams
        process = subprocess.Popen(
            command, env=env, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=detached
        )
        process.returncode = 0  # Or it would reap the child too.
        return process.pid


class Child:
    """A `detached` one has no terminal, and its own children end with it."""

    def __init__(self, command: list[str], env: Mapping[str, str], *, detached: bool) -> None:
        self._pid: int | None = None
        self._detached = detached
        self._open: list[int] = []
        theirs = []
        try:
            for stream in range(3):
                reading, writing = os.pipe()
                theirs.append(writing if stream else reading)
                self._open.append(reading if stream else writing)
            self._in, self._out, self._err = self._open
            os.set_blocking(self._in, False)
            self._pid = _spawn(command, env, theirs, detached)
        except BaseException:
            self.end()
            raise
        finally:
            for end in theirs:
                os.close(end)
        self._unsent = memoryview(b"")
        self._last = False
        self._deadline: float | None = None
        self._received = {self._out: bytearray(), self._err: bytearray()}

    def finish(self, stdin: bytes, timeout: float | None) -> tuple[int, bytes, bytes]:
        """Its exit status and all its output. Raises TimeoutError."""
        self._deadline = None if timeout is None else time.monotonic() + timeout
        try:
            self.send(stdin, last=True)
            while self._open:
                self._pump()
            return self._reap(0) or 0, bytes(self._received[self._out]), bytes(self._received[self._err])
        finally:
            self.end()

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Queue input. What the pipe cannot take yet goes while output is read, so neither side blocks the other."""
        self._unsent = memoryview(bytes(self._unsent) + data)
        self._last = last
        self._write()

    def line(self) -> bytes:
        """The next line of output; less if the child has ended."""
        while (end := self._received[self._out].find(b"\n")) < 0 and self._out in self._open:
            self._pump()
        return self.take(end + 1)

    def take(self, size: int) -> bytes:
        """So many bytes of output; fewer if the child has ended."""
        received = self._received[self._out]
        while len(received) < size and self._out in self._open:
            self._pump()
        taken = bytes(received[:size])
        del received[:size]
        return taken

    def end(self) -> None:
        """Stop it if it still runs: first with SIGTERM, on which git removes its lock files."""
        for how in (signal.SIGTERM, signal.SIGKILL):
            if self._pid is not None:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    (os.killpg if self._detached else os.kill)(self._pid, how)
                pause = 0.0002
                while self._reap(os.WNOHANG) is None and pause < 1:
                    time.sleep(pause := pause * 2)
        while self._open:
            os.close(self._open.pop())

    def _pump(self) -> None:
        poll = select.poll()
        for pipe in self._open:
            if pipe != self._in or self._unsent:
                poll.register(pipe, select.POLLOUT if pipe == self._in else select.POLLIN)
        left = None if self._deadline is None else (self._deadline - time.monotonic()) * 1000
        if (left is not None and left <= 0) or not (ready := poll.poll(left)):
            raise TimeoutError
        for pipe, _ in ready:
            if pipe == self._in:
                self._write()
            elif data := os.read(pipe, _CHUNK):
                self._received[pipe] += data
            else:
                self._close(pipe)

    def _write(self) -> None:
        if self._in not in self._open:
            return
        try:
            self._unsent = self._unsent[os.write(self._in, self._unsent[:_CHUNK]) :]
        except BlockingIOError:
            return
        except BrokenPipeError:  # It has ended or wants no more, and its status will tell which.
            self._close(self._in)
            return
        if self._last and not self._unsent:
            self._close(self._in)

    def _close(self, pipe: int) -> None:
        self._open.remove(pipe)
        os.close(pipe)

    def _reap(self, options: int) -> int | None:
        """The exit status, or None while it runs."""
        try:
            pid, status = os.waitpid(self._pid, options) if self._pid else (-1, 0)
        except ChildProcessError:  # Whoever embeds us ignores SIGCHLD, and the status is lost.
            pid, status = -1, 0
        if not pid:
            return None
        self._pid = None
        return os.waitstatus_to_exitcode(status)
