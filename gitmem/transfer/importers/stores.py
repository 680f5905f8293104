"""Memory kept as JSON: our export, lines for `add --jsonl`, Mem0, LangMem and the MCP memory server."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from gitmem.errors import InvalidInputError
from gitmem.model.drafts import Draft
from gitmem.operations.write import jsonl
from gitmem.results.transfer import Report
from gitmem.transfer import exporting
from gitmem.transfer.importers.wording import kind_of, prose
from gitmem.transfer.importing import Line, Rule
from gitmem.util.text import timestamp

_WRAPPERS = ("results", "memories", "items", "entities", "relations")
# A string is matched first and kept, since it may hold what looks like a comment or a trailing comma.
# So is a string or a comment that never ends, which would else be searched again from each mark inside it.
_LOOSE = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//.*|/\*(?s:.*?)\*/|(/\*(?s:.*))|^(?:#|```).*|\ufeff|,(?=\s*[\]}])', re.M)


def is_json(name: str, text: str) -> bool:
    opening = re.match(r'(?:\s|//.*\n)*+(?:\{\s*"|\[\s*\{)', text)
    return name.lower().endswith((".json", ".jsonl", ".ndjson", ".jsonc")) or bool(opening)


def read(name: str, text: str, report: Report, warn: Callable[[str], None]) -> Iterator[Rule | Line]:
    warn_once = cache(warn)
    for line, item in _items(name, text, report):
        with report.skipping(name, line):
            if not isinstance(item, dict):
                raise InvalidInputError("it is not a JSON object")
            if exporting.MARK in item:
                yield Line(name, line, item)
            elif "text" in item:
                yield Rule(name, line, _draft(item, warn_once), private=item.get("private") is True)
            else:
                yield from (_rule(name, line, said, item) for said in _statements(item))


def _items(name: str, text: str, report: Report) -> Iterator[tuple[int, Any]]:
    """Each value with the line on which it, or the list around it, begins."""
    text = _LOOSE.sub(lambda match: match[1] or match[2] or "\n" * match[0].count("\n"), text)
    by_line = bool(re.search(r"(?m)^\{.*\}[ \t]*$", text)) and not text.lstrip().startswith(("[", "{\n"))
    for number, chunk in enumerate(text.split("\n") if by_line else [text], 1):
        position, line, values = 0, number, []
        try:
            while start := re.compile(r"\S").search(chunk, position):
                value, end = json.JSONDecoder().raw_decode(chunk, start.start())
                values.append((line + chunk.count("\n", position, start.start()), value))
                position, line = end, line + chunk.count("\n", position, end)
        except (ValueError, RecursionError) as error:
            cause = f"not valid JSON ({getattr(error, 'msg', 'too large')})"
            if not by_line:
                where = f"{name}, line {getattr(error, 'lineno', 1)}"
                raise InvalidInputError(f"{where}: {cause}", hint="Check that the file is complete") from None
            with report.skipping(name, number):
                raise InvalidInputError(f"it is cut off or {cause}") from None
        yield from ((line, item) for line, value in values for item in _unwrapped(value))


def _unwrapped(value: Any) -> list[Any]:
    lists = [value[key] for key in _WRAPPERS if isinstance(value.get(key), list)] if isinstance(value, dict) else []
    return [item for found in lists for item in found] if lists else value if isinstance(value, list) else [value]


def _draft(item: dict[str, Any], warn: Callable[[str], None]) -> Draft:
    try:
        (draft,) = jsonl.drafts(json.dumps({key: value for key, value in item.items() if key != "private"}), warn)
    except InvalidInputError as error:
        raise InvalidInputError(error.message.removeprefix("Line 1: ")) from None
    return draft._replace(on=_rooted(draft.on), about=_rooted(draft.about))


def _rooted(paths: Sequence[str] | None) -> list[str] | None:
    """An outbox names paths from the root, whichever folder it is imported in."""
    return None if paths is None else [path if path.startswith(("/", ":/")) else f":/{path}" for path in paths]


def _statements(item: dict[str, Any]) -> list[str]:
    match item:
        case {"memory": str(text)}:
            return [text]
        case {"name": str(name), "observations": list(seen)}:
            texts = [text for text in seen if isinstance(text, str)]
            return [text if text.lower().startswith(name.lower()) else f"{name}: {text}" for text in texts]
        case {"from": str(source), "to": str(target), "relationType": str(relation)}:
            return [f"{source} {relation.replace('_', ' ')} {target}"]
        case {"namespace": _, "value": value}:
            while isinstance(value, dict) and "content" in value and value.keys() <= {"content", "kind"}:
                value = value["content"]
            if isinstance(value, dict):  # A schema of the user's own.
                return ["; ".join(f"{key}: {part}" for key, part in value.items() if part not in (None, "", []))]
            if isinstance(value, str):
                return [value]
    raise InvalidInputError("it is not a memory of gitmem, Mem0, LangMem or the MCP memory server")


def _rule(name: str, line: int, text: str, item: dict[str, Any]) -> Rule:
    expires = _time(item.get("expiration_date"))
    lapsed = "it has expired" if expires and expires < timestamp() else None
    draft = Draft(text, kind_of(text), created=_time(item.get("created_at")))
    return Rule(name, line, draft, prose(text), lapsed=lapsed)


def _time(value: object) -> str | None:
    with contextlib.suppress(InvalidInputError):
        return timestamp(value) if value and isinstance(value, str) else None
    return None
