"""A host that takes only branches, and a public remote for the code."""

import pytest

ONLY_BRANCHES = '#!/bin/sh\ncase "$1" in refs/heads/*) ;; *) echo "only branches" >&2; exit 1 ;; esac\n'


def objects_of(repo, *scope):
    listing = f"git rev-list --objects --no-object-names --all --reflog {' '.join(scope)} | git cat-file --batch"
    return repo.run("sh", "-c", f"{listing} | tr -cd '[:print:]'").out


def test_memory_travels_on_a_branch(world, alice):
    world.remote.write({"hooks/update": ONLY_BRANCHES})
    (world.remote.path / "hooks/update").chmod(0o755)
    kept, leaked = alice.add("Known"), alice.add("zanzibar")
    assert "only branches" in alice.git("push").err
    assert "on its branch gitmem/notes" in alice.mem("init", "--branch").out
    assert "Published 2 memories" in alice.git("push").err

    bob, shallow = world.clone("bob"), world.clone("shallow", "--depth=1")
    bob.api.revise(kept, "Revised")
    bob.git("push", "-q")
    bob.api.purge(leaked)
    for clone in (alice, shallow, bob):
        clone.git("pull", "-q")
        assert clone.texts() == ["Revised"]
        assert "zanzibar" not in objects_of(clone)
    assert "zanzibar" not in objects_of(world.remote)


@pytest.mark.parametrize("flags", [["--separate"], []])
def test_no_push_to_origin_can_leak_memory_that_has_its_own_remote(world, flags):
    vault = world.bare("vault.git")
    alice, bob = (world.clone(name, init=False) for name in ("alice", "bob"))
    alice.add("zanzibar, from before")
    for clone in (alice, bob):
        clone.git("remote", "add", "memory", "../vault.git")
        clone.mem("init", "--remote", "memory", *flags)
    alice.git("switch", "-qc", "feature")
    alice.add("zanzibar, on a branch", on=["src/pay.py::to_cents"])
    alice.git("switch", "-q", "main")
    alice.commit({"new.txt": "new\n"})
    assert "Published 1 memory to memory" in alice.git("push").err
    bob.git("pull", "-q")
    assert bob.texts() == ["zanzibar, from before"]

    for clone in (alice, bob):
        clone.git("fetch", "-q", "--all")
        clone.git("push", "-q", "--no-verify", "origin", "+refs/*:refs/*")
    alice.git("push", "-q", "--mirror", "origin")
    assert alice.mem("sync", "--remote", "origin", check=False).code == 1
    assert ("zanzibar" in objects_of(world.remote), "zanzibar" in objects_of(vault)) == (False, True)
    assert (alice.json("init")["changes"], alice.api.doctor()) == ([], [])

    alice.api.uninstall()
    assert ("zanzibar, from before" in alice.texts(), alice.mem("init", check=False).code) == (True, 1)


def test_an_earlier_clone_is_told_that_memory_has_moved_to_its_branch(alice, bob):
    known = alice.add("Known")
    alice.git("push", "-q")
    alice.api.init(branch=True)
    alice.api.revise(known, "Corrected")
    alice.commit({"more.txt": "more\n"})
    alice.git("push", "-q")
    for told in (bob.git("pull", "-q").err, bob.mem("sync").err, bob.mem("doctor", check=False).out):
        assert all(part in told for part in ("now travels on the branch gitmem/notes", "git mem init"))
    bob.api.init()
    assert (bob.texts(), bob.api.doctor(), bob.mem("sync").err) == (["Corrected"], [], "")
