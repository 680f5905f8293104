"""The hook after a merge and `check` name the same memories as newly stale."""

import pytest

from tests.support.world import CENTS

TIES = {"file": {"on": ["src/pay.py"]}, "symbol": {"on": [CENTS]}, "lines": {"on": ["src/pay.py:17"]}}


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize("tie", TIES)
def test_a_merged_edit_is_reported_even_after_its_file_was_renamed(alice, tie, renamed):
    memory = alice.add("Halves round to even", **TIES[tie])
    untouched = alice.add("Entries are appended", on=["src/ledger.py"])
    path = "src/pay.py"
    if renamed:
        path = "src/payments.py"
        alice.git("mv", "src/pay.py", path)
        alice.commit()
    alice.git("switch", "-qc", "truncate")
    alice.edit(path, "round(", "int(")
    alice.commit()
    assert [stale.id for stale in alice.api.check("main").stale] == [memory]

    alice.git("switch", "-q", "main")
    report = alice.git("merge", "-q", "truncate").err
    assert memory[:8] in report
    assert untouched[:8] not in report
