"""What `context` does with room that no whole memory fits in."""

from gitmem.recall.tokens import estimate
from gitmem.util.text import SHORT_ID

LONG = "Refunds are retried by the nightly job, " * 12


def test_a_memory_that_does_not_fit_is_named_and_the_budget_holds(solo):
    long = solo.add(f"{LONG}but never twice", on=["src/pay.py"])
    found = solo.api.context(paths=["src/pay.py"], budget=60)
    assert (len(found.memories), found.omitted) == (0, 1)
    assert found.text.endswith(f"Next best: [{long[:SHORT_ID]}]\n")
    for budget in range(1, 60):
        assert estimate(solo.api.context(paths=["src/pay.py"], budget=budget).text) <= budget
    assert "Next best" not in solo.api.context(paths=["src/pay.py"]).text


def test_a_stale_memory_is_not_named_as_the_next_best(solo):
    solo.add(f"{LONG}but never twice", on=["src/pay.py"])
    solo.write({"src/pay.py": "RETRIES = 0\n"})
    found = solo.api.context(paths=["src/pay.py"], budget=60)
    assert found.omitted == 1
    assert "Next best" not in found.text
