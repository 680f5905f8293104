"""Keeping the result of a search through all files for as long as no file changes that could alter it.

A function that was deleted last year is still gone after today's commit. To know that, it is enough to look at the
files which that commit changed.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any

from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.errors import GitError
from gitmem.git import history
from gitmem.git.files import Files, StoredFiles
from gitmem.git.workfiles import WorkFiles

_MOST_CHANGED = 100  # With more changed files than this, searching again is no slower.
_RULE_FILES = (".gitattributes", ".gitignore")  # These change what other files are.


class Searches:
    """The results of searches in one checkout. Each is cached with the stamp of the files that it was made in."""

    def __init__(self, files: Files, cache: ResultCache) -> None:
        self._files = files
        self._cache = cache
        self._changed: dict[str, Collection[str] | None] = {}

    @cached_property
    def stamp(self) -> str:
        return key_of(self._files.stamp)

    def result(self, key: str, could_alter: Callable[[str], bool]) -> Any:
        """Return a search's result, or None if there is none, or a file has changed for which `could_alter` is true."""
        stamp, result = self._cache.get(key) or (None, None)
        if stamp in (None, self.stamp):
            return result
        if stamp not in self._changed:
            self._changed[stamp] = self._changed_since(stamp)
        changed = self._changed[stamp]
        if changed is None or any(map(could_alter, changed)):
            return None
        self.keep(key, result)
        return result

    def keep(self, key: str, result: object) -> None:
        self._cache.put(key, (self._kept_stamp, result))

    @cached_property
    def _state(self) -> tuple[str, dict[str, str | None]] | None:
        """The commit that the files stand on, and the content of those that differ from it. None for the index."""
        files = self._files
        if isinstance(files, StoredFiles):
            return (files.commit, {}) if files.commit else None
        if isinstance(files, WorkFiles) and files.repo.head:
            return files.repo.head, {path: files.id(path) for path in files.uncommitted}
        return None

    @cached_property
    def _kept_stamp(self) -> str:
        self._cache.put(f"files/{self.stamp}", self._state, self._files.objects.filters.stamp)
        return self.stamp

    def _changed_since(self, stamp: str) -> Collection[str] | None:
        """Return the files that may differ from those with an earlier stamp, or None if that is no help."""
        earlier = self._cache.get(f"files/{stamp}", self._files.objects.filters.stamp)
        if earlier is None or self._state is None:
            return None
        (old_commit, old_ids), (commit, ids) = earlier, self._state
        changed = {path for path, _ in old_ids.items() ^ ids.items()}
        try:
            if old_commit != commit:
                changed.update(history.changed_paths(self._files.repo, old_commit, commit))
        except GitError:  # The old commit has been pruned.
            return None
        is_help = len(changed) <= _MOST_CHANGED and not any(path.endswith(_RULE_FILES) for path in changed)
        return changed if is_help else None
