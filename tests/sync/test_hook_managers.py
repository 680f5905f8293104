"""Beside the real hook managers and git-lfs, theirs and ours both run. tests/install-tools.sh installs them."""

import hashlib
import os
import re
from pathlib import Path

import pytest

from tests.support.plant import REF
from tests.support.tools import require

TOOLS = Path(__file__).parents[2] / ".tools/bin"
# Each team's own hook: it leaves a trace, and refuses the push when told to.
THEIRS = 'echo ran >> .git/theirs && test -z "$REFUSE"'

ORDERS = pytest.mark.parametrize("first", ["theirs", "ours"])


@pytest.fixture
def need(monkeypatch):
    monkeypatch.setenv("PATH", f"{TOOLS}{os.pathsep}{os.environ['PATH']}")
    for name in ("HUSKY", "LEFTHOOK", "SKIP"):  # These turn the managers off.
        monkeypatch.delenv(name, raising=False)

    def require_all(*tools):
        for tool in tools:
            require(tool)

    return require_all


def init_as_told(clone):
    """Run `git mem init`, then each command that it prints. Gits with hooks in config need none."""
    for line in clone.mem("init").out.splitlines():
        if re.search(r"mem hook \w", line):
            clone.run("sh", "-c", line)
    assert {hook.state for hook in clone.api.status().hooks} == {"installed"}
    assert clone.api.init().changes == ()


def assert_both_run(world, clone):
    trace = clone.path / ".git/theirs"
    memory = clone.add("Prices are rounded", on=["src/pay.py::to_cents"])
    clone.commit({"new.txt": "new\n"})
    clone.git("push", "--dry-run")
    assert world.remote.rev(REF) is None

    # Only git's list of refs tells that this memory is due.
    clone.git("switch", "-qc", "topic")
    clone.edit("src/pay.py", "round(", "int(")
    clone.git("add", "src")
    assert "stale" not in clone.git("commit", "-m", "Truncate").err
    clone.add("The topic branch truncates")
    clone.git("switch", "-q", "main")
    trace.unlink(missing_ok=True)
    clone.git("push", "origin", "topic")
    assert trace.read_text() == "ran\n"
    assert clone.api.status().remotes[0].unpublished == 0

    assert clone.git("push", "origin", "main", env={"REFUSE": "1"}, check=False).code != 0
    assert world.remote.rev("main") != clone.rev("main")
    clone.add("Deploys happen on Tuesdays")
    clone.git("push", "origin", "main")
    assert clone.api.status().remotes[0].unpublished == 0

    merged = clone.git("merge", "topic")
    assert (merged.out + merged.err).count(memory[:7]) == 1


def install(clone, first, *command):
    if first == "ours":
        clone.api.init()
    clone.run(*command)


@ORDERS
def test_memory_travels_beside_husky(world, carol, need, first):
    need("husky", "node")
    carol.commit({".husky/pre-push": f"cat > /dev/null\n{THEIRS}\n", "package.json": "{}\n"})
    install(carol, first, "husky")
    if first == "ours":
        assert "pre-push" in carol.mem("status").out
    init_as_told(carol)
    carol.run("husky")  # Every `npm install` does this.
    assert_both_run(world, carol)


@ORDERS
def test_memory_travels_beside_lefthook(world, carol, need, first):
    need("lefthook")
    script = {".lefthook/pre-push/team.sh": f"{THEIRS}\n"}
    carol.commit({**script, "lefthook.yml": "pre-push:\n  scripts:\n    team.sh:\n      runner: sh\n"})
    if first == "ours":
        carol.git("mv", "lefthook.yml", "later.yml")
        carol.api.init()
        carol.git("mv", "later.yml", "lefthook.yml")
    carol.run("lefthook", "install")
    if first == "ours":
        assert "pre-push" in carol.mem("status").out
    init_as_told(carol)
    carol.run("lefthook", "install")
    assert_both_run(world, carol)


def test_memory_travels_beside_lefthook_with_personal_settings(world, carol, need):
    need("lefthook")
    carol.commit({"lefthook.yml": "colors: false\n", ".lefthook-local/pre-push/mine.sh": f"{THEIRS}\n"})
    carol.write({"lefthook-local.yml": "pre-push:\n  scripts:\n    mine.sh:\n      runner: sh\n"})
    carol.run("lefthook", "install")
    init_as_told(carol)
    assert_both_run(world, carol)


@ORDERS
def test_memory_travels_beside_pre_commit(world, carol, need, first):
    need("pre-commit")
    hook = "{id: team, name: team, entry: sh team.sh, language: system, always_run: true, stages: [pre-push]}"
    config = f"repos: [{{repo: local, hooks: [{hook}]}}]\n"
    carol.commit({".pre-commit-config.yaml": config, "team.sh": f"{THEIRS}\n"})
    command = ("pre-commit", "install", "-t", "pre-push", "-t", "post-merge")
    install(carol, first, *command)
    if first == "theirs":
        init_as_told(carol)
    carol.run(*command)
    assert {hook.state for hook in carol.api.status().hooks} == {"installed"}
    assert_both_run(world, carol)
    carol.api.uninstall()
    hooks = [path.name for path in (carol.path / ".git/hooks").iterdir() if path.suffix != ".sample"]
    assert sorted(hooks) == ["post-merge", "pre-push"]
    carol.commit({"after.txt": "after\n"})
    assert carol.git("push", env={"REFUSE": "1"}, check=False).code != 0


SHARED_HOOKS = {
    "reads-input-and-exits": f"#!/bin/sh\nwhile read -r _; do {THEIRS} || exit 1; done\nexit 0\n",
    "python": f"#!/usr/bin/env python3\nimport subprocess, sys\nsys.exit(subprocess.call({THEIRS!r}, shell=True))\n",
}


@pytest.mark.parametrize("kind", SHARED_HOOKS)
def test_a_shared_hooks_path_is_never_edited_by_us(world, carol, kind):
    shared = world.root / "everyone's hooks"
    shared.mkdir()
    (shared / "pre-push").write_text(SHARED_HOOKS[kind])
    (shared / "pre-push").chmod(0o755)
    carol.git("config", "--global", "core.hooksPath", shared)
    carol.api.init()
    assert {path.name: path.read_text() for path in shared.iterdir()} == {"pre-push": SHARED_HOOKS[kind]}
    init_as_told(carol)
    assert_both_run(world, carol)

    # The folder serves repositories that never asked for gitmem, too.
    stranger = world.clone("stranger", init=False)
    stranger.commit({"other.txt": "other\n"})
    assert stranger.git("push", "-q").err == ""
    assert not (stranger.path / ".git/gitmem").exists()


@ORDERS
def test_git_lfs_still_uploads_its_objects(world, carol, need, first):
    need("git-lfs")
    if first == "ours":
        # git-lfs will not touch a hook that it does not know, and offers --force.
        carol.api.init()
    carol.git("lfs", "install", "--local", "--force")
    init_as_told(carol)
    carol.git("lfs", "track", "*.bin")
    content = b"large\0" * 100
    carol.commit({"model.bin": content})
    carol.add("The model is retrained monthly")
    carol.git("push")
    assert (
        next(world.remote.path.glob(f"lfs/objects/*/*/{hashlib.sha256(content).hexdigest()}")).read_bytes() == content
    )
    assert world.remote.rev(REF)
