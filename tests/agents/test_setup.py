"""`git mem setup`: what it adds to clients' settings, and that it disturbs nothing else."""

import json
import os
import re
import shutil
import tomllib

import pytest
import yaml

from gitmem import NotFoundError, clients
from gitmem.agents import events
from gitmem.agents.setup import install
from gitmem.util import jsonc

SETTINGS = ".claude/settings.json"
OWN = """\
// Team settings
{
\t"env": {"URL": "http://x/*é*/"}, /* kept */
\t"hooks": {
\t\t"Stop": [
\t\t\t{"hooks": [{"type": "command", "command": "make lint"}]} // ours
\t\t],
\t\t"SessionEnd": [],
\t},
}
"""


def setup(clone, *names, remove=False, dry_run=False):
    return clone.backend.setup_agents(names, remove=remove, dry_run=dry_run)


def tree(clone):
    paths = (path for path in clone.path.rglob("*") if ".git" not in path.parts)
    return {str(path.relative_to(clone.path)): path.is_file() and path.read_bytes() for path in paths}


def text(clone, name):
    return (clone.path / name).read_text()


@pytest.fixture
def no_agents(monkeypatch, tmp_path):
    """A PATH with git and gitmem alone."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in ("git", "git-mem"):
        (folder / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(folder))
    return folder


def test_every_client_is_set_up_once_and_removed_without_trace(solo):
    solo.add("Amounts are whole cents", about=["."])
    solo.write({".vscode/settings.json": "{}"})
    (solo.path / ".cursor").mkdir()
    before, names = tree(solo), clients.NAMES
    planned = setup(solo, *names, dry_run=True)
    assert tree(solo) == before
    assert setup(solo, *names) == planned
    assert all(outcome.changes and not outcome.problems for outcome in planned)
    after = tree(solo)
    assert b"whole cents" in after["AGENTS.md"]
    assert b"whole cents" in after[".aider.memory.md"]
    assert not any(os.fsencode(solo.path.parent) in data for data in after.values() if data)
    assert not any(outcome.changes for outcome in setup(solo, *names))
    assert {problem for _, problem, _ in install.states(solo.path)} == {None}
    setup(solo, remove=True, dry_run=True)
    assert tree(solo) == after
    setup(solo, remove=True)
    assert tree(solo) == before


def test_every_registered_event_is_one_that_the_hook_answers(tmp_path):
    moments = set()
    for client in clients.load_all().values():
        for edit in client.setup.edits(str(tmp_path)):
            moments |= {events.parse({}, route[-1], client.hooks).moment for route in getattr(edit, "hooks", ())}
    assert moments == {"start", "prompt", "before-tool", "after-tool", "compact", "turn-end", "end"}


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-32", "\n")]
)
def test_settings_keep_their_comments_layout_and_encoding(solo, encoding, newline):
    original = OWN.replace("\n", newline)
    solo.write({SETTINGS: original.encode(encoding)})
    (solo.path / SETTINGS).chmod(0o600)
    setup(solo, "claude")
    edited = (solo.path / SETTINGS).read_bytes().decode(encoding)
    remaining = iter(edited)
    assert all(character in remaining for character in original)
    assert edited.count("\n") == edited.count(newline)
    assert f'}}, // ours{newline}\t\t\t{{{newline}\t\t\t\t"hooks"' in edited
    assert [len(jsonc.loads(edited)["hooks"][event]) for event in ("Stop", "SessionEnd")] == [2, 1]
    assert (solo.path / SETTINGS).stat().st_mode & 0o777 == 0o600
    setup(solo, "claude", remove=True)
    assert (solo.path / SETTINGS).read_bytes() == original.encode(encoding)


@pytest.mark.parametrize(
    ("name", "path", "load", "originals"),
    [
        (
            "claude",
            ".mcp.json",
            lambda data: jsonc.loads(data)["mcpServers"]["gitmem"],
            ["", "{}", "// None yet", '{"mcpServers":{}}', '{"mcpServers": {"a": {}}}', "{ // None\n}", '{"a":1,}'],
        ),
        (
            "codex",
            ".codex/config.toml",
            lambda data: tomllib.loads(data)["mcp_servers"]["gitmem"],
            ['model = "m" # c', '[mcp_servers.a]\ncommand = "a"\n\n[z]\n', 'mcp_servers = {a = {command = "a"}}\n'],
        ),
        (
            "aider",
            ".aider.conf.yml",
            lambda data: ".aider.memory.md" in yaml.safe_load(data)["read"],
            ["# c", "read: a,b.md # c\n", "read: [a.md]\n", "read:\n  - a.md\nx: 1\n", "read:\n- a\n", "read:\nx: 1\n"],
        ),
    ],
)
def test_any_layout_is_restored(solo, name, path, load, originals):
    for original in originals:
        solo.write({path: original})
        assert setup(solo, name)[0].problems == []
        assert load(text(solo, path))
        setup(solo, name, remove=True)
        assert text(solo, path) == original


def test_removal_in_another_clone_keeps_later_changes(solo):
    originals = {
        SETTINGS: '{\n  "model": "a" // why\n}\n',
        ".codex/config.toml": 'model = "a"\n',
        ".aider.conf.yml": "read:\n  - a.md\n",
    }
    solo.write(originals)
    setup(solo, "claude", "codex", "aider")
    shutil.rmtree(solo.path / ".git/gitmem/setup", ignore_errors=True)
    solo.edit(SETTINGS, '"timeout": 10', '"timeout": 20')
    later = {SETTINGS: "// later\n", ".codex/config.toml": "# later\n[b]\n", ".aider.conf.yml": "  - b.md\n"}
    solo.write({path: text(solo, path) + added for path, added in later.items()})
    setup(solo, remove=True)
    assert {path: text(solo, path) for path in later} == {path: originals[path] + later[path] for path in later}


def test_a_server_of_the_users_own_is_kept(solo):
    own = '{"mcpServers": {"gitmem": {"command": "uvx"}}}'
    solo.write({".mcp.json": own})
    for remove in (False, True):
        assert list(setup(solo, "claude", remove=remove)[0].changes) == [SETTINGS]
    assert text(solo, ".mcp.json") == own


def test_files_that_cannot_be_edited_are_named_and_left_alone(solo, tmp_path):
    broken = {
        SETTINGS: '{\n  "hooks": {',
        ".gemini/settings.json": '{"hooks": []}',
        ".codex/config.toml": "model = ",
        ".aider.conf.yml": "read: [",
        ".opencode/plugins/gitmem.js": "// Mine\n",
    }
    solo.write(broken)
    (tmp_path / "outside").mkdir()
    (solo.path / ".cursor").symlink_to(tmp_path / "outside")
    done = solo.mem("setup", "claude", "gemini", "codex", "aider", "opencode", "cursor", check=False)
    assert done.code == 1
    for path, content in broken.items():
        assert f"error: {path} was left alone: " in done.err
        assert text(solo, path) == content
    assert "Expecting value: line 2" in done.err
    assert "but found '<stream end>' (at line 1)" in done.err
    assert "leads out of the work tree" in done.err
    assert list((tmp_path / "outside").iterdir()) == []
    assert "  created .mcp.json\n" in done.out
    assert "/hooks" in done.out


def test_clients_are_found_by_files_and_programs(solo, no_agents):
    with pytest.raises(NotFoundError, match="No coding agent"):
        setup(solo)
    solo.write({"GEMINI.md": "Be brief.\n"})
    (no_agents / "codex").touch(0o755)
    assert install.states(solo.path) == [(name, "not set up", f"git mem setup {name}") for name in ("codex", "gemini")]
    assert [outcome["agent"] for outcome in solo.json("setup")] == ["codex", "gemini"]
    (solo.path / ".codex/hooks.json").unlink()
    assert [problem for _, problem, _ in install.states(solo.path)] == ["incomplete in .codex/hooks.json", None]


def test_a_hook_command_serves_memory_and_is_silent_without_gitmem(solo, no_agents):
    solo.add("Amounts are whole cents", kind="convention", about=["."])
    setup(solo, "claude")
    command = json.loads(text(solo, SETTINGS))["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"})
    assert "whole cents" in solo.run("/bin/sh", "-c", command, stdin=payload).out
    (no_agents / "git-mem").unlink()
    assert vars(solo.run("/bin/sh", "-c", command, stdin=payload)) == {"code": 0, "out": "", "err": ""}
    assert "not on PATH" in setup(solo, "claude")[0].todo[-1]


def test_the_settings_of_the_first_release_are_brought_up_to_date_or_removed(solo):
    names = ("claude", "codex", "copilot", "cursor", "gemini")
    before = tree(solo)
    setup(solo, *names)
    current = tree(solo)
    additions = (
        rb',\s*"commandWindows": ".*"|\s*"powershell": ".*",|env_vars = .*\n|\s*"(-C|\$\{workspaceFolder\})",'
        rb"|\|PowerShell\|Grep[^\"]*|\|read_many_files[^\"]*"
    )
    former = {name: re.sub(additions, b"", data) for name, data in current.items() if data and name not in before}
    assert sum(former[name] != current[name] for name in former) == 6

    def values():
        return {name: (tomllib if name.endswith(".toml") else json).loads(text(solo, name)) for name in former}

    wanted = values()
    solo.write(former)
    setup(solo, *names)
    assert values() == wanted
    solo.write(former)
    setup(solo, remove=True)
    assert tree(solo) == before
