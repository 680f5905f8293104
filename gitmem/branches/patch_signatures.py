"""Recognising work after its commits have been squashed, rebased or cherry-picked.

A `PatchSignature` says what the work did to a few files. Records store these under the key `witnesses`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from gitmem.branches.sightings import MAX_SIGNED_FILES, added_lines, line_hash, patch_id, read_patch
from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.git import history
from gitmem.git.files import read_blob
from gitmem.git.history import Patch
from gitmem.git.objects import Objects
from gitmem.git.repo import Repo
from gitmem.git.workfiles import WorkFiles
from gitmem.model.codec import reader
from gitmem.model.records import Change, PatchSignature

_MAX_LATEST_LINES = 12
_MAX_EARLIER_LINES = 6
_COMMITS_SEARCHED = 5  # For the last one whose changes are still part of the work.


class PatchSignatures:
    """Makes signatures. `signature_search.py` looks for them."""

    def __init__(self, repo: Repo, objects: Objects, cache: ResultCache) -> None:
        self._repo = repo
        self._objects = objects
        self._cache = cache

    def fetch_for(self, ranges: Iterable[tuple[str, str]]) -> None:
        """In a partial clone, fetch at once the files that the signatures of these bases and tips will need."""
        if self._repo.promisors:
            from gitmem.git.partial_clone import fetch_changes

            unsigned = [(base, tip) for base, tip in ranges if self._cache.get(key_of("witness", base, tip)) is None]
            last = (history.recent(self._repo, tip, since=base, limit=_COMMITS_SEARCHED) for base, tip in unsigned)
            commits = [commit for some in last for commit in some]
            fetch_changes(self._objects, [*commits, *(f"{tip} {base}" for base, tip in unsigned)], None)

    def of_range(self, base: str, tip: str) -> PatchSignature:
        """Return the signature of all the work from `base` to `tip`, as a squash would show it."""
        key = key_of("witness", base, tip)
        cached = self._cache.get(key)
        if cached is not None:
            known: PatchSignature = reader(PatchSignature)(cached)
            return known
        if len(history.existing(self._repo, {base, tip})) < 2:  # A reflog or the cache may outlive a commit.
            return PatchSignature()
        changed = set(history.changed_paths(self._repo, base, tip))
        last_patches = self._last_commit_touching(changed, base, tip)
        # The last commit's files come first: they are what a branch shares least with the one that it is stacked on.
        paths = list(dict.fromkeys([*(patch.path for patch in last_patches), *sorted(changed)]))[:MAX_SIGNED_FILES]
        patches = history.diff(self._repo, base, tip, paths) if paths else []
        signature = self._sign(patches, last_patches)
        self._cache.put(key, signature)
        return signature

    def _last_commit_touching(self, paths: Collection[str], base: str, tip: str) -> list[Patch]:
        """Return what the latest commit that touches any of the paths did to them."""
        for commit in history.recent(self._repo, tip, since=base, limit=_COMMITS_SEARCHED):
            patches = [patch for patch in history.diff(self._repo, None, commit) if patch.path in paths]
            if patches:
                return patches
        return []

    def of_commit(self, commit: str, parent: str) -> PatchSignature:
        """Return the signature of what one commit did to a parent, as a cherry-pick would show it."""
        key = key_of("witness of commit", parent, commit)
        if self._cache.get(key) is None:
            paths = sorted(history.changed_paths(self._repo, parent, commit))[:MAX_SIGNED_FILES]
            patches = history.diff(self._repo, parent, commit, paths) if paths else []
            self._cache.put(key, self._sign(patches, patches))
        signature: PatchSignature = reader(PatchSignature)(self._cache.get(key))
        return signature

    def is_slight(self, base: str, tip: str) -> bool:
        """Return whether the work from `base` to `tip` is so little that someone else may well do the same."""
        key = key_of("slight", base, tip)
        if self._cache.get(key) is None:
            paths = [change.path for change in self.of_range(base, tip).changes]
            patches = history.diff(self._repo, base, tip, paths) if paths else []
            self._cache.put(key, all(read_patch(patch).is_slight for patch in patches))
        return bool(self._cache.get(key))

    def of_uncommitted(self, files: WorkFiles, paths: Collection[str]) -> PatchSignature:
        """Return the signature of the uncommitted changes to some files, as the next commit would show them."""
        head = self._repo.head
        paths = sorted(paths)[:MAX_SIGNED_FILES]
        patches = history.uncommitted(self._repo, head, paths) if head and paths else []
        for path in paths:
            file = files.read(path) if files.is_untracked(path) else None
            if file:
                lines = (file.data or b"").removesuffix(b"\n").split(b"\n")
                patches.append(Patch(path, None, files.blob(path), [b"+" + line for line in lines]))
        return self._sign(patches, patches)

    def _sign(self, patches: Sequence[Patch], last_patches: Sequence[Patch]) -> PatchSignature:
        """Return the signature of some patches. It samples the longest of the lines that are new to their files."""
        lengths: dict[int, int] = {}
        for patch in patches:
            old_lines = self._lines_of(patch.old)
            for line in added_lines(patch):
                if line not in old_lines:
                    lengths[line_hash(patch.path, line)] = len(line)
        longest_first = sorted(lengths, key=lambda line: (-lengths[line], line))
        in_last_commit = _added_line_hashes(last_patches)
        return PatchSignature(
            tuple(Change(patch.path, patch.new, patch_id(patch)) for patch in patches),
            latest=tuple(line for line in longest_first if line in in_last_commit)[:_MAX_LATEST_LINES],
            earlier=tuple(line for line in longest_first if line not in in_last_commit)[:_MAX_EARLIER_LINES],
        )

    def _lines_of(self, blob: str | None) -> set[bytes]:
        file = read_blob(self._objects, blob) if blob else None
        if file is None or file.data is None:
            return set()
        return {line.strip() for line in file.data.split(b"\n")}


def _added_line_hashes(patches: Iterable[Patch]) -> set[int]:
    return {line_hash(patch.path, line) for patch in patches for line in added_lines(patch)}
