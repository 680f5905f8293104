"""What is served unasked at the start of a session."""

import re

from tests.support.hooks import fire
from tests.support.world import CAPTURE


def quoted(context):
    return set(re.findall(r"(?m)^  > (.*)", context))


def test_only_rules_pins_and_properties_of_the_project_are_served(solo):
    solo.add("Commits have short subjects", kind="convention", about=["."])
    solo.add("Never push on Fridays", about=["."])
    solo.add("Zero amounts are refused", on=[CAPTURE], pinned=True)
    solo.api.set(".", {"test": "make test"})
    solo.add("The staging cluster sleeps at night", about=["."])
    solo.add("Always reconcile the books", about=["src/ledger.py"])
    solo.write({"src/ledger.py": "CHANGED = True\n"})

    told = fire(solo, "SessionStart")
    assert len(quoted(told)) == 4
    assert ("staging" in told, "reconcile" in told, "--on FILE:FIRST-LAST" in told) == (False, False, True)
    asked = fire(solo, "UserPromptSubmit", prompt="why is the staging cluster down?")
    assert quoted(asked) == {"The staging cluster sleeps at night"}


def test_a_rule_that_was_revised_into_a_fact_is_not_served(solo):
    rule = solo.api.add("Never deploy at night", about=["."])
    solo.api.revise(rule.id, "The staging cluster sleeps at night")
    assert quoted(fire(solo, "SessionStart")) == set()


def test_the_advice_on_recording_comes_once_and_even_in_an_empty_store(solo):
    told = fire(solo, "SessionStart")
    assert (quoted(told), "--on FILE:FIRST-LAST" in told) == (set(), True)
    assert fire(solo, "UserPromptSubmit", prompt="thanks") == ""
