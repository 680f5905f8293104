"""Real repositories for tests: a bare remote, clones of it, and ways to act in them."""

import json
import os
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import gitmem
from gitmem.backend import Backend
from gitmem.git.repo import Repo
from gitmem.operations.workspace import run_in_workspace

SOURCE_ROOT = Path(__file__).resolve().parents[2]  # The checkout of gitmem itself.
LOCK_WAIT_SECONDS = 30

PAY = '''\
"""Payments."""

RETRIES = 3


class Gateway:
    def capture(self, amount):
        if amount <= 0:
            raise ValueError("amount must be positive")
        return self.send("capture", amount)

    def refund(self, amount):
        return self.send("refund", -amount)


def to_cents(price):
    return round(price * 100)
'''

LEDGER = """\
def post_entry(book, entry):
    book.append(entry)
    return len(book)
"""

PROJECT = {"src/pay.py": PAY, "src/ledger.py": LEDGER, "docs/deploy.md": "# Deploy\n\nRun make.\n"}

# Anchors in the sample project.
CAPTURE = "src/pay.py::Gateway.capture"
REFUND = "src/pay.py::Gateway.refund"
CENTS = "src/pay.py::to_cents"
POST = "src/ledger.py::post_entry"

# The lines of Gateway.capture that tests remove to bring a bug back.
GUARD = '        if amount <= 0:\n            raise ValueError("amount must be positive")\n'


def texts(memories):
    """Return the text of each memory, in order."""
    return [memory.text for memory in memories]


@dataclass
class Result:
    code: int
    out: str
    err: str


class Clone:
    """`git` and `mem` run real processes; `api` is the library, in this process."""

    def __init__(self, path):
        self.path = Path(path)

    def run(self, *command, stdin="", cwd=".", env=None, check=True):
        done = subprocess.run(
            [str(part) for part in command],
            cwd=self.path / cwd,
            input=stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert not check or done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
        assert "Traceback" not in done.stderr, done.stderr
        return Result(done.returncode, done.stdout, done.stderr)

    def git(self, *args, **options):
        return self.run("git", *args, **options)

    def mem(self, *args, **options):
        return self.git("mem", *args, **options)

    def json(self, *args, **options):
        return json.loads(self.mem(*args, "--json", **options).out)

    @cached_property
    def api(self):
        return gitmem.Repository(self.path)

    @cached_property
    def backend(self):
        """The library with the operations that only gitmem's own front ends use."""
        return Backend(self.path)

    def in_workspace(self, operation):
        """Call `operation` with a workspace of this clone, and return its result. For tests of internals."""
        return run_in_workspace(Repo(str(self.path)), lambda warning: None, LOCK_WAIT_SECONDS, operation)

    def write(self, files):
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def edit(self, name, old, new):
        content = (self.path / name).read_text()
        assert old in content
        self.write({name: content.replace(old, new)})

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.rev("HEAD")

    def rev(self, name):
        """The id that a name resolves to, or None."""
        return self.git("rev-parse", "-q", "--verify", name, check=False).out.strip() or None

    def refs(self):
        return self.git("for-each-ref").out

    def add(self, text, **options):
        return self.api.add(text, **options).id

    def state(self, memory_id):
        return self.api.get(memory_id).state

    def texts(self):
        """The texts that `list` shows, sorted."""
        return sorted(memory.text for memory in self.api.memories())

    def introduce(self, name):
        with (self.path / ".git/config").open("a") as config:
            config.write(f"[user]\n\tname = {name.title()}\n\temail = {name}@example.com\n")


class World:
    def __init__(self, root):
        self.root = Path(root)

    def repository(self, name, files=PROJECT, options=()):
        Clone(self.root).git("init", "-q", *options, name)
        repository = Clone(self.root / name)
        repository.introduce("dev")
        if files:
            repository.commit(files, "Start")
        return repository

    def bare(self, name):
        Clone(self.root).git("init", "-q", "--bare", name)
        return Clone(self.root / name)

    @cached_property
    def remote(self):
        """The shared bare remote, holding the sample project on main."""
        remote = self.bare("remote.git")
        self.repository("seed").git("push", "-q", remote.path, "main")
        return remote

    def clone(self, name, *options, init=True):
        Clone(self.root).git("clone", "-q", *options, self.remote.path.as_uri(), name)
        clone = Clone(self.root / name)
        clone.introduce(name)
        if init:
            clone.api.init()
        return clone
