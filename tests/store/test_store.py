"""The stored format, and the cache that is derived from it."""

import shutil

import msgpack
import pytest
from blake3 import blake3

import gitmem
from gitmem.git.objects import Objects, Pygit2Objects
from gitmem.git.repo import Repo
from tests.support.plant import altered, move_back_for_good, plant, raw_records, record_path
from tests.support.world import CENTS


def test_a_record_is_canonical_msgpack_under_its_blake3_and_holds_no_code(solo):
    memory = solo.add("Rounds", on=[CENTS])
    ((path, raw),) = raw_records(solo).items()
    assert path == record_path(raw)
    fields = msgpack.unpackb(raw)
    assert list(fields) == sorted(fields)
    assert [fields[key] for key in ("v", "type", "memory", "parents")] == [1, "add", memory, []]
    del fields["memory"]
    assert blake3(msgpack.packb(fields)).hexdigest() == memory
    assert b"price" not in raw
    solo.git("fsck", "--strict")


def test_the_note_of_a_commit_shows_the_latest_fifty_and_a_count(solo):
    solo.api.add_jsonl("\n".join(f'{{"text": "Fact {number}."}}' for number in range(120)))
    last = solo.add("The last", kind="gotcha")
    note = solo.git("log", "--notes=memory", "--format=%N").out.strip().split("\n")
    assert note[-2:] == [f"gotcha {last[:8]}: The last", "(121 records, the latest 50 shown)"]
    assert (len(note), note[0][-8:]) == (51, "Fact 71.")
    solo.git("fsck", "--strict")


def test_unknown_fields_are_read_past_and_newer_records_are_passed_on_and_mentioned_once(world, alice, bob):
    alice.add("Known")
    extended = altered(alice, content={"colour": "red", "text": "Extended"}, extra=1)
    newer = [altered(alice, v=2, content=5), altered(alice, type="vote")]
    plant(alice, {record_path(raw): raw for raw in (extended, *newer)})
    warnings = []
    api = gitmem.Repository(alice.path, warn=warnings.append)
    assert sorted(memory.text for memory in api.memories()) == ["Extended", "Known"]
    api.sync()
    assert warnings == ["2 records from a newer gitmem: kept and passed on, but not read"]
    bob.api.sync()
    assert {extended, *newer} < set(raw_records(bob).values())


@pytest.mark.parametrize(
    "make",
    [
        lambda repo: b"\xc1 not msgpack",
        lambda repo: msgpack.packb([1, 2]),
        lambda repo: altered(repo, content={"text": 5}),
        lambda repo: altered(repo, content={"text": "x" * 2_000_000}),
        lambda repo: altered(repo, content={"text": "Outside", "on": [{"path": "../home/.gitconfig"}]}),
        lambda repo: altered(repo, origin={"commit": "--output=x"}),
        lambda repo: next(iter(raw_records(repo).values())).replace(b"Known", b"Posed"),
    ],
)
def test_one_bad_record_is_skipped_with_a_warning(solo, make):
    solo.add("Known")
    raw = make(solo)
    plant(solo, {record_path(raw): raw})
    result = solo.mem("list")
    assert ("Known" in result.out, result.out.count("fresh")) == (True, 1)
    assert "Skipped 1 record that cannot be read" in result.err
    assert solo.api.status().unreadable == 1


def test_a_tombstone_bars_its_memory_and_takes_it_out_of_history(world, alice, bob):
    secret, _ = alice.add("The secret"), alice.add("Harmless")
    alice.api.sync()
    bob.api.sync()
    bob.api.revise(secret, "The secret, revised")
    fields = {
        "author": "A",
        "created": "2026-01-01T00:00:00Z",
        "memory": secret,
        "parents": [],
        "type": "erase",
        "v": 1,
    }
    plant(alice, {f"erased/{secret}": msgpack.packb(fields)})
    for clone in (alice, bob, alice):
        clone.api.sync()
    for repo in (alice, bob, world.remote):
        assert repo.git("log", "--all", "--text", "--format=%H", "-Ssecret").out == ""
    assert alice.texts() == bob.texts() == ["Harmless"]


def truncate(cache):
    for file in cache.iterdir():
        file.write_bytes(file.read_bytes()[:6000])


def scramble(cache):
    for file in cache.iterdir():
        file.write_bytes(file.read_bytes()[:8192].ljust(file.stat().st_size, b"\xff"))


def obstruct(cache):
    shutil.rmtree(cache)
    cache.write_text("Nothing can be created here, even by root")


@pytest.mark.parametrize("damage", [shutil.rmtree, truncate, scramble, obstruct])
def test_the_answers_do_not_depend_on_the_cache(solo, damage):
    solo.add("Rounds", on=[CENTS])
    solo.api.revise(solo.add("Use pip"), "Use uv")
    solo.edit("src/pay.py", "100", "10")

    def answers():
        return solo.api.memories(), solo.api.search("uv"), solo.api.context("rounds")

    before = answers()
    damage(solo.path / ".git/gitmem/cache")
    assert answers() == before
    solo.add("Still writable")
    assert len(solo.texts()) == 3


def test_the_cache_follows_a_ref_that_is_moved_back_with_no_backup(solo):
    solo.add("Kept")
    tip = solo.rev("refs/memory/notes")
    solo.add("Undone")
    move_back_for_good(solo, tip)
    assert (solo.texts(), solo.api.search("undone")) == (["Kept"], [])
    solo.add("Later")
    assert [memory.text for memory in solo.api.search("later undone")] == ["Later"]


@pytest.mark.parametrize(("backend", "hashing"), [(Pygit2Objects, "sha1"), (Objects, "sha1"), (Objects, "sha256")])
@pytest.mark.parametrize("count", [3, 150])
def test_both_object_backends_keep_one_contract(world, backend, hashing, count):
    clone = world.repository("objects", options=[f"--object-format={hashing}"])
    objects = backend(Repo(str(clone.path)))
    contents = [b"", b"x" * 70_000, *(b"%d\n\0" % number for number in range(count))]
    ids = [objects.write("blob", content) for content in contents]
    assert objects.read(ids[1]) == contents[1]
    assert clone.git("cat-file", "-e", ids[1], check=False).code == 1
    objects.flush()
    assert [(objects.read(oid), objects.size(oid)) for oid in ids] == [(content, len(content)) for content in contents]
    assert clone.git("cat-file", "blob", ids[2]).out == "0\n\0"
    absent = "1" * len(ids[0])
    assert (objects.read(absent), objects.size(absent)) == (None, None)
    objects.close()
