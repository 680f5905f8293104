"""The comparison behind the documented examples notices what it should."""

import pytest

from tests.support.console import Placeholders, Step, code_blocks, parse_steps


def test_a_block_is_read_as_commands_with_their_output():
    page = "- A list\n  ```console\n  $ git mem \\\n  list\n  one\n\n  two\n  bob$ git pull\n  ```\n"
    (block,) = code_blocks(page)
    assert parse_steps(block.body) == [Step("", "git mem list", "one\n\ntwo\n"), Step("bob", "git pull", "")]


@pytest.mark.parametrize(
    ("shown", "printed"),
    [
        ("84147b5a fresh, 84147b5a", "abcdefab fresh, abcdefab"),
        ("2026-01-05 and 2026-01-31T09:00:00Z", "2031-12-01 and 2031-12-01T10:11:12Z"),
        ("Wrote /path/to/shop/a.html", "Wrote /tmp/one/two/a.html"),
        ("about 1,000 tokens", "about 980 tokens"),
        ("first\n...\nlast", "first\nsecond\nthird\nlast"),
    ],
)
def test_values_that_change_from_run_to_run_match(shown, printed):
    assert Placeholders().compare(shown, printed) == ""


@pytest.mark.parametrize(
    ("shown", "printed"),
    [
        ("84147b5a fresh", "11111111 stale"),
        ("1 memory", "2 memory"),
        ("60 tokens", "90 tokens"),
        ("", "warning"),
        ("one\ntwo", "one"),
        ("84147b5a", "1111111111"),
        ("84147b5a 84147b5a", "11111111 22222222"),
        ("84147b5a 4c3f7fb3", "11111111 11111111"),
    ],
)
def test_any_other_difference_is_reported(shown, printed):
    assert Placeholders().compare(shown, printed) != ""


def test_a_placeholder_keeps_its_value_in_later_commands_and_output():
    placeholders = Placeholders()
    placeholders.compare("84147b5a", "11111111")
    assert placeholders.fill("git mem show 84147b5a") == "git mem show 11111111"
    assert placeholders.compare("84147b5a", "22222222") == "84147b5a stands for both 11111111 and 22222222"
