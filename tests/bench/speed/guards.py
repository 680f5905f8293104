"""Hooks and `check` in a store that also has 200 guards."""

import json
import re
import shutil
from collections import Counter
from random import Random

from tests.bench.speed import claude, rows
from tests.bench.speed.operations import SILENT
from tests.bench.speed.rounds import Probe, measure
from tests.bench.speed.source import edit

PATTERNS, COMMANDS = 150, 50
CHANGED_FILES = 50
_IN_MANY_FILES = 10  # Of the patterns, so many forbid one of the hundred calls that the code makes most.
_PROGRAMS = ("git", "npm", "pip", "docker", "make")
_NO_VIOLATION = r"\A(?![\s\S]*breaks a rule)"


def _rules(source):
    """Return rules for the whole project. Each pattern forbids a call that the code has, so files must be parsed."""
    files = (source.root / path for path in dict.fromkeys(symbol.path for symbol in source.symbols))
    calls = (set(re.findall(r"(?<![\w.])(?<!def )[a-z_][\w.]{4,}(?=\()", file.read_text("utf-8"))) for file in files)
    ranked = [name for name, _ in Counter(name for names in calls for name in sorted(names)).most_common()]
    random = Random(0)
    names = random.sample(ranked[:100], _IN_MANY_FILES) + random.sample(ranked[100:], PATTERNS - _IN_MANY_FILES - 1)
    for name in ("breakpoint", *names):
        yield {"text": f"Never call {name}", "forbid": f"{name}($$$)", "example": f"{name}(1)"}
    for number in range(COMMANDS):
        command = f"{_PROGRAMS[number % len(_PROGRAMS)]} step{number}"
        yield {"text": f"Step {number} is left to CI", "forbid_command": command}


def measure_guards(site, workload, work, rounds, clock):
    only_guards = work.with_name("only-guards")
    site.git(work, "clone", "-q", ".", only_guards)
    batch = "\n".join(map(json.dumps, _rules(workload.source)))
    for clone in (work, only_guards):
        site.mem(clone, "add", "--jsonl", "-", input=batch)

    def hook(row, event, session, expected, tool, **given):
        fields = claude.common_fields(work, session, event) | {"tool_name": tool, "tool_input": given}
        return Probe(row, claude.command(work, event), work, (expected,), json.dumps(fields))

    def one(number):
        session = claude.new_session()
        yield hook(rows.FREE_COMMAND, "PreToolUse", session, SILENT, "Bash", command="git status && npm test")
        yield hook(rows.STOPPED_COMMAND, "PreToolUse", session, '"deny"', "Bash", command="cd docs && npm step1 -g")

        functions = workload.fresh_functions(number, CHANGED_FILES)
        file = work / functions[0][0]
        edit(file, [functions[0][1]], f"edit {number}")
        yield hook(rows.CLEAN_EDIT, "PostToolUse", session, _NO_VIOLATION, "Edit", file_path=str(file))
        with file.open("a") as opened:
            opened.write("breakpoint()\n")
        yield hook(rows.BREAKING_EDIT, "PostToolUse", session, "Never call breakpoint", "Edit", file_path=str(file))

        for path, name in functions[1:]:
            edit(work / path, [name], f"edit {number}")
        for path, _ in functions:
            shutil.copy(work / path, only_guards / path)
        for row, clone in ((rows.STALE_CHECK, work), (rows.CHECK, only_guards)):
            yield Probe(row, ["sh", "-c", "! git mem check"], clone, ("50 files changed.* 1 new violation",))
            site.git(clone, "reset", "--hard")

    return measure(site, map(one, range(rounds)), [one(-1)], clock)
