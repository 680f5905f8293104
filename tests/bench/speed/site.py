"""Where everything runs: the wheel in a virtual environment of its own, and a clean environment for processes."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.bench.downloads import CommandError, run
from tests.bench.scratch import folder_of

CHECKOUT = Path(__file__).resolve().parents[3]
IDENTITY = b"[user]\nname = Bench\nemail = bench@example.com\n"


class TooSlowError(CommandError):
    pass


class Done(NamedTuple):
    seconds: float
    cpu: float  # Seconds of user and system time, with those of the children that it waited for.
    peak: int  # Bytes, of the largest process.
    out: str
    err: str


def say(message):
    print(message, file=sys.stderr, flush=True)


class Site:
    def __init__(self, root, home, launcher):
        self.root, self._home, self._launcher = root, home, launcher
        self.python = root / "venv/bin/python"
        folders = (self.python.parent, Path(shutil.which("git")).parent, os.defpath)
        self.env = {
            "HOME": str(home),
            "PATH": os.pathsep.join(map(str, folders)),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            # For bun, and for the `gh` that mulch runs if there is one.
            "DO_NOT_TRACK": "1",
            "GH_NO_UPDATE_NOTIFIER": "1",
        }

    def install(self):
        say("Installing the wheel")
        if not self.python.exists():
            run(sys.executable, "-m", "venv", self.root / "venv")
        with folder_of({}) as built:
            run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", built, CHECKOUT)
            # pip would leave an earlier build of the same version in place.
            run(self.python, "-m", "pip", "uninstall", "--yes", "git-mem", cwd=built)
            run(self.python, "-m", "pip", "install", "--compile", next(built.glob("*.whl")), cwd=built)

    def git(self, cwd, *args, input=None, **env):
        """Git for setting a scene. Hooks would warm the cache, and a background gc would take a core."""
        quiet = ("-c", f"core.hooksPath={os.devnull}", "-c", "gc.auto=0", "-c", "maintenance.auto=false")
        return run("git", *quiet, *args, cwd=cwd, input=input, env=self.env | env).strip()

    def mem(self, cwd, *args, input=None):
        return run("git", "mem", *args, cwd=cwd, input=input, env=self.env)

    def time(self, command, cwd, given, limit):
        streams = [self._home / name for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(given)
        if not (program := shutil.which(command[0], path=self.env["PATH"])):
            raise CommandError(f"There is no program {command[0]}")
        request = {"command": [program, *command[1:]], "cwd": cwd, "env": self.env, "streams": streams, "limit": limit}
        print(json.dumps(request, default=str), file=self._launcher.stdin, flush=True)
        seconds, cpu, peak, code = json.loads(self._launcher.stdout.readline())
        done = Done(seconds, cpu, peak, *(stream.read_text() for stream in streams[1:]))
        if seconds >= limit:
            raise TooSlowError(f"over {limit} s")
        if code:
            raise CommandError(f"Exit code {code}: {(done.err or done.out)[-500:]}")
        return done

    def restore(self, name, digest, build):
        """A folder as `build` first left it. Always at one path, since repositories remember those of their remotes."""
        live, saved, mark = (self.root / f"{name}{suffix}" for suffix in ("", ".saved", ".complete"))
        shutil.rmtree(live, ignore_errors=True)
        if not (mark.exists() and mark.read_text() == digest):
            say(f"Building {name}")
            mark.unlink(missing_ok=True)
            shutil.rmtree(saved, ignore_errors=True)
            live.mkdir()
            build(live)
            live.rename(saved)
            mark.write_text(digest)
        return self.copy(saved, live)

    def copy(self, saved, live):
        """Replace a folder with a copy of another, and return the work tree in it."""
        shutil.rmtree(live, ignore_errors=True)
        run("cp", "-aT", saved, live)
        # The copies have new inodes, so git would hash every file again in each command that looks for changes.
        self.git(live / "work", "update-index", "--refresh")
        return live / "work"


@contextmanager
def opened(keep):
    command = [sys.executable, "-I", "-S", Path(__file__).with_name("launcher.py")]
    with (
        folder_of({"home/.gitconfig": IDENTITY}) as scratch,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as launcher,
    ):
        root = (keep or scratch / "site").resolve()
        root.mkdir(parents=True, exist_ok=True)
        site = Site(root, scratch / "home", launcher)
        site.install()
        yield site
