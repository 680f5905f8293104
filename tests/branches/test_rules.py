"""The numbered branch rules, each by itself and without a repository."""

import pytest

from gitmem.branches import rules
from gitmem.branches.rules import MergeStatus
from gitmem.model.history import VersionHistory
from gitmem.model.records import Anchor, Content, Origin, Record, Version

ON_FIX = Origin(commit="f" * 40, branch="fix")
UNCOMMITTED = ON_FIX._replace(uncommitted=("pay.py",))
LOST = MergeStatus()


def version(name, record_type="add", *, parent=None, origin=ON_FIX, kind="fact", evidence=True):
    content = Content(name, kind, on=(Anchor("pay.py"),) if evidence else ())
    parents = (parent.id,) if parent else ()
    record = Record(record_type, "Ana", "2026-01-01T00:00:00Z", parents=parents, content=content, origin=origin)
    return Version(name, "work", record, content)


class Code:
    """Answers about the code. `holding` names the versions whose evidence matches."""

    def __init__(self, holding=(), *, uncommitted=False, own_code=False, scopes_exist=True):
        self.holding = holding
        self.uncommitted = uncommitted
        self.own_code = own_code
        self.scopes_exist = scopes_exist

    def work_is_uncommitted_here(self, version, status):
        return self.uncommitted

    def own_code_is_here(self, version):
        return self.own_code

    def evidence_holds(self, version):
        return version.id in self.holding

    def is_fresh(self, version):
        return self.evidence_holds(version) and self.scopes_exist


def applies(versions, status, code, strict=False):
    """Return whether the last of a memory's versions applies."""
    return rules.applies(versions[-1], VersionHistory(versions), status, code, strict=strict)


def test_work_that_is_only_on_another_branch_does_not_apply_even_if_its_evidence_matches():
    assert not applies([version("a")], MergeStatus(on_live_branch=True), Code(["a"]))


@pytest.mark.parametrize("origin", [ON_FIX._replace(everywhere=True), Origin(commit=None)])
def test_rule_1_a_universal_record_applies_anywhere(origin):
    assert applies([version("a", origin=origin)], LOST, Code())


def test_rule_1_leaves_out_uncommitted_evidence_from_before_the_first_commit():
    assert not applies([version("a", origin=Origin(commit=None, uncommitted=("pay.py",)))], LOST, Code())


@pytest.mark.parametrize("strict", [False, True])
def test_rule_2_work_in_the_history_applies_even_when_stale(strict):
    assert applies([version("a")], MergeStatus(in_history=True), Code(), strict)


def test_rule_3_a_record_applies_on_its_own_branch_even_when_stale():
    assert applies([version("a")], MergeStatus(on_own_branch=True), Code())


def test_rule_4_uncommitted_work_applies():
    assert applies([version("a")], LOST, Code(uncommitted=True))


def test_rule_5_the_works_own_code_counts_only_if_all_the_evidence_matches():
    assert applies([version("a")], LOST, Code(["a"], own_code=True), strict=True)
    assert not applies([version("a")], LOST, Code(own_code=True))


def test_rule_6_landed_work_applies_to_an_older_branch_only_where_it_is_true():
    landed = MergeStatus(landed=True)
    assert applies([version("a")], landed, Code(["a"]))
    assert not applies([version("a")], landed, Code())
    assert not applies([version("a")], landed, Code(["a"], scopes_exist=False))
    assert not applies([version("a")], landed, Code(["a"]), strict=True)


def test_rule_6_a_retirement_needs_no_scope():
    first = version("a")
    retired = [first, version("b", "retire", parent=first)]
    assert applies(retired, MergeStatus(landed=True), Code(["b"], scopes_exist=False))


def test_rule_7_a_memory_is_an_orphan_when_no_version_is_on_any_branch():
    assert rules.is_orphan([LOST, LOST])
    assert not rules.is_orphan([LOST, MergeStatus(on_live_branch=True)])
    assert not rules.is_orphan([MergeStatus(landed=True)])


@pytest.mark.parametrize(
    ("orphan", "holding", "served"),
    [
        (version("a"), ["a"], True),
        (version("a"), [], False),
        (version("a", evidence=False), ["a"], False),
        (version("a", kind="attempt", evidence=False), [], True),
    ],
)
def test_rule_7_an_orphan_is_served_if_its_evidence_matches_or_it_is_an_attempt(orphan, holding, served):
    assert rules.orphan_applies(orphan, VersionHistory([orphan]), Code(holding)) == served


def test_rule_7_admits_no_revision_and_nothing_that_was_retired():
    first = version("a")
    revision, retirement = version("b", "revise", parent=first), version("b", "retire", parent=first)
    code = Code(["a", "b"])
    assert not rules.orphan_applies(revision, VersionHistory([first, revision]), code)
    assert not rules.orphan_applies(first, VersionHistory([first, retirement]), code)


@pytest.mark.parametrize("record_type", ["revise", "retire"])
@pytest.mark.parametrize(
    ("origin", "holding", "in_force"),
    [(UNCOMMITTED, ["a"], False), (UNCOMMITTED, ["b"], True), (UNCOMMITTED, [], True), (ON_FIX, ["a"], True)],
    ids=["old code is back", "edit is still there", "changed once more", "edit was committed"],
)
def test_rule_8_an_edit_to_uncommitted_code_yields_when_the_old_code_is_back(record_type, origin, holding, in_force):
    first = version("a")
    versions = [first, version("b", record_type, parent=first, origin=origin)]
    assert applies(versions, MergeStatus(on_own_branch=True), Code(holding)) == in_force
