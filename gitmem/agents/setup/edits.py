"""Making any kind of edit in the text of a settings file, and taking it out again.

A file that does not exist is an empty text. A text that cannot take the edit raises ValueError.
"""

from gitmem.agents.setup import json_edits, line_endings, toml_edits, yaml_edits
from gitmem.clients.settings import Edit, JsonEdit, OwnFile, TomlServerEdit, YamlItemEdit


def add(edit: Edit, text: str) -> str:
    """Return a text with the edit in it."""
    match edit:
        case JsonEdit():
            return json_edits.add(edit, text)
        case TomlServerEdit():
            return toml_edits.add(edit, text)
        case YamlItemEdit():
            return yaml_edits.add(edit, text)
        case OwnFile():
            if text and not _is_ours(edit, text):
                raise ValueError("it was not written by gitmem")
            return line_endings.like(edit.content, text)


def remove(edit: Edit, text: str) -> str:
    """Return a text without the edit."""
    match edit:
        case JsonEdit():
            return json_edits.remove(edit, text)
        case TomlServerEdit():
            return toml_edits.remove(edit, text)
        case YamlItemEdit():
            return yaml_edits.remove(edit, text)
        case OwnFile():
            return "" if _is_ours(edit, text) else text


def _is_ours(edit: OwnFile, text: str) -> bool:
    first_line, _, _ = edit.content.partition("\n")
    return text.startswith(first_line)
