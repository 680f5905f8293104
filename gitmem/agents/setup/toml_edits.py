"""Adding our MCP server to TOML settings and taking it out, with all comments and layout kept."""

import re
import tomllib
from typing import Any

import tomlkit

from gitmem.agents.setup import line_endings
from gitmem.clients.rows import at
from gitmem.clients.settings import SERVER, SERVER_NAME, TomlServerEdit


def add(edit: TomlServerEdit, text: str) -> str:
    """Return a text with our server, unless it has one of that name. That of an earlier release is replaced."""
    servers = tomllib.loads(text).get(edit.table, {})
    if not isinstance(servers, dict):
        raise ValueError(f"{edit.table} is not a table")
    if edit.options and servers.get(SERVER_NAME) == SERVER:
        text = remove(edit, text)
    elif SERVER_NAME in servers:
        return text
    blank_line = "\n" if text else ""
    appended = line_endings.append(text, blank_line + _our_table(edit))
    try:
        tomllib.loads(appended)
    except tomllib.TOMLDecodeError:  # An inline table cannot be continued further down.
        document: Any = tomlkit.parse(text)
        document[edit.table][SERVER_NAME] = _server(edit)
        return tomlkit.dumps(document)
    return appended


def remove(edit: TomlServerEdit, text: str) -> str:
    """Return a text without our server, unless the user has changed it."""
    present = at(tomllib.loads(text), edit.table, SERVER_NAME)
    if present == SERVER:
        edit = edit._replace(options={})
    elif present != _server(edit):
        return text
    # The table is cut out as text where it can be, since tomlkit would take the comments that follow along with it.
    table = r"\r?\n".join(re.escape(line) for line in _our_table(edit).split("\n"))
    without_table, count = re.subn(rf"(?m)^(\r?\n)?{table}", "", text)
    if count:
        return without_table
    document: Any = tomlkit.parse(text)
    del document[edit.table][SERVER_NAME]
    return tomlkit.dumps(document)


def _our_table(edit: TomlServerEdit) -> str:
    return tomlkit.dumps({edit.table: {SERVER_NAME: _server(edit)}})


def _server(edit: TomlServerEdit) -> dict[str, object]:
    return {**SERVER, **edit.options}
