"""Each release has an index of its own in a clone. They leave each other alone, except that a purge wipes both."""

import pytest

from tests.soak import traces
from tests.support.world import Clone

SECRET, KEPT = map(traces.word, range(2))


@pytest.fixture
def old(world, release):
    """A clone whose owner has the release."""
    return release.clone(world, "old")


@pytest.fixture
def upgraded(old):
    """The same clone, with the current code."""
    return Clone(old.path)


def indexes(clone):
    return sorted((clone.path / ".git/gitmem/cache").glob("index-*.sqlite"))


@pytest.mark.parametrize("private", [[], ["--private"]], ids=["shared", "private"])
def test_a_purge_wipes_the_index_of_the_release_which_goes_on_working(old, upgraded, private):
    secret = old.add(SECRET, *private)
    old.add(KEPT)
    assert upgraded.texts() == [SECRET, KEPT]
    assert len(indexes(old)) == 2
    upgraded.api.purge(secret)
    assert SECRET not in traces.in_state(old)
    assert old.texts() == upgraded.texts() == [KEPT]
    assert len(indexes(old)) == 2


@pytest.mark.parametrize("index_exists", [False, True])
def test_a_fetched_purge_wipes_a_memory_that_only_the_release_has_indexed(old, upgraded, bob, index_exists):
    if index_exists:
        upgraded.add(KEPT)
    secret = old.add(SECRET)
    old.mem("sync")
    bob.api.sync()
    bob.api.purge(secret)
    old.git("fetch", "-q")
    assert SECRET in traces.in_state(old)

    assert SECRET not in upgraded.texts()
    assert SECRET not in traces.in_state(old)
    assert old.texts() == upgraded.texts()
    assert len(indexes(old)) == 2


@pytest.mark.parametrize("lost", [["refs/memory/notes"], ["refs/memory/notes", "refs/notes/memory"]])
def test_what_the_release_wrote_is_restored_but_not_what_it_purged(old, upgraded, lost):
    secret = old.add(SECRET)
    old.add(KEPT)
    assert upgraded.texts() == [SECRET, KEPT]
    old.git("remote", "remove", "origin")
    old.mem("purge", secret, "--yes")
    for ref in lost:
        old.git("update-ref", "-d", ref)
    old.git("gc", "-q", "--prune=now")
    assert upgraded.texts() == old.texts() == [KEPT]
    assert SECRET not in traces.in_state(old)
