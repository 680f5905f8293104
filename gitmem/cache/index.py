"""Looking up whole records, and what each source holds. `schema` describes the tables.

A source is a tree of records: the local ref, a fetched ref, or the private store. It is named by its ref.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any, Literal, NamedTuple

from gitmem.cache.database import Database
from gitmem.cache.lookup import LIST, LIVE, PURGED_MEMORIES, Lookup, as_json_list, storable
from gitmem.model import codec
from gitmem.model.history import VersionHistory
from gitmem.model.records import MemoryId, Origin, Record, RecordId, Version
from gitmem.model.vocabulary import ALTERED_CONTENT, RecordType

IndexedType = Literal[RecordType, "purged"]

_SOURCE_NUMBER = "(SELECT number FROM sources WHERE name = ?)"
_IS_IN_SOURCE = f"EXISTS (SELECT 1 FROM source_records WHERE source = {_SOURCE_NUMBER} AND record = records.number)"
_IS_SHARED_VERSION = "origin_key IS NOT NULL AND NOT private"
_WITH_BYTES = "records JOIN record_bytes ON record_bytes.record = number"
_AFTER_HEX_DIGITS = "g"  # It sorts after every digit of an id.


class StoredRecord(NamedTuple):
    """What is needed to put a record into a tree, or to decide whether to."""

    id: RecordId
    blob: str
    memory: MemoryId | None
    type: IndexedType
    origin_key: str | None  # The key of its origin, if it is a version.
    commit: str | None  # The commit whose note lists it.


def _load_version(record_id: RecordId, origin_key: str, raw: bytes) -> Version:
    record = codec.load(raw)
    assert record.content
    return Version(record_id, origin_key, record, record.content)


class Index(Lookup):
    """All queries on the records.

    `accepts` tells from its bytes whether a shared record is trusted. Without it, all are.
    """

    def __init__(self, database: Database, accepts: Callable[[bytes], bool] | None = None) -> None:
        super().__init__(database)
        self._accepts = accepts

    def is_trusted(self, raw: bytes) -> bool:
        """Return whether the trust policy, if there is one, accepts a shared record."""
        return self._accepts is None or self._accepts(raw)

    # Memories

    def memories(self, prefix: str = "") -> list[MemoryId]:
        """Return the memories whose ids begin like this, in any state."""
        query = f"SELECT DISTINCT memory FROM records WHERE memory >= ? AND memory < ? AND {LIVE}"
        return self._column(query, prefix, prefix + _AFTER_HEX_DIGITS)

    def histories(self, memories: Iterable[MemoryId]) -> dict[MemoryId, VersionHistory]:
        """Return the history of each memory, in the order asked. Unknown and purged ones are left out."""
        versions_of: dict[MemoryId, list[Version]] = {memory: [] for memory in memories}
        untrusted = set()
        query = f"SELECT id, origin_key, raw FROM {_WITH_BYTES} WHERE memory IN {LIST} AND {LIVE}"
        for record_id, origin_key, raw in self._rows(query, as_json_list(versions_of)).fetchall():
            version = _load_version(record_id, origin_key, raw)
            if not version.record.private and not self.is_trusted(raw):
                untrusted.add(record_id)
            assert version.record.memory
            versions_of[version.record.memory].append(version)

        histories = {}
        for memory, versions in versions_of.items():
            if versions:
                # Nobody else has a say in a private memory.
                private = [version for version in versions if version.record.private]
                histories[memory] = VersionHistory(private or versions, untrusted)
        return histories

    def by_id(self, records: Iterable[RecordId]) -> list[Version]:
        """Return the versions with these ids, in no particular order."""
        query = f"SELECT id, origin_key, raw FROM {_WITH_BYTES} WHERE id IN {LIST}"
        return [_load_version(*row) for row in self._rows(query, as_json_list(records))]

    def with_wording(self, keys: Iterable[str]) -> list[MemoryId]:
        """Return the memories with a version whose text has one of these keys, which `rows.wording_key` makes."""
        query = f"SELECT DISTINCT memory FROM records WHERE wording_key IN {LIST} AND {LIVE}"
        return self._column(query, as_json_list(keys))

    def changed_since(self, time: str) -> list[MemoryId]:
        """Return the memories with a version that was made at this time or later."""
        return self._column(f"SELECT DISTINCT memory FROM records WHERE created >= ? AND {LIVE} ORDER BY memory", time)

    def of_kind(self, kind: str) -> list[MemoryId]:
        """Return the memories with a version of this kind."""
        return self._column(f"SELECT DISTINCT memory FROM records WHERE kind = ? AND {LIVE} ORDER BY memory", kind)

    def citations(self) -> list[tuple[bytes, bool, MemoryId]]:
        """Return what any version's text cites, as `schema` describes it, each with its memory."""
        query = "SELECT DISTINCT cited, is_path, memory FROM citations JOIN records ON number = record"
        return [(cited, bool(is_path), memory) for cited, is_path, memory in self._rows(query)]

    def forbidden_patterns(self) -> list[tuple[MemoryId, str]]:
        """Return each pattern that any version forbids, with its memory."""
        return self.on_commands([""])

    def watches_commands(self) -> bool:
        """Return whether any version forbids or names a command."""
        return bool(self._column("SELECT 1 FROM watched WHERE program > '' LIMIT 1"))

    def on_commands(self, programs: Iterable[str]) -> list[tuple[MemoryId, str]]:
        """Return the commands of these programs that any version forbids or names, each with its memory."""
        query = f"SELECT DISTINCT memory, text FROM watched JOIN records ON number = record WHERE program IN {LIST}"
        return self._rows(query, as_json_list(map(storable, programs))).fetchall()

    def ever_retired(self) -> set[MemoryId]:
        """Return the memories that have a retirement, whether or not it applies here."""
        return set(self._column("SELECT memory FROM records WHERE type = 'retire'"))

    # Origins and observations

    def observations(self, works: Iterable[str]) -> dict[str, dict[RecordId, Record]]:
        """Return, for each origin's key, the trusted records that say where its work went."""
        query = (
            f"SELECT observed.origin_key, id, raw FROM {_WITH_BYTES} "
            "JOIN observed_origins AS observed ON observed.record = number "
            f"WHERE observed.origin_key IN {LIST} ORDER BY id"
        )
        loaded: dict[RecordId, Record] = {}  # One observation may speak for many origins.
        found: dict[str, dict[RecordId, Record]] = {}
        for origin_key, record_id, raw in self._rows(query, as_json_list(works)).fetchall():
            if not self.is_trusted(raw):
                continue
            if record_id not in loaded:
                loaded[record_id] = codec.load(raw)
            found.setdefault(origin_key, {})[record_id] = loaded[record_id]
        return found

    def covered_by(self, observations: Iterable[RecordId]) -> dict[RecordId, tuple[str, ...]]:
        """Return the keys of the origins that each observation speaks for. Ids of versions are passed over."""
        query = f"SELECT id, raw FROM {_WITH_BYTES} WHERE id IN {LIST} AND origin_key IS NULL"
        rows = self._rows(query, as_json_list(observations))
        return {record_id: codec.load(raw).speaks_for for record_id, raw in rows}

    def made_during(self, works: Iterable[str]) -> list[MemoryId]:
        """Return the memories with a version whose origin has one of these keys."""
        return self._column(f"SELECT DISTINCT memory FROM records WHERE origin_key IN {LIST}", as_json_list(works))

    def all_origins(self) -> dict[str, Origin]:
        """Return the origins of all shared versions, by their keys."""
        return self._origins("TRUE")

    def origins(self, works: Iterable[str]) -> dict[str, Origin]:
        """Return the origins with these keys."""
        return self._origins(f"origin_key IN {LIST}", as_json_list(works))

    def unsettled_origins(self) -> dict[str, Origin]:
        """Return the origins whose work is not yet known to be on the shared default branch, by their keys."""
        return self._origins("NOT settled")

    def settle(self, works: Collection[str]) -> None:
        """Note that the work of the origins with these keys is on the shared default branch."""
        if works:
            self._rows(f"UPDATE origins SET settled = TRUE WHERE origin_key IN {LIST}", as_json_list(works))

    def _origins(self, condition: str, *values: object) -> dict[str, Origin]:
        query = f"SELECT origin_key, raw FROM origins JOIN record_bytes USING (record) WHERE {condition}"
        return {origin_key: codec.load(raw).origin for origin_key, raw in self._rows(query, *values)}

    # Sources

    def trees(self) -> dict[str, str | None]:
        """Return the tree that was read for each source, or None where some of it was missing."""
        return dict(self._rows("SELECT name, tree FROM sources").fetchall())

    def missing_from(self, source: str) -> list[StoredRecord]:
        """Return the shared records that only other sources have, without tombstones and purged records."""
        # `IS NOT`, because a source that does not exist has the number NULL.
        elsewhere = f"SELECT record FROM source_records WHERE source IS NOT {_SOURCE_NUMBER}"
        here = f"SELECT record FROM source_records WHERE source = {_SOURCE_NUMBER}"
        not_purged = f"(memory IS NULL OR memory NOT IN {PURGED_MEMORIES})"
        condition = f"number IN ({elsewhere} EXCEPT {here}) AND {not_purged} AND NOT private"
        return self._stored_records(condition, source, source)

    def present_in(self, source: str, records: Iterable[RecordId]) -> list[RecordId]:
        """Return those of the records that a source has."""
        query = f"SELECT id FROM records WHERE id IN {LIST} AND {_IS_IN_SOURCE}"
        return self._column(query, as_json_list(records), source)

    def bytes_in(
        self, source: str, among: Iterable[RecordId] | None
    ) -> list[tuple[RecordId, str, MemoryId | None, bytes | None]]:
        """Return the id, blob, memory and bytes of those of the records that a source has. None stands for all."""
        query = (
            "SELECT id, blob, memory, raw FROM records LEFT JOIN record_bytes ON record_bytes.record = number "
            f"WHERE type != 'purged' AND {_IS_IN_SOURCE}"
        )
        if among is None:
            return self._rows(query, source).fetchall()
        return self._rows(f"{query} AND id IN {LIST}", source, as_json_list(among)).fetchall()

    def altered_in(self, source: str) -> set[RecordId]:
        """Return the records in whose place a source has other bytes."""
        query = f"SELECT id FROM rejected WHERE source = {_SOURCE_NUMBER} AND reason = ?"
        return set(self._column(query, source, ALTERED_CONTENT))

    def purged_in(self, source: str) -> list[StoredRecord]:
        """Return the records that a source still has, although a tombstone in any source has erased their memory."""
        return self._stored_records(f"memory IN {PURGED_MEMORIES} AND {_IS_IN_SOURCE}", source)

    def _stored_records(self, condition: str, *values: object) -> list[StoredRecord]:
        query = f"SELECT id, blob, memory, type, origin_key, origin_commit FROM records WHERE {condition}"
        return list(map(StoredRecord._make, self._rows(query, *values)))

    def on_commit(self, commit: str, without: Collection[RecordId], limit: int) -> tuple[list[RecordId], int]:
        """Return the newest `limit` of the shared versions that were made at a commit, and how many there are in all.

        The versions in `without` are left out of both. Each must have been made at that commit.
        """
        made_there = f"FROM records WHERE origin_commit = ? AND {_IS_SHARED_VERSION}"
        total = self._value(f"SELECT count(*) {made_there}", commit)
        query = f"SELECT id {made_there} AND id NOT IN {LIST} ORDER BY created DESC, nonce DESC, id DESC LIMIT ?"
        newest = self._column(query, commit, as_json_list(without), limit)
        return newest, total - len(without)

    # Tombstones

    def tombstones(self, *, trusted: bool) -> dict[RecordId, Record]:
        """Return the tombstones that are in force, or else those that the trust policy gives no effect."""
        table = "trusted_tombstones" if trusted else "untrusted_tombstones"
        stored = self._column(f"SELECT DISTINCT raw FROM {table} WHERE raw IS NOT NULL")
        return {RecordId(codec.digest(raw)): codec.load(raw) for raw in stored}

    def tombstone_blobs(self) -> dict[MemoryId, str]:
        """Return the blob of a tombstone for each purged memory."""
        return dict(self._rows("SELECT memory, min(blob) FROM trusted_tombstones GROUP BY memory").fetchall())

    def purged_ends(self, relation: Version) -> list[MemoryId]:
        """Return the memories at the ends of a relation that have been purged."""
        link = relation.content.link
        if link is None or not link.memories:
            return []
        if relation.record.private:  # A private memory leaves no tombstone.
            return [end for end in link.memories if not self.memories(end)]
        query = f"SELECT DISTINCT memory FROM trusted_tombstones WHERE memory IN {LIST} ORDER BY memory"
        return self._column(query, as_json_list(link.memories))

    def memories_with_tombstones(self) -> set[MemoryId]:
        """Return the memories that have a tombstone in any source, whether or not it is in force."""
        return set(self._column("SELECT memory FROM trusted_tombstones UNION SELECT memory FROM untrusted_tombstones"))

    def tombstones_missing_from(self, source: str) -> dict[MemoryId, str]:
        """Return the blob of a tombstone for each purged memory that has none in this source."""
        here = f"SELECT memory FROM trusted_tombstones WHERE source = {_SOURCE_NUMBER}"
        query = f"SELECT memory, min(blob) FROM trusted_tombstones WHERE memory NOT IN ({here}) GROUP BY memory"
        return dict(self._rows(query, source).fetchall())

    def is_purge_pending(self, source: str) -> bool:
        """Return whether a source lacks a tombstone, or still holds a purged record."""
        return bool(self.tombstones_missing_from(source) or self.purged_in(source))

    def policy(self) -> str | None:
        """Return the stamp of the trust policy under which the tombstones were judged, or None for a new index."""
        stamps = self._column("SELECT stamp FROM trust_policy")
        return stamps[0] if stamps else None

    # Health

    def rejected(self) -> dict[str, str]:
        """Return why each unreadable record was left out, unless another source has it whole."""
        query = "SELECT id, reason FROM rejected WHERE id NOT IN (SELECT id FROM records) ORDER BY id"
        return dict(self._rows(query).fetchall())

    def summary(self) -> list[list[Any]]:
        """Return what two indexes of the same records have in common, in whichever order they read them."""
        queries = (
            "SELECT id, memory, type, origin_key, wording_key, raw "
            "FROM records LEFT JOIN record_bytes ON number = record ORDER BY id",
            "SELECT id, path, form, symbol FROM locations JOIN records ON number = record "
            "ORDER BY id, path, form, symbol",
            "SELECT id, name FROM source_records "
            "JOIN records ON records.number = record JOIN sources ON sources.number = source ORDER BY id, name",
            "SELECT count(*) FROM search_terms_docsize",  # FTS5 keeps a row there for each version.
        )
        return [self._rows(query).fetchall() for query in queries]
