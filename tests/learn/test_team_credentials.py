"""A team's `[credentials]` hold when a session is read, as they do when a memory is added."""

import json

import pytest

from gitmem.learn.extract import delegate, rules
from gitmem.learn.transcripts.turns import Transcript, Turn
from gitmem.model.credentials import SecretScanner

TOKEN = "acme-wombat-lantern"
ALLOWED = "acme-sample-value"
TEAM_FILE = f"""\
[credentials]
patterns = {{ "an internal token" = 'acme-[a-z]+-[a-z]+' }}
allow = ['{ALLOWED}']
"""
WITH_TOKEN = f"Always deploy with {TOKEN} because the other account expired."
WITHOUT_TOKEN = "Never round prices because cents get lost."


@pytest.fixture
def team(solo):
    solo.commit({".gitmem.toml": TEAM_FILE})
    return solo


@pytest.fixture
def scanner(team) -> SecretScanner:
    return team.in_workspace(lambda workspace: workspace.settings.secret_scanner)


@pytest.fixture
def transcript(tmp_path):
    path = tmp_path / "session.txt"
    path.write_text(f"User: {WITH_TOKEN}\nAssistant: Noted.\nUser: {WITHOUT_TOKEN}\n", encoding="utf-8")
    return str(path)


def extractor_that_saves(prompt):
    return f"cat > '{prompt}'; echo '[]'"


def test_the_configured_extractor_is_not_sent_what_the_teams_patterns_match(team, transcript, tmp_path):
    prompt = tmp_path / "prompt"
    team.git("config", "gitmem.extractor", extractor_that_saves(prompt))
    team.mem("add", "--session", transcript, "--dry-run")
    assert WITH_TOKEN.replace(TOKEN, "[secret]") in prompt.read_text(encoding="utf-8")
    assert TOKEN not in prompt.read_text(encoding="utf-8")


def test_commands_their_output_and_paths_are_masked_too(scanner, tmp_path):
    prompt = tmp_path / "prompt"
    turns = [
        Turn("user", "Deploy it"),
        Turn("command", f"Logged in as {TOKEN}", command=f"deploy {TOKEN}"),
        Turn("read", paths=(f"keys/{TOKEN}.pem",)),
    ]
    delegate.propose(
        Transcript("test", turns), scanner, delegate.Extractor(None, extractor_that_saves(prompt)), None, print
    )
    sent = [json.loads(line) for line in prompt.read_text(encoding="utf-8").splitlines()[-2:]]
    assert sent == [
        {"role": "command", "text": "Logged in as [secret]", "command": "deploy [secret]"},
        {"role": "read", "paths": ["keys/[secret].pem"]},
    ]


def test_the_rules_leave_out_a_statement_that_the_teams_patterns_match(scanner):
    session = Transcript("test", [Turn("user", WITH_TOKEN), Turn("user", WITHOUT_TOKEN)])
    assert [found.evidence for found in rules.propose(session, SecretScanner())] == [WITH_TOKEN, WITHOUT_TOKEN]
    assert [found.evidence for found in rules.propose(session, scanner)] == [WITHOUT_TOKEN]


@pytest.mark.parametrize(
    ("text", "masked"),
    [(f"Use {TOKEN}", "Use [secret]"), ("password=hunter2abc", "password=[secret]"), (ALLOWED, ALLOWED)],
)
def test_what_is_masked_is_what_would_be_refused(scanner, text, masked):
    assert scanner.mask(text) == masked
    assert (scanner.find(text) is not None) == (masked != text)
