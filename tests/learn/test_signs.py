"""The signs that make it worth asking an agent for a lesson."""

import pytest

from gitmem.learn import signs
from gitmem.learn.transcripts.turns import Turn

EDIT = Turn("edit", "x = 1", ("src/pay.py",))
FAILS = Turn("command", "KeyError: 'id'", command="pytest -x", failed=True)
PASSES = Turn("command", "3 passed", command="uv run pytest")


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("No, the mobile app still calls v1.", True),
        ("Add the refund route. We never use floats for money.", True),
        ("keep in mind that the schema is generated", True),
        ("no", False),
        ("no, this is fine as it is", False),
        ("Should we always use cents here?", False),
        ("The page always shows the same total", False),
        ("Add a refund route to the payments service", False),
        ("Implement the following plan:\n\n# Plan\n\nNever use floats for money.", False),
        ("Look at this review comment: we never close the file here", False),
    ],
)
def test_a_prompt_is_a_sign_if_it_corrects_or_states_a_rule(prompt, expected):
    assert signs.in_prompt(prompt) is expected


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([Turn("user", "No, the mobile app still calls v1."), FAILS, EDIT, PASSES], "correction"),
        ([FAILS, EDIT, PASSES], "repair"),
        ([EDIT, Turn("assistant", "Raising the pool size didn't help.")], "given-up"),
        ([EDIT, FAILS, PASSES], None),
        ([FAILS, EDIT, FAILS], None),
        ([FAILS._replace(text="NameError: name 'x' is not defined"), EDIT, PASSES], None),
        ([FAILS._replace(command="make lint"), EDIT, PASSES._replace(command="make lint")], None),
        ([], None),
    ],
)
def test_turns_show_their_strongest_sign(turns, expected):
    assert signs.of_a_lesson(turns) == expected
