"""Keeping the backup in step with the local ref, and finding what the ref has lost.

gitmem takes a record out of the ref only for a tombstone. So whatever else is gone was taken by another program.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from gitmem.errors import GitError
from gitmem.model.records import MemoryId, RecordId
from gitmem.store import layout
from gitmem.store.layout import LOCAL_REF, NOTES_REF, MemoryFile
from gitmem.sync.indexer import Indexer


class Loss(NamedTuple):
    """What the backup has and the local ref lacks."""

    records: dict[RecordId, MemoryId | None]  # Each with its memory.
    tombstones: set[MemoryId]


class Restorer:
    """Compares the local ref with the backup. The caller holds the store lock, and the index is current."""

    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer
        self._index = indexer.index
        self._backup = indexer.backup

    def back_up(self) -> Loss | None:
        """Copy what the local ref has gained, erase what was purged, and return what the ref has lost, if anything."""
        backup, index = self._backup, self._index
        tree = self._indexer.shared_trees().get(LOCAL_REF)
        salvaged = self._left_in_notes_ref(tree)
        if tree is None and not salvaged and backup.stamp() is None:
            return None
        covered = backup.tree()
        changed = self._changed_records(covered, tree)
        files = [*self._new_tombstones(), *self._records(changed), *salvaged]

        paths = None if changed is None else map(layout.record_path, changed)
        candidates = backup.memories_at(paths) | {file.path: file.memory for file in salvaged if not file.is_tombstone}
        loss = self._loss(candidates, files)
        if loss or self._indexer.repo.tip(NOTES_REF) != self._indexer.repo.tip(LOCAL_REF):
            files += self._tombstones_of_first_release()
            loss = self._loss(candidates, files)
        # While anything is lost, the old tree stays noted, so that the next comparison finds the loss again.
        now_covered = tree if not loss and index.trees().get(LOCAL_REF) == tree else None
        if files or now_covered != covered:
            backup.add(files, now_covered)
        return loss

    def restored_tree(self) -> str:
        """Return a tree of all that the backup has. Nothing else of the ref is kept, as a rewrite may leave copies."""
        from gitmem.store import whole_trees

        files = self._backup.files()
        damaged = {file.path for file in files if whole_trees.as_file(file.raw, tombstone=file.is_tombstone) != file}
        if damaged:  # Otherwise every command would find them lost again.
            self._backup.remove(damaged)
            files = [file for file in files if file.path not in damaged]
            files += [file for file in (*self._new_tombstones(), *self._records(None)) if file.path in damaged]
            self._backup.add(files)
        return whole_trees.write_tree(self._indexer.objects, files)

    def _loss(self, candidates: dict[str, MemoryId | None], files: Collection[MemoryFile]) -> Loss | None:
        """Return what the ref lacks of the records at these paths, and of all tombstones, new files included."""
        purged = self._backup.purged() | {file.memory for file in files if file.is_tombstone and file.memory}
        records = {layout.record_at(path): memory for path, memory in candidates.items() if memory not in purged}
        for present in self._index.present_in(LOCAL_REF, records):
            del records[present]
        tombstones = purged - self._index.memories_with_tombstones()
        return Loss(records, tombstones) if records or tombstones else None

    # What the refs have

    def _changed_records(self, old: str | None, new: str | None) -> list[RecordId] | None:
        """Return the records in which two trees differ, or None if all must be compared."""
        if old is None or new is None:
            return None
        if old == new:
            return []
        try:
            return [record for record, _ in layout.changed_records(self._indexer.objects, old, new)]
        except GitError:  # The old tree has been pruned.
            return None

    def _records(self, among: Collection[RecordId] | None) -> Iterator[MemoryFile]:
        for record, blob, memory, indexed in self._index.bytes_in(LOCAL_REF, among):
            raw = indexed or self._indexer.objects.read(blob)  # The index lacks the bytes of a newer release's record.
            if raw:
                yield MemoryFile(layout.record_path(record), memory, raw)

    def _new_tombstones(self) -> Iterator[MemoryFile]:
        kept = self._backup.purged()
        for memory, blob in self._index.tombstone_blobs().items():
            raw = None if memory in kept else self._indexer.objects.read(blob)
            if raw:
                yield MemoryFile(layout.tombstone_path(memory), memory, raw)

    # What the first release wrote since the last backup

    def _left_in_notes_ref(self, tree: str | None) -> list[MemoryFile]:
        """Return what only the copy under refs/notes/ has. It outlasts a forced fetch of refs/memory/."""
        notes = self._indexer.repo.refs.get(NOTES_REF)
        if notes is None or notes.tree in (tree, ""):
            return []
        from gitmem.store import whole_trees

        files = whole_trees.sound_files(self._indexer.objects, notes.tree, without=tree)
        return [file for file in files if not file.is_tombstone or self._index.is_trusted(file.raw)]

    def _tombstones_of_first_release(self) -> list[MemoryFile]:
        """Return the tombstones in that release's cache, which is the last trace of a purge once all refs are gone."""
        from gitmem.store import whole_trees

        cached = self._indexer.database.tombstones_of_first_release()
        files = (whole_trees.as_file(raw, tombstone=True) for raw in cached)
        return [file for file in files if file and self._index.is_trusted(file.raw)]
