"""The JSON that people save is read although it has comments, trailing commas or several values in a row."""

import pytest

from gitmem.results.transfer import Report
from gitmem.transfer.importers import stores


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{\n "memory": "One"\n}\n{\n "memory": "Two"\n}\n', [(1, "One"), (4, "Two")]),
        ('{"memory": "One"}\n/*\n{"memory": "Not this"}\n*/\n\ufeff{"memory": "Two"}\n', [(1, "One"), (5, "Two")]),
        ('# Saved\n```json\n[\n {"memory": "a, ] // b"}, // The last.\n]\n```\n', [(3, "a, ] // b")]),
    ],
)
def test_each_item_keeps_its_text_and_its_line(text, expected):
    report = Report()
    rules = stores.read("memory.json", text, report, print)
    assert [(rule.line, rule.draft.text) for rule in rules] == expected
    assert report.skipped == []
