"""Looking records up."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from gitmem.cache.database import Database
from gitmem.cache.lookup import LIST, LIVE, Lookup, listed
from gitmem.model import codec
from gitmem.model.history import VersionHistory
from gitmem.model.records import MemoryId, Origin, Record, RecordId, Version

_HELD_BY = "EXISTS (SELECT 1 FROM held JOIN sources s ON s.n = source WHERE name = ? AND record = records.n)"
_ENTRY = "SELECT id, work, raw FROM records JOIN bodies ON bodies.record = n"


class StoredRecord(NamedTuple):
    """A record as a tree needs it."""

    id: RecordId
    blob: str
    memory: MemoryId | None
    type: str
    work: str | None
    commit: str | None


def _entry(row: Sequence[Any]) -> Version:
    record = codec.load(row[2])
    assert record.content
    return Version(row[0], row[1], record, record.content)


class Index(Lookup):
    """`accepts` tells, from its bytes, whether a shared record is trusted. Without it, all are."""

    def __init__(self, database: Database, accepts: Callable[[bytes], bool] | None = None) -> None:
        super().__init__(database)
        self._accepts = accepts

    # Memories

    def memories(self, prefix: str = "") -> list[MemoryId]:
        query = f"SELECT DISTINCT memory FROM records WHERE memory >= ? AND memory < ? AND {LIVE}"
        return self._column(query, prefix, prefix + "g")

    def histories(self, memories: Iterable[MemoryId]) -> dict[MemoryId, VersionHistory]:
        """In the order asked."""
        grouped: dict[MemoryId, list[Version]] = {memory: [] for memory in memories}
        untrusted = set()
        for row in self._rows(f"{_ENTRY} WHERE memory IN {LIST} AND {LIVE}", listed(grouped)).fetchall():
            entry = _entry(row)
            if self._accepts and not entry.record.private and not self._accepts(row[2]):
                untrusted.add(entry.id)
            assert entry.record.memory
            grouped[entry.record.memory].append(entry)
        for memory, entries in grouped.items():  # Nobody else has a say in a private memory.
            grouped[memory] = [entry for entry in entries if entry.record.private] or entries
        return {memory: VersionHistory(entries, untrusted) for memory, entries in grouped.items() if entries}

    def worded(self, keys: Iterable[str]) -> list[MemoryId]:
        return self._column(f"SELECT DISTINCT memory FROM records WHERE wording IN {LIST} AND {LIVE}", listed(keys))

    def changed_since(self, time: str) -> list[MemoryId]:
        return self._column(f"SELECT DISTINCT memory FROM records WHERE created >= ? AND {LIVE} ORDER BY memory", time)

    def of_kind(self, kind: str) -> list[MemoryId]:
        return self._column(f"SELECT DISTINCT memory FROM records WHERE kind = ? AND {LIVE} ORDER BY memory", kind)

    def ever_retired(self) -> set[MemoryId]:
        return set(self._column("SELECT memory FROM records WHERE type = 'retire'"))

    # Branches

    def observations(self, works: Iterable[str]) -> dict[str, dict[RecordId, Record]]:
        """For each origin's key, the records that say where its work went."""
        query = (
            "SELECT covers.work, id, raw FROM covers JOIN records ON n = covers.record "
            f"JOIN bodies ON bodies.record = n WHERE covers.work IN {LIST} ORDER BY id"
        )
        loaded: dict[RecordId, Record] = {}
        found: dict[str, dict[RecordId, Record]] = {}
        for work, record_id, raw in self._rows(query, listed(works)).fetchall():
            if self._accepts and not self._accepts(raw):
                continue
            if record_id not in loaded:
                loaded[record_id] = codec.load(raw)
            found.setdefault(work, {})[record_id] = loaded[record_id]
        return found

    def commits(self) -> list[str]:
        """Those at which shared versions were made."""
        return self._column("SELECT DISTINCT at FROM records WHERE work IS NOT NULL AND NOT private AND at > ''")

    def open_works(self) -> dict[str, Origin]:
        """The origins not yet seen to be part of the shared default branch."""
        return self._origins("NOT settled")

    def origins(self, works: Iterable[str]) -> dict[str, Origin]:
        return self._origins(f"key IN {LIST}", listed(works))

    def _origins(self, condition: str, *values: object) -> dict[str, Origin]:
        query = f"SELECT key, raw FROM works JOIN bodies USING (record) WHERE {condition}"
        return {key: codec.load(raw).origin for key, raw in self._rows(query, *values)}

    def covered_by(self, sightings: Iterable[RecordId]) -> dict[RecordId, tuple[str, ...]]:
        query = f"{_ENTRY} WHERE id IN {LIST} AND work IS NULL"
        return {row[0]: codec.load(row[2]).covers for row in self._rows(query, listed(sightings))}

    def settle(self, works: Collection[str]) -> None:
        if works:
            self._rows(f"UPDATE works SET settled = 1 WHERE key IN {LIST}", listed(works))

    # Trees

    def summary(self) -> list[list[Any]]:
        """What two indexes of the same records have in common, in whichever order they were read."""
        queries = (
            "SELECT id, memory, type, work, wording, raw FROM records LEFT JOIN bodies ON n = record ORDER BY id",
            "SELECT id, path, form, symbol FROM places JOIN records USING (n) ORDER BY 1, 2, 3, 4",
            "SELECT id, name FROM held JOIN records r ON r.n = record JOIN sources s ON s.n = source ORDER BY 1, 2",
            "SELECT count(*) FROM words_docsize",
        )
        return [self._rows(query).fetchall() for query in queries]

    def policy(self) -> str | None:
        """The stamp of the trust policy under which tombstones were judged."""
        return next(iter(self._column("SELECT stamp FROM policy")), None)

    def trees(self) -> dict[str, str | None]:
        return dict(self._rows("SELECT name, tree FROM sources").fetchall())

    def _held(self, condition: str, *values: object) -> list[StoredRecord]:
        query = f"SELECT id, blob, memory, type, work, at FROM records WHERE {condition}"
        return list(map(StoredRecord._make, self._rows(query, *values)))

    def missing_from(self, source: str) -> list[StoredRecord]:
        """The records, tombstones aside, that some other shared tree has and this one does not."""
        own = "source = (SELECT n FROM sources WHERE name = ?)"
        others = f"SELECT record FROM held WHERE ({own}) IS NOT 1 EXCEPT SELECT record FROM held WHERE {own}"
        unbarred = "(memory IS NULL OR memory NOT IN (SELECT memory FROM erased))"
        return self._held(f"n IN ({others}) AND {unbarred} AND NOT private", source, source)

    def held_by(self, source: str, records: Iterable[RecordId]) -> list[RecordId]:
        return self._column(f"SELECT id FROM records WHERE id IN {LIST} AND {_HELD_BY}", listed(records), source)

    def purged_in(self, source: str) -> list[StoredRecord]:
        """The records in a tree that a tombstone anywhere bars."""
        return self._held(f"memory IN (SELECT memory FROM erased) AND {_HELD_BY}", source)

    def tombstones_missing_from(self, source: str) -> dict[MemoryId, str]:
        own = "SELECT memory FROM erased JOIN sources ON n = source WHERE name = ?"
        query = f"SELECT memory, min(blob) FROM erased WHERE memory NOT IN ({own}) GROUP BY memory"
        return dict(self._rows(query, source).fetchall())

    def tombstones(self, *, trusted: bool) -> dict[RecordId, Record]:
        """Those in force, or those that have no effect."""
        raws = self._column(f"SELECT DISTINCT raw FROM {'erased' if trusted else 'petitions'} WHERE raw IS NOT NULL")
        return {RecordId(codec.digest(raw)): codec.load(raw) for raw in raws}

    def on_commit(self, commit: str, without: Collection[RecordId], limit: int) -> tuple[list[RecordId], int]:
        """The newest of the shared versions made at a commit, and their number. `without` are some of them."""
        made = "FROM records WHERE at = ? AND work IS NOT NULL AND NOT private"
        newest = f"SELECT id {made} AND id NOT IN {LIST} ORDER BY created DESC, nonce DESC, id DESC LIMIT ?"
        total = self._column(f"SELECT count(*) {made}", commit)[0]
        return self._column(newest, commit, listed(without), limit), total - len(without)

    def by_id(self, records: Iterable[RecordId]) -> list[Version]:
        return [_entry(row) for row in self._rows(f"{_ENTRY} WHERE id IN {LIST}", listed(records))]

    def rejected(self) -> dict[str, str]:
        """Why each unreadable record was left out."""
        query = "SELECT id, reason FROM rejected WHERE id NOT IN (SELECT id FROM records) ORDER BY id"
        return dict(self._rows(query).fetchall())
