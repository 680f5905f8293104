"""Looking records up."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from typing import Any, NamedTuple

from gitmem.cache.database import Database
from gitmem.model import codec
from gitmem.model.fold import Lineage
from gitmem.model.records import Entry, MemoryId, Origin, Record, RecordId

_LIST = "(SELECT value FROM json_each(?))"
_HELD_BY = "(SELECT record FROM held WHERE source = (SELECT n FROM sources WHERE name = ?))"
# The versions of memories that no tombstone bars.
_LIVE = "work IS NOT NULL AND memory NOT IN (SELECT memory FROM erased)"
_ENTRY = "SELECT id, work, raw FROM records JOIN bodies ON bodies.record = n"


class Held(NamedTuple):
    """A record as a tree needs it."""

    id: RecordId
    blob: str
    memory: MemoryId | None
    type: str
    work: str | None
    commit: str | None


class Card(NamedTuple):
    """What ranking needs to know of a record without decoding it."""

    memory: MemoryId
    kind: str
    created: str
    general: bool
    pinned: bool


class Place(NamedTuple):
    path: str
    form: str  # symbol, file, folder or glob
    symbol: str | None
    card: Card

    @property
    def spec(self) -> str:
        return self.path if self.symbol is None else f"{self.path}::{self.symbol}"


_CARD = "memory, kind, created, general, pinned"


def _entry(row: Sequence[Any]) -> Entry:
    record = codec.load(row[2])
    assert record.content
    return Entry(row[0], row[1], record, record.content)


def _listed(values: Iterable[str]) -> str:
    return json.dumps(list(values))


def _any_of(terms: Iterable[str]) -> str:
    return " OR ".join(f'"{term}"' for term in terms)


class Index:
    """`accepts` tells, from its bytes, whether a shared record is trusted. Without it, all are."""

    def __init__(self, database: Database, accepts: Callable[[bytes], bool] | None = None) -> None:
        self._accepts = accepts
        self._database = database

    def _rows(self, query: str, *values: object) -> sqlite3.Cursor:
        return self._database.connection.execute(query, values)

    def _column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self._rows(query, *values)]

    # Memories

    def memories(self, prefix: str = "") -> list[MemoryId]:
        query = f"SELECT DISTINCT memory FROM records WHERE memory >= ? AND memory < ? AND {_LIVE}"
        return self._column(query, prefix, prefix + "g")

    def lineages(self, memories: Iterable[MemoryId]) -> dict[MemoryId, Lineage]:
        """In the order asked."""
        grouped: dict[MemoryId, list[Entry]] = {memory: [] for memory in memories}
        untrusted = set()
        for row in self._rows(f"{_ENTRY} WHERE memory IN {_LIST} AND {_LIVE}", _listed(grouped)).fetchall():
            entry = _entry(row)
            if self._accepts and not entry.record.private and not self._accepts(row[2]):
                untrusted.add(entry.id)
            assert entry.record.memory
            grouped[entry.record.memory].append(entry)
        for memory, entries in grouped.items():  # Nobody else has a say in a private memory.
            grouped[memory] = [entry for entry in entries if entry.record.private] or entries
        return {memory: Lineage(entries, untrusted) for memory, entries in grouped.items() if entries}

    def worded(self, keys: Iterable[str]) -> list[MemoryId]:
        return self._column(f"SELECT DISTINCT memory FROM records WHERE wording IN {_LIST} AND {_LIVE}", _listed(keys))

    def changed_since(self, time: str) -> list[MemoryId]:
        return self._column(f"SELECT DISTINCT memory FROM records WHERE created >= ? AND {_LIVE} ORDER BY memory", time)

    def evidence_paths(self) -> set[str]:
        return set(map(os.fsdecode, self._column("SELECT DISTINCT path FROM places WHERE form IN ('file', 'symbol')")))

    def of_kind(self, kind: str) -> list[MemoryId]:
        """For the kinds that are looked up as a whole: fix, property and relation."""
        indexed = "kind IN ('fix', 'property', 'relation') AND kind = ?"
        return self._column(f"SELECT DISTINCT memory FROM records WHERE {indexed} AND {_LIVE} ORDER BY memory", kind)

    def ever_retired(self) -> set[MemoryId]:
        return set(self._column("SELECT memory FROM records WHERE type = 'retire'"))

    # Recall

    def cards(self, *, standing: bool) -> list[Card]:
        """All versions, or only the project-wide and pinned ones."""
        only = "(general OR pinned) AND" if standing else ""
        return [Card(*row) for row in self._rows(f"SELECT {_CARD} FROM records WHERE {only} {_LIVE}")]

    def cards_of(self, memories: Iterable[MemoryId]) -> list[Card]:
        return [
            Card(*row)
            for row in self._rows(f"SELECT {_CARD} FROM records WHERE memory IN {_LIST} AND {_LIVE}", _listed(memories))
        ]

    def stated(self) -> dict[RecordId, Card]:
        """The versions that say something: all but retirements."""
        query = f"SELECT id, {_CARD} FROM records WHERE type != 'retire' AND {_LIVE}"
        return {row[0]: Card(*row[1:]) for row in self._rows(query)}

    def matching(self, terms: Sequence[str], limit: int, kinds: Sequence[str] = ()) -> list[tuple[int, Card, float]]:
        """The versions that hold any of the terms, best first, each with its row number and its BM25 score."""
        if not terms:
            return []
        best = "SELECT rowid AS hit, -bm25(words, 1.0, 0.5) AS score FROM words WHERE words MATCH ?"
        only = f"WHERE kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
        query = f"SELECT n, {_CARD}, score FROM ({best}) JOIN records ON n = hit {only} ORDER BY score DESC, id LIMIT ?"
        return [(row[0], Card(*row[1:-1]), row[-1]) for row in self._rows(query, _any_of(terms), *kinds, limit)]

    def holding(self, term: str, numbers: Container[int]) -> tuple[int, list[int]]:
        """How many versions hold a term, and which of these rows do."""
        holders = json.loads(
            self._column("SELECT json_group_array(rowid) FROM words WHERE words MATCH ?", _any_of([term]))[0]
        )
        return len(holders), [number for number in holders if number in numbers]

    def matches(self, record: RecordId, terms: Sequence[str]) -> bool:
        query = "SELECT 1 FROM words WHERE words MATCH ? AND rowid = (SELECT n FROM records WHERE id = ?)"
        return bool(terms and self._column(query, _any_of(terms), record))

    def has_symbols(self) -> bool:
        return bool(self._column("SELECT 1 FROM places WHERE symbol IS NOT NULL LIMIT 1"))

    def _places(self, condition: str, *values: object) -> list[Place]:
        query = f"SELECT path, form, symbol, {_CARD} FROM places JOIN records ON n = record WHERE {condition}"
        return [Place(os.fsdecode(row[0]), row[1], row[2], Card(*row[3:])) for row in self._rows(query, *values)]

    def places_at(self, path: str) -> list[Place]:
        return self._places("path = ?", os.fsencode(path))

    def places_under(self, folder: str) -> list[Place]:
        start = os.fsencode(folder)
        return self._places("path > ? AND path < ?", start + b"/", start + b"0")

    def places_named(self, symbols: Iterable[str]) -> list[Place]:
        return self._places(f"symbol IN {_LIST}", _listed(symbols))

    def glob_places(self) -> list[Place]:
        return self._places("form = 'glob'")

    def place_paths(self) -> list[str]:
        return [os.fsdecode(path) for path in self._column("SELECT DISTINCT path FROM places")]

    def count(self) -> int:
        return int(self._column("SELECT count(*) FROM records")[0])

    # Conflicts and relations

    def _at_site(self, columns: str, condition: str, path: str, symbol: str | None, *values: str) -> list[Any]:
        """Rows of the versions on exactly this code. The empty path is the project."""
        if not path:
            return self._rows(
                f"SELECT {columns} FROM records WHERE (general OR pinned) AND general AND {condition}", *values
            ).fetchall()
        query = (
            f"SELECT {columns} FROM places JOIN records ON n = record WHERE path = ? AND +symbol IS ? AND {condition}"
        )
        return self._rows(
            query, os.fsencode(path), symbol and symbol.encode(errors="replace").decode(), *values
        ).fetchall()

    def gists(self, path: str, symbol: str | None) -> list[tuple[MemoryId, str]]:
        return self._at_site("DISTINCT memory, gist", "gist IS NOT NULL", path, symbol)

    def with_key(self, key: str, sites: Iterable[tuple[str, str | None]]) -> list[MemoryId]:
        return [row[0] for site in sites for row in self._at_site("memory", "key = ?", *site, key)]

    def linking(self, memories: Iterable[MemoryId]) -> list[MemoryId]:
        """The relations that have any of the memories as an end."""
        query = f"SELECT DISTINCT memory FROM links JOIN records ON n = record WHERE end IN {_LIST} ORDER BY memory"
        return self._column(query, _listed(memories))

    # Branches

    def sightings(self, works: Iterable[str]) -> dict[str, dict[RecordId, Record]]:
        """For each origin's key, the records that say where its work went."""
        query = (
            "SELECT covers.work, id, raw FROM covers JOIN records ON n = covers.record "
            f"JOIN bodies ON bodies.record = n WHERE covers.work IN {_LIST} ORDER BY id"
        )
        loaded: dict[RecordId, Record] = {}
        found: dict[str, dict[RecordId, Record]] = {}
        for work, record_id, raw in self._rows(query, _listed(works)).fetchall():
            if self._accepts and not self._accepts(raw):
                continue
            if record_id not in loaded:
                loaded[record_id] = codec.load(raw)
            found.setdefault(work, {})[record_id] = loaded[record_id]
        return found

    def open_works(self) -> dict[str, Origin]:
        """The origins not yet seen to be part of the shared default branch."""
        return self._origins("NOT settled")

    def origins(self, works: Iterable[str]) -> dict[str, Origin]:
        return self._origins(f"key IN {_LIST}", _listed(works))

    def _origins(self, condition: str, *values: object) -> dict[str, Origin]:
        query = f"SELECT key, raw FROM works JOIN bodies USING (record) WHERE {condition}"
        return {key: codec.load(raw).origin for key, raw in self._rows(query, *values)}

    def covered_by(self, sightings: Iterable[RecordId]) -> dict[RecordId, tuple[str, ...]]:
        query = f"{_ENTRY} WHERE id IN {_LIST} AND work IS NULL"
        return {row[0]: codec.load(row[2]).covers for row in self._rows(query, _listed(sightings))}

    def settle(self, works: Collection[str]) -> None:
        if works:
            self._rows(f"UPDATE works SET settled = 1 WHERE key IN {_LIST}", _listed(works))

    # Trees

    def summary(self) -> list[list[Any]]:
        """What two indexes of the same records have in common, in whichever order they were read."""
        queries = (
            "SELECT id, memory, type, work, wording, raw FROM records LEFT JOIN bodies ON n = record ORDER BY id",
            "SELECT id, path, form, symbol FROM places JOIN records ON n = record ORDER BY 1, 2, 3, 4",
            "SELECT id, name FROM held JOIN records r ON r.n = record JOIN sources s ON s.n = source ORDER BY 1, 2",
            "SELECT count(*) FROM words_docsize",
        )
        return [self._rows(query).fetchall() for query in queries]

    def policy(self) -> str | None:
        """The stamp of the trust policy under which tombstones were judged."""
        return next(iter(self._column("SELECT stamp FROM policy")), None)

    def trees(self) -> dict[str, str | None]:
        return dict(self._rows("SELECT name, tree FROM sources").fetchall())

    def _held(self, condition: str, *values: object) -> list[Held]:
        query = f"SELECT id, blob, memory, type, work, at FROM records WHERE {condition}"
        return [Held(*row) for row in self._rows(query, *values)]

    def lacking(self, source: str) -> list[Held]:
        """The records, tombstones aside, that some other shared tree has and this one does not."""
        unbarred = "(memory IS NULL OR memory NOT IN (SELECT memory FROM erased))"
        return self._held(f"n NOT IN {_HELD_BY} AND {unbarred} AND NOT private", source)

    def held_by(self, source: str, records: Iterable[RecordId]) -> list[RecordId]:
        return self._column(f"SELECT id FROM records WHERE id IN {_LIST} AND n IN {_HELD_BY}", _listed(records), source)

    def barred(self, source: str) -> list[Held]:
        """The records in a tree that a tombstone anywhere bars."""
        return self._held(f"memory IN (SELECT memory FROM erased) AND n IN {_HELD_BY}", source)

    def tombstones_lacking(self, source: str) -> dict[MemoryId, str]:
        own = "SELECT memory FROM erased JOIN sources ON n = source WHERE name = ?"
        query = f"SELECT memory, min(blob) FROM erased WHERE memory NOT IN ({own}) GROUP BY memory"
        return dict(self._rows(query, source).fetchall())

    def tombstones(self, *, trusted: bool) -> dict[RecordId, Record]:
        """Those in force, or those that have no effect."""
        raws = self._column(f"SELECT DISTINCT raw FROM {'erased' if trusted else 'petitions'} WHERE raw IS NOT NULL")
        return {RecordId(codec.digest(raw)): codec.load(raw) for raw in raws}

    def on_commit(self, commit: str, source: str, extra: Iterable[RecordId]) -> list[RecordId]:
        """The versions made at a commit that a tree holds or is about to, newest first."""
        held = "EXISTS (SELECT 1 FROM held JOIN sources s ON s.n = source WHERE name = ? AND record = records.n)"
        query = f"SELECT id FROM records WHERE at = ? AND {_LIVE} AND ({held} OR id IN {_LIST})"
        return self._column(f"{query} ORDER BY created DESC, nonce DESC, id DESC", commit, source, _listed(extra))

    def by_id(self, records: Iterable[RecordId]) -> list[Entry]:
        return [_entry(row) for row in self._rows(f"{_ENTRY} WHERE id IN {_LIST}", _listed(records))]

    def rejected(self) -> dict[str, str]:
        """Why each unreadable record was left out."""
        query = "SELECT id, reason FROM rejected WHERE id NOT IN (SELECT id FROM records) ORDER BY id"
        return dict(self._rows(query).fetchall())
