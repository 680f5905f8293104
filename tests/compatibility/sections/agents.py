"""What coding agents depend on: their settings, the replies to their hooks, and their rule files."""

import json
import re
import tomllib

import yaml

from tests.compatibility.sections.outlines import key_paths, leaves

# Each client that has hooks, and its name for the start of a session.
START_EVENTS = {
    "claude": "SessionStart",
    "codex": "SessionStart",
    "gemini": "SessionStart",
    "copilot": "sessionStart",
    "opencode": "SessionStart",
    "cursor": "sessionStart",
    "windsurf": "SessionStart",
}
CLIENTS = [*START_EVENTS, "aider", "devin"]
RULE_FORMATS = ["agents", "claude", "gemini", "copilot", "cursor", "windsurf", "aider"]

PARSERS = {".json": json.loads, ".toml": tomllib.loads, ".yml": yaml.safe_load}
BLOCK_MARKER = re.compile(r"<!-- gitmem:(?:begin|end)\b")
CONTEXT_TAG = re.compile(r"</?gitmem-context>")
PLUGIN_CALL = re.compile(r'"git-mem", \[.*?\]')
RULE = "Use uv for everything"


def collect_setup(world):
    """Return the entries of each file that `setup` writes, by client."""
    repository = world.repository("setup")
    repository.add(RULE, kind="convention")
    (repository.path / ".vscode").mkdir()  # With this folder, Copilot is also set up for VS Code.
    described = {}
    for outcome in repository.json("setup", *CLIENTS):
        described[outcome["agent"]] = {name: _describe_file(repository.path / name) for name in outcome["changes"]}
    return described


def _describe_file(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".js":
        return PLUGIN_CALL.findall(text)
    if path.suffix == ".md":
        return BLOCK_MARKER.findall(text)
    entries = []
    for key, value in leaves(PARSERS[path.suffix](text)):
        if key.endswith(".matcher"):  # A matcher may gain tools.
            entries += [f"{key} has {tool}" for tool in value.split("|")]
        elif "timeout" in key:  # Its length may be tuned.
            entries.append(key)
        else:
            entries.append(f"{key} = {value}")
    return entries


def collect_replies(world):
    """Return the shape of each client's reply at the start of a session, and the tags around its text."""
    repository = world.repository("replies")
    repository.add(RULE, kind="convention")
    described = {}
    for client, event in START_EVENTS.items():
        payload = {"session_id": client, "cwd": str(repository.path)}
        arguments = [client]
        if client == "copilot":  # Its payloads do not name the event.
            arguments.append(event)
        else:
            payload["hook_event_name"] = event
        reply = json.loads(repository.mem("hook", *arguments, stdin=json.dumps(payload)).out)
        values = {}
        for key, value in leaves(reply):
            if RULE in str(value):
                value = " ... ".join(CONTEXT_TAG.findall(value))
            values[key] = value
        described[client] = {"keys": key_paths(reply), "values": values}

    # Here an addition would be a break: Codex drops the context if the reply has this key.
    described["codex"]["has additionalContext at the top"] = ".additionalContext" in described["codex"]["keys"]
    return described


def collect_rule_files(world):
    """Return the files that `export --write` makes in each format, and the markers in them."""
    repository = world.repository("rules")
    repository.add(RULE, kind="convention")
    repository.add("Amounts are in cents", kind="convention", about=["src"])
    described = {}
    for name in RULE_FORMATS:
        written = repository.mem("export", "--format", name, "--write").out.splitlines()
        described[name] = {file: BLOCK_MARKER.findall((repository.path / file).read_text()) for file in written}
        repository.git("clean", "-fdq")  # A format leaves out what its client already reads in another's file.
    return described
