"""Hosts with rules on commits and refs, and remotes that need a login."""

import json

import pytest

import gitmem
from tests.support.plant import REF
from tests.support.signing import give_key
from tests.support.tools import require
from tests.support.world import CENTS
from tests.sync.test_sync import FACT, OTHER, published, server_hook, unpublished


def over_ssh(world, clone, body=""):
    """Have a clone reach the remote through a stand-in for ssh, and return the file that lists its calls."""
    calls = world.root / "calls"
    calls.touch()
    script = f'#!/bin/sh\necho "$*" >> {calls}\n{body}\nfor last; do :; done; exec sh -c "$last"\n'
    (world.root / "ssh").write_text(script)
    (world.root / "ssh").chmod(0o755)
    clone.git("config", "core.sshCommand", world.root / "ssh")
    clone.git("remote", "set-url", "origin", f"host.invalid:{world.remote.path}")
    clone.api.init()
    calls.write_text("")
    return calls


def demand_subject(world, pattern):
    server_hook(world.remote, "update", f"! git log --format=%s $3 --not --all | grep -Ev '{pattern}'")


def test_subjects_follow_conventional_commits_or_the_setting(world, alice):
    demand_subject(world, "^chore: [a-z]")
    alice.add(FACT)
    alice.api.sync()
    demand_subject(world, "^PAY-1 ")
    leaked = alice.add(OTHER)
    with pytest.raises(gitmem.GitError) as refusal:
        alice.api.sync()
    assert "commit-subject" in refusal.value.hint
    alice.mem("config", "--team", "commit-subject", "PAY-1 Update memory")
    alice.api.sync()
    assert alice.api.doctor() == []
    assert alice.api.purge(leaked).remotes == ("origin",)
    assert published(world) == [FACT]


def test_a_refused_ref_names_the_branch_option_until_it_is_used(world, alice):
    server_hook(world.remote, "update", "case $1 in refs/heads/*) ;; *) exit 1; esac")
    alice.add(FACT)
    assert "git mem init --branch" in alice.git("push").err
    [finding] = alice.api.doctor()
    assert "git mem init --branch" in finding.fix
    alice.api.init(branch=True)
    assert alice.api.doctor() == []


@pytest.fixture
def gpg_key(alice):
    require("gpg")
    alice.run("gpg", "--batch", "--passphrase", "", "--quick-gen-key", "Alice <alice@example.com>", "ed25519")
    yield
    alice.run("gpgconf", "--kill", "gpg-agent")


@pytest.mark.parametrize("form", ["ssh", "openpgp"])
def test_published_commits_are_signed_and_a_failing_signer_loses_nothing(world, alice, form, request):
    if form == "ssh":
        alice.write({".git/signers": give_key(alice)})
        alice.git("config", "gpg.ssh.allowedSignersFile", alice.path / ".git/signers")
    else:
        request.getfixturevalue("gpg_key")
    alice.git("config", "commit.gpgSign", "true")
    alice.git("config", f"gpg.{form}.program", "false")
    alice.add(FACT)
    assert "signing failed" in alice.git("push").err
    assert (world.remote.rev(REF), unpublished(alice)) == (None, {"origin": 1})

    alice.git("config", "--unset", f"gpg.{form}.program")
    alice.git("push")
    alice.add(OTHER)
    alice.api.sync()
    assert alice.git("log", "--format=%G?", world.remote.rev(REF)).out == "G\nG\n"


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_push_for_review_publishes_without_landing(world, alice, bob, branch):
    alice.git("switch", "-qC", branch)
    alice.edit("src/pay.py", "round", "int")
    alice.commit()
    memory = alice.add(FACT, on=[CENTS])
    assert "Published 1 memory" in alice.git("push", "origin", "HEAD:refs/for/main%topic=x").err
    bob.api.sync()
    assert bob.texts() == []
    world.remote.git("update-ref", "refs/heads/main", alice.rev("HEAD"))
    bob.git("pull", "-q")
    assert (bob.texts(), bob.state(memory)) == ([FACT], "fresh")


def test_a_push_connects_only_to_send_and_then_restores_what_was_lost(world, alice):
    calls = over_ssh(world, alice)

    def push():
        calls.write_text("")
        alice.commit()
        return alice.git("push", "-q").err, len(calls.read_text().splitlines()) - 1

    assert push() == ("", 0)
    alice.add(FACT)
    assert push() == ("gitmem: Published 1 memory to origin\n", 1)
    assert push() == ("", 0)
    world.remote.git("update-ref", "-d", REF)
    alice.add(OTHER)
    push()
    assert published(world) == [FACT, OTHER]
    world.remote.git("update-ref", "-d", REF)
    alice.git("fetch", "-q", "--prune")
    push()
    assert published(world) == [FACT, OTHER]


def test_a_key_that_needs_a_terminal_is_named_as_the_cause(world, alice):
    over_ssh(world, alice, '[ -z "$GIT_TERMINAL_PROMPT" ] || { echo "Permission denied (publickey)." >&2; exit 255; }')
    alice.add(FACT)
    assert "Permission denied (publickey). A hook cannot ask for a passphrase" in alice.git("push").err
    assert alice.api.sync().sent == 1


def test_an_agents_hook_asks_for_nothing(world, alice):
    asked = world.root / "asked"
    alice.write({".git/ask": f"#!/bin/sh\ntouch {asked}\n"})
    (alice.path / ".git/ask").chmod(0o755)
    alice.git("config", "core.askPass", alice.path / ".git/ask")
    # The stand-in asks git for a password, as the transport for HTTP would.
    ask = f'echo "$SSH_ASKPASS_REQUIRE $GCM_INTERACTIVE" > {world.root}/seen; echo url=https://host.invalid'
    calls = over_ssh(world, alice, f"{ask} | git credential fill >/dev/null 2>&1")
    asked.unlink()
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"})
    alice.mem("hook", "claude", stdin=event, env={"SSH_ASKPASS": str(alice.path / ".git/ask")})
    assert "BatchMode=yes" in calls.read_text()
    assert ((world.root / "seen").read_text(), asked.exists()) == ("never never\n", False)
