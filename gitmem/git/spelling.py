"""How git spells a path, on a disk that ignores case or the form of accents, as those of macOS and Windows do."""

from __future__ import annotations

import os
from functools import cached_property

from gitmem.git.index_file import IndexFile
from gitmem.git.repo import Repo
from gitmem.util.paths import folders_of


class Spelling:
    """The spellings in one repository's index, as it was when first needed. Most answers start no process."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._index_file = IndexFile(repo)
        self._answers: dict[str, str] = {}

    def of(self, path: str) -> str:
        """Return a path as the index spells it. What the index lacks of it is spelled as on the disk."""
        if path not in self._answers:
            is_right = not self._may_have_aliases(path) or self._index_file.surely_lists(path)
            self._answers[path] = path if is_right else self._respelled(path)
        return self._answers[path]

    @cached_property
    def _ignores_case(self) -> bool:
        """The setting is wrong in a clone that was copied from another disk, so git's own test is repeated."""
        return self._repo.enabled("core.ignorecase") or os.path.lexists(f"{self._repo.root}/.GIT")

    def _may_have_aliases(self, path: str) -> bool:
        if self._ignores_case or not path.isascii():
            return True
        found = self._status(path)
        return found is not None and found.st_nlink > 1 and not os.path.isdir(f"{self._repo.root}/{path}")

    def _respelled(self, path: str) -> str:
        known = ""
        if self._index_file.may_spell_otherwise(path):
            # The longest start of the path that git tracks: the file itself, or else a folder above it.
            for start in (path, *folders_of(path)):
                spellings = self._tracked.get(_folded(start), [])
                same = [start] if start in spellings else [one for one in spellings if self._are_same(start, one)]
                if same:
                    known = same[0]
                    break
        for name in path.split("/")[known.count("/") + 1 if known else 0 :]:
            known = f"{known}/{self._on_disk(known, name)}".removeprefix("/")
        return known

    @cached_property
    def _tracked(self) -> dict[str, list[str]]:
        """The files and folders of the index, by their folded spelling."""
        files = self._repo.git.fields("ls-files", "-z")
        parents = {path.rpartition("/")[0] for path in files}
        folders = {folder for parent in parents for folder in folders_of(f"{parent}/")}
        tracked: dict[str, list[str]] = {}
        for path in (*files, *sorted(folders)):
            tracked.setdefault(_folded(path), []).append(path)
        return tracked

    def _are_same(self, typed: str, tracked: str) -> bool:
        """Return whether two spellings name one file. Where the disk has both, it decides."""
        one, other = self._status(typed), self._status(tracked)
        if one and other and os.path.samestat(one, other):
            return True
        if one and not (self._ignores_case and os.path.isdir(f"{self._repo.root}/{typed}")):
            return False
        return self._ignores_case or _composed(typed) == _composed(tracked)

    def _on_disk(self, folder: str, name: str) -> str:
        """Return the name under which git would list a file that it does not track."""
        if self._status(os.path.join(folder, name)) is None:
            return name
        try:
            names = os.listdir(os.path.join(self._repo.root, folder))
        except OSError:
            return name
        if name not in names:
            name = next((other for other in names if _folded(other) == _folded(name)), name)
        return _composed(name) if self._repo.enabled("core.precomposeunicode") else name

    def _status(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(f"{self._repo.root}/{path}")
        except (OSError, ValueError):
            return None


def _composed(path: str) -> str:
    """Return a path with each letter and its accents as one character (NFC)."""
    if path.isascii():
        return path
    import unicodedata

    return unicodedata.normalize("NFC", path)


def _folded(path: str) -> str:
    return _composed(path).lower()
