"""Fetched records: any bytes for the decoder, and odd but acceptable ones for the commands."""

import shutil
import typing
from contextlib import chdir, suppress

from click.testing import CliRunner

from gitmem import GitmemError
from gitmem.cli.app import cli
from gitmem.model import codec, sealing
from gitmem.model.records import Record
from tests.fuzz import mutate
from tests.fuzz.runner import Target
from tests.support.plant import plant, raw_records, record_path

BATCH = 100
SHOWN = 10


def _stocked(world):
    """A clone with every kind of record, whose code has since changed and moved."""
    clone = world.clone("alice")
    api = clone.api
    first = clone.add("Capture refuses zero", on=["src/pay.py::Gateway.capture", "src/pay.py:8-10"], tags=["pay"])
    clone.add("Keep entries in order", kind="convention", about=["src", "docs/*.md", "src/ledger.py"])
    api.set("src/pay.py::to_cents", {"owner": "ann"})
    api.link(first, "governs", "src/ledger.py")
    api.forget(clone.add("# Deploy\n\nBy make", kind="note", on=["docs/deploy.md"]), why="Old")
    clone.git("switch", "-qc", "work")
    clone.edit("src/pay.py", "* 100", "* 100.0")
    clone.add("Cents are rounded", kind="fix", on=["src/pay.py::to_cents"])
    clone.add("Never round", forbid="round($$$)", example="round(1)", forbid_command="npm install")
    api.revise(first, "Capture refuses zero amounts")
    clone.commit()
    clone.git("push", "-q", "origin", "work")
    clone.edit("src/pay.py", "<= 0", "< 0")
    clone.git("mv", "src/ledger.py", "src/book.py")
    clone.commit()
    return clone


def _samples(clone):
    """In an order that does not depend on ids, which differ from run to run."""
    found = map(codec.load, raw_records(clone).values())
    return sorted(found, key=lambda record: (record.type, record.content.kind if record.content else ""))


def named(fields):
    """The bytes of a record, with the memory id that its content calls for."""
    if isinstance(fields, dict) and fields.get("type") == "add":
        fields = {**fields, "memory": sealing._memory_id(fields)}
    return codec.pack(fields)


def _inspect(raw):
    return sealing.inspect(codec.digest(raw), raw)


def decoder(world):
    samples = list(map(codec.pack, _samples(_stocked(world))))

    def make(rng):
        raw = rng.choice(samples)
        return mutate.data(rng, raw) if rng.random() < 0.5 else named(mutate.tree(rng, codec.unpack(raw), 5000))

    return Target(make, _inspect)


def _odd(rng, hint, value):
    """Another value of the same type."""
    if hasattr(hint, "_fields"):
        value = value or hint(**{name: "src/pay.py" for name in hint._fields if name not in hint._field_defaults})
        deep = [name for name in ("content", "origin", "on", "about") if getattr(value, name, None)]
        name = rng.choice(deep if deep and rng.random() < 0.7 else hint._fields)
        return value._replace(**{name: _odd(rng, hint.__annotations__[name], getattr(value, name))})
    if typing.get_origin(hint) is tuple:
        items = list(value or ())
        item = _odd(rng, typing.get_args(hint)[0], items.pop(rng.randrange(len(items))) if items else None)
        return rng.choice(((), (item,), (*items, item), (*items, item), (item, item, *items)))
    if typing.get_args(hint):
        return None if rng.random() < 0.1 else _odd(rng, typing.get_args(hint)[0], value)
    if hint in (bool, int):
        return not value if hint is bool else rng.choice(mutate.ODD_NUMBERS)
    return mutate.text(rng, value, 3000) if value and rng.random() < 0.4 else rng.choice(mutate.ODD_TEXTS)


def serve(clone, raws):
    """Plant records, and run the commands. Here even a refusal is a fault."""
    plant(clone, {record_path(raw): raw for raw in raws})
    ids = {record.memory for raw in raws if isinstance(record := _inspect(raw), Record)} - {None}
    commands = [
        *(["list", "--all"], ["list", "--json", "src"], ["list", "--where", "owner=ann"], ["log"], ["status"]),
        *(["context", "capture cents entries"], ["context", "--path", "src/pay.py"], ["review", "--json"]),
        *(["show", "src/pay.py"], ["diff"], ["check"], ["export"]),
        *(["show", memory] for memory in sorted(ids)[:SHOWN]),
    ]
    with chdir(clone.path):
        for command in commands:
            try:
                CliRunner().invoke(cli, command, catch_exceptions=False).output.encode()
            except GitmemError as error:
                # A record may claim a memory that has no versions.
                if command[-1] not in ids or not error.message.startswith("No memory"):
                    raise AssertionError(f"{command[0]}: {error.message}").with_traceback(error.__traceback__) from None
    pushed = clone.git("push", "origin", "work").err
    assert "hook" not in pushed, pushed


def commands(world):
    clone = _stocked(world)
    samples = _samples(clone)
    saved = {path: shutil.copytree(path, f"{path}.saved") for path in (clone.path, world.remote.path)}

    def make(rng):
        raws = []
        while len(raws) < BATCH:
            record = rng.choice(samples)
            for _ in range(rng.choice((1, 2, 4))):
                record = _odd(rng, Record, record)
            raw = named(codec.unpack(codec.pack(record)))
            with suppress(GitmemError):
                _inspect(raw)
                raws.append(raw)
        return raws

    def feed(raws):
        for path, copy in saved.items():
            shutil.rmtree(path)
            shutil.copytree(copy, path)
        serve(clone, raws)

    return Target(make, feed)
