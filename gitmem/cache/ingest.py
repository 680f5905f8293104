"""Bringing the index up to date with the memory trees, reading only what changed."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from gitmem.errors import GitError, InvalidInputError
from gitmem.git import trees
from gitmem.git.objects import Objects
from gitmem.model import codec, validate
from gitmem.model.gist import gist
from gitmem.model.records import SIGHTINGS, VERSIONS, Content, MemoryId, Record, RecordId
from gitmem.model.terms import terms
from gitmem.store import layout
from gitmem.store.private import PRIVATE

MISSING = "it is missing from this clone"


def wording_key(text: str) -> str:
    """Equal for texts that differ only in spacing."""
    return codec.digest(" ".join(text.split()).encode(errors="replace"), 8)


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
    ) -> None:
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
                self._bury(update, memory, blob)
        self._erased = self._buried()
        barring = "SELECT 1 FROM records WHERE memory = ? AND type != 'barred'"
        self.outdated = bool(buried - self._erased) or any(
            db.execute(barring, (memory,)).fetchone() for memory in self._erased - buried
        )
        for update in updates:
            for record_id, blob in sorted(update.records.items()):
                self._hold(update, record_id, blob)
            # With no tree noted, the next update looks again for what was missing.
            incomplete = db.execute("SELECT 1 FROM rejected WHERE source = ? AND reason = ?", (update.source, MISSING))
            tree = None if incomplete.fetchall() else trees[update.name]
            db.execute("UPDATE sources SET tree = ? WHERE n = ?", (tree, update.source))
        if self._lost:
            self._sweep()

    def _buried(self) -> set[MemoryId]:
        return {row[0] for row in self._db.execute("SELECT memory FROM erased")}

    def _compare(self, name: str, tree: str, source: int | None, old: str | None) -> _Update:
        objects = self._objects_of(name)
        if source is None:
            source = self._db.execute("INSERT INTO sources (name) VALUES (?)", (name,)).lastrowid or 0
        if old is None:
            self._clear(source)

        def load(objects: Objects, folder: str | None) -> trees.Entries:
            """A fetched folder that cannot be read costs only its own records. Ours must be whole to be built on."""
            try:
                return trees.read(objects, folder)
            except GitError:
                if name in (layout.LOCAL_REF, PRIVATE):
                    raise
                self._db.execute("REPLACE INTO rejected VALUES (?, ?, ?)", (source, folder, MISSING))
                return {}

        try:
            records = dict(layout.changed_records(objects, old, tree, load))
            tombstones = dict(layout.changed_tombstones(objects, old, tree, load))
        except GitError:
            if old is None:
                raise
            return self._compare(name, tree, source, None)  # The old tree has been pruned.
        return _Update(name, source, records, tombstones)

    def _clear(self, source: int) -> None:
        for table in ("held", "rejected", "erased", "petitions"):
            self._lost |= self._db.execute(f"DELETE FROM {table} WHERE source = ?", (source,)).rowcount > 0

    def _hold(self, update: _Update, record_id: RecordId, blob: str | None) -> None:
        db, source = self._db, update.source
        n, known_blob = db.execute("SELECT n, blob FROM records WHERE id = ?", (record_id,)).fetchone() or (0, "")
        db.execute("DELETE FROM rejected WHERE source = ? AND id = ?", (source, record_id))
        if n and blob != known_blob:
            self._lost |= db.execute("DELETE FROM held WHERE source = ? AND record = ?", (source, n)).rowcount > 0
        if blob is None:
            return
        if blob != known_blob:
            try:
                raw = self._read(update, blob)
                n = self._add(record_id, blob, raw, codec.inspect(record_id, raw), private=update.name == PRIVATE)
            except InvalidInputError as error:
                db.execute("INSERT INTO rejected VALUES (?, ?, ?)", (source, record_id, error.message))
                return
        db.execute("INSERT OR IGNORE INTO held VALUES (?, ?)", (source, n))

    def _read(self, update: _Update, blob: str) -> bytes:
        objects = self._objects_of(update.name)
        validate.check_size(objects.size(blob) or 0)
        raw = objects.read(blob)
        if raw is None:
            raise InvalidInputError(MISSING)
        return raw

    def _bury(self, update: _Update, memory: MemoryId, blob: str | None) -> None:
        db, source = self._db, update.source
        for table, column in (("erased", "memory"), ("petitions", "memory"), ("rejected", "id")):
            db.execute(f"DELETE FROM {table} WHERE source = ? AND {column} = ?", (source, memory))
        if blob is None:
            return
        try:
            raw = self._read(update, blob)
            record = codec.inspect(RecordId(codec.digest(raw)), raw)
            if record.memory != memory or (isinstance(record, Record) and record.type != "erase"):
                raise InvalidInputError("it is not a tombstone for that memory")
        except InvalidInputError as error:
            db.execute("REPLACE INTO rejected VALUES (?, ?, ?)", (source, memory, error.message))
        else:
            table = "petitions" if self._accepts and not self._accepts(raw) else "erased"
            readable = raw if isinstance(record, Record) else None
            db.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", (source, memory, blob, readable))

    def _add(self, record_id: RecordId, blob: str, raw: bytes, record: Record | codec.Foreign, *, private: bool) -> int:
        db = self._db
        if isinstance(record, Record) and record.private != private:
            raise InvalidInputError("it is in the wrong store for its privacy")
        kind = "barred" if record.memory in self._erased else record.type if isinstance(record, Record) else "foreign"
        # A barred record keeps its commit, whose note must be written again without it.
        commit = record.origin.commit if isinstance(record, Record) and record.type in VERSIONS else None
        row = (record_id, blob, record.memory and _storable(record.memory), kind, private, commit)
        n = (
            db.execute(
                "INSERT INTO records (id, blob, memory, type, private, at) VALUES (?, ?, ?, ?, ?, ?)", row
            ).lastrowid
            or 0
        )
        if kind == "foreign":
            self.news.append(record_id)
        if kind == "barred" or not isinstance(record, Record):
            return n
        db.execute("INSERT INTO bodies VALUES (?, ?)", (n, raw))
        if kind in SIGHTINGS:
            db.executemany("INSERT OR IGNORE INTO covers VALUES (?, ?)", ((_storable(w), n) for w in record.covers))
        elif kind in VERSIONS and record.content:
            self._describe(n, record, record.content)
        return n

    def _describe(self, n: int, record: Record, content: Content) -> None:
        db, work = self._db, codec.work_key(record.origin)
        columns = {
            "work": work,
            "kind": content.kind,
            "created": record.created,
            "nonce": _storable(record.nonce),
            "wording": wording_key(content.text),
            "general": content.general,
            "key": content.key,
            "gist": _gist(content),
            "pinned": content.pinned,
        }
        db.execute(f"UPDATE records SET {' = ?, '.join(columns)} = ? WHERE n = ?", (*columns.values(), n))
        if not record.private:  # Others need not be told where the work behind a private record went.
            db.execute("INSERT OR IGNORE INTO works VALUES (?, ?, ?)", (work, n, record.origin.universal))
        if record.type != "retire":
            db.executemany("INSERT INTO places VALUES (?, ?, ?, ?)", ((n, *place) for place in _places(content)))
            ends = content.link.memories if content.link else ()
            db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?)", ((end, n) for end in ends))
            db.execute("INSERT INTO words (rowid, text, place) VALUES (?, ?, ?)", (n, *_words(content)))

    def _sweep(self) -> None:
        """Drop the records that no tree holds any more."""
        db = self._db
        db.execute("CREATE TEMP TABLE lost AS SELECT n FROM records EXCEPT SELECT record FROM held")
        for n, raw in db.execute("SELECT record, raw FROM bodies WHERE record IN lost").fetchall():
            record = codec.load(raw)
            if record.content and record.type in ("add", "revise", "confirm"):
                forget = "INSERT INTO words (words, rowid, text, place) VALUES ('delete', ?, ?, ?)"
                db.execute(forget, (n, *_words(record.content)))
        for table in ("bodies", "places", "covers", "links", "works"):
            db.execute(f"DELETE FROM {table} WHERE record IN lost")
        db.execute("DELETE FROM records WHERE n IN lost")
        db.execute("INSERT OR IGNORE INTO works SELECT work, n, 0 FROM records WHERE work IS NOT NULL AND NOT private")
        db.execute("DROP TABLE lost")


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _gist(content: Content) -> str | None:
    found = None if content.kind in ("note", "property", "relation") else gist(content.text)
    return found.encode() if found else None


def _places(content: Content) -> Iterable[tuple[bytes, str, str | None]]:
    for anchor in content.on:
        form = "symbol" if anchor.symbol or anchor.lines else "file"
        yield os.fsencode(anchor.path), form, anchor.symbol and _storable(anchor.symbol)
    for reach in content.about:
        yield os.fsencode(reach.path), _storable(reach.form), reach.symbol and _storable(reach.symbol)


def _words(content: Content) -> tuple[str, str]:
    said = " ".join([content.text, content.why or "", *content.tags])
    return " ".join(terms(said)), " ".join(terms(" ".join(content.subjects)))
