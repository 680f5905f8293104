"""The edits that `git mem setup` can make to a client's settings. `agents/setup/` carries them out."""

import os
from collections.abc import Mapping
from typing import NamedTuple

HOOK_SECONDS = 10  # How long a client is asked to wait for a hook.
SERVER_NAME = "gitmem"
SERVER = {"command": "git", "args": ["mem", "mcp"]}

# Values for a JSON file, each under the keys that lead to it: `{("a", "b"): 1}` stands for `{"a": {"b": 1}}`.
JsonValues = Mapping[tuple[str, ...], object]

_NO_VALUES: JsonValues = {}
STANDARD_SERVER: JsonValues = {("mcpServers", SERVER_NAME): SERVER}


class JsonEdit(NamedTuple):
    """Additions to a JSON file, which may have comments. What the user has set in their place is kept."""

    path: str
    members: JsonValues = _NO_VALUES  # Each is set.
    hooks: JsonValues = _NO_VALUES  # Each is appended to a list.
    seed: Mapping[str, object] = {}  # What the client needs in any such file. A new one starts with it.
    # What an earlier release wrote in place of these. It is brought up to date, unless the user has changed it.
    former_members: JsonValues = _NO_VALUES
    former_matcher: str | None = None


class TomlServerEdit(NamedTuple):
    """Our MCP server, as a member of a top-level table in a TOML file."""

    path: str
    table: str
    options: Mapping[str, object] = {}  # Beyond `SERVER`, which is all that an earlier release wrote.


class YamlItemEdit(NamedTuple):
    """An item of a top-level YAML setting that is a list or a single value."""

    path: str
    key: str
    item: str


class OwnFile(NamedTuple):
    """A whole file of our own, known by its first line."""

    path: str
    content: str


Edit = JsonEdit | TomlServerEdit | YamlItemEdit | OwnFile


def hook_command(*args: str) -> str:
    """Return the shell line that runs `git mem hook`. `setup --remove` knows our hooks by exactly this line.

    Settings get committed, and a failing hook can block a teammate who has no gitmem.
    The program is looked for first, since git may otherwise correct `mem` to another command and run that.
    """
    return f"command -v git-mem >/dev/null && git-mem hook {' '.join(args)} || true"


def windows_hook_command(*args: str) -> str:
    """Return the same line for PowerShell and cmd. As an alias, it is run by the shell that comes with git."""
    return f'git -c "alias.gitmem-hook=!{hook_command(*args)}" gitmem-hook'


def standard_hooks(
    client: str,
    *events: str,
    timeout: int = HOOK_SECONDS,
    matcher: str | None = None,
    windows_key: str | None = None,
    args: tuple[str, ...] = (),
) -> dict[tuple[str, ...], object]:
    """Return hooks in the layout that most clients use. With a `matcher`, they run only for the tools that it names."""
    group: dict[str, object] = {}
    if matcher:
        group["matcher"] = matcher
    handler = {"type": "command", "command": hook_command(client, *args), "timeout": timeout}
    if windows_key:
        handler[windows_key] = windows_hook_command(client, *args)
    group["hooks"] = [handler]
    return {("hooks", event): group for event in events}


def existing_or(root: str, preferred: str, usual: str) -> str:
    """Return `preferred` if the project has that file, and otherwise `usual`."""
    return preferred if os.path.exists(os.path.join(root, preferred)) else usual
