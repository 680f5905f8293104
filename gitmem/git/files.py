"""The files of a checkout: the work tree, the index or a commit, behind one interface."""

from __future__ import annotations

import os
import stat
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from gitmem.git.objects import Objects, object_id, streamed_id
from gitmem.git.promised import PartialGit
from gitmem.git.repo import Repo

MAX_SOURCE_BYTES = 2 * 1024 * 1024
_SUBMODULE = "160000"


class File(NamedTuple):
    id: str  # The blob id of `data` as it is, before any of git's filters.
    data: bytes | None  # None for what is only compared by id: a submodule, or a file above the size limit.


def read_blob(objects: Objects, oid: str) -> File | None:
    size = objects.size(oid)
    if size is None:
        return None
    return File(oid, objects.read(oid) if size <= MAX_SOURCE_BYTES else None)


class Files(ABC):
    """Paths are relative to the root. What was read once is not read again, so use one for one operation."""

    def __init__(self, repo: Repo, objects: Objects) -> None:
        self.repo = repo
        self.objects = objects
        self._last: tuple[str, File | None] | None = None
        self._ids: dict[str, str | None] = {}

    @property
    @abstractmethod
    def paths(self) -> Mapping[str, object]:
        """Every file that git tracks or would offer to."""

    @property
    @abstractmethod
    def stamp(self) -> str:
        """Text that changes whenever any file does."""

    @abstractmethod
    def _load(self, path: str) -> File | None: ...

    @abstractmethod
    def _grep_scope(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The options and the revisions that point `git grep` here."""

    def read(self, path: str) -> File | None:
        if self._last is None or self._last[0] != path:
            self._last = (path, self._load(path))
        return self._last[1]

    def id(self, path: str) -> str | None:
        if path not in self._ids:
            file = self.read(path)
            self._ids[path] = file.id if file else None
        return self._ids[path]

    def ids(self, paths: Iterable[str]) -> dict[str, str]:
        """An id for the content of each file that exists, without reading those that git knows to be unchanged."""
        return {path: oid for path in paths if (oid := self._listed_id(path))}

    def _listed_id(self, path: str) -> str | None:
        return self.id(path)

    def blob(self, path: str) -> str | None:
        """The id that git stores for the file, after its filters."""
        return self.id(path)

    def untracked(self, path: str) -> bool:
        return False

    def submodule_around(self, path: str) -> str | None:
        """No path but a submodule's is both listed as a file and has others below it."""
        while path := path.rpartition("/")[0]:
            if path in self.paths and self.is_folder(path):
                return path
        return None

    def differs(self, other: Files, path: str) -> bool:
        return self.id(path) != other.id(path)

    @abstractmethod
    def with_blob(self, blob: str) -> Sequence[str]:
        """The files that git stores under this id."""

    @cached_property
    def folders(self) -> set[str]:
        found: set[str] = set()
        for path in self.paths:
            while (path := path.rpartition("/")[0]) and path not in found:
                found.add(path)
        return found

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.paths)

    def under(self, folder: str) -> list[str]:
        return self._sorted[bisect_left(self._sorted, f"{folder}/") : bisect_left(self._sorted, f"{folder}0")]

    def is_file(self, path: str) -> bool:
        return path in self.paths

    def is_folder(self, path: str) -> bool:
        return path in self.folders

    def lacks(self, path: str) -> bool:
        return not self.is_file(path) and not self.is_folder(path)

    def containing(self, words: Iterable[str], globs: Iterable[str], *, every: bool) -> list[str]:
        """Text files among `globs` that hold every one of the words, or any."""
        options, revisions = self._grep_scope()
        patterns = [f"-e{word}" for word in words]
        flags = ("-lzIFw", "--no-color", "--no-recurse-submodules", *options, *(["--all-match"] * every))
        found = os.fsdecode(self.repo.git.attempt("grep", *flags, *patterns, *revisions, "--", *globs).out)
        prefix = "".join(f"{revision}:" for revision in revisions)
        return list(dict.fromkeys(path.removeprefix(prefix) for path in found.split("\0")[:-1]))


class StoredFiles(Files):
    """The files of a commit, or of the index when no commit is given."""

    def __init__(self, repo: Repo, objects: Objects, commit: str | None) -> None:
        super().__init__(repo, objects)
        self.commit = commit

    @cached_property
    def paths(self) -> Mapping[str, tuple[str, str]]:
        """Each path's mode and id."""
        command = ("ls-tree", "-rz", "--full-tree", self.commit) if self.commit else ("ls-files", "-sz")
        rows = (row.split("\t", 1) for row in self.repo.git.fields(*command))
        column = 2 if self.commit else 1
        return {path: (about[:6], about.split(" ")[column]) for about, path in rows}

    @cached_property
    def stamp(self) -> str:
        return self.commit or repr(self.paths)

    @cached_property
    def _by_blob(self) -> Mapping[str, list[str]]:
        return _invert((path, oid) for path, (_, oid) in self.paths.items())

    def with_blob(self, blob: str) -> Sequence[str]:
        return self._by_blob.get(blob, ())

    def id(self, path: str) -> str | None:
        return self.paths[path][1] if path in self.paths else None

    def _load(self, path: str) -> File | None:
        if path not in self.paths:
            return None
        mode, oid = self.paths[path]
        if mode == _SUBMODULE:
            return File(oid, None)
        if isinstance(self.repo.git, PartialGit) and self.objects.size(oid) is None:
            blobs = {name: blob for name, (kind, blob) in self.paths.items() if kind != _SUBMODULE}
            self.repo.git.fetch_files(self.objects, blobs, path)
        return read_blob(self.objects, oid) or File(oid, None)

    def _grep_scope(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ((), (self.commit,)) if self.commit else (("--cached",), ())


class WorkFiles(Files):
    """The work tree. Files are judged by content, never by size and time, and no symbolic link is followed."""

    def __init__(self, repo: Repo, objects: Objects) -> None:
        super().__init__(repo, objects)
        self._real_folders = {"": True}
        self._blobs: dict[str, str] = {}
        self._index = StoredFiles(repo, objects, None)

    @cached_property
    def dirty(self) -> Mapping[str, bool]:
        """The files that may differ from the index, and whether each exists."""
        listed = self.repo.git.fields("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        return {path: self._mode(path) != 0 for path in listed if not path.endswith("/")}

    @cached_property
    def paths(self) -> Mapping[str, object]:
        return {path: None for path in (*self._index.paths, *self.dirty) if self.dirty.get(path, True)}

    @cached_property
    def stamp(self) -> str:
        return repr((self._index.stamp, [(path, self.id(path)) for path in self.dirty]))

    @cached_property
    def _sparse(self) -> set[str]:
        if not self.repo.enabled("core.sparsecheckout"):
            return set()
        return {row[2:] for row in self.repo.git.fields("ls-files", "-tz") if row.startswith("S ")}

    @cached_property
    def _dirty_by_blob(self) -> Mapping[str, list[str]]:
        return _invert((path, self.id(path) or "") for path in self.dirty)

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
        return path not in self._index.paths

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

    def _is_submodule(self, path: str) -> bool:
        return self._index.paths.get(path, ("",))[0] == _SUBMODULE

    def _mode(self, path: str) -> int:
        """The file's type, or 0 when it is absent or lies behind a symbolic link."""
        folder = path.rpartition("/")[0]
        unseen, above = [], folder
        while above not in self._real_folders:
            unseen.append(above)
            above = above.rpartition("/")[0]
        for above in reversed(unseen):  # From the top down, since a path may be deeper than Python can recurse.
            self._real_folders[above] = stat.S_ISDIR(self._mode(above))
        try:
            return os.lstat(os.path.join(self.repo.root, path)).st_mode if self._real_folders[folder] else 0
        except (OSError, ValueError):
            return 0

    def _load(self, path: str) -> File | None:
        mode, full = self._mode(path), os.path.join(self.repo.root, path)
        if path in self._sparse if not mode else stat.S_ISDIR(mode) and self._is_submodule(path):
            return self._index.read(path)
        try:
            if stat.S_ISLNK(mode):
                data = os.fsencode(os.readlink(full))
            elif stat.S_ISREG(mode):
                with open(full, "rb") as file:
                    data = file.read(MAX_SOURCE_BYTES + 1)
                    if len(data) > MAX_SOURCE_BYTES:
                        return File(streamed_id(self.repo.hash_name, file), None)
            else:
                return None
        except OSError:
            return None
        return File(object_id(self.repo.hash_name, "blob", data), data)

    def _grep_scope(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ("--untracked",), ()

    def containing(self, words: Iterable[str], globs: Iterable[str], *, every: bool) -> list[str]:
        words, globs = list(words), list(globs)
        found = super().containing(words, globs, every=every)
        if self._sparse:
            found += [path for path in self._index.containing(words, globs, every=every) if path in self._sparse]
        return found


def _invert(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    inverted: dict[str, list[str]] = {}
    for path, oid in pairs:
        inverted.setdefault(oid, []).append(path)
    return inverted
