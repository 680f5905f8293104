"""Work that is interrupted, thrown away or moved before it lands."""

import pytest

from tests.support.world import CENTS, PAY, Clone

WORK = {"work.txt": "the work of this branch\n"}


@pytest.mark.parametrize("ending", ["--continue", "--abort"])
def test_what_is_recorded_during_a_rebase_belongs_to_the_branch(solo, ending):
    solo.git("switch", "-qc", "feature")
    solo.commit({"src/pay.py": PAY.replace("100", "10")})
    solo.add("Before")
    solo.git("switch", "-q", "main")
    solo.commit({"src/pay.py": PAY.replace("100", "1000")})
    assert solo.git("rebase", "main", "feature", check=False).code == 1
    solo.add("During")
    assert solo.texts() == ["Before", "During"]
    solo.write({"src/pay.py": PAY.replace("100", "1")})
    solo.git("add", "-A")
    solo.git("rebase", ending, env={"GIT_EDITOR": "true"})
    assert solo.texts() == ["Before", "During"]
    solo.git("switch", "-q", "main")
    assert solo.texts() == []


def test_going_on_with_a_squashed_branch_starts_new_work(solo):
    solo.git("switch", "-qc", "feature")
    solo.commit(WORK)
    solo.git("switch", "-q", "main")
    solo.git("merge", "-q", "--squash", "feature")
    solo.commit(message="Squashed")
    solo.git("switch", "-q", "feature")
    solo.add("Second round")
    solo.commit({"more.txt": "the second round of work\n"})
    solo.git("switch", "-q", "main")
    assert solo.texts() == []
    solo.git("merge", "-q", "--squash", "feature")
    solo.commit(message="Squashed again")
    assert solo.texts() == ["Second round"]


@pytest.mark.parametrize("action", ["revise", "forget"])
def test_discarding_a_change_takes_back_what_was_said_of_it(alice, bob, action):
    memory = alice.add("Hundredths", on=[CENTS])
    alice.edit("src/pay.py", "100", "1000")
    if action == "revise":
        alice.api.revise(memory, "Thousandths")
    else:
        alice.api.forget(memory)
    assert "Hundredths" not in alice.texts()
    alice.git("restore", ".")
    alice.commit({"src/pay.py": f"# A comment.\n{PAY}"})
    alice.git("push", "-q")
    bob.git("pull", "-q")
    for clone in (alice, bob):
        assert [(found.text, found.state) for found in clone.api.memories()] == [("Hundredths", "fresh")]


def test_a_commit_moved_off_main_takes_its_memory_along(world, alice):
    alice.commit(WORK)
    alice.add("Decided by mistake on main")
    alice.git("branch", "feature")
    alice.git("reset", "-q", "--hard", "origin/main")
    alice.git("push", "-q", "origin", "feature")
    later = world.clone("later")
    assert alice.texts() == later.texts() == []
    later.git("switch", "-q", "feature")
    assert later.texts() == ["Decided by mistake on main"]


@pytest.mark.parametrize(("redone", "expected"), [({"other.txt": "other\n"}, []), ({"work.txt": "new\n"}, ["Decided"])])
def test_a_reset_abandons_work_unless_it_is_done_again(solo, redone, expected):
    solo.git("switch", "-qc", "feature")
    solo.commit(WORK)
    solo.add("Decided")
    solo.git("reset", "-q", "--hard", "main")
    solo.commit(redone)
    solo.git("switch", "-q", "main")
    solo.git("merge", "-q", "feature")
    assert solo.texts() == expected


def test_looking_at_main_before_the_first_commit_loses_nothing(solo):
    solo.git("switch", "-qc", "feature")
    solo.add("Decided")
    solo.git("switch", "-q", "main")
    solo.git("switch", "-q", "feature")
    solo.commit(WORK)
    solo.git("switch", "-q", "main")
    solo.git("merge", "-q", "feature")
    solo.git("branch", "-qd", "feature")
    assert solo.texts() == ["Decided"]


def test_a_merged_worktree_can_vanish_without_any_hook(solo):
    solo.git("worktree", "add", "-q", "../tree", "-b", "feature")
    tree = Clone(solo.path.parent / "tree")
    tree.add("Decided")
    tree.commit(WORK)
    solo.git("merge", "-q", "feature")
    solo.git("worktree", "remove", "../tree")
    solo.git("branch", "-qd", "feature")
    assert solo.texts() == ["Decided"]


def test_work_squashed_into_develop_is_no_orphan_on_main(solo):
    solo.git("switch", "-qc", "feature")
    solo.commit(WORK)
    solo.add("Seen", on=[CENTS])
    solo.git("switch", "-qc", "develop", "main")
    solo.git("merge", "-q", "--squash", "feature")
    solo.commit(message="Squashed")
    solo.git("branch", "-qD", "feature")
    assert solo.texts() == ["Seen"]
    solo.git("switch", "-q", "main")
    assert (solo.texts(), solo.api.review()) == ([], [])


def test_picking_a_branchs_last_commit_does_not_bring_facts_about_its_other_code(solo):
    solo.git("switch", "-qc", "feature")
    solo.commit({"big.py": "def big(): return 1\n"})
    solo.commit({"typo.txt": "a small correction of a typo\n"})
    solo.add("Seen", on=["big.py::big"])
    solo.git("switch", "-q", "main")
    solo.git("cherry-pick", "feature")
    assert solo.texts() == []


def test_a_shallow_clone_of_a_branch_is_not_given_what_main_learned_later(world, alice):
    memory = alice.add("Hundredths", on=[CENTS])
    alice.git("branch", "feature")
    alice.commit({"src/pay.py": PAY.replace("100", "1000")})
    alice.api.revise(memory, "Thousandths")
    alice.git("switch", "-q", "feature")
    alice.commit(WORK)
    alice.git("push", "-q", "origin", "main", "feature")
    (found,) = world.clone("shallow", "--depth=1", "--branch=feature").api.memories()
    assert (found.text, found.state) == ("Hundredths", "fresh")
