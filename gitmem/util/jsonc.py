"""Editing JSON as text, so that comments, trailing commas, order and layout survive."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Route = Sequence[str | int]

_GAP = re.compile(r"(?:\s+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_MAX_DEPTH = 100


@dataclass
class _Node:
    start: int
    value: Any
    end: int = 0
    lead: int = 0  # Where its key starts, or its value if it has no key.
    comma: int | None = None
    key: str | int = ""
    children: list[_Node] = field(default_factory=list)


def _skip(text: str, at: int) -> int:
    return gap.end() if (gap := _GAP.match(text, at)) else at


def _node(text: str, start: int, depth: int) -> _Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        value, end = json.JSONDecoder().raw_decode(text, start)
        return _Node(start, value, end)
    if depth > _MAX_DEPTH:
        raise json.JSONDecodeError("Nested too deeply", text, start)
    children: list[_Node] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if children and children[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        lead = at
        key: str | int = len(children)
        if closer == "}":
            name = _node(text, at, depth + 1)
            key, at = name.value, _skip(text, name.end)
            if not isinstance(key, str) or not text.startswith(":", at):
                raise json.JSONDecodeError("Expecting a quoted name and ':'", text, lead)
            at = _skip(text, at + 1)
        children.append(child := _node(text, at, depth + 1))
        child.lead, child.key, at = lead, key, _skip(text, child.end)
        if text.startswith(",", at):
            child.comma, at = at, _skip(text, at + 1)
    value = {child.key: child.value for child in children}
    return _Node(start, value if closer == "}" else [*value.values()], at + 1, children=children)


def _find(text: str, route: Route) -> _Node:
    node = _node(text, _skip(text, 0), 0)
    if (rest := _skip(text, node.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, rest)
    for key in route:
        node = _child(node, key)
    return node


def _child(node: _Node, key: str | int) -> _Node:
    """Of a repeated key, the last counts."""
    return next(child for child in reversed(node.children) if child.key == key)


def loads(text: str) -> Any:
    return _find(text, ()).value


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text)


def is_hollow(text: str, route: Route) -> bool:
    """Whether a container holds nothing, not even a comment."""
    node = _find(text, route)
    return not text[node.start + 1 : node.end - 1].strip()


def _margin(text: str, at: int) -> str:
    line = text[max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _breaks(text: str) -> bool:
    return "\n" in text or "\r" in text


def insert(text: str, route: Route, key: str | None, value: object, newline: str) -> str:
    """Add a last member to the object at `route`, or without a key, a last item to the list."""
    root, node = _find(text, ()), _find(text, route)
    label = "" if key is None else f"{json.dumps(key)}: "
    last = node.children[-1] if node.children else None
    sample = node if last else root
    if sample.children and not _breaks(text[sample.start : sample.children[-1].lead]):
        at = last.end if last else node.start + 1
        return f"{text[:at]}{', ' if last else ''}{label}{json.dumps(value)}{text[at:]}"
    step = (_margin(text, root.children[-1].lead) if root.children else "") or "  "
    outer = _margin(text, node.start)
    margin = _margin(text, last.lead) if last else outer + step
    member = f"\n{label}{json.dumps(value, indent=step)}".replace("\n", newline + margin)
    at = len(text[: node.end - 1].rstrip())  # After any comment, which belongs to what precedes it.
    if last is None:
        return text[:at] + member + ("" if _breaks(text[at : node.end]) else newline + outer) + text[at:]
    if last.comma is not None:
        return f"{text[:at]}{member},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{member}{text[at:]}"


def delete(text: str, route: Route) -> str:
    parent = _find(text, route[:-1])
    node = _child(parent, route[-1])
    before, after = text[: node.lead], text[node.end :]
    if node.comma is not None:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    elif len(parent.children) > 1 and (comma := parent.children[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    # The line break before it may be what ends a comment.
    if not _breaks(before[len(before.rstrip()) :]) or after.lstrip(" \t").startswith(("\r", "\n")):
        before = before.rstrip()
    return before + after


# A string is matched first and kept, since it may hold what looks like a comment or a trailing comma.
# So is a string or a comment that never ends, which would else be searched again from each mark inside it.
_NOT_PLAIN_JSON = (
    r'(?P<string>"(?:[^"\\\n]|\\.)*+"?)'
    r"|//.*|/\*(?s:.*?)\*/"
    r"|(?P<unclosed>/\*(?s:.*))"
    rf"|,(?=(?s:{_GAP.pattern})[\]}}])"
)


def to_plain_json(text: str) -> str:
    """Return text without comments and trailing commas, with everything else on the line that it was on.

    This is for what `loads` cannot read: several values in a row, or lines of which some may be broken.
    """

    def kept(match: re.Match[str]) -> str:
        return match["string"] or match["unclosed"] or "\n" * match[0].count("\n")

    return re.sub(_NOT_PLAIN_JSON, kept, text)
