"""Properties, relations and the card of an entity."""

import pytest

from gitmem import InvalidInputError, NotFoundError
from tests.support.world import CAPTURE, CENTS, PAY, texts

SCHEMA = """
[properties]
owner = "string"
version = "string"
reviewers = "list"
tier = { type = "number", values = [1, 2, 3] }
"""


def properties(repo, entity):
    return [(found.key, found.value, found.source) for found in repo.api.show(entity).properties]


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("payments", "payments"),
        ("pytest -k a=b, c", "pytest -k a=b, c"),
        ("3", 3),
        ("0.5", 0.5),
        ("1.10", "1.10"),
        ("007", "007"),
        ("NaN", "NaN"),
        ("null", "null"),
        ("true", True),
        ('"true"', "true"),
        ("[ana, raj]", ["ana", "raj"]),
        ('[1, "two"]', [1, "two"]),
    ],
)
def test_a_value_gets_its_type_and_loses_nothing(solo, typed, value):
    (memory,) = solo.api.set("src", [f"key={typed}"])
    assert (memory.kind, memory.key, memory.value, type(memory.value)) == ("property", "key", value, type(value))


def test_properties_are_inherited_and_the_nearest_wins(solo):
    solo.api.set(".", {"owner": "platform", "public": False})
    solo.api.set("src", {"owner": "backend"})
    solo.api.set("src/pay.py::Gateway", {"owner": "payments", "tier": 1})
    assert properties(solo, "src/ledger.py") == [("owner", "backend", "src"), ("public", False, ".")]
    assert properties(solo, "Gateway.capture") == [
        ("owner", "payments", "src/pay.py::Gateway"),
        ("public", False, "."),
        ("tier", 1, "src/pay.py::Gateway"),
    ]
    assert sorted(texts(solo.api.context(paths=["src/ledger.py"]).memories)) == ['owner = "backend"', "public = false"]


def test_a_property_outlives_edits_follows_moves_and_can_be_changed_and_removed(solo):
    (first,) = solo.api.set(CENTS, {"tier": 1})
    solo.edit("src/pay.py", "100", "1000")
    solo.git("mv", "src", "lib")
    assert properties(solo, "lib/pay.py::to_cents") == [("tier", 1, "lib/pay.py::to_cents")]
    (second,) = solo.api.set("lib/pay.py::to_cents", {"tier": 2})
    assert (second.id, second.value, second.conflicts) == (first.id, 2, ())
    assert solo.json("set", "lib/pay.py::to_cents", "tier=")[0]["state"] == "retired"
    assert properties(solo, "lib/pay.py::to_cents") == []


def test_where_filters_by_own_and_inherited_properties(solo):
    solo.api.set("src", {"tier": 1, "teams": ["a", "b"]})
    solo.api.set("src/ledger.py", {"tier": 2})
    for text, anchor in (("Pay", CAPTURE), ("Ledger", "src/ledger.py"), ("Docs", "docs/deploy.md")):
        solo.add(text, on=[anchor])

    def where(*pairs):
        return [found["text"] for found in solo.json("list", "--kind", "fact", *(f"--where={pair}" for pair in pairs))]

    assert (where("tier=1"), where("teams=b"), where("teams=a", "tier=2")) == (["Pay"], ["Pay", "Ledger"], ["Ledger"])
    assert where("tier=true") == where("nothing=1") == []


def test_a_schema_directs_parsing(solo):
    solo.write({".gitmem.toml": SCHEMA})
    stored = solo.api.set("src", ["version=3", "reviewers=ana, raj", "tier=2"])
    assert [memory.value for memory in stored] == ["3", ["ana", "raj"], 2]


@pytest.mark.parametrize(
    ("schema", "pair", "message"),
    [
        (SCHEMA, "onwer=x", "does not declare the property 'onwer'"),
        (SCHEMA, "tier=high", "tier must be a number"),
        (SCHEMA, "tier=true", "tier must be a number"),
        (SCHEMA, "tier=9", "tier cannot be 9"),
        ('[properties]\nowner = "text"', "tier=1", "properties.owner in .gitmem.toml is not understood"),
        ("", "tier", "is not KEY=VALUE"),
        ("", "owner=again", "given twice"),
        ("", "two words=1", "not a valid key"),
        ("", "nested=[[1]]", "flat list"),
    ],
)
def test_a_bad_property_stops_the_whole_command(solo, schema, pair, message):
    solo.write({".gitmem.toml": schema})
    with pytest.raises(InvalidInputError, match=message):
        solo.api.set("src", ["owner=ana", pair])
    assert solo.rev("refs/memory/notes") is None


def test_two_values_for_one_property_conflict_until_it_is_set_again(alice, bob):
    alice.api.set("src", {"owner": "alice"})
    bob.api.set("src", {"owner": "bob"})
    for clone in (alice, bob, alice):
        clone.api.sync()
    assert [memory.conflicts[0].reason for memory in alice.api.status().conflicts] == ["property"] * 2
    assert alice.api.context(paths=["src/pay.py"]).text.count("Conflicts with") == 2
    alice.api.set("src", {"owner": "carol"})
    assert (properties(alice, "src"), alice.api.status().conflicts) == ([("owner", "carol", "src")], ())


def test_a_relation_follows_its_ends_and_goes_stale_with_either(solo):
    relation = solo.api.link("docs/deploy.md", "depends_on", "to_cents", why="It quotes the rounding")
    assert relation.text == f"docs/deploy.md depends-on {CENTS}"
    solo.git("mv", "src", "lib")
    moved = solo.api.link("docs/deploy.md", "depends-on", "lib/pay.py::to_cents")
    assert (moved.id, moved.link.target, moved.why) == (relation.id, "lib/pay.py::to_cents", "It quotes the rounding")
    solo.write({"lib/pay.py": PAY[: PAY.index("def to_cents")]})
    assert solo.state(relation.id) == "stale"


def test_working_on_one_end_recalls_the_other(solo):
    outage = solo.add("The outage came from clock drift", about=["docs"])
    solo.add("Entries are never deleted", about=["src/ledger.py"], kind="gotcha")
    fix = solo.add("Captures carry a timestamp", on=[CAPTURE])
    assert texts(solo.api.context(paths=["src/pay.py"]).memories) == ["Captures carry a timestamp"]

    solo.api.link(outage[:8], "caused", fix)
    solo.api.link("src/pay.py", "depends-on", "src/ledger.py")
    served = solo.api.context(paths=["src/pay.py"], explain=True).memories
    assert {"The outage came from clock drift", "Entries are never deleted"} < set(texts(served))
    assert "linked by the caused relation" in next(memory for memory in served if memory.id == outage).ranking[0]
    assert solo.api.context("zebras").memories == ()

    solo.api.forget(outage)
    assert "caused" not in solo.api.context(paths=["src/pay.py"]).text


@pytest.mark.parametrize(
    ("ends", "error"),
    [
        (("src", "governs", "src/"), InvalidInputError),
        (("src", "is/part", "docs"), InvalidInputError),
        (("src", "governs", "*.py"), InvalidInputError),
        (("src", "governs", "deadbeef"), NotFoundError),
    ],
)
def test_a_bad_link_is_refused(solo, ends, error):
    with pytest.raises(error):
        solo.api.link(*ends)


def test_properties_and_relations_are_not_written_as_text(solo):
    (memory,) = solo.api.set("src", {"tier": 1})
    with pytest.raises(InvalidInputError, match="no text to revise"):
        solo.api.revise(memory.id, "tier = 2")
    assert solo.api.revise(memory.id, why="It moves money").value == 1


def test_one_card_has_all_that_is_known_of_an_entity(solo):
    solo.add("Refuses zero", on=[CAPTURE])
    solo.add("Rounds", on=[CENTS])
    solo.add("No floats here", about=["src"], kind="convention")
    solo.add("# Gateway\n\nTalks to the bank.\n\nDetail.", on=["src/pay.py::Gateway"], kind="note")
    solo.api.set("src", {"owner": "backend"})
    solo.api.link("docs/deploy.md", "depends-on", CAPTURE)
    card = solo.api.show("src/pay.py::Gateway")
    assert (card.form, texts(card.facts), len(card.notes)) == ("symbol", ["Refuses zero", "No floats here"], 1)
    assert (len(card.relations), card.dependents) == (1, ("docs/deploy.md",))
    printed = solo.mem("show", "pay.py::Gateway", cwd="src").out
    assert 'owner = "backend"  (from src)' in printed
    assert ("Gateway: Talks to the bank." in printed, "Detail" in printed) == (True, False)


def test_a_folder_named_like_an_id_is_a_folder(solo):
    memory = solo.add("Known")
    solo.commit({f"{memory[:2]}/file.txt": "x\n"})
    assert (solo.api.show(memory[:2]).form, solo.api.show(memory[:3]).id) == ("folder", memory)
