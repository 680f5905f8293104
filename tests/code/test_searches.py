"""A search for deleted code is kept across commits, but never past one that brings the code back."""

import pytest

from tests.support.world import LEDGER, POST


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"src/books.py": LEDGER}, "moved"),
        ({"src/books.py": LEDGER.replace("len(book)", "entry")}, "changed"),
        ({"src/ledger.py": LEDGER.replace("post_entry", "post")}, "renamed"),
        ({"src/books.py": "def unrelated():\n    return 1\n"}, "gone"),
    ],
)
def test_code_that_was_gone_is_found_when_it_turns_up(solo, files, verdict, committed):
    memory = solo.add("Appends", on=[POST])
    solo.commit({"src/ledger.py": "BOOKS = []\n"})
    assert solo.api.get(memory).on[0].state == "gone"
    solo.commit({"other.py": "OTHER = 1\n"})
    assert solo.api.get(memory).on[0].state == "gone"
    solo.write(files)
    if committed:
        solo.commit()
    assert solo.api.get(memory).on[0].state == verdict


def test_an_unrelated_commit_repeats_no_search(solo, tmp_path):
    solo.add("`post_entry` appends", on=[POST])
    solo.commit({"src/ledger.py": "BOOKS = []\n"})

    def searches(name):
        solo.mem("list", env={"GIT_TRACE": str(tmp_path / name)})
        return (tmp_path / name).read_text().count("git grep")

    assert searches("first")
    solo.commit({"other.py": "OTHER = 1\n"})
    assert not searches("second")
