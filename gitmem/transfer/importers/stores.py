"""Memory kept as JSON: our export, lines for `add --jsonl`, Mem0, LangMem and the MCP memory server."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from gitmem.errors import InvalidInputError
from gitmem.model.drafts import Draft
from gitmem.operations.write import jsonl
from gitmem.results.transfer import Report, Skipped
from gitmem.transfer import exporting
from gitmem.transfer.imported import ExportedLine, ImportedRule
from gitmem.transfer.importers.wording import kind_of, prose
from gitmem.util import jsonc
from gitmem.util.text import timestamp

_ENDINGS = (".json", ".jsonl", ".ndjson", ".jsonc")
_JSON_OPENING = r'(?:\s|//.*\n)*+(?:\{\s*"|\[\s*\{)'  # An object or a list of them, after any comments.
_LIST_KEYS = ("results", "memories", "items", "entities", "relations")  # Under which a store lists its memories.
# JSON that was copied from a chat keeps its headings and fences, and joined files keep their byte order marks.
_AROUND_JSON = re.compile(r"^(?:(?:#|```).*|\ufeff)", re.MULTILINE)
_VALUE_START = re.compile(r"[^\s\ufeff]")
_OBJECT_ON_ONE_LINE = r"(?m)^\{.*\}[ \t]*$"


def is_json(name: str, text: str) -> bool:
    """Return whether a file is JSON, going by its name or by how it begins."""
    return name.lower().endswith(_ENDINGS) or re.match(_JSON_OPENING, text) is not None


def read(name: str, text: str, report: Report, warn: Callable[[str], None]) -> Iterator[ImportedRule | ExportedLine]:
    """Yield the exported records and the rules in a file. An item that is neither is listed in the report."""
    warn_once = cache(warn)
    for line, value in _values_in_file(name, text, report):
        for item in _items_in(value):
            with report.skipping(name, line):
                yield from _read_item(name, line, item, warn_once)


def _values_in_file(name: str, text: str, report: Report) -> list[tuple[int, Any]]:
    """Return each outermost value with the line on which it begins.

    In JSON Lines, a broken line is listed in the report. Any other file is refused as a whole.
    """
    text = jsonc.to_plain_json(_AROUND_JSON.sub("", text))
    if not _is_json_lines(text):
        try:
            return _values(text, first_line=1)
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", 1)
            raise InvalidInputError(
                f"{name}, line {line}: {_describe(error)}", hint="Check that the file is complete"
            ) from None
    values = []
    for line, line_text in enumerate(text.split("\n"), 1):
        try:
            values += _values(line_text, first_line=line)
        except (ValueError, RecursionError) as error:
            report.skipped.append(Skipped(name, line, f"it is cut off or {_describe(error)}"))
    return values


def _is_json_lines(text: str) -> bool:
    return bool(re.search(_OBJECT_ON_ONE_LINE, text)) and not text.lstrip().startswith(("[", "{\n"))


def _values(text: str, first_line: int) -> list[tuple[int, Any]]:
    """Return the values that follow one another in a text, as `jq` writes them, each with its line."""
    decoder = json.JSONDecoder()
    values = []
    line = first_line
    previous_start = end = 0
    while found := _VALUE_START.search(text, end):
        start = found.start()
        line += text.count("\n", previous_start, start)
        value, end = decoder.raw_decode(text, start)
        values.append((line, value))
        previous_start = start
    return values


def _describe(error: Exception) -> str:
    cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large"
    return f"not valid JSON ({cause})"


def _items_in(value: Any) -> list[Any]:
    """Return the items of a list, or of the lists that a store wraps in an object, or else the value alone."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return [value]
    keys = [key for key in _LIST_KEYS if isinstance(value.get(key), list)]
    if not keys:
        return [value]
    items = []
    for key in keys:
        items += value[key]
    return items


def _read_item(name: str, line: int, item: Any, warn: Callable[[str], None]) -> list[ImportedRule | ExportedLine]:
    if not isinstance(item, dict):
        raise InvalidInputError("it is not a JSON object")
    if exporting.VERSION_KEY in item:
        return [ExportedLine(name, line, item)]
    if "text" in item:
        return [ImportedRule(name, line, _own_draft(item, warn), private=item.get("private") is True)]
    return [_foreign_rule(name, line, text, item) for text in _foreign_statements(item)]


def _own_draft(item: dict[str, Any], warn: Callable[[str], None]) -> Draft:
    """Return the draft in a line for `add --jsonl`. Unlike that command, an import takes private lines too."""
    fields = {key: value for key, value in item.items() if key != "private"}
    try:
        (draft,) = jsonl.drafts(json.dumps(fields), warn)
    except InvalidInputError as error:
        raise InvalidInputError(error.message.removeprefix("Line 1: ")) from None
    return draft._replace(on=_from_root(draft.on), about=_from_root(draft.about))


def _from_root(paths: Sequence[str] | None) -> list[str] | None:
    """Return paths with `:/` before them, since an outbox names them from the root wherever it is imported."""
    if paths is None:
        return None
    return [path if path.startswith(("/", ":/")) else f":/{path}" for path in paths]


def _foreign_statements(item: dict[str, Any]) -> list[str]:
    """Return what an item of another tool's store says."""
    match item:
        case {"memory": str(text)}:  # Mem0.
            return [text]
        case {"name": str(name), "observations": list(observations)}:  # An entity of the MCP memory server.
            return [_naming_entity(name, text) for text in observations if isinstance(text, str)]
        case {"from": str(source), "to": str(target), "relationType": str(relation)}:  # One of its relations.
            return [f"{source} {relation.replace('_', ' ')} {target}"]
        case {"namespace": _, "value": value}:  # LangMem.
            while isinstance(value, dict) and "content" in value and value.keys() <= {"content", "kind"}:
                value = value["content"]
            if isinstance(value, dict):  # A schema of the user's own.
                return ["; ".join(f"{key}: {part}" for key, part in value.items() if part not in (None, "", []))]
            if isinstance(value, str):
                return [value]
    raise InvalidInputError("it is not a memory of gitmem, Mem0, LangMem or the MCP memory server")


def _naming_entity(name: str, observation: str) -> str:
    if observation.lower().startswith(name.lower()):
        return observation
    return f"{name}: {observation}"


def _foreign_rule(name: str, line: int, text: str, item: dict[str, Any]) -> ImportedRule:
    expires = _time(item.get("expiration_date"))
    lapsed = "it has expired" if expires and expires < timestamp() else None
    draft = Draft(text, kind_of(text), created=_time(item.get("created_at")))
    return ImportedRule(name, line, draft, prose(text), lapsed=lapsed)


def _time(value: object) -> str | None:
    """Return a field as a timestamp, or None if it is not one."""
    if not value or not isinstance(value, str):
        return None
    try:
        return timestamp(value)
    except InvalidInputError:
        return None
