"""Reading drafts from JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from gitmem.errors import InvalidInputError
from gitmem.model.drafts import Draft
from gitmem.util.text import timestamp
from gitmem.util.textfiles import decode

_TEXTS = ("text", "kind", "why", "outcome", "created")
_LISTS = ("on", "about", "tags")
_EXAMPLE = 'Write one object a line, as in {"text": "...", "on": ["src/pay.py::capture"]}'


def drafts(data: bytes | str, warn: Callable[[str], None]) -> list[Draft]:
    text = decode(data, "The input") if isinstance(data, bytes) else data
    found, unknown = [], set()
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.strip().removeprefix("\ufeff"):  # Joined files keep their byte order marks.
            try:
                fields = _fields(line)
                created = None if fields.get("created") is None else timestamp(fields["created"])
            except InvalidInputError as error:
                raise InvalidInputError(f"Line {number}: {error.message}", hint=error.hint or _EXAMPLE) from None
            given = {key: value for key, value in fields.items() if key in (*_TEXTS, *_LISTS, "pinned")}
            unknown |= fields.keys() - given.keys()
            found.append(Draft(**{**given, "created": created}, source=f"Line {number}"))
    if unknown:
        warn(f"Ignored unknown keys: {', '.join(sorted(unknown)[:10])}")
    return found


def _fields(line: str) -> dict[str, Any]:
    try:
        parsed = json.loads(line, object_pairs_hook=_unique)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"not valid JSON ({getattr(error, 'msg', 'too large')})") from None
    if not isinstance(parsed, dict):
        raise InvalidInputError("not a JSON object")
    fields = {key: value for key, value in parsed.items() if value is not None}
    if "text" not in fields:
        raise InvalidInputError('"text" is missing')
    for key, value in fields.items():
        if key in _TEXTS and not isinstance(value, str):
            raise InvalidInputError(f'"{key}" must be a string')
        if key in _LISTS and not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
            raise InvalidInputError(f'"{key}" must be a list of strings')
        if key == "private" and value is not False:
            raise InvalidInputError(
                "it is marked private", hint="Add such lines apart, without that key and with --private"
            )
        if key == "pinned" and not isinstance(value, bool):
            raise InvalidInputError('"pinned" must be true or false')
    return fields


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise InvalidInputError("a key is given twice")
    return fields
