"""What is purged is gone, and stays gone."""

import pytest

import gitmem
from tests.support.terminal import Terminal

WORD = "zanzibar"


def in_refs(repo):
    """Whether any object that a ref or a reflog reaches holds the word."""
    listing = "git rev-list --objects --no-object-names --all --reflog | git cat-file --batch | tr -cd '[:print:]'"
    return WORD in repo.run("sh", "-c", listing).out


def in_state(repo):
    files = (path for path in (repo.path / ".git/gitmem").rglob("*") if path.is_file())
    return any(WORD.encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize("reflogs", ["true", "always"])
def test_it_is_gone_from_history_notes_and_caches_although_an_outdated_clone_pushes(world, alice, bob, reflogs):
    for clone in (alice, bob):
        clone.git("config", "core.logAllRefUpdates", reflogs)
    memory, _ = alice.add(f"The word is {WORD}"), alice.add("Harmless")
    alice.api.revise(memory, f"The word is still {WORD}")
    alice.git("push", "-q")
    bob.git("pull", "-q")
    bob.api.revise(memory, f"Bob says {WORD}")
    bob.add("Bob's own")
    assert all([in_refs(alice), in_state(alice), in_refs(bob), in_refs(world.remote)])

    result = alice.mem("purge", memory[:8], "--yes", "--why", "Leaked")
    assert (result.out, "rotate it" in result.err) == ("Erased 1 memory (2 records) from this clone and origin\n", True)
    assert not any([in_refs(alice), in_state(alice), in_refs(world.remote)])

    bob.git("push", "-q")
    alice.git("pull", "-q")
    for clone in (alice, bob):
        assert clone.texts() == ["Bob's own", "Harmless"]
        assert not any([in_refs(clone), in_state(clone)])
        assert "Harmless" in clone.git("log", "--notes=memory").out
    assert not in_refs(world.remote)
    (purged,) = [event for event in bob.api.log() if event.action == "purge"]
    assert (purged.id, purged.author, purged.reason) == (memory, "Alice <alice@example.com>", "Leaked")


def test_when_the_remote_is_away_it_says_so_and_the_next_push_finishes(world, alice):
    memory = alice.add(WORD)
    alice.git("push", "-q")
    away = world.remote.path.rename(world.root / "away")
    assert alice.api.purge(memory).waiting == ("origin",)
    assert not any([in_refs(alice), in_state(alice)])
    away.rename(world.remote.path)
    alice.git("pull", "-q")
    assert (alice.texts(), in_state(alice)) == ([], False)
    alice.git("push", "-q")
    assert not any([in_refs(alice), in_refs(world.remote)])


def test_a_remote_that_is_put_back_does_not_bring_it_back(world, alice, bob):
    memory = alice.add(WORD)
    alice.api.sync()
    old = world.remote.rev("refs/memory/notes")
    alice.api.purge(memory)
    world.remote.git("update-ref", "refs/memory/notes", old)
    alice.git("push", "-q")
    bob.git("pull", "-q")
    assert (bob.texts(), in_refs(world.remote), in_refs(alice)) == ([], False, False)


def test_it_asks_first(solo):
    memory = solo.add(WORD)
    refused = solo.mem("purge", memory, check=False)
    assert (refused.code, "--yes" in refused.err) == (1, True)
    for answer, code, left in (("n\n", 1, [WORD]), ("y\n", 0, [])):
        terminal = Terminal(solo, "purge", memory)
        terminal.answer("for good", answer)
        assert (terminal.finish()[0], solo.texts()) == (code, left)


def test_a_private_memory_is_purged_without_a_trace(solo):
    memory, _ = solo.add(WORD, private=True), solo.add("Mine", private=True)
    solo.api.purge(memory)
    objects = "git --git-dir=.git/gitmem/private.git cat-file --batch-all-objects --batch | tr -cd '[:print:]'"
    assert WORD not in solo.run("sh", "-c", objects).out
    assert (solo.texts(), in_state(solo), solo.rev("refs/memory/notes")) == (["Mine"], False, None)


def test_sharing_a_private_memory_leaves_its_history_behind(alice, bob):
    memory = alice.add(f"First {WORD}", private=True, on=["src/pay.py::to_cents"])
    alice.api.revise(memory, "Rounds")
    (shared,) = alice.json("share", memory)
    alice.git("push", "-q")
    bob.git("pull", "-q")
    assert ([found.id for found in alice.api.memories()], bob.texts(), in_refs(bob)) == (
        [shared["id"]],
        ["Rounds"],
        False,
    )


@pytest.mark.parametrize("named", range(3), ids=["merged", "kept", "shared"])
def test_it_erases_the_copies_that_merge_and_share_made_whichever_is_named(solo, named):
    merged, kept = solo.add("Merged", why=WORD, private=True), solo.add("Kept", private=True)
    solo.add("Harmless")
    solo.api.merge(kept, merged)
    chain = [merged, kept, solo.api.share(kept)[0].id]
    said = solo.mem("purge", chain.pop(named), "--yes")
    assert said.out.startswith("Erased 3 memories")
    assert all(f"Also erased {copy[:8]}" in said.err for copy in chain)
    assert (solo.texts(), in_refs(solo), in_state(solo)) == (["Harmless"], False, False)


def test_it_erases_the_copy_that_a_teammate_published_meanwhile(world, alice, bob):
    merged = alice.add("Merged", tags=[WORD])
    alice.api.sync()
    bob.api.sync()
    kept = bob.api.merge(bob.add("Kept"), merged).id
    bob.api.sync()
    assert alice.api.purge(merged).ids == (merged, kept)
    assert not in_refs(world.remote)


def test_it_spares_and_names_a_memory_that_took_no_words_in_a_merge(solo):
    kept, merged = solo.add("Kept"), solo.add(WORD)
    solo.api.merge(kept, merged)
    assert f"git mem show {kept[:8]}" in solo.mem("purge", merged, "--yes").err
    assert (solo.texts(), in_refs(solo)) == (["Kept"], False)


@pytest.mark.parametrize("private", [False, True])
def test_a_link_to_a_purged_memory_is_stale_and_cannot_be_confirmed(solo, private):
    purged = solo.add(WORD, private=private)
    link = solo.api.link(solo.add("Kept"), "depends-on", purged).id
    assert solo.state(link) == "fresh"
    solo.api.purge(purged)
    assert (solo.state(link), solo.api.get(link).missing) == ("stale", (purged[:8],))
    assert f"{purged[:8]}, which it cites, is gone" in solo.mem("status").out
    with pytest.raises(gitmem.GitmemError, match="links to a purged memory"):
        solo.api.confirm(link)
    assert solo.api.forget(link)[0].state == "retired"


def test_an_id_that_was_purged_or_shared_is_not_taken_for_a_slip(solo):
    purged, private = solo.add("Gone soon"), solo.add("Mine", private=True)
    solo.api.purge(purged)
    [shared] = solo.api.share(private)
    assert f"{purged[:8]} was purged by Dev" in solo.mem("show", purged[:8], check=False).err
    assert f"already shared, as {shared.id[:8]}" in solo.mem("share", private, check=False).err


def test_purging_what_a_teammate_has_just_purged_says_that_it_is_gone_everywhere(alice, bob):
    memory = alice.add("A secret")
    alice.api.sync()
    bob.api.sync()
    alice.api.purge(memory)
    purged = bob.api.purge(memory)
    assert (purged.ids, purged.remotes, bob.texts()) == ((memory,), ("origin",), [])
