"""A throwaway repository, driven through git and the public library."""

import json
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import gitmem
from tests.bench.downloads import run
from tests.support.environment import inherited_settings


def write(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


@contextmanager
def folder_of(files):
    with tempfile.TemporaryDirectory(prefix="gitmem-bench-") as name:
        write(Path(name), files)
        yield Path(name)


class Scratch:
    def __init__(self, path):
        self.path = path
        self.api = gitmem.Repository(path)

    def commit(self, files):
        """Make these files the whole tree."""
        run("git", "rm", "-rqf", "--ignore-unmatch", ".", cwd=self.path)
        write(self.path, files)
        run("git", "add", "--force", ".", cwd=self.path)
        run("git", "commit", "-q", "--allow-empty", "-m", "Release", cwd=self.path)

    def anchor(self, symbols):
        """Add one memory for each (path, name)."""
        lines = (json.dumps({"text": f"Fact {n}", "on": ["::".join(key)]}) for n, key in enumerate(symbols))
        self._ids = dict(zip(symbols, (memory.id for memory in self.api.add_jsonl("\n".join(lines))), strict=True))

    def verdicts(self):
        """The memory of each anchored (path, name), as it stands now. One that is not listed is an error."""
        listed = {memory.id: memory for memory in self.api.memories()}
        return {key: listed[id] for key, id in self._ids.items()}


@contextmanager
def repository(files):
    for name in inherited_settings():
        del os.environ[name]
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    with folder_of({}) as path:
        run("git", "init", "-q", "-b", "main", cwd=path)
        for key, value in {"user.name": "Bench", "user.email": "bench@example.com", "gc.auto": "0"}.items():
            run("git", "config", key, value, cwd=path)
        scratch = Scratch(path)
        scratch.commit(files)
        yield scratch
