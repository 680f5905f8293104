"""The files of the work tree."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from gitmem.git.files import SUBMODULE, SYMLINK, File, Files, StoredFiles, grep_command, group_by_blob
from gitmem.git.filters import MAX_SOURCE_BYTES, run_despite_filters
from gitmem.git.index_file import IndexFile
from gitmem.git.objects import Objects, object_id, streamed_id
from gitmem.git.process import split_fields
from gitmem.git.repo import Repo
from gitmem.util import system

_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty")
_LONGEST_LINK = 4096
_PATHS_IN_A_CALL = 100
_ABSENT = 0  # The mode of a path at which there is nothing.
_CLOCK_TICK = 10_000_000  # Nanoseconds.


class WorkFiles(Files):
    """Files are judged by content, never by size and time, and a symbolic link reads as its own text."""

    def __init__(self, repo: Repo, objects: Objects) -> None:
        super().__init__(repo, objects)
        self._index = StoredFiles(repo, objects, None)
        self._index_file = IndexFile(repo)
        self._hidden: frozenset[str] = frozenset()
        self._real_folders = {"": True}
        self._untracked: list[str] | None = None
        self._filtered_blobs: dict[str, str] = {}
        self.signatures: dict[str, tuple[int, ...]] = {}  # Of each path that has been looked at.
        self.listed = False  # Whether anything so far has needed to know of all files.

    def without(self, ignored: Iterable[str]) -> WorkFiles:
        """Return the same files as if some ignored ones were not on the disk. What git said of the rest is shared."""
        import copy

        _ = self.paths
        other = copy.copy(self)
        other._hidden, other._ids, other._last_read = frozenset(ignored), {}, None
        return other

    # What git says has changed

    @cached_property
    def uncommitted(self) -> Mapping[str, str]:
        """The files that differ from HEAD, each with its two letters of `git status`."""
        self.listed = True
        rows = split_fields(run_despite_filters(self.repo, *_STATUS, "--untracked-files=all"))
        return {row[3:]: row[:2] for row in rows if not row.endswith("/")}

    @cached_property
    def edited(self) -> Collection[str]:
        """The files that differ from HEAD, without the untracked ones. Finding those takes git most of its time."""
        self.listed = True
        return {row[3:] for row in split_fields(run_despite_filters(self.repo, *_STATUS, "--untracked-files=no"))}

    @cached_property
    def tracked(self) -> Collection[str]:
        """The paths in the index. Listing only their names is much quicker than reading its entries."""
        return set(self.repo.git.fields("ls-files", "-z"))

    def edited_or_untracked(self, paths: Iterable[str]) -> list[str]:
        """Return those of some files that differ from HEAD, or that git does not track."""
        return [path for path in paths if path in self.edited or (path not in self.tracked and self.is_file(path))]

    @cached_property
    def dirty(self) -> Mapping[str, bool]:
        """The files that may differ from the index, each with whether it exists."""
        unstaged = (path for path, letters in self.uncommitted.items() if letters[1] != " ")
        return {path: self._mode(path) != _ABSENT for path in unstaged}

    @cached_property
    def _outside_sparse_checkout(self) -> set[str]:
        """The tracked files that a sparse checkout leaves off the disk. They are read from the index."""
        if not self.repo.enabled("core.sparsecheckout"):
            return set()
        return {row[2:] for row in self.repo.git.fields("ls-files", "-tz") if row.startswith("S ")}

    # All files

    @cached_property
    def paths(self) -> Mapping[str, object]:
        deleted = {path for path, exists in self.dirty.items() if not exists}
        return dict.fromkeys(path for path in (*self._index.paths, *self.dirty) if path not in deleted)

    @cached_property
    def stamp(self) -> str:
        return self._index.stamp + repr([(path, self.id(path)) for path in self.dirty])

    def tracking_stamp(self) -> tuple[object, ...]:
        try:
            index = os.stat(self._index_file.path)
        except OSError:
            return (None,)
        return index.st_ino, index.st_size, index.st_mtime_ns, index.st_ctime_ns

    @cached_property
    def _dirty_by_blob(self) -> Mapping[str, list[str]]:
        return group_by_blob((path, self.id(path) or "") for path in self.dirty)

    def with_blob(self, blob: str) -> Sequence[str]:
        clean = [path for path in self._index.with_blob(blob) if path not in self.dirty]
        return [*clean, *self._dirty_by_blob.get(blob, ())]

    def containing(self, words: Sequence[str], endings: Sequence[str]) -> list[str]:
        git, in_tracked = self.repo.git, grep_command(words, endings)
        if self._untracked is None:  # Finding those takes longer than the search, so both run at once.
            tracked, untracked = git.attempt_together(in_tracked, ("ls-files", "-oz", "--exclude-standard"))
            self._untracked = split_fields(untracked.out)
        else:
            tracked = git.attempt(*in_tracked)
        found = set(split_fields(tracked.out))
        # `--untracked` cannot replace the first search: it passes over tracked files that .gitignore matches.
        if any(path.endswith(tuple(endings)) for path in self._untracked):
            found.update(split_fields(git.attempt(*grep_command(words, endings, "--untracked")).out))
        if self._outside_sparse_checkout:
            found.update(self._outside_sparse_checkout.intersection(self._index.containing(words, endings)))
        return sorted(found)

    def missing(self, paths: Iterable[str]) -> list[str]:
        if self._ignores_case:
            return super().missing(paths)
        # Most are there, which is quicker to learn than their modes.
        return super().missing(path for path in paths if not self._is_on_disk(path))

    def _is_on_disk(self, path: str) -> bool:
        return self._is_real_folder(path.rpartition("/")[0]) and os.access(f"{self.repo.root}/{path}", os.F_OK)

    def _id_without_reading(self, path: str) -> str | None:
        return self.id(path) if path in self.dirty else self._index.id(path)

    # One file

    def blob(self, path: str) -> str | None:
        unfiltered = self.id(path)
        if unfiltered is None or unfiltered == self._index.id(path) or not stat.S_ISREG(self._mode(path)):
            return unfiltered
        if path not in self._filtered_blobs:
            if self._is_large_and_unfiltered(path):
                self._filtered_blobs[path] = unfiltered
            else:
                self._filtered_blobs[path] = run_despite_filters(self.repo, "hash-object", "--", path).decode().strip()
        return self._filtered_blobs[path]

    def hash_edited_together(self) -> None:
        """Have git hash all edited files in a few calls, where `blob` would start it for each."""
        files = ((path, self.read(path)) for path in self.dirty if stat.S_ISREG(self._mode(path)))
        edited = [path for path, file in files if file and file.data is not None and path not in self._filtered_blobs]
        for start in range(0, len(edited), _PATHS_IN_A_CALL):
            some = edited[start : start + _PATHS_IN_A_CALL]
            blobs = run_despite_filters(self.repo, "hash-object", "--", *some).decode().split()
            self._filtered_blobs.update(zip(some, blobs, strict=True))

    def _is_large_and_unfiltered(self, path: str) -> bool:
        """Return whether git would be slow to hash a file again, and no filter can apply to it."""
        file = self.read(path)
        if file is None or file.data is not None or self.repo.setting("core.autocrlf") not in (None, "false"):
            return False
        return not self.repo.git.run("check-attr", "--all", "--", path)

    def differs(self, other: Files, path: str) -> bool:
        own = self.blob(path) if path in self.dirty else self._index.id(path)
        return own != other.id(path)

    def store_unreferenced(self, path: str) -> None:
        """Put an uncommitted file in this clone's object database, so that it can be diffed after it has changed."""
        file = self.read(path)
        if file and file.data is not None and stat.S_ISREG(self._mode(path)):
            run_despite_filters(self.repo, "hash-object", "-w", "--", path)

    def is_untracked(self, path: str) -> bool:
        return self._index.id(path) is None

    def is_surely_tracked(self, path: str) -> bool:
        return self._index_file.surely_lists(path)

    def submodule_around(self, path: str) -> str | None:
        return super().submodule_around(path) if self.is_untracked(path) else None

    def is_file(self, path: str) -> bool:
        mode = self._mode(path)
        if mode == _ABSENT:
            return path in self._outside_sparse_checkout
        return not stat.S_ISDIR(mode)

    def is_folder(self, path: str) -> bool:
        """Return whether git sees files there. A folder that holds only ignored leftovers is gone."""
        return path in self.folders or self._is_submodule(path)

    def is_missing(self, path: str) -> bool:
        """Return a quick guess, without asking git. A folder of ignored files counts as present."""
        return self._mode(path) == _ABSENT and path not in self._outside_sparse_checkout

    def link_target(self, path: str) -> str | None:
        mode = self._mode(path)
        if mode == _ABSENT:
            return self._index.link_target(path) if path in self._outside_sparse_checkout else None
        file = self.read(path) if stat.S_ISLNK(mode) or self._stands_for_link(path, mode) else None
        return os.fsdecode(file.data) if file and file.data else None

    def _stands_for_link(self, path: str, mode: int) -> bool:
        """Return whether git wrote a plain file in place of a link, as it does by default on Windows."""
        if not stat.S_ISREG(mode) or self.repo.setting("core.symlinks") is None or self.repo.enabled("core.symlinks"):
            return False
        _, size, _ = self.signature(path)
        file = self.read(path) if size <= _LONGEST_LINK else None
        # Git is asked only about a file that could be the text of a link.
        entry = self._index.entry(path) if file and file.data and b"\n" not in file.data else None
        return entry is not None and entry.mode == SYMLINK

    def _is_submodule(self, path: str) -> bool:
        entry = self._index.entry(path)
        return entry is not None and entry.mode == SUBMODULE

    def _mode(self, path: str) -> int:
        """Return the file's mode. A file behind a symbolic link to a folder is absent, as it is for git."""
        if path in self._hidden or not system.is_plain_path(path) or not self._is_real_folder(path.rpartition("/")[0]):
            return _ABSENT
        mode = self.signature(path)[0]
        # After `git mv pay.py Pay.py`, such a disk still finds the old name.
        if mode != _ABSENT and self._ignores_case and self.repo.spelled(path) != path:
            return _ABSENT
        return mode

    @cached_property
    def _ignores_case(self) -> bool:
        return self.repo.enabled("core.ignorecase")

    def _is_real_folder(self, folder: str) -> bool:
        """Return whether a folder exists, with no symbolic link on the way to it."""
        unknown = []
        while folder not in self._real_folders:  # No recursion, since a path may be deeper than Python allows.
            unknown.append(folder)
            folder = folder.rpartition("/")[0]
        real = self._real_folders[folder]
        for below in reversed(unknown):
            real = real and stat.S_ISDIR(self.signature(below)[0])
            self._real_folders[below] = real
        return real

    def signature(self, path: str) -> tuple[int, ...]:
        """Return a path's mode, and for a file its size and time, as they were when it was first looked at."""
        if path not in self.signatures:
            self.signatures[path] = _read_signature(f"{self.repo.root}/{path}")
        return self.signatures[path]

    def _load(self, path: str) -> File | None:
        mode = self._mode(path)
        if mode == _ABSENT:
            return self._index.read(path) if path in self._outside_sparse_checkout else None
        if stat.S_ISDIR(mode):
            return self._index.read(path) if self._is_submodule(path) else None
        try:
            return self._read_from_disk(path, mode)
        except OSError:
            return None

    def _read_from_disk(self, path: str, mode: int) -> File | None:
        full_path = os.path.join(self.repo.root, path)
        if stat.S_ISLNK(mode):
            data = os.fsencode(os.readlink(full_path).replace(os.sep, "/"))
        elif stat.S_ISREG(mode):
            with open(full_path, "rb") as file:
                if os.fstat(file.fileno()).st_size > MAX_SOURCE_BYTES:
                    return File(streamed_id(self.repo.hash_name, file), None)
                data = self.objects.filters.without_ident(path, file.read())
        else:
            return None
        return File(object_id(self.repo.hash_name, "blob", data), data)


def _read_signature(full_path: str) -> tuple[int, ...]:
    try:
        found = os.lstat(full_path)
    except (OSError, ValueError):
        return (_ABSENT,)
    if stat.S_ISDIR(found.st_mode):
        return (found.st_mode,)
    return found.st_mode, found.st_size, found.st_mtime_ns


def now_for_files() -> int:
    """Return a time in nanoseconds that any later change of a file will reach. Its time may lag by a clock tick."""
    return time.time_ns() - _CLOCK_TICK


def last_change(path: str) -> int:
    """Return when a file was last written or moved here. For a missing one, that is the time of its folder."""
    while True:
        try:
            found = os.stat(path)
        except OSError:
            if path == os.path.dirname(path):
                return 0
            path = os.path.dirname(path)
        else:
            return max(found.st_mtime_ns, found.st_ctime_ns)
