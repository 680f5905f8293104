"""Which versions of a memory count, worked out from their parents alone."""

from itertools import permutations

from gitmem.model.history import VersionHistory
from gitmem.model.records import Content, Record, Version


def version(name, record_type, *parents, text="Retry 3 times", day=1):
    """Return a version whose id is its name."""
    content = Content(text)
    parent_ids = tuple(parent.id for parent in parents)
    record = Record(record_type, "Dev", f"2026-01-{day:02}T00:00:00Z", parents=parent_ids, content=content)
    return Version(name, "", record, content)


def ids(versions):
    return [one.id for one in versions]


ADD = version("add", "add")
ALICE = version("alice", "revise", ADD, text="Retry 4 times", day=2)
BOB = version("bob", "revise", ADD, text="Retry 5 times", day=3)
CONFIRM = version("confirm", "confirm", ADD, day=4)
RETIRE = version("retire", "retire", ADD, day=5)


def test_parents_come_first_even_when_a_clock_was_wrong():
    late = version("late", "add", day=9)
    early = version("early", "revise", late, day=1)
    history = VersionHistory([early, late])
    assert ids(history.versions) == ["late", "early"]
    assert history.heads() == [early]


def test_heads_are_the_same_in_whichever_order_versions_arrive():
    for versions in permutations([ADD, ALICE, BOB]):
        assert VersionHistory(versions).heads() == [ALICE, BOB]


def test_a_version_with_both_heads_as_parents_is_the_only_head():
    merged = version("merged", "revise", ALICE, BOB)
    assert VersionHistory([ADD, ALICE, BOB, merged]).heads() == [merged]


def test_a_version_that_does_not_apply_leaves_its_parent_as_the_head():
    history = VersionHistory([ADD, ALICE])
    assert history.heads(lambda one: one is not ALICE) == [ADD]
    assert history.heads(lambda one: False) == []


def test_a_version_replaces_its_ancestors_across_one_that_does_not_apply():
    later = version("later", "revise", ALICE)
    assert VersionHistory([ADD, ALICE, later]).heads(lambda one: one is not ALICE) == [later]


def test_a_parent_that_this_clone_lacks_is_passed_over():
    history = VersionHistory([ALICE])
    assert (history.heads(), history.parents(ALICE)) == ([ALICE], [])


def test_a_long_history_needs_no_recursion():
    chain = [ADD]
    for number in range(3_000):
        chain.append(version(f"{3_000 - number:04}", "confirm", chain[-1]))
    assert VersionHistory(chain).heads() == [chain[-1]]


def test_a_confirmation_yields_to_a_revision_and_to_a_retirement():
    for edit in (ALICE, RETIRE):
        history = VersionHistory([ADD, CONFIRM, edit])
        assert history.contenders(history.heads()) == [edit]


def test_edits_that_were_made_apart_all_contend():
    history = VersionHistory([ADD, ALICE, BOB, RETIRE])
    assert history.contenders(history.heads()) == [ALICE, BOB, RETIRE]
    assert not history.agree(ALICE, BOB)


def test_two_confirmations_contend_and_agree():
    other = version("other", "confirm", ADD, day=6)
    history = VersionHistory([ADD, CONFIRM, other])
    assert history.contenders(history.heads()) == [CONFIRM, other]
    assert history.agree(CONFIRM, other)


def test_revisions_to_the_same_text_agree():
    same = version("same", "revise", ADD, text=ALICE.content.text)
    assert VersionHistory([ADD, ALICE, same]).agree(ALICE, same)


def test_confirmations_reach_back_to_the_last_revision():
    first = version("first", "confirm", ALICE)
    second = version("second", "confirm", first)
    history = VersionHistory([ADD, ALICE, first, second])
    assert history.confirmed(second) == [second, first, ALICE]
    assert history.confirmed(ALICE) == [ALICE]


def test_confirmations_do_not_reach_across_a_retirement():
    restored = version("restored", "confirm", RETIRE)
    assert VersionHistory([ADD, RETIRE, restored]).confirmed(restored) == [restored]


def test_confirmations_reach_across_an_untrusted_one_without_counting_it():
    later = version("later", "confirm", CONFIRM)
    assert VersionHistory([ADD, CONFIRM, later], {"confirm"}).confirmed(later) == [later, ADD]


def test_the_wording_is_that_of_the_first_ancestor_with_the_same_text():
    confirmed = version("confirmed", "confirm", ALICE, text=ALICE.content.text)
    reverted = version("reverted", "revise", confirmed, text=ADD.content.text)
    history = VersionHistory([ADD, ALICE, confirmed, reverted])
    assert (history.wording(confirmed), history.wording(reverted)) == (ALICE, ADD)


def test_the_wording_never_comes_from_another_branch_or_an_untrusted_version():
    same = version("same", "revise", ADD, text=ALICE.content.text, day=9)
    assert VersionHistory([ADD, ALICE, same]).wording(same) == same
    assert VersionHistory([ADD, CONFIRM], {"add"}).wording(CONFIRM) == CONFIRM
    assert VersionHistory([ADD, ALICE], {"alice"}).wording(ALICE) == ALICE


def test_an_untrusted_version_has_no_say_and_is_unanswered():
    history = VersionHistory([ADD, ALICE, BOB], {"alice", "bob"})
    assert (history.heads(), history.trusted, history.unanswered) == ([ADD], [ADD], [ALICE, BOB])


def test_a_trusted_child_answers_only_its_own_ancestors():
    answer = version("answer", "confirm", ALICE)
    history = VersionHistory([ADD, ALICE, BOB, answer], {"alice", "bob"})
    assert (history.heads(), history.unanswered) == ([answer], [BOB])
    assert history.edits(answer) == set()


def test_nothing_is_unanswered_when_all_is_trusted():
    assert VersionHistory([ADD, ALICE]).unanswered == []
