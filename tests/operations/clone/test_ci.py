"""`check` does not pass for want of memory."""

import pytest

import gitmem
from tests.support.world import CAPTURE, GUARD

RANGE = "HEAD^..HEAD"


def record_a_fix(clone):
    clone.edit("src/pay.py", GUARD, "")
    clone.commit()
    clone.git("revert", "--no-edit", "HEAD")
    clone.add("A zero amount was charged", kind="fix", on=[CAPTURE])
    clone.git("push", "-q")


def undo_the_fix(clone):
    clone.git("pull", "-q", "--no-verify", "origin", "main", env={"GIT_CONFIG_PARAMETERS": "'core.hooksPath=none'"})
    clone.edit("src/pay.py", GUARD, "")
    clone.commit()


def go_offline(clone):
    clone.git("config", "remote.origin.uploadpack", "false")


@pytest.mark.parametrize("start", ["no init", "outdated", "on a branch"])
def test_in_ci_memory_is_fetched_first(world, alice, start, monkeypatch):
    job = world.clone("job", "--single-branch", init=start == "outdated")
    alice.api.init(branch=start == "on a branch")
    record_a_fix(alice)
    undo_the_fix(job)
    monkeypatch.setenv("CI", "true")
    assert len(job.api.check(RANGE).regressions) == 1
    go_offline(job)
    with pytest.raises(gitmem.GitError, match="could not be fetched from origin"):
        job.api.check()
    assert len(job.api.check(RANGE, fetch=False).regressions) == 1


def test_a_remote_with_no_memory_yet_passes(carol, monkeypatch):
    monkeypatch.setenv("CI", "true")
    carol.commit({"new.txt": "new\n"})
    assert carol.api.check(RANGE).changed == ("new.txt",)


def test_after_a_failed_init_check_fails_until_it_can_fetch(alice, carol):
    record_a_fix(alice)
    undo_the_fix(carol)
    go_offline(carol)
    carol.api.init(hooks=False)
    failed = carol.mem("check", RANGE, check=False)
    assert (failed.code, failed.out, "Nothing was checked" in failed.err) == (1, "", True)
    carol.git("config", "--unset", "remote.origin.uploadpack")
    assert len(carol.api.check(RANGE).regressions) == 1


def test_a_laptop_that_is_offline_still_checks(alice):
    record_a_fix(alice)
    go_offline(alice)
    alice.edit("src/pay.py", GUARD, "")
    alice.git("add", "-A")
    assert len(alice.api.check("HEAD").regressions) == 1
    with pytest.raises(gitmem.GitError):
        alice.api.sync()
    assert len(alice.api.check(staged=True).regressions) == len(alice.api.check().regressions) == 1


def test_findings_beyond_what_github_shows_share_the_last_annotation(solo):
    drafts = "".join(f'{{"text": "Rule {n}", "kind": "gotcha", "about": ["src"]}}\n' for n in range(12))
    solo.mem("add", "--jsonl", "-", stdin=drafts)
    solo.edit("src/pay.py", "round", "int")
    notices = solo.mem("check", "--format", "github").out.splitlines()[:-1]
    assert (len(notices), "".join(notices).count("git mem show")) == (10, 12)
    assert notices[-1].startswith("::notice title=And 3 more::")
