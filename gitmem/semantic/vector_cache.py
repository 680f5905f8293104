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

_WAIT = 2
_LIST = "(SELECT value FROM json_each(?))"
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


class VectorCache:
    def __init__(self, state_dir: str, name: str) -> None:
        self._path = os.path.join(state_dir, "cache", f"vectors-{name}.sqlite")

    def wipe(self) -> None:
        """A vector gives away much of its text, so erasing a memory must wipe the shelf of memories."""
        for suffix in ("", "-journal"):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self._path + suffix)

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                with contextlib.suppress(OSError):
                    self.wipe()

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        with contextlib.closing(sqlite3.connect(self._path, timeout=_WAIT)) as db, db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT UNIQUE, model TEXT, vector BLOB)")
            yield db

    def get(self, model: str, keys: Collection[str]) -> dict[str, bytes]:
        query = f"SELECT key, vector FROM vectors WHERE model = ? AND key IN {_LIST}"
        with self._forgiving(), self._opened() as db:
            return dict(db.execute(query, (model, json.dumps(list(keys)))).fetchall())
        return {}

    def put(self, model: str, vectors: Mapping[str, bytes]) -> None:
        with self._forgiving(), self._opened() as db:
            db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", ((key, model, v) for key, v in vectors.items()))

    def trim(self, keys: Collection[str], spare: int) -> None:
        """Keep the vectors of these keys, and of the others only the `spare` newest."""
        others = f"SELECT rowid FROM vectors WHERE key NOT IN {_LIST} ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        with self._forgiving(), self._opened() as db:
            if db.execute("SELECT count(*) FROM vectors").fetchone()[0] > len(keys) + spare:
                db.execute(f"DELETE FROM vectors WHERE rowid IN ({others})", (json.dumps(list(keys)), spare))
