"""Code is searched for through git at first, and in memory once there are many searches. Both must agree."""

import pytest

from tests.support.world import CENTS, PAY

TO_CENTS = PAY[PAY.index("def to_cents") :]


@pytest.fixture(autouse=True, params=["through git", "in memory"])
def way_of_searching(request, monkeypatch):
    if request.param == "in memory":
        monkeypatch.setattr("gitmem.code.checkout._SEARCHES", 0)
        monkeypatch.setattr("gitmem.git.files._SINGLE_LOOKUPS", 0)
        monkeypatch.setattr("gitmem.git.objects._IN_PROCESS_FROM", 0)


@pytest.mark.parametrize(
    "settings",
    [{}, {".gitattributes": "money.py -diff\n"}, {".gitattributes": "money.py binary\n"}, {".gitignore": "money.py\n"}],
    ids=["plain", "marked -diff", "marked binary", "tracked though ignored"],
)
def test_a_moved_function_is_found_in_the_work_tree_and_in_a_commit(solo, settings):
    memory = solo.add("Halves round to even", on=[CENTS])
    solo.edit("src/pay.py", TO_CENTS, "")
    solo.write({"src/money.py": TO_CENTS, **settings})
    solo.git("add", "-f", "src/money.py")
    assert solo.api.get(memory).on[0].now == "src/money.py::to_cents"
    solo.commit()
    for at in (None, "HEAD"):
        assert [found.state for found in solo.api.memories(at=at)] == ["fresh"]


@pytest.mark.parametrize(("ignore", "state"), [("", "fresh"), ("money.py\n", "stale")])
def test_an_untracked_file_is_searched_unless_it_is_ignored(solo, ignore, state):
    memory = solo.add("Halves round to even", on=[CENTS])
    solo.edit("src/pay.py", TO_CENTS, "")
    solo.write({"src/money.py": TO_CENTS, ".gitignore": ignore})
    assert solo.state(memory) == state


def test_many_functions_moved_into_a_file_marked_minus_diff_stay_fresh(solo):
    functions = "".join(f"def rate_{n}(amount):\n    return amount * {n}\n\n\n" for n in range(30))
    solo.commit({"old.py": f"KEPT = 1\n{functions}", ".gitattributes": "new.py -diff\n"})
    solo.api.add_jsonl("\n".join(f'{{"text": "Rate {n}", "on": ["old.py::rate_{n}"]}}' for n in range(30)))
    solo.commit({"old.py": "KEPT = 1\n", "new.py": functions})
    assert solo.api.status().counts["fresh"] == 30
