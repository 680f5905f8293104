"""legendary and mulch, each in a clone of its own with the same memories in its own format."""

import json
import re
import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from tests.bench.downloads import node_modules, run
from tests.bench.speed import claude, rows
from tests.bench.speed.project import FIRST_COMMIT
from tests.bench.speed.rounds import Probe
from tests.bench.speed.site import TooSlowError

LOAD_SECONDS = 900


def _title(note):
    return " ".join(note.text.split()[:8])


def _body(note):
    return f"{note.text}. Because {note.why}" if note.why else note.text


class Peer:
    def __init__(self, site, workload, origin):
        """Raises TooSlowError if the memories do not load in time."""
        self._site = site

        def build(folder):
            self._work, self._deadline = folder / "work", time.monotonic() + LOAD_SECONDS
            site.git(folder, "clone", "--no-local", origin, self._work)
            self._load(workload.notes)
            site.git(self._work, "add", ".")
            site.git(self._work, "commit", "-qm", "Remember")
            site.git(self._work, "gc")

        self._work = site.restore(f"{self.name}-{workload.size}", workload.digest + self.version, build)

    def _step(self, *command, given=""):
        try:
            self._site.time(command, self._work, given, max(1, round(self._deadline - time.monotonic())))
        except TooSlowError:
            raise TooSlowError(f"did not load in {LOAD_SECONDS} s") from None

    def _probe(self, row, command, *expected, given=""):
        return Probe(row, command, self._work, expected, given, self.name)


class Legendary(Peer):
    name, version = "legendary", "0.2.1"

    def __init__(self, site, *args):
        """It runs on the same Python as gitmem, since builds of Python differ in speed by a sixth and more."""
        folder = site.root / "legendary-venv"
        self._python, self._program = folder / "bin/python", folder / "bin/legendary"
        # Later language packs download their grammars at run time, and tree-sitter 0.26.0 crashes.
        pins = (f"legendary-mcp=={self.version}", "tree-sitter-language-pack==0.13.0", "tree-sitter==0.25.2")
        run(site.python, "-m", "venv", folder)
        # It asks for Python 3.12, and works on 3.11.
        run(self._python, "-m", "pip", "install", "--compile", "--only-binary=:all:", "--ignore-requires-python", *pins)
        super().__init__(site, *args)

    @staticmethod
    def _fields(note):
        anchor = {"file": note.symbol.path, "symbol": note.symbol.name if note.reach == "symbol" else None}
        anchors = [anchor] if note.anchored else []
        return json.dumps({"type": "decision", "title": _title(note), "body": _body(note), "anchors": anchors})

    def _load(self, notes):
        # Anchored on the code before the edits, so that the same memories are stale.
        self._site.git(self._work, "checkout", FIRST_COMMIT)
        script = Path(__file__).with_name("legendary_load.py")
        self._step(self._python, "-P", script, given="\n".join(map(self._fields, notes)))
        self._site.git(self._work, "checkout", "main")
        self._step(self._program, "init")

    def hooks(self, question, session):
        # Its settings start the same command through uvx, which would add time and ask a registry.
        command = [self._program, "surface", "--repo", self._work]
        given = claude.payload(self._work, session, "PreToolUse", question)
        yield self._probe(rows.READ, command, rf"anchored to {re.escape(question.path)}:\\n- \[", given=given)

    def search(self, question):
        return self._probe(rows.SEARCH, [self._program, "search", question.query], r'"id": "mem-')

    def add(self, note):
        """It adds only through MCP. This calls the function behind that tool, and spares it the server's start."""
        script = (
            "import json, pathlib, sys; from legendary.service import remember;"
            "print(remember(pathlib.Path.cwd(), **json.load(sys.stdin)))"
        )
        return self._probe(rows.ADD, [self._python, "-P", "-c", script], "'id': 'mem-", given=self._fields(note))


class Mulch(Peer):
    name, version = "mulch", "0.10.7"

    def __init__(self, *args):
        bun = node_modules("bun", "1.5.0") / "node_modules/.bin/bun"
        self._program = [bun, "--no-install", node_modules("@os-eco/mulch-cli", self.version) / "node_modules/.bin/ml"]
        super().__init__(*args)

    @staticmethod
    def _domain(note):
        """One for each package of Django."""
        return note.symbol.path.split("/")[1].removesuffix(".py").strip("_")

    def _load(self, notes):
        domains, now = defaultdict(list), datetime.now(UTC).isoformat(timespec="milliseconds")
        for number, note in enumerate(notes):
            record = {"id": f"mx-{number:06x}", "classification": "foundational", "recorded_at": now}
            if note.anchored:  # Of its types, only patterns and references name files.
                record |= {"type": "pattern", "name": _title(note), "description": _body(note)}
                record["files"] = [note.symbol.path]
            else:
                record |= {"type": "convention", "content": _body(note)}
            if note.reach == "folder":
                record["dir_anchors"] = [note.place]
            domains[self._domain(note)].append(f"{json.dumps(record)}\n")
        self._step(*self._program, "init")
        for domain, lines in domains.items():
            self._step(*self._program, "add", domain)
            (self._work / f".mulch/expertise/{domain}.jsonl").write_text("".join(lines))
        self._step(*self._program, "validate")

    def hooks(self, question, session):
        """It installs a hook only for the start. For a file, its documentation has the agent run the second command."""
        given = claude.payload(self._work, session, "SessionStart", question)
        # With this many records, its answer at the start is a list of domains.
        yield self._probe(rows.START, [*self._program, "prime"], r"\*\*db\*\*: \d+ records", given=given)
        # In a large store, records about folders can fill its budget before any names the file.
        yield self._probe(rows.READ, [*self._program, "prime", "--files", question.path], r"mx-[0-9a-f]{6}")

    def search(self, question):
        return self._probe(rows.SEARCH, [*self._program, "search", question.query], r"mx-[0-9a-f]{6}")

    def add(self, note):
        fields = ["--type", "pattern", "--name", _title(note), "--description", note.text, "--files", note.symbol.path]
        return self._probe(rows.ADD, [*self._program, "record", self._domain(note), *fields], "Recorded pattern")


PEERS = (Legendary, Mulch)
