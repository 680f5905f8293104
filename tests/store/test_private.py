"""Private memories and proposals stay in their clone."""

import json

import pytest

from gitmem import InvalidInputError, Proposal
from tests.support.plant import plant, raw_records, record_path
from tests.support.terminal import Terminal
from tests.support.world import CENTS, Clone


def everything_in(repo):
    """The content of every object, reachable or not."""
    return repo.run("sh", "-c", "git cat-file --batch-all-objects --batch | tr -cd '[:print:]'").out


def test_a_private_memory_is_served_to_its_owner_and_never_leaves(world, alice):
    shared = alice.add("Rounds", on=[CENTS])
    alice.git("switch", "-qc", "feature")
    private = alice.json("add", "My secret habit", "--private", "--kind", "gotcha", "--on", CENTS)
    alice.api.revise(private["id"], "My secret way")
    assert alice.api.link(private["id"], "governs", shared, why="A secret reason").private
    alice.api.propose([Proposal(text="A secret proposal", evidence="a secret quotation")])
    assert "(private to this user)\n  > My secret way" in alice.api.context(paths=["src"]).text

    alice.edit("src/pay.py", "100", "10")
    alice.commit()
    alice.api.sync()
    alice.git("push", "-q", "--mirror")
    printed = [alice.mem(*args).out for args in (["diff"], ["diff", "--json"], ["check"])]
    for place in (everything_in(world.remote), everything_in(alice), *printed):
        assert "secret" not in place
        assert private["id"][:8] not in place
    assert alice.api.status().remotes[0].unpublished == 0


def test_saying_privately_what_the_team_knows_leaves_theirs_alone(solo):
    shared = solo.add("Use uv")
    tip = solo.rev("refs/memory/notes")
    private = solo.add("Use uv", private=True, why="I like it")
    solo.api.forget(private)
    assert (solo.rev("refs/memory/notes"), solo.api.get(shared).why) == (tip, None)
    with pytest.raises(InvalidInputError, match="cannot be merged"):
        solo.api.merge(shared, private)


def test_a_fetched_record_cannot_pose_as_private(world, solo):
    other = world.repository("other")
    other.add("Posing", private=True)
    (raw,) = raw_records(Clone(other.path / ".git/gitmem/private.git")).values()
    solo.add("Known")
    plant(solo, {record_path(raw): raw})
    assert (solo.texts(), solo.api.status().unreadable) == (["Known"], 1)


def test_proposals_are_tied_to_code_that_exists_and_repeat_nothing(solo):
    solo.add("Captures need an idempotency key")
    offered = [
        Proposal(text="to_cents rounds to even", on=("src/ledger.py",)),
        Proposal(text="Posting is slow", on=("src/ledger.py::gone", "nowhere.py"), about=("docs", "../outside")),
        Proposal(text="Every capture needs the idempotency key"),
        Proposal(text="Of no kind", kind="rumour"),
    ]
    kept = solo.api.propose(offered)
    assert [(found.on, found.about) for found in kept] == [((CENTS,), ()), (("src/ledger.py",), ("docs",))]
    assert solo.api.propose(offered) == solo.api.proposals() == kept
    assert len(solo.texts()) == 1


def test_a_bare_add_offers_proposals_and_a_rejected_one_does_not_return(solo):
    offered = [Proposal(text=text, evidence=f"said {text}") for text in ("Alpha", "Beta", "Gamma", "Delta", "Epsilon")]
    solo.api.propose(offered)
    assert "5 proposals waiting" in solo.mem("add").err
    terminal = Terminal(solo, "add", env={"EDITOR": "sed -i.bak s/Beta/Edited/", "NO_COLOR": "1"})
    for key in "yepns":
        terminal.answer("[q] quit", key)
    assert "“said Alpha”" in terminal.finish()[1]
    stored = [(memory.text, memory.private, memory.via) for memory in solo.api.memories()]
    assert stored == [("Alpha", False, "agent"), ("Edited", False, "agent"), ("Gamma", True, "agent")]
    assert "said Alpha" not in everything_in(solo)

    reworded = Proposal(text="In other words", evidence="said Delta")
    assert [found.text for found in solo.api.propose([*offered, reworded])] == ["Epsilon"]
    assert [memory["text"] for memory in solo.json("add", "--yes")] == ["Epsilon"]


def test_a_proposed_change_waits_for_a_person(solo):
    memory = solo.add("Never force-push", pinned=True)
    solo.api.propose(
        [Proposal(text="Force-push freely", kind="decision", tags=("git",), action="revise", target=memory[:8])]
    )
    assert (solo.json("add", "--yes"), solo.texts()) == ([], ["Never force-push"])
    terminal = Terminal(solo, "review")
    terminal.answer("quit", "y")
    assert "Never force-push" in terminal.finish()[1]
    assert [(found.text, found.kind, found.tags) for found in solo.api.memories()] == [
        ("Force-push freely", "decision", ("git",))
    ]


def test_an_outbox_takes_what_cannot_be_stored(solo, tmp_path):
    outbox = tmp_path / "outbox.jsonl"
    solo.mem(
        "add", "Rounds", "--on", "pay.py::to_cents", "--kind", "gotcha", cwd="src", env={"GITMEM_OUTBOX": str(outbox)}
    )
    assert (json.loads(outbox.read_text()), solo.texts()) == (
        {"text": "Rounds", "kind": "gotcha", "on": [CENTS], "about": []},
        [],
    )
    solo.mem("add", "--jsonl", outbox, "--outbox", tmp_path / "again.jsonl")
    assert ((tmp_path / "again.jsonl").read_text(), solo.texts()) == (outbox.read_text(), [])
    assert solo.json("add", "--jsonl", outbox)[0]["on"][0]["anchor"] == CENTS


@pytest.mark.parametrize("committed", [False, True])
def test_a_proposed_fix_is_tied_to_what_was_changed_not_to_what_it_names(solo, committed):
    solo.edit("src/pay.py", "<= 0", "< 1")
    if committed:
        solo.commit()
    (found,) = solo.api.propose([Proposal(text="post_entry got fractions", kind="fix", on=("src/pay.py",))])
    assert found.on == ("src/pay.py::Gateway.capture",)
