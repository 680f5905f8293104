"""Which parentheses change nothing. Words are compared flat, so this goes by precedence and not by the tree's shape."""

from __future__ import annotations

from tree_sitter import Node

from gitmem.code.syntax import operands, text

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >> >>>", "+ -", "* / %")
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_WHOLE_VALUE = (
    "return_statement", "init_declarator", "variable_declarator", "assignment_expression", "condition_clause",
    "parenthesized_expression", "arrow_expression_clause",
)  # fmt: skip
_CONDITIONAL = ("conditional_expression", "ternary_expression")
_PRIMARY = ("identifier", "method_invocation", "field_access", "array_access")
_ARGUMENT = ("argument_list", "argument")


def is_redundant(node: Node, *, macros: bool) -> bool:
    """With `macros`, a name may stand for any words, and a call may quote or split its arguments."""
    outer = node.parent
    if outer is None or outer.has_error or len(operands(node)) != 1:
        return False
    (inner,) = operands(node)
    if inner.type in ("comma_expression", "compound_statement"):
        return False
    if outer.type in _WHOLE_VALUE:
        return node.next_sibling is None or node.next_sibling.type in (";", ")")
    if not macros and (outer.type in _ARGUMENT or inner.type == "string_literal"):
        return True
    if outer.type in _CONDITIONAL:
        return _precedence(inner) is not None
    around, within = _precedence(outer), _precedence(inner)
    if around is None:
        return False
    if within is None:
        return not macros and (inner.type in _PRIMARY or inner.type.endswith("_literal"))
    if node.start_byte == outer.start_byte:
        return within >= around
    # `(T) -(a * b)` parses as a subtraction even where T is a type.
    before = outer.children[0]
    while (last := before.child_by_field_name("right") or before.child_by_field_name("argument")) is not None:
        before = last
    cast = macros and before.type == "parenthesized_expression" and text(outer.children[1]) in b"+-*&"
    return within > around and not (cast and operands(before)[0].type == "identifier")


def _precedence(node: Node) -> int | None:
    operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return _PRECEDENCE.get(operator.type) if operator else None
