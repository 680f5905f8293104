"""What was sent to a session is not kept for ever."""

import os

from gitmem.agents.session_state import sent_memories


def test_old_sessions_are_dropped_once_a_day(tmp_path):
    def old_session_outlasts_a_new_one(name):
        (tmp_path / "told/old").touch()
        os.utime(tmp_path / "told/old", (0, 0))
        with sent_memories(str(tmp_path), name):
            return (tmp_path / "told/old").exists()

    (tmp_path / "told").mkdir()
    assert [old_session_outlasts_a_new_one(name) for name in "ab"] == [False, True]
