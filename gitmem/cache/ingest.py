"""Bringing the index up to date with the memory trees, reading only what changed."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gitmem.cache.lookup import LIST, as_json_list
from gitmem.cache.rows import MISSING, RecordBlob, build_rows, require_bytes, search_terms_of, store
from gitmem.errors import GitError, InvalidInputError
from gitmem.git import trees
from gitmem.git.objects import Objects
from gitmem.model import codec, sealing, validate
from gitmem.model.records import MemoryId, Record, RecordId
from gitmem.store import layout
from gitmem.store.private import PRIVATE
from gitmem.util.parallel import parallel_map
from gitmem.util.progress import INDEXING, Progress

_BATCH = 200  # Records in one job for a worker.
_BATCH_BYTES = 1024 * 1024
_CODE_BYTES_PER_RECORD = 300  # How many bytes of code take as long to read as a record.
_PAGE_CACHE_KIB = 64 * 1024  # Ids are random, so a large update touches every page.

# The tables that say what each source holds, with their columns other than `source`.
_TABLES_BY_SOURCE = {
    "source_records": "record",
    "rejected": "id, reason",
    "trusted_tombstones": "memory, blob, raw",
    "untrusted_tombstones": "memory, blob, raw",
}


class _Source(NamedTuple):
    """A row of `sources`."""

    number: int
    name: str
    tree: str | None


class _Update(NamedTuple):
    """How a source's tree differs from what the index has of it. Each value is a blob, or None for what has gone."""

    source: _Source
    records: dict[RecordId, str | None]
    tombstones: dict[MemoryId, str | None]


class Ingest:
    """One update of the index, inside the caller's transaction.

    `objects_of` gives the object database of a source. `accepts` is as for `Index`.
    """

    def __init__(
        self,
        db: sqlite3.Connection,
        objects_of: Callable[[str], Objects],
        accepts: Callable[[bytes], bool] | None,
        progress: Progress | None = None,
    ) -> None:
        self._db = db
        self._objects_of = objects_of
        self._accepts = accepts
        self._progress = progress
        self._purged: set[MemoryId] = set()
        self._sources_lost_rows = False
        # What the caller must act on after `run`:
        self.found_new_tombstones = False
        self.needs_wipe = False  # The cache holds the text of a purged memory, or lacks that of one no longer purged.
        self.foreign_records = 0  # How many records of a newer release arrived.

    def run(self, trees: Mapping[str, str]) -> None:
        """Make the index hold exactly the records of these trees, which are given by their sources' names."""
        self._db.execute(f"PRAGMA cache_size = -{_PAGE_CACHE_KIB}")
        known = {name: _Source(number, name, tree) for number, name, tree in self._db.execute("SELECT * FROM sources")}
        purged_before = self._purged_memories()

        updates = []
        for name, tree in trees.items():
            source = known.get(name) or self._add_source(name)
            if source.tree != tree:
                updates.append(self._compare(source, tree))
        for name in known.keys() - trees.keys():
            self._clear(known[name])
            self._db.execute("DELETE FROM sources WHERE name = ?", (name,))

        # All tombstones come before any record, so that no text of a purged memory is ever written here.
        for update in updates:
            for memory, blob in update.tombstones.items():
                self._add_tombstone(update.source, memory, blob)
        self._note_purges(purged_before)

        for update in updates:
            unread = self._update_known_records(update)
            self._add(update.source, unread)
            self._mark_as_read(update.source, trees[update.source.name])
        if self._sources_lost_rows:
            self._drop_orphans()
        self._db.execute("UPDATE record_count SET total = (SELECT count(*) FROM records)")

    # Sources

    def _add_source(self, name: str) -> _Source:
        number = self._db.execute("INSERT INTO sources (name) VALUES (?)", (name,)).lastrowid
        assert number is not None
        return _Source(number, name, None)

    def _compare(self, source: _Source, tree: str) -> _Update:
        """Return how a tree differs from the one that was last read for its source."""
        if source.tree is None:
            self._clear(source)
            if source.name != PRIVATE and self._copy_from_equal_source(source, tree):
                return _Update(source, {}, {})

        def unreadable(folder: str) -> None:
            """A fetched folder that cannot be read costs only its own records. Ours must be whole to be built on."""
            if source.name in (layout.LOCAL_REF, PRIVATE):
                trees.refuse(folder)
            self._reject(source, folder, MISSING)

        objects = self._objects_of(source.name)
        try:
            records = dict(layout.changed_records(objects, source.tree, tree, unreadable))
            tombstones = dict(layout.changed_tombstones(objects, source.tree, tree, unreadable))
        except GitError:
            if source.tree is None:
                raise
            return self._compare(source._replace(tree=None), tree)  # The old tree has been pruned.
        return _Update(source, records, tombstones)

    def _copy_from_equal_source(self, source: _Source, tree: str) -> bool:
        """Copy the rows of another source with the same tree, and return whether there was one.

        That spares reading a tree twice, as when a new clone backs up what it fetched.
        """
        query = "SELECT number FROM sources WHERE tree = ? AND name != ?"
        equal = self._db.execute(query, (tree, PRIVATE)).fetchone()
        if equal is None:
            return False
        for table, columns in _TABLES_BY_SOURCE.items():
            copy = f"INSERT INTO {table} SELECT ?, {columns} FROM {table} WHERE source = ?"
            self._db.execute(copy, (source.number, *equal))
        return True

    def _clear(self, source: _Source) -> None:
        """Forget all that a source was known to hold."""
        self._db.execute("UPDATE sources SET tree = NULL WHERE number = ?", (source.number,))
        for table in _TABLES_BY_SOURCE:
            if self._db.execute(f"DELETE FROM {table} WHERE source = ?", (source.number,)).rowcount > 0:
                self._sources_lost_rows = True

    def _mark_as_read(self, source: _Source, tree: str) -> None:
        """Note the tree that a source was read from. If objects were missing, note none, so that it is read again."""
        query = "SELECT 1 FROM rejected WHERE source = ? AND reason = ?"
        incomplete = self._db.execute(query, (source.number, MISSING)).fetchall()
        self._db.execute("UPDATE sources SET tree = ? WHERE number = ?", (None if incomplete else tree, source.number))

    def _reject(self, source: _Source, rejected_id: str, reason: str) -> None:
        self._db.execute("REPLACE INTO rejected VALUES (?, ?, ?)", (source.number, rejected_id, reason))

    # Tombstones

    def _purged_memories(self) -> set[MemoryId]:
        return {memory for (memory,) in self._db.execute("SELECT memory FROM trusted_tombstones")}

    def _add_tombstone(self, source: _Source, memory: MemoryId, blob: str | None) -> None:
        """Replace what is known of a memory's tombstone in one source. With no blob, the source has lost it."""
        key = (source.number, memory)
        self._db.execute("DELETE FROM trusted_tombstones WHERE source = ? AND memory = ?", key)
        self._db.execute("DELETE FROM untrusted_tombstones WHERE source = ? AND memory = ?", key)
        self._db.execute("DELETE FROM rejected WHERE source = ? AND id = ?", key)
        if blob is None:
            return
        try:
            (content,) = self._objects_of(source.name).read_all([blob], validate.MAX_RECORD_BYTES)
            raw = require_bytes(content)
            record = sealing.inspect(RecordId(codec.digest(raw)), raw)
            if record.memory != memory or (isinstance(record, Record) and record.type != "erase"):
                raise InvalidInputError("it is not a tombstone for that memory")
        except InvalidInputError as error:
            self._reject(source, memory, error.message)
            return
        trusted = self._accepts is None or self._accepts(raw)
        table = "trusted_tombstones" if trusted else "untrusted_tombstones"
        readable = raw if isinstance(record, Record) else None
        self._db.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", (*key, blob, readable))

    def _note_purges(self, purged_before: set[MemoryId]) -> None:
        self._purged = self._purged_memories()
        newly_purged = self._purged - purged_before
        no_longer_purged = purged_before - self._purged
        self.found_new_tombstones = bool(newly_purged)
        self.needs_wipe = bool(no_longer_purged) or any(map(self._has_text_of, newly_purged))

    def _has_text_of(self, memory: MemoryId) -> bool:
        query = "SELECT 1 FROM records WHERE memory = ? AND type != 'purged'"
        return self._db.execute(query, (memory,)).fetchone() is not None

    # Records

    def _update_known_records(self, update: _Update) -> list[tuple[RecordId, str]]:
        """Note which indexed records a source has gained or lost. Return its other new records, with their blobs."""
        db, source = self._db, update.source.number
        changed = as_json_list(update.records)
        db.execute(f"DELETE FROM rejected WHERE source = ? AND id IN {LIST}", (source, changed))
        unread = {record_id: blob for record_id, blob in update.records.items() if blob}
        gained, lost = [], []
        indexed = db.execute(f"SELECT number, id, blob FROM records WHERE id IN {LIST}", (changed,))
        for number, record_id, blob in indexed:
            if update.records[record_id] == blob:
                gained.append((source, number))
                del unread[record_id]
            else:
                lost.append((source, number))
        db.executemany("INSERT OR IGNORE INTO source_records VALUES (?, ?)", gained)
        if db.executemany("DELETE FROM source_records WHERE source = ? AND record = ?", lost).rowcount > 0:
            self._sources_lost_rows = True
        return sorted(unread.items())

    def _add(self, source: _Source, unread: Sequence[tuple[RecordId, str]]) -> None:
        """Read, check and index records that the index does not have yet."""
        (first_number,) = self._db.execute("SELECT coalesce(max(number), 0) + 1 FROM records").fetchone()
        blobs = [blob for _, blob in unread]
        contents = self._objects_of(source.name).read_all(blobs, validate.MAX_RECORD_BYTES)
        found = (RecordBlob(*ids, content) for ids, content in zip(unread, contents, strict=True))

        private = source.name == PRIVATE
        batches = _batches(found, first_number)
        jobs = ((batch, source.number, number, private, self._purged) for number, batch in batches)
        size = 0 if private else len(unread) * _CODE_BYTES_PER_RECORD  # Private records never go to workers.
        done = 0
        for (batch, *_), rows in parallel_map(build_rows, jobs, size):
            store(self._db, rows)
            done += len(batch)
            if self._progress:
                self._progress(INDEXING, done, len(unread))

        query = "SELECT count(*) FROM records WHERE number >= ? AND type = 'foreign'"
        (foreign,) = self._db.execute(query, (first_number,)).fetchone()
        self.foreign_records += foreign

    def _drop_orphans(self) -> None:
        """Drop the records that no source holds any more."""
        db = self._db
        db.execute("CREATE TEMP TABLE orphans AS SELECT number FROM records EXCEPT SELECT record FROM source_records")
        # The full-text index keeps no text, so it must be told which terms to take out.
        forget = (
            "INSERT INTO search_terms (search_terms, rowid, text, location, inferred) VALUES ('delete', ?, ?, ?, ?)"
        )
        for number, raw in db.execute("SELECT record, raw FROM record_bytes WHERE record IN orphans").fetchall():
            record = codec.load(raw)
            if record.content and record.type in ("add", "revise", "confirm"):
                db.execute(forget, (number, *search_terms_of(record.content)))
        for table in (
            "record_bytes",
            "observed_origins",
            "relation_ends",
            "origins",
            "locations",
            "citations",
            "watched",
        ):
            db.execute(f"DELETE FROM {table} WHERE record IN orphans")
        db.execute("DELETE FROM records WHERE number IN orphans")
        # An origin that was spelled out by an orphan may still be that of other versions.
        shared_versions = "FROM records WHERE origin_key IS NOT NULL AND NOT private"
        db.execute(f"INSERT OR IGNORE INTO origins SELECT origin_key, number, FALSE {shared_versions}")
        db.execute("DROP TABLE orphans")


def _batches(records: Iterable[RecordBlob], first_number: int) -> Iterator[tuple[int, list[RecordBlob]]]:
    """Yield the records in batches, each with the number that its first record gets."""
    batch = []
    size = 0
    for record in records:
        batch.append(record)
        if isinstance(record.content, bytes):
            size += len(record.content)
        if len(batch) == _BATCH or size >= _BATCH_BYTES:
            yield first_number, batch
            first_number += len(batch)
            batch = []
            size = 0
    if batch:
        yield first_number, batch
