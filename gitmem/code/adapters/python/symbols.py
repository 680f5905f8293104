"""The definitions of Python: functions, classes, and names that are assigned outside functions."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from gitmem.code.outline import SymbolKind
from gitmem.code.syntax import Definition, Part, name_of

SCOPES: dict[str, SymbolKind] = {"function_definition": "function", "class_definition": "class"}

_ASSIGNMENTS = ("assignment", "augmented_assignment", "type_alias_statement")
_TARGET_WRAPPERS = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "type", "generic_type")


def definitions(parent: Node, prefix: str = "", in_function: bool = False) -> Iterator[Definition]:
    """Yield the definitions below a node, with `prefix` before their names."""
    for statement in parent.named_children:
        node = statement.child_by_field_name("definition") or statement  # Without its decorators.
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if node.type in SCOPES and name and body:
            qualified = prefix + name_of(name)
            yield Definition(qualified, SCOPES[node.type], [statement])
            yield from definitions(body, f"{qualified}.", in_function=node.type == "function_definition")
        elif node.type == "expression_statement" or node.type in _ASSIGNMENTS:
            if not in_function:
                for target in assigned_names(node):
                    yield Definition(prefix + target, "constant", [statement], _conditions(statement))
        elif node.type.endswith(("_statement", "_clause", "block", "ERROR")):
            yield from definitions(node, prefix, in_function)


def assigned_names(statement: Node) -> Iterator[str]:
    """Yield the names that a statement assigns to, such as all three in `a = b, c = value`."""
    node: Node | None = statement.named_child(0) if statement.type == "expression_statement" else statement
    while node is not None and node.type in _ASSIGNMENTS:
        target = node.child_by_field_name("left")
        if target:
            yield from _target_names(target)
        node = node.child_by_field_name("right")


def _target_names(node: Node) -> Iterator[str]:
    if node.type == "identifier":
        yield name_of(node)
    elif node.type in _TARGET_WRAPPERS:
        for child in node.named_children:
            yield from _target_names(child)


def _conditions(assignment: Node) -> list[Part]:
    """Return the branches that an assignment is in, which decide what value its name gets."""
    parts: list[Part] = []
    outer = assignment.parent
    while outer is not None and outer.type not in SCOPES:
        if outer.type.endswith(("_statement", "_clause")):
            parts.append(outer.type.encode())
            parts += outer.children_by_field_name("condition")
        outer = outer.parent
    return parts
