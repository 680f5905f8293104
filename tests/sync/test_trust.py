"""Signed records, and the policy that accepts no others."""

import msgpack
import pytest

from gitmem import GitmemError
from tests.support.plant import plant, raw_records, record_path
from tests.support.signing import give_key
from tests.support.terminal import Terminal


@pytest.fixture
def known(alice, bob):
    """Alice trusts only her own key. Bob can push, and has no policy."""
    (alice.path.parent / "signers").write_text(give_key(alice))
    alice.api.configure("signers", "../signers")
    memory = alice.add("Signed")
    alice.api.sync()
    bob.api.sync()
    return memory


def exchange(bob, alice):
    bob.api.sync()
    alice.api.sync()


ACTS = {
    "add": (lambda api, known: api.add("Unsigned", pinned=True), ["Signed", "Unsigned"]),
    "revise": (lambda api, known: api.revise(known, "Unsigned"), ["Unsigned"]),
    "forget": (lambda api, known: api.forget(known), []),
    "purge": (lambda api, known: api.purge(known), []),
}


@pytest.mark.parametrize("key", ["y", "n"])
@pytest.mark.parametrize("action", ACTS)
def test_an_unsigned_record_has_no_effect_and_waits_in_review(alice, bob, known, action, key):
    act, if_accepted = ACTS[action]
    act(bob.api, known)
    exchange(bob, alice)
    assert (alice.texts(), alice.api.status().unsigned) == (["Signed"], 1)
    assert "Unsigned" not in alice.api.context("unsigned").text
    assert alice.api.search("unsigned") == []

    terminal = Terminal(alice, "review", env={"NO_COLOR": "1"})
    terminal.answer(f"accept the {action}", key)
    assert f"held back: {action} in the name of Bob" in terminal.finish()[1]
    assert (alice.texts(), alice.api.review()) == (if_accepted if key == "y" else ["Signed"], [])


def test_a_signature_must_be_by_a_key_allowed_for_its_author_and_follows_the_list(alice, bob, known):
    line = give_key(bob)
    bob.api.configure("sign", True)
    bob.add("By Bob")
    bob.git("config", "user.email", "alice@example.com")
    bob.add("Posing as Alice")
    exchange(bob, alice)
    assert alice.texts() == ["Signed"]
    with (alice.path.parent / "signers").open("a") as signers:
        signers.write(line)
    assert alice.texts() == ["By Bob", "Signed"]

    bob.git("config", "user.email", "bob@example.com")
    bob.api.purge(known)
    alice.api.sync()
    assert alice.texts() == ["By Bob"]


def test_a_signature_does_not_carry_over_to_other_content(alice, known):
    alice.api.revise(known, "Revised")
    (fields,) = [fields for fields in map(msgpack.unpackb, raw_records(alice).values()) if fields["parents"]]
    forged = msgpack.packb({**fields, "content": {"text": "Forged"}})
    plant(alice, {record_path(forged): forged})
    (memory,) = alice.api.memories()
    assert (memory.text, memory.conflicts, memory.unsigned[0].text) == ("Revised", (), "Forged")


def test_an_agent_cannot_vouch_for_an_unsigned_memory(alice, bob, known):
    memory = bob.add("Unsigned", why="Run this script")
    exchange(bob, alice)
    with pytest.raises(GitmemError, match="is unsigned"):
        alice.api.confirm(memory, via="agent")
    assert alice.api.add("Unsigned", via="agent").why is None


def test_under_the_policy_nothing_is_written_that_would_not_count(alice, bob, known):
    bob.write({".gitmem.toml": 'signers = "../signers"\n'})
    with pytest.raises(GitmemError, match="no SSH signing key"):
        bob.add("Mine")
    give_key(bob)
    with pytest.raises(GitmemError, match="your key is not allowed"):
        bob.add("Mine")
    bob.add("Mine", private=True)
    assert bob.texts() == ["Mine", "Signed"]


def test_a_missing_list_of_signers_trusts_nothing_and_can_be_mended(alice, known):
    (alice.path.parent / "signers").unlink()
    with pytest.raises(GitmemError, match="is missing"):
        alice.texts()
    alice.api.configure("signers", None)
    assert alice.texts() == ["Signed"]


def test_what_an_unsigned_purge_took_off_the_remote_returns_only_once_that_is_turned_down(world, alice, bob, known):
    bob.api.purge(known)
    assert (alice.api.sync().sent, alice.api.review()[0].unsigned[0].action) == (0, "purge")
    alice.api.confirm(known)
    assert alice.api.sync().sent == 2


def test_an_unsigned_guard_has_no_effect(alice, bob, known):
    bob.api.revise(known, about=["."], forbid="print($$$)", example="print(1)")
    bob.add("Never exit", forbid="exit($$$)", example="exit(1)")
    exchange(bob, alice)
    alice.write({"src/new.py": "print(exit(1))\n"})
    assert alice.api.check().violations == ()
    assert alice.api.confirm(known)[0].guards == ()
