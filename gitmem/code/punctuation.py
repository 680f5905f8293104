"""Rules for optional punctuation, for grammars whose idea of precedence cannot be trusted everywhere."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from tree_sitter import Node

from gitmem.code.syntax import Part, Rule, children, group, is_node, keep, text

# Every grammar nests these operators rightly.
_ORDINARY = {b"+", b"-", b"*", b"/", b"%", b"==", b"!=", b"===", b"!==", b"<", b">", b"<=", b">=", b"&&", b"||"}
_LIST_ENDS = (")", "]", "}", ">", ";", "->")


def uncommented(node: Node) -> list[Node]:
    """Return the children without comments. Other extras, such as the body of a heredoc, stay."""
    return [child for child in node.children if not child.type.endswith("comment")]


def bracketed(node: Node) -> list[Node]:
    """Return the children between a node's opening and closing bracket, without comments."""
    return uncommented(node)[1:-1]


def is_empty_brackets(node: Node) -> bool:
    """Return whether a node is a pair of brackets with at most comments between them."""
    return len(uncommented(node)) == len("()") and not node.has_error


def parentheses(slots: Collection[str], binary: str = "") -> Rule:
    """Return a rule that drops parentheses around all that one of the `slots` holds, and between ordinary operators.

    `slots` are node types, such as an argument. `binary` is the type of the grammar's binary operations.
    """

    def is_ordinary(node: Node) -> bool:
        if node.type != binary:
            return False
        operator = node.child_by_field_name("operator")
        return operator is not None and text(operator) in _ORDINARY

    def rule(node: Node) -> Sequence[Part]:
        inner, parent = bracketed(node), node.parent
        if len(inner) != 1 or parent is None or node.has_error:
            return separated(node)
        if parent.type in slots or (is_ordinary(parent) and is_ordinary(inner[0])):
            return inner
        return keep(node)

    return rule


def separated(node: Node) -> Sequence[Part]:
    """The rule for lists: it leaves out a trailing comma, and the semicolons that a grammar has no node for."""
    if node.has_error:
        return keep(node)
    parts: list[Part] = []
    for part in children(node):
        if isinstance(part, bytes):
            if part.strip(b"; \t\n"):
                parts.append(part)
        elif not part.type.endswith("comment"):
            if part.type in _LIST_ENDS and parts and is_node(parts[-1], ","):
                parts.pop()
            parts.append(part)
    return group(node.type, parts)
