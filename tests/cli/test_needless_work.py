"""The command line loads and checks only what the typed command needs."""

import json
import sys

from click.testing import CliRunner

from gitmem import Repository
from gitmem.cli.app import cli

# Runs the program with the arguments that follow, and then lists the loaded modules on stderr.
LIST_MODULES = """
import atexit, sys
from gitmem.__main__ import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""


def modules_loaded_by(clone, *args):
    return set(clone.run(sys.executable, "-c", LIST_MODULES, *args).err.split())


def test_completing_an_id_checks_only_the_memories_that_match(solo, monkeypatch):
    rows = [json.dumps({"text": f"Fact {number}", "on": ["src/pay.py::to_cents"]}) for number in range(120)]
    short_id = solo.api.add_jsonl("\n".join(rows))[0].id[:8]
    totals = set()

    def record_total(what, done, total):
        if what == "Checking memories":
            totals.add(total)

    open_repository = Repository.__init__
    monkeypatch.setattr(Repository, "__init__", lambda self: open_repository(self, solo.path, progress=record_total))

    def complete(typed):
        return CliRunner().invoke(cli, ["completion", "bash", "--answer"], input=f"show\0{typed}\0").stdout

    assert complete(short_id[:7]) == f"words\n{short_id}\tFact 0\n"
    assert totals <= {1}  # So little work need not be reported at all.
    complete("")
    assert 120 in totals


def test_a_command_loads_only_its_own_section(solo):
    loaded = modules_loaded_by(solo, "context", "pay")
    assert {name for name in loaded if name.startswith("gitmem.cli.commands.")} == {"gitmem.cli.commands.recall"}
    assert "gitmem.results.memory" not in loaded


def test_a_git_hook_has_its_progress_bar_without_click(solo):
    solo.add("Pay in cents", on=["src/pay.py"])
    loaded = modules_loaded_by(solo, "hook", "post-merge", "0")
    assert "gitmem.cli.terminal.progress" in loaded
    assert not loaded & {"click", "rich"}
