"""OpenCode. Its hooks are JavaScript, so setup installs `opencode.js`, which passes its events on to ours."""

import contextlib
import json
import os
from collections.abc import Iterator
from functools import partial

from gitmem.clients.rows import Row, at, first_string, objects, parsed, prose, string
from gitmem.clients.settings import SERVER_NAME, Edit, JsonEdit, OwnFile, existing_or
from gitmem.clients.spec import ClientSetup, ClientSpec, Headless, Hooks, NewerHeadless, RuleFile, Rules, standard_reply
from gitmem.clients.transcripts import FoundSession, JsonFormat, Recorder, Transcripts, configured_path
from gitmem.errors import GitmemError, InvalidInputError, NotFoundError

_PARTS_OF_SESSION = """
    SELECT message.data AS info, part.data AS part FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ?1 AND length(part.data) <= ?2 AND length(message.data) <= ?2
    ORDER BY message.rowid, part.rowid
"""
_MESSAGES_OF_SESSION = "SELECT type, data FROM session_message WHERE session_id = ? AND length(data) <= ? ORDER BY seq"
# Unlike other clients, it runs tools even when nobody is there to approve them. Version 2 ignores the variable.
_NO_TOOLS_FILE = json.dumps({"permission": {"*": "deny"}})
_NO_TOOLS = json.dumps({"*": "deny", "edit": "deny", "bash": "deny", "webfetch": "deny"})


def _edits(root: str) -> list[Edit]:
    with open(os.path.join(os.path.dirname(__file__), "opencode.js"), encoding="utf-8") as file:
        plugin = file.read()
    settings = JsonEdit(
        existing_or(root, "opencode.jsonc", "opencode.json"),
        {("mcp", SERVER_NAME): {"type": "local", "command": ["git", "mem", "mcp"]}},
        seed={"$schema": "https://opencode.ai/config.json"},  # OpenCode writes this into any settings that lack it.
    )
    return [OwnFile(".opencode/plugins/gitmem.js", plugin), settings]


# Transcripts: messages as it exports them or as they lie in its database.
# Those of version 1 are made of parts. Version 2 has tables of its own, beside which the old ones may still lie.


def _find(root: str) -> list[FoundSession]:
    """Return the sessions that are not a subagent's, or none if the database cannot be read."""
    try:
        rows = (row for table in _session_tables() for row in _query(f"SELECT * FROM {table} WHERE parent_id IS NULL"))
        return [_found_session(row) for row in rows]
    except GitmemError:
        return []


def _session_tables() -> list[str]:
    return [row["name"] for row in _query("SELECT name FROM sqlite_master WHERE name IN ('session', 'session_v2')")]


def _found_session(row: Row) -> FoundSession:
    milliseconds = row.get("time_updated")
    updated = milliseconds / 1000 if isinstance(milliseconds, int) else 0
    return FoundSession(f"opencode:{string(row, 'id')}", partial(string, row, "directory"), updated)


def _stored(session: str, max_characters: int) -> Iterator[Row]:
    """Yield a session's rows in the exported form. Those of version 1 have one part each."""
    found = {
        table: string(row, "directory")
        for table in _session_tables()
        for row in _query(f"SELECT * FROM {table} WHERE id = ?", session)
    }
    if not found:
        raise NotFoundError(f"OpenCode has no session {session!r}", hint="List them with: opencode session list")
    if "session_v2" not in found:
        for row in _query(_PARTS_OF_SESSION, session, max_characters):
            yield {"info": parsed(string(row, "info")), "parts": [parsed(string(row, "part"))]}
        return
    for row in _query(_MESSAGES_OF_SESSION, session, max_characters):
        message = parsed(string(row, "data"))
        if isinstance(message, dict):
            yield {**message, "type": row["type"], "directory": found["session_v2"]}


def _query(statement: str, *values: object) -> Iterator[Row]:
    """Yield the rows of a query on its database, which is opened read-only. Without a database there are none."""
    import sqlite3
    from pathlib import Path

    data_home = configured_path("XDG_DATA_HOME", "~/.local/share")
    path = Path(data_home, "opencode", os.environ.get("OPENCODE_DB") or "opencode.db").absolute()
    if not os.path.isfile(path):
        return
    try:
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            yield from map(dict, database.execute(statement, values))
    except sqlite3.Error as error:  # Left alone, it would be taken for damage to our own cache.
        raise InvalidInputError(
            f"{path} cannot be read: {error}", hint="Give the output of: opencode export SESSION_ID"
        ) from None


def _recognises(row: Row) -> bool:
    if "parts" in row:
        return bool(string(row, "info", "role"))
    return string(row, "type") in ("user", "assistant") and at(row, "time", "created") is not None


def _read(rows: Iterator[Row], recorder: Recorder) -> None:
    for row in rows:
        if at(row, "info", "summary") is True:  # On a user's message it is an object, and means something else.
            continue
        recorder.enter(string(row, "info", "path", "cwd") or string(row, "directory"))
        role = string(row, "info", "role") or string(row, "type")
        if role == "user":
            recorder.say(role, _as_typed(string(row, "text")))
        for part in [*objects(row, "parts"), *objects(row, "content")]:
            if part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored"):
                recorder.say(role, _as_typed(string(part, "text")))
            elif part.get("type") == "tool":
                _read_tool(part, recorder)


def _as_typed(message: str) -> str:
    """Return a message without the quotes that `opencode run` puts around its argument. They would mark it pasted."""
    is_wrapped = len(message) > 1 and message[0] == message[-1] == '"' and '"' not in message[1:-1].replace('\\"', "")
    return message[1:-1].replace('\\"', '"') if is_wrapped else message


def _read_tool(part: Row, recorder: Recorder) -> None:
    key = object()
    state = part.get("state")
    recorder.call(key, first_string(part, "tool", "name"), at(state, "input"))
    failed = at(state, "status") == "error" or bool(at(state, "metadata", "exit"))
    output = first_string(state, "output", "error") or prose(at(state, "content")) or string(state, "error", "message")
    recorder.result(key, output, failed=failed)


SPEC = ClientSpec(
    setup=ClientSetup(signs=(".opencode", "opencode.json", "opencode.jsonc"), programs=("opencode",), edits=_edits),
    hooks=Hooks(go_on=standard_reply, deny=standard_reply),
    rules=Rules(
        files=(
            RuleFile("AGENTS.md", "nested"),
            RuleFile("CLAUDE.md", "nested", hidden_by="AGENTS.md", doubtful=True),
        ),
        mcp_name="opencode",
    ),
    transcripts=Transcripts(find=_find, format=JsonFormat(_recognises, _read), stored=_stored),
    headless=Headless(
        ("opencode", "run", "--pure"),
        env={"OPENCODE_PERMISSION": _NO_TOOLS},
        newer=NewerHeadless("--pure", "--standalone", {"opencode.json": _NO_TOOLS_FILE}),
    ),
)
