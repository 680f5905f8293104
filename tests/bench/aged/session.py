"""A real session of Claude Code, replayed through the agent's hook. Its commands are never run."""

import json
import re
from collections import Counter
from itertools import cycle
from typing import NamedTuple

from tests.bench.downloads import CommandError
from tests.bench.speed import claude
from tests.bench.speed.rounds import CPU_TIME, Probe, measure

_FILE = re.compile(r"(?<![\w./-])[\w./-]*\w\.(?:c|go|h|java|js|json|md|py|rb|rs|sh|toml|ts|tsx|ya?ml)\b")
_EDITORS = ("Edit", "MultiEdit", "Write")


class Event(NamedTuple):
    name: str
    fields: dict

    @property
    def tool(self):
        return self.fields.get("tool_name", "")

    @property
    def subject(self):
        """The file or the command that a tool was given."""
        given = self.fields.get("tool_input", {})
        return given.get("file_path") or given.get("command", "")


class Transcript:
    """The events that a session's hooks were given, and the folder in which it began."""

    def __init__(self, path):
        try:
            with path.open(encoding="utf-8") as lines:
                rows = [json.loads(line) for line in lines if line.strip()]
            self.folder = next((row["cwd"] for row in rows if "cwd" in row), "")
            self.events = list(_events(row for row in rows if not row.get("isSidechain")))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise CommandError(f"Cannot read {path} as a transcript of Claude Code: {error}") from None
        if not any(event.tool for event in self.events):
            raise CommandError(f"{path} has no tool calls. Give --session a transcript of Claude Code, in JSON lines")

    def moved_to(self, work, files):
        """Return the events as if they were about `files` in `work`. The most used file becomes the first of them."""

        def relative(path):
            return path.removeprefix(f"{self.folder}/").removeprefix("./")

        uses = Counter(relative(path) for event in self.events for path in _FILE.findall(event.subject))
        own = (path for path, _ in uses.most_common() if not path.startswith("/"))
        stand_ins = dict(zip(own, cycle(files)))

        def stand_in(match):
            if relative(match[0]) not in stand_ins:
                return match[0]
            path = stand_ins[relative(match[0])]
            return str(work / path) if match[0].startswith("/") else path

        def moved(value):
            if isinstance(value, dict):
                return {key: moved(item) for key, item in value.items()}
            if isinstance(value, str):
                return _FILE.sub(stand_in, value).replace(self.folder, str(work))
            return value

        return [Event(event.name, moved(event.fields)) for event in self.events]


def _events(rows):
    calls, in_turn = {}, False
    yield Event("SessionStart", {"source": "startup"})
    for row in rows:
        if row.get("subtype") == "compact_boundary":
            yield Event("PreCompact", {})
            yield Event("SessionStart", {"source": "compact"})
        if row.get("type") not in ("user", "assistant") or row.get("isMeta") or row.get("isCompactSummary"):
            continue
        content = row["message"]["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "tool_use":
                calls[block["id"]] = {"tool_name": block["name"], "tool_input": block["input"]}
            elif block["type"] == "tool_result" and block["tool_use_id"] in calls:
                yield _after_tool(calls[block["tool_use_id"]], block, row)
            elif block["type"] == "text" and row["type"] == "user":
                if in_turn:
                    yield Event("Stop", {})
                in_turn = True
                yield Event("UserPromptSubmit", {"prompt": block["text"]})
    yield Event("Stop", {})
    yield Event("SessionEnd", {})


def _after_tool(call, result, row):
    if result.get("is_error"):
        return Event("PostToolUseFailure", call | {"error": result.get("content")})
    return Event("PostToolUse", call | {"tool_response": row.get("toolUseResult", result.get("content"))})


def _act_out(author, event, tracked):
    """Change the file that the agent edited, and commit where it committed."""
    if event.name != "PostToolUse":
        return
    path = event.subject.removeprefix(f"{author.path}/")
    if event.tool in _EDITORS and path in tracked:
        author.change(path)
    elif event.tool == "Bash" and re.search(r"\bgit commit\b", event.subject):
        author.git("commit", "--allow-empty", "-qam", "Change", hooks=True)


def replay(site, store, transcript):
    """Return the series of CPU times for each kind of event."""
    store.reset()
    work, session = store.author.path, claude.new_session()
    files = [path for path in store.files if _FILE.fullmatch(path)]

    def in_order():
        for event in transcript.moved_to(work, files):
            if re.fullmatch(claude.hook_group(work, event.name).get("matcher", ".*"), event.tool):
                _act_out(store.author, event, files)
                given = json.dumps(claude.common_fields(work, session, event.name) | event.fields)
                yield Probe(event.tool or event.name, claude.command(work, event.name), work, (), given)

    return {row: series for (row, _), series in measure(site, [in_order()], clock=CPU_TIME).items()}
