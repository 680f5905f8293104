"""A rule is told from a fact by its wording."""

import pytest

from gitmem.model.mood import gives_an_order


@pytest.mark.parametrize(
    "text",
    ["Never use tabs", "Always run the tests", "Don't use mocks", "No magic numbers", "Important: keep it small"],
)
def test_a_rule_gives_an_order(text):
    assert gives_an_order(text)


@pytest.mark.parametrize(
    "text",
    ["No request is sent twice", "Open files are closed at exit", "Review takes a day", "`make lint` checks the style"],
)
def test_a_fact_that_begins_like_an_order_gives_none(text):
    assert not gives_an_order(text)
