"""The files of every recent commit of a branch, without a git process for each."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterable
from functools import cached_property

from gitmem.git.files import Files, ListedFiles, StoredFiles, TreeEntry
from gitmem.git.repo import Repo
from gitmem.util.progress import Progress

_MAX_COMMITS = 20_000
_BATCH = 1_000


class Timeline:
    """A commit and its first parents. A commit's `age` is how many steps back it lies, so the tip's is 0."""

    def __init__(self, repo: Repo, tip: StoredFiles) -> None:
        assert tip.commit
        self._repo = repo
        self._tip = tip
        listed = repo.git.text("rev-list", "--first-parent", "--timestamp", f"-{_MAX_COMMITS + 1}", tip.commit, "--")
        rows = [row.split(" ") for row in listed.split("\n")]
        self.times = [int(time) for time, _ in rows]
        self.ages = {commit: age for age, (_, commit) in enumerate(rows)}
        self.touched: dict[int, list[str]] = {}
        self._before: dict[str, list[tuple[int, TreeEntry | None]]] = {}

    def read(self, depth: int, progress: Progress | None) -> None:
        """Learn what the commits younger than `depth` changed. A merge changed all that it brought in."""
        commits = list(self.ages)
        for start in range(0, depth, _BATCH):
            end = min(start + _BATCH, depth)
            pairs = "".join(f"{commits[age]} {commits[age + 1]}\n" for age in range(start, end))
            command = ("diff-tree", "--stdin", "-r", "-z", "--no-renames")
            fields, age = iter(self._repo.git.text(*command, stdin=pairs).split("\0")[:-1]), start
            for field in fields:
                if field.startswith(":"):
                    mode, _, oid, *_ = field[1:].split(" ")
                    path = next(fields)
                    self.touched.setdefault(age, []).append(path)
                    self._before.setdefault(path, []).append((age, TreeEntry(mode, oid) if oid.strip("0") else None))
                else:
                    age = self.ages[field]
            if progress:
                progress("Reading history", end, depth)

    @cached_property
    def paths(self) -> Collection[str]:
        """Every file that any of the commits had."""
        return {*self._tip.paths, *self._before}

    def changes(self, paths: Iterable[str]) -> list[int]:
        """The ages of the commits that changed any of the files, youngest first."""
        return sorted({age for path in paths for age, _ in self._before.get(path, ())})

    def files(self, age: int, paths: Iterable[str]) -> Files:
        """Just these files, as a commit had them."""
        listing = {}
        for path in paths:
            versions = self._before.get(path, [])
            undone = bisect_left(versions, age, key=lambda version: version[0])
            if found := versions[undone - 1][1] if undone else self._tip.paths.get(path):
                listing[path] = found
        return ListedFiles(self._repo, self._tip.objects, listing)
