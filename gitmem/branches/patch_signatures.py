"""Recognising work after its commits have been squashed, rebased or cherry-picked.

A `PatchSignature` says what the work did to a few files. Records store these under the key `witnesses`.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence

from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.git import history
from gitmem.git.files import read_blob
from gitmem.git.history import Patch
from gitmem.git.objects import Objects
from gitmem.git.repo import Repo
from gitmem.git.workfiles import WorkFiles
from gitmem.model.codec import digest, reader
from gitmem.model.records import Change, PatchSignature

_MAX_FILES = 12
_MAX_LATEST_LINES = 12
_MAX_EARLIER_LINES = 6
_MIN_LINE_LENGTH = 10  # Shorter lines turn up everywhere.
_COMMITS_SEARCHED = 5  # For the last one whose changes are still part of the work.


class PatchSignatures:
    """Makes signatures, and looks for them in histories."""

    def __init__(self, repo: Repo, objects: Objects, cache: ResultCache) -> None:
        self._repo = repo
        self._objects = objects
        self._cache = cache
        self._touched: dict[tuple[str, str], set[str] | None] = {}

    # Making a signature

    def of_range(self, base: str, tip: str) -> PatchSignature:
        """Return the signature of all the work from `base` to `tip`, as a squash would show it."""
        key = key_of("witness", base, tip)
        cached = self._cache.get(key)
        if cached is not None:
            known: PatchSignature = reader(PatchSignature)(cached)
            return known
        changed = set(history.changed_paths(self._repo, base, tip))
        last_patches = self._last_commit_touching(changed, base, tip)
        # The last commit's files come first: they are what a branch shares least with the one that it is stacked on.
        paths = list(dict.fromkeys([*(patch.path for patch in last_patches), *sorted(changed)]))[:_MAX_FILES]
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

    def of_commit(self, commit: str) -> PatchSignature:
        """Return the signature of one commit, as a cherry-pick would show it. That of a merge is empty."""
        parents = self._repo.git.text("rev-list", "--parents", "-1", commit).split()[1:]
        return self.of_range(parents[0], commit) if len(parents) == 1 else PatchSignature()

    def of_uncommitted(self, files: WorkFiles, paths: Collection[str]) -> PatchSignature:
        """Return the signature of the uncommitted changes to some files, as the next commit would show them."""
        head = self._repo.head
        paths = sorted(paths)[:_MAX_FILES]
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
            for line in _added_lines(patch):
                if line not in old_lines:
                    lengths[_line_hash(patch.path, line)] = len(line)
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

    # Looking for one

    def appears(self, signature: PatchSignature, base: str | None, tip: str) -> bool:
        """Return whether the work is in the history from `base` to `tip`."""
        if not signature.changes or base == tip:
            return False
        paths = [change.path for change in signature.changes]
        # Work that never lands is asked about after every commit. The answer stands while its files are untouched.
        key = key_of("appears", signature, base, self._repo.shallow)
        asked_at, answer = self._cache.get(key) or (None, False)
        if asked_at == tip:
            return bool(answer)
        if asked_at is None or self._any_touched(paths, asked_at, tip):
            has_base = bool(base and history.existing(self._repo, [base]))
            patches = history.patches_since(self._repo, base if has_base else None, tip, paths)
            answer = shows_work(patches, signature, cut_off=not has_base)
        self._cache.put(key, (tip, answer))
        return bool(answer)

    def _any_touched(self, paths: Iterable[str], old: str, new: str) -> bool:
        """Return whether any of the files may have been touched between two tips."""
        if (old, new) not in self._touched:
            self._touched[old, new] = history.touched_between(self._repo, old, new)
        touched = self._touched[old, new]
        return touched is None or not touched.isdisjoint(paths)


def shows_work(patches: Sequence[Patch], signature: PatchSignature, *, cut_off: bool) -> bool:
    """Return whether a history's patches hold the work that a signature describes.

    `cut_off` says that the history begins later than the work did, as in a shallow clone.
    """
    return _every_file_arrived(patches, signature, cut_off) or _most_lines_arrived(patches, signature)


def _every_file_arrived(patches: Sequence[Patch], signature: PatchSignature, cut_off: bool) -> bool:
    """Return whether each of the work's files reached the same content, or had the same patch applied."""
    contents = {(patch.path, patch.new) for patch in patches}
    patch_ids = {(patch.path, patch_id(patch)) for patch in patches}
    # A cut-off history cannot show a deletion, so there a file that never shows counts as deleted.
    if cut_off and any(change.blob for change in signature.changes):
        shown = {patch.path for patch in patches}
        contents |= {(change.path, None) for change in signature.changes if change.path not in shown}

    def arrived(change: Change) -> bool:
        same_patch = change.patch is not None and (change.path, change.patch) in patch_ids
        return same_patch or (change.path, change.blob) in contents

    return all(arrived(change) for change in signature.changes)


def _most_lines_arrived(patches: Sequence[Patch], signature: PatchSignature) -> bool:
    """Return whether two thirds of the sampled lines were added, as when review changed the work on its way in.

    Most of the last commit's lines must be among them. Otherwise `part-2` would seem to land with `part-1`.
    """
    added = _added_line_hashes(patches)
    latest = len(added.intersection(signature.latest))
    earlier = len(added.intersection(signature.earlier))
    sampled = len(signature.latest) + len(signature.earlier)
    return 2 * latest > len(signature.latest) and 3 * (latest + earlier) >= 2 * sampled


def patch_id(patch: Patch) -> str | None:
    """Return a hash of a patch that is blind to line numbers and spacing, like `git patch-id` without context."""
    if not patch.lines:
        return None
    return digest(b"\n".join(b"".join(line.split()) for line in patch.lines), 8)


def _added_lines(patch: Patch) -> Iterator[bytes]:
    """Yield the lines that a patch adds, without indentation, if they are long enough to tell anything."""
    for signed_line in patch.lines:
        line = signed_line[1:].strip()
        if signed_line.startswith(b"+") and len(line) >= _MIN_LINE_LENGTH:
            yield line


def _added_line_hashes(patches: Iterable[Patch]) -> set[int]:
    return {_line_hash(patch.path, line) for patch in patches for line in _added_lines(patch)}


def _line_hash(path: str, line: bytes) -> int:
    return zlib.crc32(os.fsencode(path) + b"\0" + line)
