"""Turning records into rows of the index. The values of each row are in the order of its table in `schema`."""

from __future__ import annotations

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from gitmem.cache.lookup import storable
from gitmem.errors import InvalidInputError
from gitmem.model import codec, commands, sealing, validate
from gitmem.model.gist import gist
from gitmem.model.mood import is_standing
from gitmem.model.records import Citation, Content, MemoryId, Record, RecordId
from gitmem.model.terms import terms
from gitmem.model.vocabulary import OBSERVATION_TYPES, VERSION_TYPES

MISSING = "it is missing from this clone"

Row = tuple[object, ...]
RowsByTable = Mapping[str, Sequence[Row]]

_NO_VERSION_COLUMNS = (None,) * 10  # For the columns of `records` from `origin_key` on.
_KINDS_WITHOUT_GIST = ("note", "property", "relation")
_WORDING_KEY_BYTES = 8
_ROWS_PER_STATEMENT = 500


class RecordBlob(NamedTuple):
    """A record as it was found in a tree, before it is checked."""

    id: RecordId
    blob: str
    content: bytes | int | None  # As `Objects.read_all` gives it: a size if it is too large, None if it is missing.


def wording_key(text: str) -> str:
    """Return a key that is equal for texts that differ only in spacing."""
    return codec.digest(" ".join(text.split()).encode(errors="replace"), _WORDING_KEY_BYTES)


def search_terms_of(content: Content) -> tuple[str, str, str]:
    """Return the terms of what a version says, of the code that its author named, and of the code that was inferred."""
    text = " ".join([content.text, content.why or "", *content.tags])
    names = {name for scope in content.about for name in (scope.path, scope.symbol)}
    inferred_names: set[str | None] = set()
    evidence_names = inferred_names if content.inferred else names
    for anchor in content.on:
        evidence_names.update([anchor.path, anchor.symbol, anchor.within, *anchor.cited])
    location = " ".join(sorted(filter(None, names)))
    inferred = " ".join(sorted(filter(None, inferred_names - names)))
    return " ".join(terms(text)), " ".join(terms(location)), " ".join(terms(inferred))


def require_bytes(content: bytes | int | None) -> bytes:
    """Return a record's bytes, given what `Objects.read_all` found. Refuse one that is too large or missing."""
    if isinstance(content, int):
        validate.check_size(content)
    if not isinstance(content, bytes):
        raise InvalidInputError(MISSING)
    return content


def build_rows(
    batch: Sequence[RecordBlob], source: int, first_number: int, private: bool, purged: Collection[MemoryId]
) -> RowsByTable:
    """Return the rows for some records of one source. This needs no database, so a worker process can do it."""
    builder = _RowBuilder(source, private, purged)
    for number, found in enumerate(batch, first_number):
        builder.add(number, found)
    return builder.rows


def store(db: sqlite3.Connection, tables: RowsByTable) -> None:
    """Insert rows, many to a statement: `executemany` would pay for a statement's start and end with each row."""
    for table, rows in tables.items():
        target = "search_terms (rowid, text, location, inferred)" if table == "search_terms" else table
        for start in range(0, len(rows), _ROWS_PER_STATEMENT):
            chunk = rows[start : start + _ROWS_PER_STATEMENT]
            one_row = ", ".join("?" for _ in chunk[0])
            all_rows = ", ".join([f"({one_row})"] * len(chunk))
            db.execute(f"INSERT OR IGNORE INTO {target} VALUES {all_rows}", list(chain.from_iterable(chunk)))


class _RowBuilder:
    """Collects the rows for records of one source."""

    def __init__(self, source: int, private: bool, purged: Collection[MemoryId]) -> None:
        self._source = source
        self._private = private
        self._purged = purged
        self.rows: defaultdict[str, list[Row]] = defaultdict(list)

    def add(self, number: int, found: RecordBlob) -> None:
        """Add the rows for one record, or one that says why it was rejected."""
        try:
            raw = require_bytes(found.content)
            record = sealing.inspect(found.id, raw)
            if isinstance(record, Record) and record.private != self._private:
                raise InvalidInputError("it is in the wrong store for its privacy")
        except InvalidInputError as error:
            self.rows["rejected"].append((self._source, found.id, error.message))
            return

        version_columns: Row = _NO_VERSION_COLUMNS
        if record.memory in self._purged:
            record_type = "purged"  # Nothing that it says is indexed.
        elif isinstance(record, Record):
            record_type = record.type
            version_columns = self._add_readable(number, raw, record)
        else:
            record_type = "foreign"

        # Even a purged version keeps its commit, whose note must be written again without it.
        commit = None
        if isinstance(record, Record) and record.type in VERSION_TYPES:
            commit = record.origin.commit
        memory = record.memory and storable(record.memory)
        row = (number, found.id, found.blob, memory, record_type, commit, self._private, *version_columns)
        self.rows["records"].append(row)
        self.rows["source_records"].append((self._source, number))

    def _add_readable(self, number: int, raw: bytes, record: Record) -> Row:
        """Add a record's bytes and the rows that lead to it. Return its columns of `records` from `origin_key` on."""
        self.rows["record_bytes"].append((number, raw))
        if record.type in OBSERVATION_TYPES:
            self.rows["observed_origins"] += [(storable(origin_key), number) for origin_key in record.speaks_for]
        elif record.type in VERSION_TYPES and record.content:
            return self._add_version(number, record, record.content)
        return _NO_VERSION_COLUMNS

    def _add_version(self, number: int, record: Record, content: Content) -> Row:
        origin_key = codec.origin_key_of(record.origin)
        encoded_gist = _encoded_gist(content)
        if not record.private:  # Others need not be told where the work behind a private record went.
            self.rows["origins"].append((origin_key, number, record.origin.universal))
        if record.type != "retire":
            self._add_locations(number, record, content, encoded_gist)
            self.rows["citations"] += [(_cited(one), one.form == "path", number) for one in content.cites or ()]
            self.rows["watched"] += [(*map(storable, watched), number) for watched in _watched(content)]
            if content.link:
                self.rows["relation_ends"] += [(memory, number) for memory in content.link.memories]
            self.rows["search_terms"].append((number, *search_terms_of(content)))
        return (
            origin_key,
            content.kind,
            record.created,
            storable(record.nonce),
            wording_key(content.text),
            encoded_gist,
            content.key,
            content.project_wide,
            content.pinned,
            is_standing(content),
        )

    def _add_locations(self, number: int, record: Record, content: Content, encoded_gist: str | None) -> None:
        version = (number, record.memory, content.kind, record.created, content.pinned, encoded_gist)
        for anchor in content.on:
            path, symbol = os.fsencode(anchor.path), storable(anchor.symbol or "")
            form = "symbol" if anchor.symbol or anchor.lines else "file"
            self.rows["locations"].append((path, symbol, form, *version))
            if anchor.link:  # Pointing the link elsewhere changes the evidence too.
                self.rows["locations"].append((os.fsencode(anchor.link), "", "file", *version))
            blob = anchor.blob if symbol else None  # Only a symbol is looked for in the blob that it was in.
            self.rows["named_code"].append((symbol, path, blob or ""))
        for scope in content.about:
            path, symbol = os.fsencode(scope.path), storable(scope.symbol or "")
            self.rows["locations"].append((path, symbol, storable(scope.form), *version))
            if scope.form != "glob":
                self.rows["named_code"].append((symbol, path, ""))


def _watched(content: Content) -> Iterator[tuple[str, str]]:
    """Yield the program and the text of each pattern and command that hooks look out for."""
    guards = content.guards or ()
    yield from (("", guard.text) for guard in guards if guard.kind == "pattern")
    for text in (*(guard.text for guard in guards if guard.kind == "command"), *commands.named_in(content)):
        for program in filter(None, map(commands.program_name, commands.split_words(text)[:1])):
            yield program, text


def _cited(citation: Citation) -> bytes:
    """Return what a changed file must have been called, or have held, for the change to remove something cited."""
    word = citation.word.rstrip("/")
    if citation.form == "path":
        return os.fsencode(word.rpartition("/")[2])
    return max(re.findall(rb"\w+", os.fsencode(word)), key=len, default=b"")


def _encoded_gist(content: Content) -> str | None:
    if content.kind in _KINDS_WITHOUT_GIST:
        return None
    found = gist(content.text)
    return found.encode() if found else None
