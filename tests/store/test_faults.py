"""Whichever step fails or is the last, there is the old state or the new one, and work goes on.

A seeded sample of the steps runs by default, and all of them with `make test-faults`.
"""

import os
import random
import shutil
import subprocess
from collections import Counter

import pytest

import gitmem
from gitmem.cache.schema import VERSION
from tests.soak import faults, traces
from tests.support.world import World

EVERY = bool(os.environ.get("EVERY_FAULT"))
SAMPLE = 2
# Always in the sample: the first such step comes when a ref has just moved, and the rest of the work is still due.
TELLING = {
    "add": ("commit cache", "once"),
    "purge": (f"unlink index-{VERSION}.sqlite", "once"),
    "purge_private": ("git update-ref", "after"),
    "sync_after_purge": ("git update-ref", "after"),
}
SECRET, KEPT, THEIRS, NEW = map(traces.word, range(4))
REFS = ("refs/memory/notes", "refs/notes/memory", "refs/memory-remotes/origin/notes")


class Scene:
    """A clone that is about to do something. `secret` is the memory that this purges, if any."""

    def __init__(self, root, name):
        self.world = World(root)
        root.mkdir(exist_ok=True)
        self.clone = self.world.clone("alice")
        self.clone.git("config", "core.logAllRefUpdates", "always")
        self.secret = None
        self.act = getattr(self, f"_{name}")()

    def _add(self, private=False):
        return lambda: self.clone.add(NEW, on=["src/pay.py::to_cents"], private=private)

    def _add_private(self):
        return self._add(private=True)

    def _sync(self):
        """Each side has something for the other."""
        self._colleague().api.sync()
        self.clone.add(KEPT)
        return self.clone.api.sync

    def _sync_after_purge(self):
        self._purge()
        bob = self._colleague()
        bob.api.sync()
        self.clone.git("fetch", "-q")  # This starts a reflog.
        bob.api.purge(self.secret)
        self.clone.api.revise(self.secret, f"Still {SECRET}")
        return self.clone.api.sync

    def _purge(self, private=False):
        self.secret = self.clone.add(SECRET, private=private)
        self.clone.add(KEPT, private=private)
        self.clone.api.sync()
        return lambda: self.clone.api.purge(self.secret)

    def _purge_private(self):
        return self._purge(private=True)

    def _colleague(self):
        bob = self.world.clone("bob")
        bob.add(THEIRS)
        return bob

    def state(self):
        return sorted((event.action, event.text) for event in self.clone.api.log())

    def published(self):
        return traces.in_history(self.world.remote)

    def rehearse(self, aside):
        """Learn the old state, the new one and the steps between them."""
        self.old = self.state(), self.published()
        self._saved = shutil.copytree(self.world.root, aside)
        outcome = faults.run(self.act)
        assert outcome.end == "done"
        self.new = self.state(), self.published()
        assert self.old != self.new
        self.clone.api.sync()
        self.final = self.published()
        return outcome.steps

    def restore(self):
        for name in ("alice", "remote.git"):
            shutil.rmtree(self.world.root / name)
            shutil.copytree(self._saved / name, self.world.root / name)

    def check(self, end):
        assert end in ("done", "refused", "killed"), end
        state = self.state()
        assert state == self.new[0] or (state == self.old[0] and end != "done"), "neither the old state nor the new"
        assert self.published() in (self.old[1], self.new[1]), "the remote is neither old nor new"
        assert [one for one in self.clone.api.doctor() if "may be out of space" not in one.fix] == []
        if state == self.old[0]:
            self.act()
        assert not self.secret or SECRET not in traces.in_state(self.clone), "purged, yet in the caches"
        self.clone.api.sync()
        assert (self.state(), self.published()) == (self.new[0], self.final)
        assert end != "refused" or self.clone.api.doctor() == []
        assert not self.secret or SECRET not in traces.in_history(self.clone), "purged, yet in history"
        assert self.clone.rev(REFS[0]) == self.clone.rev(REFS[1])
        private = self.clone.path / ".git/gitmem/private.git"
        for folder in filter(os.path.isdir, (self.clone.path / ".git", self.world.remote.path, private)):
            self.clone.git(f"--git-dir={folder}", "fsck", "--no-dangling")


@pytest.mark.parametrize("name", ["purge", "sync_after_purge", "sync", "purge_private", "add_private", "add"])
def test_the_store_stays_whole_whichever_step_fails_or_is_the_last(tmp_path, name):
    scene = Scene(tmp_path / "world", name)
    steps = scene.rehearse(tmp_path / "saved")
    every = faults.faults(steps)
    telling = [(at, mode) for at, mode in every if (steps[at][0], mode) == TELLING.get(name)][:1]
    ends, failures = Counter(), []
    chosen = every if EVERY else telling + random.Random(name).sample(every, SAMPLE)
    for at, mode in chosen:
        scene.restore()
        end = faults.run(scene.act, at, mode).end
        ends[end] += 1
        try:
            scene.check(end)
        except (AssertionError, gitmem.GitmemError) as error:
            failures.append(f"step {at} ({steps[at][0]}), {mode}: {error}")
    print(f"{name}: {len(steps)} steps, {ends.total()} faults, {dict(ends)}")
    assert not failures, "\n".join(failures)


def test_a_restoration_is_finished_and_told_whichever_step_fails_or_is_the_last(tmp_path, solo):
    solo.api.purge(solo.add(SECRET))
    solo.add(KEPT)
    for ref in REFS[:2]:
        solo.git("update-ref", "-d", ref)
    solo.git("gc", "-q", "--prune=now")
    saved = shutil.copytree(solo.path / ".git", tmp_path / "saved")
    every = faults.faults(faults.run(solo.api.log).steps)
    for at, mode in every if EVERY else random.Random(0).sample(every, SAMPLE):
        shutil.rmtree(solo.path / ".git")
        shutil.copytree(saved, solo.path / ".git")
        assert faults.run(solo.api.log, at, mode).end in ("done", "refused", "killed")
        warnings = []
        assert gitmem.Repository(solo.path, warn=warnings.append).doctor() == []
        assert [warning[:18] for warning in warnings] == ["Restored 2 records"]
        assert (solo.texts(), traces.in_history(solo), traces.in_state(solo)) == ([KEPT], {KEPT}, {KEPT})


def test_work_goes_on_after_a_killed_git_left_lock_files_on_our_refs(world, alice, bob):
    def leave_locks():
        for ref in REFS:
            alice.write({f".git/{ref}.lock": ""})

    secret = alice.add(SECRET)
    alice.api.sync()
    bob.add(THEIRS)
    bob.api.sync()
    leave_locks()
    alice.add(KEPT)
    alice.api.sync()
    leave_locks()
    assert alice.api.purge(secret).remotes == ("origin",)
    assert traces.in_history(alice) == traces.in_history(world.remote) == {KEPT, THEIRS}
    assert not list(alice.path.glob(".git/refs/**/*.lock"))


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("This user cannot mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("name", ["purge", "sync", "add_private", "add"] if EVERY else ["add"])
def test_the_store_stays_whole_when_a_disk_really_fills(tmp_path, small_disk, name):
    scene = Scene(small_disk, name)
    scene.rehearse(tmp_path / "saved")
    ends = Counter()
    sizes = [*range(0, 64, 3), 256] if EVERY else [0, 16, 256]
    for pages in sizes:
        scene.restore()
        filler = small_disk / "filler"
        filler.write_bytes(bytes(max(0, shutil.disk_usage(small_disk).free - pages * 4096)))
        end = faults.run(scene.act).end
        filler.unlink()
        scene.check(end)
        ends[end] += 1
    print(f"{name} on a full disk: {dict(ends)}")
    assert ends.keys() == {"done", "refused"}
