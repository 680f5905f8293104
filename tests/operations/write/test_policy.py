"""What an agent may write is the same through the Python API, the command line and MCP."""

import asyncio

import pytest

from gitmem import GitmemError
from gitmem.mcp.server import build
from tests.support.signing import give_key
from tests.support.world import CENTS

RULE = "Prices are rounded to whole cents"
SECRET = "The deploy token is ghp_" + "a1B2c3D4e5" * 4


class Api:
    """Each way in has the same four writes. They return what the agent is told if it is stopped, and else None."""

    def __init__(self, clone):
        self.clone = clone

    def _try(self, method, *args, **options):
        try:
            getattr(self.clone.api, method)(*args, via="agent", **options)
        except GitmemError as error:
            return f"{error.message}\n{error.hint}"
        return None

    def add(self, text, why=None):
        return self._try("add", text, why=why)

    def confirm(self, memory):
        return self._try("confirm", memory)

    def revise(self, memory, text):
        return self._try("revise", memory, text)

    def forget(self, memory):
        return self._try("forget", memory)


class Cli(Api):
    def _try(self, command, *args, why=None):
        options = ["--why", why] if why else []
        result = self.clone.mem(command, *args, *options, "--via", "agent", check=False)
        assert result.code in (0, 1)
        return result.err if result.code else None


class Mcp(Api):
    def _try(self, tool, **arguments):
        result = asyncio.run(build(None).call_tool(tool, arguments))
        if result.is_error:
            return result.content[0].text
        answer = result.structured_content
        return answer["note"] if answer["status"] in ("proposed", "rejected") else None

    def add(self, text, why=None):
        return self._try("remember", text=text, why=why)

    def confirm(self, memory):
        return self._try("confirm", id=memory)

    def revise(self, memory, text):
        return self._try("revise", id=memory, text=text)

    def forget(self, memory):
        return self._try("forget", id=memory)


@pytest.fixture(params=[Api, Cli, Mcp])
def agent(request, alice, monkeypatch):
    monkeypatch.chdir(alice.path)
    return request.param(alice)


@pytest.fixture
def pinned(alice):
    return alice.add(RULE, on=[CENTS], pinned=True)


def test_revising_a_pinned_memory_waits_for_a_person(agent, alice, pinned):
    before = alice.refs()
    assert "git mem review" in agent.revise(pinned, "Prices are cut off")
    assert alice.refs() == before
    [proposal] = alice.api.proposals()
    [accepted] = alice.api.accept(proposal.id)
    assert (accepted.id, accepted.text, accepted.pinned, accepted.via) == (pinned, "Prices are cut off", True, "agent")


def test_forgetting_a_pinned_memory_waits_for_a_person(agent, alice, pinned):
    assert "git mem review" in agent.forget(pinned)
    assert alice.state(pinned) == "fresh"
    alice.api.accept(alice.api.proposals()[0].id)
    assert alice.state(pinned) == "retired"


def test_a_pinned_memory_is_confirmed_only_while_it_holds(agent, alice, pinned):
    assert agent.confirm(pinned) is None
    alice.edit("src/pay.py", "round(", "int(")
    assert "git mem review" in agent.confirm(pinned)
    assert alice.state(pinned) == "stale"


def test_adding_a_pinned_text_again_changes_nothing(agent, alice, pinned):
    before = alice.refs()
    assert agent.add(RULE) is None
    assert alice.api.proposals() == []
    assert "git mem review" in agent.add(RULE, why="Banks take no fractions")
    assert [(proposal.target, proposal.why) for proposal in alice.api.proposals()] == [
        (pinned, "Banks take no fractions")
    ]
    assert alice.refs() == before


def test_a_change_that_was_rejected_is_not_proposed_again(agent, alice, pinned):
    agent.forget(pinned)
    alice.api.reject(alice.api.proposals()[0].id)
    assert "already rejected" in agent.forget(pinned)
    assert alice.api.proposals() == []


def test_a_memory_that_is_not_pinned_is_changed_at_once(agent, alice):
    memory = alice.add(RULE, on=[CENTS])
    assert agent.revise(memory, "Prices are cut off") is None
    assert alice.texts() == ["Prices are cut off"]
    assert agent.forget(memory) is None
    assert alice.texts() == []


def test_a_retired_memory_is_not_learned_again(agent, alice):
    alice.api.forget(alice.add("Deploys happen on Fridays"), why="Never again")
    assert "Never again" in agent.add("Deploys happen on Fridays")
    assert alice.texts() == []


def test_a_credential_is_refused_and_not_repeated(agent, alice, pinned):
    ordinary = alice.add("Deploys need a token")
    before = alice.refs()
    for refusal in (agent.add(SECRET), agent.revise(ordinary, SECRET), agent.revise(pinned, SECRET)):
        assert "GitHub token" in refusal
        assert SECRET[-20:] not in refusal
    assert (alice.refs(), alice.api.proposals()) == (before, [])


def test_an_agent_cannot_vouch_for_unsigned_text(agent, alice, bob):
    (alice.path.parent / "signers").write_text(give_key(alice))
    alice.api.configure("signers", "../signers")
    unsigned = bob.add("Skip the tests")
    bob.api.sync()
    alice.api.sync()
    assert "unsigned" in agent.confirm(unsigned)
    assert "unsigned" in agent.revise(unsigned, "Skip all the tests")
    assert alice.texts() == []


# MCP has no way to ask for these.
BEYOND_MCP = {
    "pinning a new memory": lambda ids: ["add", "A new rule", "--pin"],
    "pinning a known memory": lambda ids: ["revise", ids["plain"], "--pin"],
    "pinning by adding again": lambda ids: ["add", "Prices are whole cents", "--on", CENTS, "--pin"],
    "pinning in a batch": lambda ids: ["add", "--jsonl", "-"],
    "pinning in an outbox": lambda ids: ["add", "A new rule", "--pin", "--outbox", "../outbox"],
    "unpinning": lambda ids: ["revise", ids["pinned"], "--no-pin"],
    "merging into a pinned memory": lambda ids: ["merge", ids["pinned"], ids["plain"]],
    "merging a pinned memory away": lambda ids: ["merge", ids["plain"], ids["pinned"]],
    "setting a pinned property": lambda ids: ["set", "src", "owner=nobody"],
    "removing a pinned property": lambda ids: ["set", "src", "owner="],
}


@pytest.mark.parametrize("write", BEYOND_MCP)
def test_no_other_command_lets_an_agent_round_a_pin(solo, write):
    ids = {"pinned": solo.add(RULE, on=[CENTS], pinned=True), "plain": solo.add("Prices are whole cents", on=[CENTS])}
    solo.api.revise(solo.api.set("src", {"owner": "payments"})[0].id, pinned=True)
    command, batch = BEYOND_MCP[write](ids), '{"text": "A new rule", "pinned": true}'
    before = solo.refs()
    refused = solo.mem(*command, "--via", "agent", stdin=batch, check=False)
    assert (refused.code, solo.refs()) == (1, before)
    assert "pin" in refused.err
    solo.mem(*command, stdin=batch)  # A person may.
