"""Main is amended, filtered, reverted and force-pushed. No corrected text returns, and no memory vanishes."""

import time

import pytest

from tests.support.world import CAPTURE, CENTS, LEDGER, PAY, POST

ADYEN = {"src/gateway.py": "def gateway():\n    return connect_to('adyen', with_backoff=True)\n"}


def seen(clone):
    return {memory.text: memory.state for memory in clone.api.memories()}


def fresh_clone(world, *options):
    world.remote.git("gc", "-q", "--prune=now")
    return world.clone(f"fresh{len(list(world.root.iterdir()))}", *options)


def correct_two(alice):
    """Record two memories, then revise one and forget the other at a commit that has nothing to do with them."""
    wrong, forgotten = alice.add("Wrong", on=[CAPTURE]), alice.add("Forgotten", on=[POST])
    alice.commit({"notes.txt": "a typo that is mended here\n"})
    alice.api.revise(wrong, "Right", on=[CAPTURE, CENTS])
    alice.api.forget(forgotten)
    alice.git("push", "-q")


def change_their_code(clone):
    clone.edit("src/pay.py", "* 100", "* 1000")
    clone.edit("src/ledger.py", "len(book)", "entry")
    clone.commit()


@pytest.mark.parametrize("rewrite", ["reword", "replace", "drop"])
def test_corrections_outlive_the_commit_at_which_they_were_made(world, alice, rewrite):
    correct_two(alice)
    if rewrite == "drop":
        alice.git("reset", "-q", "--hard", "HEAD~")
    else:
        alice.write({"notes.txt": "something else altogether\n"} if rewrite == "replace" else {})
        alice.git("commit", "-qa", "--amend", "-m", "Amended")
    change_their_code(alice)
    alice.git("push", "-qf", "--no-verify")
    assert seen(alice) == seen(fresh_clone(world)) == {"Right": "stale"}


def test_a_shallow_clone_of_a_pull_request_has_the_corrections_and_loses_nothing(world, alice):
    alice.add("Multiplies", on=[CENTS])
    correct_two(alice)
    alice.git("switch", "-qc", "feature")
    change_their_code(alice)
    alice.git("push", "-q", "origin", "feature")
    assert seen(fresh_clone(world, "--depth=1", "--branch=feature")) == {"Right": "stale", "Multiplies": "stale"}


@pytest.mark.parametrize(
    "options",
    [("--index-filter", "git rm -q --cached --ignore-unmatch secret.env"), ("--tree-filter", "mv src lib")],
    ids=["a file is removed", "every file is moved"],
)
def test_after_a_filter_changed_code_makes_a_memory_stale(world, alice, options):
    alice.commit({"secret.env": "the line that must go from history\n"})
    alice.git("push", "-q")
    alice.add("Multiplies", on=[CENTS])
    alice.commit(ADYEN)
    alice.add("We use Adyen", kind="decision", about=["."])
    alice.git("push", "-q")
    alice.git("filter-branch", *options, "main", env={"FILTER_BRANCH_SQUELCH_WARNING": "1"})
    alice.git("push", "-qf")
    clone = fresh_clone(world)
    assert seen(clone) == {"Multiplies": "fresh", "We use Adyen": "fresh"}
    clone.edit(str(next(clone.path.glob("*/pay.py"))), "* 100", "* 1000")
    assert seen(clone) == {"Multiplies": "stale", "We use Adyen": "fresh"}


def switch_to_adyen(alice, *, on_main=False, work=ADYEN):
    """Land work that revises one decision, forgets another, and makes a third. Return the third."""
    revised, forgotten = (alice.add(text, kind="decision", about=["."]) for text in ("We use Stripe", "No backoff"))
    if not on_main:
        alice.git("switch", "-qc", "adyen")
    alice.commit(work, "Switch to Adyen")
    alice.api.revise(revised, "We use Adyen")
    alice.api.forget(forgotten)
    decided = alice.add("Wrap every call", kind="decision", about=["."])
    if not on_main:
        alice.git("switch", "-q", "main")
        alice.git("merge", "-q", "--no-ff", "adyen", "-m", "Merge")
    alice.git("push", "-q")
    return decided


WITH_ADYEN = {"We use Adyen": "fresh", "Wrap every call": "fresh"}
WITHOUT_ADYEN = {"We use Stripe": "fresh", "No backoff": "fresh", "Wrap every call": "stale"}


def test_a_reverted_merge_takes_its_decisions_back_until_it_is_done_again(world, alice, bob):
    decided = switch_to_adyen(alice)
    bob.git("pull", "-q")
    alice.commit({"other.txt": "other work in between\n"})
    alice.git("revert", "--no-edit", "-m1", "HEAD~")
    revert = alice.rev("HEAD")
    assert [memory.id for memory in alice.api.check("HEAD~..HEAD").stale] == [decided]
    alice.git("push", "-q")
    assert f"its work was reverted by {revert[:10]}" in bob.git("pull", "-q").err
    assert seen(bob) == seen(fresh_clone(world, "--depth=1")) == WITHOUT_ADYEN
    assert f'its work was reverted by {revert[:10]} Revert "Merge"' in bob.mem("show", decided).out
    assert "Its work was reverted" in bob.api.context("wrap every call").text

    alice.git("revert", "--no-edit", "HEAD")
    alice.git("push", "-q")
    assert seen(alice) == seen(fresh_clone(world, "--depth=1")) == WITH_ADYEN


def test_doing_later_work_on_the_same_line_again_is_no_revert_of_earlier_work(alice):
    line = "ATTEMPTS = attempts_for(gateway, at_most={})\n"
    alice.commit({"limits.py": line.format(1)})
    alice.git("push", "-q")
    alice.commit({"limits.py": line.format(3)})
    decided = alice.add("We retry failed captures", kind="decision", about=["."])
    alice.git("push", "-q")
    alice.commit({"limits.py": line.format(5)})
    for _ in range(4):
        alice.git("revert", "--no-edit", "HEAD")
        assert [(memory.id, memory.state) for memory in alice.api.memories()] == [(decided, "fresh")]


def test_a_commit_that_restores_the_earlier_files_is_a_revert_whatever_it_says(alice):
    decided = switch_to_adyen(alice)
    alice.git("rm", "-q", *ADYEN)
    alice.commit(message="Stripe it is")
    assert seen(alice) == WITHOUT_ADYEN
    assert [memory.state for memory in alice.api.confirm(decided)] == ["fresh"]


def test_reverting_the_commit_of_someone_else_flags_nothing(alice, bob):
    bob.commit(ADYEN)
    bob.git("push", "-q")
    alice.git("pull", "-q")
    alice.add("Releases are on Mondays", kind="decision", about=["."])
    alice.git("revert", "--no-edit", "HEAD")
    assert seen(alice) == {"Releases are on Mondays": "fresh"}


@pytest.mark.parametrize("hooks", [True, False])
def test_a_dropped_commit_takes_its_decisions_back(world, alice, bob, hooks):
    decided = switch_to_adyen(alice, on_main=True)
    bob.git("pull", "-q")
    alice.git("reset", "-q", "--hard", "HEAD~")
    alice.git("push", "-qf", *([] if hooks else ["--no-verify"]))
    bob.git("fetch", "-q")
    assert seen(bob) == WITH_ADYEN  # He still has the commit.
    bob.git("reset", "-q", "--hard", "origin/main")
    assert seen(alice) == seen(bob) == seen(fresh_clone(world)) == WITHOUT_ADYEN
    assert bob.api.get(decided).undone == "dropped"


def refactor(clone, message="Refactor"):
    """Leave no line of the work that switched to Adyen."""
    clone.commit({"src/gateway.py": "def client():\n    return Adyen.from_settings(settings).client\n"}, message)


IN_DOUBT = {"We use Adyen": "stale", "Wrap every call": "stale"}


@pytest.mark.parametrize(
    ("squash", "expected"),
    [
        ("git checkout --orphan new && git commit -m All && git branch -M main", WITH_ADYEN),
        ("git reset --soft HEAD~2 && git commit -m Both", IN_DOUBT),
    ],
    ids=["all history", "the last commits"],
)
def test_squashing_main_brings_no_earlier_decision_back(world, alice, monkeypatch, squash, expected):
    switch_to_adyen(alice, on_main=True)
    refactor(alice)
    alice.git("push", "-q")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", f"{int(time.time()) + 60} +0000")
    alice.run("sh", "-c", f"{squash} && git push -f origin main")
    assert seen(alice) == seen(fresh_clone(world)) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [("Switch backend client", WITH_ADYEN), ("Add an undo button", IN_DOUBT), ("pay: revert Adyen", WITHOUT_ADYEN)],
)
def test_a_rewriting_of_the_code_is_a_revert_only_if_it_says_so(alice, message, expected):
    switch_to_adyen(alice)
    refactor(alice, message)
    assert seen(alice) == expected


def test_a_shallow_clone_hears_of_a_merge_that_was_pushed_last(world, alice, carol):
    switch_to_adyen(alice)
    carol.git("pull", "-q")
    refactor(carol)
    carol.git("push", "-q")
    assert seen(fresh_clone(world, "--depth=1")) == WITH_ADYEN


@pytest.mark.parametrize("on_main", [True, False])
def test_a_drop_reaches_shallow_clones_and_those_whose_main_is_outdated(world, alice, bob, on_main):
    switch_to_adyen(alice, on_main=on_main)
    bob.git("pull", "-q")
    alice.git("reset", "-q", "--hard", "HEAD~")
    alice.git("push", "-qf")
    bob.git("fetch", "-q")
    bob.git("switch", "-qc", "next-task", "origin/main")
    assert seen(bob) == seen(fresh_clone(world, "--depth=1")) == WITHOUT_ADYEN


@pytest.mark.parametrize(("reverts", "expected"), [(1, WITH_ADYEN), (2, WITHOUT_ADYEN)])
def test_a_shallow_clone_forgets_a_revert_that_was_dropped(world, alice, reverts, expected):
    switch_to_adyen(alice)
    for _ in range(reverts):
        alice.run("sh", "-c", "git revert --no-edit -m1 HEAD && git push")
    time.sleep(1)  # Observations are ordered by the second in which they were made.
    alice.run("sh", "-c", "git reset --hard HEAD~ && git push -f")
    refactor(alice)
    alice.git("push", "-q")
    assert seen(fresh_clone(world, "--depth=1")) == expected


def test_a_pushed_merge_that_the_host_drops_at_once_is_flagged(world, alice):
    switch_to_adyen(alice)
    world.remote.git("update-ref", "refs/heads/main", "main~")
    assert seen(fresh_clone(world)) == WITHOUT_ADYEN


def test_a_merge_that_the_host_refused_has_not_landed(world, alice):
    world.remote.write({"hooks/update": '#!/bin/sh\ntest "$1" != refs/heads/main\n'})
    (world.remote.path / "hooks/update").chmod(0o755)
    alice.git("switch", "-qc", "adyen")
    alice.commit(ADYEN)
    alice.add("We use Adyen", kind="decision", about=["."])
    alice.run("sh", "-c", "git switch main && git merge adyen && ! git push && git reset --hard origin/main")
    alice.git("push", "-q", "origin", "adyen")
    assert seen(alice) == seen(fresh_clone(world)) == {}


def test_a_correction_in_reverted_work_stands_on_an_older_branch_too(solo):
    wrong = solo.add("Wrong", on=[CAPTURE])
    solo.git("branch", "older")
    solo.git("switch", "-qc", "adyen")
    solo.commit(ADYEN)
    solo.api.revise(wrong, "Right")
    solo.add("We use Adyen", kind="decision", about=["."])
    solo.run("sh", "-c", "git switch main && git merge adyen && git revert --no-edit HEAD && git switch older")
    assert seen(solo) == {"Right": "fresh"}


@pytest.mark.parametrize("undo", ["git revert --no-edit HEAD && git push", "git reset --hard HEAD~ && git push -f"])
def test_a_decision_on_main_rests_on_the_edits_that_were_under_way(world, alice, undo):
    alice.edit("src/pay.py", "round(price * 100)", "truncate_toward_zero(price * 100)")
    alice.add("We cut fractions off", kind="decision", about=["."])
    alice.commit()
    assert seen(alice) == {"We cut fractions off": "fresh"}
    alice.run("sh", "-c", f"git push && {undo}")
    assert seen(alice) == {"We cut fractions off": "stale"}
    alice.api.sync()
    assert seen(fresh_clone(world)) == {"We cut fractions off": "stale"}


@pytest.mark.parametrize("missing", ["push", "fetch"])
def test_a_commit_that_has_yet_to_arrive_was_not_dropped(alice, bob, missing):
    alice.commit(ADYEN)
    decided = alice.add("We use Adyen", kind="decision", about=["."])
    if missing == "push":
        alice.api.sync()
    else:
        alice.git("push", "-q")
    bob.api.sync()
    assert (bob.state(decided), bob.api.get(decided).undone) == ("fresh", None)


@pytest.mark.parametrize("undo", ["git revert --no-edit HEAD", "git reset --hard HEAD~"])
def test_a_decision_revised_after_a_push_does_not_fall_with_the_last_commit(world, alice, undo):
    revised = alice.add("We use Stripe", kind="decision", about=["."])
    alice.commit({".env": "DEBUG_EVERYTHING = the line that must go\n"})
    alice.git("push", "-q")
    alice.api.revise(revised, "We use Adyen")
    alice.run("sh", "-c", f"git push && {undo} && git push -f")
    assert seen(alice) == seen(fresh_clone(world)) == {"We use Adyen": "stale"}


def test_a_revert_is_seen_after_the_files_have_moved_and_so_is_its_reapplying(world, alice):
    switch_to_adyen(alice, work={"src/pay.py": PAY.replace("self.send", "self.send_through_adyen", 1)})
    alice.git("mv", "src", "lib")
    alice.commit()
    alice.git("revert", "--no-edit", "-m1", "HEAD~")
    alice.git("push", "-q")
    assert seen(alice) == seen(fresh_clone(world)) == WITHOUT_ADYEN
    alice.git("revert", "--no-edit", "HEAD")
    assert seen(alice) == WITH_ADYEN


def test_a_revert_of_one_of_two_moved_files_brings_no_earlier_decision_back(alice):
    work = {"src/pay.py": PAY.replace("self.send", "self.send_through_adyen"), "src/ledger.py": LEDGER + "DEBUG = 1\n"}
    switch_to_adyen(alice, work=work)
    alice.run("sh", "-c", "git mv src lib && git commit -m Move && git revert -n adyen && git checkout HEAD lib/pay.py")
    alice.git("commit", "--no-edit")
    assert seen(alice) == WITH_ADYEN


REPORT = {"src/report.py": "def report(orders):\n    return sum(order.total for order in orders)\n"}


@pytest.mark.parametrize(
    ("then", "expected"),
    [
        ("git revert --no-edit HEAD~", IN_DOUBT),
        ("git rebase --onto main HEAD~", IN_DOUBT),
        ("mkdir src/pay && git mv src/gateway.py src/pay && git commit -m Move", WITH_ADYEN),
        ("git mv src/gateway.py src/adyen.py && git commit -m Rename", WITH_ADYEN),
        ("echo 'CLIENT = Adyen.from_settings(settings)' > src/gateway.py && git commit -am Rework", WITH_ADYEN),
    ],
    ids=["reverted", "dropped", "moved", "renamed", "reworked"],
)
def test_a_branch_that_lands_without_the_commit_of_a_decision_leaves_that_in_doubt(world, alice, then, expected):
    revised = alice.add("We use Stripe", kind="decision", about=["."])
    alice.git("switch", "-qc", "adyen")
    alice.commit(ADYEN)
    alice.api.revise(revised, "We use Adyen")
    decided = alice.add("Wrap every call", kind="decision", about=["."])
    alice.commit(REPORT)
    alice.run("sh", "-c", f"{then} && git push origin adyen && git switch main && git merge --squash adyen")
    alice.commit()
    alice.run("sh", "-c", "git push origin main :adyen && git branch -D adyen && git mem sync")
    assert seen(alice) == seen(fresh_clone(world)) == seen(fresh_clone(world, "--depth=1")) == expected
    alice.api.confirm(decided)
    alice.commit({"later.txt": "later\n"})
    assert alice.state(decided) == "fresh"


def test_a_shallow_clone_does_not_tell_others_that_a_refused_push_has_landed(world, alice, bob):
    world.remote.write({"hooks/update": '#!/bin/sh\ntest "$1" != refs/heads/main\n'})
    (world.remote.path / "hooks/update").chmod(0o755)
    alice.commit(ADYEN)
    alice.add("We use Adyen", kind="decision", about=["."])
    alice.run(
        "sh", "-c", "! git push && git switch -c adyen && git branch -f main origin/main && git push origin adyen"
    )
    (world.remote.path / "hooks/update").unlink()
    bob.commit(REPORT)
    bob.git("push", "-q")
    assert seen(fresh_clone(world)) == {}
    fresh_clone(world, "--depth=1").api.sync()
    assert seen(fresh_clone(world)) == {}
