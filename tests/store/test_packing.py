"""Our loose objects are packed, and a fetched tree is read once."""

import pytest

from gitmem.store import layout
from gitmem.sync import cleanup
from tests.support.world import CENTS


@pytest.mark.parametrize("private", [False, True])
def test_loose_objects_are_packed_and_the_users_are_left_alone(solo, monkeypatch, private):
    def loose(folder):
        return set((solo.path / folder).glob("objects/??/*"))

    monkeypatch.setattr(cleanup, "_PACK_EVERY", 4)
    store = ".git/gitmem/private.git" if private else ".git"
    theirs = loose(".git")
    for number in range(8):
        solo.add(f"Fact {number}", on=[CENTS], private=private)
        assert bool(loose(store) - theirs) == (number % 4 != 3)
    assert loose(".git") == theirs
    assert len(solo.texts()) == 8
    solo.git("--git-dir", store, "fsck", "--strict")


def test_a_new_clone_reads_the_fetched_tree_once_and_backs_all_of_it_up(world, alice, monkeypatch):
    alice.add("Kept", on=[CENTS])
    alice.api.purge(alice.add("Purged", on=[CENTS]))
    alice.api.sync()
    refspec = "remote.origin.fetch=+refs/memory/*:refs/memory-remotes/origin/*"
    bob = world.clone("bob", "--config", refspec, init=False)
    read, changed_records = [], layout.changed_records
    monkeypatch.setattr(layout, "changed_records", lambda *args: read.append(args) or changed_records(*args))
    assert (bob.texts(), len(read)) == (["Kept"], 1)
    bob.git("remote", "remove", "origin")
    assert bob.texts() == ["Kept"]
    assert sorted(event.action for event in bob.api.log()) == ["add", "purge"]
    assert bob.api.doctor() == []
