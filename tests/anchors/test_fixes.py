"""Which change a fix guards."""

import json

import pytest

from gitmem import GitmemError, InvalidInputError
from gitmem.mcp import writes
from gitmem.model.drafts import Draft
from tests.support.terminal import Terminal
from tests.support.world import CAPTURE, CENTS, GUARD, PAY, POST

BUGGY = PAY.replace(GUARD, "")
SUBJECT = "Refuse a zero amount"
TEXT = "A capture of zero went through; it raises ValueError"
VAGUE = "Customers were charged by mistake"


def linted(source):
    return source.replace("amount)", "total)").replace("amount <=", "total <=")


def first_commit(solo):
    return solo.git("rev-list", "--max-parents=0", "HEAD").out.strip()


@pytest.fixture
def fix(solo):
    """The commit of a fix, after which a lint commit changed the same lines."""
    solo.commit({"src/pay.py": BUGGY}, "Simplify")
    commit = solo.commit({"src/pay.py": PAY, "tests/test_pay.py": "def test(): pass\n", "NEWS.md": "Zero\n"}, SUBJECT)
    solo.commit({"src/pay.py": linted(PAY)}, "Satisfy the linter")
    return commit


def guards(memory):
    return [cause.commit for cause in memory.fix_commits]


def is_undone_by(solo, source):
    solo.write({"src/pay.py": source})
    return bool(solo.api.check().regressions)


@pytest.mark.parametrize("anchor", [CAPTURE, "src/pay.py", "src/pay.py:8-9"])
@pytest.mark.parametrize("named", [True, False])
def test_undoing_the_fix_fails_check_and_undoing_later_lint_does_not(solo, fix, anchor, named):
    memory = solo.api.add(TEXT, kind="fix", on=[anchor], commit="HEAD^" if named else None)
    assert [(cause.commit, cause.subject) for cause in memory.fix_commits] == [(fix, SUBJECT)]
    assert not is_undone_by(solo, PAY)
    assert is_undone_by(solo, BUGGY)
    assert is_undone_by(solo, linted(BUGGY))


def test_a_commit_implies_the_kind_and_the_evidence_where_it_is_now(solo, fix):
    solo.git("mv", "src/pay.py", "src/payments.py")
    solo.commit()
    memory = solo.api.add(VAGUE, commit=fix)
    assert (memory.kind, guards(memory)) == ("fix", [fix])
    assert [evidence.anchor for evidence in memory.on] == ["src/payments.py::Gateway.capture"]
    assert guards(solo.api.add(TEXT, kind="fix", on=["src/payments.py::Gateway.capture"])) == [fix]


def test_a_merge_commit_is_compared_with_its_first_parent(solo):
    solo.commit({"src/pay.py": BUGGY})
    solo.git("switch", "-qc", "fix")
    solo.commit({"src/pay.py": PAY})
    solo.git("switch", "-q", "main")
    solo.git("merge", "-q", "--no-ff", "--no-edit", "fix")
    assert guards(solo.api.add(VAGUE, commit="HEAD")) == [solo.rev("HEAD")]
    assert is_undone_by(solo, BUGGY)


def test_a_commit_that_cannot_be_the_fix_is_refused(solo, fix):
    solo.git("switch", "-qc", "other")
    elsewhere = solo.commit({"src/ledger.py": ""})
    solo.git("switch", "-q", "main")
    only_tests = solo.commit({"tests/test_pay.py": ""})
    for options, message in [
        ({"commit": "nowhere"}, "No commit is named"),
        ({"commit": "a\0b"}, "not a valid revision"),
        ({"commit": fix, "kind": "gotcha"}, "Only a fix"),
        ({"commit": elsewhere}, "not in this history"),
        ({"commit": first_commit(solo)}, "is the first"),
        ({"commit": only_tests}, "changed no code"),
        ({"commit": fix, "on": [POST]}, "did not change"),
    ]:
        with pytest.raises(GitmemError, match=message):
            solo.api.add(TEXT, **options)
    with pytest.raises(InvalidInputError) as refused:
        solo.api.add(TEXT, commit=only_tests, on=[CAPTURE])
    assert f"{fix[:10]} {SUBJECT}" in refused.value.hint
    solo.write({"src/pay.py": BUGGY})
    with pytest.raises(InvalidInputError, match="already undone"):
        solo.api.add(TEXT, commit=fix)
    assert solo.texts() == []


def test_the_edge_of_a_shallow_clone_is_refused(solo, fix, tmp_path):
    solo.git("clone", "-q", "--depth=1", solo.path.as_uri(), tmp_path / "shallow")
    shallow = type(solo)(tmp_path / "shallow")
    shallow.introduce("Bea")
    with pytest.raises(InvalidInputError, match="edge of this shallow clone"):
        shallow.api.add(TEXT, commit="HEAD")
    assert not shallow.api.add(TEXT, kind="fix", on=[CAPTURE]).guarded


def test_an_uncommitted_change_is_the_fix_unless_the_text_is_plainly_about_a_commit(solo, fix):
    solo.edit("src/pay.py", '"capture"', '"settle"')
    memory = solo.api.add(VAGUE, kind="fix", on=[CAPTURE])
    assert (memory.guarded, memory.fix_commits) == (True, ())
    plain = "Refuse a zero amount, which must be positive, by raising ValueError"
    assert guards(solo.api.add(plain, kind="fix", on=[CAPTURE])) == [fix]


def test_an_id_in_the_text_settles_it_unless_it_is_blamed(solo, fix):
    assert guards(solo.api.add(f"{VAGUE} until {fix[:7]}", kind="fix", on=[CAPTURE])) == [fix]
    assert not solo.api.add(f"{VAGUE}, a bug introduced in {fix[:7]}", kind="fix", on=[CAPTURE]).guarded


def test_an_unclear_fix_guards_nothing_until_the_suggested_command_is_run(solo, fix):
    added = solo.mem("add", VAGUE, "--kind", "fix", "--on", CAPTURE)
    [memory] = solo.api.memories()
    assert not memory.guarded
    assert memory.candidates[0].commit == fix

    solo.commit({"src/pay.py": linted(PAY).replace('"capture"', '"settle"')}, "Use the new endpoint")
    assert not solo.api.confirm(memory.id)[0].guarded

    command = next(line for line in added.err.splitlines() if SUBJECT in line).partition("#")[0]
    assert f"Guards {fix[:10]} {SUBJECT}" in solo.run(*command.split()).err
    assert solo.api.get(memory.id).candidates == ()
    assert f"Guards:  {fix[:10]} {SUBJECT}" in solo.mem("show", memory.id).out
    solo.write({"src/pay.py": BUGGY})
    assert f"Fixed in: {fix[:10]} {SUBJECT}" in solo.mem("check", check=False).out


def test_a_person_at_a_terminal_is_asked(solo, fix):
    terminal = Terminal(solo, "add", VAGUE, "--kind", "fix", "--on", CAPTURE)
    terminal.answer("none", "1")
    terminal.finish()
    assert guards(solo.api.memories()[0]) == [fix]


def test_an_agent_is_given_the_candidates(solo, fix):
    answer = writes.remember(solo.backend, Draft(VAGUE, "fix", [CAPTURE]), None)
    expected = {"commit": fix[:8], "subject": SUBJECT}
    assert answer["candidates"][0] == expected
    assert writes.revise(solo.backend, answer["id"], {"commit": fix[:10]})["fix_commits"] == [expected]


def test_an_agents_commit_for_a_pinned_fix_waits_for_a_person(solo, fix):
    pinned = solo.add(VAGUE, kind="fix", on=[CAPTURE], pinned=True)
    answer = writes.revise(solo.backend, pinned, {"commit": fix})
    assert not solo.api.get(pinned).guarded
    assert guards(solo.api.accept(answer["proposal"])[0]) == [fix]


def test_the_guard_survives_every_later_version(solo, fix):
    [memory] = solo.api.share(solo.add(TEXT, commit=fix, private=True))
    solo.commit({"src/pay.py": linted(PAY).replace('"capture"', '"settle"')}, "Use the new endpoint")
    assert guards(solo.api.confirm(memory.id)[0]) == [fix]
    assert guards(solo.api.revise(memory.id, VAGUE, on=["src/pay.py"])) == [fix]
    assert guards(solo.api.add(VAGUE, kind="fix", on=["src/pay.py"])) == [fix]
    other = solo.add("The old endpoint was gone", commit="HEAD", on=["src/pay.py"])
    assert guards(solo.api.merge(other, memory.id)) == [solo.rev("HEAD"), fix]
    assert is_undone_by(solo, BUGGY)


def test_a_credential_in_the_subject_is_masked(solo):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    solo.commit({"src/pay.py": PAY.replace("100", "1000")}, f"Stop sending {token}")
    assert solo.api.add(VAGUE, kind="fix", on=[CENTS]).fix_commits[0].subject == "Stop sending [secret]"


def test_a_batch_and_the_outbox_carry_the_commit(solo, fix, tmp_path):
    outbox = tmp_path / "outbox.jsonl"
    solo.backend.write_to_outbox(str(outbox), [Draft(VAGUE, commit="HEAD^")], via="agent")
    assert json.loads(outbox.read_text())["commit"] == fix
    assert guards(solo.api.add_jsonl(outbox.read_text())[0]) == [fix]


def test_a_fix_from_the_log_guards_the_commit_that_was_read(solo):
    solo.commit({"src/pay.py": BUGGY})
    fix = solo.commit({"src/pay.py": PAY}, "Fix empty payments\n\nThe bank bills us for each one that we send.")
    [proposal] = solo.backend.import_files([], history=True, dry_run=False).proposals
    solo.commit({"src/pay.py": PAY.replace('"capture"', '"settle"')}, "Use the new endpoint")
    assert guards(solo.api.accept(proposal.id, text=VAGUE)[0]) == [fix]


def test_a_fix_whose_evidence_was_inferred_is_guarded_through_a_new_text(solo, fix):
    memory = solo.api.add("`Gateway.capture` sent a zero amount; it must be positive", kind="fix")
    assert (memory.basis, guards(memory)) == ("inferred", [fix])
    assert guards(solo.api.revise(memory.id, "`to_cents` could give zero, which was sent")) == [fix]
    assert is_undone_by(solo, linted(BUGGY))
