"""The files of the work tree."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial

from gitmem.git.files import MAX_SOURCE_BYTES, SUBMODULE, File, Files, StoredFiles, by_blob, grep
from gitmem.git.objects import Objects, object_id, streamed_id
from gitmem.git.repo import EDITS, STATUS, UNTRACKED, Repo

_CHECKED_HERE = 500  # Files.


class WorkFiles(Files):
    """Files are judged by content, never by size and time, and no symbolic link is followed.

    `identify` gives the blob id of some content, if there is a quicker way than to work it out.
    """

    def __init__(self, repo: Repo, objects: Objects, identify: Callable[[bytes], str] | None = None) -> None:
        super().__init__(repo, objects)
        self._identify = identify or partial(object_id, repo.hash_name, "blob")
        self._real_folders = {"": True}
        self._blobs: dict[str, str] = {}
        self._index = StoredFiles(repo, objects, None)
        self.signatures: dict[str, tuple[int, ...]] = {}  # Of each path that has been looked at.

    @cached_property
    def uncommitted(self) -> Mapping[str, str]:
        """The files that differ from HEAD, each with its two letters of `git status`."""
        rows = self.repo.git.fields(*STATUS)
        return {row[3:]: row[:2] for row in rows if not row.endswith("/")}

    def edited(self) -> list[str]:
        """Those of them that git tracks, which it finds in a third of the time."""
        return [row[3:] for row in self.repo.git.fields(*EDITS)]

    @cached_property
    def dirty(self) -> Mapping[str, bool]:
        """The files that may differ from the index, and whether each exists."""
        return {path: self._mode(path) != 0 for path, letters in self.uncommitted.items() if letters[1] != " "}

    @property
    def listed(self) -> bool:
        """Whether anything so far has needed to know of all files."""
        return "uncommitted" in self.__dict__

    @cached_property
    def paths(self) -> Mapping[str, object]:
        if not self.listed:
            self.repo.git.start(*STATUS)  # It runs beside the listing of the index.
        return {path: None for path in (*self._index.paths, *self.dirty) if self.dirty.get(path, True)}

    @cached_property
    def stamp(self) -> str:
        if not self.listed:
            self.repo.git.start(*STATUS)  # It runs beside the listing of the index.
        return self._index.stamp + repr([(path, self.id(path)) for path in self.dirty])

    @cached_property
    def _sparse(self) -> set[str]:
        if not self.repo.enabled("core.sparsecheckout"):
            return set()
        return {row[2:] for row in self.repo.git.fields("ls-files", "-tz") if row.startswith("S ")}

    @cached_property
    def _dirty_by_blob(self) -> Mapping[str, list[str]]:
        return by_blob((path, self.id(path) or "") for path in self.dirty)

    def with_blob(self, blob: str) -> Sequence[str]:
        clean = [path for path in self._index.with_blob(blob) if path not in self.dirty]
        return [*clean, *self._dirty_by_blob.get(blob, ())]

    def blob(self, path: str) -> str | None:
        raw = self.id(path)
        if raw is None or raw == self._index.id(path) or not stat.S_ISREG(self._mode(path)):
            return raw
        if path not in self._blobs:
            self._blobs[path] = raw if self._large_and_plain(path) else self.repo.git.text("hash-object", "--", path)
        return self._blobs[path]

    def _large_and_plain(self, path: str) -> bool:
        """Whether no filter can apply to a file that git would be slow to hash again."""
        file = self.read(path)
        if file is None or file.data is not None or self.repo.setting("core.autocrlf") not in (None, "false"):
            return False
        return not self.repo.git.run("check-attr", "--all", "--", path)

    def _listed_id(self, path: str) -> str | None:
        return self.id(path) if path in self.dirty else self._index.id(path)

    def differs(self, other: Files, path: str) -> bool:
        return (self.blob(path) if path in self.dirty else self._index.id(path)) != other.id(path)

    def untracked(self, path: str) -> bool:
        return self._index.id(path) is None

    def tracking_stamp(self) -> tuple[object, ...]:
        try:
            index = os.stat(self.repo.git.env.get("GIT_INDEX_FILE") or f"{self.repo.git_dir}/index")
        except OSError:
            return (None,)
        return index.st_ino, index.st_size, index.st_mtime_ns, index.st_ctime_ns

    def submodule_around(self, path: str) -> str | None:
        return super().submodule_around(path) if self.untracked(path) else None

    def keep(self, path: str) -> None:
        """Store an uncommitted file in this clone's object database, unreferenced, so that it can be diffed."""
        file = self.read(path)
        if file and file.data is not None and stat.S_ISREG(self._mode(path)):
            self.repo.git.run("hash-object", "-w", "--", path)

    def is_file(self, path: str) -> bool:
        mode = self._mode(path)
        return path in self._sparse if not mode else not stat.S_ISDIR(mode)

    def is_folder(self, path: str) -> bool:
        """Whether git sees files there: a folder that holds only ignored leftovers is gone."""
        return path in self.folders or self._is_submodule(path)

    def lacks(self, path: str) -> bool:
        """A quick guess, without asking git: a folder may hold only ignored files."""
        return not self._mode(path) and path not in self._sparse

    def lacking(self, paths: Iterable[str]) -> list[str]:
        """Most are there, which is quicker to learn than their modes."""
        root, real = self.repo.root, self._is_real_folder
        doubtful = [path for path in paths if not (real(path.rpartition("/")[0]) and os.access(f"{root}/{path}", 0))]
        return super().lacking(doubtful)

    def _is_submodule(self, path: str) -> bool:
        return (self._index.entry(path) or ("",))[0] == SUBMODULE

    def _mode(self, path: str) -> int:
        """The file's type, or 0 when it is absent or lies behind a symbolic link."""
        return self.signature(path)[0] if self._is_real_folder(path.rpartition("/")[0]) else 0

    def _is_real_folder(self, folder: str) -> bool:
        known, unknown = self._real_folders, []
        while folder not in known:  # No recursion, since a path may be deeper than Python allows.
            unknown.append(folder)
            folder = folder.rpartition("/")[0]
        real = known[folder]
        for folder in reversed(unknown):
            real = known[folder] = real and stat.S_ISDIR(self.signature(folder)[0])
        return real

    def signature(self, path: str) -> tuple[int, ...]:
        """A path's mode, and a file's size and time, as they were when it was first looked at."""
        if path not in self.signatures:
            try:
                found = os.lstat(f"{self.repo.root}/{path}")
            except (OSError, ValueError):
                self.signatures[path] = (0,)
            else:
                mode = found.st_mode
                self.signatures[path] = (mode,) if stat.S_ISDIR(mode) else (mode, found.st_size, found.st_mtime_ns)
        return self.signatures[path]

    def _load(self, path: str) -> File | None:
        mode, full = self._mode(path), os.path.join(self.repo.root, path)
        if path in self._sparse if not mode else stat.S_ISDIR(mode) and self._is_submodule(path):
            return self._index.read(path)
        try:
            if stat.S_ISLNK(mode):
                data = os.fsencode(os.readlink(full))
            elif stat.S_ISREG(mode):
                with open(full, "rb") as file:
                    if os.fstat(file.fileno()).st_size > MAX_SOURCE_BYTES:
                        return File(streamed_id(self.repo.hash_name, file), None)
                    data = file.read()
            else:
                return None
        except OSError:
            return None
        return File(self._identify(data), data)

    def _grep_scope(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ("--untracked",), ()

    def containing(self, words: Sequence[str], globs: Sequence[str], *, every: bool) -> list[str]:
        found = self._with_all(words, globs) if every else None
        if found is None:
            found = super().containing(words, globs, every=every)
        if self._sparse:
            found += [path for path in self._index.containing(words, globs, every=every) if path in self._sparse]
        return found

    def search_ahead(self, words: Sequence[str], globs: Sequence[str]) -> None:
        self.repo.git.start(*_grep_longest(words, globs))
        if "_untracked" not in self.__dict__:
            self.repo.git.start(*UNTRACKED)

    @cached_property
    def _untracked(self) -> list[str]:
        return self.repo.git.fields(*UNTRACKED)

    def _with_all(self, words: Sequence[str], globs: Sequence[str]) -> list[str] | None:
        """Git is twice as quick with one word and tracked files alone, so the rest is checked here, if it is little."""
        self.search_ahead(words, globs)
        paths = set(os.fsdecode(self.repo.git.attempt(*_grep_longest(words, globs)).out).split("\0")[:-1])
        paths.update(path for path in self._untracked if path.endswith(tuple(glob.lstrip("*") for glob in globs)))
        if len(paths) > _CHECKED_HERE:
            return None
        whole = [re.compile(rb"%s(?!\w)(?<!\w%s)" % ((re.escape(os.fsencode(word)),) * 2)) for word in words]
        sources = ((path, file.data) for path in sorted(paths) if (file := self.read(path)))
        return [path for path, data in sources if data and all(word.search(data) for word in whole)]


def _grep_longest(words: Sequence[str], globs: Sequence[str]) -> tuple[str, ...]:
    return grep([max(words, key=lambda word: len(word.strip("_")))], globs)
