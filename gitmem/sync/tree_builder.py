"""Making the next tree of a memory ref. The objects that are written here reach the disk with the tree's commit."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gitmem.cache.index import StoredRecord
from gitmem.git import trees
from gitmem.model.records import RecordId, Version
from gitmem.store import layout
from gitmem.sync.indexer import Indexer

if TYPE_CHECKING:
    from gitmem.model.sealing import Sealed

_Edits = dict[str, str | None]  # The blob to put at each path, or None to remove it.


class TreeBuilder:
    """Builds on what the index says that each ref holds, so the index must be current."""

    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer
        self._index = indexer.index
        self._objects = indexer.objects

    def with_records(
        self,
        ref: str,
        known: Sequence[StoredRecord] = (),
        new: Sequence[Sealed] = (),
        withheld: Iterable[StoredRecord] = (),
    ) -> str:
        """Return a ref's tree with more records, every tombstone and no purged record, and with its notes redone.

        `known` are records that another ref has, and `new` are not stored yet. `withheld` are all the known records
        that the tree will still lack, which its notes must not give away.
        """
        purged = self._index.purged_in(ref)
        edits: _Edits = {}
        for record in purged:
            edits[layout.record_path(record.id)] = None
        for record in known:
            edits[layout.record_path(record.id)] = record.blob
        for sealed in new:
            edits[layout.record_path(sealed.id)] = self._objects.write("blob", sealed.raw)
        for memory, blob in self._index.tombstones_missing_from(ref).items():
            edits[layout.tombstone_path(memory)] = blob
        edits |= self._note_edits([*purged, *known], new, withheld)
        return self._edit(ref, edits)

    def with_tombstones(self, ref: str, tombstones: Iterable[Sealed]) -> str:
        """Return a ref's tree with new tombstones and no other change: it still holds the records that they erase."""
        by_memory = {sealed.record.memory: sealed for sealed in tombstones if sealed.record.memory}
        edits: _Edits = {}
        for memory, sealed in by_memory.items():
            edits[layout.tombstone_path(memory)] = self._objects.write("blob", sealed.raw)
        return self._edit(ref, edits)

    def _edit(self, ref: str, edits: _Edits) -> str:
        tree = self._indexer.shared_trees().get(ref)
        return trees.edit(self._objects, tree, edits) or self._objects.write("tree", b"")

    def _note_edits(
        self, changed: Iterable[StoredRecord], new: Iterable[Sealed], withheld: Iterable[StoredRecord]
    ) -> _Edits:
        """Return the notes of the commits that gain or lose a version."""
        new_versions_at: dict[str | None, list[Version]] = {record.commit: [] for record in changed}
        for sealed in new:
            record = sealed.record
            if record.content:
                version = Version(sealed.id, "", record, record.content)  # A note does not need the origin's key.
                new_versions_at.setdefault(record.origin.commit, []).append(version)
        withheld_at: dict[str | None, list[RecordId]] = {}
        for stored in withheld:
            withheld_at.setdefault(stored.commit, []).append(stored.id)

        edits: _Edits = {}
        for commit, new_versions in new_versions_at.items():
            if commit:
                edits[layout.note_path(commit)] = self._write_note(commit, withheld_at.get(commit, []), new_versions)
        return edits

    def _write_note(self, commit: str, withheld: list[RecordId], new: list[Version]) -> str | None:
        """Return the blob of a commit's note, or None if it has no version to list."""
        newest, total = self._index.on_commit(commit, withheld, layout.NOTE_LINES)
        versions = [*self._index.by_id(newest), *new]
        if not versions:
            return None
        return self._objects.write("blob", layout.render_note(versions, total + len(new)))
