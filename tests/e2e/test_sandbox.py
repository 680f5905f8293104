"""The recipe for a throw-away sandbox, run from the text of docs/importing.md."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from gitmem import GitmemError
from tests.support.world import Clone

PAGE = (Path(__file__).parents[2] / "docs/importing.md").read_text()
START, WORK, OUTBOX, UNPUBLISHED, TRUSTED = re.findall(r"(?s)```sh\n(.*?)```", PAGE.partition("## Sandboxes")[2])
KNOWN, LEARNED = "Entries are only ever appended", "to_cents rounds half to even"
# Root ignores file modes, so .git is mounted read-only, in a namespace that ends with the command.
READ_ONLY = ("unshare", "-rm", "sh", "-ec", 'mount --bind .git .git; mount -o remount,bind,ro .git; exec "$@"', "-")


@pytest.fixture
def sandbox(world, alice, tmp_path, monkeypatch):
    alice.add(KNOWN, on=["src/ledger.py::post_entry"])
    alice.commit({"later.txt": "So that the memory's commit is beyond a shallow clone.\n"})
    alice.git("push", "-q", "--no-verify")
    alice.api.sync()
    (tmp_path / "out").mkdir()
    monkeypatch.setenv("URL", world.remote.path.as_uri())
    monkeypatch.setenv("OUT", str(tmp_path / "out"))
    Clone(tmp_path).run("sh", "-ec", START)
    clone = Clone(tmp_path / "work")
    assert clone.git("rev-parse", "--is-shallow-repository").out == "true\n"
    return clone


def test_what_a_sandbox_pushes_is_served_once_it_is_merged(sandbox, alice):
    sandbox.edit("src/pay.py", "price * 100", "price * 100.0")
    assert KNOWN in sandbox.run("sh", "-ec", WORK).out
    alice.git("pull", "-q")
    assert alice.texts() == [KNOWN]
    alice.git("merge", "-q", "origin/task")
    assert [(memory.text, memory.state) for memory in alice.api.memories()] == [(KNOWN, "fresh"), (LEARNED, "fresh")]


def work_read_only(sandbox):
    """Recall, and add to the outbox. False if .git cannot be made read-only."""
    prefix = () if os.geteuid() else READ_ONLY
    if subprocess.run(["env", *prefix, "true"], cwd=sandbox.path, capture_output=True).returncode:
        return False
    sandbox.run("chmod", "-R", "a-w", ".git")
    try:
        assert sandbox.run(*prefix, "touch", ".git/probe", check=False).code
        event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "change post_entry"}
        assert KNOWN in sandbox.run(*prefix, "git", "mem", "hook", "claude", stdin=json.dumps(event)).out
        assert KNOWN in sandbox.run(*prefix, "sh", "-ec", OUTBOX).out
    finally:
        sandbox.run("chmod", "-R", "u+w", ".git")
    return True


def test_what_cannot_be_written_or_pushed_leaves_as_files_for_a_trusted_job(sandbox, alice, world):
    read_only = work_read_only(sandbox)

    gate = world.remote.path / "hooks/pre-receive"
    gate.write_text("#!/bin/sh\nexit 1\n")
    gate.chmod(0o755)
    unpushed = sandbox.api.get(sandbox.add("Refunds are negative captures", via="agent"))
    with pytest.raises(GitmemError, match="Cannot sync"):
        sandbox.api.sync()
    sandbox.run("sh", "-ec", UNPUBLISHED)
    assert KNOWN not in (world.root / "out/records.jsonl").read_text()
    gate.unlink()

    alice.run("sh", "-ec", TRUSTED)
    assert alice.api.get(unpushed.id) == unpushed
    assert alice.api.status().remotes[0].unpublished == 0
    if not read_only:
        pytest.skip("the read-only half did not run: root ignores file modes, and may not mount here")
    assert alice.texts() == [KNOWN, unpushed.text, LEARNED]
