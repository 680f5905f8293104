"""Taking a tool's arguments as models really send them, and saying what to send where that cannot be done."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from gitmem import InvalidInputError
from gitmem.util.text import is_blank

Schema = Mapping[str, Any]

_PLACES = ("on", "paths", "anchor", "id")  # Where tools take code, for a model that has sent `path` or `symbol`.
_NAMES_FOR_CODE = ("path", "paths", "file", "files", "file_path", "symbol", "lines", "anchor", "anchors")


def tidy(tool: str, given: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    """Return arguments in the shapes that a tool's schema asks for. A null is the same as no argument."""
    parameters = schema["properties"]
    arguments = {name: value for name, value in given.items() if value is not None}
    unknown = [name for name in arguments if name not in parameters]
    if unknown:
        hint = f"It takes: {', '.join(parameters)}"
        place = next((name for name in _PLACES if name in parameters), None)
        if place and not set(unknown).isdisjoint(_NAMES_FOR_CODE):
            hint += f". Name code in `{place}`, as FILE, FILE::SYMBOL or FILE:FIRST-LAST"
        raise InvalidInputError(f"`{tool}` has no argument {', '.join(map(repr, unknown))}", hint=hint)

    required = schema.get("required", ())
    for name in (*required, *arguments.keys() & {"text"}):
        if is_blank(str(arguments.get(name, ""))):
            raise InvalidInputError(f"`{name}` is missing or empty", hint=_what_to_send(name, schema))
    shaped = {name: _shaped(value, parameters[name]) for name, value in arguments.items()}
    # Some models fill in every argument. An empty `why` stays, since that takes a memory's reason away.
    return {name: value for name, value in shaped.items() if value != "" or name == "why"}


def _shaped(value: Any, parameter: Schema) -> Any:
    if isinstance(value, str) and any("enum" in one for one in parameter.get("anyOf", ())):
        return value.strip().lower()
    if parameter.get("type") == "string" and type(value) is int:  # An id may happen to be all digits.
        return str(value)
    if parameter.get("type") != "array":
        return value
    if isinstance(value, str):
        with contextlib.suppress(ValueError, RecursionError):  # A list, written as a string. `[lang]/page.tsx` is none.
            if isinstance(json.loads(value), list | None):
                return _shaped(json.loads(value) or [], parameter)
        value = [value]
    return [item for item in value if item not in (None, "")] if isinstance(value, list) else value


def explain(error: ValidationError, schema: Schema) -> InvalidInputError:
    """Return an error about the first argument that has a wrong type or value."""
    problem = error.errors()[0]
    name = str(problem["loc"][0])
    return InvalidInputError(f"`{name}` is not valid: {problem['msg']}", hint=_what_to_send(name, schema))


def _what_to_send(name: str, schema: Schema) -> str:
    return f"Send in `{name}`: {schema['properties'][name].get('description', 'a value')}"
