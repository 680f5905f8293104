"""The numbered branch rules, each by itself and without a repository."""

import pytest

from gitmem.branches.rules import MergeStatus, Rules, Undone
from gitmem.model.history import VersionHistory
from gitmem.model.records import Anchor, Content, Origin, Record, Version

ON_FIX = Origin(commit="f" * 40, branch="fix")
UNCOMMITTED = ON_FIX._replace(uncommitted=("pay.py",))
LOST = MergeStatus()
IN_HISTORY = MergeStatus(in_history=True)
LANDED = MergeStatus(landed=True)


def version(name, record_type="add", *, parent=None, origin=ON_FIX, kind="fact", evidence=True, corrects=False):
    content = Content(name, kind, on=(Anchor("pay.py", blob=name),) if evidence else ())
    parents = (parent.id,) if parent else ()
    record = Record(record_type, "Ana", "2026-01-01T00:00:00Z", parents=parents, content=content, origin=origin)
    return Version(name, name, record._replace(corrects=corrects), content)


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

    def was_made_after(self, version, undone):
        return version.id == "later"


def rules_for(versions, status, code, strict=False, first=None):
    """Return the rules where every version has one status, or the first has another."""
    statuses = {one.origin_key: status for one in versions} | {versions[0].origin_key: first or status}
    return Rules(VersionHistory(versions), statuses, code, strict=strict)


def applies(versions, status, code, strict=False, first=None):
    """Return whether the last of a memory's versions applies."""
    return rules_for(versions, status, code, strict, first).applies(versions[-1])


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


@pytest.mark.parametrize("record_type", ["revise", "retire"])
@pytest.mark.parametrize(
    ("corrects", "holding", "in_force"),
    [(False, ["a"], False), (False, [], True), (True, ["a"], True)],
    ids=["earlier code is here", "neither code is here", "earlier text was wrong"],
)
def test_rule_7_a_landed_edit_stands_unless_the_earlier_text_is_true_here(record_type, corrects, holding, in_force):
    first = version("a")
    versions = [first, version("b", record_type, parent=first, corrects=corrects)]
    assert applies(versions, LANDED, Code(holding), first=IN_HISTORY) == in_force


def test_rule_7_brings_no_memory_to_a_branch_that_never_had_it():
    first = version("a")
    assert not applies([first, version("b", "revise", parent=first)], LANDED, Code())


def test_rule_7_an_edit_of_the_first_release_is_a_correction_if_its_code_is_the_same():
    first = version("a")
    edit = version("b", "revise", parent=first)
    edit = edit._replace(content=edit.content._replace(on=(*first.content.on, Anchor("other.py"))))
    assert applies([first, edit], LANDED, Code(["a"]), first=IN_HISTORY)


@pytest.mark.parametrize(
    ("status", "orphan"), [(LOST, True), (MergeStatus(on_live_branch=True), False), (LANDED, False)]
)
def test_rule_8_a_memory_is_an_orphan_when_no_version_is_on_any_branch(status, orphan):
    first = version("a")
    assert rules_for([first, version("b", "revise", parent=first)], status, Code(), first=LOST).is_orphan == orphan


@pytest.mark.parametrize(
    ("orphan", "holding", "served"),
    [
        (version("a"), ["a"], True),
        (version("a"), [], False),
        (version("a", evidence=False), ["a"], False),
        (version("a", kind="attempt", evidence=False), [], True),
    ],
)
def test_rule_8_an_orphan_is_served_if_its_evidence_matches_or_it_is_an_attempt(orphan, holding, served):
    assert bool(rules_for([orphan], LOST, Code(holding)).orphan_heads()) == served


def test_rule_8_serves_only_the_last_version_and_nothing_that_was_retired():
    first = version("a")
    revision, retirement = version("b", "revise", parent=first), version("b", "retire", parent=first)
    assert rules_for([first, revision], LOST, Code(["a", "b"])).orphan_heads() == [revision]
    assert rules_for([first, revision], LOST, Code(["a"])).orphan_heads() == []
    assert rules_for([first, retirement], LOST, Code(["a", "b"])).orphan_heads() == []


@pytest.mark.parametrize("record_type", ["revise", "retire"])
@pytest.mark.parametrize(
    ("origin", "holding", "in_force"),
    [(UNCOMMITTED, ["a"], False), (UNCOMMITTED, ["b"], True), (UNCOMMITTED, [], True), (ON_FIX, ["a"], True)],
    ids=["old code is back", "edit is still there", "changed once more", "edit was committed"],
)
def test_rule_9_an_edit_to_uncommitted_code_yields_when_the_old_code_is_back(record_type, origin, holding, in_force):
    first = version("a")
    versions = [first, version("b", record_type, parent=first, origin=origin)]
    assert applies(versions, MergeStatus(on_own_branch=True), Code(holding)) == in_force


def undone(whole=True):
    return MergeStatus(in_history=True, undone=Undone("reverted", "e" * 40, 0, whole))


@pytest.mark.parametrize(
    ("made", "rests_on_it"),
    [
        (version("a", kind="decision"), True),
        (version("a", evidence=False), True),
        (version("a"), False),
        (version("a", kind="attempt", evidence=False), False),
    ],
    ids=["decision", "fact that nothing checks", "fact whose evidence matches", "attempt"],
)
def test_rule_10_flags_what_rested_on_undone_work(made, rests_on_it):
    rules = rules_for([made], undone(), Code(["a"]))
    assert rules.applies(made)
    assert bool(rules.undone(made)) == rests_on_it


@pytest.mark.parametrize("whole", [True, False])
def test_rule_10_the_replaced_decision_returns_only_if_all_the_work_is_undone(whole):
    first = version("a", kind="decision", evidence=False)
    versions = [first, version("b", "revise", parent=first, kind="decision", evidence=False)]
    assert applies(versions, undone(whole), Code(["a", "b"]), first=IN_HISTORY) != whole


def test_rule_10_never_brings_back_a_fact_that_was_wrong():
    first = version("a")
    assert applies(
        [first, version("b", "revise", parent=first, corrects=True)], undone(), Code(["a"]), first=IN_HISTORY
    )


@pytest.mark.parametrize(("name", "flagged"), [("earlier", True), ("later", False)])
def test_rule_10_only_a_confirmation_after_the_undoing_settles_it(name, flagged):
    first = version("a", kind="decision")
    confirmation = version(name, "confirm", parent=first, kind="decision")
    rules = rules_for([first, confirmation], IN_HISTORY, Code(["a", name]), first=undone())
    assert bool(rules.undone(confirmation)) == flagged
