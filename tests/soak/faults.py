"""Running an operation in a forked process, with one of its steps made to fail or to be its last."""

import builtins
import contextlib
import errno
import json
import os
import signal
import sqlite3
import traceback
from functools import partial
from typing import NamedTuple

from gitmem.cache import database
from gitmem.errors import GitError, GitmemError
from gitmem.git.objects import Objects
from gitmem.git.process import Git, Output
from gitmem.store.backup import Backup

# A step fails once; or it and every later write fail; or the process is killed just before or after it.
MODES = ("once", "full", "before", "after")

_NO_SPACE = os.strerror(errno.ENOSPC)
_WRITING_VERBS = {
    "update-ref",
    "fetch",
    "push",
    "init",
    "repack",
    "prune",
    "expire",
    "index-pack",
    "unpack-objects",
    "--local",
}


class Outcome(NamedTuple):
    end: str  # "done", "refused", "killed", or the traceback of anything else.
    steps: list  # The name of each, and whether it writes.


def faults(steps):
    """Every (step, mode). A read changes nothing, so dying there is the same as dying at the next write."""
    return [(at, mode) for at, (_, writes) in enumerate(steps) for mode in (MODES if writes else MODES[:1])]


def run(operation, at=None, mode=None):
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            injector = _Injector(at, mode)
            injector.install()
            end = _end_of(operation)
            os.write(writer, json.dumps([end, injector.steps]).encode())
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        said = pipe.read()
    killed = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    return Outcome("killed", []) if killed else Outcome(*json.loads(said))


def _end_of(operation):
    try:
        operation()
    except GitmemError:
        return "refused"
    except Exception:
        return traceback.format_exc()
    return "done"


def _no_space():
    raise OSError(errno.ENOSPC, _NO_SPACE)


def _git_fails():
    return Output(128, b"", f"fatal: {_NO_SPACE}".encode())


def _object_fails():
    raise GitError(f"Cannot write to the repository: {_NO_SPACE}")


def _cache_fails():
    error = sqlite3.OperationalError("database or disk is full")
    error.sqlite_errorname = "SQLITE_FULL"
    raise error


class _Injector:
    """It patches for good, so it is only for a process that is about to end."""

    def __init__(self, at, mode):
        self.steps = []
        self._at, self._mode = at, mode

    def step(self, name, act, fail=_no_space, writes=True):
        number = len(self.steps)
        self.steps.append((name, writes))
        mode = self._mode if number == self._at else None
        if mode == "once" or (self._mode == "full" and writes and number >= self._at):
            return fail()
        if mode == "before":
            os.kill(os.getpid(), signal.SIGKILL)
        try:
            return act()
        finally:
            if mode == "after":
                os.kill(os.getpid(), signal.SIGKILL)

    def install(self):
        self._git()
        self._files()
        self._cache()
        self._backup()

    def _git(self):
        attempt, write_loose = Git.attempt, Objects._write_loose

        def run_git(git, *args, **options):
            verb = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
            writes = not _WRITING_VERBS.isdisjoint(args)
            return self.step(f"git {verb}", partial(attempt, git, *args, **options), _git_fails, writes)

        def write_each(store, objects):
            for one in objects:
                self.step(f"write {one[0]}", partial(write_loose, store, [one]), _object_fails)

        Git.attempt, Objects._write_loose = run_git, write_each

    def _files(self):
        def change(call, path, *args, **options):
            if call.__name__ == "mkdir" and os.path.isdir(path):
                return call(path, *args, **options)
            return self.step(f"{call.__name__} {os.path.basename(path)}", partial(call, path, *args, **options))

        for name in ("mkdir", "rename", "replace", "unlink"):
            setattr(os, name, partial(change, getattr(os, name)))
        plain_open = builtins.open

        def open_file(path, mode="r", *args, **options):
            if mode[0] == "r" or isinstance(path, int):
                return plain_open(path, mode, *args, **options)
            file = change(plain_open, path, mode, *args, **options)
            write = file.write

            def through(data):
                write(data)
                file.flush()

            def torn(data):
                through(data[: len(data) // 2])
                _no_space()

            file.write = lambda data: self.step("write file", partial(through, data), partial(torn, data))
            return file

        builtins.open = open_file

    def _cache(self):
        transaction = database._transaction

        @contextlib.contextmanager
        def commit(connection):
            on_disk = connection.execute("PRAGMA database_list").fetchone()[2]
            with transaction(connection):
                yield
                if on_disk:
                    self.step("commit cache", connection.commit, _cache_fails)

        database._transaction = commit

    def _backup(self):
        add = Backup.add
        Backup.add = lambda *args: self.step("commit backup", partial(add, *args))
