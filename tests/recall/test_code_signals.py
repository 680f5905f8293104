"""The signals that come from the code in focus."""

from types import SimpleNamespace

import pytest

from gitmem.cache.lookup import IndexRow, LocationRow
from gitmem.model.records import Anchor
from gitmem.recall.code_signals import path_signals


def location(symbol, created):
    return LocationRow("src/pay.py", "symbol", symbol, IndexRow(1, "memory", "fact", created, False, False))


@pytest.mark.parametrize("order", [list, reversed])
def test_of_equally_close_versions_the_newest_gives_the_signal(solo, order):
    newest = location("capture", "2024-02-01")
    locations = list(order([location("refund", "2024-01-01"), newest]))
    lookup = SimpleNamespace(concerning=lambda *_: locations)
    found = path_signals(SimpleNamespace(count=lambda: 2), lookup, [Anchor("src/pay.py")], 100, ())
    assert [(row, signal.reason) for row, signal in found.signals] == [(newest.index_row, "is on src/pay.py::capture")]
