"""Opening the cache. It is rebuilt when missing, old or damaged, and kept in memory when it cannot be written."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator

# Raise this whenever the schema, or the meaning of anything derived, changes. Each version has its own file,
# so two installed releases do not undo each other's work.
VERSION = 6

# `places` repeats what ranking needs of a record, so that all that is known of a file is read from a few pages.
# `sites` has each version of the code that memories name just once. In both, the empty symbol stands for none.
_SCHEMA = """
CREATE TABLE sources (n INTEGER PRIMARY KEY, name TEXT UNIQUE, tree TEXT);
CREATE TABLE records (
    n INTEGER PRIMARY KEY, id TEXT UNIQUE, blob TEXT, memory TEXT, type TEXT, at TEXT, private INTEGER,
    work TEXT, kind TEXT, created TEXT, nonce TEXT, wording TEXT, gist TEXT, key TEXT, general INTEGER, pinned INTEGER
);
CREATE INDEX records_memory ON records (memory);
CREATE INDEX records_at ON records (at, created, nonce) WHERE work IS NOT NULL AND NOT private;
CREATE INDEX records_wording ON records (wording);
CREATE INDEX records_general ON records (memory) WHERE general OR pinned;
CREATE INDEX records_retired ON records (memory) WHERE type = 'retire';
CREATE INDEX records_kind ON records (kind, created);
CREATE TABLE bodies (record INTEGER PRIMARY KEY, raw BLOB);
CREATE TABLE held (source INTEGER, record INTEGER, PRIMARY KEY (source, record)) WITHOUT ROWID;
CREATE TABLE rejected (source INTEGER, id TEXT, reason TEXT, PRIMARY KEY (source, id)) WITHOUT ROWID;
CREATE TABLE erased (source INTEGER, memory TEXT, blob TEXT, raw BLOB, PRIMARY KEY (memory, source));
CREATE TABLE petitions (source INTEGER, memory TEXT, blob TEXT, raw BLOB, PRIMARY KEY (memory, source));
CREATE TABLE policy (stamp TEXT);
CREATE TABLE tally (records INTEGER);
INSERT INTO tally VALUES (0);
CREATE TABLE works (key TEXT PRIMARY KEY, record INTEGER, settled INTEGER) WITHOUT ROWID;
CREATE INDEX works_open ON works (key) WHERE NOT settled;
CREATE TABLE covers (work TEXT, record INTEGER, PRIMARY KEY (work, record)) WITHOUT ROWID;
CREATE TABLE links (end TEXT, record INTEGER, PRIMARY KEY (end, record)) WITHOUT ROWID;
CREATE TABLE places (
    path BLOB, symbol TEXT, form TEXT, n INTEGER, memory TEXT, kind TEXT, created TEXT, pinned INTEGER, gist TEXT,
    fingerprint TEXT, PRIMARY KEY (path, symbol, form, n)
) WITHOUT ROWID;
CREATE INDEX places_globs ON places (path) WHERE form = 'glob';
CREATE TABLE sites (symbol TEXT, path BLOB, blob TEXT, PRIMARY KEY (symbol, path, blob)) WITHOUT ROWID;
CREATE VIRTUAL TABLE words USING fts5 (text, place, content = '', tokenize = 'porter unicode61 remove_diacritics 2');
CREATE TABLE memo (key TEXT UNIQUE, stamp TEXT, value BLOB)
"""


class Database:
    def __init__(self, state_dir: str | None, wait: float) -> None:
        self._path = os.path.join(state_dir, "cache", f"index-{VERSION}.sqlite") if state_dir else ":memory:"
        self._wait = wait
        self._connect()

    def _connect(self) -> None:
        try:
            self.connection = self._open(self._path)
        except (sqlite3.Error, OSError) as error:
            self.recover(error)

    def recover(self, error: Exception) -> None:
        """Start again after a failure: from an empty file if this one is damaged, else in memory."""
        with contextlib.suppress(AttributeError):
            self.connection.close()
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_IOERR_SHORT_READ")):
            with contextlib.suppress(sqlite3.Error, OSError):
                self.delete()
                self.connection = self._open(self._path)
                return
        self.connection = self._open(":memory:")

    @property
    def on_disk(self) -> bool:
        return bool(self.connection.execute("PRAGMA database_list").fetchone()[2])

    def intact(self) -> bool:
        return self.connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

    def wipe(self) -> bool:
        """Start again from nothing, in every cache file: deleted rows and vectors would still give text away.

        Returns whether all of them went.
        """
        self.connection.close()
        paths: list[str] = []
        with contextlib.suppress(OSError):
            paths = [entry.path for entry in os.scandir(os.path.dirname(self._path))]
        # The index goes last: until then it tells the next command that a wipe is due.
        for path in sorted(paths, key=lambda path: path.startswith(self._path)):
            with contextlib.suppress(OSError):
                os.unlink(path)
        wiped = not any(map(os.path.isfile, paths))
        if os.path.isfile(self._path):  # It may still hold erased text, which must not find its way into a note.
            self.connection = self._open(":memory:")
        else:
            self._connect()
        return wiped

    def delete(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self._path + suffix)

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, so that no reader sees half an update."""
        with _transaction(self.connection):
            yield self.connection

    def _open(self, path: str) -> sqlite3.Connection:
        if folder := os.path.dirname(path):
            os.makedirs(folder, exist_ok=True)
        connection = sqlite3.connect(path, timeout=self._wait, isolation_level=None)
        try:
            if not connection.execute("PRAGMA user_version").fetchone()[0]:
                self._create(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            connection.close()
            raise
        return connection

    def _create(self, connection: sqlite3.Connection) -> None:
        # SQLite does not wait for its lock when changing the journal mode.
        for _ in range(100):
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise
                time.sleep(0.01)
        with _transaction(connection):
            if not connection.execute("PRAGMA user_version").fetchone()[0]:
                for statement in _SCHEMA.split(";"):
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {VERSION}")


@contextlib.contextmanager
def _transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield
