"""What every version must read from a store written in format 1. Neither it nor these answers may change."""

from collections import Counter
from pathlib import Path

import msgpack
import pytest

import gitmem
from tests.support.plant import REF, raw_records
from tests.support.tools import require
from tests.support.world import CAPTURE, Clone

BUNDLE = Path(__file__).parents[1] / "fixtures/format-1.bundle"
ALICE, BOB = "Alice <alice@example.com>", "Bob <bob@example.com>"

# Id: kind, state, text, and evidence and reach.
MEMORIES = {
    "e048018f": ("fact", "fresh", "Prices are rounded", ["src/pay.py::to_cents"]),
    "efa8ecb2": ("note", "stale", "Deploys are made by hand", ["docs/deploy.md"]),
    "a65fa6b0": ("gotcha", "fresh", "Entries are appended in place", ["src/ledger.py:2-3"]),
    "42a45fb9": ("convention", "fresh", "Amounts are in cents", ["src", "docs/deploy.md", "**/*.py"]),
    "1c15aff0": ("attempt", "fresh", "Batch the captures", []),
    "d8ef8e22": ("decision", "fresh", "One gateway only", []),
    "35addcde": ("property", "fresh", 'owner = "payments"', ["src/pay.py"]),
    "3cb18875": ("property", "fresh", "tier = 1", ["src/pay.py"]),
    "e44988d8": ("relation", "fresh", f"{CAPTURE} depends-on src/ledger.py", [CAPTURE, "src/ledger.py"]),
    "d2cd6ae2": ("fact", "fresh", "Use uv", []),
    "22e1b583": ("fact", "retired", "Refunds take a week", []),
    "1e6f2df2": ("fact", "fresh", "Captures never time out", [CAPTURE]),
    "bf330f5a": ("fix", "fresh", "A negative refund charged the card", ["src/pay.py::Gateway.refund"]),
    "599da82e": ("fact", "fresh", "Releases are signed", []),
}


@pytest.fixture
def old(world):
    Clone(world.root).git("clone", "-q", BUNDLE, "old")
    clone = Clone(world.root / "old")
    clone.introduce("reader")
    clone.git("fetch", "-q", "origin", f"{REF}:{REF}")
    clone.git("remote", "remove", "origin")
    return clone


def test_every_record_is_read_without_a_warning(old):
    types = Counter(msgpack.unpackb(raw)["type"] for raw in raw_records(old).values())
    assert types == {"add": 14, "revise": 3, "confirm": 1, "retire": 1, "witness": 2, "landed": 1}
    api = gitmem.Repository(old.path, warn=pytest.fail)
    found = {memory.id[:8]: memory for memory in api.memories(states=["fresh", "stale", "elsewhere", "retired"])}
    assert {
        key: (memory.kind, memory.state, memory.text, [*(on.anchor for on in memory.on), *memory.about])
        for key, memory in found.items()
    } == MEMORIES
    rounds = found["e048018f"]
    assert (rounds.why, rounds.tags, rounds.pinned, rounds.author) == ("Floats drift", ("money",), True, ALICE)
    assert (found["42a45fb9"].via, found["1c15aff0"].outcome, found["bf330f5a"].branch) == ("agent", "failed", "fix")
    assert [(found[key].key, found[key].value) for key in ("35addcde", "3cb18875")] == [
        ("owner", "payments"),
        ("tier", 1),
    ]
    assert found["e44988d8"].link == gitmem.Link(source=CAPTURE, type="depends-on", target="src/ledger.py")
    assert [(rival.text, rival.author, rival.reason) for rival in found["1e6f2df2"].conflicts] == [
        ("Captures time out after a minute", BOB, "revision")
    ]
    log = api.log()
    assert Counter(event.action for event in log) == {"add": 14, "revise": 3, "confirm": 1, "forget": 1, "purge": 1}
    assert {event.action: event.reason for event in log if event.reason} == {
        "forget": "No longer so",
        "purge": "A mistake",
    }


def test_its_anchors_follow_edits_and_its_fix_is_guarded(old):
    old.edit("src/pay.py", "price * 100", "price*100")
    old.edit("src/ledger.py", "def post", "LIMIT = 9\n\n\ndef post")
    assert (old.state("e048018f"), old.api.get("a65fa6b0").on[0].now) == ("fresh", "src/ledger.py:5-6")
    old.edit("src/pay.py", "-abs(amount)", "-amount")
    assert [memory.id[:8] for memory in old.api.check().regressions] == ["bf330f5a"]


def test_its_signature_verifies(old):
    require("ssh-keygen")
    old.api.configure("signers", "signers")
    assert old.texts() == ["Releases are signed"]


def test_writing_to_it_keeps_every_record_as_it_was(old):
    before = raw_records(old)
    old.api.revise("d2cd6ae2", "Use uv or pip")
    assert before.items() < raw_records(old).items()
    assert old.api.get("d2cd6ae2").text == "Use uv or pip"
