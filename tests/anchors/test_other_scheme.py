"""Evidence that another version of a grammar measured, which found other symbols."""

import pytest

from gitmem.code import languages, reader
from tests.support.world import CAPTURE


def use_grammar(monkeypatch, name_of):
    """Read Python as if by a grammar that gives each symbol another name, or none."""
    parse = reader.parse

    def parse_otherwise(path, source):
        outline = parse(path, source)
        renamed = (symbol._replace(name=name_of(symbol.name)) for symbol in outline.symbols.values())
        return outline._replace(symbols={symbol.name: symbol for symbol in renamed if symbol.name})

    monkeypatch.setitem(languages._BY_ENDING, ".py", languages.language_of("a.py")._replace(version=999))
    monkeypatch.setattr(reader, "parse", parse_otherwise)


@pytest.mark.parametrize("name_of", [lambda name: name.replace("Gateway", "Other"), lambda name: None])
def test_a_symbol_is_found_by_its_lines_in_the_old_blob(solo, monkeypatch, name_of):
    memories = [solo.add("Known", on=[CAPTURE]), solo.add("Also known", on=["src/pay.py:8-9"])]
    memories.append(solo.add('Gateway.capture raises ValueError("amount must be positive")'))
    use_grammar(monkeypatch, name_of)
    solo.edit("src/pay.py", "RETRIES = 3", "# More.\nRETRIES = 4")
    assert [solo.state(memory) for memory in memories] == ["fresh"] * 3
    solo.edit("src/pay.py", "must be positive", "is wrong")
    assert [solo.state(memory) for memory in memories] == ["stale"] * 3


@pytest.mark.parametrize(
    ("old", "new"), [("    def capture", "    @cache\n    def capture"), (", amount)\n", ", amount)\n        log()\n")]
)
def test_lines_that_were_added_to_an_end_of_a_missed_symbol_count(solo, monkeypatch, old, new):
    memory = solo.add("Known", on=[CAPTURE])
    use_grammar(monkeypatch, lambda name: None)
    solo.edit("src/pay.py", old, new)
    assert solo.state(memory) == "stale"


def test_without_the_old_blob_a_missed_symbol_is_not_called_gone(solo, monkeypatch):
    solo.edit("src/pay.py", "RETRIES = 3", "RETRIES = 4")
    memory = solo.add("Known", on=[CAPTURE])
    solo.git("prune", "--expire=now")
    use_grammar(monkeypatch, lambda name: None)
    solo.edit("src/pay.py", "RETRIES = 4", "RETRIES = 5")
    assert [one.state for one in solo.api.get(memory).on] == ["unverifiable"]
