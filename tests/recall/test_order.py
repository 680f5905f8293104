"""What comes first, in the budget and in the text: the lines that were read, and the task's own matches."""

import json
import re

import pytest

from tests.support.hooks import fire
from tests.support.world import texts

STEPS = "".join(f"def step{n}(value):\n    value += {n}\n    return value\n\n\n" for n in range(30))


def load(repo, rows):
    repo.api.add_jsonl("\n".join(map(json.dumps, rows)))


@pytest.fixture
def long_file(solo):
    solo.commit({"src/steps.py": STEPS})
    rows = [{"text": "On a line", "on": ["src/steps.py:52"]}, {"text": "On a symbol", "on": ["src/steps.py::step11"]}]
    rows += [{"text": f"Hazard w{n}x", "kind": "gotcha", "on": [f"src/steps.py::step{n}"]} for n in range(15, 30)]
    load(solo, [*rows, {"text": "On the file", "kind": "gotcha", "on": ["src/steps.py"]}, {"text": "Always lint"}])
    solo.commit({"src/steps.py": "\n" * 100 + STEPS})
    return solo


@pytest.mark.parametrize("budget", [130, 2000])
def test_the_memories_that_are_now_at_the_lines_lead(long_file, budget):
    found = long_file.api.context(paths=["src/steps.py:151-157"], budget=budget)
    assert texts(found.memories)[:2] == ["On a line", "On a symbol"]
    assert re.findall(r"(?m)^  > (.*)", found.text) == texts(found.memories)


def test_a_partial_read_brings_the_memories_of_its_lines_first(long_file):
    arguments = {"file_path": str(long_file.path / "src/steps.py"), "offset": 156, "limit": 3}
    told = fire(long_file, "PostToolUse", tool_name="Read", tool_input=arguments)
    assert re.findall(r"(?m)^  > (.*)", told)[0] == "On a symbol"
    assert "On the file" in told


def test_the_matches_of_a_task_come_before_the_rules(solo):
    load(solo, [{"text": f"Always obey w{n}x", "kind": "convention"} for n in range(20)])
    load(solo, [{"text": f"Refunds of gift cards wait for w{n}y", "about": ["."]} for n in range(5)])
    solo.add("Gift cards get no refunds", about=["src"])
    found = solo.api.context("refund a gift card")
    assert [text.startswith("Always") for text in texts(found.memories)] == [False] * 6 + [True] * 20
    assert re.findall(r"(?m)^  > (.*)", found.text) == texts(found.memories)
    tight = solo.api.context("refund a gift card", budget=200)
    assert sum("gift cards" in text.lower() for text in texts(tight.memories)) >= 4


def test_a_pin_is_never_crowded_out_but_follows_the_matches(solo):
    solo.add("Money is held in cents", about=["."], pinned=True)
    load(solo, [{"text": f"Refunds of gift cards wait for w{n}y", "about": ["."]} for n in range(30)])
    assert texts(solo.api.context("refund a gift card", budget=300).memories)[-1] == "Money is held in cents"


def test_in_a_long_function_the_inferred_lines_decide(solo):
    filler = "".join(f"    total += step{n}\n" for n in range(60))
    source = f"def settle(total):\n    grace_days = 14\n{filler}    retry_ceiling = 7\n    return total\n"
    solo.commit({"src/settle.py": source})
    early, late = "`settle` sets grace_days to 14", "`settle` sets retry_ceiling to 7"
    load(solo, [{"text": early}, {"text": late}])
    solo.commit({"src/settle.py": "\n" * 100 + source})
    assert texts(solo.api.context(paths=["src/settle.py:101-105"]).memories) == [early, late]
    assert texts(solo.api.context(paths=["src/settle.py:160-165"]).memories) == [late, early]
