"""The values of properties, and the team's optional schema for them."""

from __future__ import annotations

import json
import math
from typing import Any, NamedTuple

from gitmem.errors import InvalidInputError
from gitmem.model.records import Value
from gitmem.operations.settings import TEAM_FILE, Settings

_TYPES: dict[str, tuple[type, ...]] = {"string": (str,), "number": (int, float), "boolean": (bool,), "list": (list,)}


class _Declaration(NamedTuple):
    """What the schema says of one key."""

    type: str
    values: list[Any] | None = None  # Those allowed. For a list, those allowed as its items.


def parse_value(typed: str, declared_type: str | None = None) -> Value:
    """Return a typed value as JSON reads it, or else as a list of words or a string."""
    text = typed.strip()
    try:
        value = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        is_bracketed = text.startswith("[") and text.endswith("]")
        if is_bracketed and declared_type != "string":
            return _items(text[1:-1])
        value = text

    if value is None or isinstance(value, dict):
        return text
    if declared_type == "string" and not isinstance(value, str):
        return text
    if declared_type == "list" and not isinstance(value, list):
        return _items(text)
    # With no declared type, only what JSON prints back unchanged is a number, so the version 1.10 stays as it is.
    if declared_type is None and type(value) in (int, float) and json.dumps(value) != text:
        return text
    result: Value = value
    return result


def _items(text: str) -> Value:
    return [item.strip() for item in text.split(",") if item.strip()]


def _is_scalar(value: object) -> bool:
    return isinstance(value, str | bool | int) or (isinstance(value, float) and math.isfinite(value))


class Schema:
    """`[properties]` in .gitmem.toml. Once it declares any key, it must declare all that are set."""

    def __init__(self, settings: Settings) -> None:
        table = settings.team.get("properties", {})
        if not isinstance(table, dict):
            raise _malformed("properties")
        self._declarations = {key: _read_declaration(key, entry) for key, entry in table.items()}

    def parse(self, key: str, typed: str) -> Value:
        """Return a typed value, read as the type that is declared for its key."""
        declared = self._declarations.get(key)
        return parse_value(typed, declared.type if declared else None)

    def check(self, key: str, value: Value) -> None:
        """Refuse a value that the schema does not allow."""
        items = value if isinstance(value, list) else [value]
        if not all(_is_scalar(item) for item in items):
            raise InvalidInputError(f"{key} must be a string, a number, true or false, or a flat list of those")
        if not self._declarations:
            return
        declared = self._declarations.get(key)
        if declared is None:
            hint = f"Use one of: {', '.join(self._declarations)}; or declare it there under [properties]"
            raise InvalidInputError(f"{TEAM_FILE} does not declare the property {key!r}", hint=hint)
        if type(value) not in _TYPES[declared.type]:
            raise InvalidInputError(f"{key} must be a {declared.type}, not {value!r}", hint=f"{TEAM_FILE} says so")
        for item in items:
            if declared.values and item not in declared.values:
                hint = f"Use one of: {', '.join(map(str, declared.values))}"
                raise InvalidInputError(f"{key} cannot be {item!r}", hint=hint)


def _read_declaration(key: str, entry: object) -> _Declaration:
    fields: dict[str, Any] = entry if isinstance(entry, dict) else {"type": entry}
    type_name, values = fields.get("type", "string"), fields.get("values")
    has_known_keys = fields.keys() <= {"type", "values", "description"}
    has_known_type = isinstance(type_name, str) and type_name in _TYPES
    if not (has_known_keys and has_known_type and isinstance(values, list | None)):
        raise _malformed(f"properties.{key}")
    return _Declaration(type_name, values)


def _malformed(name: str) -> InvalidInputError:
    return InvalidInputError(
        f"{name} in {TEAM_FILE} is not understood",
        hint='Under [properties], write owner = "string", or tier = { type = "number", values = [1, 2] }. '
        f"The types are: {', '.join(_TYPES)}",
    )
