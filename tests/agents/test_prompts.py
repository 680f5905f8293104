"""Which memories a prompt brings."""

import json
import re

import pytest

from tests.support.hooks import fire
from tests.support.world import CAPTURE


def told(repo, prompt):
    return re.findall(r"(?m)^  > (.*)", fire(repo, "UserPromptSubmit", prompt=prompt, session=""))


def load(repo, texts):
    return repo.api.add_jsonl("\n".join(json.dumps({"text": text, "about": ["docs"]}) for text in texts))


@pytest.mark.parametrize(
    "prompt",
    [
        "fix the error",
        "tests",
        "add a test for this error",
        "paint the gateway banner blue",
        "the gateway banner is above the other gateways",
    ],
)
def test_one_word_or_common_words_are_not_enough_even_in_a_tiny_store(solo, prompt):
    load(solo, ["The gateway swallows errors in tests"])
    assert told(solo, prompt) == []


def test_two_telling_words_are_enough_in_a_tiny_store(solo):
    texts = ["Gateway retries are capped", "Gateway retries are logged"]
    load(solo, texts)
    assert sorted(told(solo, "let operators tune the gateway retries through an environment variable")) == texts


@pytest.mark.parametrize("name", ["to_cents", "toCents", "`capture`", "capture()"])
def test_a_rare_name_alone_is_enough_also_if_only_the_code_has_it(solo, name):
    load(solo, [f"Observation w{number}x" for number in range(300)])
    solo.add("Halves go to the even number", on=["src/pay.py::to_cents", CAPTURE])
    prompt = f"our accountants in Lisbon complain about {name} whenever quarterly invoices are printed overnight"
    assert told(solo, prompt) == ["Halves go to the even number"]


def test_a_name_that_many_memories_have_is_not(solo):
    load(solo, [f"GitHub does w{number}x" for number in range(20)])
    assert told(solo, "mention GitHub in the changelog heading") == []


def test_lines_are_found_by_the_symbol_around_them(solo):
    line = 1 + solo.path.joinpath("src/pay.py").read_text().partition("<= 0")[0].count("\n")
    solo.add("Nothing is refused but zero and less", on=[f"src/pay.py:{line}"])
    assert told(solo, "why is capture slow?") == ["Nothing is refused but zero and less"]


def test_a_match_far_below_the_best_is_left_out_unless_the_best_was_forgotten(solo):
    best, _ = load(solo, ["Nightly refunds of expired gift cards skip the ledger", "Gift cards are green"])
    prompt = "nightly refunds of expired gift cards are missing from the ledger"
    assert told(solo, prompt) == [best.text]
    solo.api.forget(best.id)
    assert told(solo, prompt) == ["Gift cards are green"]


def test_a_word_that_most_of_a_small_store_has_is_not_rare(solo):
    load(solo, ["The etag middleware hashes", "The timeout middleware throws", "The auth middleware answers 400"])
    assert told(solo, "add a new middleware") == []
    assert told(solo, "fix the etag") == ["The etag middleware hashes"]
