"""Results that were costly to work out, each with a stamp of what it depended on."""

from __future__ import annotations

import contextlib
import sqlite3
from typing import Any

from gitmem.cache.database import Database
from gitmem.model.codec import digest, pack, unpack

_MAX_RESULTS = 300_000
_KEY_BYTES = 16


def key_of(*parts: object) -> str:
    """Return a short hash of some values, for use as a key or a stamp."""
    return digest(pack(parts), _KEY_BYTES)


class ResultCache:
    """A table of keys and values. A value is whatever msgpack can hold, and sequences come back as tuples."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._unsaved: dict[str, tuple[str, bytes]] = {}  # Each key's stamp and packed value.

    def get(self, key: str, stamp: str = "") -> Any:
        """Return the value that was put under this key with this stamp, or None."""
        query = "SELECT stamp, value FROM cached_results WHERE key = ?"
        found = self._unsaved.get(key) or self.database.connection.execute(query, (key,)).fetchone()
        if found is None:
            return None
        found_stamp, packed = found
        return unpack(packed) if found_stamp == stamp else None

    def put(self, key: str, value: object, stamp: str = "") -> None:
        """Set a key's value. Other processes see it only after `save`."""
        self._unsaved[key] = (stamp, pack(value))

    def save(self) -> None:
        """Write what was put, unless the cache is busy or cannot be written. The oldest results make room."""
        rows = [(key, stamp, packed) for key, (stamp, packed) in self._unsaved.items()]
        self._unsaved = {}
        if not rows:
            return
        drop_oldest = "DELETE FROM cached_results WHERE rowid <= (SELECT max(rowid) FROM cached_results) - ?"
        with contextlib.suppress(sqlite3.OperationalError), self.database.writing() as db:
            db.executemany("REPLACE INTO cached_results VALUES (?, ?, ?)", rows)
            db.execute(drop_oldest, (_MAX_RESULTS,))
