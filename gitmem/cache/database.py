"""Opening the cache. It is rebuilt when missing, old or damaged, and kept in memory when it cannot be written."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator

from gitmem.cache.schema import STATEMENTS, VERSION

_IN_MEMORY = ":memory:"
_INDEX_PREFIX = "index-"  # Every release names its index like this.
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_IOERR_SHORT_READ")
_JOURNAL_TRIES = 100
_SECONDS_BETWEEN_TRIES = 0.01


class Database:
    """The connection to the cache. `wait` is how many seconds to wait for another writer.

    Without a `state_dir` it is in memory. `connection` is replaced by `recover` and `wipe`, so do not keep it.
    """

    def __init__(self, state_dir: str | None, wait: float) -> None:
        self._path = _IN_MEMORY
        if state_dir:
            self._path = os.path.join(state_dir, "cache", f"{_INDEX_PREFIX}{VERSION}.sqlite")
        self._wait = wait
        self.connection = self._connect()

    @property
    def on_disk(self) -> bool:
        _, _, file_name = self.connection.execute("PRAGMA database_list").fetchone()
        return bool(file_name)

    def intact(self) -> bool:
        """Return whether SQLite finds its file undamaged."""
        return self.connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Run one transaction, so that no reader sees half an update."""
        with _transaction(self.connection):
            yield self.connection

    def recover(self, error: Exception) -> None:
        """Start again after a failure: from an empty file if this one is damaged, else in memory."""
        self.connection.close()
        self.connection = self._open_after(error)

    # Removing purged text

    def wipe(self) -> bool:
        """Delete every file of the cache and start again. Return whether all of them went.

        Deleted rows would still give purged text away, and so would vectors and the indexes of other releases.
        """
        self.connection.close()
        paths = self._cache_files()
        _delete_if_possible(paths)
        wiped = not any(map(os.path.isfile, paths))
        if os.path.isfile(self._path):  # It may still hold purged text, which must not find its way into a note.
            self.connection = self._open(_IN_MEMORY)
        else:
            self.connection = self._connect()
        return wiped

    def wipe_other_releases(self) -> None:
        """If another release has an index here, delete every file of the cache but our own index.

        That release may have cached a purged memory that our index never held, and may never run again.
        If it does run, it builds its index anew.
        """
        others = [path for path in self._cache_files() if not self._is_own_index(path)]
        if any(map(_is_index, others)):
            _delete_if_possible(others)

    def tombstones_of_first_release(self) -> list[bytes]:
        """Return the tombstones that the first release's index holds, if there is one."""
        found = []
        for path in self._cache_files():
            if _is_index(path) and path.endswith(".sqlite") and not self._is_own_index(path):
                with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(path)) as other:
                    found += [raw for (raw,) in other.execute("SELECT raw FROM erased WHERE raw IS NOT NULL")]
        return found

    def _cache_files(self) -> list[str]:
        """Return the files in the cache's folder, in the order in which to delete them.

        Indexes come last, and ours last of all: for as long as one is there, the next command sees that a wipe is due.
        """
        try:
            paths = [file.path for file in os.scandir(os.path.dirname(self._path))]
        except OSError:
            return []
        return sorted(paths, key=lambda path: (_is_index(path), self._is_own_index(path)))

    def _is_own_index(self, path: str) -> bool:
        return path.startswith(self._path)  # SQLite keeps two more files beside it.

    # Opening

    def _connect(self) -> sqlite3.Connection:
        try:
            return self._open(self._path)
        except (sqlite3.Error, OSError) as error:
            return self._open_after(error)

    def _open_after(self, error: Exception) -> sqlite3.Connection:
        """Return a connection to a new file if the error shows damage and that works, else to a database in memory."""
        if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
            with contextlib.suppress(sqlite3.Error, OSError):
                self._delete_own_index()
                return self._open(self._path)
        return self._open(_IN_MEMORY)

    def _delete_own_index(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self._path + suffix)

    def _open(self, path: str) -> sqlite3.Connection:
        if path != _IN_MEMORY:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        connection = sqlite3.connect(path, timeout=self._wait, isolation_level=None)
        try:
            if not _has_tables(connection):
                _create_tables(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            connection.close()
            raise
        return connection


def _is_index(path: str) -> bool:
    return os.path.basename(path).startswith(_INDEX_PREFIX)


def _delete_if_possible(paths: Iterable[str]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            os.unlink(path)


def _has_tables(connection: sqlite3.Connection) -> bool:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    return bool(version)


def _create_tables(connection: sqlite3.Connection) -> None:
    _use_write_ahead_log(connection)
    with _transaction(connection):
        if _has_tables(connection):  # Another process was quicker.
            return
        for statement in STATEMENTS:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {VERSION}")


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """Let readers go on while another process writes. SQLite does not wait for its lock when making this change."""
    for _ in range(_JOURNAL_TRIES):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
            time.sleep(_SECONDS_BETWEEN_TRIES)


@contextlib.contextmanager
def _transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield
