"""Memory follows its work, however that lands."""

import pytest

from gitmem import InvalidInputError
from tests.support.world import CAPTURE, CENTS, PAY, Clone


def change(repo):
    repo.edit("src/pay.py", "round(price * 100)", "int(Decimal(price) * 100)")


def learn(repo, when="after", branch="feature"):
    """Do some work on a new branch, and record a decision and an anchored fact at one of three moments."""
    if branch:
        repo.git("switch", "-qc", branch)

    def record():
        return [repo.add(f"Decided on {branch}", kind="decision"), repo.add(f"Seen on {branch}", on=[CENTS])]

    memories = record() if when == "before" else []
    change(repo)
    memories = memories or (record() if when == "uncommitted" else [])
    repo.commit()
    memories = memories or record()
    if when == "before":
        repo.api.confirm(memories[1])
    return memories


def states(repo, memories):
    return [repo.state(memory) for memory in memories]


FRESH, ELSEWHERE = ["fresh"] * 2, ["elsewhere"] * 2
MOMENTS = ["before", "uncommitted", "after"]


@pytest.fixture
def host(world):
    """Stands in for a hosting service: it merges, and has no gitmem."""
    return world.clone("host", init=False)


def land(host, branch="feature", how="squash", delete=True):
    host.git("fetch", "-q", "--prune")
    host.git("reset", "-q", "--hard", "origin/main")
    host.edit("src/pay.py", "Payments", "Our Payments")
    host.commit(message="Landed meanwhile")
    if how == "squash":
        host.git("merge", "-q", "--squash", f"origin/{branch}")
        host.commit(message="Squashed")
    elif how == "rebase":
        host.git("cherry-pick", f"HEAD..origin/{branch}")
    else:
        host.git("merge", "-q", "--no-ff", f"origin/{branch}", "-m", "Merged")
    deletions = [f":{branch}"] if delete else []
    host.git("push", "-q", "origin", "main", *deletions)


def fresh_clone(world, *options):
    world.remote.git("gc", "-q", "--prune=now")
    return world.clone(f"fresh{len(options)}", *options)


@pytest.mark.parametrize("when", MOMENTS)
@pytest.mark.parametrize("merge", ["--ff-only", "--no-ff", "--squash"])
def test_memory_is_elsewhere_until_merged_with_no_hook_and_no_remote(solo, when, merge):
    memories = learn(solo, when)
    assert states(solo, memories) == FRESH
    solo.git("switch", "-q", "main")
    assert states(solo, memories) == ELSEWHERE
    assert solo.api.context().text == ""

    solo.git("merge", "-q", merge, "--no-edit", "feature")
    solo.commit()
    solo.git("branch", "-qD", "feature")
    assert states(solo, memories) == FRESH
    assert not any(memory.orphan for memory in solo.api.memories())


def test_a_branch_without_commits_keeps_its_memory_even_when_it_catches_up(solo):
    solo.git("switch", "-qc", "feature")
    memories = [solo.add("Decided", kind="decision"), solo.add("Seen", on=[CENTS])]
    solo.git("switch", "-q", "main")
    assert states(solo, memories) == ELSEWHERE
    solo.commit({"new.txt": "main moves on\n"})
    solo.git("rebase", "-q", "main", "feature")
    assert states(solo, memories) == FRESH
    solo.git("switch", "-q", "main")
    assert states(solo, memories) == ELSEWHERE


@pytest.mark.parametrize("when", MOMENTS)
def test_worktrees_see_their_own_truth_and_removing_one_loses_nothing(alice, when):
    shared = alice.add("Rounds", on=[CENTS])
    alice.git("worktree", "add", "-q", "../tree", "-b", "feature")
    tree = Clone(alice.path.parent / "tree")
    memories = learn(tree, when, branch=None)
    assert states(tree, [shared, *memories]) == ["stale", *FRESH]
    assert states(alice, [shared, *memories]) == ["fresh", *ELSEWHERE]

    alice.git("worktree", "remove", "../tree")
    assert states(alice, memories) == ELSEWHERE
    alice.git("merge", "-q", "feature")
    alice.git("branch", "-qd", "feature")
    assert states(alice, [shared, *memories]) == ["stale", *FRESH]


def amend(repo):
    repo.edit("src/pay.py", "RETRIES = 3", "RETRIES = 9")
    repo.git("commit", "-qa", "--amend", "-m", "Reworded")


def fixup(repo):
    repo.edit("src/pay.py", "RETRIES = 3", "RETRIES = 9")
    repo.git("commit", "-qa", "--fixup=HEAD")
    repo.git("rebase", "-qi", "--autosquash", "main", env={"GIT_SEQUENCE_EDITOR": "true"})


def rebase(repo):
    repo.git("switch", "-q", "main")
    repo.commit({"src/pay.py": PAY.replace("RETRIES = 3", "RETRIES = 9")})
    repo.git("rebase", "-q", "main", "feature")


@pytest.mark.parametrize("rewrite", [amend, fixup, rebase])
def test_memory_follows_rewritten_commits(solo, rewrite):
    memories = learn(solo)
    rewrite(solo)
    assert states(solo, memories) == FRESH
    solo.git("switch", "-q", "main")
    assert states(solo, memories) == ELSEWHERE
    solo.git("merge", "-q", "feature")
    solo.git("branch", "-qd", "feature")
    solo.git("reflog", "expire", "--expire=now", "--all")
    solo.git("gc", "-q", "--prune=now")
    assert states(solo, memories) == FRESH


def test_memory_follows_a_picked_commit_and_not_its_neighbours(solo):
    solo.git("switch", "-qc", "feature")
    solo.commit({"first.txt": "the first piece of work\n"})
    first = solo.add("About the first", kind="decision")
    memories = learn(solo, branch=None)
    solo.git("switch", "-qc", "release", "main")
    solo.git("cherry-pick", "feature")
    assert states(solo, [first, *memories]) == ["elsewhere", *FRESH]


@pytest.mark.parametrize("when", MOMENTS)
@pytest.mark.parametrize("how", ["squash", "rebase", "merge"])
def test_work_merged_by_a_host_applies_in_every_clone(world, alice, host, when, how):
    memories = learn(alice, when)
    alice.edit("src/pay.py", "RETRIES = 3", "RETRIES = 3\nTIMEOUT_SECONDS = 30")
    alice.commit(message="After review")
    alice.git("push", "-qu", "origin", "feature")
    land(host, how=how)
    assert states(fresh_clone(world), memories) == FRESH
    assert states(fresh_clone(world, "--depth=1"), memories) == FRESH

    host.edit("src/pay.py", "* 100", "* 1000")
    host.commit()
    host.git("push", "-q")
    alice.git("switch", "-q", "main")
    alice.git("pull", "-q")
    assert states(alice, memories) == ["fresh", "stale"]
    assert states(fresh_clone(world, "--no-tags", "--single-branch"), memories) == ["fresh", "stale"]


@pytest.mark.parametrize("edit", [("def to_cents(price):", "def to_cents(price: str) -> int:"), ("Decimal(", "D(")])
@pytest.mark.parametrize("delete", [True, False])
def test_work_lands_with_review_commits_made_on_the_host(world, alice, host, edit, delete):
    alice.git("switch", "-qc", "feature")
    alice.write({"src/rates.py": "DEFAULT_CURRENCY = 'EUR'\nSUPPORTED_CURRENCIES = ['EUR', 'USD']\n"})
    decision, _ = learn(alice, branch=None)
    alice.git("push", "-qu", "origin", "feature")
    host.git("fetch", "-q")
    host.git("switch", "-q", "feature")
    host.edit("src/pay.py", *edit)
    host.commit(message="Apply suggestion")
    host.git("push", "-q")
    host.git("switch", "-q", "main")
    land(host, delete=delete)
    assert fresh_clone(world).state(decision) == "fresh"


def test_a_stacked_branch_does_not_land_with_the_one_below_it(world, alice, host):
    lower = learn(alice)
    alice.git("switch", "-qc", "upper")
    early = alice.add("Decided above", kind="decision")
    alice.commit({"src/upper.py": "def above_everything():\n    return 'upper work'\n"})
    upper = [early, alice.add("Seen above, of the lower work", on=[CENTS])]
    alice.git("push", "-q", "origin", "feature", "upper")
    alice.git("switch", "-q", "feature")
    assert states(alice, upper) == ELSEWHERE

    land(host)
    clone = fresh_clone(world)
    assert states(clone, lower + upper) == FRESH + ELSEWHERE
    land(host, "upper")
    clone.git("pull", "-q", "--prune")
    assert states(clone, lower + upper) == FRESH + FRESH


def test_work_after_a_merge_on_the_same_branch_has_not_landed(alice, host):
    merged = learn(alice)
    alice.git("push", "-qu", "origin", "feature")
    land(host, delete=False)
    alice.commit({"later.txt": "work that came after the merge\n"})
    later = alice.add("Decided later", kind="decision")
    alice.git("switch", "-q", "main")
    alice.git("pull", "-q")
    assert states(alice, [*merged, later]) == [*FRESH, "elsewhere"]


def test_without_hooks_sync_still_tells_others_of_the_landing(world, host):
    author = world.clone("author", init=False)
    author.api.init(hooks=False)
    memories = learn(author, "before")
    author.git("push", "-qu", "origin", "feature")
    land(host)
    author.git("switch", "-q", "main")
    author.git("pull", "-q", "--prune")
    author.git("branch", "-qD", "feature")
    author.api.sync()
    assert states(fresh_clone(world, "--depth=1"), memories) == FRESH


def test_a_noted_landing_reaches_shallow_clones_after_the_code_has_moved_on(world, alice, host):
    on_main = alice.add("Rejects zero", on=[CAPTURE])
    memories = learn(alice)
    alice.git("push", "-qu", "origin", "feature")
    land(host)
    alice.git("switch", "-q", "main")
    alice.git("pull", "-q")
    alice.commit({"src/pay.py": PAY.replace("100", "7").replace("<= 0", "< 0")})
    alice.git("push", "-q")
    shallow = fresh_clone(world, "--depth=1")
    assert states(shallow, [on_main, *memories]) == ["stale", "fresh", "stale"]
    shallow.git("switch", "-q", "--detach")
    assert states(shallow, [on_main, *memories]) == ["stale", "fresh", "stale"]


def test_a_shallow_clone_of_one_branch_can_record_and_its_work_lands(world, alice, host):
    learn(alice)
    alice.git("push", "-qu", "origin", "feature")
    sandbox = world.clone("sandbox", "--depth=1", "--branch=feature")
    memory = sandbox.add("Decided in a sandbox", kind="decision")
    sandbox.commit({"sandbox.txt": "work done in the sandbox\n"})
    sandbox.git("push", "-q")
    alice.git("switch", "-q", "main")
    alice.git("pull", "-q")
    assert alice.state(memory) == "elsewhere"
    land(host)
    assert fresh_clone(world).state(memory) == "fresh"


@pytest.mark.parametrize("edited_again", [False, True])
def test_uncommitted_evidence_belongs_to_the_branch_that_commits_it(alice, edited_again):
    change(alice)
    alice.write({"jobs/queue.py": "JOBS = []\n"})
    memories = [alice.add("Uses Decimal", on=[CENTS]), alice.add("Jobs live here", about=["jobs"])]
    assert states(alice, memories) == FRESH
    alice.git("switch", "-qc", "feature")
    if edited_again:
        alice.edit("src/pay.py", "* 100", "* 10")
    here = ["stale" if edited_again else "fresh", "fresh"]
    assert states(alice, memories) == here
    alice.commit()
    assert states(alice, memories) == here
    alice.git("switch", "-q", "main")
    assert states(alice, memories) == ELSEWHERE
    alice.git("push", "-q")
    assert alice.api.status().remotes[0].unpublished == 2


def test_uncommitted_evidence_that_is_edited_again_and_committed_on_main_is_stale_for_all(alice, bob):
    change(alice)
    memory = alice.add("Uses Decimal", on=[CENTS])
    alice.commit({"src/pay.py": PAY.replace("100", "7")})
    alice.git("push", "-q")
    bob.git("pull", "-q")
    assert (alice.state(memory), bob.state(memory)) == ("stale", "stale")


def test_memory_on_unpushed_commits_of_main_survives_a_rebasing_pull(alice, bob):
    memories = learn(alice, branch=None)
    bob.commit({"other.txt": "other\n"})
    bob.git("push", "-q")
    alice.git("pull", "-q", "--rebase")
    alice.commit({"src/pay.py": PAY.replace("100", "7")})
    alice.git("push", "-q")
    bob.git("pull", "-q")
    assert states(alice, memories) == states(bob, memories) == ["fresh", "stale"]


@pytest.mark.parametrize("outcome", ["merged", "abandoned"])
def test_main_keeps_the_old_version_until_the_merge(world, alice, host, outcome):
    revised, forgotten = alice.add("Old text", on=[CAPTURE]), alice.add("Still true")
    alice.git("switch", "-qc", "feature")
    alice.api.revise(revised, "New text")
    change(alice)
    alice.commit()
    alice.api.forget(forgotten)
    assert alice.texts() == ["New text"]
    alice.git("push", "-qu", "origin", "feature")
    alice.git("switch", "-q", "main")
    shallow = world.clone("shallow", "--depth=1")
    assert alice.texts() == shallow.texts() == ["Old text", "Still true"]

    if outcome == "merged":
        land(host)
    else:
        alice.git("push", "-q", "origin", ":feature")
    alice.git("branch", "-qD", "feature")
    alice.git("pull", "-q", "--prune")
    expected = ["New text"] if outcome == "merged" else ["Old text", "Still true"]
    assert alice.texts() == fresh_clone(world).texts() == fresh_clone(world, "--depth=1").texts() == expected


@pytest.mark.parametrize("settle", ["revise", "forget"])
def test_rival_revisions_conflict_until_settled(solo, settle):
    memory = solo.add("Retry 3 times")
    for count in "45":
        solo.git("switch", "-qc", f"retry{count}", "main")
        solo.commit({f"{count}.txt": count})
        solo.api.revise(memory, f"Retry {count} times")
    solo.git("switch", "-q", "main")
    solo.git("merge", "-q", "--no-edit", "retry4", "retry5")
    (torn,) = solo.api.status().conflicts
    assert {torn.text, *(rival.text for rival in torn.conflicts)} == {"Retry 4 times", "Retry 5 times"}
    served = solo.api.context().text
    assert "Retry 4 times" in served
    assert "Retry 5 times" in served
    with pytest.raises(InvalidInputError, match="conflicting versions"):
        solo.api.confirm(memory)

    if settle == "revise":
        solo.api.revise(memory, "Retry 6 times")
    else:
        solo.api.forget(memory)
    assert solo.texts() == (["Retry 6 times"] if settle == "revise" else [])
    assert solo.api.status().conflicts == ()


def test_what_landed_after_my_branch_began_applies_where_its_evidence_matches(solo):
    solo.git("branch", "mine")
    change(solo)
    solo.commit()
    memories = [solo.add("Anywhere"), solo.add("Same here", on=[CAPTURE]), solo.add("Not here", on=[CENTS])]
    solo.git("switch", "-q", "mine")
    assert states(solo, memories) == ["fresh", "fresh", "elsewhere"]


def test_forgetting_what_main_deleted_leaves_it_to_older_code(solo):
    memory = solo.add("Posts", on=["src/ledger.py::post_entry"])
    solo.git("branch", "old")
    solo.git("rm", "-q", "src/ledger.py")
    solo.commit()
    solo.api.forget(memory)
    assert solo.state(memory) == "retired"
    solo.git("switch", "-q", "old")
    assert solo.state(memory) == "fresh"


def test_an_abandoned_branch_leaves_its_attempts_but_not_its_decisions(world, alice):
    decision, about_its_code = learn(alice)
    attempts = [alice.add("Caching made it slower", on=on, outcome="failed") for on in ([CAPTURE], [])]
    alice.git("push", "-qu", "origin", "feature")
    alice.git("switch", "-q", "main")
    assert states(alice, attempts) == ELSEWHERE
    alice.git("push", "-q", "origin", ":feature")
    alice.git("branch", "-qD", "feature")
    for clone in (alice, fresh_clone(world)):
        assert states(clone, [*attempts, decision, about_its_code]) == FRESH + ELSEWHERE
        assert clone.api.context().text.count("from branch `feature`, not known to be merged") == 2

    (adopted,) = alice.api.confirm(decision)
    assert (adopted.state, adopted.orphan) == ("fresh", False)


def test_memory_stays_local_until_its_branch_is_pushed_or_synced(alice, bob):
    learn(alice, branch="one")
    alice.git("switch", "-qc", "two", "main")
    alice.add("Decided on two")
    alice.git("switch", "-q", "main")
    alice.commit({"main.txt": "main\n"})
    alice.add("Decided on main")

    def received():
        bob.git("pull", "-q")
        return sorted(event.text for event in bob.api.log())

    alice.git("push", "-q")
    assert received() == ["Decided on main"]
    assert "Decided on one" not in bob.git("grep", "-aoh", "Decided on ...", "refs/memory-remotes/origin/notes").out
    alice.git("push", "-q", "origin", "one")
    assert received() == ["Decided on main", "Decided on one", "Seen on one"]
    alice.api.sync()
    assert "Decided on two" in received()


@pytest.mark.parametrize("commits", [False, True])
def test_two_people_with_one_branch_name_keep_their_memory_apart(alice, bob, host, commits):
    memories = {}
    for clone in (alice, bob):
        clone.git("switch", "-qc", "fix")
        memories[clone] = clone.add(f"Decided in {clone.path.name}")
        if commits or clone is bob:
            clone.commit({f"{clone.path.name}.txt": f"the work of {clone.path.name}\n"})
    alice.api.sync()
    bob.git("push", "-qu", "origin", "fix")
    alice.git("fetch", "-q")
    assert (alice.texts(), bob.texts()) == (["Decided in alice"], ["Decided in bob"])
    land(host, "fix", delete=False)
    alice.git("switch", "-q", "main")
    alice.git("pull", "-q")
    assert alice.texts() == ["Decided in bob"]


@pytest.mark.parametrize("commits", [False, True])
@pytest.mark.parametrize("reuse", ["delete", "reset"])
def test_a_reused_name_has_nothing_of_the_earlier_work(solo, commits, reuse):
    solo.git("switch", "-qc", "fix")
    solo.add("First use")
    if commits:
        solo.commit({"first.txt": "the first use of the name\n"})
    solo.git("switch", "-q", "main")
    if reuse == "delete":
        solo.git("branch", "-qD", "fix")
    else:
        solo.commit()
    solo.git("switch", "-qC", "fix")
    left_from_first = [] if commits else ["First use"]  # With no work, it belongs where its branch began.
    assert solo.texts() == left_from_first
    solo.add("Second use")
    solo.commit({"second.txt": "the second use of the name\n"})
    solo.git("switch", "-q", "main")
    solo.git("merge", "-q", "fix")
    assert solo.texts() == [*left_from_first, "Second use"]


def test_a_renamed_branch_keeps_its_memory(solo):
    solo.git("switch", "-qc", "draft")
    memory = solo.add("Decided")
    solo.git("branch", "-m", "final")
    assert solo.state(memory) == "fresh"


def test_everywhere_applies_at_once(solo):
    solo.git("switch", "-qc", "feature")
    memory = solo.add("CI is slow on Mondays", everywhere=True)
    solo.git("switch", "-q", "main")
    assert solo.state(memory) == "fresh"


def test_the_default_branch_can_have_any_name(world):
    repo = world.repository("odd", options=["-b", "production"])
    shared = repo.add("Decided on production")
    memories = learn(repo, "before")
    repo.git("switch", "-q", "production")
    assert states(repo, [shared, *memories]) == ["fresh", *ELSEWHERE]


def test_list_at_answers_for_any_commit(solo):
    old = solo.add("Rounds", on=[CENTS])
    memories = learn(solo)

    def at(revision):
        return {memory.id: memory.state for memory in solo.api.memories(at=revision)}

    assert at("main") == {old: "fresh"}
    solo.git("switch", "-q", "main")
    assert at("feature") == {old: "stale", **dict.fromkeys(memories, "fresh")}
