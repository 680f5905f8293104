"""The current code takes over what the last release wrote, and works beside it in one team and in one clone."""

import fcntl
import json
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

import gitmem
from tests.compatibility.sections.agents import CLIENTS
from tests.compatibility.sections.outlines import leaves
from tests.support.world import CAPTURE, CENTS, Clone

PROPOSE_TWO_AND_REJECT_ONE = """
import gitmem
repository = gitmem.Repository()
texts = ["Never use floats for money", "Deploy on Mondays"]
kept, rejected = repository.propose([gitmem.Proposal(text=text, evidence=text) for text in texts])
repository.reject(rejected.id)
print(kept.id)
"""


@pytest.fixture
def old(world, release):
    """A clone whose owner has the release."""
    return release.clone(world, "old")


@pytest.fixture
def upgraded(old):
    """The same clone as `old`, after its owner has installed the current code and done nothing else."""
    return Clone(old.path)


@pytest.fixture
def new(world):
    """Another clone, whose owner has the current code."""
    return world.clone("new")


def files_in(folder):
    """Return the content of each file under `folder`, leaving out any .git folder in it."""
    contents = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if path.is_file() and ".git" not in name.parts:
            contents[name.as_posix()] = path.read_bytes()
    return contents


def lost_values(released_output, current_output):
    """Return the values in the release's JSON output that the current one lacks. It may have more keys."""
    return set(leaves(released_output)) - set(leaves(current_output))


def by_id(memories):
    return {memory["id"]: memory for memory in memories}


def push_code(clone):
    """Push a new commit. The pre-push hook sends memory along."""
    clone.commit()
    clone.git("push", "-q")


def test_the_release_is_what_runs_in_its_clones(old, release):
    module = old.python("import gitmem; print(gitmem.__file__)").strip()
    assert Path(module).is_relative_to(release.folder)
    imports = old.mem("--version", env={"PYTHONVERBOSE": "1"}).err
    assert str(release.folder / "gitmem") in imports


def test_memories_written_by_the_release_read_the_same(old, upgraded):
    stale = old.add("Zero amounts are refused", "--on", CAPTURE, "--kind", "gotcha", "--why", "Fees", "--tag", "bank")
    fresh = old.add("Prices are rounded", "--on", CENTS, "--pin")
    private = old.add("My sandbox account is slow", "--private")
    old.mem("forget", old.add("Releases happen on Fridays"))
    old.mem("set", "src", "owner=payments")
    old.mem("link", "src/pay.py", "depends-on", "src/ledger.py")
    old.edit("src/pay.py", "amount <= 0", "amount < 1")
    listed = by_id(old.json("list", "--all"))
    refs = old.refs()

    result = upgraded.mem("list", "--all", "--json")
    listed_now = by_id(json.loads(result.out))
    assert result.err == ""
    assert listed_now.keys() == listed.keys()
    assert lost_values(listed, listed_now) == set()
    assert (upgraded.state(stale), upgraded.state(fresh)) == ("stale", "fresh")
    assert upgraded.api.get(private).private
    assert upgraded.refs() == refs


def test_a_private_memory_of_the_release_stays_private_until_shared(old, upgraded, new):
    private = old.add("My sandbox account is slow", "--private")
    upgraded.mem("sync")
    new.api.sync()
    assert new.texts() == []

    upgraded.mem("share", private)
    upgraded.mem("sync")
    new.api.sync()
    assert new.texts() == ["My sandbox account is slow"]


def test_proposals_of_the_release_still_wait_and_its_rejections_still_hold(old, upgraded):
    waiting = old.python(PROPOSE_TWO_AND_REJECT_ONE).strip()
    assert [proposal.id for proposal in upgraded.api.proposals()] == [waiting]
    assert upgraded.api.propose([gitmem.Proposal(text="Deploy on Mondays")]) == []
    upgraded.mem("add", "--yes")
    assert upgraded.texts() == ["Never use floats for money"]


def test_the_usage_log_of_the_release_is_counted_and_continued(old, upgraded):
    memory = old.add("Prices are rounded", "--on", CENTS)
    old.mem("search", "prices")
    old.mem("show", memory)
    stats = upgraded.json("stats")
    assert (stats["answers"]["search"], stats["served"], stats["opened"]) == (1, 1, 1)

    upgraded.mem("search", "prices")
    assert old.json("stats")["answers"]["search"] == 2


def test_git_hooks_of_the_release_carry_memory_with_the_current_code(old, upgraded, new):
    hooks = files_in(old.path / ".git/hooks")
    memory = old.add("Zero amounts are refused", "--on", CAPTURE)
    push_code(upgraded)
    new.git("pull", "-q")
    assert new.texts() == ["Zero amounts are refused"]

    new.add("Use uv for everything")
    new.edit("src/pay.py", "amount <= 0", "amount < 1")
    push_code(new)
    assert memory[:8] in upgraded.git("pull", "-q").err  # The post-merge hook names what went stale.
    assert upgraded.texts() == ["Use uv for everything", "Zero amounts are refused"]
    assert upgraded.json("doctor") == []
    assert files_in(old.path / ".git/hooks") == hooks


def test_uninstall_restores_the_hooks_and_config_that_the_release_changed(world, release):
    clone = world.clone("clone", init=False)
    clone.write({".git/hooks/pre-push": "#!/bin/sh\necho my own hook\n"})
    (clone.path / ".git/hooks/pre-push").chmod(0o755)
    hooks = files_in(clone.path / ".git/hooks")
    config = clone.git("config", "--local", "--list").out

    old = release.open(clone.path)
    old.mem("init")
    old.add("Use uv for everything")
    assert files_in(clone.path / ".git/hooks") != hooks

    clone.mem("uninstall")
    assert files_in(clone.path / ".git/hooks") == hooks
    assert clone.git("config", "--local", "--list").out == config
    assert clone.texts() == ["Use uv for everything"]


def test_agent_hooks_set_up_by_the_release_are_answered(old, upgraded):
    old.add("Use uv for everything", "--kind", "convention")
    old.mem("setup", "claude")
    settings = json.loads((old.path / ".claude/settings.json").read_text())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    payload = {"hook_event_name": "SessionStart", "session_id": "one"}
    reply = json.loads(upgraded.run("sh", "-c", command, stdin=json.dumps(payload)).out)
    assert "Use uv for everything" in reply["hookSpecificOutput"]["additionalContext"]


def test_setup_remove_restores_the_files_that_the_release_changed(old, upgraded):
    own_settings = {
        ".claude/settings.json": '{\n    "model": "opus"\n}\n',
        ".codex/config.toml": '# Ours.\nmodel = "o3"\n',
        ".aider.conf.yml": "read: CONVENTIONS.md\n",
        "AGENTS.md": "# Our rules\n",
    }
    old.commit(own_settings)
    old.add("Use uv for everything", "--kind", "convention")
    before = files_in(old.path)
    old.mem("setup", *CLIENTS)
    assert files_in(old.path) != before

    upgraded.mem("setup", "--remove")
    assert files_in(old.path) == before


@pytest.fixture(params=["the release writes first", "the current code writes first"])
def teammates(request, old, new):
    """An author and a colleague, who have different versions."""
    if request.param == "the release writes first":
        return old, new
    return new, old


def test_teammates_on_different_versions_confirm_and_revise_each_others_memories(teammates):
    author, colleague = teammates
    to_confirm = author.json("add", "Zero amounts are refused", "--on", CAPTURE)["id"]
    to_revise = author.json("add", "Prices are rounded", "--on", CENTS)["id"]
    push_code(author)
    colleague.git("pull", "-q")
    assert (colleague.state(to_confirm), colleague.state(to_revise)) == ("fresh", "fresh")

    colleague.edit("src/pay.py", "amount <= 0", "amount < 1")
    colleague.commit()
    assert colleague.state(to_confirm) == "stale"
    colleague.mem("confirm", to_confirm)
    colleague.mem("revise", to_revise, "Prices are rounded to cents")
    push_code(colleague)

    author.git("pull", "-q")
    status = author.json("status")
    assert (status["counts"]["fresh"], status["conflicts"], status["unreadable"]) == (2, [], 0)
    assert author.texts() == ["Prices are rounded to cents", "Zero amounts are refused"]


def test_memories_written_apart_on_different_versions_are_merged(teammates):
    author, colleague = teammates
    author.mem("add", "Use uv for everything")
    colleague.mem("add", "Deploy on Mondays")
    author.mem("sync")
    colleague.mem("sync")
    author.mem("sync")
    assert author.texts() == colleague.texts() == ["Deploy on Mondays", "Use uv for everything"]


def test_writers_of_both_versions_wait_for_the_same_lock(old, upgraded):
    started = time.monotonic()
    old.mem("add", "Use uv for everything")
    upgraded.mem("add", "Deploy on Mondays")
    time_for_two_writes = time.monotonic() - started
    refs = old.refs()

    with ThreadPoolExecutor() as pool:
        with (old.path / ".git/gitmem/lock").open() as lock:
            # A shared lock stops only those who ask for an exclusive one, as a writer must.
            fcntl.flock(lock, fcntl.LOCK_SH)
            writers = [pool.submit(old.mem, "add", "Prices are rounded")]
            writers.append(pool.submit(upgraded.mem, "add", "Refunds take a week"))
            finished, _ = wait(writers, timeout=2 * time_for_two_writes)
            assert not finished
            assert old.refs() == refs
        assert [writer.result().code for writer in writers] == [0, 0]
    assert len(upgraded.texts()) == 4


def test_parallel_writers_of_both_versions_all_survive(old, upgraded):
    writes = {}
    for number in range(4):
        writes[f"Fact {number} from the release"] = old
        writes[f"Fact {number} from the current code"] = upgraded
    with ThreadPoolExecutor(len(writes)) as pool:
        writers = [pool.submit(clone.mem, "add", text) for text, clone in writes.items()]
    assert [writer.result().code for writer in writers] == [0] * len(writes)
    assert old.texts() == upgraded.texts() == sorted(writes)
    old.git("fsck", "--strict")


def test_an_older_fact_with_no_evidence_is_offered_some_in_review(old, upgraded):
    about_code = ["A capture is refused unless its amount is positive", "A refund sends the amount to the gateway"]
    for text in (*about_code, "The team meets on Mondays"):
        old.mem("add", text)
    capture, refund = upgraded.api.review()
    assert [(memory.text, memory.state, memory.on) for memory in (capture, refund)] == [
        (text, "fresh", ()) for text in about_code
    ]
    assert capture.offered == (CAPTURE,)
    assert f"it seems to be about {CAPTURE}" in upgraded.mem("review").out

    upgraded.api.revise(capture.id, pinned=True)
    assert len(upgraded.api.review()) == 2
    assert upgraded.api.confirm(capture.id)[0].basis == "inferred"
    upgraded.api.revise(refund.id, about=["."])
    assert upgraded.api.review() == []


def test_the_release_judges_inferred_evidence_and_lines_in_a_string(old, upgraded):
    upgraded.commit({"query.py": 'QUERY = """\n    SELECT id\n    FROM jobs\n"""\n'})
    upgraded.add("A capture is refused unless its amount is positive")
    upgraded.add("It reads the jobs table", on=["query.py:3"])
    upgraded.commit({"query.py": '# Jobs.\nQUERY = """\n    SELECT id\n    FROM jobs\n"""\n'})
    assert [memory["state"] for memory in old.json("list")] == ["fresh", "fresh"]
    upgraded.edit("query.py", "FROM jobs", "FROM tasks")
    upgraded.edit("src/pay.py", "amount <= 0", "amount < 0")
    assert [memory["state"] for memory in old.json("list")] == ["stale", "stale"]


def test_the_release_reads_a_guard_as_a_plain_memory_and_does_not_strip_it(old, new):
    memory = new.add("Never print", forbid="print($$$)", example="print(1)")
    warning = new.add("Install with pnpm", forbid_command="npm install", via="agent")
    new.api.sync()
    old.mem("sync")
    assert "Never print" in old.mem("list").out
    old.mem("confirm", memory, warning)
    old.mem("revise", memory, "Never print; use the logger")
    old.mem("sync")
    new.api.sync()
    new.write({"src/new.py": "print(2)\n"})
    assert [(one.rule, one.enforced) for one in new.api.check().violations] == [("Never print; use the logger", True)]
    assert [guard.enforced for guard in new.api.get(warning).guards] == [False]  # That person never saw it.

    new.api.revise(memory, forbid=[])
    new.api.sync()
    old.mem("sync")
    old.mem("confirm", memory)
    old.mem("sync")
    new.api.sync()
    assert new.api.get(memory).guards == ()
