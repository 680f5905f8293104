"""The keys that each command prints with --json, found by running it."""

import dataclasses
import json
import shlex

import gitmem
from tests.compatibility.sections import sample
from tests.compatibility.sections.commands import all_commands
from tests.compatibility.sections.outlines import key_paths

RULES = """\
# Rules

- Always run the linter before committing.
- Request handlers are in `src/removed.py`.
"""
REJECTED_DECISION = "# Use two gateways\n\n## Status\n\nRejected\n\n## Decision\n\nWe will use two gateways.\n"
TRANSCRIPT = "User: Never use floats for money in this codebase.\nAssistant: Understood.\n"


class Recorder:
    """Runs commands in a clone, and keeps the keys that each printed."""

    def __init__(self, clone):
        self.clone = clone
        self.keys = {}

    def run(self, command, stdin="", **ids):
        """Run `command` with --json and return its output. Each `{name}` in it stands for one of `ids`."""
        arguments = shlex.split(command.format(**ids))
        result = self.clone.mem(*arguments, "--json", stdin=stdin, check=False)
        assert result.out, f"git mem {command} --json printed nothing: {result.err}"
        output = json.loads(result.out)
        self.keys[command] = key_paths(output)
        assert self.keys[command], f"git mem {command} --json showed no keys: {result.out}"
        return output


def collect(world):
    """Return the key paths of each scenario. Fail if a command that has --json has no scenario."""
    store = sample.build(world)
    recorder = Recorder(store.clone)
    _run_readers(recorder, store)
    _record_export(recorder)
    _run_writers(recorder, store)
    _run_learners(recorder)
    _run_setup(recorder)

    # `search --code` needs a model. It prints a list of this class.
    recorder.keys["search --code"] = sorted(f"[].{field.name}" for field in dataclasses.fields(gitmem.CodeMatch))

    covered = {scenario.split()[0] for scenario in recorder.keys}
    uncovered = sorted(_commands_with_json() - covered)
    assert not uncovered, f"These commands have --json, and need a scenario in json_output.py: {uncovered}"
    return recorder.keys


def _commands_with_json():
    names = set()
    for name, command in all_commands().items():
        if any("--json" in parameter.opts for parameter in command.params):
            names.add(name)
    return names


def _run_readers(recorder, store):
    recorder.run("check")
    recorder.run("diff")
    recorder.run("status")
    recorder.run("review")
    recorder.run("list --all")
    recorder.run("log")
    recorder.run("search rounding")
    recorder.run("impact src/pay.py::to_cents")
    recorder.run("stats")  # After some memories have been served, and before all have.
    recorder.run("context --path src/pay.py")
    recorder.run("show {id}", id=store.stale)
    recorder.run("show src/pay.py")
    recorder.run("map")
    recorder.run("browse --no-open")


def _record_export(recorder):
    """Record the keys of an exported line, though not those within `record`: that is the stored format."""
    lines = recorder.clone.mem("export").out.splitlines()
    rows = [json.loads(line) for line in lines]
    recorder.keys["export"] = [path for path in key_paths(rows) if not path.startswith("[].record.")]


def _run_writers(recorder, store):
    first = recorder.run("add 'Totals include tax' --on src/shop.py")
    [second] = recorder.run("add --jsonl -", stdin='{"text": "Prices come from the catalogue"}\n')
    recorder.run("add 'Carts expire' --kind gotcha --why Storage --tag cart --pin --outbox ../outbox.jsonl")
    recorder.run("set src/shop.py tier=1")
    recorder.run("link src/shop.py depends-on src/pay.py")
    recorder.run("confirm {id}", id=store.stale)
    recorder.run("revise {id} 'Totals exclude tax'", id=first["id"])
    recorder.run("merge {id} {other}", id=first["id"], other=second["id"])
    recorder.run("forget {id}", id=first["id"])
    recorder.run("share {id}", id=store.private)
    recorder.run("sync")
    recorder.run("purge {id} --yes", id=first["id"])


def _run_learners(recorder):
    recorder.clone.write(
        {"CLAUDE.md": RULES, "docs/adr/0001-two-gateways.md": REJECTED_DECISION, "../session.txt": TRANSCRIPT}
    )
    recorder.run("learn ../session.txt --dry-run")
    recorder.run("add --session ../session.txt --dry-run")
    recorder.run("add --session ../session.txt")
    recorder.run("add --yes")
    recorder.clone.git("switch", "-q", "main")  # There the fix is in place, so its commit is proposed.
    recorder.run("import CLAUDE.md docs/adr/0001-two-gateways.md --history")


def _run_setup(recorder):
    recorder.run("config")
    recorder.run("config budget 1000")
    recorder.run("setup claude")
    (recorder.clone.path / ".git/hooks/pre-push").unlink()
    recorder.run("doctor")
    recorder.run("init")
    recorder.run("uninstall")

    # A policy that trusts nobody holds every record back, which fills in `unsigned`.
    recorder.clone.write({"../signers": ""})
    recorder.clone.api.configure("signers", "../signers")
    recorder.run("review src/ledger.py")
