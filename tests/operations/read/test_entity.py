"""What `show` and `impact` give of the memory that an entity inherits."""

import pytest

from gitmem.mcp import views
from tests.support.world import CAPTURE, texts


@pytest.fixture
def ruled(solo):
    solo.add("Never push on Fridays", about=["."])
    solo.add("The office is in Lisbon", about=["."], pinned=True)
    solo.add("The staging cluster sleeps at night", about=["."])
    solo.add("Guides are short", about=["docs"], pinned=True)
    solo.add("Zero is refused", on=[CAPTURE])
    for entity in (".", "src", "src/pay.py"):
        solo.api.set(entity, {"owner": entity})
    return solo


@pytest.mark.parametrize("entity", ["src", "src/pay.py", CAPTURE])
def test_rules_and_pins_follow_an_entitys_own_facts(ruled, entity):
    assert texts(ruled.api.show(entity).facts) == [
        "Zero is refused",
        "Never push on Fridays",
        "The office is in Lisbon",
    ]


def test_they_are_shown_under_their_own_heading(ruled):
    own, _, inherited = ruled.mem("show", "src").out.partition("Project-wide rules and pins")
    assert ("Zero is refused" in own, "Fridays" in own, "Fridays" in inherited) == (True, False, True)


def test_overridden_properties_are_left_out(ruled):
    shown = views.entity(ruled.api.show(CAPTURE))["memories"]
    assert [item["text"] for item in shown if item["kind"] == "property"] == ['owner = "src/pay.py"']
    assert texts(ruled.api.impact(CAPTURE).memories) == ["Zero is refused", 'owner = "src/pay.py"']
