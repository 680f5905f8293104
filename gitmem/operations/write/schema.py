"""The values of properties, and the team's optional schema for them."""

from __future__ import annotations

import json
import math
from typing import Any, NamedTuple

from gitmem.errors import InvalidInputError
from gitmem.model.records import Value
from gitmem.operations.settings import TEAM_FILE, Settings

_TYPES: dict[str, tuple[type, ...]] = {"string": (str,), "number": (int, float), "boolean": (bool,), "list": (list,)}


class Rule(NamedTuple):
    type: str
    values: list[Any] | None = None  # Those allowed; for a list, those of its items.


def parse(typed: str, kind: str | None = None) -> Value:
    """A value as it is typed. With no declared type, only what JSON would print back unchanged is a number,
    so that the version 1.10 stays as it is."""
    text = typed.strip()
    try:
        value = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        value = text
    if isinstance(value, dict) or value is None or (kind == "string" and not isinstance(value, str)):
        return text
    if type(value) in (int, float) and kind is None and json.dumps(value) != text:
        return text
    bracketed = value is text and text.startswith("[") and text.endswith("]") and kind != "string"
    if bracketed or (kind == "list" and not isinstance(value, list)):
        return [item.strip() for item in (text[1:-1] if bracketed else text).split(",") if item.strip()]
    result: Value = value
    return result


def _is_plain(value: object) -> bool:
    return isinstance(value, str | bool | int) or (isinstance(value, float) and math.isfinite(value))


class Schema:
    """`[properties]` in .gitmem.toml. Once it declares any key, it must declare all that are set."""

    def __init__(self, settings: Settings) -> None:
        declared = settings.team.get("properties", {})
        if not isinstance(declared, dict):
            raise _malformed("properties")
        self._rules = {key: _rule(key, entry) for key, entry in declared.items()}

    def parse(self, key: str, typed: str) -> Value:
        return parse(typed, self._rules[key].type if key in self._rules else None)

    def check(self, key: str, value: Value) -> None:
        items = value if isinstance(value, list) else [value]
        if not all(map(_is_plain, items)):
            raise InvalidInputError(f"{key} must be a string, a number, true or false, or a flat list of those")
        if self._rules and key not in self._rules:
            hint = f"Use one of: {', '.join(self._rules)}; or declare it there under [properties]"
            raise InvalidInputError(f"{TEAM_FILE} does not declare the property {key!r}", hint=hint)
        rule = self._rules.get(key)
        if rule and type(value) not in _TYPES[rule.type]:
            raise InvalidInputError(f"{key} must be a {rule.type}, not {value!r}", hint=f"{TEAM_FILE} says so")
        if rule and rule.values and (wrong := [item for item in items if item not in rule.values]):
            raise InvalidInputError(
                f"{key} cannot be {wrong[0]!r}", hint=f"Use one of: {', '.join(map(str, rule.values))}"
            )


def _rule(key: str, entry: object) -> Rule:
    fields: dict[str, Any] = entry if isinstance(entry, dict) else {"type": entry}
    rule = Rule(fields.get("type", "string"), fields.get("values"))
    known = fields.keys() <= {"type", "values", "description"}
    if (
        not known
        or not isinstance(rule.type, str)
        or rule.type not in _TYPES
        or not isinstance(rule.values, list | None)
    ):
        raise _malformed(f"properties.{key}")
    return rule


def _malformed(name: str) -> InvalidInputError:
    return InvalidInputError(
        f"{name} in {TEAM_FILE} is not understood",
        hint='Under [properties], write owner = "string", or tier = { type = "number", values = [1, 2] }. '
        f"The types are: {', '.join(_TYPES)}",
    )
