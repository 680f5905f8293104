"""Reading a blob as the work tree shows it, through git's filters. Evidence is always measured in that form."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from gitmem.errors import GitError
from gitmem.git import rule_files
from gitmem.git.attributes import NO_VALUE, AttributeReader
from gitmem.git.process import Git, split_fields
from gitmem.git.repo import Repo

if TYPE_CHECKING:
    from gitmem.git.objects import Objects

MAX_SOURCE_BYTES = 2 * 1024 * 1024
LFS_POINTER = b"version https://git-lfs"
_LFS_OBJECT = rb"(?m)^oid sha256:([0-9a-f]{64})$"
_COMMANDS = ("clean", "smudge", "process")
_SECONDS = 10  # For one file.
_CONTENTS_KEPT = 64


class Filters:
    """Converts the files of one operation. It never downloads from LFS, and what it cannot convert stays as stored."""

    def __init__(self, objects: Objects) -> None:
        self._repo = objects.repo
        self._attributes = AttributeReader(objects)
        self._hanging: set[str] = set()  # The drivers that ran out of time.
        self._converted = lru_cache(maxsize=_CONTENTS_KEPT)(self._convert)
        self._work_tree_blob = lru_cache(maxsize=None)(self._hash_work_file)

    def close(self) -> None:
        self._attributes.close()

    @cached_property
    def _drivers(self) -> set[str]:
        """The drivers that may be run. That of LFS would download."""
        return _configured_drivers(self._repo) - {"lfs"}

    @cached_property
    def stamp(self) -> str:
        """Text that changes when a driver is set up or removed, as by unlocking an encrypted repository."""
        keys = [f"filter.{driver}.{command}" for driver in sorted(self._drivers) for command in _COMMANDS]
        return "".join(f" {key}={self._repo.setting(key)}" for key in keys)

    def checked_out(self, path: str, blob: str, data: bytes, commit: str | None) -> bytes:
        """Return a blob's content as the work tree would have it. A `commit` that holds it tells which filter."""
        if data.startswith(LFS_POINTER):
            return self._from_lfs(path, data)
        if self._drivers or self._attributes.mention(b"working-tree-encoding=", path):
            attributes, git = self._attributes.of(path), self._repo.git
            if commit and self._drivers:
                attributes, git = self._attributes.at(commit, path)
            driver = attributes.filter if attributes.filter in self._drivers else ""
            if driver or (attributes.encoding and not attributes.filter):
                converted = self._converted(git, path, blob, driver)
                data = data if converted is None else converted
        return self.without_ident(path, data)

    def without_ident(self, path: str, data: bytes) -> bytes:
        """Return content with `$Id$` as it is stored. What git puts there depends on when the file was checked out."""
        if b"$Id:" in data and self._attributes.of(path).ident:
            return re.sub(rb"\$Id:[^$\n]*\$", b"$Id$", data)
        return data

    @cached_property
    def may_hide_words(self) -> bool:
        """Whether a search of the stored files may miss what the work tree shows."""
        return bool(self._drivers) or os.path.isdir(self._lfs_objects)

    def filtered(self, paths: Iterable[str]) -> list[str]:
        """Return those of the paths that have a filter."""
        asked = os.fsencode("".join(f"{path}\0" for path in paths))
        fields = split_fields(self._repo.git.attempt("check-attr", "--stdin", "-z", "filter", stdin=asked).out)
        return [path for path, value in zip(fields[::3], fields[2::3], strict=False) if value not in NO_VALUE]

    def _convert(self, git: Git, path: str, blob: str, driver: str) -> bytes | None:
        if driver in self._hanging:
            return None
        try:
            # What a clean filter leaves out, no smudge filter brings back. The work tree may still have it.
            if driver and self._work_tree_blob(path) == blob:
                return rule_files.read(f"{self._repo.root}/{path}")
            result = git.attempt("cat-file", "--filters", f"--path={path}", blob, timeout=_SECONDS)
        except GitError:
            self._hanging.add(driver)
            return None
        return None if result.code else result.out

    def _hash_work_file(self, path: str) -> str | None:
        full_path = f"{self._repo.root}/{path}"
        if not _is_small_file(full_path) or os.path.realpath(full_path) != os.path.normpath(full_path):
            return None
        return os.fsdecode(self._repo.git.attempt("hash-object", "--", path, timeout=_SECONDS).out).strip()

    @cached_property
    def _lfs_objects(self) -> str:
        return os.path.join(self._repo.common_dir, self._repo.setting("lfs.storage") or "lfs", "objects")

    def _from_lfs(self, path: str, pointer: bytes) -> bytes:
        """Return what a pointer stands for if that is downloaded, unless the work tree too shows only a pointer."""
        found = re.search(_LFS_OBJECT, pointer)
        if found is None:
            return pointer
        name = found[1].decode()
        stored, shown = f"{self._lfs_objects}/{name[:2]}/{name[2:4]}/{name}", f"{self._repo.root}/{path}"
        if not _is_small_file(stored) or (_is_small_file(shown) and rule_files.read(shown).startswith(LFS_POINTER)):
            return pointer
        return rule_files.read(stored)


def _is_small_file(full_path: str) -> bool:
    with contextlib.suppress(OSError):
        return os.path.isfile(full_path) and os.path.getsize(full_path) <= MAX_SOURCE_BYTES
    return False


def _configured_drivers(repo: Repo) -> set[str]:
    keys = (key.removeprefix("filter.").rpartition(".") for key in repo.config if key.startswith("filter."))
    return {driver for driver, _, name in keys if name in (*_COMMANDS, "required")}


def run_despite_filters(repo: Repo, *args: str) -> bytes:
    """Return the output of a command that reads the work tree.

    Git gives up when a required filter is not installed. The rest of the operation then does without filters.
    """
    try:
        return repo.git.run(*args)
    except GitError:
        drivers = _configured_drivers(repo)
        if not drivers:
            raise
    env = repo.git.env
    first = int(env.get("GIT_CONFIG_COUNT") or 0)
    keys = [f"filter.{driver}.{name}" for driver in drivers for name in (*_COMMANDS, "required")]
    for number, key in enumerate(keys, first):
        env[f"GIT_CONFIG_KEY_{number}"], env[f"GIT_CONFIG_VALUE_{number}"] = key, ""
    env["GIT_CONFIG_COUNT"] = str(first + len(keys))
    return repo.git.run(*args)
