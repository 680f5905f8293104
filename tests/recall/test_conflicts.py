"""Statements that contradict or repeat one another."""

import re

import pytest

from gitmem import InvalidInputError
from gitmem.model.gist import gist
from tests.support.terminal import Terminal
from tests.support.world import CAPTURE, CENTS


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        ("Capture retries 3 times", "Capture retries 5 times", "number"),
        ("It retries three times.", "Retried 5 times", "number"),
        ("The request timeout is 30s", "The default request timeout is 60s", "number"),
        ("超时时间是30秒", "超时时间是60秒", "number"),
        ("Capture is thread-safe", "Capture is not thread-safe", "negation"),
        ("Always retry a capture", "Never retry a capture", "negation"),
        ("It validates its input", "It doesn't validate its input", "negation"),
        ("Refunds can be partial", "Refunds can’t be partial", "negation"),
        ("Caching is enabled in tests", "Caching is disabled in tests", "negation"),
        ("Use pytest, not unittest", "Use unittest, not pytest", "negation"),
        ("Call post before flush", "Call flush before post", "negation"),
        ("Always enable caching here", "Always disable caching here", "negation"),
        ("Call post before flush", "Call flush after post", None),
        ("The read timeout is 30 seconds", "The write timeout is 60 seconds", None),
        ("Uses sha256 for ids", "Uses sha1 for ids", None),
        ("The limit is 1,000 rows", "The limit is 1000 rows", None),
        ("Never retry a capture", "Do not retry captures", None),
        ("Never log card numbers", "Log request ids", None),
    ],
)
def test_what_counts_as_a_contradiction(one, other, reason):
    assert gist(one).contradiction(gist(other)) == gist(other).contradiction(gist(one)) == reason


def test_a_contradiction_is_flagged_on_add_in_status_and_in_context_until_settled(solo):
    first = solo.add("Capture retries 3 times", on=[CAPTURE])
    assert solo.api.add("Capture retries 4 times", on=[CENTS]).conflicts == ()
    added = solo.mem("add", "Capture retries 5 times", "--on", CAPTURE)
    assert f"conflicts with {first[:8]}: Capture retries 3 times" in added.err
    assert [memory.conflicts[0].reason for memory in solo.api.status().conflicts] == ["number"] * 2
    assert f"Conflicts with [{first[:8]}]:\n  > Capture retries 3 times" in solo.api.context("retries").text

    solo.run(*re.search(r"git mem forget \w+", added.err)[0].split())
    assert solo.api.status().conflicts == ()


def test_two_true_statements_can_be_declared_compatible(solo):
    for version in ("3.11", "3.12"):
        solo.add(f"CI runs on Python {version}")
    terminal = Terminal(solo, "review", env={"NO_COLOR": "1"})
    terminal.answer("[b] both are true", "b")
    assert terminal.finish()[1].endswith("1 kept both, 1 settled with another. All done\n")
    assert (solo.api.status().conflicts, len(solo.api.context("python").memories)) == ((), 2)


def test_a_numbered_series_is_no_dispute(solo):
    solo.api.add_jsonl("\n".join(f'{{"text": "Port {port} is reserved"}}' for port in range(8000, 8005)))
    assert solo.api.status().conflicts == ()


def test_other_branches_and_earlier_wordings_do_not_conflict(solo):
    solo.api.revise(solo.add("Capture retries 3 times"), "Capture gives up at once")
    solo.git("switch", "-qc", "feature")
    solo.add("Capture retries 4 times")
    solo.git("switch", "-q", "main")
    assert solo.api.add("Capture retries 5 times").conflicts == ()


def test_a_near_duplicate_is_pointed_out_with_a_command_that_merges_it(solo):
    first = solo.add("Captures need an idempotency key", on=[CAPTURE], why="Retries", tags=["a"])
    ties = ["--on", CAPTURE, "--about", "docs", "--tag", "b"]
    added = solo.mem("add", "Every capture needs the idempotency key", *ties)
    assert len(solo.api.status().duplicates) == 2
    solo.run(*re.search(r"git mem merge \w+ \w+", added.err)[0].split())
    (merged,) = solo.api.memories()
    assert (merged.id, merged.why, merged.tags, merged.about) == (first, "Retries", ("a", "b"), ("docs",))


def test_statements_that_name_different_things_are_no_duplicates(solo):
    for command in ("mise run test", "mise run test:ci", "`mise run test --race`"):
        solo.add(f"Check every change locally with {command}", kind="convention")
    solo.add("Check every change locally with `mise run test`, always", kind="convention")
    assert len(solo.api.status().duplicates) == 2


def test_merging_keeps_a_fix_guarded_and_confirms_nothing_unseen(solo):
    stale = solo.add("Rounds down", on=[CENTS])
    solo.edit("src/pay.py", "100", "1000")
    fact, fix = solo.add("Uses mills", on=[CENTS]), solo.add("Cents were too coarse", on=[CENTS], kind="fix")
    solo.commit()
    with pytest.raises(InvalidInputError, match="is stale"):
        solo.api.merge(stale, fact)
    assert solo.api.merge(fact, fix).kind == "fix"
    solo.edit("src/pay.py", "1000", "100")
    assert [memory.id for memory in solo.api.check().regressions] == [fact]
