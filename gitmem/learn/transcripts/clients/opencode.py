"""OpenCode: messages made of parts, as it exports them or as they lie in its database."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.learn.transcripts.recorder import Recorder
from gitmem.learn.transcripts.shapes import Row, at, first, objects, parsed, string
from gitmem.learn.transcripts.stream import MAX_RECORD

PREFIX = "opencode:"

_PARTS = """
    SELECT message.data AS info, part.data AS part FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ?1 AND length(part.data) <= ?2 AND length(message.data) <= ?2
    ORDER BY message.rowid, part.rowid
"""


def recognises(row: Row) -> bool:
    return "parts" in row and bool(string(row, "info", "role"))


def read(rows: Iterator[Row], recorder: Recorder) -> None:
    for row in rows:
        if at(row, "info", "summary") is True:  # On a user's message it is an object, and means something else.
            continue
        recorder.enter(string(row, "info", "path", "cwd"))
        for part in objects(row, "parts"):
            if part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored"):
                recorder.say(string(row, "info", "role"), string(part, "text"))
            elif part.get("type") == "tool":
                key, state = object(), part.get("state")
                recorder.call(key, string(part, "tool"), at(state, "input"))
                failed = at(state, "status") == "error" or bool(at(state, "metadata", "exit"))
                recorder.result(key, first(state, "output", "error"), failed=failed)


def stored(session: str) -> Iterator[Row]:
    """A session's rows as `read` takes them, with one part in each."""
    if not list(_query("SELECT id FROM session WHERE id = ?", session)):
        raise NotFoundError(f"OpenCode has no session {session!r}", hint="List them with: opencode session list")
    for row in _query(_PARTS, session, MAX_RECORD):
        yield {"info": parsed(string(row, "info")), "parts": [parsed(string(row, "part"))]}


def sessions() -> Iterator[tuple[float, str, str]]:
    """The time, source and folder of each session that is not a subagent's."""
    for row in _query("SELECT * FROM session WHERE parent_id IS NULL"):
        updated = row.get("time_updated")
        yield updated / 1000 if isinstance(updated, int) else 0, PREFIX + string(row, "id"), string(row, "directory")


def _query(statement: str, *values: object) -> Iterator[Row]:
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    path = Path(data, "opencode", os.environ.get("OPENCODE_DB") or "opencode.db").absolute()
    if not os.path.isfile(path):
        return
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            yield from map(dict, database.execute(statement, values))
    except sqlite3.Error as error:  # Left alone, it would be taken for damage to our own cache.
        raise InvalidInputError(
            f"{path} cannot be read: {error}", hint="Give the output of: opencode export SESSION_ID"
        ) from None
