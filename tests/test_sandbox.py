"""The recipe for a throw-away sandbox, run from the text of docs/importing.md."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from world import Clone

PAGE = (Path(__file__).parent.parent / "docs/importing.md").read_text()
START, WORK, OUTBOX, UNPUBLISHED, TRUSTED = re.findall(r"(?s)```sh\n(.*?)```", PAGE.partition("## Sandboxes")[2])
KNOWN, LEARNED = "Entries are only ever appended", "to_cents rounds half to even"
# Root ignores file modes, so .git is mounted read-only, in a namespace that ends with the command.
READ_ONLY = ("unshare", "-rm", "sh", "-ec", 'mount --bind .git .git; mount -o remount,bind,ro .git; exec "$@"', "-")


@pytest.fixture
def sandbox(world, alice, tmp_path, monkeypatch):
    alice.add(KNOWN, on=["src/ledger.py::post_entry"])
    alice.commit({"later.txt": "So that the memory's commit is beyond a shallow clone.\n"})
    alice.git("push", "-q")
    (tmp_path / "out").mkdir()
    monkeypatch.setenv("URL", world.remote.path.as_uri())
    monkeypatch.setenv("OUT", str(tmp_path / "out"))
    Clone(tmp_path).run("sh", "-ec", START)
    clone = Clone(tmp_path / "work")
    assert clone.git("rev-parse", "--is-shallow-repository").out == "true\n"
    return clone


def trusted_job_shares(alice, world):
    alice.run("sh", "-ec", TRUSTED)
    return world.clone("next", "--depth=1").texts()


def test_what_a_sandbox_pushes_is_served_once_it_is_merged(sandbox, alice):
    sandbox.edit("src/pay.py", "price * 100", "price * 100.0")
    assert KNOWN in sandbox.run("sh", "-ec", WORK).out
    alice.git("pull", "-q")
    assert alice.texts() == [KNOWN]
    alice.git("merge", "-q", "origin/task")
    assert [(memory.text, memory.state) for memory in alice.api.memories()] == [(KNOWN, "fresh"), (LEARNED, "fresh")]


def test_with_a_read_only_git_recall_works_and_the_outbox_carries_the_rest(sandbox, alice, world):
    if os.geteuid():
        prefix = ()
        sandbox.run("chmod", "-R", "a-w", ".git")
    else:
        prefix = READ_ONLY
        if subprocess.run(["env", *prefix, "true"], cwd=sandbox.path, capture_output=True).returncode:
            pytest.skip("root ignores file modes, and may not make a read-only mount here")
    try:
        assert sandbox.run(*prefix, "touch", ".git/probe", check=False).code
        event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "change post_entry"}
        assert KNOWN in sandbox.run(*prefix, "git", "mem", "hook", "claude", stdin=json.dumps(event)).out
        assert KNOWN in sandbox.run(*prefix, "sh", "-ec", OUTBOX).out
    finally:
        sandbox.run("chmod", "-R", "u+w", ".git")
    assert trusted_job_shares(alice, world) == [KNOWN, LEARNED]


def test_with_no_right_to_push_the_records_leave_as_a_file(sandbox, alice, world):
    gate = world.remote.path / "hooks/pre-receive"
    gate.write_text("#!/bin/sh\nexit 1\n")
    gate.chmod(0o755)
    learned = sandbox.add(LEARNED, via="agent")
    assert sandbox.mem("sync", check=False).code == 1
    sandbox.run("sh", "-ec", UNPUBLISHED)
    assert KNOWN not in (world.root / "out/records.jsonl").read_text()
    gate.unlink()
    assert trusted_job_shares(alice, world) == [KNOWN, LEARNED]
    assert (alice.api.get(learned).via, alice.api.get(learned).author) == ("agent", "Agent <agent@example.com>")
