"""Seeing that a file is tracked without starting git, which hooks cannot afford."""

from __future__ import annotations

import os
from functools import cached_property

from gitmem.git import rule_files
from gitmem.git.repo import Repo

_HEADERS = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")  # Version 4 abbreviates paths.
_BYTES_SEARCHED = 300_000_000  # Beyond that, asking git is quicker.
_LONGEST_PATH = 0xFFF


class IndexFile:
    """The bytes of git's index, as they were when first needed."""

    def __init__(self, repo: Repo) -> None:
        self.path = repo.git.env.get("GIT_INDEX_FILE") or f"{repo.git_dir}/index"
        self._searched = 0

    @cached_property
    def _content(self) -> bytes:
        content = rule_files.read(self.path)
        return content if content.startswith(_HEADERS) else b""

    @cached_property
    def _lower_case(self) -> bytes:
        return self._content.lower()

    def may_spell_otherwise(self, path: str) -> bool:
        """Return False if the index surely has no other spelling of a path, or of a folder above it."""
        is_split = b"link\0\0" in self._content  # The header of the extension that names a second file of entries.
        if is_split or not self._content or not path.isascii() or self._searched > _BYTES_SEARCHED:
            return True
        name = path.encode()
        folders = [name[: at + 1] for at, byte in enumerate(name) if byte == ord("/")]
        for start in (*folders, name + b"/", name + b"\0"):
            self._searched += 2 * len(self._content)
            if self._lower_case.count(start.lower()) > self._content.count(start):
                return True
        return False

    def surely_lists(self, path: str) -> bool:
        """Return True if a path has a plain entry, which ends with the path's length and the path. False is a doubt."""
        name = os.fsencode(path)
        if self._searched > _BYTES_SEARCHED or len(name) >= _LONGEST_PATH:
            return False
        at = self._content.find(len(name).to_bytes(2, "big") + name + b"\0")
        self._searched += len(self._content) if at < 0 else at
        return at >= 0
