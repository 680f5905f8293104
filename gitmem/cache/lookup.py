"""Finding candidates by their words and their code, without decoding a record."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from gitmem.cache.database import Database
from gitmem.model.records import MemoryId, RecordId
from gitmem.model.vocabulary import ALL_KINDS

LIST = "(SELECT value FROM json_each(?))"
# The versions of memories that no tombstone bars.
LIVE = "work IS NOT NULL AND memory NOT IN (SELECT memory FROM erased)"

_CARD = "n, memory, kind, created, general, pinned"
_NEWEST_FIRST = "ORDER BY created DESC, nonce DESC, id"  # Never by row, which differs from clone to clone.
_PLACE = "SELECT path, form, symbol, n, memory, kind, created, 0, pinned FROM places"


class IndexRow(NamedTuple):
    """What ranking needs to know of a version."""

    row: int
    memory: MemoryId
    kind: str
    created: str
    general: bool
    pinned: bool


class LocationRow(NamedTuple):
    path: str
    form: str  # symbol, file, folder or glob
    symbol: str | None
    card: IndexRow

    @property
    def spec(self) -> str:
        return self.path if self.symbol is None else f"{self.path}::{self.symbol}"


def listed(values: Iterable[str | int]) -> str:
    """The parameter for `LIST`."""
    return json.dumps(list(values))


def storable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


def _any_of(terms: Iterable[str]) -> str:
    return " OR ".join(f'"{term}"' for term in terms)


def _inside(folder: str) -> tuple[bytes, bytes]:
    return os.fsencode(f"{folder}/"), os.fsencode(f"{folder}0")


class Lookup:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _rows(self, query: str, *values: object) -> sqlite3.Cursor:
        return self._database.connection.execute(query, values)

    def _column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self._rows(query, *values)]

    def _paths(self, query: str) -> list[str]:
        return os.fsdecode(b"\0".join([*self._column(query), b""])).split("\0")[:-1]

    def count(self) -> int:
        return int(self._column("SELECT records FROM tally")[0])

    # Cards

    def _cards(self, condition: str, *values: object) -> list[IndexRow]:
        return list(
            map(IndexRow._make, self._rows(f"SELECT {_CARD} FROM records WHERE {LIVE} AND {condition}", *values))
        )

    def cards(self, *, pinned_or_global: bool) -> list[IndexRow]:
        """All versions, or only the project-wide and pinned ones."""
        return self._cards("(general OR pinned)" if pinned_or_global else "1")

    def cards_of(self, memories: Iterable[MemoryId]) -> list[IndexRow]:
        return self._cards(f"memory IN {LIST}", listed(memories))

    def newest(self, limit: int) -> list[IndexRow]:
        """So many versions of each kind."""
        newest = f"kind = ? AND type != 'retire' {_NEWEST_FIRST} LIMIT ?"
        return [card for kind in ALL_KINDS for card in self._cards(newest, kind, limit)]

    def newest_rows(self, rows: Iterable[int], limit: int) -> list[int]:
        return self._column(f"SELECT n FROM records WHERE n IN {LIST} {_NEWEST_FIRST} LIMIT ?", listed(rows), limit)

    def rows_of(self, memories: Iterable[MemoryId]) -> list[int]:
        return self._column(f"SELECT n FROM records WHERE memory IN {LIST}", listed(memories))

    def rows_of_kinds(self, kinds: Iterable[str]) -> set[int]:
        query = f"SELECT json_group_array(n) FROM records WHERE kind IN {LIST}"
        return set(json.loads(self._column(query, listed(kinds))[0]))

    def stated(self) -> dict[RecordId, IndexRow]:
        """The versions that say something: all but retirements."""
        query = f"SELECT id, {_CARD} FROM records WHERE type != 'retire' AND {LIVE}"
        return {row[0]: IndexRow(*row[1:]) for row in self._rows(query)}

    def count_memories(self, under: str | None = None) -> int:
        """In any state: all of them, or those inside a folder."""
        if under is None:
            return int(self._column("SELECT count(DISTINCT memory) FROM records")[0])
        return int(self._column("SELECT count(*) FROM places WHERE path > ? AND path < ?", *_inside(under))[0])

    # Words

    def holders(self, term: str) -> list[int]:
        """The rows of the versions that hold a term, in order."""
        query = "SELECT json_group_array(rowid) FROM words WHERE words MATCH ?"
        rows: list[int] = json.loads(self._column(query, _any_of([term]))[0])
        rows.sort()  # They come in order, but SQLite does not promise that.
        return rows

    def scored(self, terms: Sequence[str], rows: Collection[int]) -> list[tuple[IndexRow, float]]:
        """The BM25 score of each of these versions, which hold some of the terms."""
        # The plus sign keeps SQLite from running the whole search once for each row.
        scores = "SELECT rowid AS hit, -bm25(words, 1.0, 0.5) AS score FROM words WHERE words MATCH ? AND +rowid IN"
        query = f"SELECT {_CARD}, score FROM ({scores} {LIST}) CROSS JOIN records ON n = hit"
        return [(IndexRow._make(row[:-1]), row[-1]) for row in self._rows(query, _any_of(terms), listed(rows))]

    def matches(self, record: RecordId, terms: Sequence[str]) -> bool:
        query = "SELECT 1 FROM words WHERE words MATCH ? AND rowid = (SELECT n FROM records WHERE id = ?)"
        return bool(terms and self._column(query, _any_of(terms), record))

    # PathLookup

    def _places(self, condition: str, *values: object) -> list[LocationRow]:
        rows = self._rows(f"{_PLACE} WHERE {condition}", *values).fetchall()
        paths = {path: os.fsdecode(path) for path in {row[0] for row in rows}}
        return [LocationRow(paths[row[0]], row[1], row[2] or None, IndexRow._make(row[3:])) for row in rows]

    def places_at(self, path: str, symbols: Iterable[str] | None = None) -> list[LocationRow]:
        """All, or those on these symbols. The empty symbol is the path itself."""
        if symbols is None:
            return self._places("path = ?", os.fsencode(path))
        return self._places(f"path = ? AND symbol IN {LIST}", os.fsencode(path), listed(symbols))

    def places_under(self, folder: str, limit: int = -1, first: Iterable[int] = ()) -> list[LocationRow]:
        """With a limit, those of the `first` rows come first, then the pinned, hazards, and the newest."""
        order = f"n IN {LIST} DESC, pinned DESC, kind IN ('gotcha', 'fix') DESC, created DESC, memory"
        return self._places(f"path > ? AND path < ? ORDER BY {order} LIMIT ?", *_inside(folder), listed(first), limit)

    def unlike(self, path: str, symbols: Iterable[tuple[str, str]]) -> list[MemoryId]:
        """The memories on a path, but for those whose evidence there is one of these names with its fingerprint."""
        query = f"SELECT memory FROM places WHERE path = ? AND coalesce(symbol || ' ' || fingerprint, '') NOT IN {LIST}"
        return self._column(query, os.fsencode(path), listed(map(" ".join, symbols)))

    def glob_places(self) -> list[LocationRow]:
        return self._places("form = 'glob'")

    def evidence_paths(self) -> set[str]:
        return set(self._paths("SELECT DISTINCT path FROM places WHERE form IN ('file', 'symbol')"))

    def has_symbols(self) -> bool:
        return bool(self._column("SELECT 1 FROM sites WHERE symbol > '' LIMIT 1"))

    def sites(self, symbols: Iterable[str]) -> list[tuple[str, str, str]]:
        """The path, symbol and blob under which any of these symbols was recorded. The blob may be empty."""
        rows = self._rows(f"SELECT path, symbol, blob FROM sites WHERE symbol IN {LIST}", listed(symbols))
        return [(os.fsdecode(path), symbol, blob) for path, symbol, blob in rows]

    def whole_paths(self) -> list[str]:
        """The files and folders that memories name as a whole."""
        return self._paths("SELECT path FROM sites WHERE symbol = ''")

    def place_paths(self) -> list[str]:
        return self._paths("SELECT DISTINCT path FROM sites")

    # Conflicts and relations

    def _at_site(self, columns: str, condition: str, path: str, symbol: str | None, *values: str) -> list[Any]:
        """Rows of the versions on exactly this code. The empty path is the project."""
        if not path:
            query = f"SELECT {columns} FROM records WHERE (general OR pinned) AND general AND {condition}"
            return self._rows(query, *values).fetchall()
        query = f"SELECT {columns} FROM places WHERE path = ? AND symbol = ? AND {condition}"
        return self._rows(query, os.fsencode(path), storable(symbol or ""), *values).fetchall()

    def gists(self, path: str, symbol: str | None) -> list[tuple[MemoryId, str]]:
        return self._at_site("DISTINCT memory, gist", "gist IS NOT NULL", path, symbol)

    def with_key(self, key: str, sites: Iterable[tuple[str, str | None]]) -> list[MemoryId]:
        keyed = "kind = 'property' AND n IN (SELECT n FROM records WHERE kind = 'property' AND key = ?)"
        return [row[0] for site in sites for row in self._at_site("memory", keyed, *site, key)]

    def linking(self, memories: Iterable[MemoryId]) -> list[MemoryId]:
        """The relations that have any of the memories as an end."""
        query = f"SELECT DISTINCT memory FROM links JOIN records ON n = record WHERE end IN {LIST} ORDER BY memory"
        return self._column(query, listed(memories))
