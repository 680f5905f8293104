"""Which parentheses matter.

The grammars nest some operators wrongly: they read `a && b!.c` as `(a && b)!.c`, and `readonly A[] | B` as
`readonly (A[] | B)`. So expressions and types are compared as flat runs of tokens, and parentheses stay in the run
when the operators beside them bind more tightly than the loosest one inside. Neither depends on the nesting.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tree_sitter import Node

from gitmem.code.syntax import Part, has_child, keep, operands, parent_type

# The levels of precedence. A higher one binds more tightly.
_SEQUENCE = 1
_ASSIGNMENT = 2
_ARROW_TYPE = 3
_BINARY = {
    "??": 4,
    "||": 5,
    "&&": 6,
    "|": 7,
    "^": 8,
    "&": 9,
    **dict.fromkeys(("==", "!=", "===", "!=="), 10),
    **dict.fromkeys(("<", ">", "<=", ">=", "in", "instanceof"), 11),
    **dict.fromkeys(("<<", ">>", ">>>"), 12),
    **dict.fromkeys(("+", "-"), 13),
    **dict.fromkeys(("*", "/", "%"), 14),
    "**": 15,
}
_UNARY = 16
_UPDATE = 17
_OPTIONAL = 18
_CALL = 19
_ATOM = 20

# On the right of these operators, another of the same level needs no parentheses.
_GROUPS_TO_THE_RIGHT = ("??", "||", "&&", "**")

PARENTHESES = ("parenthesized_expression", "parenthesized_type")
POSTFIX = ("member_expression", "subscript_expression", "call_expression", "non_null_expression")
_CASTS = ("as_expression", "satisfies_expression")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "arrow_function", "yield_expression")
_PREFIX = ("unary_expression", "await_expression", "type_assertion", "index_type_query", "readonly_type")
_TAKE_SEQUENCES = ("expression_statement", "return_statement", "throw_statement", "for_statement")
_ATOMS = (
    "member_expression", "subscript_expression", "non_null_expression", "new_expression", "instantiation_expression",
    "array_type", "optional_type", "lookup_type", "type_query", "literal_type",
)  # fmt: skip

_LEVELS = {
    "sequence_expression": _SEQUENCE,
    **dict.fromkeys((*_ASSIGNMENTS, "ternary_expression", "conditional_type"), _ASSIGNMENT),
    **dict.fromkeys(("function_type", "constructor_type"), _ARROW_TYPE),
    "union_type": _BINARY["|"],
    "intersection_type": _BINARY["&"],
    **dict.fromkeys(_CASTS, _BINARY["in"]),
    **dict.fromkeys((*_PREFIX, "infer_type"), _UNARY),
    "update_expression": _UPDATE,
    "call_expression": _CALL,
    **dict.fromkeys(_ATOMS, _ATOM),
}
FLAT = (*_LEVELS, "binary_expression")  # The node types that are compared without their nesting.

# The loosest level that can stand next to a token without parentheses, where its operation does not decide that.
_NEEDED_AFTER = {"new": _ATOM, "extends": _ARROW_TYPE, "[": _SEQUENCE}
_NEEDED_BEFORE = {"]": _SEQUENCE, ",": _SEQUENCE, ":": _ASSIGNMENT, "?": _ASSIGNMENT + 1}
_NEEDED_BEFORE_IN_CONDITIONAL_TYPE = {"extends": _ARROW_TYPE + 1, "?": _ARROW_TYPE}


class _Neighbour(NamedTuple):
    """A token that touches a pair of parentheses, and the operation that it belongs to."""

    operation: Node
    token: str


def parentheses(node: Node) -> Sequence[Part]:
    """The rule for parentheses: they stay only if what is inside binds more loosely than their place needs."""
    inner, owner = operands(node), parent_type(node)
    if node.has_error or len(inner) != 1:
        return keep(node)
    if owner in PARENTHESES:
        return inner
    needed = _SEQUENCE if owner in _TAKE_SEQUENCES or owner in FLAT else _ASSIGNMENT
    left, right = _neighbour(node, "prev_sibling"), _neighbour(node, "next_sibling")
    if left:
        needed = max(needed, _needed_after(left.operation, left.token))
    if right:
        needed = max(needed, _needed_before(right.operation, right.token))
    if _loosest(_inside(node)) >= needed:
        return inner
    return [b"(", *inner, b")"]


def _level(node: Node) -> int:
    """Return the level of a node whose type is in FLAT."""
    if node.type == "binary_expression":
        operator = node.child_by_field_name("operator")
        return _BINARY.get(operator.type, _ATOM) if operator else _ATOM
    if node.type == "infer_type" and len(operands(node)) > 1:  # As in `infer A extends B`.
        return _ARROW_TYPE
    if node.type in POSTFIX and has_child(node, "optional_chain", "?."):
        return _OPTIONAL
    return _LEVELS[node.type]


def _loosest(node: Node) -> int:
    """Return the level of the loosest operator that no bracket encloses."""
    level = _ATOM
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if node.type in FLAT:
            level = min(level, _level(node))
            encloses_the_rest = node.type in (*POSTFIX, *_CASTS, "lookup_type")
            waiting += operands(node)[:1] if encloses_the_rest else operands(node)
        elif node.type in PARENTHESES and _inside(node).type in POSTFIX:
            waiting.append(_inside(node))  # These may be dropped themselves, as in `new ((a()).b)`.
    return level


def _inside(node: Node) -> Node:
    """Return what any number of parentheses hold."""
    while node.type in PARENTHESES and operands(node):
        node = operands(node)[0]
    return node


def _neighbour(node: Node, side: Literal["prev_sibling", "next_sibling"]) -> _Neighbour | None:
    """Return the token that a node touches on one side, or None at the end of its flat run."""
    parent = node.parent
    while parent is not None and parent.type in FLAT:
        beside = getattr(node, side)
        while beside is not None and beside.is_extra:
            beside = getattr(beside, side)
        if beside is not None:
            return _Neighbour(parent, beside.type)
        node, parent = parent, parent.parent
    return None


def _needed_after(operation: Node, token: str) -> int:
    """Return the loosest level that can follow a token without parentheses."""
    if operation.type == "binary_expression":
        return _level(operation) if token in _GROUPS_TO_THE_RIGHT else _level(operation) + 1
    if operation.type in (*_PREFIX, "update_expression", "union_type", "intersection_type"):
        return _level(operation)
    return _NEEDED_AFTER.get(token, _ASSIGNMENT)


def _needed_before(operation: Node, token: str) -> int:
    """Return the loosest level that can precede a token without parentheses."""
    if operation.type in ("binary_expression", *_CASTS, "union_type", "intersection_type"):
        return _UPDATE if token == "**" else _level(operation)
    if token in ("optional_chain", "?."):
        return _OPTIONAL
    if operation.type == "optional_type":
        return _CALL
    if operation.type == "conditional_type":
        return _NEEDED_BEFORE_IN_CONDITIONAL_TYPE.get(token, _ASSIGNMENT)
    if token in _NEEDED_BEFORE:
        return _NEEDED_BEFORE[token]
    return _ASSIGNMENT + 1 if operation.type in _ASSIGNMENTS else _CALL
