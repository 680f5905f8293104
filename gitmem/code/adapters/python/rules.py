"""How the syntax of Python is normalised."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from gitmem.code.adapters.python import values
from gitmem.code.adapters.python.symbols import SCOPES, assigned_names
from gitmem.code.syntax import (
    Part,
    Rule,
    children,
    drop,
    group,
    has_child,
    keep,
    operands,
    parent_type,
    text,
    unwrap,
    verbatim,
    without,
)


def _comment(node: Node) -> Sequence[Part]:
    """Only a shebang counts."""
    if node.start_byte == 0 and text(node).startswith(b"#!"):
        return [text(node).rstrip()]
    return ()


def _body(node: Node) -> Sequence[Part]:
    """A body is its statements without docstrings: the one that opens a scope, and those that follow its attributes."""
    owner = parent_type(node) or "module"
    if owner not in (*SCOPES, "module"):
        return keep(node)
    kept: list[Part] = []
    docstring_may_follow = True
    for part in children(node):
        if isinstance(part, Node) and part.is_named and not part.is_extra:
            is_docstring = docstring_may_follow and values.is_plain_string(part)
            docstring_may_follow = owner != "function_definition" and any(assigned_names(part))
            if is_docstring:
                continue
        kept.append(part)
    return group(node.type, kept)


def _item_or_tuple(node: Node, items: Sequence[Node]) -> Sequence[Part]:
    """Return some children of a node as a tuple. One item stands for itself, unless it has a comma."""
    if node.has_error:
        return keep(node)
    if len(items) == 1 and not has_child(node, ","):
        return items
    return group("tuple", items)


def _tuple(node: Node) -> Sequence[Part]:
    return _item_or_tuple(node, operands(node))


def _expression_statement(node: Node) -> Sequence[Part]:
    """The grammar has no node for the tuple in the statement `a, b`."""
    return group(node.type, _tuple(node))


def _parentheses(node: Node) -> Sequence[Part]:
    """The grammar reads `a := b if c else d` as if `a := b` were in parentheses, so there they must count."""
    if has_child(node, "named_expression") and parent_type(node) == "conditional_expression":
        return keep(node)
    return unwrap(node)


def _subscript(node: Node) -> Sequence[Part]:
    """Annotations parse as types, but as expressions inside parentheses, so both must read alike."""
    if node.has_error:
        return keep(node)
    value, *items = operands(node)
    brackets = node
    if node.type == "generic_type":
        brackets = items[0]
        items = operands(brackets)
    return [value, b"[", *_item_or_tuple(brackets, items), b"]"]


def _binary(node: Node) -> Sequence[Part]:
    """`A | B | C` is one flat list, since the grammar nests it one way as a type and another as an expression."""
    if node.has_error or not _is_union(node):
        return keep(node)
    members: list[Node] = []
    waiting = [node]
    while waiting:
        member = waiting.pop()
        is_wrapper = member.type == "type" or (member.type == "parenthesized_expression" and not members)
        if is_wrapper or _is_union(member):
            waiting += reversed(operands(member))
        else:
            members.append(member)
    return group("|", members)


def _is_union(node: Node) -> bool:
    return node.type in ("union_type", "binary_operator") and has_child(node, "|")


def _call_or_class(node: Node) -> Sequence[Part]:
    """Arguments go without their parentheses. A class's bases read as arguments, so `class A():` is `class A:`."""
    if node.has_error:
        return keep(node)
    parts: list[Part] = []
    for child in node.children:
        if child.type == "argument_list":
            parts += operands(child)
        else:
            parts.append(child)
    return group(node.type, parts)


def _with_items(node: Node) -> Sequence[Part]:
    """`with (a, b):` is `with a, b:`."""
    if node.has_error:
        return keep(node)
    items: list[Node] = []
    for item in operands(node):
        items += operands(item)
    if len(items) == 1 and items[0].type == "tuple":
        return operands(items[0])
    return items


def _delete(node: Node) -> Sequence[Part]:
    """`del (a, b)` is `del a, b`."""
    keyword, targets = node.children[0], operands(node)
    if len(targets) == 1 and targets[0].type in ("expression_list", "tuple") and not node.has_error:
        targets = operands(targets[0])
    return group(node.type, [keyword, *targets])


def _else(node: Node) -> Sequence[Part]:
    """An `else` that holds only an `if` is an `elif`."""
    if node.has_error:
        return keep(node)
    statements = operands(operands(node)[-1])
    if len(statements) != 1 or statements[0].type != "if_statement" or parent_type(node) != "if_statement":
        return keep(node)
    condition, consequence, *alternatives = operands(statements[0])
    return [*group("elif_clause", [b"elif", condition, b":", consequence]), *alternatives]


def _match_or_case(node: Node) -> Sequence[Part]:
    """Here a comma alone makes a tuple."""
    parts = children(node)
    if has_child(node, ","):
        parts.append(b",")
    return group(node.type, parts)


RULES: dict[str, Rule] = {
    "ERROR": verbatim,
    "comment": _comment,
    **dict.fromkeys((",", ";", "line_continuation"), drop),
    # Literals.
    **dict.fromkeys(values.STRINGS, values.string),
    "interpolation": values.interpolation,
    "format_specifier": verbatim,
    **dict.fromkeys(("integer", "float"), values.number),
    # Expressions, types and patterns.
    "parenthesized_expression": _parentheses,
    "type": unwrap,
    **dict.fromkeys(("tuple", "expression_list", "pattern_list", "tuple_pattern", "tuple_expression"), _tuple),
    **dict.fromkeys(("subscript", "generic_type"), _subscript),
    **dict.fromkeys(("attribute", "member_type", "case_pattern"), children),
    **dict.fromkeys(("binary_operator", "union_type"), _binary),
    **dict.fromkeys(("call", "class_definition"), _call_or_class),
    # Statements.
    **dict.fromkeys(("module", "block"), _body),
    "expression_statement": _expression_statement,
    "with_clause": _with_items,
    "else_clause": _else,
    "delete_statement": _delete,
    **dict.fromkeys(("import_from_statement", "future_import_statement"), without("(", ")")),
    **dict.fromkeys(("match_statement", "case_clause"), _match_or_case),
}
