"""`diff` and `check`."""

import re
import textwrap

import pytest
import yaml
from markdown_it import MarkdownIt

from gitmem import NotFoundError
from tests.support.world import CAPTURE, CENTS, GUARD, LEDGER, PAY, POST, SOURCE_ROOT, Clone, texts

BUGGY = PAY.replace(GUARD, "")


def fixed(repo, anchor=CAPTURE, commit_first=True):
    """A fix on main, remembered."""
    repo.commit({"src/pay.py": BUGGY})
    repo.write({"src/pay.py": PAY})
    if commit_first:
        repo.commit()
    memory = repo.add("Zero amounts were charged", kind="fix", on=[anchor])
    repo.commit()
    return memory


def test_diff_shows_what_a_branch_does_and_not_what_main_did_meanwhile(solo):
    revised, forgotten = solo.add("Old wording"), solo.add("Outdated")
    confirmed, _ = solo.add("Still true", on=[CENTS]), solo.add("Neglected", on=[CAPTURE])
    solo.add("Untouched", on=[POST])
    solo.git("switch", "-qc", "feature")
    solo.commit({"src/pay.py": BUGGY.replace("100", "1000")})
    solo.add("Learned here")
    solo.api.revise(revised, "New wording")
    solo.api.forget(forgotten)
    solo.api.confirm(confirmed)
    solo.git("switch", "-q", "main")
    solo.commit({"other.txt": "other\n"})
    solo.add("Learned on main")
    solo.add("Learned on main, of code that the branch changes", on=[CENTS])

    def summary(found):
        return [texts(group) for group in (found.added, found.revised, found.confirmed, found.retired, found.stale)]

    stale = ["Neglected", "Learned on main, of code that the branch changes"]
    expected = [["Learned here"], ["New wording"], ["Still true"], ["Outdated"], stale]
    assert summary(solo.api.diff("main..feature")) == summary(solo.api.diff("main...feature")) == expected
    solo.git("switch", "-q", "feature")
    assert summary(solo.api.diff()) == summary(solo.api.diff("main")) == expected
    assert solo.json("diff")["previous"] == {revised: "Old wording"}
    printed = solo.mem("diff").out
    assert re.findall(r"(?m)^([A-Z].*):$", printed) == ["Added", "Revised", "Confirmed", "Retired", "Made stale"]
    assert "    New wording\n  was: Old wording\n" in printed

    solo.git("switch", "-q", "main")
    assert solo.mem("diff").out.startswith("No change to memory")
    solo.git("merge", "-q", "--no-edit", "feature")
    assert summary(solo.api.diff("HEAD^..HEAD")) == expected


def test_in_markdown_users_text_stays_text(solo):
    solo.git("switch", "-qc", "feature")
    hostile = "``` <img src=x> [link](https://example.com) @everyone\n# Heading `"
    solo.add(hostile, why=hostile)
    html = MarkdownIt().render(solo.mem("diff", "--format", "markdown").out)
    assert html.count("@everyone") == 2
    outside_code = re.sub(r"<code>.*?</code>", "", html)
    assert not re.search("img|link|everyone|Heading", outside_code)


@pytest.mark.parametrize("anchor", [CAPTURE, "src/pay.py::Gateway", "src/pay.py", "src/pay.py:8-9"])
@pytest.mark.parametrize("commit_first", [True, False])
def test_undoing_a_fix_fails_the_check(solo, anchor, commit_first):
    memory = fixed(solo, anchor, commit_first)
    assert solo.api.check().regressions == ()
    solo.git("switch", "-qc", "feature")
    solo.commit({"src/pay.py": BUGGY.replace('"', "'")})
    assert [found.id for found in solo.api.check().regressions] == [memory]


def test_the_failure_names_the_fix_and_forgetting_it_on_the_branch_lets_the_change_pass(solo):
    memory = fixed(solo)
    solo.git("switch", "-qc", "feature")
    solo.commit({"src/pay.py": BUGGY})
    result = solo.mem("check", check=False)
    assert result.code == 1
    assert f"This change undoes a fix:\n{memory[:8]}" in result.out
    assert "    -        if amount <= 0:\n" in result.out
    solo.run(*re.search(r"git mem forget \w+", result.out)[0].split())
    assert solo.mem("check").out == "1 file changed: no fix undone, 0 memories left stale\n"


def test_a_fix_is_guarded_after_other_edits_a_confirmation_and_a_move(solo):
    memory = fixed(solo)
    solo.commit({"src/pay.py": PAY.replace('"capture", amount)', '"capture", amount, retries=RETRIES)')})
    solo.api.confirm(memory)
    solo.git("switch", "-qc", "feature")
    solo.git("mv", "src/pay.py", "src/billing.py")
    assert solo.api.check().regressions == ()
    solo.edit("src/billing.py", GUARD, "")
    assert [found.id for found in solo.api.check().regressions] == [memory]


@pytest.mark.parametrize(
    ("old", "new"),
    [("<= 0", "< 1"), ("must be positive", "is too small"), ('"capture"', '"charge"'), ("def capture", "def charge")],
)
def test_other_changes_to_fixed_code_only_warn_unless_strict(solo, old, new):
    fixed(solo)
    solo.edit("src/pay.py", old, new)
    found = solo.api.check()
    assert (found.regressions, texts(found.stale)) == ((), ["Zero amounts were charged"])
    assert [solo.mem("check", *flags, check=False).code for flags in ([], ["--strict"])] == [0, 1]


def test_a_fix_of_several_commits_is_undone_by_reverting_its_squash(solo):
    solo.commit({"src/pay.py": BUGGY})
    solo.git("switch", "-qc", "fix")
    solo.commit({"src/pay.py": PAY.replace("<= 0", "< 0")})
    solo.commit({"src/pay.py": PAY})
    solo.add("Zero amounts were charged", kind="fix", on=[CAPTURE])
    solo.git("switch", "-q", "main")
    solo.git("merge", "-q", "--squash", "fix")
    solo.commit()
    solo.git("revert", "--no-edit", "HEAD")
    assert len(solo.api.check("HEAD^..HEAD").regressions) == len(solo.api.check().regressions) == 1


def test_a_fix_that_is_a_new_function_or_a_line_of_text_is_guarded(solo):
    solo.commit({"run.cfg": "name a\ntimeout 5\nport 80\nuser b\n"})
    solo.write({"run.cfg": "name a\ntimeout 50\nport 80\nuser b\n", "src/pay.py": PAY + "\n\ndef guard(): return 1\n"})
    for anchor in ("run.cfg:2", "run.cfg", "src/pay.py::guard"):
        solo.add("Fixed", kind="fix", on=[anchor])
    solo.add("Fixed long ago", kind="fix", on=[POST])
    solo.commit()
    solo.write({"run.cfg": "name a\ntimeout 5\nport 80\nuser c\n", "src/pay.py": PAY, "src/ledger.py": ""})
    assert texts(solo.api.check().regressions) == ["Fixed"] * 3


def test_only_the_change_that_undid_a_fix_is_blamed(solo):
    solo.commit({"src/pay.py": BUGGY})
    solo.git("branch", "older")
    fixed(solo)
    solo.git("switch", "-q", "older")
    solo.commit({"older.txt": "began before the fix\n"})
    assert solo.api.check().regressions == ()
    solo.git("switch", "-q", "main")
    solo.commit({"src/pay.py": BUGGY})
    solo.git("switch", "-qc", "later")
    solo.commit({"later.txt": "began after it was undone\n"})
    assert solo.api.check().regressions == ()


def test_staged_changes_are_checked_apart_from_the_work_tree(solo):
    fixed(solo)
    solo.write({"src/pay.py": BUGGY})
    assert solo.api.check(staged=True).regressions == ()
    solo.git("add", "src/pay.py")
    solo.write({"src/pay.py": PAY})
    assert len(solo.api.check(staged=True).regressions) == len(solo.api.check().regressions) == 1


def test_a_fix_that_is_not_staged_yet_does_not_block_other_commits(solo):
    solo.commit({"src/pay.py": BUGGY})
    solo.write({"src/pay.py": PAY, "other.txt": "other\n"})
    solo.add("Zero amounts were charged", kind="fix", on=[CAPTURE])
    solo.git("add", "other.txt")
    assert solo.api.check(staged=True).regressions == solo.api.check().regressions == ()


def test_check_lists_what_governs_the_changed_code_only(solo):
    for text, ties in {
        "Folder": {"about": ["src"]},
        "Glob": {"about": ["*.py"]},
        "Symbol": {"on": [CENTS]},
        "Another symbol": {"on": [CAPTURE]},
        "Another file": {"about": ["src/ledger.py"]},
        "Project": {},
    }.items():
        solo.add(text, kind="decision", **ties)
    solo.add("A fact", about=["src"])
    solo.edit("src/pay.py", "100", "1000")
    assert sorted(texts(solo.api.check().governing)) == ["Folder", "Glob", "Symbol"]


def test_github_gets_annotations_and_no_line_of_users_text(solo):
    memory = fixed(solo)
    rule = solo.add("::stop-commands::x\n100% sure", kind="gotcha", about=["src"])
    solo.write({"src/pay.py": BUGGY})
    result = solo.mem("check", env={"GITHUB_ACTIONS": "true"}, check=False)
    assert result.out.split("\n")[:-2] == [
        "::error file=src/pay.py,line=7,title=This undoes a remembered fix::"
        f"Zero amounts were charged (git mem show {memory[:8]})",
        "::notice file=src/pay.py,title=A gotcha governs this code::"
        f"::stop-commands::x 100%25 sure (git mem show {rule[:8]})",
    ]


def test_an_unknown_revision_is_named(solo):
    with pytest.raises(NotFoundError, match="No commit is named 'mian'"):
        solo.api.check("mian..HEAD")


@pytest.mark.parametrize("undoes", [True, False])
def test_the_documented_workflow_works_from_a_shallow_checkout_without_an_identity(world, alice, undoes):
    fixed(alice)
    alice.git("push", "-q")
    alice.git("switch", "-qc", "feature")
    alice.commit({"src/ledger.py": LEDGER + "\nLIMIT = 1\n"})
    alice.add("Learned on the branch")
    alice.commit({"src/pay.py": BUGGY if undoes else PAY})
    alice.git("push", "-qu", "origin", "feature")
    # As a host does for a pull request.
    alice.git("switch", "-q", "--detach", "main")
    alice.git("merge", "-q", "--no-ff", "--no-edit", "feature")
    alice.git("push", "-q", "--no-verify", "origin", "HEAD:refs/pull/1/merge")

    recipe = re.search(r"```yaml\n(name: .*?)```", (SOURCE_ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]
    checkout, *_, step = yaml.safe_load(textwrap.dedent(recipe))["jobs"]["memory"]["steps"]
    Clone(world.root).git("init", "-q", "runner")
    runner = Clone(world.root / "runner")
    runner.git("config", "user.useConfigOnly", "true")
    runner.git("remote", "add", "origin", world.remote.path.as_uri())
    runner.git("fetch", "-q", f"--depth={checkout['with']['fetch-depth']}", "origin", "refs/pull/1/merge")
    runner.git("checkout", "-q", "FETCH_HEAD")
    summary = world.root / "summary.md"
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    result = runner.run("sh", "-ec", step["run"], env=env, check=False)
    assert (result.code, "::error file=src/pay.py" in result.out) == (int(undoes), undoes)
    assert "### Added (1)\n\n- **fact**" in summary.read_text()


def test_the_pre_commit_entry_stops_a_commit_that_undoes_a_fix(solo):
    (hook,) = yaml.safe_load((SOURCE_ROOT / ".pre-commit-hooks.yaml").read_text())
    fixed(solo)
    solo.write({".git/hooks/pre-commit": f"#!/bin/sh\n{hook['entry']}\n", "src/pay.py": BUGGY})
    (solo.path / ".git/hooks/pre-commit").chmod(0o755)
    refused = solo.git("commit", "-am", "Simplify", check=False)
    assert (refused.code, "undoes a fix" in refused.err) == (1, True)
    solo.commit({"src/pay.py": PAY, "other.txt": "other\n"})


def test_a_fix_recorded_after_the_branch_began_is_guarded_there_too(solo):
    solo.commit({"src/pay.py": BUGGY})
    solo.commit({"src/pay.py": PAY})
    solo.git("branch", "feature")
    solo.commit({"other.txt": "other\n"})
    solo.add("Zero amounts were charged", kind="fix", on=[CAPTURE])
    solo.git("switch", "-q", "feature")
    solo.git("revert", "--no-edit", "HEAD")
    assert len(solo.api.check().regressions) == len(solo.api.check("main..feature").regressions) == 1
