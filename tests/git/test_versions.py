"""Older gits, played by a script in front of the real one. `make test-oldest-git` runs a real old git."""

import os
import shutil

import pytest

import gitmem
from tests.support.world import CENTS


@pytest.fixture
def pretend(tmp_path, monkeypatch):
    """Put a git first on PATH that names another version, refuses an option, and logs its calls."""

    def install(version, unknown):
        script, log = tmp_path / "bin/git", tmp_path / "calls"
        script.parent.mkdir()
        script.write_text(
            f'#!/bin/sh\necho "$3" >> "{log}"\ncase " $* " in\n'
            f'*" version "*) echo "git version {version}"; exit;;\n*" {unknown} "*) exit 129;;\nesac\n'
            f'exec "{shutil.which("git")}" "$@"\n'
        )
        script.chmod(0o755)
        monkeypatch.setenv("PATH", f"{script.parent}{os.pathsep}{os.environ['PATH']}")
        return log

    return install


def test_objects_are_read_without_batch_command_and_a_hook_does_not_ask_for_the_version(solo, pretend):
    log = pretend("2.34.1", "--batch-command")
    memory = solo.add("Is scaled", on=[CENTS])
    solo.edit("src/pay.py", "100", "1000")
    assert "-    return round(price * 100)" in repr(solo.api.show(memory))
    log.unlink()
    event = '{"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "src/pay.py"}}'
    assert "Is scaled" in solo.run("git-mem", "hook", "claude", stdin=event).out
    assert "version" not in log.read_text().split()


def test_a_git_that_is_too_old_is_named_by_commands_and_hooks(solo, pretend):
    pretend("2.25.1", "--path-format=absolute")
    for command in (["doctor"], ["hook", "post-merge"]):
        assert "needs git 2.34 or newer, and this is git 2.25.1" in solo.run("git-mem", *command, check=False).err


def test_a_git_that_is_too_old_is_named_before_anything_fails(solo, pretend):
    pretend("2.32.0 (Apple Git-132)", "--no-commit-header")
    with pytest.raises(gitmem.GitError, match=r"this is git 2\.32\.0"):
        gitmem.Repository(solo.path)


def test_a_repository_of_another_user_gets_the_advice_of_git(solo, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    if solo.git("status", check=False).code == 0:
        pytest.skip("This git does not check who owns a repository")
    with pytest.raises(gitmem.GitError) as refused:
        gitmem.Repository(solo.path)
    solo.run("sh", "-c", refused.value.hint.partition(": ")[2])
    assert solo.api.memories() == []
