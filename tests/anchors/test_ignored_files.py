"""A file that git no longer tracks and now ignores is gone, although one clone still has it on its disk."""

import json

import pytest

SCHEMA = "SCHEMA_VERSION = 1\n"


@pytest.mark.parametrize("index_version", ["2", "4"])
def test_what_is_untracked_and_ignored_is_gone(solo, index_version):
    solo.git("update-index", "--index-version", index_version)
    solo.write({"gen/schema.py": SCHEMA})
    memories = [solo.add("Written before it was committed", on=["gen/schema.py"])]
    solo.commit()
    memories += [
        solo.add("One", on=["gen/schema.py::SCHEMA_VERSION"]),
        solo.add("A file", about=["gen/schema.py"]),
        solo.add("A folder", about=["gen"]),
        solo.add("Read gen/schema.py first", about=["src"]),
        solo.add("Raise `SCHEMA_VERSION` too", about=["src"]),
    ]
    solo.commit({".gitignore": "gen\n"})
    assert {solo.state(memory) for memory in memories} == {"fresh"}  # It is still tracked.

    solo.git("rm", "-qr", "--cached", "gen")
    solo.commit(message="Stop tracking")
    assert [solo.state(memory) for memory in memories] == ["stale"] * 6
    assert {memory.id for memory in solo.api.check("HEAD~").stale} == set(memories)
    [evidence] = solo.api.show(memories[1]).on
    assert (evidence.state, evidence.uncommitted) == ("gone", False)
    assert [cause.subject for cause in evidence.causes] == ["Stop tracking"]

    assert solo.state(solo.add("Only here", on=["gen/schema.py"])) == "fresh"
    solo.git("add", "-f", "gen")
    assert {solo.state(memory) for memory in memories} == {"fresh"}


def test_a_file_that_was_ignored_all_along_is_evidence(solo):
    solo.commit({".gitignore": "local.py\n", "local.py": SCHEMA})
    memories = [solo.add("`SCHEMA_VERSION` is 1", on=["local.py"]), solo.add("Mine", about=["local.py"])]
    solo.commit({"other.py": "\n"})
    assert [solo.state(memory) for memory in memories] == ["fresh", "fresh"]
    solo.edit("local.py", "1", "2")
    assert [solo.state(memory) for memory in memories] == ["stale", "fresh"]


def test_a_hook_learns_that_a_file_is_tracked_without_asking_git(solo, tmp_path):
    solo.add("Pay in cents", on=["src/pay.py"])
    event = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "src/pay.py"}}
    trace = tmp_path / "trace"
    assert "Pay in cents" in solo.mem("hook", "claude", stdin=json.dumps(event), env={"GIT_TRACE": str(trace)}).out
    assert "for-each-ref" in trace.read_text()
    assert [
        verb for verb in ("ls-files", "check-ignore", "check-attr", "git status") if verb in trace.read_text()
    ] == []
