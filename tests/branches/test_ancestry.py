"""The cached commit graph answers as git does, and a search through history goes on where it stopped."""

import random

import pytest

from gitmem.git import history
from tests.support.hooks import fire
from tests.support.world import CENTS


def grow(repo, rng, commits, count):
    """Add commits with random parents, some of them merges, and put main at the last."""
    stream = []
    for mark in range(1, count + 1):
        known = [*commits, *(f":{earlier}" for earlier in range(1, mark))]
        first, *others = dict.fromkeys(rng.choices(known[-6:], k=rng.choice([1, 1, 2])))
        stream += ["commit refs/heads/main", f"mark :{mark}", f"committer A <a@b.c> {2 * 10**9 + len(known)} +0000"]
        stream += ["data 0", f"from {first}", *(f"merge {other}" for other in others)]
    marks = repo.path / ".git/marks"
    repo.git("fast-import", "--quiet", "--force", f"--export-marks={marks}", stdin="\n".join([*stream, ""]))
    commits += [line.split()[1] for line in marks.read_text().splitlines()]


@pytest.mark.parametrize("cache", ["writable", "full"])
def test_ancestry_is_that_of_git_as_history_grows_and_is_read_further_back(solo, monkeypatch, cache):
    monkeypatch.setattr("gitmem.branches.ancestry._FIRST_DEPTH", 2)
    rng, commits = random.Random(1), [solo.rev("HEAD")]

    def compare(workspace):
        ancestry, repo = workspace.branches.ancestry, workspace.repo
        if cache == "full":
            assert ancestry.table
            workspace.store.database.connection.execute("PRAGMA query_only = ON")
        for asked in (commits[-3:], commits[-20:], commits):
            tip, other = rng.sample(asked, 2)
            assert ancestry.contained([*asked, "f" * 40], tip) == history.reachable(repo, asked, [tip])
            assert ancestry.merge_base(tip, [other]) in solo.git("merge-base", "--all", tip, other).out.split()

    for _ in range(3):
        grow(solo, rng, commits, 60)
        solo.in_workspace(compare)


def test_a_hook_answers_with_what_is_settled_and_keeps_its_progress(solo, monkeypatch):
    solo.add("Known on main", on=[CENTS])
    solo.git("switch", "-qc", "old")
    solo.commit({"old.txt": "the work of an old branch\n"})
    solo.add("Known on the branch", on=[CENTS])
    solo.git("switch", "-q", "main")
    solo.git("merge", "-q", "--squash", "old")
    for number in range(3):
        solo.commit(message=f"Commit {number}")
    started = []
    monkeypatch.setattr("gitmem.agents.background.start", lambda repo, job: started.append(job))
    monkeypatch.setattr("gitmem.agents.respond._SECONDS_FOR_HISTORY", 1e-9)  # Enough to begin one batch.
    monkeypatch.setattr("gitmem.branches.signature_search._COMMITS_AT_ONCE", 1)
    read = {"tool_name": "Read", "tool_input": {"file_path": "src/pay.py"}}
    answers = [fire(solo, "PostToolUse", session=str(number), **read) for number in range(3)]
    assert all("Known on main" in answer for answer in answers)
    assert ["Known on the branch" in answer for answer in answers] == [False, False, True]
    assert started == ["settling", "settling"]
