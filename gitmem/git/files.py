"""The files of a checkout: one interface, and its form for the index or a commit."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from gitmem.git.objects import Objects
from gitmem.git.process import literal
from gitmem.git.repo import Repo
from gitmem.hints import NamedTuple
from gitmem.model.paths import folders_of

MAX_SOURCE_BYTES = 2 * 1024 * 1024
SUBMODULE = "160000"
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


def grep(words: Iterable[str], globs: Iterable[str], *options: str, revisions: Sequence[str] = ()) -> tuple[str, ...]:
    """The git command that lists the text files with any of these whole words."""
    patterns = (f"-e{word}" for word in words)
    return ("grep", "-lzIFw", "--no-color", "--no-recurse-submodules", *options, *patterns, *revisions, "--", *globs)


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

    def tracking_stamp(self) -> tuple[object, ...]:
        """It changes whenever what is `untracked` may have, and costs no call of git."""
        return ()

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

    def lacking(self, paths: Iterable[str]) -> list[str]:
        return list(filter(self.lacks, paths))

    def search_ahead(self, words: Sequence[str], globs: Sequence[str]) -> None:
        """Say that `containing` is about to be asked for every one of these words."""
        return

    def containing(self, words: Sequence[str], globs: Sequence[str], *, every: bool) -> list[str]:
        """Text files among `globs`, each a star and an ending, that hold every one of the words, or any."""
        options, revisions = self._grep_scope()
        command = grep(words, globs, *options, *(["--all-match"] * every), revisions=revisions)
        found = os.fsdecode(self.repo.git.attempt(*command).out)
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
        return by_blob((path, oid) for path, (_, oid) in self.paths.items())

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
        if mode == SUBMODULE:
            return File(oid, None)
        if self.repo.promisors and self.objects.size(oid) is None:
            from gitmem.git.promised import fetch_files

            blobs = {name: blob for name, (kind, blob) in self.paths.items() if kind != SUBMODULE}
            fetch_files(self.objects, blobs, path)
        return read_blob(self.objects, oid) or File(oid, None)

    def _grep_scope(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ((), (self.commit,)) if self.commit else (("--cached",), ())


def by_blob(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    inverted: dict[str, list[str]] = {}
    for path, oid in pairs:
        inverted.setdefault(oid, []).append(path)
    return inverted
