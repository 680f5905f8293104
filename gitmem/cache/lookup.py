"""Finding versions by their words and their code, without decoding a record. `schema` describes the tables."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from gitmem.cache.database import Database
from gitmem.model.records import MemoryId, RecordId
from gitmem.model.vocabulary import ALL_KINDS, ScopeForm

# Stands after IN for any number of values, which `as_json_list` makes into one parameter.
LIST = "(SELECT value FROM json_each(?))"
PURGED_MEMORIES = "(SELECT memory FROM trusted_tombstones)"
# The condition that a row of `records` is a version, and that no tombstone has erased its memory.
LIVE = f"origin_key IS NOT NULL AND memory NOT IN {PURGED_MEMORIES}"

_INDEX_ROW_COLUMNS = "number, memory, kind, created, project_wide, pinned"
_NEWEST_FIRST = "ORDER BY created DESC, nonce DESC, id"  # Never by number, which differs from clone to clone.
_BM25 = "-bm25(search_terms, 1.0, 0.5, 0.5)"  # A term of a version's code counts half as much as one in its text.
_NO_LIMIT = -1


class IndexRow(NamedTuple):
    """What ranking needs to know of a version."""

    number: int  # The record's number in this index.
    memory: MemoryId
    kind: str
    created: str
    project_wide: bool  # Whether it is project-wide.
    pinned: bool


class LocationRow(NamedTuple):
    """One anchor or scope of a version."""

    path: str
    form: ScopeForm
    symbol: str | None
    index_row: IndexRow

    @property
    def spec(self) -> str:
        """The location as it is typed."""
        return self.path if self.symbol is None else f"{self.path}::{self.symbol}"


def as_json_list(values: Iterable[str | int]) -> str:
    """Return the parameter for `LIST`."""
    return json.dumps(list(values))


def storable(text: str) -> str:
    """Return text that SQLite accepts: bytes that were not UTF-8 become question marks."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _any_of(terms: Iterable[str]) -> str:
    """Return a full-text query that matches any of the terms."""
    return " OR ".join(f'"{term}"' for term in terms)


def _bounds_of(folder: str) -> tuple[bytes, bytes]:
    """Return the two values between which all paths inside a folder sort. `0` is the character after `/`."""
    return os.fsencode(f"{folder}/"), os.fsencode(f"{folder}0")


class Lookup:
    """The queries for ranking and comparing. They see every version, whether or not it applies in this checkout."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def _rows(self, query: str, *values: object) -> sqlite3.Cursor:
        return self._database.connection.execute(query, values)

    def _column(self, query: str, *values: object) -> list[Any]:
        """Return the values of a query that selects one column."""
        return [value for (value,) in self._rows(query, *values)]

    def _value(self, query: str, *values: object) -> Any:
        """Return the value of a query that selects one column and always finds one row."""
        return self._column(query, *values)[0]

    def _paths(self, query: str) -> list[str]:
        """Return a column of paths. They are decoded as one string, which is much quicker than one by one."""
        paths = self._column(query)
        if not paths:
            return []
        return os.fsdecode(b"\0".join(paths)).split("\0")

    def count(self) -> int:
        """Return the number of records, tombstones aside."""
        return int(self._value("SELECT total FROM record_count"))

    # Versions

    def _index_rows(self, condition: str, *values: object) -> list[IndexRow]:
        query = f"SELECT {_INDEX_ROW_COLUMNS} FROM records WHERE {LIVE} AND {condition}"
        return list(map(IndexRow._make, self._rows(query, *values)))

    def index_rows(self, *, pinned_or_global: bool) -> list[IndexRow]:
        """Return all versions, or only the project-wide and pinned ones."""
        return self._index_rows("(project_wide OR pinned)" if pinned_or_global else "TRUE")

    def standing_rows(self) -> list[IndexRow]:
        """Return the versions that are pinned, or are rules or properties of the whole project."""
        # The first condition is implied by the second, but SQLite needs it to use the partial index.
        return self._index_rows("(project_wide OR pinned) AND standing")

    def index_rows_of(self, memories: Iterable[MemoryId]) -> list[IndexRow]:
        """Return all versions of these memories."""
        return self._index_rows(f"memory IN {LIST}", as_json_list(memories))

    def newest(self, limit: int) -> list[IndexRow]:
        """Return the newest `limit` versions of each kind, retirements aside."""
        found = []
        for kind in ALL_KINDS:
            found += self._index_rows(f"kind = ? AND type != 'retire' {_NEWEST_FIRST} LIMIT ?", kind, limit)
        return found

    def newest_numbers(self, rows: Iterable[int], limit: int) -> list[int]:
        """Return the newest `limit` of these record numbers."""
        query = f"SELECT number FROM records WHERE number IN {LIST} {_NEWEST_FIRST} LIMIT ?"
        return self._column(query, as_json_list(rows), limit)

    def numbers_of(self, memories: Iterable[MemoryId]) -> list[int]:
        """Return the numbers of the records of these memories."""
        return self._column(f"SELECT number FROM records WHERE memory IN {LIST}", as_json_list(memories))

    def numbers_of_records(self, records: Iterable[RecordId]) -> list[int]:
        """Return the numbers of these records."""
        return self._column(f"SELECT number FROM records WHERE id IN {LIST}", as_json_list(records))

    def numbers_of_kinds(self, kinds: Iterable[str]) -> set[int]:
        """Return the numbers of the versions of these kinds."""
        query = f"SELECT json_group_array(number) FROM records WHERE kind IN {LIST}"
        return set(json.loads(self._value(query, as_json_list(kinds))))

    def statements(self) -> dict[RecordId, IndexRow]:
        """Return the versions that say something, which are all but the retirements."""
        query = f"SELECT id, {_INDEX_ROW_COLUMNS} FROM records WHERE type != 'retire' AND {LIVE}"
        return {record_id: IndexRow._make(columns) for record_id, *columns in self._rows(query)}

    def count_memories(self, under: str | None = None) -> int:
        """Return the number of memories in any state. For a folder, it is the number of locations inside it."""
        if under is None:
            return int(self._value("SELECT count(DISTINCT memory) FROM records"))
        return int(self._value("SELECT count(*) FROM locations WHERE path > ? AND path < ?", *_bounds_of(under)))

    # Words

    def count_worded(self) -> int:
        """Return the number of versions in the full-text index."""
        return int(self._value("SELECT count(*) FROM search_terms_docsize"))

    def numbers_with_term(self, term: str, *, in_location: bool = False) -> list[int]:
        """Return the numbers of the versions that contain a term, anywhere or in their code's words, ascending."""
        columns = "{location inferred}: " if in_location else ""
        return self._numbers_matching(f'{columns}"{term}"')

    def numbers_with_phrase(self, first: str, second: str) -> list[int]:
        """Return the numbers of the versions in which one term directly follows the other, ascending."""
        return self._numbers_matching(f'"{first} {second}"')

    def numbers_with_inferred_term(self, term: str) -> list[int]:
        """Return the numbers of the versions that have a term only in the words of inferred evidence, ascending."""
        return self._numbers_matching(f'inferred: "{term}" NOT {{text location}}: "{term}"')

    def _numbers_matching(self, expression: str) -> list[int]:
        query = "SELECT json_group_array(rowid) FROM search_terms WHERE search_terms MATCH ?"
        numbers: list[int] = json.loads(self._value(query, expression))
        numbers.sort()  # They come in order, but SQLite does not promise that.
        return numbers

    def scored(self, terms: Sequence[str], rows: Collection[int]) -> list[tuple[IndexRow, float]]:
        """Return the versions with these numbers that contain any of the terms, each with its BM25 score."""
        # The plus sign keeps SQLite from running the whole search once for each row.
        hits = (
            f"SELECT rowid AS hit, {_BM25} AS score FROM search_terms WHERE search_terms MATCH ? AND +rowid IN {LIST}"
        )
        query = f"SELECT score, {_INDEX_ROW_COLUMNS} FROM ({hits}) CROSS JOIN records ON number = hit"
        found = self._rows(query, _any_of(terms), as_json_list(rows))
        return [(IndexRow._make(columns), score) for score, *columns in found]

    def matches(self, record: RecordId, terms: Sequence[str]) -> bool:
        """Return whether a version contains any of the terms."""
        if not terms:
            return False
        number = "(SELECT number FROM records WHERE id = ?)"
        query = f"SELECT 1 FROM search_terms WHERE search_terms MATCH ? AND rowid = {number}"
        return bool(self._column(query, _any_of(terms), record))

    # Locations

    def _locations(self, condition: str, *values: object) -> list[LocationRow]:
        # A version that has a location is not project-wide.
        columns = "path, form, symbol, record, memory, kind, created, FALSE, pinned"
        rows = self._rows(f"SELECT {columns} FROM locations WHERE {condition}", *values).fetchall()
        decoded: dict[bytes, str] = {}
        locations = []
        for path, form, symbol, *version in rows:
            if path not in decoded:
                decoded[path] = os.fsdecode(path)
            locations.append(LocationRow(decoded[path], form, symbol or None, IndexRow._make(version)))
        return locations

    def locations_at(self, path: str, symbols: Iterable[str] | None = None) -> list[LocationRow]:
        """Return all locations with this path, or only those on these symbols. The empty symbol is the path itself."""
        if symbols is None:
            return self._locations("path = ?", os.fsencode(path))
        return self._locations(f"path = ? AND symbol IN {LIST}", os.fsencode(path), as_json_list(symbols))

    def locations_under(self, folder: str, limit: int = _NO_LIMIT, first: Iterable[int] = ()) -> list[LocationRow]:
        """Return the locations inside a folder.

        Those of the record numbers in `first` lead, then the pinned ones, then gotchas and fixes, then the newest.
        """
        order = f"record IN {LIST} DESC, pinned DESC, kind IN ('gotcha', 'fix') DESC, created DESC, memory"
        condition = f"path > ? AND path < ? ORDER BY {order} LIMIT ?"
        return self._locations(condition, *_bounds_of(folder), as_json_list(first), limit)

    def glob_locations(self) -> list[LocationRow]:
        """Return the locations whose path is a glob."""
        return self._locations("form = 'glob'")

    def evidence_paths(self) -> set[str]:
        """Return the files that memories name, as a whole or by a part."""
        # DISTINCT would read every row, on every prompt. This steps from each path straight to the next.
        next_path = "SELECT min(path) FROM locations WHERE form IN ('file', 'symbol') AND path >"
        steps = f"{next_path} x'' UNION ALL SELECT ({next_path} found) FROM steps WHERE found NOT NULL"
        return set(self._paths(f"WITH steps(found) AS ({steps}) SELECT found FROM steps WHERE found NOT NULL"))

    def has_symbols(self) -> bool:
        """Return whether any memory names a symbol."""
        return bool(self._column("SELECT 1 FROM named_code WHERE symbol > '' LIMIT 1"))

    def symbol_blobs(self, symbols: Iterable[str]) -> list[tuple[str, str, str]]:
        """Return each (path, symbol, blob) under which one of these symbols was recorded. The blob may be empty."""
        rows = self._rows(f"SELECT path, symbol, blob FROM named_code WHERE symbol IN {LIST}", as_json_list(symbols))
        return [(os.fsdecode(path), symbol, blob) for path, symbol, blob in rows]

    def paths_named_whole(self) -> list[str]:
        """Return the files and folders that memories name without a symbol."""
        return self._paths("SELECT path FROM named_code WHERE symbol = ''")

    def named_paths(self) -> list[str]:
        """Return all files and folders that memories name."""
        return self._paths("SELECT DISTINCT path FROM named_code")

    # Conflicts and relations

    def _on_code(self, columns: str, condition: str, path: str, symbol: str | None, *values: str) -> list[Any]:
        """Return some columns of the versions on exactly this code. The empty path is the project."""
        if not path:
            # The first condition is implied by the second, but SQLite needs it to use the partial index.
            project_wide = "(project_wide OR pinned) AND project_wide"
            query = f"SELECT {columns} FROM records WHERE {project_wide} AND {condition}"
            return self._rows(query, *values).fetchall()
        query = f"SELECT {columns} FROM locations WHERE path = ? AND symbol = ? AND {condition}"
        return self._rows(query, os.fsencode(path), storable(symbol or ""), *values).fetchall()

    def gists(self, path: str, symbol: str | None) -> list[tuple[MemoryId, str]]:
        """Return each memory on exactly this code with its encoded gist. The empty path is the project."""
        return self._on_code("DISTINCT memory, gist", "gist IS NOT NULL", path, symbol)

    def with_key(self, key: str, sites: Iterable[tuple[str, str | None]]) -> list[MemoryId]:
        """Return the properties that set this key on any of these (path, symbol) pairs."""
        with_key = "SELECT number FROM records WHERE kind = 'property' AND property_key = ?"
        found = []
        for path, symbol in sites:
            number = "record" if path else "number"  # As each of the two tables calls it.
            rows = self._on_code("memory", f"kind = 'property' AND {number} IN ({with_key})", path, symbol, key)
            found += [memory for (memory,) in rows]
        return found

    def linking(self, memories: Iterable[MemoryId]) -> list[MemoryId]:
        """Return the relations that have any of the memories as an end."""
        relations = "relation_ends JOIN records ON number = record"
        query = f"SELECT DISTINCT memory FROM {relations} WHERE end_memory IN {LIST} ORDER BY memory"
        return self._column(query, as_json_list(memories))
