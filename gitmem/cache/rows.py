"""What the index holds of a record."""

from __future__ import annotations

import os
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain

from gitmem.cache.lookup import storable
from gitmem.errors import InvalidInputError
from gitmem.model import codec, sealing, validate
from gitmem.model.gist import gist
from gitmem.model.records import Content, MemoryId, Record, RecordId
from gitmem.model.terms import terms
from gitmem.model.vocabulary import OBSERVATION_TYPES, VERSION_TYPES

MISSING = "it is missing from this clone"

Read = tuple[RecordId, str, bytes | int | None]  # A record's id, its blob, and what `Objects.read_all` gave for that.
Tables = Mapping[str, Sequence[tuple[object, ...]]]

_UNDESCRIBED = (None,) * 9
_ROWS_AT_ONCE = 500
_TABLES = {"words": "words (rowid, text, place)"}


def wording_key(text: str) -> str:
    """Equal for texts that differ only in spacing."""
    return codec.digest(" ".join(text.split()).encode(errors="replace"), 8)


def words_of(content: Content) -> tuple[str, str]:
    """The terms of what a memory says, and those of where it is."""
    said = " ".join([content.text, content.why or "", *content.tags])
    return " ".join(terms(said)), " ".join(terms(" ".join(content.subjects).replace("::", " ")))


def rows_of(batch: Sequence[Read], source: int, first: int, private: bool, erased: Collection[MemoryId]) -> Tables:
    """The rows for some records of one source, numbered from `first` on. It needs no database, so any core can."""
    rows = _Rows(source)
    for n, (record_id, blob, found) in enumerate(batch, first):
        try:
            record = sealing.inspect(record_id, raw := whole(found))
            if isinstance(record, Record) and record.private != private:
                raise InvalidInputError("it is in the wrong store for its privacy")
        except InvalidInputError as error:
            rows.tables["rejected"].append((source, record_id, error.message))
        else:
            rows.add(n, record_id, blob, raw, record, private=private, barred=record.memory in erased)
    return rows.tables


def whole(found: bytes | int | None) -> bytes:
    """A record's bytes, from what `Objects.read_all` gave for it."""
    if isinstance(found, int):
        validate.check_size(found)
    if not isinstance(found, bytes):
        raise InvalidInputError(MISSING)
    return found


def store(db: sqlite3.Connection, tables: Tables) -> None:
    for table, rows in tables.items():
        # Many rows to a statement, since executemany pays for a statement's start and end with each row.
        for at in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[at : at + _ROWS_AT_ONCE]
            marks = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
            query = f"INSERT OR IGNORE INTO {_TABLES.get(table, table)} VALUES {marks}"
            db.execute(query, list(chain.from_iterable(some)))


class _Rows:
    def __init__(self, source: int) -> None:
        self._source = source
        self.tables: defaultdict[str, list[tuple[object, ...]]] = defaultdict(list)

    def add(
        self,
        n: int,
        record_id: RecordId,
        blob: str,
        raw: bytes,
        record: Record | sealing.Foreign,
        *,
        private: bool,
        barred: bool,
    ) -> None:
        rows = self.tables
        kind, commit, described = "barred" if barred else "foreign", None, None
        if isinstance(record, Record):
            # A barred record keeps its commit, whose note must be written again without it.
            commit = record.origin.commit if record.type in VERSION_TYPES else None
            if not barred:
                kind = record.type
                rows["bodies"].append((n, raw))
                if kind in OBSERVATION_TYPES:
                    rows["covers"] += [(storable(work), n) for work in record.covers]
                elif kind in VERSION_TYPES and record.content:
                    described = self._describe(n, record, record.content)
        memory = record.memory and storable(record.memory)
        rows["records"].append((n, record_id, blob, memory, kind, commit, private, *(described or _UNDESCRIBED)))
        rows["held"].append((self._source, n))

    def _describe(self, n: int, record: Record, content: Content) -> tuple[object, ...]:
        """Add the rows by which a version is found, and return its own columns from `work` on."""
        rows, work = self.tables, codec.work_key(record.origin)
        found = None if content.kind in ("note", "property", "relation") else gist(content.text)
        essence = found.encode() if found else None
        if not record.private:  # Others need not be told where the work behind a private record went.
            rows["works"].append((work, n, record.origin.universal))
        if record.type != "retire":
            sites = [
                (a.path, a.symbol, "symbol" if a.symbol or a.lines else "file", a.blob, a.fingerprint)
                for a in content.on
            ]
            sites += [(reach.path, reach.symbol, storable(reach.form), None, None) for reach in content.about]
            for path, symbol, form, blob, fingerprint in sites:
                stored, name = os.fsencode(path), storable(symbol or "")
                card = (n, record.memory, content.kind, record.created, content.pinned)
                rows["places"].append((stored, name, form, *card, essence, fingerprint and storable(fingerprint)))
                if form != "glob":
                    rows["sites"].append((name, stored, (name and blob) or ""))
            if content.link:
                rows["links"] += [(end, n) for end in content.link.memories]
            rows["words"].append((n, *words_of(content)))
        said = (wording_key(content.text), essence, content.key, content.general, content.pinned)
        return work, content.kind, record.created, storable(record.nonce), *said
