"""Recognising work after its commits have been rewritten, squashed or picked."""

from __future__ import annotations

import os
import zlib
from collections.abc import Collection, Iterable, Sequence

from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.git import history
from gitmem.git.files import read_blob
from gitmem.git.history import Patch
from gitmem.git.objects import Objects
from gitmem.git.repo import Repo
from gitmem.git.workfiles import WorkFiles
from gitmem.model.codec import digest, reader
from gitmem.model.records import Change, PatchSignature

_FILES = 12
_LINES = 12
_TELLING = 10  # Characters. Shorter lines turn up everywhere.


class PatchSignatures:
    def __init__(self, repo: Repo, objects: Objects, memo: ResultCache) -> None:
        self._repo = repo
        self._objects = objects
        self._memo = memo
        self._changed: dict[tuple[str, str], set[str] | None] = {}

    def of_range(self, base: str, tip: str) -> PatchSignature:
        """All the work from `base` to `tip`, as a squash would show it."""
        key = key_of("witness", base, tip)
        if (known := self._memo.get(key)) is not None:
            cached: PatchSignature = reader(PatchSignature)(known)
            return cached
        changed = set(history.changed_paths(self._repo, base, tip))
        step: list[Patch] = []
        for commit in history.recent(self._repo, tip, since=base, limit=5):
            if step := [patch for patch in history.diff(self._repo, None, commit) if patch.path in changed]:
                break
        # The last step's files come first: they are what a branch stacked on this one would not share.
        paths = list(dict.fromkeys([*(patch.path for patch in step), *sorted(changed)]))[:_FILES]
        witness = self._describe(history.diff(self._repo, base, tip, paths) if paths else [], step)
        self._memo.put(key, witness)
        return witness

    def of_commit(self, commit: str) -> PatchSignature:
        """One commit's work, as a cherry-pick would show it."""
        parents = self._repo.git.text("rev-list", "--parents", "-1", commit).split()[1:]
        return self.of_range(parents[0], commit) if len(parents) == 1 else PatchSignature()

    def of_uncommitted(self, files: WorkFiles, paths: Collection[str]) -> PatchSignature:
        repo, paths = self._repo, sorted(paths)[:_FILES]
        patches = history.uncommitted(repo, repo.head, paths) if repo.head and paths else []
        for path in paths:
            if files.is_untracked(path) and (file := files.read(path)):
                lines = [b"+" + line for line in (file.data or b"").removesuffix(b"\n").split(b"\n")]
                patches.append(Patch(path, None, files.blob(path), lines))
        return self._describe(patches, patches)

    def _describe(self, patches: Sequence[Patch], step: Sequence[Patch]) -> PatchSignature:
        recent = {_line_hash(patch.path, line) for patch in step for line in _added(patch)}
        novel: dict[int, int] = {}
        for patch in patches:
            old = read_blob(self._objects, patch.old) if patch.old else None
            before = {line.strip() for line in ((old and old.data) or b"").split(b"\n")}
            novel |= {_line_hash(patch.path, line): len(line) for line in _added(patch) if line not in before}
        longest = sorted(novel, key=lambda line: (-novel[line], line))
        return PatchSignature(
            tuple(Change(patch.path, patch.new, _patch_id(patch)) for patch in patches),
            latest=tuple(line for line in longest if line in recent)[:_LINES],
            earlier=tuple(line for line in longest if line not in recent)[: _LINES // 2],
        )

    def appears(self, witness: PatchSignature, base: str | None, tip: str) -> bool:
        """Whether the work is in the history from `base` to `tip`."""
        if not witness.changes or base == tip:
            return False
        paths = [change.path for change in witness.changes]
        # Work that never lands is asked about after every commit. The answer stands while its files are untouched.
        key = key_of("appears", witness, base, self._repo.shallow)
        seen_at, answer = self._memo.get(key) or (None, False)
        if seen_at != tip and (seen_at is None or not self._untouched(seen_at, tip, paths)):
            known_base = base if base and history.existing(self._repo, [base]) else None
            answer = _appears(witness, history.patches_since(self._repo, known_base, tip, paths), cut=not known_base)
        if seen_at != tip:
            self._memo.put(key, (tip, answer))
        return bool(answer)

    def _untouched(self, old: str, new: str, paths: Iterable[str]) -> bool:
        if (old, new) not in self._changed:
            self._changed[old, new] = history.touched_between(self._repo, old, new)
        changed = self._changed[old, new]
        return changed is not None and changed.isdisjoint(paths)


def _appears(witness: PatchSignature, patches: Sequence[Patch], *, cut: bool) -> bool:
    # 1. Every file reached the same content, or had the same patch applied. Where history is cut off, a file
    #    that never shows counts as deleted.
    blobs = {(patch.path, patch.new) for patch in patches}
    ids = {(patch.path, _patch_id(patch)) for patch in patches}
    shown = {patch.path for patch in patches}
    if any(change.blob for change in witness.changes) and cut:
        blobs |= {(change.path, None) for change in witness.changes if change.path not in shown}
    if all((c.path, c.blob) in blobs or (c.patch and (c.path, c.patch) in ids) for c in witness.changes):
        return True
    # 2. Review changed the work on its way in, but most of the lines it added arrived. The last step must be
    #    among them, or a branch would land with the one it is stacked on.
    added = {_line_hash(patch.path, line) for patch in patches for line in _added(patch)}
    latest, earlier = len(added.intersection(witness.latest)), len(added.intersection(witness.earlier))
    return 2 * latest > len(witness.latest) and 3 * (latest + earlier) >= 2 * len(witness.latest + witness.earlier)


def _patch_id(patch: Patch) -> str | None:
    """As `git patch-id` on a diff without context: blind to line numbers and to spacing."""
    return digest(b"\n".join(b"".join(line.split()) for line in patch.lines), 8) if patch.lines else None


def _added(patch: Patch) -> Iterable[bytes]:
    return (line for raw in patch.lines if raw[:1] == b"+" and len(line := raw[1:].strip()) >= _TELLING)


def _line_hash(path: str, line: bytes) -> int:
    return zlib.crc32(os.fsencode(path) + b"\0" + line)
