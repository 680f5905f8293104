"""Which parentheses matter.

The grammars nest some operators wrongly: they read `a && b!.c` as `(a && b)!.c`, and `readonly A[] | B` as
`readonly (A[] | B)`. So expressions and types are compared as flat runs of tokens, and parentheses stay in the run
when the operators beside them bind more tightly than the loosest one inside. Neither depends on the nesting.
"""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from gitmem.code.syntax import Part, keep, operands

_SEQUENCE, _ASSIGNMENT, _ARROW_TYPE = 1, 2, 3
_BINARY = {
    operator: level
    for level, operators in enumerate(
        (
            "??",
            "||",
            "&&",
            "|",
            "^",
            "&",
            "== != === !==",
            "< > <= >= in instanceof",
            "<< >> >>>",
            "+ -",
            "* / %",
            "**",
        ),
        start=4,
    )
    for operator in operators.split()
}
_UNARY, _UPDATE, _OPTIONAL, _CALL, _ATOM = range(16, 21)
_ASSOCIATIVE = ("??", "||", "&&")

PARENTHESES = ("parenthesized_expression", "parenthesized_type")
POSTFIX = ("member_expression", "subscript_expression", "call_expression", "non_null_expression")
_CASTS = ("as_expression", "satisfies_expression")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "arrow_function", "yield_expression")
_PREFIX = ("unary_expression", "await_expression", "type_assertion", "index_type_query", "readonly_type")
_TAKE_SEQUENCES = ("expression_statement", "return_statement", "throw_statement", "for_statement")

_LEVELS = {
    "sequence_expression": _SEQUENCE,
    "union_type": _BINARY["|"],
    "intersection_type": _BINARY["&"],
    "update_expression": _UPDATE,
    "call_expression": _CALL,
    **dict.fromkeys((*_ASSIGNMENTS, "ternary_expression", "conditional_type"), _ASSIGNMENT),
    **dict.fromkeys(("function_type", "constructor_type"), _ARROW_TYPE),
    **dict.fromkeys(_CASTS, _BINARY["in"]),
    **dict.fromkeys((*_PREFIX, "infer_type"), _UNARY),
    **dict.fromkeys(("member_expression", "subscript_expression", "non_null_expression", "new_expression"), _ATOM),
    **dict.fromkeys(
        ("array_type", "optional_type", "lookup_type", "type_query", "literal_type", "instantiation_expression"), _ATOM
    ),
}
FLAT = (*_LEVELS, "binary_expression")


def _operator(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


def _level(node: Node) -> int:
    if node.type == "binary_expression":
        return _BINARY.get(_operator(node), _ATOM)
    if node.type == "infer_type" and len(operands(node)) > 1:
        return _ARROW_TYPE
    if node.type in POSTFIX and any(child.type in ("optional_chain", "?.") for child in node.children):
        return _OPTIONAL
    return _LEVELS[node.type]


def _loosest(node: Node) -> int:
    """The level of the loosest operator that no bracket encloses."""
    level, waiting = _ATOM, [node]
    while waiting:
        node = waiting.pop()
        if node.type in FLAT:
            level = min(level, _level(node))
            enclosing = node.type in (*POSTFIX, *_CASTS, "lookup_type")
            waiting += operands(node)[:1] if enclosing else operands(node)
        elif node.type in PARENTHESES and _inside(node).type in POSTFIX:
            waiting.append(_inside(node))  # These may be dropped themselves, as in `new ((a()).b)`.
    return level


def _inside(node: Node) -> Node:
    while node.type in PARENTHESES and operands(node):
        node = operands(node)[0]
    return node


def _neighbour(node: Node, side: str) -> tuple[Node, str] | None:
    """The operation that a node touches on one side, and the type of the token that it touches."""
    while (parent := node.parent) is not None and parent.type in FLAT:
        beside = getattr(node, side)
        while beside is not None and beside.is_extra:
            beside = getattr(beside, side)
        if beside is not None:
            return parent, beside.type
        node = parent
    return None


def _needed_after(operation: Node, token: str) -> int:
    """The loosest level that can follow a token without parentheses."""
    if operation.type == "binary_expression":
        return _level(operation) + (token not in (*_ASSOCIATIVE, "**"))
    if operation.type in (*_PREFIX, "update_expression", "union_type", "intersection_type"):
        return _level(operation)
    return {"new": _ATOM, "extends": _ARROW_TYPE, "[": _SEQUENCE}.get(token, _ASSIGNMENT)


def _needed_before(operation: Node, token: str) -> int:
    if operation.type in ("binary_expression", *_CASTS, "union_type", "intersection_type"):
        return _UPDATE if token == "**" else _level(operation)
    if token in ("optional_chain", "?."):
        return _OPTIONAL
    if operation.type == "optional_type":
        return _CALL
    if operation.type == "conditional_type":
        return {"extends": _ARROW_TYPE + 1, "?": _ARROW_TYPE}.get(token, _ASSIGNMENT)
    return {"]": _SEQUENCE, ",": _SEQUENCE, ":": _ASSIGNMENT, "?": _ASSIGNMENT + 1}.get(
        token, _ASSIGNMENT + 1 if operation.type in _ASSIGNMENTS else _CALL
    )


def parentheses(node: Node) -> Sequence[Part]:
    inner, owner = operands(node), node.parent.type if node.parent else ""
    if node.has_error or len(inner) != 1:
        return keep(node)
    if owner in PARENTHESES:
        return inner
    needed = _SEQUENCE if owner in (*_TAKE_SEQUENCES, *FLAT) else _ASSIGNMENT
    if left := _neighbour(node, "prev_sibling"):
        needed = max(needed, _needed_after(*left))
    if right := _neighbour(node, "next_sibling"):
        needed = max(needed, _needed_before(*right))
    return inner if _loosest(_inside(node)) >= needed else [b"(", *inner, b")"]
