"""`add --everywhere` applies to accepted proposals, in each way that `add` accepts them."""

import json

import pytest

from gitmem import Proposal
from tests.support.terminal import Terminal

RULE = "Always use integer cents for money in src/pay.py, never floats."

pytestmark = pytest.mark.parametrize(("flags", "state_on_main"), [(["--everywhere"], "fresh"), ([], "elsewhere")])


@pytest.fixture
def on_branch(solo):
    solo.git("switch", "-qc", "feature")
    solo.commit({"feature.txt": "Unmerged work\n"})
    return solo


def states_on_main(clone):
    clone.git("switch", "-q", "main")
    return [memory["state"] for memory in clone.json("list", "--all")]


def test_a_session_accepted_with_yes(on_branch, tmp_path, flags, state_on_main):
    transcript = tmp_path / "session.json"
    transcript.write_text(json.dumps([{"role": "user", "content": RULE}]), encoding="utf-8")
    on_branch.mem("add", "--session", transcript, "--yes", *flags)
    assert states_on_main(on_branch) == [state_on_main]


def test_waiting_proposals_accepted_with_yes(on_branch, flags, state_on_main):
    on_branch.api.propose([Proposal(text=RULE)])
    on_branch.mem("add", "--yes", *flags)
    assert states_on_main(on_branch) == [state_on_main]


@pytest.mark.parametrize("key", ["y", "e"], ids=["accepted", "edited"])
def test_a_proposal_answered_in_a_terminal(on_branch, key, flags, state_on_main):
    on_branch.api.propose([Proposal(text=RULE)])
    terminal = Terminal(on_branch, "add", *flags, env={"NO_COLOR": "1", "EDITOR": "true"})
    terminal.answer("[q] quit", key)
    code, _ = terminal.finish()
    assert code == 0
    assert states_on_main(on_branch) == [state_on_main]
