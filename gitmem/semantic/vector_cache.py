"""Disposable files of vectors. One that is damaged starts anew, and one that cannot be used only costs time.

They are apart from the index, so that rebuilding it does not mean running the model again.
"""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping

MEMORIES = "memories"
CODE = "code"

_SECONDS_TO_WAIT = 2
_LIST = "(SELECT value FROM json_each(?))"  # Its parameter is a JSON array.
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


class VectorCache:
    """One file of vectors, each under the hash of its text. `name` is MEMORIES or CODE."""

    def __init__(self, state_dir: str, name: str) -> None:
        self._path = os.path.join(state_dir, "cache", f"vectors-{name}.sqlite")

    def wipe(self) -> None:
        """Delete the file. A vector gives away much of its text, so erasing a memory must do this for MEMORIES."""
        for suffix in ("", "-journal"):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self._path + suffix)

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        """Let no failure of the file through, and delete the file if it is damaged."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                with contextlib.suppress(OSError):
                    self.wipe()

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection in a transaction, creating the file if need be."""
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        with contextlib.closing(sqlite3.connect(self._path, timeout=_SECONDS_TO_WAIT)) as db, db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT UNIQUE, model TEXT, vector BLOB)")
            yield db

    def get(self, model: str, keys: Collection[str]) -> dict[str, bytes]:
        """Return the vectors that a model has made for any of the keys."""
        query = f"SELECT key, vector FROM vectors WHERE model = ? AND key IN {_LIST}"
        with self._forgiving(), self._opened() as db:
            return dict(db.execute(query, (model, json.dumps(list(keys)))).fetchall())
        return {}

    def put(self, model: str, vectors: Mapping[str, bytes]) -> None:
        """Store vectors, in place of any that another model made for their keys."""
        rows = ((key, model, vector) for key, vector in vectors.items())
        with self._forgiving(), self._opened() as db:
            db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def trim(self, keys: Collection[str], spare: int) -> None:
        """Keep the vectors of these keys, and of the others only the `spare` newest."""
        others = f"SELECT rowid FROM vectors WHERE key NOT IN {_LIST} ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        with self._forgiving(), self._opened() as db:
            (count,) = db.execute("SELECT count(*) FROM vectors").fetchone()
            if count > len(keys) + spare:
                db.execute(f"DELETE FROM vectors WHERE rowid IN ({others})", (json.dumps(list(keys)), spare))
