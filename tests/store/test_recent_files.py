"""The log of the files that agents lately read or edited."""

import time

from gitmem.store.recent_files import note, recent
from tests.support.hooks import fire


def test_the_newest_come_first_and_each_only_once(tmp_path):
    note(str(tmp_path), ["a.py", "odd\nname\udcff.py"])
    note(str(tmp_path), ["a.py"])
    assert recent(str(tmp_path)) == ["a.py", "odd\nname\udcff.py"]


def test_files_are_forgotten_after_an_hour(tmp_path, monkeypatch):
    note(str(tmp_path), ["a.py"])
    later = time.time() + 3_700
    monkeypatch.setattr(time, "time", lambda: later)
    note(str(tmp_path), ["b.py"])
    assert recent(str(tmp_path)) == ["b.py"]


def test_the_log_stays_small(tmp_path):
    for number in range(2_000):
        note(str(tmp_path), [f"src/module_{number}.py"])
    assert recent(str(tmp_path)) == [f"src/module_{number}.py" for number in range(1_999, 1_979, -1)]
    assert (tmp_path / "gitmem-recent").stat().st_size < 40_000


def test_a_damaged_or_unwritable_log_is_no_error(tmp_path):
    (tmp_path / "gitmem-recent").write_bytes(b'\xff\n{}\n[1, 2]\n[99999999999, "cut')
    note(str(tmp_path), ["a.py"])
    note(str(tmp_path / "missing"), ["a.py"])
    assert (recent(str(tmp_path)), recent(str(tmp_path / "missing"))) == (["a.py"], [])


def test_hooks_note_the_files_that_tools_touch(solo):
    fire(solo, "PostToolUse", tool_name="Read", tool_input={"file_path": str(solo.path / "src/pay.py")})
    fire(solo, "PostToolUse", tool_name="Bash", tool_input={"command": "cat src/ledger.py nowhere.py"})
    assert recent(str(solo.path / ".git")) == ["src/ledger.py", "src/pay.py"]
