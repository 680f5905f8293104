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


def test_a_pull_reports_neither_what_arrives_stale_nor_what_an_uncommitted_edit_broke(alice, bob):
    broken = alice.add("Refunds are negative", on=["src/pay.py::Gateway.refund"])
    edited_here = alice.add("Entries are appended", on=["src/ledger.py::post_entry", "src/pay.py::RETRIES"])
    alice.mem("sync")
    bob.mem("sync")
    alice.commit({"src/tax.py": "def rate():\n    return 19\n"})
    never_true_here = alice.add("The rate is nineteen", on=["src/tax.py::rate"])
    alice.edit("src/pay.py", "-amount", "amount")
    alice.commit({"src/tax.py": "def rate():\n    return 20\n"})
    alice.git("push", "-q")
    bob.edit("src/ledger.py", "append", "extend")
    report = bob.git("pull", "-q").err
    assert [memory[:8] in report for memory in (broken, edited_here, never_true_here)] == [True, False, False]
