"""A fork's clone reads its upstream's memory, and a maintainer takes a fork's memory only as proposals."""

import pytest

import gitmem
from tests.support.plant import REF
from tests.support.world import CENTS, POST, REFUND, Clone, texts
from tests.sync.test_sync import FACT, OTHER, published, unpublished


@pytest.fixture
def fork(world, alice):
    """A host's fork of the shared remote, which has memory. Like a real one, it gets only the branches."""
    alice.add(FACT, on=[POST])
    alice.api.sync()
    Clone(world.root).git("clone", "-q", "--bare", world.remote.path, "fork.git")
    return Clone(world.root / "fork.git")


@pytest.fixture
def dave(world, fork):
    """A clone of the fork, with no upstream yet."""
    Clone(world.root).git("clone", "-q", fork.path, "dave")
    clone = Clone(world.root / "dave")
    clone.introduce("dave")
    return clone


def test_upstream_is_read_and_neither_sent_to_nor_copied(world, alice, fork, dave):
    dave.git("remote", "add", "upstream", world.remote.path)
    said = dave.mem("init").out
    assert "publish memory to origin" in said
    assert "The memory of upstream is read too" in said
    alice.add("Later")
    alice.api.sync()
    upstream_tip = world.remote.rev(REF)
    dave.git("fetch", "-q", "upstream")
    assert (dave.texts(), unpublished(dave), dave.api.doctor()) == ([FACT, "Later"], {"origin": 0}, [])

    dave.add(OTHER)
    dave.git("push", "-q", "upstream", "main:topic")
    assert dave.api.sync(remote="upstream").sent == 0
    dave.git("remote", "remove", "upstream")
    dave.api.sync()
    assert (published(world, fork), world.remote.rev(REF)) == ([OTHER], upstream_tip)

    [theirs] = [memory for memory in dave.api.memories() if memory.text == FACT]
    dave.api.revise(theirs.id, "Deploys happen on Mondays")
    assert "Copied 1 memory of upstream to origin" in dave.git("push").err
    assert published(world, fork) == ["Deploys happen on Mondays", OTHER]


def test_an_upstream_that_is_added_after_init_is_read_too(world, fork, dave):
    dave.api.init()
    dave.git("remote", "add", "upstream", world.remote.path)
    config = (dave.path / ".git/config").read_text()
    assert dave.api.status().upstreams == ("upstream",)
    dave.api.sync()
    assert (dave.texts(), fork.rev(REF), (dave.path / ".git/config").read_text()) == ([FACT], None, config)
    assert [finding.fixed for finding in dave.api.doctor(fix=True)] == [True]
    dave.api.uninstall()
    assert "mem" not in (dave.path / ".git/config").read_text().replace(str(world.root), "")


def test_origin_is_upstream_where_pushes_go_to_a_fork(world, fork):
    Clone(world.root).git("clone", "-q", world.remote.path, "erin")
    erin = Clone(world.root / "erin")
    erin.introduce("erin")
    erin.git("remote", "add", "mine", fork.path)
    erin.git("config", "remote.pushDefault", "mine")
    setup = erin.api.init()
    assert (setup.remote, setup.upstreams, erin.texts()) == ("mine", ("origin",), [FACT])
    erin.add(OTHER)
    erin.git("push", "-q", "mine", "main")
    assert (published(world, fork), published(world, world.remote)) == ([OTHER], [FACT])


def test_only_the_merged_work_of_a_fork_is_proposed(world, alice, fork, dave):
    dave.git("remote", "add", "upstream", world.remote.path)
    dave.api.init()
    [theirs] = dave.api.memories()
    dave.git("switch", "-qc", "merged")
    dave.edit("src/pay.py", "round(price * 100)", "int(price * 100)")
    dave.edit("src/pay.py", "-amount", "-abs(amount)")
    dave.commit()
    dave.add("to_cents truncates", on=[CENTS], pinned=True)
    dave.add("A refund is always negative", on=[REFUND])
    dave.api.revise(theirs.id, "Deploys happen on Mondays")
    dave.git("switch", "-qc", "unmerged", "main")
    dave.commit({"new.txt": "new\n"})
    dave.add("zanzibar")
    dave.git("push", "-q", "origin", "merged", "unmerged")
    assert alice.api.sync(fork=str(fork.path)).proposals == 0

    alice.git("fetch", "-q", fork.path, "merged")
    alice.git("merge", "-q", "--squash", "FETCH_HEAD")
    alice.commit()
    alice.edit("src/pay.py", "-abs(amount)", "amount")
    alice.commit()
    refs = alice.refs()
    done = alice.mem("sync", "--from", fork.path)
    assert "2 proposals" in done.out
    assert "1 memory of the fork: the code has changed since" in done.err
    assert "1 memory of the fork: the work is not merged here" in done.err
    assert (alice.refs(), alice.texts()) == (refs, [FACT])
    assert "2 proposals waiting. Decide in a terminal with: git mem review\n" in alice.mem("review", check=False).err

    accepted = alice.api.accept(*(proposal.id for proposal in alice.api.proposals()))
    assert sorted(texts(accepted)) == alice.texts() == ["Deploys happen on Mondays", "to_cents truncates"]
    assert not any(memory.pinned for memory in accepted)
    assert alice.api.sync(fork=str(fork.path)).proposals == 0


def test_a_fork_can_neither_purge_nor_retire_by_itself(world, alice, fork, dave):
    alice.add(OTHER)
    alice.api.sync()
    dave.git("remote", "add", "upstream", world.remote.path)
    dave.api.init()
    ids = {memory.text: memory.id for memory in dave.api.memories()}
    dave.api.forget(ids[FACT])
    dave.api.purge(ids[OTHER])
    dave.api.sync()
    alice.api.sync(fork=str(fork.path))
    assert [(proposal.action, proposal.target) for proposal in alice.api.proposals()] == [("forget", ids[FACT])]
    assert alice.texts() == published(world) == [FACT, OTHER]
    with pytest.raises(gitmem.GitError, match="Cannot fetch memory from"):
        alice.api.sync(fork=str(world.root / "absent.git"))


@pytest.mark.parametrize("has_code", [True, False])
def test_a_fork_that_lags_behind_does_not_take_upstreams_work_as_dropped(world, alice, fork, dave, has_code):
    alice.git("switch", "-qc", "topic")
    alice.edit("src/pay.py", "round", "int")
    alice.commit()
    memory = alice.add("to_cents truncates", on=[CENTS])
    alice.git("switch", "-q", "main")
    alice.git("merge", "-q", "--squash", "topic")
    alice.commit(message="Squashed")
    alice.git("push", "-q")
    alice.api.sync()
    dave.git("remote", "add", "upstream", world.remote.path)
    dave.api.init()
    if has_code:
        dave.git("fetch", "-q", "upstream")
    dave.commit({"new.txt": "new\n"})
    assert dave.git("push", "-q").err == ""
    assert (dave.state(memory), dave.api.status().orphans) == ("elsewhere", ())
    dave.git("pull", "-q", "--no-edit", "upstream", "main")
    assert dave.state(memory) == "fresh"
    dave.git("push", "-q")
    assert fork.rev(REF) is None
