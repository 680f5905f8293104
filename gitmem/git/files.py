"""The files of a checkout: the work tree, the index or a commit, behind one interface."""

from __future__ import annotations

import os
import stat
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial

from gitmem.git.objects import Objects, object_id, streamed_id
from gitmem.git.process import literal
from gitmem.git.repo import STATUS, Repo
from gitmem.hints import NamedTuple
from gitmem.model.paths import folders_of

MAX_SOURCE_BYTES = 2 * 1024 * 1024
_SUBMODULE = "160000"
_SINGLE_LOOKUPS = 3  # After so many, listing every file is cheaper.
_INDEX = ("ls-files", "-sz")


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
        return next((above for above in folders_of(path) if above in self.paths and self.is_folder(above)), None)

    def differs(self, other: Files, path: str) -> bool:
        return self.id(path) != other.id(path)

    @abstractmethod
    def with_blob(self, blob: str) -> Sequence[str]:
        """The files that git stores under this id."""

    @cached_property
    def folders(self) -> set[str]:
        return {above for path in {path.rpartition("/")[0] for path in self.paths} for above in folders_of(f"{path}/")}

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
        self._command = ("ls-tree", "-rz", "--full-tree", commit) if commit else _INDEX
        self._entries: dict[str, tuple[str, str] | None] = {}

    @cached_property
    def _listing(self) -> bytes:
        return self.repo.git.run(*self._command)

    def _parse(self, listing: bytes) -> dict[str, tuple[str, str]]:
        rows = (row.split("\t", 1) for row in os.fsdecode(listing).split("\0")[:-1])
        column = 2 if self.commit else 1
        return {path: (about[:6], about.split(" ")[column]) for about, path in rows}

    @cached_property
    def paths(self) -> Mapping[str, tuple[str, str]]:
        """Each path's mode and id."""
        return self._parse(self._listing)

    def entry(self, path: str) -> tuple[str, str] | None:
        """The same for one path."""
        if path not in self._entries:
            if self.__dict__.keys() & {"_listing", "paths"} or len(self._entries) >= _SINGLE_LOOKUPS:
                return self.paths.get(path)
            self._entries[path] = self._parse(self.repo.git.attempt(*self._command, "--", literal(path)).out).get(path)
        # Only the whole listing tells a missing file from a failure.
        return self._entries[path] or self.paths.get(path)

    @cached_property
    def stamp(self) -> str:
        return self.commit or os.fsdecode(self._listing)

    @cached_property
    def _by_blob(self) -> Mapping[str, list[str]]:
        return _invert((path, oid) for path, (_, oid) in self.paths.items())

    def with_blob(self, blob: str) -> Sequence[str]:
        return self._by_blob.get(blob, ())

    def id(self, path: str) -> str | None:
        return entry[1] if (entry := self.entry(path)) else None

    def is_file(self, path: str) -> bool:
        return self.entry(path) is not None

    def _load(self, path: str) -> File | None:
        if (entry := self.entry(path)) is None:
            return None
        mode, oid = entry
        if mode == _SUBMODULE:
            return File(oid, None)
        if self.repo.promisors and self.objects.size(oid) is None:
            from gitmem.git.promised import fetch_files

            blobs = {name: blob for name, (kind, blob) in self.paths.items() if kind != _SUBMODULE}
            fetch_files(self.objects, blobs, path)
        return read_blob(self.objects, oid) or File(oid, None)

    def _grep_scope(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ((), (self.commit,)) if self.commit else (("--cached",), ())


class WorkFiles(Files):
    """The work tree. Files are judged by content, never by size and time, and no symbolic link is followed.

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
        return self._index.id(path) is None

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

    def _is_submodule(self, path: str) -> bool:
        return (self._index.entry(path) or ("",))[0] == _SUBMODULE

    def _mode(self, path: str) -> int:
        """The file's type, or 0 when it is absent or lies behind a symbolic link."""
        folder = path.rpartition("/")[0]
        if folder not in self._real_folders:
            # From the top down, since a path may be deeper than Python can recurse.
            for above in reversed([above for above in folders_of(path) if above not in self._real_folders]):
                self._real_folders[above] = stat.S_ISDIR(self._mode(above))
        return self.signature(path)[0] if self._real_folders[folder] else 0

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
