"""Records keep their bytes, and so their ids, through decoding and encoding."""

import __future__

from typing import Literal, NamedTuple, NewType

import msgpack
import pytest

from gitmem.model import codec, records
from gitmem.model.records import Anchor, Before, Change, Content, Origin, PatchSignature, Record, RelationEnds, Scope

Name = NewType("Name", str)
Colour = Literal["red", "green"]


class Sample(NamedTuple):
    name: Name
    alias: Name | None = None
    friends: tuple[Name, ...] = ()
    colour: Colour = "red"
    trim: Colour | None = None
    size: int | None = None


SMALLEST = Record("add", "Dev <dev@example.com>", "2026-01-31T09:00:00Z")
ANCHOR = Anchor("src/caf\udce9.py", "pay", (1, 2), "b" * 40, before=(Before(added=(7,)),), new=True)
LARGE = SMALLEST._replace(
    type="revise",
    memory="a" * 64,
    parents=("c" * 64, "d" * 64),
    sig="signature",
    via="agent",
    content=Content(
        "Größe",
        "relation",
        outcome="worked",
        on=(ANCHOR,),
        about=(Scope("src", "folder", (ANCHOR,)),),
        link=RelationEnds("depends-on", "0", "."),
    ),
    origin=Origin("e" * 40, 5, witnesses=(PatchSignature((Change("a.py"),), (1, 2)),)),
)


def read_sample(**fields):
    return codec.reader(Sample)(codec.unpack(msgpack.packb(fields)))


@pytest.mark.parametrize("record", [SMALLEST, LARGE], ids=["smallest", "large"])
def test_a_record_round_trips_to_the_same_bytes(record):
    raw = codec.pack(record)
    loaded = codec.load(raw)
    assert repr(loaded) == repr(record)  # Equality would not tell a named tuple from a plain one.
    assert codec.pack(loaded) == raw


def test_keys_are_sorted_and_only_the_envelope_keeps_its_defaults():
    assert list(codec.unpack(codec.pack(SMALLEST))) == ["author", "created", "memory", "parents", "type", "v"]


def test_new_types_literals_and_optional_fields_round_trip():
    for sample in (Sample("a"), Sample("a", "b", ("c",), "green", "red", 0)):
        raw = codec.pack(sample)
        assert codec.reader(Sample)(codec.unpack(raw)) == sample


def test_an_optional_field_may_be_stored_as_nil():
    assert read_sample(name="a", alias=None, trim=None, size=None) == Sample("a")


def test_the_words_and_keys_of_a_newer_release_are_no_error():
    assert read_sample(name="a", colour="blue", trim="gold", weight=3) == Sample("a", colour="blue", trim="gold")


@pytest.mark.parametrize(
    "wrong",
    [
        {"name": 1},
        {"name": None},
        {"name": b"a"},
        {"alias": 1},
        {"friends": "a"},
        {"friends": [1]},
        {"colour": 1},
        {"colour": None},
        {"trim": 1},
        {"size": True},
    ],
    ids=str,
)
def test_a_field_of_the_wrong_type_is_refused(wrong):
    with pytest.raises(TypeError):
        read_sample(**{"name": "a", **wrong})


def test_a_required_field_must_be_there():
    with pytest.raises(TypeError):
        read_sample(alias="b")


def test_the_annotations_of_records_are_types_and_not_strings():
    """The codec reads them at run time, which `from __future__ import annotations` would break."""
    assert __future__.annotations not in vars(records).values()
    assert Record.__annotations__["author"] is str
