"""Reading drafts from JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from gitmem.errors import InvalidInputError
from gitmem.model.drafts import Draft, Forbidden
from gitmem.util.text import timestamp
from gitmem.util.textfiles import decode

_STRING_KEYS = ("text", "kind", "why", "outcome", "created", "commit")
_LIST_KEYS = ("on", "about", "tags")
_GUARD_KEYS = (
    "forbid",
    "example",
    "forbid_command",
)  # Each is a string or a list. They are in the order of `Forbidden`.
_FLAG_KEYS = ("pinned", "inferred", "unconfirmed")
_KNOWN_KEYS = frozenset({*_STRING_KEYS, *_LIST_KEYS, *_GUARD_KEYS, *_FLAG_KEYS})
_UNKNOWN_KEYS_SHOWN = 10
_EXAMPLE = 'Write one object a line, as in {"text": "...", "on": ["src/pay.py::capture"]}'


def drafts(data: bytes | str, warn: Callable[[str], None]) -> list[Draft]:
    """Return a draft for each line that is not blank. Unknown keys earn a warning, and any other fault an error."""
    text = decode(data, "The input") if isinstance(data, bytes) else data
    found = []
    unknown_keys: set[str] = set()
    for number, raw_line in enumerate(text.split("\n"), 1):
        line = raw_line.strip().removeprefix("\ufeff")  # Files that were joined keep their byte order marks.
        if not line:
            continue
        try:
            fields = _read_fields(line)
        except InvalidInputError as error:
            raise InvalidInputError(f"Line {number}: {error.message}", hint=error.hint or _EXAMPLE) from None
        unknown_keys |= fields.keys() - _KNOWN_KEYS
        if fields.pop("inferred", False):  # The outbox lists what would be inferred, without its deciding lines.
            fields = {key: value for key, value in fields.items() if key not in ("on", "about")}
        patterns, examples, commands = (fields.pop(key, None) or None for key in _GUARD_KEYS)
        forbidden = Forbidden(patterns, examples, commands, fields.pop("unconfirmed", False))
        known = {key: value for key, value in fields.items() if key in _KNOWN_KEYS}
        found.append(Draft(**known, forbidden=forbidden, source=f"Line {number}"))
    if unknown_keys:
        warn(f"Ignored unknown keys: {', '.join(sorted(unknown_keys)[:_UNKNOWN_KEYS_SHOWN])}")
    return found


def _read_fields(line: str) -> dict[str, Any]:
    """Return a line's fields, checked. One that is null counts as left out."""
    try:
        parsed = json.loads(line, object_pairs_hook=_refuse_repeated_keys)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"not valid JSON ({getattr(error, 'msg', 'too large')})") from None
    if not isinstance(parsed, dict):
        raise InvalidInputError("not a JSON object")
    fields = {key: value for key, value in parsed.items() if value is not None}
    if "forbid-command" in fields:  # As the option is spelled.
        fields.setdefault("forbid_command", fields.pop("forbid-command"))
    fields |= {key: [fields[key]] for key in _GUARD_KEYS if isinstance(fields.get(key), str)}
    if "text" not in fields:
        raise InvalidInputError('"text" is missing')
    for key, value in fields.items():
        _check_field(key, value)
    if "created" in fields:
        fields["created"] = timestamp(fields["created"])
    return fields


def _check_field(key: str, value: object) -> None:
    if key in _STRING_KEYS and not isinstance(value, str):
        raise InvalidInputError(f'"{key}" must be a string')
    if key in (*_LIST_KEYS, *_GUARD_KEYS) and not (
        isinstance(value, list) and all(isinstance(item, str) for item in value)
    ):
        raise InvalidInputError(f'"{key}" must be a list of strings')
    if key in _FLAG_KEYS and not isinstance(value, bool):
        raise InvalidInputError(f'"{key}" must be true or false')
    if key == "private" and value is not False:  # Ignoring this key would publish the line.
        raise InvalidInputError(
            "it is marked private", hint="Add such lines apart, without that key and with --private"
        )


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise InvalidInputError("a key is given twice")
    return fields
