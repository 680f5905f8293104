"""`git mem setup` as the one command of a new user."""

import json

import pytest

from tests.support.world import CAPTURE

FIX = "Fix charges of less than a cent\n\nThe bank rejected them, so the order failed when it was captured."


@pytest.fixture
def newcomer(world):
    """A clone that has not run `init`, with an explained fix and a rule that cites a deleted file."""
    clone = world.clone("newcomer", init=False)
    clone.commit(
        {"src/old.py": "A = 1\n", "CLAUDE.md": "- Put constants in `src/old.py`.\n- Never log a card number.\n"}
    )
    clone.git("rm", "-q", "src/old.py")
    clone.edit("src/pay.py", "amount <= 0", "amount < 1")
    clone.git("commit", "-qam", FIX)
    return clone


def asking(clone):
    return clone.git("config", "gitmem.ask-at-end", check=False).out.strip()


def test_one_command_shares_reports_offers_and_says_what_is_next(newcomer):
    config = (newcomer.path / ".git/config").read_text()
    planned = newcomer.mem("setup", "claude", "--dry-run").out
    assert ("Would turn on ask-at-end" in planned, "Fix charges" in planned) == (True, True)
    assert ((newcomer.path / ".git/config").read_text(), newcomer.api.proposals()) == (config, [])

    said, _, next_steps = newcomer.mem("setup", "claude").out.partition("\nNext\n")
    for part in ("`git push` will publish", "spends your tokens", "ask-at-end false", "CLAUDE.md:1: src/old.py"):
        assert part in said
    assert ("git mem review" in next_steps, "git mem import" in next_steps) == (True, True)
    assert (asking(newcomer), newcomer.api.doctor(), newcomer.texts()) == ("true", [], [])
    [proposal] = newcomer.api.proposals()
    assert proposal.on == (CAPTURE,)

    newcomer.api.reject(proposal.id)
    assert "Fix charges" not in newcomer.mem("setup", "claude").out
    newcomer.mem("setup", "--remove")
    assert asking(newcomer) == ""


def test_earlier_choices_stand_and_json_keeps_its_shape(solo, world):
    solo.mem("init", "--no-hooks")
    solo.mem("config", "ask-at-end", "false")
    solo.git("remote", "add", "origin", world.bare("later.git").path)
    result = solo.mem("setup", "claude", "--json")
    assert [outcome["agent"] for outcome in json.loads(result.out)] == ["claude"]
    assert ("`git mem sync` will publish" in result.err, "ask-at-end stays off" in result.err) == (True, True)
    solo.mem("setup", "--remove")
    assert asking(solo) == "false"


def test_a_step_that_fails_does_not_stop_the_others(newcomer, world):
    newcomer.git("remote", "rename", "origin", "one")
    newcomer.git("remote", "add", "two", world.bare("two.git").path)
    newcomer.git("branch", "--unset-upstream")
    result = newcomer.mem("setup", "claude")
    assert "`git mem init` was not done: Which remote" in result.err
    assert (asking(newcomer), len(newcomer.api.proposals())) == ("true", 1)


def test_the_help_leads_with_the_everyday_commands(solo):
    everyday, _, others = solo.mem("-h").out.partition("Everyday commands:\n")[2].partition("\n\n")
    assert [line.split()[0] for line in everyday.split("\n")] == ["setup", "add", "context", "review", "status"]
    assert "init, uninstall" in others
