"""What the words of a prompt are worth, in a store of a usual size."""

import json
import re

import pytest

from tests.support.hooks import fire


def told(repo, prompt):
    return re.findall(r"(?m)^  > (.*)", fire(repo, "UserPromptSubmit", prompt=prompt, session=""))


def load(repo, texts):
    repo.api.add_jsonl("\n".join(json.dumps({"text": text, "about": ["docs"]}) for text in texts))


@pytest.fixture
def store(solo):
    load(solo, [f"Observation w{number}x holds for region r{number}x all year" for number in range(50)])
    return solo


def test_the_parts_of_one_name_do_not_count_as_several_words(store):
    load(store, ["A ticket is sent to the printer overnight"])
    assert told(store, "benchmark TicketPrinter against large uploads from Lisbon customers") == []
    assert told(store, "benchmark the printer against a large ticket from Lisbon customers")


def test_words_count_for_more_side_by_side(store):
    together = "Each gift card expires in the spring after its sale"
    load(store, [together, "A card is posted on the day after every gift"])
    load(store, [f"Gift w{number}y is wrapped in red paper" for number in range(3)])
    load(store, [f"Card w{number}z is printed on red paper" for number in range(3)])
    assert told(store, "accountants say that quarterly gift card totals are inflated") == [together]


def test_a_short_prompt_needs_less_than_a_long_one(store):
    text = "Refunds are never copied to the ledger"
    load(store, [text, "Refunds take a week to arrive", "The ledger closes on each Friday"])
    prompt = "Lisbon accountants say the ledger is missing quarterly refunds"
    assert told(store, prompt) == [text]
    assert told(store, " ".join([prompt, *(f"frame{number}" for number in range(50))])) == []


def test_a_name_in_inferred_evidence_is_enough_until_an_author_writes_it(store):
    inferred = store.api.add("Gateway raises ValueError unless the amount is positive")
    assert inferred.basis == "inferred"
    prompt = "our accountants in Lisbon complain about `capture` whenever quarterly invoices are printed overnight"
    assert told(store, prompt) == [inferred.text]
    named = store.api.add("The bank is slow on Mondays", on=["src/pay.py::Gateway.capture"])
    assert told(store, prompt) == [named.text]
