"""The files of every recent commit of a branch, without a git process for each."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from gitmem.git import history
from gitmem.git.files import Files, ListedFiles, StoredFiles, TreeEntry
from gitmem.git.process import as_lines
from gitmem.git.repo import Repo
from gitmem.util.progress import Progress

_MAX_COMMITS = 20_000
_BATCH = 1_000


class _Replaced(NamedTuple):
    """What a file was before the commit of this age changed it. The entry is None if that commit created it."""

    age: int
    entry: TreeEntry | None


class Timeline:
    """A commit and its first parents. A commit's `age` is how many steps back it lies, so the tip's is 0."""

    def __init__(self, repo: Repo, tip: StoredFiles) -> None:
        assert tip.commit
        self._repo = repo
        self._tip = tip
        listed = repo.git.text("rev-list", "--first-parent", "--timestamp", f"-{_MAX_COMMITS + 1}", tip.commit, "--")
        rows = [row.split(" ") for row in listed.split("\n")]
        self.times = [int(time) for time, _ in rows]  # By age.
        self._commits = [commit for _, commit in rows]
        self.ages = {commit: age for age, commit in enumerate(self._commits)}
        self.touched: dict[int, list[str]] = {}  # By age, the files that the commit changed.
        self._replaced: dict[str, list[_Replaced]] = {}  # By path, youngest first.

    def read(self, depth: int, progress: Progress | None) -> None:
        """Learn what the commits younger than `depth` changed. A merge changed all that it brought in."""
        commits = self._commits
        for start in range(0, depth, _BATCH):
            end = min(start + _BATCH, depth)
            with_parents = as_lines(f"{commits[age]} {commits[age + 1]}" for age in range(start, end))
            output = self._repo.git.run("diff-tree", "--stdin", "-r", "-z", "--no-renames", stdin=with_parents)
            for change in history.raw_changes(output):
                age = self.ages[change.commit]
                entry = TreeEntry(change.old_mode, change.old_oid) if history.unless_zeros(change.old_oid) else None
                self.touched.setdefault(age, []).append(change.path)
                self._replaced.setdefault(change.path, []).append(_Replaced(age, entry))
            if progress:
                progress("Reading history", end, depth)

    @cached_property
    def paths(self) -> Collection[str]:
        """Every file that any of the commits had."""
        return {*self._tip.paths, *self._replaced}

    def changes(self, paths: Iterable[str]) -> list[int]:
        """Return the ages of the commits that changed any of the files, youngest first."""
        return sorted({replaced.age for path in paths for replaced in self._replaced.get(path, ())})

    def files(self, age: int, paths: Iterable[str]) -> Files:
        """Return just these files, as the commit of this age had them."""
        entries = {path: self._entry(age, path) for path in paths}
        present = {path: entry for path, entry in entries.items() if entry}
        return ListedFiles(self._repo, self._tip.objects, present, self._commits[min(age, len(self._commits) - 1)])

    def _entry(self, age: int, path: str) -> TreeEntry | None:
        replaced = self._replaced.get(path, [])
        changes_since = bisect_left(replaced, age, key=lambda one: one.age)
        return replaced[changes_since - 1].entry if changes_since else self._tip.paths.get(path)
