"""Rank fades with age, and recovers with use."""

import json
from datetime import UTC, datetime, timedelta

import pytest


def aged(repo, word, days, **fields):
    created = (datetime.now(UTC) - timedelta(days=days)).isoformat()
    row = {"text": f"Refunds {word}", "about": ["src"], "created": created, **fields}
    return repo.api.add_jsonl(json.dumps(row))[0].id


def order(repo):
    return [memory.id for memory in repo.api.search("refunds")]


@pytest.mark.parametrize(
    "renew",
    [
        lambda repo, memory: repo.api.confirm(memory),
        lambda repo, memory: repo.add("Refunds lag", about=["src"]),
        lambda repo, memory: repo.mem("show", memory),
    ],
    ids=["confirmed", "learned again", "opened"],
)
def test_an_old_memory_ranks_lower_until_it_is_reinforced(solo, renew):
    old, recent = aged(solo, "lag", 3000), aged(solo, "fail", 60)
    assert order(solo) == [recent, old]
    renew(solo, old)
    assert order(solo) == [old, recent]


def test_being_served_is_no_reinforcement_and_no_read_writes_a_record(solo):
    old, recent = aged(solo, "lag", 3000), aged(solo, "fail", 60)
    refs = solo.refs()
    assert [memory.id for memory in solo.api.context("lag").memories] == [old]
    assert order(solo) == [recent, old]
    solo.api.show(old)
    assert solo.refs() == refs


def test_the_rate_depends_on_the_kind_and_pins_and_conventions_do_not_fade(solo):
    for number, fields in enumerate(
        [{"kind": "attempt"}, {}, {"kind": "decision"}, {"kind": "convention"}, {"pinned": True}]
    ):
        aged(solo, "abcde"[number] * 3, 360, **fields)
    found = solo.json("search", "refunds", "--explain")
    fading = {memory["text"][-1]: float(memory["ranking"][-2][5:9]) for memory in found}
    assert fading["a"] < fading["b"] < fading["c"] < fading["d"] == fading["e"] == 1


def test_explain_names_each_signal(solo):
    memory = aged(solo, "lag", 0, kind="gotcha")
    printed = solo.mem("context", "refund lag", "--path", "src/pay.py", "--explain").out
    assert printed.partition(f"{memory[:8]}  fresh")[2].split("\n")[2:-1] == [
        "  · words +1.00: it has refund, lag",
        "  · path +0.50: it is on src",
        "  · kind x1.20: gotcha",
        "  · age x1.00: learned, confirmed or opened 0 days ago",
        "  · score 1.80",
    ]
