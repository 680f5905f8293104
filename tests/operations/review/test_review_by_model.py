"""`review --prompt`, `--answers` and `--with`."""

import json
import sys

import pytest

from gitmem import Proposal
from gitmem.operations.settle import queue
from gitmem.operations.write import proposals
from tests.support.terminal import Terminal
from tests.support.world import CAPTURE, CENTS, GUARD, PAY, POST, REFUND


@pytest.fixture
def ids(solo):
    """Three memories that have gone stale."""
    added = [solo.add(text, on=[on]) for text, on in (("Rounds", CENTS), ("Rejects 0", CAPTURE), ("Appends", POST))]
    solo.edit("src/pay.py", "* 100", "* 1000")
    solo.edit("src/pay.py", "<= 0", "< 0")
    solo.commit({"src/ledger.py": "BOOKS = []\n"}, "Rework payments")
    return [memory[:8] for memory in added]


def answer(solo, items, *options, fenced=False):
    text = items if isinstance(items, str) else json.dumps(items)
    stdin = f"Here you are:\n```json\n{text}\n```\n" if fenced else text
    return solo.mem("review", "--answers", "-", *options, stdin=stdin, check=False)


def test_the_prompt_has_each_text_its_change_and_the_code_as_it_is(solo, ids):
    solo.add("Deploys take an hour")
    solo.add("Use uv for everything", kind="convention")
    solo.add("Pinned", on=[REFUND], pinned=True)
    solo.edit("src/pay.py", "-amount", "amount * -1")
    solo.api.propose([Proposal(text="We never use floats", kind="convention", evidence="no floats, please")])
    asked = solo.mem("review", "--prompt")
    for part in (f"## {ids[0]} fact\n> Rounds", "|- return round(price * 100)", "17| return round(price * 1000)"):
        assert part in asked.out
    assert all(part in asked.out for part in ("> Commit: Rework payments", "Deploys take", "> no floats, please"))
    assert not any(part in asked.out for part in ("Use uv", "Pinned"))
    assert "1 need a person" in asked.err


def test_an_answer_settles_the_queue_in_an_agents_name(solo, ids):
    unchecked, pinned = solo.add("Money goes back negated"), solo.add("Pinned", pinned=True)
    keep, drop = solo.api.propose([Proposal(text="no floats pls", via="import"), Proposal(text="Fix the typo")])
    solo.mem("review", "--prompt")
    items = [
        {"id": ids[0], "verdict": "holds"},
        {"id": ids[1], "verdict": "revise", "text": "Rejects negative amounts", "on": "src/pay.py:8-9", "why": None},
        {"id": ids[2], "verdict": "retire", "why": "It is gone"},
        {"id": unchecked, "verdict": "holds", "on": ["src/pay.py:13"]},
        {"id": pinned, "verdict": "retire"},
        {"id": keep.id[:8], "verdict": "revise", "text": "Never use floats for money"},
        {"id": drop.id[:8], "verdict": "retire"},
    ]
    before = solo.refs()
    unapproved = answer(solo, items)
    assert (unapproved.code, solo.refs()) == (1, before)
    assert "now:  Rejects negative amounts" in unapproved.out

    done = answer(solo, items, "--yes", fenced=True)
    assert done.out.endswith("2 confirmed, 1 revised, 1 retired, 1 kept, 1 dropped, 1 left for you\n")
    texts = ["Money goes back negated", "Never use floats for money", "Pinned", "Rejects negative amounts", "Rounds"]
    assert (solo.texts(), solo.api.review(), solo.api.proposals()) == (texts, [], [])
    assert [event.via for event in solo.api.log()[:5]] == ["agent"] * 5
    solo.edit("src/pay.py", "-amount", "amount")
    assert solo.state(unchecked) == "stale"


@pytest.mark.parametrize(
    ("wrong", "reason"),
    [
        ({"id": "ffffffff", "verdict": "holds"}, "No memory matches 'ffffffff'"),
        ({"verdict": "true"}, "Unknown verdict 'true'"),
        ({"verdict": "revise", "text": None, "on": ["src/pay.py:17"]}, 'has no "text"'),
        ({"verdict": "holds", "on": ["src/pay.py:900"]}, "src/pay.py"),
        ({"verdict": "holds", "txt": "x"}, "unknown key 'txt'"),
        ({"verdict": "revise", "text": "The key is AKIAQ3EGUZPKV7RM2XWB"}, "credential"),
        ({"id": "1"}, "too short for an id"),
        ({"via": "human"}, "in a person's name"),
        ("cut off", "not a valid JSON array of objects, as it was cut off"),
        ("a draft first", "2 arrays that differ"),
        ("code changed", "has changed since the question was asked"),
        ("lines moved", "src/pay.py has changed since"),
    ],
)
def test_one_wrong_item_alters_nothing_and_says_why(solo, ids, wrong, reason):
    solo.mem("review", "--prompt")
    items = [{"id": ids[2], "verdict": "retire"}, {"id": ids[0], "verdict": "holds"}]
    if wrong == "cut off":
        items = json.dumps(items)[:-12]
    elif wrong == "a draft first":
        items = f"{json.dumps(items)}\nOn reflection:\n{json.dumps(items[:1])}"
    elif wrong == "code changed":
        solo.edit("src/pay.py", "* 1000", "* 10")
    elif wrong == "lines moved":
        items[1]["on"] = ["src/pay.py:17"]
        solo.edit("src/pay.py", "RETRIES = 3\n", "RETRIES = 3\nLIMIT = 1\n")
    else:
        items[1] |= wrong
    before = solo.refs()
    refused = answer(solo, items, "--yes")
    assert (refused.code, solo.refs()) == (1, before)
    assert reason in refused.err


def test_an_answer_to_an_earlier_prompt_or_from_another_work_tree_is_refused(solo, ids, world):
    solo.mem("review", "--prompt")
    file = world.root / "answer.json"
    file.write_text(json.dumps([{"id": ids[0], "verdict": "holds"}]))
    solo.commit({"src/pay.py": (solo.path / "src/pay.py").read_text().replace("* 1000", "* 10")})
    solo.git("worktree", "add", "-q", "../feature")
    take = ("review", "--answers", str(file), "--yes")
    assert "has changed since" in type(solo)(world.root / "feature").mem(*take, check=False).err
    solo.mem("review", "--prompt")
    assert "older than the last prompt" in solo.mem(*take, check=False).err
    file.write_text(file.read_text())
    assert "1 confirmed" in solo.mem(*take).out


def test_a_draft_a_mixed_verdict_and_a_forgotten_memory_are_not_confirmed(solo, ids):
    solo.api.forget(ids[1])
    draft = [{"id": ids[2], "verdict": "holds"}]
    items = [{"id": ids[0], "verdict": "holds", "text": "Rounds to mills"}, {"id": ids[1], "verdict": "holds"}]
    done = answer(solo, f"<think>{json.dumps(draft)}</think>{json.dumps(items)}", "--yes")
    assert done.out.endswith("\n2 left for you\n")
    assert [solo.state(memory) for memory in ids] == ["stale", "retired", "stale"]


def test_two_memories_that_both_hold_no_longer_conflict(solo):
    both = [solo.add(f"Capture retries {count} times", on=[CAPTURE]) for count in (3, 5)]
    assert "It seems to conflict with" in solo.mem("review", "--prompt").out
    answer(solo, [{"id": memory, "verdict": "holds"} for memory in both], "--yes")
    assert solo.api.review() == []


EXTRACTOR = """\
import json, re, sys
ids = re.findall(r"(?m)^## ([0-9a-f]{8}) ", prompt := sys.stdin.read())
print("Sorry" if "> Appends" in prompt else json.dumps([{"id": one, "verdict": "holds"} for one in ids]))
"""


def test_with_asks_in_batches_and_a_bad_answer_costs_only_its_own(solo, ids, monkeypatch, tmp_path):
    (tmp_path / "model.py").write_text(EXTRACTOR)
    solo.api.configure("extractor", f"{sys.executable} {tmp_path / 'model.py'}")
    monkeypatch.setattr("gitmem.agents.review_by_model._BATCH", 1)
    asked = solo.backend.review_questions(None, mine=False, in_batches=True)
    items, failed = solo.backend.review_with("extractor", asked)
    assert ({item["id"] for item in items}, failed) == (set(ids[:2]), 1)

    solo.api.forget(ids[2])
    terminal = Terminal(solo, "review", "--with", "extractor")
    terminal.answer("Store all this?", "y\n")
    assert "2 confirmed" in terminal.finish()[1]
    assert solo.api.review() == []


def test_code_that_changes_while_the_model_works_costs_only_its_own_batch(solo, ids, monkeypatch):
    def model(agent, command, prompt):
        if "> Rounds" in prompt:
            solo.edit("src/pay.py", "* 1000", "* 10")
        return json.dumps([{"id": one, "verdict": "retire"} for one in ids if f"## {one}" in prompt])

    monkeypatch.setattr("gitmem.learn.extract.headless.ask", model)
    monkeypatch.setattr("gitmem.agents.review_by_model._BATCH", 1)
    items, failed = solo.backend.review_with("claude", solo.backend.review_questions(None, mine=False, in_batches=True))
    assert ({step.id[:8] for step in solo.backend.plan_answers(items)}, failed) == (set(ids[1:]), 1)


def test_evidence_that_a_confirmation_adds_can_make_a_memory_stale(solo):
    memory = solo.add("`to_mills` multiplies by a thousand")
    solo.commit({"src/mills.py": "def to_mills(price):\n    return price * 1000\n"})
    assert solo.api.confirm(memory)[0].on
    solo.edit("src/mills.py", "1000", "10")
    assert solo.state(memory) == "stale"


def test_an_undone_fix_waits_for_a_person_who_is_warned(solo):
    solo.edit("src/pay.py", GUARD, "")
    solo.commit()
    solo.commit({"src/pay.py": PAY}, "Refuse zero")
    fix = solo.add("A zero amount was charged", commit="HEAD")
    solo.edit("src/pay.py", GUARD, "")
    asked = solo.mem("review", "--prompt")
    assert (fix[:8] in asked.out, "1 need a person" in asked.err) == (False, True)
    for verdict in ("holds", "retire"):
        assert answer(solo, [{"id": fix, "verdict": verdict}], "--yes").out.endswith("1 left for you\n")
    assert len(solo.api.check().regressions) == 1
    assert "is undone here" in solo.mem("confirm", fix).err


def answer_from_the_page(solo, matter_id, **fields):
    def stamp(workspace):
        waiting = [one for one in proposals.waiting(workspace) if one.id == matter_id]
        return queue.stamp_of(workspace.checkout, *(waiting or workspace.find(matter_id)))

    return answer(solo, [{"id": matter_id, "via": "human", "stamp": solo.in_workspace(stamp), **fields}], "--yes")


@pytest.mark.parametrize(
    ("change", "summary"),
    [
        (["forget"], "Retired (1):\n  {id}  Deploy on Mondays\n1 retired\n"),
        (["revise", "Deploy daily"], "Revised (1):\n  {id}  Deploy on Mondays\n      now:  Deploy daily\n1 revised\n"),
    ],
)
def test_accepting_a_proposed_change_is_summed_up_as_that_change(solo, change, summary):
    pinned = solo.add("Deploy on Mondays", pinned=True)
    solo.mem(change[0], pinned, *change[1:], "--via", "agent", check=False)
    [proposal] = solo.api.proposals()
    assert answer_from_the_page(solo, proposal.id, verdict="holds").out == summary.format(id=proposal.id[:8])


def test_characters_that_the_page_spells_out_survive_a_revision(solo):
    memory = solo.add("Soft\xadware is\u200b released")
    answer_from_the_page(solo, memory, verdict="revise", text=r"Soft\xadware is\u200b released by \n")
    assert solo.api.get(memory).text == "Soft\xadware is\u200b released by \\n"
