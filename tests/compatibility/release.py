"""Running the last release beside the current code.

The release is taken from this repository's history. It runs on the same interpreter and the same dependencies as
the current code, which it hides by coming first on PYTHONPATH. Tests get it from the `release` fixture:

    old = release.clone(world, "old")   # `git mem` and the git hooks run the release.
    upgraded = Clone(old.path)          # The same folder, where they now run the current code.
"""

import os
import shlex
import subprocess
import sys
import zipfile

import pytest

from gitmem.git import version
from tests.support.world import SOURCE_ROOT, Clone

COMMIT = "452f35e53d19e1f1bcc910032713f9411d22bdec"
OLDEST_GIT = (2, 36)  # The release needs `git cat-file --batch-command`.


class Release:
    """The released code, extracted into `folder`."""

    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def extract(cls, folder):
        """Extract the release into `folder`, or skip the test if this checkout lacks its commit."""
        if version.parse(subprocess.check_output(["git", "version"], text=True)) < OLDEST_GIT:
            pytest.skip("the release does not work with this git")
        git = ["git", "-C", SOURCE_ROOT]
        if subprocess.run([*git, "cat-file", "-e", f"{COMMIT}^{{commit}}"], capture_output=True).returncode != 0:
            pytest.skip(f"the released commit {COMMIT[:7]} is absent, as in a shallow clone or an sdist")
        archive = folder / "release.zip"
        subprocess.run([*git, "archive", "--output", archive, COMMIT, "gitmem", "hooks"], check=True)
        with zipfile.ZipFile(archive) as files:
            files.extractall(folder)

        # The installed git-mem calls the current entry point, which the release need not have.
        program = folder / "bin/git-mem"
        program.parent.mkdir()
        program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m gitmem "$@"\n')
        program.chmod(0o755)
        return cls(folder)

    def environment(self):
        """Return the variables under which `git mem`, the git hooks and `import gitmem` all use the release."""
        return {"PYTHONPATH": str(self.folder), "PATH": f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}

    def open(self, path):
        """Return an existing repository, as someone who has the release sees it."""
        return ReleasedClone(path, self)

    def clone(self, world, name):
        """Return a new clone of the world's remote, after the release's `git mem init`."""
        clone = self.open(world.clone(name, init=False).path)
        clone.mem("init")
        return clone


class ReleasedClone(Clone):
    """A clone in which every process runs the release."""

    def __init__(self, path, release):
        super().__init__(path)
        self.release = release

    def run(self, *command, env=None, **options):
        return super().run(*command, env={**self.release.environment(), **(env or {})}, **options)

    def python(self, code):
        """Run Python code that may import the released gitmem, and return what it printed."""
        return self.run(sys.executable, "-P", "-c", code).out

    @property
    def api(self):
        raise AssertionError("`api` would run the current code. For the release, use `mem`, `json` or `python`")

    backend = in_workspace = api

    def add(self, text, *flags):
        """Add a memory and return its id. Unlike `Clone.add`, this takes the flags of the command."""
        return self.json("add", text, *flags)["id"]

    def state(self, memory_id):
        return self.json("show", memory_id)["state"]

    def texts(self):
        return sorted(memory["text"] for memory in self.json("list"))
