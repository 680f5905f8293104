"""Rules for optional punctuation, for grammars whose idea of precedence cannot be trusted everywhere."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from tree_sitter import Node

from gitmem.code.syntax import Part, Rule, children, group, keep, text

_ORDINARY = {b"+", b"-", b"*", b"/", b"%", b"==", b"!=", b"===", b"!==", b"<", b">", b"<=", b">=", b"&&", b"||"}


def code(node: Node) -> list[Node]:
    """The children without comments. Other extras, such as the body of a heredoc, stay."""
    return [child for child in node.children if not child.type.endswith("comment")]


def parentheses(slots: Collection[str], binary: str = "") -> Rule:
    """A rule that drops parentheses around all that one of the `slots` holds, and between ordinary operators."""

    def ordinary(node: Node) -> bool:
        operator = node.child_by_field_name("operator") if node.type == binary else None
        return operator is not None and text(operator) in _ORDINARY

    def rule(node: Node) -> Sequence[Part]:
        inner, parent = code(node)[1:-1], node.parent
        if len(inner) != 1 or parent is None or node.has_error:
            return separated(node)
        return inner if parent.type in slots or (ordinary(parent) and ordinary(inner[0])) else keep(node)

    return rule


def separated(node: Node) -> Sequence[Part]:
    """Leaves out a trailing comma, and the semicolons that a grammar has no node for."""
    if node.has_error:
        return keep(node)
    parts: list[Part] = []
    for part in children(node):
        if isinstance(part, bytes):
            parts += [part] if part.strip(b"; \t\n") else []
        elif not part.type.endswith("comment"):
            if part.type in (")", "]", "}", ">", ";", "->") and parts and _is_comma(parts[-1]):
                parts.pop()
            parts.append(part)
    return group(node.type, parts)


def _is_comma(part: Part) -> bool:
    return isinstance(part, Node) and part.type == ","
