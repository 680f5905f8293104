"""`list` with a symbol."""

import pytest

from gitmem import NotFoundError
from tests.support.world import CAPTURE, CENTS, PAY


@pytest.fixture
def known(solo):
    solo.add("On capture", on=[CAPTURE])
    solo.add("On the lines of capture", on=["src/pay.py:8-9"])
    solo.add("On to_cents", on=[CENTS])
    solo.add("On the line of to_cents", on=["src/pay.py:17"])
    solo.add("About the folder", about=["src"])
    return solo


@pytest.mark.parametrize("at", [None, "HEAD"])
@pytest.mark.parametrize("name", [CAPTURE, "src/pay.py::capture", "src/pay.py::Gateway"])
def test_a_symbol_lists_what_is_on_it_and_around_it_but_not_the_rest_of_its_file(known, name, at):
    listed = [memory.text for memory in known.api.memories(name, at=at)]
    assert listed == ["On capture", "On the lines of capture", "About the folder"]


def test_an_unknown_symbol_is_refused_with_the_nearest_name(known):
    with pytest.raises(NotFoundError, match="No symbol 'captrue'") as refusal:
        known.api.memories("src/pay.py::captrue")
    assert CAPTURE in refusal.value.hint


def test_a_deleted_symbol_still_lists_its_memories(known):
    known.write({"src/pay.py": PAY[: PAY.index("def to_cents")]})
    assert "On to_cents" in [memory.text for memory in known.api.memories(CENTS)]
