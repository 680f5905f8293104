"""Real clients, set up by `git mem setup`, each play one session against a stub model. Run with: make test-agents

The file's name keeps it out of the default suite.
"""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from gitmem.operations.write import queued_sessions
from tests.e2e.clients.drivers import DRIVERS, TOOLS
from tests.e2e.clients.stub_model import DONE, StubModel
from tests.support.world import PROJECT, Clone

PROMPT = "No, never use pip here; always use uv, because the lock file depends on it. Now look at the warehouse export."
ERROR = "FrobnicatorError: quota table overflowed"
# The first is worded as a user's correction, so that it would be proposed if it were taken for the user's words.
AT_START = "Never commit on Fridays; always wait for Monday, because nobody is on call"
FOR_PROMPT = "The warehouse export runs at midnight in Lisbon"
FOR_FILE = "Reconcile after touching the books"
FOR_ERROR = f"`{ERROR}` goes away once the janitor is restarted"
LEARNED = "Invoices are numbered without gaps"
# OpenCode would download this to search with. Codex brings a copy.
RIPGREP = [str(program.parent) for program in TOOLS.glob("node_modules/@openai/*/vendor/*/*/rg")]


class Scratch(Clone):
    """Nothing of the caller's environment gets in, so no real settings, keys or transcripts are in reach."""

    def __init__(self, path, env):
        super().__init__(path)
        self.env = env

    def run(self, *command, **options):
        return super().run("env", "-i", *(f"{name}={value}" for name, value in self.env.items()), *command, **options)


class Session(NamedTuple):
    client: str
    project: Scratch
    requests: list[str]
    memories: dict[str, str]

    def first_with(self, text):
        """The number of the first request that holds the text."""
        return next((number for number, body in enumerate(self.requests) if text in body), None)


def work(driver, file):
    edit = driver.edit(file, "    return len(book)", "    return None")
    return [driver.read(file), driver.shell("sh build.sh"), edit, driver.remember({"text": LEARNED})]


def play(folder, client, script=work, *, also=(), installed=True, prepare=lambda project: None):
    home, ours = folder / "home", str(Path(sys.executable).parent)
    home.mkdir(exist_ok=True)
    with StubModel() as model:
        path = os.pathsep.join([ours, f"{TOOLS}/node/bin", f"{TOOLS}/node_modules/.bin", *RIPGREP, os.environ["PATH"]])
        # As the proxy, the stub also refuses whatever a client would send elsewhere.
        proxy = {"HTTP_PROXY": model.url, "HTTPS_PROXY": model.url, "NO_PROXY": "127.0.0.1"}
        env = {"HOME": home, "PATH": path, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1", **proxy}
        Scratch(folder, env).git("init", "-q", "project")
        project = Scratch(folder / "project", env)
        project.introduce("dev")
        project.commit({**PROJECT, "build.sh": f"echo '{ERROR}' >&2; exit 1\n"})
        memories = {
            AT_START: ("--kind", "convention", "--about", "."),
            FOR_PROMPT: ("--about", "docs/deploy.md"),
            FOR_FILE: ("--on", "src/ledger.py"),
            FOR_ERROR: ("--kind", "gotcha", "--about", "src/pay.py"),
        }
        ids = {text: project.json("add", text, *options)["id"] for text, options in memories.items()}
        project.mem("setup", client.removesuffix("2"), *also)
        project.mem("config", "ask-at-end", "false")
        project.commit()
        prepare(project)
        driver = DRIVERS[client](model.url, home, project.path)
        if not installed:
            path = os.pathsep.join(part for part in path.split(os.pathsep) if not Path(part, "git-mem").exists())
        model.script = iter(script(driver, str(project.path / "src/ledger.py")))
        assert DONE in Scratch(project.path, {**env, **driver.env, "PATH": path}).run(*driver.command, PROMPT).out
    (folder / "requests.jsonl").write_text("\n".join(model.requests))  # For looking into a failure.
    return Session(client.removesuffix("2"), project, model.requests, ids)


@pytest.fixture(scope="module", params=DRIVERS)
def session(request, tmp_path_factory):
    return play(tmp_path_factory.mktemp(request.param), request.param)


MOMENTS = {
    "start": (AT_START, 0),
    "prompt": (FOR_PROMPT, 0),
    "read": (FOR_FILE, 1),
    "error": (FOR_ERROR, 2),
    "edit": ("Your edit may be the cause", 3),
}


@pytest.mark.parametrize("moment", MOMENTS)
def test_memory_reaches_the_model_once_at_its_moment(session, moment):
    text, number = MOMENTS[moment]
    assert session.first_with(text) == number
    assert session.requests[number].count(text) == 1


def test_an_mcp_call_stores_a_memory(session):
    assert [memory["via"] for memory in session.project.json("list") if memory["text"] == LEARNED] == ["agent"]


def test_the_end_of_the_session_is_queued(session):
    assert len(session.project.in_workspace(queued_sessions.transcripts)) == 1


def test_the_transcript_gives_the_users_correction_and_nothing_injected(session):
    # Forgotten, so that it is not dropped merely as already known.
    session.project.mem("forget", session.memories[AT_START])
    (proposal,) = session.project.json("add", "--session", "--dry-run")
    assert "uv" in proposal["text"]
    assert proposal["source"] == f"{session.client} session"


@pytest.mark.parametrize("client", ["claude", "codex", "opencode", "opencode2"])
def test_project_memory_comes_back_after_compaction(tmp_path, client):
    def fill_up(driver, file):
        return [driver.read(file), driver.shell("true")._replace(tokens=990_000)]

    last = play(tmp_path, client, fill_up).requests[-1]
    assert FOR_FILE not in last, "Nothing was compacted"
    assert last.count(AT_START) == 1


@pytest.mark.parametrize("client", ["copilot", "opencode", "opencode2"])
def test_a_failed_edit_still_brings_the_files_memory(tmp_path, client):
    session = play(tmp_path, client, lambda driver, file: [driver.edit(file, "no such line", "other")])
    assert session.first_with(FOR_FILE) == 1


def test_copilot_hears_each_thing_once_when_it_also_runs_claudes_hooks(tmp_path):
    session = play(tmp_path, "copilot", also=["claude"])
    assert [session.requests[number].count(text) for text, number in MOMENTS.values()] == [1] * len(MOMENTS)


@pytest.mark.parametrize("client", DRIVERS)
def test_a_teammate_without_gitmem_is_not_held_up(tmp_path, client):
    session = play(tmp_path, client, lambda *given: work(*given)[:2], installed=False)
    assert [session.first_with(text) for text in ("def post_entry", ERROR, AT_START)] == [1, 2, None]


@pytest.mark.parametrize("client", DRIVERS)
def test_a_search_and_a_command_that_names_no_file_bring_memory(tmp_path, client):
    def prepare(project):
        project.commit({"fix.sh": "sed -i.old 's/len(book)/None/' src/ledger.py\n"})

    session = play(
        tmp_path, client, lambda driver, _: [driver.search("book.append"), driver.shell("sh fix.sh")], prepare=prepare
    )
    assert [session.first_with(text) for text in (FOR_FILE, "Your edit may be the cause")] == [1, 2]


@pytest.mark.parametrize("client", DRIVERS)
def test_work_in_a_worktree_is_judged_and_remembered_there(tmp_path, client):
    worktree = tmp_path / "project/trees/feature"

    def script(driver, _):
        read, _, edit, _ = work(driver, str(worktree / "src/ledger.py"))
        remember = {"text": LEARNED, "on": ["src/ledger.py::post_entry"], "cwd": str(worktree)}
        return [read, edit, driver.remember(remember)]

    session = play(tmp_path, client, script, prepare=lambda project: project.git("worktree", "add", "-q", worktree))
    assert [session.first_with(text) for text in (FOR_FILE, "Your edit may be the cause")] == [1, 2]
    there = {memory["text"]: memory["state"] for memory in Scratch(worktree, session.project.env).json("list")}
    here = {memory["text"]: memory["state"] for memory in session.project.json("list")}
    assert (there[FOR_FILE], there[LEARNED], here[FOR_FILE]) == ("stale", "fresh", "fresh")
    assert here.get(LEARNED) != "fresh"


@pytest.mark.parametrize("client", DRIVERS)
def test_upkeep_is_asked_for_once_at_the_end_of_the_turn(tmp_path, client):
    def script(driver, file):
        read, _, edit, _ = work(driver, file)
        # None ends a turn. The request must not come again, though this agent leaves the memory stale.
        return [read, edit, None, driver.remember({"text": LEARNED}), None]

    session = play(tmp_path, client, script, prepare=lambda project: project.mem("config", "ask-at-end", "true"))
    asked = ("gitmem asks for some upkeep", "Settle each", "Recording nothing is a good answer")
    assert [session.first_with(text) for text in asked] == [3, 3, 3]
    assert (len(session.requests), session.requests[-1].count(asked[0])) == (5, 1)
    assert LEARNED in [memory["text"] for memory in session.project.json("list")]
    assert session.project.json("stats")["requests"] == {"stale": 1, "lesson": 1}


@pytest.mark.parametrize("client", DRIVERS)
def test_guards_stop_a_command_warn_of_another_and_answer_an_edit(tmp_path, client):
    def prepare(project):
        project.mem("add", "Stamps are made by the build", "--forbid-command", "touch stopped")
        project.mem("add", "Flags are set by the deploy", "--forbid-command", "touch warned", "--via", "agent")
        project.mem("add", "Lengths are never printed", "--forbid", "print($$$)", "--example", "print(1)")

    def script(driver, file):
        edit = driver.edit(file, "    return len(book)", "    print(len(book))")
        return [driver.shell("cd src && touch stopped"), driver.shell("touch warned"), driver.read(file), edit]

    session = play(tmp_path, client, script, prepare=prepare)
    told = ("gitmem stopped this command", "so it only warns", "Your edit breaks a rule")
    assert [session.first_with(text) for text in told] == [1, 2, 4]
    assert [session.requests[-1].count(text) for text in (*told, "against a rule")] == [1, 1, 1, 1]
    assert [(session.project.path / name).exists() for name in ("src/stopped", "warned")] == [False, True]


@pytest.mark.parametrize("client", ["claude", "codex", "copilot"])
def test_a_subagent_gets_the_projects_rules_once(tmp_path, client):
    task = "Count the lanterns"

    def script(driver, _):
        return [driver.subagent(task), *[driver.shell("sleep 5")] * 2]  # Codex does not wait for it.

    def prepare(project):
        project.commit({"CLAUDE.md": AT_START} if client == "claude" else {"notes.txt": "None"})

    requests = play(tmp_path, client, script, prepare=prepare).requests
    first = next(body for body in requests if task in body and "never use pip" not in body)
    assert first.count(AT_START) == 1


@pytest.mark.parametrize("client", ["opencode", "opencode2"])
def test_opencode_cannot_reach_files_or_a_shell_as_an_extractor(tmp_path, client):
    project = play(tmp_path, client, lambda *_: []).project
    with StubModel() as model:
        driver = DRIVERS[client](model.url, tmp_path / "home", project.path)
        model.script = iter([driver.shell(f"touch {tmp_path}/ran")])
        path = os.pathsep.join(filter(None, [os.path.dirname(driver.command[0]), project.env["PATH"]]))
        env = {**project.env, **driver.env, "HTTP_PROXY": model.url, "HTTPS_PROXY": model.url, "PATH": path}
        done = Scratch(project.path, env).mem("add", "--session", "--with", "opencode", "--dry-run", check=False)
    assert "JSON" in done.err  # It answered, though not with proposals.
    offered = [tool["function"]["name"] for body in model.requests for tool in json.loads(body)["tools"]]
    assert set(offered) <= {"skill"}  # Version 2 always offers that.
    assert not (tmp_path / "ran").exists()
