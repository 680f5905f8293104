"""Looking into JSON whose shape is each client's own business. What is not as expected counts as absent."""

import json
from typing import Any

Row = dict[str, Any]


def parsed(text: str) -> object:
    """Return the value that a text spells in JSON, or None if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def at(value: object, *keys: str) -> object:
    """Return what lies under these keys, each inside the one before, or None."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def string(value: object, *keys: str) -> str:
    """Return the string under these keys, each inside the one before, or an empty one."""
    found = at(value, *keys)
    return found if isinstance(found, str) else ""


def first_string(value: object, *alternatives: str) -> str:
    """Return the string under the first of these keys that has one, or an empty one."""
    for key in alternatives:
        found = string(value, key)
        if found:
            return found
    return ""


def objects(value: object, *keys: str) -> list[Row]:
    """Return the objects in the list under these keys, each inside the one before."""
    found = at(value, *keys)
    if not isinstance(found, list):
        return []
    return [item for item in found if isinstance(item, dict)]


def as_list(value: object) -> list[object]:
    """Return a list as it is, and anything else as a list of one."""
    return value if isinstance(value, list) else [value]


def texts(content: object) -> list[str]:
    """Return the texts in a string, or in a list of strings and text blocks. A model's thoughts are left out."""
    found = []
    for block in as_list(content):
        text = string(block) or string(block, "text")
        if text and not at(block, "thought"):
            found.append(text)
    return found


def prose(content: object) -> str:
    """Return what `texts` finds, as one text."""
    return "\n".join(texts(content))
