"""Driving a command in a real terminal."""

import os
import pty
import select
import subprocess
import termios
import time


class Terminal:
    def __init__(self, repo, *args, env=None):
        self._master, self._slave = pty.openpty()
        environment = {**os.environ, "TMPDIR": str(repo.path.parent), **(env or {})}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self._slave)
        self._process = subprocess.Popen(["git", "mem", *args], cwd=repo.path, env=environment, **streams)
        self.printed = ""
        self._seen = 0

    def _wait(self, ready):
        deadline = time.monotonic() + 60
        while True:
            done = ready()
            while select.select([self._master], [], [], 0.02)[0]:
                self.printed += os.read(self._master, 65536).decode(errors="replace").replace("\r\n", "\n")
            if done:
                return
            assert time.monotonic() < deadline, self.printed

    def answer(self, prompt, typed):
        """Type once the prompt shows. A single key waits for raw mode, which discards earlier input."""
        self._wait(lambda: prompt in self.printed[self._seen :])
        self._wait(lambda: len(typed) > 1 or not termios.tcgetattr(self._slave)[3] & termios.ICANON)
        self._seen = len(self.printed)
        os.write(self._master, typed.encode())

    def finish(self):
        """The exit code and all that was printed."""
        self._wait(lambda: self._process.poll() is not None)
        os.close(self._master)
        os.close(self._slave)
        return self._process.returncode, self.printed
