import copy
import hashlib
import io
import json
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.learn.transcripts import recorder, stream
from gitmem.learn.transcripts.finding import latest
from gitmem.learn.transcripts.reading import read
from gitmem.learn.transcripts.turns import Turn
from tests.support.transcripts import (
    ASK,
    BLOCK,
    FULL,
    REPLY,
    ROOT,
    SAMPLES,
    TALK,
    claude,
    claude_row,
    codex,
    copilot,
    cursor,
    gemini,
    jsonl,
    opencode,
    windsurf,
)


def load(content, warn=pytest.fail):
    Path("session").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read("session", ROOT, warn)


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_gives_the_conversation_and_nothing_injected(name, monkeypatch):
    text, turns = SAMPLES[name]
    for chunk in (101, 100_000):
        monkeypatch.setattr(stream, "_CHUNK", chunk)
        for encoding, newline in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\r")):
            assert load(text.replace("\n", newline).encode(encoding)) == (name.partition("-")[0], turns)


def test_cut_off_ends_are_tolerated():
    text, warnings = jsonl(claude()), []
    assert load(f'{text}{{"type": "user", "mess').turns == FULL
    assert load(text[20:], warnings.append).turns == FULL
    assert load(SAMPLES["opencode"][0][:-30], warnings.append).turns == TALK[:1]
    assert ["not valid JSON" in warnings[0], "cut off" in warnings[1]] == [True, True]


@pytest.mark.parametrize(
    "text",
    [
        f"{ASK}\n{BLOCK}",
        f"{BLOCK}\n3 more left out.\n{ASK}",
        f"- [0a1b2c3d] fact\n  > INJECTED\n{ASK}",
        f"{ASK}<gitmem-context>\nINJECTED and cut off",
        f"{ASK}\n--- Content from referenced files ---\nINJECTED",
        f"System: INJECTED\n**User:** {ASK}",
        f"\x1b[32m{BLOCK}\x1b[0mUser: {ASK}".replace(" ", "\xa0"),
        f"```json\n{json.dumps([{'role': 'user', 'content': ASK}], indent=2)}\n```",
        f"// Saved by hand\n{json.dumps({'messages': [{'type': 'user', 'content': ASK}]})}",
        f"## Human\n\n{ASK}",
        f"[10:02] user: {ASK}",
    ],
)
def test_only_the_users_own_words_are_left(text):
    assert load(text).turns == TALK[:1]


def test_every_session_of_an_aider_history_is_read_and_the_models_headings_are_its_own():
    text = "".join(f"# aider chat started at {day}\n\n#### {ASK}  \n\n#### {REPLY}\n\n" for day in (1, 2))
    assert load(text).turns == [TALK[0], Turn("assistant", f"#### {REPLY}")] * 2


@pytest.mark.parametrize(
    "label", ["_****_", f"_**Agent (model {'long-name-' * 6}, mode Agent)**_", "## \U0001f916 Assistant"]
)
def test_an_exported_chat_has_the_agents_words_as_the_agents(label):
    assert load(f"Exported chat\n\n_**User**_\n\n{ASK}\n\n{label}\n\n{REPLY}\n").turns == TALK


@pytest.mark.parametrize(
    ("text", "form"),
    [
        (f"> {ASK}\n\n\u23fa {REPLY}\n  Never use floats.", "an agent's screen"),
        (f"User: {ASK}\n\nRobo: Sure.\n\nNever use floats.", "where the user stops"),
        (f"<!DOCTYPE html>\n<p>{ASK}</p>", "a web page"),
    ],
)
def test_text_whose_speakers_cannot_be_told_apart_is_refused(text, form):
    with pytest.raises(InvalidInputError, match=f"session cannot be learned from: .*{form}"):
        load(text)


def test_words_that_only_look_like_labels_or_tags_stay():
    text = "User accounts are never deleted.\nStrip `<system-reminder>` first.\n  model: small"
    assert load(text).turns == [Turn("user", text)]


def test_the_reason_for_refusing_a_tool_is_the_users():
    said = f"The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n{ASK}"
    call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "rm -r build"}}
    result = {"type": "tool_result", "tool_use_id": "c", "content": said, "is_error": True}
    assert load(jsonl([claude_row("assistant", [call]), claude_row("user", [result])])).turns == TALK[:1]


@pytest.mark.parametrize(
    ("cwd", "path", "expected"),
    [
        (f"{ROOT}/src", "pay.py", ["src/pay.py"]),
        ("/other/clone", "/other/clone/src/pay.py", ["src/pay.py"]),
        ("C:\\work", "C:\\work\\src\\pay.py", ["src/pay.py"]),
        (ROOT, "/elsewhere/pay.py", []),
    ],
)
def test_paths_are_relative_to_the_root(cwd, path, expected):
    call = {"type": "tool_use", "name": "Read", "input": {"file_path": path}}
    assert [turn.paths[0] for turn in load(jsonl([claude_row("assistant", [call], cwd=cwd)])).turns] == expected


def spoiled(value):
    """Every copy of a JSON value in which one part has another type."""
    yield from (None, 7, "\ud800\0", [[]], {"text": {}})
    if not isinstance(value, dict | list):
        return
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        for part in spoiled(value[key]):
            changed = copy.copy(value)
            changed[key] = part
            yield changed


@pytest.mark.parametrize("rows", [claude, codex, gemini, copilot, opencode, cursor, windsurf])
def test_odd_shapes_are_passed_over(rows):
    odd = [json.dumps(changed) for row in rows() for changed in spoiled(row)]
    turns = load(jsonl(rows()) + "\n".join(["[" * 100_000, *odd]), lambda message: None).turns
    assert REPLY.encode() in [turn.text.encode() for turn in turns]


def test_limits(monkeypatch):
    monkeypatch.setattr(stream, "MAX_RECORD", 1_000)
    monkeypatch.setattr(recorder, "MAX_TURNS", 2)
    warnings = []
    rows = [claude_row("user", text) for text in ("one", "two", "three", "x" * 2_000, "four")]
    assert [turn.text for turn in load(jsonl(rows), warnings.append).turns] == ["three", "four"]
    assert len(warnings) == 2
    os.truncate("session", stream.MAX_BYTES + 1)
    with pytest.raises(InvalidInputError, match="1 GB"):
        read("session", ROOT, pytest.fail)


def test_standard_input_and_what_is_no_transcript(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(jsonl(codex()).encode())))
    assert read("-", ROOT, pytest.fail).turns == FULL
    for missing in ("absent.jsonl", "opencode:absent"):
        with pytest.raises(NotFoundError):
            read(missing, ROOT, pytest.fail)
    with pytest.raises(InvalidInputError, match="cannot be read"):
        read(".", ROOT, pytest.fail)
    with pytest.raises(InvalidInputError, match="not text"):
        load(b"\x28\xb5\x2f\xfd\0\0\0")


@pytest.fixture
def root(tmp_path):
    for folder in ("app/.git", "app/src", "app/nested/.git", "app-two/.git"):
        (tmp_path / folder).mkdir(parents=True)
    return tmp_path / "app"


def save(name, content, time=1):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    os.utime(path, (time, time))
    return str(path)


def test_latest_is_the_newest_of_this_worktree(root, monkeypatch):
    assert latest(str(root)) is None
    monkeypatch.setenv("CODEX_HOME", str(Path.home() / "moved"))
    storage = ".config/Code/User/workspaceStorage/1"
    save(f"{storage}/workspace.json", json.dumps({"folder": root.as_uri()}))
    save(".gemini/tmp/app/.project_root", str(root))

    def places(folder):
        slug, row = re.sub("[^A-Za-z0-9]", "-", str(folder)), json.dumps({"cwd": str(folder), "path": f"{folder}/a"})
        yield f".claude/projects/{slug}/a.jsonl", row
        yield f"moved/sessions/2026/01/01/rollout-{slug}.jsonl", row
        yield f".copilot/session-state/{slug}/events.jsonl", row
        yield f".cursor/projects/{re.sub('-+', '-', slug)[1:]}/agent-transcripts/a/a.jsonl", "{}"
        yield f".windsurf/transcripts/{slug}.jsonl", row

    for name, content in (*places(root / "nested"), *places(f"{root}-two")):
        save(name, content, 1_000)
    save("moved/sessions/2026/01/01/rollout-b.jsonl", json.dumps({"cwd": str(root), "source": {"subagent": 1}}), 1_000)
    others = [
        f"{storage}/GitHub.copilot-chat/transcripts/a.jsonl",
        ".gemini/tmp/app/chats/session-a.jsonl",
        f".gemini/tmp/{hashlib.sha256(bytes(root)).hexdigest()}/chats/session-a.json",
        root / ".aider.chat.history.md",
    ]
    for time, (name, content) in enumerate([*places(root), *places(root / "src"), *((n, "{}") for n in others)]):
        assert save(name, content, time) == latest(str(root))


def test_opencode_database(root):
    path = save(".local/share/opencode/opencode.db", "")
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            "CREATE TABLE session (id, directory, parent_id, time_updated);"
            "CREATE TABLE message (id, session_id, data); CREATE TABLE part (id, message_id, data)"
        )
        sessions = [("s", str(root), None, 1), ("child", str(root), "s", 2), ("far", "/", None, 3)]
        database.executemany("INSERT INTO session VALUES (?, ?, ?, ?)", sessions)
        for n, row in enumerate(opencode()):
            database.execute("INSERT INTO message VALUES (?, 's', ?)", (n, json.dumps(row["info"])))
            database.executemany("INSERT INTO part VALUES (0, ?, ?)", [(n, json.dumps(p)) for p in row["parts"]])
    assert latest(str(root)) == "opencode:s"
    assert read("opencode:s", ROOT, pytest.fail) == ("opencode", FULL)
    Path(path).write_text("Not a database, though it has the name of one.")
    assert latest(str(root)) is None
    with pytest.raises(InvalidInputError, match="cannot be read"):
        read("opencode:s", ROOT, pytest.fail)
