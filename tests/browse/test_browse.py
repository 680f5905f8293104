"""What `browse` puts in its page, and where the page goes. tests/browser/ tries the page itself."""

import json
import os
import re
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner

import gitmem
from gitmem.backend import Backend
from gitmem.browse import markdown
from gitmem.browse.data import DIFF_LINES
from gitmem.browse.launch import launch
from gitmem.cli.app import cli


@pytest.fixture
def browse(solo, monkeypatch):
    """Runs the command in this process, with no display."""
    monkeypatch.chdir(solo.path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSH_TTY", "none")
    return lambda *options: CliRunner().invoke(cli, ["browse", *options], catch_exceptions=False)


def data_of(page):
    return json.loads(re.search(r'<script id="data" type="application/json">([^<]*)</script>', page)[1])


def mode(path):
    return Path(path).stat().st_mode & 0o777


@pytest.mark.parametrize("private", [False, True])
def test_the_page_is_the_users_own_and_a_purge_removes_it(solo, browse, private):
    memory = solo.add("The launch is in spring", about=["."], private=private)
    result, page = browse("--private"), solo.path / ".git/gitmem/cache/browse.html"
    assert (result.stdout, mode(page)) == (f"{page}\n", 0o600)
    assert result.stderr == "No graphical browser could be started. Open that file in one\n"
    assert "The launch is in spring" in page.read_text()
    assert solo.git("status", "--porcelain").out == ""
    solo.api.purge(memory)
    assert not page.exists()


def test_nothing_tells_of_private_memories_unless_asked(solo, browse):
    shared = solo.add("Captures are retried 3 times", on=["src/pay.py"])
    before = data_of(browse("--output", "-").stdout)
    solo.write({"diary.txt": "Untracked\n"})
    rival = solo.add("Captures are retried 5 times", on=["src/pay.py"], private=True)
    solo.add("The captures are retried 3 times", on=["src/pay.py"], about=["diary.txt"], private=True)
    solo.api.link(rival, "caused", shared)
    assert data_of(browse("--output", "-").stdout) | {"taken": ""} == before | {"taken": ""}

    everything = data_of(browse("--output", "-", "--private").stdout)
    found = {memory["id"]: memory for memory in everything["memories"]}
    assert (len(found), found[shared]["conflicts"][0]["id"], len(found[shared]["duplicates"])) == (4, rival, 1)
    assert "diary.txt" in everything["files"]


def test_what_was_said_in_a_session_is_left_out_of_a_page_for_others(solo, browse):
    solo.api.propose([gitmem.Proposal(text="Refunds take a week to show", evidence="My own words")])
    mine = Path(browse("--no-open").stdout.strip()).read_text()
    pages = [mine, browse("--output", "-", "--private").stdout, browse("--output", "-").stdout]
    assert [data_of(page)["proposals"][0].get("quotation") for page in pages] == ["My own words", "My own words", None]


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("<b>Bold</b> `code`", [["p", {}, "<b>Bold</b> ", ["code", {}, "code"]]]),
        ("[Run](javascript:alert(1))", [["p", {}, "[Run](javascript:alert(1))"]]),
        ("[Up](../a.md)", [["p", {}, ["span", {"class": "unlinked", "title": "../a.md"}, "Up"]]]),
        ("---\nname: x\n---\n3. Third", [["pre", {}, "name: x"], ["ol", {"start": 3}, ["li", {}, "Third"]]]),
    ],
)
def test_markdown_becomes_a_tree(text, blocks):
    assert markdown.tree(text) == blocks


def test_markdown_that_nests_without_end_keeps_its_text():
    assert "Deep" in json.dumps(markdown.tree(f"{'*' * 4000}Deep{'*' * 4000}"))


def test_history_diff_and_progress_of_a_stale_memory(solo, browse):
    memory = solo.add("Entries are appended", on=["src/ledger.py"])
    solo.api.revise(memory, "</script><!-- $data \u202e", tags=["books"])
    solo.write({"src/ledger.py": "".join(f"a{n} = {n}\n" for n in range(DIFF_LINES))})
    data = data_of(browse("--output", "-").stdout)
    [found] = data["memories"]
    assert found["text"] == "</script><!-- $data \\u202e"
    [evidence] = found["on"]
    assert (evidence["change"], evidence["uncommitted"]) == ("src/ledger.py changed", True)
    diff = data["diffs"][evidence["diff"]]
    assert (diff["lines"][1], len(diff["lines"]), diff["omitted"]) == ("-def post_entry(book, entry):", DIFF_LINES, 4)
    added, revised = found["history"]
    assert added["text"] == revised["before"] == "Entries are appended"
    assert revised["changes"] == [["Tags", "", "books"]]

    steps = []
    watched = Backend(solo.path, progress=lambda *step: steps.append(step))
    watched.snapshot(private=False)
    assert ("Comparing changed code", 1, 1) in steps


def test_other_places_for_the_page(solo, browse, tmp_path, monkeypatch):
    chosen = tmp_path / "page.html"
    chosen.write_text("Readable by all")
    result = browse("--output", "../page.html", "--private", "--json")
    assert (json.loads(result.stdout), mode(chosen)) == ({"path": str(chosen), "memories": 0, "opened": False}, 0o600)
    assert browse("--output", "-", "--json").exit_code == 2
    with pytest.raises(gitmem.GitmemError, match=r"Cannot write nowhere/page\.html"):
        browse("--output", "nowhere/page.html")

    # Root ignores modes, so a file in the folder's place is what makes it unwritable.
    (solo.path / ".git/gitmem").rename(tmp_path / "state")
    (solo.path / ".git/gitmem").touch()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    page = Path(browse("--no-open").stdout.strip())
    assert (page.parent, mode(page), data_of(page.read_text())["name"]) == (tmp_path, 0o600, "solo")


@pytest.mark.parametrize(
    ("display", "choice", "started"),
    [
        ("", "graphical", []),
        (":9", "lynx:graphical --new %s", ["graphical --new URL"]),
        (":9", "absent:lynx", ["xdg-open URL"]),
    ],
)
def test_only_a_graphical_browser_is_started(tmp_path, monkeypatch, display, choice, started):
    log = tmp_path / "log"
    log.touch()
    for name in ("graphical", "lynx", "xdg-open"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "{log}"\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path), "DISPLAY": display, "BROWSER": choice})
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("gitmem.browse.launch._PATIENCE", 60)
    page = tmp_path / "a page.html"
    assert launch(str(page)) == bool(started)
    assert log.read_text().replace(page.as_uri(), "URL").splitlines() == started
