"""Looking into JSON whose shape is each client's own business. What is not as expected counts as absent."""

from __future__ import annotations

import json
from typing import Any

Row = dict[str, Any]


def parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def string(value: object, *keys: str) -> str:
    return found if isinstance(found := at(value, *keys), str) else ""


def first(value: object, *keys: str) -> str:
    """The string under whichever of these keys has one."""
    return next(filter(None, (string(value, key) for key in keys)), "")


def objects(value: object, *keys: str) -> list[Row]:
    found = at(value, *keys)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def texts(content: object) -> list[str]:
    """Of a string, or of a list of strings and text blocks. A model's thoughts are left out."""
    blocks = content if isinstance(content, list) else [content]
    return [text for block in blocks if not at(block, "thought") and (text := string(block) or string(block, "text"))]


def prose(content: object) -> str:
    return "\n".join(texts(content))
