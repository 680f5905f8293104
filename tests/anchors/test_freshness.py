"""What a change to the code does to a memory."""

import os

import pytest

from gitmem import InvalidInputError, NotFoundError
from tests.support.world import CAPTURE, CENTS, LEDGER, PAY

TO_CENTS = PAY[PAY.index("def to_cents") :]


def evidence(repo, memory):
    (found,) = repo.api.get(memory).on
    return found.state, found.now


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize(
    ("anchor", "old", "new"),
    [
        (CAPTURE, "amount <= 0", "amount < 0"),
        (CAPTURE, "def capture(self, amount)", "def capture(self, amount, key=None)"),
        (CAPTURE, "    def capture", "    @retry\n    def capture"),
        ("src/pay.py::RETRIES", "RETRIES = 3", "RETRIES = 5"),
        ("src/pay.py::Gateway", '"refund"', '"credit"'),
        ("src/pay.py:8-9", "amount <= 0", "amount < 0"),
    ],
)
def test_a_change_makes_it_stale_and_undoing_it_fresh(solo, anchor, old, new, committed):
    memory = solo.add("Known", on=[anchor])
    solo.edit("src/pay.py", old, new)
    if committed:
        solo.commit()
    stale = solo.api.get(memory)
    assert stale.state == "stale"
    added = [line for line in stale.on[0].diff.split("\n")[2:] if line.startswith("+")]
    assert new.split("\n")[0].strip() in added[0]

    solo.write({"src/pay.py": PAY})
    assert solo.state(memory) == "fresh"


def test_uncommitted_evidence_has_a_diff_too(solo):
    solo.edit("src/pay.py", "100", "1000")
    memory = solo.add("Uses mills", on=[CENTS])
    solo.edit("src/pay.py", "1000", "10")
    assert "-    return round(price * 1000)\n+    return round(price * 10)" in solo.api.get(memory).on[0].diff


def test_undoing_a_confirmed_change_is_fresh_but_undoing_a_revised_one_is_not(solo):
    confirmed, revised = solo.add("One", on=[CENTS]), solo.add("Two", on=[CENTS])
    solo.commit({"src/pay.py": PAY.replace("100", "1000")})
    solo.api.confirm(confirmed)
    solo.api.revise(revised, "Two, in mills")
    solo.commit({"src/pay.py": PAY})
    assert (solo.state(confirmed), solo.state(revised)) == ("fresh", "stale")


def test_other_symbols_and_shifted_lines_matter_only_to_a_whole_file(solo):
    symbol, lines, whole = (solo.add("Known", on=[anchor]) for anchor in (CAPTURE, "src/pay.py:8-9", "src/pay.py"))
    solo.edit("src/pay.py", "RETRIES = 3", "import os\n\nRETRIES = 4")
    assert evidence(solo, symbol) == ("fresh", CAPTURE)
    assert evidence(solo, lines) == ("fresh", "src/pay.py:10-11")
    assert solo.state(whole) == "stale"


def test_layout_comments_docstrings_and_line_endings_do_not_count(solo):
    memories = [solo.add("Known", on=[a]) for a in (CAPTURE, "src/pay.py", "src/pay.py:8-9", "docs/deploy.md")]
    restyled = (
        PAY.replace("amount):\n        if", 'amount):\n        """Take money."""\n        # Guard.\n        if')
        .replace('ValueError("amount must be positive")', "ValueError(\n'amount must '\n'be positive',\n)  # noqa")
        .replace('"""Payments."""', '"""Paying."""')
    )
    solo.write({"src/pay.py": restyled.replace("\n", "\r\n"), "docs/deploy.md": "# Deploy\r\n\r\nRun make.\r\n"})
    assert [solo.state(memory) for memory in memories] == ["fresh"] * 4


@pytest.mark.parametrize("committed", [False, True])
def test_a_moved_file_is_followed_and_found_by_its_new_path(solo, committed):
    on = [solo.add("Known", on=[anchor]) for anchor in (CAPTURE, "src/pay.py", "src/pay.py:8-9")]
    about = [solo.add("Known", about=[place]) for place in ("src/pay.py", "src")]
    (solo.path / "src").rename(solo.path / "lib")
    (solo.path / "lib/pay.py").rename(solo.path / "lib/billing.py")
    if committed:
        solo.commit()
    assert [evidence(solo, memory) for memory in on] == [
        ("moved", "lib/billing.py::Gateway.capture"),
        ("moved", "lib/billing.py"),
        ("moved", "lib/billing.py:8-9"),
    ]
    assert [solo.api.get(memory).about for memory in about] == [("lib/billing.py",), ("lib",)]
    everything = {*on, *about}
    assert {memory.id for memory in solo.api.memories("lib/billing.py", states=["fresh"])} == everything
    assert {memory.id for memory in solo.api.context(paths=["lib/billing.py"]).memories} == everything
    assert {memory.id for memory in solo.api.context(paths=["lib"]).memories} == everything


def test_a_symbol_is_followed_into_another_file_without_the_old_commit(world, alice):
    memory = alice.add("Rounds to even", on=[CENTS])
    alice.commit({"src/pay.py": PAY.replace(TO_CENTS, ""), "src/ledger.py": f"{LEDGER}\n\n{TO_CENTS}"})
    alice.git("push", "-q")
    shallow = world.clone("shallow", "--depth=1")
    assert evidence(shallow, memory) == ("moved", "src/ledger.py::to_cents")
    assert [found.id for found in shallow.api.context(paths=["src/ledger.py"]).memories] == [memory]
    assert shallow.api.memories("src/pay.py") == []


@pytest.mark.parametrize("depth", [(), ("--depth=1",)])
def test_moved_and_changed_is_stale_at_the_new_place(world, alice, depth):
    symbol, whole = alice.add("Known", on=[CAPTURE]), alice.add("Known", on=["src/pay.py"])
    reach = alice.add("Take care", about=["src/pay.py"])
    alice.git("rm", "-q", "src/pay.py")
    alice.commit({"billing/gateway.py": PAY.replace("<= 0", "< 0")})
    alice.git("push", "-q")
    clone = world.clone("reader", *depth)
    assert evidence(clone, symbol) == ("changed", "billing/gateway.py::Gateway.capture")
    assert evidence(clone, whole) == ("changed", "billing/gateway.py")
    assert (clone.state(reach), clone.api.get(reach).about) == ("fresh", ("billing/gateway.py",))


@pytest.mark.parametrize(
    ("anchor", "old", "new", "now"),
    [
        (CENTS, "def to_cents", "def in_cents", "src/pay.py::in_cents"),
        (CAPTURE, "class Gateway", "class Provider", "src/pay.py::Provider.capture"),
    ],
)
def test_a_renamed_symbol_is_stale_and_confirming_takes_the_new_name(solo, anchor, old, new, now):
    memory = solo.add("Known", on=[anchor])
    solo.edit("src/pay.py", old, new)
    assert (solo.state(memory), evidence(solo, memory)) == ("stale", ("renamed", now))
    assert solo.api.confirm(memory)[0].on[0].anchor == now


def test_a_twin_that_was_already_there_is_no_move_even_if_it_moves(solo):
    solo.commit({"src/twin.py": TO_CENTS})
    memory = solo.add("Known", on=[CENTS])
    solo.edit("src/pay.py", TO_CENTS, "")
    assert evidence(solo, memory) == ("gone", None)
    solo.git("mv", "src/twin.py", "src/other.py")
    assert solo.state(memory) == "stale"


def test_a_deleted_file_is_not_followed_to_its_copy(solo):
    solo.commit({"old/ledger.py": LEDGER})
    memories = [solo.add("Known", on=[a]) for a in ("src/ledger.py", "src/ledger.py::post_entry", "src/ledger.py:2")]
    solo.git("rm", "-q", "src/ledger.py")
    assert [evidence(solo, memory) for memory in memories] == [("gone", None)] * 3


def test_an_edit_is_stale_although_the_old_body_was_copied(solo):
    memory = solo.add("Known", on=[CENTS])
    solo.write({"src/pay.py": PAY.replace("100", "10"), "src/legacy.py": PAY})
    assert evidence(solo, memory) == ("changed", CENTS)


def test_editing_one_of_two_equal_ranges_is_stale(solo):
    solo.commit({"run.cfg": "retries 3\nname a\nretries 3\n"})
    memory = solo.add("Known", on=["run.cfg:3"])
    solo.write({"run.cfg": "retries 3\nname a\nretries 4\n"})
    assert solo.state(memory) == "stale"


@pytest.mark.parametrize("anchor", [CAPTURE, "src/pay.py:10"])
def test_indentation_counts_in_python(solo, anchor):
    memory = solo.add("Known", on=[anchor])
    solo.edit("src/pay.py", '        return self.send("capture"', '            return self.send("capture"')
    assert solo.state(memory) == "stale"


CONFLICT = "<<<<<<< HEAD\n{}=======\n{}>>>>>>> other\n"
SEND = '        return self.send("capture", amount)\n'


@pytest.mark.parametrize(
    "replacement",
    [
        CONFLICT.format(SEND, "        return None\n"),
        SEND + CONFLICT.format("", "        self.log()\n"),
        SEND + "        ) ] oops(\n",
        SEND.replace(")", ""),
        "\0" + SEND,
    ],
)
def test_broken_code_is_never_called_fresh(solo, replacement):
    memories = [solo.add("Known", on=[anchor]) for anchor in (CAPTURE, "src/pay.py::Gateway", "src/pay.py")]
    solo.edit("src/pay.py", SEND, replacement)
    assert [solo.state(memory) for memory in memories] == ["stale"] * 3


def test_a_conflict_elsewhere_in_the_file_leaves_a_symbol_fresh_but_cannot_be_anchored(solo):
    memory = solo.add("Known", on=[CENTS])
    solo.edit("src/pay.py", SEND, CONFLICT.format(SEND, "        return None\n"))
    assert solo.state(memory) == "fresh"
    with pytest.raises(InvalidInputError, match="merge conflict"):
        solo.add("Known", on=[CAPTURE])


def test_a_getter_and_its_setter_are_one_anchor_and_an_ambiguous_name_lists_its_candidates(solo):
    pair = "    @property\n    def size(self): return 1\n    @size.setter\n    def size(self, n): self.n = n\n"
    solo.commit({"box.py": f"class Box:\n{pair}class Bag:\n    def size(self): return 2\n"})
    with pytest.raises(NotFoundError) as refusal:
        solo.add("Known", on=["box.py::size"])
    assert refusal.value.hint == "Choose one of: box.py::Box.size, box.py::Bag.size"

    memory = solo.add("Known", on=["box.py::Box.size"])
    solo.edit("box.py", "self.n = n", "self.n = -n")
    assert solo.state(memory) == "stale"

    solo.edit("box.py", "class Bag", "def size(): pass\nclass Bag")
    assert solo.api.add("Exact", on=["box.py::size"]).on[0].anchor == "box.py::size"


def test_an_edit_that_keeps_size_and_time_is_seen(solo):
    memory = solo.add("Known", on=[CENTS])
    path = solo.path / "src/pay.py"
    before = path.stat()
    assert solo.state(memory) == "fresh"
    solo.edit("src/pay.py", "100", "101")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert solo.state(memory) == "stale"


@pytest.mark.parametrize("place", ["docs/deploy.md", "docs", "*.md", "docs/*.{md,rst}"])
def test_reach_outlives_edits_and_goes_stale_when_nothing_is_left(solo, place):
    memory = solo.add("Keep it short", about=[place])
    solo.write({"docs/deploy.md": "Rewritten\n"})
    assert solo.state(memory) == "fresh"
    assert [found.id for found in solo.api.context(paths=["docs/deploy.md"]).memories] == [memory]
    assert solo.api.context(paths=["src/pay.py"]).memories == ()
    (solo.path / "docs/deploy.md").unlink()
    assert solo.state(memory) == "stale"


@pytest.mark.parametrize("content", [b"\x89PNG\0\1", b"x = 1\n" * 400_000], ids=["binary", "large"])
def test_binary_and_large_files_are_compared_by_id(solo, content):
    solo.commit({"data.py": content})
    memory = solo.add("Known", on=["data.py"])
    assert solo.state(memory) == "fresh"
    solo.write({"data.py": content + b"\n"})
    assert solo.state(memory) == "stale"


def test_a_link_is_judged_as_a_link_and_never_followed(solo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/ledger.py").write_text(LEDGER)
    memory = solo.add("Known", on=["src/ledger.py::post_entry"])
    solo.git("rm", "-rq", "src")
    (solo.path / "src").symlink_to(tmp_path / "outside")
    assert evidence(solo, memory) == ("gone", None)


def test_under_another_scheme_the_old_blob_is_measured_again_or_the_anchor_cannot_be_verified(solo, monkeypatch):
    from gitmem.code import languages
    from gitmem.code.adapters import python

    solo.edit("src/ledger.py", "len(book)", "len(book) - 1")
    kept, lost = solo.add("Known", on=[CAPTURE]), solo.add("Known", on=["src/ledger.py::post_entry"])
    solo.git("prune", "--expire=now")
    newer = languages.language_of("a.py")._replace(version=999)
    monkeypatch.setitem(languages._BY_ENDING, ".py", newer)
    monkeypatch.setitem(python.RULES, "identifier", lambda node: [node.text.upper()])

    solo.edit("src/pay.py", "RETRIES = 3", "RETRIES = 4")
    solo.edit("src/ledger.py", "def ", "# Comment.\ndef ")
    assert evidence(solo, kept) == ("fresh", CAPTURE)
    assert evidence(solo, lost) == ("unverifiable", "src/ledger.py::post_entry")


CALL = "def connect(a):\n    check_auth()\n    return open_link(\n        a.verify,\n        30,\n    )\n"


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        (4, "a.verify", "not a.verify"),
        (4, "a.verify", "a.verify.inverse"),
        (5, "30", "30 * 60"),
        (2, "    check_auth()\n", "    check_auth() or None\n"),
        (2, "def connect(a):\n    check_auth()", "def other():\n    check_auth()\ndef connect(a):\n    pass"),
    ],
)
def test_a_range_is_not_found_inside_new_code_or_in_another_symbol(solo, line, old, new):
    solo.commit({"link.py": CALL})
    memory = solo.add("Known", on=[f"link.py:{line}"])
    solo.write({"link.py": "def connect(a):\n    check_auth()\n    return open_link(a.verify, 30)\n"})
    assert solo.state(memory) == "fresh"
    solo.write({"link.py": CALL.replace(old, new)})
    assert solo.state(memory) == "stale"


def test_a_backup_copy_is_no_move(solo):
    memories = [solo.add("Known", on=[anchor]) for anchor in (CENTS, "src/pay.py")]
    solo.git("mv", "src/pay.py", "src/billing.py")
    solo.write({"src/pay.py.orig": PAY, "src/billing.py": PAY.replace("100", "10")})
    assert [evidence(solo, memory) for memory in memories] == [
        ("changed", "src/billing.py::to_cents"),
        ("changed", "src/billing.py"),
    ]


def test_a_change_outside_a_symbols_lines_that_governs_it_has_a_diff(solo):
    solo.commit({"a.go": "//go:debug panicnil=1\n\npackage a\n\nfunc Run() {}\n"})
    memory = solo.add("Known", on=["a.go::Run"])
    solo.edit("a.go", "=1", "=0")
    assert "+//go:debug panicnil=0" in solo.api.get(memory).on[0].diff


@pytest.mark.parametrize(("old", "new"), [("if DEBUG", "if not DEBUG"), ("\nLIMIT", "\n    LIMIT")])
def test_a_constant_depends_on_the_conditions_around_it(solo, old, new):
    solo.commit({"conf.py": "if DEBUG:\n    RETRY = 1\nelse:\n    RETRY = 5\nLIMIT = 2\n"})
    memory = solo.add("Known", on=["conf.py::RETRY", "conf.py::LIMIT"])
    solo.edit("conf.py", old, new)
    assert solo.state(memory) == "stale"


def test_code_that_lives_on_only_in_an_ignored_file_is_gone(solo):
    solo.commit({"gen/schema.py": "VERSION = 1\n"})
    memories = [solo.add("Known", on=["src/ledger.py::post_entry"]), solo.add("Generated", about=["gen/*.py"])]
    solo.write({"gen/ledger.py": (solo.path / "src/ledger.py").read_text(), "src/ledger.py": "\n"})
    solo.commit()
    assert [solo.state(memory) for memory in memories * 2] == ["fresh"] * 4
    solo.git("rm", "-qr", "--cached", "gen")
    solo.commit({".gitignore": "gen\n"})
    assert [solo.state(memory) for memory in memories] == ["stale"] * 2
