"""Adding, confirming, revising and forgetting, through the library."""

import json

import pytest

import gitmem
from gitmem import InvalidInputError, NotFoundError
from gitmem.anchors.capture import capture
from gitmem.model.records import Anchor
from tests.support.world import CAPTURE, CENTS


def ties(memory):
    return [evidence.anchor for evidence in memory.on], list(memory.about)


@pytest.mark.parametrize(
    ("text", "kind", "on", "about"),
    [
        ("Gateway.capture refuses zero.", "fact", [CAPTURE], []),
        ("`capture` and to_cents() round", "fact", [CAPTURE, CENTS], []),
        ("`Gateway` has a `capture` method", "fact", [CAPTURE], []),
        ("to_cents in src/pay.py rounds to even", "gotcha", [CENTS], []),
        ("ledger.post_entry is not atomic", "gotcha", ["src/ledger.py::post_entry"], []),
        ("See src/pay.py::RETRIES.", "fact", ["src/pay.py::RETRIES"], []),
        ("ledger.py is append-only", "fact", ["src/ledger.py"], []),
        ("Never edit **ledger.py** without reconciling", "gotcha", [], ["src/ledger.py"]),
        ("Everything in docs/ is published", "fact", [], ["docs"]),
        ("Wrap docs/*.md at 100 columns", "convention", [], ["docs/*.md"]),
        ("We capture every refund, e.g. in the docs and/or by hand", "fact", [], []),
        ("See https://example.com/src/pay.py and missing.py or no_such_name", "fact", [], []),
        ("`helper_name` is defined twice", "fact", [], []),
        ("`helper_name` in one.py is private", "fact", ["one.py::helper_name"], []),
    ],
)
def test_anchors_are_read_from_the_text(solo, text, kind, on, about):
    solo.commit(dict.fromkeys(("one.py", "two.py"), "def helper_name(): pass\n"))
    assert ties(solo.api.add(text, kind=kind)) == (on, about)


def test_the_root_as_reach_means_project_wide(solo):
    assert ties(solo.api.add("to_cents shows the style to follow", about=["."])) == ([], [])


def test_paths_are_typed_relative_to_the_folder_and_stored_from_the_root(solo):
    below = gitmem.Repository(solo.path / "src")
    memory = below.add("Known", on=["pay.py::capture", str(solo.path / "src/ledger.py")], about=["../docs/", "*.py"])
    assert ties(memory) == ([CAPTURE, "src/ledger.py"], ["docs", "src/**/*.py"])


@pytest.mark.parametrize(
    ("options", "error", "message", "hint"),
    [
        ({"on": ["src/pya.py"]}, NotFoundError, "No file or folder", "Did you mean src/pay.py?"),
        ({"on": ["pay.py::capture"]}, NotFoundError, "No file or folder", "Did you mean src/pay.py?"),
        ({"on": ["src/pay.py:to_cents"]}, NotFoundError, "No file", "two colons: src/pay.py::to_cents"),
        ({"about": ["doc"]}, NotFoundError, "No file or folder", "Did you mean docs?"),
        ({"on": ["src/pay.py::captur"]}, NotFoundError, "No symbol", f"Did you mean {CAPTURE}?"),
        ({"on": ["src/ledger.py::to_cents"]}, NotFoundError, "No symbol", f"Did you mean {CENTS}?"),
        ({"about": ["*.rs"]}, NotFoundError, "No file matches", ".gitignore"),
        ({"on": ["src"]}, InvalidInputError, "is a folder", "--about src"),
        ({"about": [CENTS]}, InvalidInputError, "names a symbol", "--on"),
        ({"on": ["../secret"]}, InvalidInputError, "outside the work tree", "inside"),
        ({"on": [".git/config"]}, InvalidInputError, "outside the work tree", "inside"),
        ({"on": ["src/pay.py:5-500"]}, InvalidInputError, "past the end", "17 lines"),
        ({"on": ["src/pay.py:9-2"]}, InvalidInputError, "not a range", "40-55"),
        ({"on": ["src/pay.py"] * 65}, InvalidInputError, "the limit is 64", "--about"),
        ({"text": " \n"}, InvalidInputError, "empty", "git mem add"),
        ({"text": "x" * 4001}, InvalidInputError, "the limit is 4,000", "--kind note"),
        ({"text": "é" * 140_000, "kind": "note"}, InvalidInputError, "the limit is 262,144", "Shorten"),
        ({"text": "caf\udce9"}, InvalidInputError, "not UTF-8", "UTF-8"),
        ({"kind": "rumour"}, InvalidInputError, "Unknown kind", "gotcha"),
        ({"kind": "fact", "outcome": "failed"}, InvalidInputError, "Only an attempt", "--kind attempt"),
        ({"via": "robot"}, InvalidInputError, "Unknown via", "agent"),
    ],
)
def test_bad_input_is_refused_with_a_next_step_and_writes_nothing(solo, options, error, message, hint):
    before = solo.refs(), solo.git("count-objects").out
    with pytest.raises(error, match=message) as refusal:
        solo.api.add(**{"text": "Known", **options})
    assert hint in refusal.value.hint
    assert (solo.refs(), solo.git("count-objects").out) == before


def test_the_same_text_on_the_same_code_is_one_memory_that_gathers_what_was_said(solo):
    first = solo.api.add("Rounds  to even", on=[CENTS], kind="gotcha", tags=["money"])
    solo.edit("src/pay.py", "100", "1000")
    again = solo.api.add("Rounds to even", on=[CENTS])
    assert (again.id, again.state, again.kind) == (first.id, "fresh", "gotcha")
    more = solo.api.add("Rounds to even", on=[CENTS], why="Python does", tags=["python"])
    assert (more.id, more.why, more.tags) == (first.id, "Python does", ("money", "python"))
    assert [event.action for event in solo.api.log()] == ["revise", "confirm", "add"]
    assert solo.add("Rounds to even", on=[CAPTURE]) != first.id


def test_revising_replaces_only_what_is_given(solo):
    memory = solo.add("Old", on=[CENTS], about=["docs"], why="Because", tags=["a"], outcome="failed", pinned=True)
    revised = solo.api.revise(memory, "New", via="import")
    assert (revised.text, revised.why, revised.tags, revised.pinned) == ("New", "Because", ("a",), True)
    assert (revised.via, ties(revised)) == ("import", ([CENTS], ["docs"]))
    assert ties(solo.api.revise(memory, on=[CAPTURE])) == ([CAPTURE], ["docs"])
    assert ties(solo.api.revise(memory, about=["src"])) == ([CAPTURE], ["src"])
    assert ties(solo.api.revise(memory, about=["."])) == ([], [])
    changed = solo.api.revise(memory, kind="fact", why="", pinned=False)
    assert (changed.outcome, changed.why, changed.pinned) == (None, None, False)


def test_an_agent_cannot_confirm_a_memory_whose_code_is_gone_but_can_move_it(solo):
    memory = solo.add("Posts", on=["src/ledger.py::post_entry"])
    solo.git("rm", "-q", "src/ledger.py")
    with pytest.raises(InvalidInputError, match="cannot be found here"):
        solo.api.confirm(memory, via="agent")
    assert solo.api.revise(memory, on=[CENTS], via="agent").state == "fresh"


def test_a_person_confirms_revises_and_restores_what_has_lost_its_code(solo):
    post = "src/ledger.py::post_entry"
    partly, moved, retired = (
        solo.add(text, on=on) for text, on in [("Both", [post, CENTS]), ("Posts", [post]), ("Was so", [post])]
    )
    scoped = solo.add("Keep it short", about=["docs"])
    solo.git("rm", "-rq", "src/ledger.py", "docs")
    solo.api.forget(retired)
    assert f"so it now rests on {CENTS}" in solo.mem("confirm", partly).err
    renewed = [solo.api.revise(moved, "`to_cents` rounds the price"), *solo.api.confirm(retired, scoped)]
    assert [(one.state, one.basis, ties(one)) for one in renewed] == [
        ("fresh", "inferred", ([CENTS], [])),
        ("fresh", "none", ([], ["src"])),
        ("fresh", "none", ([], [])),
    ]


def test_a_placeholder_from_a_hint_is_never_stored(solo):
    memory = solo.add("Known", on=[CENTS])
    before = solo.refs()
    for text in ("...", " … ", '"..."', "TEXT", "<new text>"):
        with pytest.raises(InvalidInputError, match="only a placeholder"):
            solo.api.revise(memory, text)
    with pytest.raises(InvalidInputError, match="only a placeholder"):
        solo.api.add("...")
    with pytest.raises(InvalidInputError, match="only a placeholder"):
        solo.api.set("src", ["owner=VALUE"])
    assert solo.refs() == before


def test_a_reviser_is_shown_beside_the_author(solo):
    memory = solo.add("Known", on=[CENTS])
    solo.introduce("ops")
    solo.api.revise(memory, "Better known")
    assert "Author:  Dev <dev@example.com>\nReviser: Ops <ops@example.com>\n" in solo.mem("show", memory).out


def test_a_relation_is_stale_and_names_its_end_while_that_is_forgotten_or_gone(solo):
    old, new = solo.add("Round down", about=["."]), solo.add("Use bankers' rules", about=["."])
    pairs = [(old, "governs", CENTS), (new, "supersedes", old), (new, "compatible-with", old), (CENTS, "uses", "docs")]
    links = [solo.api.link(*pair).id for pair in pairs]
    solo.api.forget(old)
    solo.git("rm", "-rq", "docs")
    found = [(one.state, one.missing) for one in map(solo.api.get, links)]
    assert found == [("stale", (old[:8],)), ("fresh", ()), ("retired", ()), ("stale", ("docs",))]
    with pytest.raises(InvalidInputError, match="which was forgotten"):
        solo.api.confirm(links[0])
    solo.api.confirm(old)
    assert solo.state(links[0]) == "fresh"


def test_confirming_a_changed_range_takes_the_lines_that_replaced_it(solo):
    memory = solo.add("Guards", on=["src/pay.py:8-9"])
    solo.edit("src/pay.py", "RETRIES = 3", "RETRIES = 3\nLIMIT = 9")
    solo.edit("src/pay.py", "<= 0:\n", "< 0:\n            self.log()\n")
    assert solo.api.confirm(memory)[0].on[0].anchor == "src/pay.py:9-11"


def test_forgetting_keeps_history_and_confirming_restores(solo):
    memory = solo.add("Known", on=[CENTS])
    assert solo.api.forget(memory[:6], why="Wrong")[0].state == "retired"
    tip = solo.rev("refs/memory/notes")
    solo.api.forget(memory)
    assert (solo.rev("refs/memory/notes"), solo.texts()) == (tip, [])
    assert solo.api.confirm(memory)[0].state == "fresh"
    assert [(e.action, e.reason) for e in solo.api.log(memory)] == [
        ("confirm", None),
        ("forget", "Wrong"),
        ("add", None),
    ]


def test_an_agent_is_told_that_what_it_learned_again_was_retired(solo):
    memory = solo.add("Known")
    solo.api.forget(memory, why="It was wrong")
    with pytest.raises(InvalidInputError, match="It was wrong"):
        solo.add("Known", via="agent")
    assert solo.api.add("Known").state == "fresh"


def test_one_bad_id_stops_the_whole_command(solo):
    memory = solo.add("Known")
    with pytest.raises(NotFoundError):
        solo.api.forget(memory, "zzz")
    assert solo.state(memory) == "fresh"


def test_an_ambiguous_id_lists_its_candidates(solo):
    ids = [m.id for m in solo.api.add_jsonl("\n".join(json.dumps({"text": f"Fact {n}"}) for n in range(17)))]
    shared = next(one[0] for one in ids if sum(other[0] == one[0] for other in ids) > 1)
    with pytest.raises(NotFoundError, match="memories begin with") as refusal:
        solo.api.get(shared)
    assert min(one for one in ids if one[0] == shared)[:8] in refusal.value.hint


ROWS = [
    {"text": "Café rule", "kind": "decision", "why": "Agreed", "tags": ["x"], "created": "2024-03-01T12:00:00+02:00"},
    {"text": "to_cents rounds"},
    {"text": "to_cents is the model to follow", "on": []},
    {"text": "Café rule"},
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_jsonl_is_one_commit_in_input_order_however_it_was_saved(solo, encoding):
    data = "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS).encode(encoding)
    added = solo.api.add_jsonl(data)
    assert [memory.text for memory in added] == [row["text"] for row in ROWS]
    assert (added[0].created, added[0].id) == ("2024-03-01T10:00:00Z", added[3].id)
    assert [ties(memory)[0] for memory in added[1:3]] == [[CENTS], []]
    assert solo.git("rev-list", "--count", "refs/memory/notes").out == "1\n"


@pytest.mark.parametrize(
    "line",
    [
        '{"text": "cut off',
        "[1]",
        '{"why": "no text"}',
        '{"text": 5}',
        '{"text": "a", "text": "b"}',
        '{"text": "a", "on": "src/pay.py"}',
        '{"text": "a", "on": ["nowhere.py"]}',
        '{"text": "a", "kind": "rumour"}',
        '{"text": "a", "created": "01/02/2024"}',
        '{"text": "a", "private": true}',
        "[" * 100_000,
    ],
    ids=lambda line: line[:30],
)
def test_jsonl_names_the_bad_line_and_writes_nothing(solo, line):
    with pytest.raises(gitmem.GitmemError, match=r"^Line 3: "):
        solo.api.add_jsonl(f'{{"text": "Good"}}\n\n{line}\n')
    assert solo.rev("refs/memory/notes") is None


def test_log_filters_by_time_and_author(solo):
    solo.api.add_jsonl('{"text": "Old", "created": "2020-01-01"}')
    solo.git("config", "user.name", "Grace")
    solo.add("New")
    assert [event.text for event in solo.api.log()] == ["New", "Old"]
    for filters in ({"since": "2 weeks ago"}, {"since": "2021-01-01"}, {"author": "grace"}):
        assert [event.text for event in solo.api.log(**filters)] == ["New"]
    with pytest.raises(InvalidInputError, match="not a time"):
        solo.api.log(since="a while")


def test_twins_are_found_among_tracked_and_untracked_files_however_many(solo, monkeypatch):
    twin = "class Gateway:\n    def refund(self, amount):\n        return self.send('refund', -amount)\n"
    solo.commit({"a.py": twin, "other.py": twin.replace("def refund", "def refunds"), ".gitignore": "built.py\n"})
    solo.write({"b.py": twin, "built.py": twin})

    def twins(workspace):
        return capture(workspace.checkout, Anchor("src/pay.py", "Gateway.refund")).twins

    assert solo.in_workspace(twins) == ("a.py", "b.py")
    monkeypatch.setattr("gitmem.code.checkout._SEARCHES", 0)
    assert solo.in_workspace(twins) == ("a.py", "b.py")
