"""Answers that were costly to work out, each with a stamp of what it depended on."""

from __future__ import annotations

import contextlib
import sqlite3
from typing import Any

from gitmem.cache.database import Database
from gitmem.model.codec import digest, pack, unpack

_KEPT = 300_000


def key_of(*parts: object) -> str:
    return digest(pack(parts), 16)


class ResultCache:
    """Values are what msgpack can hold; sequences come back as tuples."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved: dict[str, tuple[str, bytes]] = {}

    def get(self, key: str, stamp: str = "") -> Any:
        """The value, or None when there is none with this stamp."""
        query = "SELECT stamp, value FROM memo WHERE key = ?"
        row = self._unsaved.get(key) or self._database.connection.execute(query, (key,)).fetchone()
        return unpack(row[1]) if row and row[0] == stamp else None

    def put(self, key: str, value: object, stamp: str = "") -> None:
        self._unsaved[key] = (stamp, pack(value))

    def save(self) -> None:
        """Keep what was learned, if the cache takes it; the oldest answers make room."""
        unsaved, self._unsaved = self._unsaved, {}
        if not unsaved:
            return
        with contextlib.suppress(sqlite3.OperationalError), self._database.writing() as db:
            db.executemany("REPLACE INTO memo VALUES (?, ?, ?)", ((key, *row) for key, row in unsaved.items()))
            db.execute("DELETE FROM memo WHERE rowid <= (SELECT max(rowid) FROM memo) - ?", (_KEPT,))
