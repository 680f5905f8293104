"""Which parentheses change nothing. Words are compared flat, so this goes by precedence and not by the tree's shape."""

from __future__ import annotations

from tree_sitter import Node

from gitmem.code.syntax import operands, text

_PRECEDENCE = {  # A higher level binds more tightly.
    "||": 0,
    "&&": 1,
    "|": 2,
    "^": 3,
    "&": 4,
    **dict.fromkeys(("==", "!="), 5),
    **dict.fromkeys(("<", ">", "<=", ">="), 6),
    **dict.fromkeys(("<<", ">>", ">>>"), 7),
    **dict.fromkeys(("+", "-"), 8),
    **dict.fromkeys(("*", "/", "%"), 9),
}
_TAKES_WHOLE_VALUE = (
    "return_statement", "init_declarator", "variable_declarator", "assignment_expression", "condition_clause",
    "parenthesized_expression", "arrow_expression_clause",
)  # fmt: skip
_CONDITIONAL = ("conditional_expression", "ternary_expression")
_PRIMARY = ("identifier", "method_invocation", "field_access", "array_access")
_ARGUMENT = ("argument_list", "argument")


def is_redundant(node: Node, *, macros: bool) -> bool:
    """Return whether a parenthesized expression means the same without its parentheses.

    With `macros`, a name may stand for any words, and a call may quote or split its arguments.
    """
    outer = node.parent
    if outer is None or outer.has_error or len(operands(node)) != 1:
        return False
    (inner,) = operands(node)
    if inner.type in ("comma_expression", "compound_statement"):
        return False
    if outer.type in _TAKES_WHOLE_VALUE:
        return node.next_sibling is None or node.next_sibling.type in (";", ")")
    if not macros and (outer.type in _ARGUMENT or inner.type == "string_literal"):
        return True
    outer_level, inner_level = _precedence(outer), _precedence(inner)
    if outer.type in _CONDITIONAL:
        return inner_level is not None
    if outer_level is None:
        return False
    if inner_level is None:
        return not macros and (inner.type in _PRIMARY or inner.type.endswith("_literal"))
    is_left_operand = node.start_byte == outer.start_byte
    if is_left_operand:
        return inner_level >= outer_level
    return inner_level > outer_level and not (macros and _may_be_cast(outer))


def _may_be_cast(binary: Node) -> bool:
    """Return whether an operation is like `(T) -(a * b)`, which parses as a subtraction even where T is a type."""
    before, operator = binary.children[:2]
    while last_operand := before.child_by_field_name("right") or before.child_by_field_name("argument"):
        before = last_operand
    if before.type != "parenthesized_expression" or text(operator) not in b"+-*&":
        return False
    return operands(before)[0].type == "identifier"


def _precedence(node: Node) -> int | None:
    """Return the level of a binary operation, or None for any other node."""
    if node.type != "binary_expression":
        return None
    operator = node.child_by_field_name("operator")
    return _PRECEDENCE.get(operator.type) if operator else None
