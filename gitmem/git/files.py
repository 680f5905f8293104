"""The files of a checkout: one interface, and its form for the index or a commit."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from gitmem.git.filters import MAX_SOURCE_BYTES
from gitmem.git.objects import Objects, object_id
from gitmem.git.process import literal, split_fields
from gitmem.git.repo import Repo
from gitmem.util.paths import folders_of

SUBMODULE = "160000"  # The mode of a submodule's entry.
_REGULAR = "100644"
SYMLINK = "120000"
_SINGLE_LOOKUPS = 3  # After so many, listing every file is cheaper.


class File(NamedTuple):
    id: str  # The blob id of `data` as it is, before any of git's filters.
    data: bytes | None  # None for what is only compared by id: a submodule, or a file above the size limit.
    source_blob: str | None = None  # The blob that git's filters made it from, if they changed anything.

    @property
    def blob(self) -> str:
        """The id under which a stored file is stored."""
        return self.source_blob or self.id


class TreeEntry(NamedTuple):
    mode: str
    oid: str


def read_blob(objects: Objects, oid: str) -> File | None:
    """Return a file just as it is stored, or None if this clone lacks it."""
    size = objects.size(oid)
    if size is None:
        return None
    return File(oid, objects.read(oid) if size <= MAX_SOURCE_BYTES else None)


def read_checked_out(objects: Objects, oid: str, path: str, commit: str | None = None) -> File | None:
    """Return a stored file as the work tree would show it, or None if this clone lacks it."""
    file = read_blob(objects, oid)
    if file is None or file.data is None:
        return file
    data = objects.filters.checked_out(path, oid, file.data, commit)
    if data == file.data:
        return file
    return File(object_id(objects.repo.hash_name, "blob", data), data if len(data) <= MAX_SOURCE_BYTES else None, oid)


class Files(ABC):
    """Paths are relative to the root. What was read once is not read again, so use one for one operation."""

    def __init__(self, repo: Repo, objects: Objects) -> None:
        self.repo = repo
        self.objects = objects
        self._last_read: tuple[str, File | None] | None = None
        self._ids: dict[str, str | None] = {}

    @property
    @abstractmethod
    def paths(self) -> Mapping[str, object]:
        """Every file that git tracks or would offer to, as the keys."""

    @property
    @abstractmethod
    def stamp(self) -> str:
        """Text that changes whenever any file does."""

    @abstractmethod
    def with_blob(self, blob: str) -> Sequence[str]:
        """Return the files that git stores under this id."""

    @abstractmethod
    def containing(self, words: Sequence[str], endings: Sequence[str]) -> list[str]:
        """Return the files with one of these endings that hold any of the whole words."""

    @abstractmethod
    def link_target(self, path: str) -> str | None:
        """Return the text of a symbolic link, or None if the path is no link. `read` gives the same text."""

    @abstractmethod
    def _load(self, path: str) -> File | None: ...

    # One file

    def read(self, path: str) -> File | None:
        """Return a file's id and content, or None if there is no such file."""
        if self._last_read is None or self._last_read[0] != path:
            self._last_read = (path, self._load(path))
        return self._last_read[1]

    def id(self, path: str) -> str | None:
        """Return the id of a file's content, or None if there is no such file."""
        if path not in self._ids:
            file = self.read(path)
            self._ids[path] = file.id if file else None
        return self._ids[path]

    def content_id(self, path: str) -> str | None:
        """Return the id of what `read` gives. Results are cached under it, since one blob may read in several ways."""
        return self.id(path)

    def blob(self, path: str) -> str | None:
        """Return the id that git stores for the file, which filters may make differ from `id`."""
        return self.id(path)

    def differs(self, other: Files, path: str) -> bool:
        """Return whether a file has other content in another checkout, or exists in only one of the two."""
        return self.id(path) != other.id(path)

    def is_file(self, path: str) -> bool:
        return path in self.paths

    def is_folder(self, path: str) -> bool:
        return path in self.folders

    def is_missing(self, path: str) -> bool:
        """Return whether a path is neither a file nor a folder."""
        return not self.is_file(path) and not self.is_folder(path)

    def is_untracked(self, path: str) -> bool:
        return False

    def is_surely_tracked(self, path: str) -> bool:
        """Return True if a file that exists is known to be tracked without a call of git."""
        return True

    def submodule_around(self, path: str) -> str | None:
        """Return the submodule that a path lies in. No other path is both listed as a file and a folder."""
        return next((above for above in folders_of(path) if above in self.paths and self.is_folder(above)), None)

    # Many files

    def ids(self, paths: Iterable[str]) -> dict[str, str]:
        """Return an id for each file that exists, without reading those that git knows to be unchanged."""
        ids = {path: self._id_without_reading(path) for path in paths}
        return {path: oid for path, oid in ids.items() if oid}

    def _id_without_reading(self, path: str) -> str | None:
        return self.id(path)

    def missing(self, paths: Iterable[str]) -> list[str]:
        """Return those of the paths that are neither files nor folders."""
        return [path for path in paths if self.is_missing(path)]

    def tracking_stamp(self) -> tuple[object, ...]:
        """Return a value that changes whenever `is_untracked` may have. It costs no call of git."""
        return ()

    @cached_property
    def folders(self) -> set[str]:
        """Every folder that holds a file, at any depth."""
        parents = {path.rpartition("/")[0] for path in self.paths}
        return {folder for parent in parents for folder in folders_of(f"{parent}/")}

    def under(self, folder: str) -> list[str]:
        """Return the files below a folder, sorted."""
        first = bisect_left(self._sorted_paths, f"{folder}/")
        end = bisect_left(self._sorted_paths, f"{folder}0")  # "0" is the character after "/".
        return self._sorted_paths[first:end]

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return sorted(self.paths)


class StoredFiles(Files):
    """The files of a commit, or of the index when no commit is given. `read` applies git's filters."""

    def __init__(self, repo: Repo, objects: Objects, commit: str | None) -> None:
        super().__init__(repo, objects)
        self.commit = commit
        self._list_command = ("ls-tree", "-rz", "--full-tree", commit) if commit else ("ls-files", "-sz")
        self._attributes_from = commit
        self._content_ids: dict[str, str] = {}
        self._listing: bytes | None = None
        self._single_entries: dict[str, TreeEntry | None] = {}

    def _list_all(self) -> bytes:
        if self._listing is None:
            self._listing = self.repo.git.run(*self._list_command)
        return self._listing

    def _parse(self, listing: bytes) -> dict[str, TreeEntry]:
        """Return the entries of a listing. A commit's rows are `mode type id`; the index has `mode id stage`."""
        id_column = 2 if self.commit else 1
        entries = {}
        for row in split_fields(listing):
            about, path = row.split("\t", 1)
            columns = about.split(" ")
            entries[path] = TreeEntry(columns[0], columns[id_column])
        return entries

    @cached_property
    def paths(self) -> Mapping[str, TreeEntry]:
        return self._parse(self._list_all())

    def entry(self, path: str) -> TreeEntry | None:
        """Return a file's mode and id. The first few are asked for singly, which spares listing every file."""
        if path not in self._single_entries:
            if self._listing is not None or len(self._single_entries) >= _SINGLE_LOOKUPS:
                return self.paths.get(path)
            listed = self.repo.git.attempt(*self._list_command, "--", literal(path))
            if listed.code or listed.err:  # Only the whole listing tells an odd path from a damaged repository.
                return self.paths.get(path)
            self._single_entries[path] = self._parse(listed.out).get(path)
        return self._single_entries[path]

    @cached_property
    def stamp(self) -> str:
        return (self.commit or os.fsdecode(self._list_all())) + self.objects.filters.stamp

    @cached_property
    def _by_blob(self) -> Mapping[str, list[str]]:
        return group_by_blob((path, entry.oid) for path, entry in self.paths.items())

    def with_blob(self, blob: str) -> Sequence[str]:
        return self._by_blob.get(blob, ())

    def containing(self, words: Sequence[str], endings: Sequence[str]) -> list[str]:
        found = split_fields(self.repo.git.attempt(*grep_command(words, endings, self.commit or "--cached")).out)
        if self.commit:
            found = [path.removeprefix(f"{self.commit}:") for path in found]
        if self.objects.filters.may_hide_words:
            found += self._filtered_containing(words, tuple(endings))
        return sorted(set(found))  # A file with a merge conflict is listed once for each side.

    def _filtered_containing(self, words: Sequence[str], endings: tuple[str, ...]) -> Iterator[str]:
        """Yield the files in which a filter hides any of the words from `git grep`. None is fetched for this."""
        any_word = re.compile(rb"(?<!\w)(?:%s)(?!\w)" % b"|".join(re.escape(os.fsencode(word)) for word in words))
        for path in self.objects.filters.filtered(path for path in self.paths if path.endswith(endings)):
            file = None if self.objects.size(self.paths[path].oid) is None else self.read(path)
            if file and any_word.search(file.data or b""):
                yield path

    def content_id(self, path: str) -> str | None:
        if path not in self._content_ids and (file := self.read(path)):
            self._content_ids[path] = file.id
        return self._content_ids.get(path)

    def id(self, path: str) -> str | None:
        entry = self.entry(path)
        return entry.oid if entry else None

    def is_file(self, path: str) -> bool:
        return self.entry(path) is not None

    def link_target(self, path: str) -> str | None:
        entry = self.entry(path)
        file = self.read(path) if entry and entry.mode == SYMLINK else None
        return os.fsdecode(file.data) if file and file.data else None

    def _load(self, path: str) -> File | None:
        entry = self.entry(path)
        if entry is None:
            return None
        if entry.mode == SUBMODULE:
            return File(entry.oid, None)
        if self.repo.promisors and self.objects.size(entry.oid) is None:
            from gitmem.git.partial_clone import fetch_files

            blobs = {name: other.oid for name, other in self.paths.items() if other.mode != SUBMODULE}
            fetch_files(self.objects, blobs, path)
        if entry.mode == SYMLINK:
            return read_blob(self.objects, entry.oid) or File(entry.oid, None)
        return read_checked_out(self.objects, entry.oid, path, self._attributes_from) or File(entry.oid, None)


class ListedFiles(StoredFiles):
    """Some stored files whose entries are already known. `commit` is one that has them."""

    def __init__(self, repo: Repo, objects: Objects, entries: Mapping[str, TreeEntry], commit: str | None) -> None:
        super().__init__(repo, objects, None)
        self._attributes_from = commit
        self.paths = entries

    def entry(self, path: str) -> TreeEntry | None:
        return self.paths.get(path)


class OneFile(ListedFiles):
    """One version of a file that has been read already."""

    def __init__(self, repo: Repo, objects: Objects, path: str, file: File) -> None:
        super().__init__(repo, objects, {path: TreeEntry(_REGULAR, file.blob)}, None)
        self._file = file

    def _load(self, path: str) -> File | None:
        return self._file if path in self.paths else None


def grep_command(words: Sequence[str], endings: Sequence[str], *where: str) -> list[str]:
    """Return the command that lists the files with any of the words. `where` is a commit, or an option like `--cached`.

    It is not told to pass over binary files, since it would take a file marked `-diff` for one.
    """
    patterns = [f"-e{word}" for word in words]
    globs = [f"*{ending}" for ending in endings]
    return ["grep", "-lzFw", "--no-color", "--no-recurse-submodules", *patterns, *where, "--", *globs]


def group_by_blob(paths_and_blobs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Return, for each blob id, the paths that have it."""
    groups: dict[str, list[str]] = {}
    for path, blob in paths_and_blobs:
        groups.setdefault(blob, []).append(path)
    return groups
