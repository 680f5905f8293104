"""Sessions are found and read wherever a client has put them."""

import importlib
import json
import sqlite3
import sys
from contextlib import closing

import pytest

from gitmem import InvalidInputError
from gitmem.learn.transcripts import finding, reading

SAID = "Always use uv"


def turns(source, root):
    return reading.read(str(source), str(root), pytest.fail).turns


@pytest.mark.parametrize("folder", ["sessions/2026/01/02", "archived_sessions"])
@pytest.mark.parametrize("ending", ["", ".zst"])
def test_a_codex_session_is_followed_when_it_is_archived_or_compressed(tmp_path, monkeypatch, folder, ending):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    rows = [
        {"type": "session_meta", "payload": {"cwd": str(tmp_path)}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": SAID}},
    ]
    data = "\n".join(map(json.dumps, rows)).encode()
    if ending:
        zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
        data = zstd.compress(data)
    file = tmp_path / folder / f"rollout-1.jsonl{ending}"
    file.parent.mkdir(parents=True)
    file.write_bytes(data)
    assert finding.latest(str(tmp_path)) == str(file)
    assert [turn.text for turn in turns(tmp_path / "sessions/2026/01/02/rollout-1.jsonl", tmp_path)] == [SAID]
    if ending:
        file.write_bytes(data[:-9])
        with pytest.raises(InvalidInputError, match="cannot be read"):
            turns(file, tmp_path)


def test_opencode_2_is_read_beside_the_tables_that_version_1_left(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCODE_DB", str(tmp_path / "opencode.db"))
    state = {"input": {"command": "make"}, "content": [{"type": "text", "text": "No rule"}], "metadata": {"exit": 2}}
    messages = {
        "user": {"text": f'"{SAID}"'},  # As `opencode run` stores it.
        "system": {"text": "Never mind"},
        "assistant": {"content": [{"type": "tool", "name": "shell", "state": state}]},
    }
    with closing(sqlite3.connect(tmp_path / "opencode.db")) as database, database:
        for updated, table in enumerate(("session", "session_v2")):
            database.execute(f"CREATE TABLE {table} (id, parent_id, directory, time_updated)")
            database.execute(f"INSERT INTO {table} VALUES (?, NULL, ?, ?)", (f"ses_{updated}", str(tmp_path), updated))
        database.execute("CREATE TABLE session_message (session_id, type, seq, data)")
        for number, (kind, message) in enumerate(messages.items()):
            data = json.dumps({"time": {"created": 1}, **message})
            database.execute("INSERT INTO session_message VALUES ('ses_1', ?, ?, ?)", (kind, number, data))
    assert finding.latest(str(tmp_path)) == "opencode:ses_1"
    assert [(turn.role, turn.text, turn.failed) for turn in turns("opencode:ses_1", tmp_path)] == [
        ("user", SAID, False),
        ("command", "No rule", True),
    ]
