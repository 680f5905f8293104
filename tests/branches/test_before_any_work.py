"""What is learned before a first commit belongs to the work that follows, or with none, to where it was learned."""

import pytest

from tests.support.world import PAY, Clone

WORK = {"work.py": "def work():\n    return 'the work that followed'\n"}


def decide(clone):
    return clone.add("Refunds are whole", kind="decision", about=["."])


@pytest.mark.parametrize("ending", ["picked", "abandoned", "no work"])
@pytest.mark.parametrize("head", [("--detach",), ("-b", "agent")], ids=["detached", "branch"])
def test_a_worktree_can_be_removed_before_anything_has_looked(alice, bob, head, ending):
    for name, options in (("idle", ["--detach"]), ("tree", head)):  # Their reflogs begin alike.
        alice.git("worktree", "add", "-q", *options, f"../{name}")
    tree = Clone(alice.path.parent / "tree")
    memory = decide(tree)
    assert (tree.state(memory), alice.state(memory)) == ("fresh", "elsewhere")
    alice.commit({"other.txt": "main moves on\n"})
    commit = tree.commit(WORK) if ending != "no work" else None
    alice.git("worktree", "remove", "../tree")
    alice.git("branch", "-qD", "agent", check=False)
    if ending == "picked":
        alice.git("cherry-pick", commit)
    alice.git("push", "-q")
    bob.git("pull", "-q")
    expected = [] if ending == "abandoned" else ["Refunds are whole"]
    assert alice.texts() == bob.texts() == expected


def test_a_picked_commit_is_followed_after_its_original_was_pruned(solo):
    solo.git("worktree", "add", "-q", "--detach", "../tree")
    tree = Clone(solo.path.parent / "tree")
    memory = decide(tree)
    commit = tree.commit(WORK, "Refund in whole")
    solo.commit({"other.txt": "main moves on\n"})
    solo.run("sh", "-c", f"git cherry-pick {commit} && git worktree remove ../tree && git gc --prune=now")
    assert solo.state(memory) == "fresh"


@pytest.mark.parametrize(("ending", "state"), [("switch", "elsewhere"), ("branch -M", "fresh")])
def test_an_unborn_branch_beside_main_keeps_its_memory(solo, ending, state):
    solo.git("checkout", "-q", "--orphan", "site")
    memory = decide(solo)
    assert solo.state(memory) == "fresh"
    solo.commit(WORK)
    assert solo.state(memory) == "fresh"
    solo.git(*ending.split(), "main")
    assert solo.state(memory) == state


@pytest.mark.parametrize(
    "steps",
    [("decide", "logger"), ("decide", "empty file"), ("work", "import", "decide"), ("decide", "import", "work")],
    ids=", ".join,
)
def test_main_does_not_merge_a_branch_by_taking_the_same_small_step(solo, steps):
    small_steps = {
        "logger": {"src/pay.py": PAY + "logger = logging.getLogger(__name__)\n"},
        "import": {"src/pay.py": "import logging\n" + PAY},
        "empty file": {"src/__init__.py": ""},
    }
    solo.git("switch", "-qc", "trial")
    for step in steps:
        if step == "decide":
            decide(solo)
        else:
            solo.commit(small_steps.get(step, WORK))
    solo.git("switch", "-q", "main")
    other_work = {} if "work" in steps else {"other.txt": "main moves on\n"}
    solo.commit(small_steps[steps[1]] | other_work, "Something else")
    assert solo.texts() == []


def test_a_detached_head_goes_on_as_the_branch_that_it_is_named(solo):
    solo.git("switch", "-q", "--detach")
    memory = decide(solo)
    solo.git("switch", "-qc", "trial")
    assert solo.state(memory) == "fresh"
    solo.commit(WORK)
    solo.git("switch", "-q", "main")
    assert solo.state(memory) == "elsewhere"


def test_edits_that_were_thrown_away_with_their_branch_were_its_work(solo):
    solo.git("switch", "-qc", "trial")
    solo.edit("src/pay.py", "* 100", "* 2")
    memory = decide(solo)
    solo.git("switch", "-q", "--discard-changes", "main")
    solo.git("branch", "-qD", "trial")
    assert solo.state(memory) == "elsewhere"


def test_what_a_job_records_on_a_detached_head_reaches_the_team(alice, bob):
    alice.git("switch", "-q", "--detach")
    memory = decide(alice)
    alice.api.sync()
    bob.api.sync()
    assert bob.state(memory) == "fresh"

    alice.commit(WORK)  # It had work after all.
    alice.api.sync()
    bob.api.sync()
    assert bob.state(memory) == "elsewhere"


def test_a_branch_that_is_pushed_without_commits_has_its_memory_for_whoever_checks_it_out(alice, bob):
    alice.git("switch", "-qc", "plan")
    memory = decide(alice)
    alice.git("push", "-qu", "origin", "plan")
    bob.git("pull", "-q")
    assert (bob.state(memory), bob.api.get(memory).orphan) == ("elsewhere", False)
    bob.git("switch", "-q", "plan")
    assert bob.state(memory) == "fresh"

    bob.commit(WORK)
    bob.git("push", "-q")
    bob.git("switch", "-q", "main")
    bob.git("merge", "-q", "--squash", "plan")
    bob.commit(message="Squashed")
    bob.git("push", "-q", "origin", "main", ":plan")
    alice.git("switch", "-q", "main")
    alice.git("pull", "-q", "--prune")
    assert alice.state(memory) == "fresh"


@pytest.mark.parametrize(
    ("on_main", "state"),
    [
        ({"src/pay.py": f"import logging\n{PAY}LIMIT = 5\n"}, "elsewhere"),
        ({"src/pay.py": f"import logging\n{PAY}", "other.py": "LIMIT = 5\n"}, "elsewhere"),
        ({"src/pay.py": f"{PAY}import logging\n"}, "elsewhere"),
        ({"src/pay.py": f"import logging\n{PAY}"}, "fresh"),
    ],
    ids=["among other lines", "beside other files", "in another place", "the very same change"],
)
def test_one_common_line_does_not_make_a_branch_merged(solo, on_main, state):
    solo.git("switch", "-qc", "logs")
    solo.commit({"src/pay.py": f"import logging\n{PAY}"})
    memory = decide(solo)
    solo.git("switch", "-q", "main")
    solo.commit(on_main, "On main")
    assert solo.state(memory) == state


def test_recording_never_writes_to_the_config(alice):
    alice.git("switch", "-qc", "fix")
    (alice.path / ".git/config.lock").touch()  # As in a sandbox, git cannot change it.
    assert alice.state(decide(alice)) == "fresh"


def test_jujutsu_moves_a_detached_head_to_the_change_that_it_finishes(solo):
    solo.git("switch", "-qc", "scratch")
    start, change = solo.rev("HEAD"), solo.commit(WORK)
    solo.git("switch", "-q", "--detach", "main")
    memory = decide(solo)
    for commit, state in ((change, "fresh"), (start, "elsewhere")):
        solo.git("update-ref", "--no-deref", "-m", "export from jj", "HEAD", commit)
        assert solo.state(memory) == state
