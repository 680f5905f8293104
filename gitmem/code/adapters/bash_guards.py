"""The Bash code that decides whether a statement runs: `&&`, `||`, `if`, `case` and loops."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import takewhile

from tree_sitter import Node

from gitmem.code.syntax import Part, group, text

_PLAIN_PATTERN = rb"""(["']?)[\w./:=-]+\1"""  # It matches one word only.
_FALLS_THROUGH = (";&", ";;&")


def guards_of(node: Node) -> list[Part]:
    """Return all that guards a node, from the innermost outward. The statements beside it are left out."""
    parts: list[Part] = []
    while parent := node.parent:
        find = _GUARDS.get(parent.type)
        guard = list(find(parent, node)) if find else []
        if guard:
            parts += group(parent.type, guard)
        node = parent
    return parts


def _before(parent: Node, child: Node) -> Iterator[Node]:
    """Yield the children before one: the left side of `&&`, or the head of a loop."""
    return takewhile(lambda other: other != child, parent.children)


def _input(parent: Node, child: Node) -> Iterator[Node]:
    """Yield what a loop reads, as in `done <file`."""
    if child.type == "while_statement":
        yield from (other for other in parent.children if text(other).startswith(b"<"))


def _conditions(parent: Node, child: Node) -> Iterator[Node]:
    """Yield the conditions of an `if` or an `elif` that are tested on the way to a child, and the branch it is in."""
    in_condition = True
    for other in _before(parent, child):
        if in_condition:
            yield other
            in_condition = other.type != "then"
        elif other.type == "elif_clause":
            yield from takewhile(lambda part: part.type != "then", other.children)
    if child.type in ("elif_clause", "else_clause"):
        yield child.children[0]


def _patterns(item: Node) -> list[Node]:
    return item.children_by_field_name("value")


def _choice(parent: Node, item: Node) -> Iterator[Node]:
    """Yield the word of a `case`, the patterns of one item, and those of the earlier items that bear on it."""
    if item.type != "case_item":
        return
    for other in _before(parent, item):
        if other.type != "case_item":
            yield other
        elif (ending := [end for end in other.children if end.type in _FALLS_THROUGH]) or _may_overlap(other, item):
            yield from (*_patterns(other), *ending)
    yield parent.children[-1]  # `esac` parts the earlier patterns from its own.
    yield from _patterns(item)


def _may_overlap(one: Node, other: Node) -> bool:
    """Return whether some word could match two items of a `case`."""
    patterns = [text(pattern) for pattern in (*_patterns(one), *_patterns(other))]
    words = {pattern.strip(b"\"'") for pattern in patterns if re.fullmatch(_PLAIN_PATTERN, pattern)}
    return len(words) < len(patterns)


_GUARDS: dict[str, Callable[[Node, Node], Iterator[Node]]] = {
    **dict.fromkeys(("list", "pipeline", "negated_command"), _before),
    **dict.fromkeys(("while_statement", "for_statement", "c_style_for_statement"), _before),
    **dict.fromkeys(("if_statement", "elif_clause"), _conditions),
    "case_statement": _choice,
    "redirected_statement": _input,
}
