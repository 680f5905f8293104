"""JSON with comments and trailing commas: reading it, and editing it as text so that they, order and layout survive.

A route leads from the top of a document to a value, as `("hooks", "Stop", 0)` does.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Route = Sequence[str | int]

CLOSERS = {"{": "}", "[": "]"}

_MAX_DEPTH = 100
_DEFAULT_INDENT = "  "


def _gap_pattern(line_ends: str) -> str:
    """Return a pattern for white space or one comment. A `//` comment runs up to one of the `line_ends`."""
    return rf"\s+|//[^{line_ends}]*|/\*.*?\*/"


_GAP = re.compile("(?:{})*+".format(_gap_pattern(r"\r\n")), re.DOTALL)
_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_WORD = r"[\w.+-]+"  # A number, or a name such as `true`.
_TOKEN = re.compile("(?P<gap>{})|{}|{}|.".format(_gap_pattern(r"\n"), _STRING, _WORD), re.DOTALL)

# A string is matched first and kept, since it may hold what looks like a comment or a trailing comma.
# So is a string or a comment that never ends, which would else be searched again from each mark inside it.
_NOT_PLAIN_JSON = (
    r'(?P<string>"(?:[^"\\\n]|\\.)*+"?)'
    r"|//.*|/\*(?s:.*?)\*/"
    r"|(?P<unclosed>/\*(?s:.*))"
    rf"|,(?=(?s:{_GAP.pattern})[\]}}])"
)


class Tokens:
    """A cursor over the strings, words and punctuation of a document, for readers that need lines and spellings.

    It skips comments, and raises ValueError for misplaced punctuation. As for git, only LF ends a line.
    """

    def __init__(self, text: str) -> None:
        self._rest = self._scan(text)
        self.ahead, self.line_ahead = next(self._rest, ("", 0))  # The next token, which is "" at the end.
        self.line_taken = 0  # The line of the token that was taken last.

    @staticmethod
    def _scan(text: str) -> Iterator[tuple[str, int]]:
        line = 1
        for match in _TOKEN.finditer(text):
            if match["gap"]:
                line += match[0].count("\n")
            else:
                yield match[0], line

    def take(self, expected: str = "") -> str:
        """Return the next token and move past it."""
        token = self.ahead
        if expected and token != expected:
            raise ValueError(token)
        self.line_taken = self.line_ahead
        self.ahead, self.line_ahead = next(self._rest, ("", 0))
        return token

    def members(self, opener: str) -> Iterator[int]:
        """Yield the index of each member of the container whose opener was just taken, for the caller to take it.

        The commas, of which one may trail, and the closing bracket are taken here.
        """
        closer = CLOSERS[opener]
        index = 0
        while self.ahead != closer:
            yield index
            index += 1
            if self.ahead != closer:
                self.take(",")
        self.take()


@dataclass
class _JsonNode:
    """A value, and its offsets in the text."""

    value: Any
    start: int
    end: int
    children: list[_JsonNode] = field(default_factory=list)
    # These are set for a member of an object or a list.
    key: str | int = ""
    member_start: int = 0  # Where its key starts, or its value if it has no key.
    comma: int | None = None  # Where the comma after it is.


def loads(text: str) -> Any:
    """Return the value of a document. Raise json.JSONDecodeError if it does not parse."""
    return _parse(text).value


def to_plain_json(text: str) -> str:
    """Return text without comments and trailing commas, with everything else on the line that it was on.

    This is for what `loads` cannot read: several values in a row, or lines of which some may be broken.
    """

    def kept(match: re.Match[str]) -> str:
        return match["string"] or match["unclosed"] or "\n" * match[0].count("\n")

    return re.sub(_NOT_PLAIN_JSON, kept, text)


def is_blank(text: str) -> bool:
    """Return whether a document has nothing but white space and comments."""
    return _skip_gap(text, 0) == len(text)


def is_empty(text: str, route: Route) -> bool:
    """Return whether the container at `route` holds nothing, not even a comment."""
    node = _follow(_parse(text), route)
    return not text[node.start + 1 : node.end - 1].strip()


def insert(text: str, route: Route, key: str | None, value: object, newline: str) -> str:
    """Return the text with a last member added to the object at `route`, or without a key, a last item to the list.

    The member is laid out like its neighbours, or in an empty container, like the members at the top of the document.
    """
    root = _parse(text)
    container = _follow(root, route)
    label = "" if key is None else f"{json.dumps(key)}: "
    example = container if container.children else root
    if example.children and not _has_line_break(text[example.start : example.children[-1].member_start]):
        return _insert_on_same_line(text, container, label + json.dumps(value))
    indent = _DEFAULT_INDENT
    if root.children:
        indent = _margin(text, root.children[-1].member_start) or _DEFAULT_INDENT
    return _insert_on_own_lines(text, container, label + json.dumps(value, indent=indent), indent, newline)


def replace(text: str, route: Route, value: object) -> str:
    """Return the text with another value at `route`, written on one line."""
    node = _follow(_parse(text), route)
    return text[: node.start] + json.dumps(value) + text[node.end :]


def delete(text: str, route: Route) -> str:
    """Return the text without the member at `route` and one comma next to it."""
    parent = _follow(_parse(text), route[:-1])
    node = _follow(parent, route[-1:])
    before, after = text[: node.member_start], text[node.end :]
    if node.comma is not None:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    elif len(parent.children) > 1:
        comma = parent.children[-2].comma
        if comma:
            before = before[:comma] + before[comma + 1 :]
    # The line break before the member may be what ends a comment, so it goes only if another follows.
    starts_line = _has_line_break(before[len(before.rstrip()) :])
    ends_line = after.lstrip(" \t").startswith(("\r", "\n"))
    if ends_line or not starts_line:
        before = before.rstrip()
    return before + after


def _insert_on_same_line(text: str, container: _JsonNode, member: str) -> str:
    if container.children:
        return _splice(text, container.children[-1].end, f", {member}")
    return _splice(text, container.start + 1, member)


def _insert_on_own_lines(text: str, container: _JsonNode, member: str, indent: str, newline: str) -> str:
    at = len(text[: container.end - 1].rstrip())  # After any comment, which belongs to what precedes it.
    if not container.children:
        outer_margin = _margin(text, container.start)
        lines = f"\n{member}".replace("\n", newline + outer_margin + indent)
        if not _has_line_break(text[at : container.end]):
            lines += newline + outer_margin
        return _splice(text, at, lines)
    last = container.children[-1]
    lines = f"\n{member}".replace("\n", newline + _margin(text, last.member_start))
    if last.comma is not None:
        return _splice(text, at, f"{lines},")
    return _splice(_splice(text, at, lines), last.end, ",")


def _splice(text: str, at: int, addition: str) -> str:
    return text[:at] + addition + text[at:]


def _margin(text: str, at: int) -> str:
    """Return the indentation of the line that an offset is on."""
    line_start = max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1
    line = text[line_start:at]
    return line.removesuffix(line.lstrip())


def _has_line_break(text: str) -> bool:
    return "\n" in text or "\r" in text


def _follow(node: _JsonNode, route: Route) -> _JsonNode:
    """Return the node that a route leads to. Of a repeated key, the last counts."""
    for key in route:
        node = next(child for child in reversed(node.children) if child.key == key)
    return node


def _skip_gap(text: str, at: int) -> int:
    """Return the first offset from `at` on that is neither white space nor in a comment."""
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _parse(text: str) -> _JsonNode:
    root = _parse_value(text, _skip_gap(text, 0), depth=0)
    rest = _skip_gap(text, root.end)
    if rest < len(text):
        raise json.JSONDecodeError("Extra data", text, rest)
    return root


def _parse_value(text: str, start: int, depth: int) -> _JsonNode:
    closer = CLOSERS.get(text[start : start + 1])
    if closer is None:
        scalar, end = json.JSONDecoder().raw_decode(text, start)
        return _JsonNode(scalar, start, end)
    if depth > _MAX_DEPTH:
        raise json.JSONDecodeError("Nested too deeply", text, start)
    is_object = closer == "}"
    children: list[_JsonNode] = []
    at = _skip_gap(text, start + 1)
    while not text.startswith(closer, at):
        if children and children[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        member_start = at
        key: str | int = len(children)
        if is_object:
            key, at = _parse_key(text, at, depth + 1)
        child = _parse_value(text, at, depth + 1)
        child.key, child.member_start = key, member_start
        children.append(child)
        at = _skip_gap(text, child.end)
        if text.startswith(",", at):
            child.comma = at
            at = _skip_gap(text, at + 1)
    by_key = {child.key: child.value for child in children}
    return _JsonNode(by_key if is_object else list(by_key.values()), start, at + 1, children)


def _parse_key(text: str, start: int, depth: int) -> tuple[str, int]:
    """Return the key of an object's member, and where its value starts."""
    key = _parse_value(text, start, depth)
    colon = _skip_gap(text, key.end)
    if not isinstance(key.value, str) or not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting a quoted name and ':'", text, start)
    return key.value, _skip_gap(text, colon + 1)
