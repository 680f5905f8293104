"""A copy of the local ref's records that no git command touches.

A forced fetch or `git filter-repo` can replace every ref, and `git gc` then drops the objects. `sync/restore.py`
fills this copy and restores from it. Whoever changes it holds the store lock.
"""

from __future__ import annotations

import contextlib
import errno
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from gitmem.model.records import MemoryId
from gitmem.store import layout
from gitmem.store.layout import MemoryFile

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_SET_UP = """
    PRAGMA secure_delete = ON;
    BEGIN;
    CREATE TABLE IF NOT EXISTS files (path TEXT UNIQUE, memory TEXT, raw BLOB);
    CREATE TABLE IF NOT EXISTS covered (tree TEXT);
    COMMIT;
"""
_LIST = "(SELECT value FROM json_each(?))"
_IS_TOMBSTONE = f"path GLOB '{layout.TOMBSTONES}*'"  # With a fixed start, SQLite searches the index.
_PURGED = f"SELECT memory FROM files WHERE {_IS_TOMBSTONE}"


class Backup:
    """The backup of one clone. It is opened at its first use, and reports every failure as an OSError."""

    def __init__(self, state_dir: str) -> None:
        self.path = os.path.join(state_dir, "backup.sqlite")
        self._connection: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def stamp(self) -> int | None:
        """Return a number that changes whenever the backup does, or None if there is no backup. It opens nothing."""
        try:
            return os.stat(self.path).st_mtime_ns
        except OSError:
            return None

    # Reading

    def tree(self) -> str | None:
        """Return the last memory tree that held all that the backup held, and nothing more."""
        rows = self._rows("SELECT tree FROM covered")
        return rows[0][0] if rows else None

    def files(self) -> list[MemoryFile]:
        return list(map(MemoryFile._make, self._rows("SELECT path, memory, raw FROM files")))

    def memories_at(self, paths: Iterable[str] | None) -> dict[str, MemoryId | None]:
        """Return those of the paths that the backup has, each with its memory. None stands for every record."""
        if paths is None:
            return dict(self._rows(f"SELECT path, memory FROM files WHERE NOT ({_IS_TOMBSTONE})"))
        query = f"SELECT path, memory FROM files WHERE path IN {_LIST}"
        return dict(self._rows(query, json.dumps(list(paths))))

    def purged(self) -> set[MemoryId]:
        """Return the memories whose tombstones the backup has."""
        return {memory for (memory,) in self._rows(_PURGED)}

    def _rows(self, query: str, *values: str) -> list[Any]:
        with self._transaction() as db:
            return db.execute(query, values).fetchall()

    # Writing

    def add(self, files: Sequence[MemoryFile], tree: str | None = None) -> None:
        """Keep files, and erase what any tombstone bars. With `tree`, note that the backup now covers that tree."""
        purged = self.purged()
        newly_purged = {file.memory for file in files if file.is_tombstone} - purged
        barred = purged | newly_purged
        rows = [file for file in files if file.is_tombstone or file.memory not in barred]
        with self._transaction() as db:
            db.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", rows)
            if newly_purged:
                # The whole table is written anew, as SQLite leaves stray copies of rows that it has moved in a page.
                db.execute(f"DELETE FROM files WHERE memory IN ({_PURGED}) AND NOT ({_IS_TOMBSTONE})")
                remaining = db.execute("SELECT * FROM files").fetchall()
                db.execute("DELETE FROM files")
                db.executemany("INSERT INTO files VALUES (?, ?, ?)", remaining)
            if tree:
                db.execute("REPLACE INTO covered (rowid, tree) VALUES (1, ?)", (tree,))

    def remove(self, paths: Iterable[str]) -> None:
        self._rows(f"DELETE FROM files WHERE path IN {_LIST}", json.dumps(list(paths)))

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """Run statements that reach the disk together. A damaged file is deleted, to be filled again from the ref."""
        try:
            if self._connection is None:
                self._connection = sqlite3.connect(self.path)
                self._connection.executescript(_SET_UP)
            with self._connection:
                yield self._connection
        except sqlite3.Error as error:
            self.close()
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                os.unlink(self.path)
            raise OSError(errno.EIO, str(error), self.path) from error
