"""Keeping the reflog of a linked worktree for after `git worktree remove`, which deletes it.

An agent records a decision in a new worktree and commits. Its commit is picked, and the worktree and the branch are
removed. Only that reflog told which commit followed the decision.

A trail is a hard link to the reflog's file. Git appends to that file in place, so the trail gains every later entry
with no hook having to run. A repository with a reftable has no such file, and so has no trails.
"""

from __future__ import annotations

import contextlib
import os
import time
from functools import cached_property
from typing import NamedTuple

from gitmem.git import reflogs
from gitmem.git.reflogs import ReflogEntry
from gitmem.git.repo import Repo
from gitmem.model.codec import digest, pack
from gitmem.model.records import Origin

_SECONDS_KEPT = 90 * 24 * 3600  # After its last entry. Git keeps its own reflogs as long.


class Trail(NamedTuple):
    worktree: str  # Its name under .git/worktrees.
    entries: list[ReflogEntry]


class Trails:
    """The files under .git/gitmem/trails. Each is named `KEY.WORKTREE`, by the point at which records were made."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._folder = os.path.join(repo.state_dir, "trails")

    def keep(self, origin: Origin) -> None:
        """Keep this worktree's reflog for a new record, if it is a linked worktree. Old trails make room."""
        repo = self._repo
        reflog = reflogs.file_of(repo, "HEAD")
        if repo.git_dir == repo.common_dir or reflog is None or _key(origin) in self._names:
            return
        name = f"{_key(origin)}.{os.path.basename(repo.git_dir)}"
        with contextlib.suppress(OSError):  # Not every file system has hard links.
            os.makedirs(self._folder, exist_ok=True)
            os.link(reflog, os.path.join(self._folder, name))
            self._names[_key(origin)] = name
            for file in os.scandir(self._folder):
                if file.stat().st_mtime < time.time() - _SECONDS_KEPT and file.name != name:
                    os.unlink(file.path)

    def of(self, origin: Origin) -> Trail | None:
        """Return the trail of the worktree in which a record was made, if one was kept."""
        name = self._names.get(_key(origin)) if self._names else None
        if name is None:
            return None
        return Trail(name.partition(".")[2], reflogs.read_file(os.path.join(self._folder, name)))

    @cached_property
    def _names(self) -> dict[str, str]:
        try:
            return {name.partition(".")[0]: name for name in os.listdir(self._folder)}
        except OSError:
            return {}


def _key(origin: Origin) -> str:
    return digest(pack((origin.commit, origin.line, origin.cursor)), 8)
