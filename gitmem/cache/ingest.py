"""Bringing the index up to date with the memory trees, reading only what changed."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gitmem.cache.rows import MISSING, Read, rows_of, store, whole, words_of
from gitmem.errors import GitError, InvalidInputError
from gitmem.git import trees
from gitmem.git.objects import Objects
from gitmem.model import codec, sealing, validate
from gitmem.model.records import MemoryId, Record, RecordId
from gitmem.store import layout
from gitmem.store.private import PRIVATE
from gitmem.util.parallel import parallel_map
from gitmem.util.progress import INDEXING, Progress

_BATCH = 200
_BATCH_BYTES = 1024 * 1024
_WEIGHT = 300  # How many bytes of code take as long to read as a record.
# The tables that say what each source holds, with their other columns.
_BY_SOURCE = {
    "held": "record",
    "rejected": "id, reason",
    "erased": "memory, blob, raw",
    "petitions": "memory, blob, raw",
}


class _Update(NamedTuple):
    """How one source's tree differs from what the index has of it."""

    name: str
    source: int
    records: dict[RecordId, str | None]
    tombstones: dict[MemoryId, str | None]


class Ingest:
    """One update, inside one transaction."""

    def __init__(
        self,
        db: sqlite3.Connection,
        objects_of: Callable[[str], Objects],
        accepts: Callable[[bytes], bool] | None,
        progress: Progress | None = None,
    ) -> None:
        self._progress = progress
        self._db = db
        self._objects_of = objects_of
        self._accepts = accepts
        self._erased: set[MemoryId] = set()
        self.outdated = False  # What is erased has changed, so the whole cache must be built anew.
        self._lost = False
        self.news: list[str] = []

    def run(self, trees: Mapping[str, str]) -> None:
        """Make the index hold exactly the records of these named trees."""
        db = self._db
        db.execute("PRAGMA cache_size = -65536")  # In kB. Ids are random, so a large update touches every page.
        known = {name: (n, tree) for n, name, tree in db.execute("SELECT n, name, tree FROM sources")}
        buried = self._buried()
        changed = [name for name, tree in trees.items() if name not in known or known[name][1] != tree]
        updates = [self._compare(name, trees[name], *known.get(name, (None, None))) for name in changed]
        for name in known.keys() - trees.keys():
            self._clear(known[name][0])
            db.execute("DELETE FROM sources WHERE name = ?", (name,))
        # All tombstones come first, so that no text of an erased memory is ever written here.
        for update in updates:
            for memory, blob in update.tombstones.items():
                self._add_tombstone(update, memory, blob)
        self._erased = self._buried()
        barring = "SELECT 1 FROM records WHERE memory = ? AND type != 'barred'"
        self.outdated = bool(buried - self._erased) or any(
            db.execute(barring, (memory,)).fetchone() for memory in self._erased - buried
        )
        for update in updates:
            self._add(update, self._hold_known(update))
            # With no tree noted, the next update looks again for what was missing.
            incomplete = db.execute("SELECT 1 FROM rejected WHERE source = ? AND reason = ?", (update.source, MISSING))
            tree = None if incomplete.fetchall() else trees[update.name]
            db.execute("UPDATE sources SET tree = ? WHERE n = ?", (tree, update.source))
        if self._lost:
            self._sweep()
        db.execute("UPDATE tally SET records = (SELECT count(*) FROM records)")

    def _buried(self) -> set[MemoryId]:
        return {row[0] for row in self._db.execute("SELECT memory FROM erased")}

    def _compare(self, name: str, tree: str, source: int | None, old: str | None) -> _Update:
        objects = self._objects_of(name)
        if source is None:
            source = self._db.execute("INSERT INTO sources (name) VALUES (?)", (name,)).lastrowid or 0
        if old is None:
            self._clear(source)
            if name != PRIVATE and self._copy_twin(tree, source):
                return _Update(name, source, {}, {})

        def unreadable(folder: str) -> None:
            """A fetched folder that cannot be read costs only its own records. Ours must be whole to be built on."""
            if name in (layout.LOCAL_REF, PRIVATE):
                trees.refuse(folder)
            self._db.execute("REPLACE INTO rejected VALUES (?, ?, ?)", (source, folder, MISSING))

        try:
            records = dict(layout.changed_records(objects, old, tree, unreadable))
            tombstones = dict(layout.changed_tombstones(objects, old, tree, unreadable))
        except GitError:
            if old is None:
                raise
            return self._compare(name, tree, source, None)  # The old tree has been pruned.
        return _Update(name, source, records, tombstones)

    def _copy_twin(self, tree: str, source: int) -> bool:
        """Spare reading a tree that was read whole under another name, as when a new clone backs up what it fetched."""
        twin = self._db.execute("SELECT n FROM sources WHERE tree = ? AND name != ?", (tree, PRIVATE)).fetchone()
        for table, columns in _BY_SOURCE.items() if twin else ():
            self._db.execute(f"INSERT INTO {table} SELECT ?, {columns} FROM {table} WHERE source = ?", (source, *twin))
        return twin is not None

    def _clear(self, source: int) -> None:
        self._db.execute("UPDATE sources SET tree = NULL WHERE n = ?", (source,))
        for table in _BY_SOURCE:
            self._lost |= self._db.execute(f"DELETE FROM {table} WHERE source = ?", (source,)).rowcount > 0

    def _hold_known(self, update: _Update) -> list[tuple[RecordId, str]]:
        """Note which of the indexed records the source has gained or lost, and return the others with their blobs."""
        db, source, changed = self._db, update.source, json.dumps(list(update.records))
        among = "id IN (SELECT value FROM json_each(?))"
        db.execute(f"DELETE FROM rejected WHERE source = ? AND {among}", (source, changed))
        unread = {record_id: blob for record_id, blob in update.records.items() if blob}
        gained, lost = [], []
        for n, record_id, blob in db.execute(f"SELECT n, id, blob FROM records WHERE {among}", (changed,)):
            if update.records[record_id] == blob:
                gained.append((source, n))
                del unread[record_id]
            else:
                lost.append((source, n))
        db.executemany("INSERT OR IGNORE INTO held VALUES (?, ?)", gained)
        self._lost |= db.executemany("DELETE FROM held WHERE source = ? AND record = ?", lost).rowcount > 0
        return sorted(unread.items())

    def _add(self, update: _Update, unread: Sequence[tuple[RecordId, str]]) -> None:
        db, done = self._db, 0
        first = db.execute("SELECT coalesce(max(n), 0) + 1 FROM records").fetchone()[0]
        contents = self._objects_of(update.name).read_all([blob for _, blob in unread], validate.MAX_RECORD_BYTES)
        read = ((*pair, found) for pair, found in zip(unread, contents, strict=True))
        erased = dict.fromkeys(self._erased)  # As a set, which msgpack lacks.
        batches = _batches(read, first)
        jobs = ((batch, update.source, n, update.name == PRIVATE, erased) for n, batch in batches)
        size = 0 if update.name == PRIVATE else len(unread) * _WEIGHT  # Workers are handed their jobs outside .git.
        for (batch, *_), tables in parallel_map(rows_of, jobs, size):
            store(db, tables)
            done += len(batch)
            if self._progress:
                self._progress(INDEXING, done, len(unread))
        self.news += [
            row[0] for row in db.execute("SELECT id FROM records WHERE n >= ? AND type = 'foreign'", (first,))
        ]

    def _add_tombstone(self, update: _Update, memory: MemoryId, blob: str | None) -> None:
        db, source = self._db, update.source
        for table, column in (("erased", "memory"), ("petitions", "memory"), ("rejected", "id")):
            db.execute(f"DELETE FROM {table} WHERE source = ? AND {column} = ?", (source, memory))
        if blob is None:
            return
        try:
            raw = whole(*self._objects_of(update.name).read_all([blob], validate.MAX_RECORD_BYTES))
            record = sealing.inspect(RecordId(codec.digest(raw)), raw)
            if record.memory != memory or (isinstance(record, Record) and record.type != "erase"):
                raise InvalidInputError("it is not a tombstone for that memory")
        except InvalidInputError as error:
            db.execute("REPLACE INTO rejected VALUES (?, ?, ?)", (source, memory, error.message))
        else:
            table = "petitions" if self._accepts and not self._accepts(raw) else "erased"
            readable = raw if isinstance(record, Record) else None
            db.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", (source, memory, blob, readable))

    def _sweep(self) -> None:
        """Drop the records that no tree holds any more."""
        db = self._db
        db.execute("CREATE TEMP TABLE lost AS SELECT n FROM records EXCEPT SELECT record FROM held")
        for n, raw in db.execute("SELECT record, raw FROM bodies WHERE record IN lost").fetchall():
            record = codec.load(raw)
            if record.content and record.type in ("add", "revise", "confirm"):
                forget = "INSERT INTO words (words, rowid, text, place) VALUES ('delete', ?, ?, ?)"
                db.execute(forget, (n, *words_of(record.content)))
        for table in ("bodies", "covers", "links", "works"):
            db.execute(f"DELETE FROM {table} WHERE record IN lost")
        for table in ("places", "records"):
            db.execute(f"DELETE FROM {table} WHERE n IN lost")
        db.execute("INSERT OR IGNORE INTO works SELECT work, n, 0 FROM records WHERE work IS NOT NULL AND NOT private")
        db.execute("DROP TABLE lost")


def _batches(read: Iterable[Read], first: int) -> Iterator[tuple[int, list[Read]]]:
    """Each with the number of its first record."""
    batch, size = [], 0
    for one in read:
        batch.append(one)
        size += len(one[2]) if isinstance(one[2], bytes) else 0
        if len(batch) == _BATCH or size >= _BATCH_BYTES:
            yield first, batch
            first, batch, size = first + len(batch), [], 0
    if batch:
        yield first, batch
