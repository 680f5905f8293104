"""The definitions of a script. Most take their name from what they are assigned to."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from gitmem.code.adapters.script.rules import PRAGMA
from gitmem.code.definitions import Finder
from gitmem.code.syntax import Definition, Part, name_of, operands, text

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_CASTS = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
_PATTERNS = ("object_pattern", "array_pattern", "rest_pattern")
_TYPE_OPERATORS = ("object_type", "intersection_type", "union_type", "parenthesized_type")
_NAME_FIELDS = {
    "pair": "key",
    "pair_pattern": "value",
    "field_definition": "property",
    **dict.fromkeys(("assignment_expression", "assignment_pattern", "object_assignment_pattern"), "left"),
}


def _owner(node: Node, through: tuple[str, ...]) -> str:
    """The type of the nearest ancestor that is not one of `through`."""
    parent = node.parent
    while parent is not None and parent.type in through:
        parent = parent.parent
    return parent.type if parent else ""


def _value(node: Node) -> Node | None:
    if node.type in _CASTS:
        return next(iter(operands(node)), None)
    return node.child_by_field_name("value") or node.child_by_field_name("right")


def _bound(node: Node, function: str = "function") -> str:
    """The kind of the value that a node gives a name to."""
    value = _value(node)
    while value is not None and value.type in (*_CASTS, "assignment_expression"):
        value = _value(value)
    if value is not None and value.type in _FUNCTIONS:
        return function
    return "class" if value is not None and value.type == "class" else "constant"


def _variable(node: Node) -> str | None:
    return None if node.parent and _owner(node.parent, ()) == "for_statement" else _bound(node)


def _assignment(node: Node) -> str | None:
    return _bound(node) if _owner(node, _CASTS) == "expression_statement" else None


def _pair(node: Node) -> str | None:
    kind = _bound(node, "method")
    return None if kind == "constant" else kind


def _signature(node: Node) -> str | None:
    """Members of a type count only where the type has a name."""
    if _owner(node, _TYPE_OPERATORS) not in ("class_body", "interface_body", "type_alias_declaration"):
        return None
    return "constant" if node.type == "property_signature" else "method"


def _expression(node: Node) -> str | None:
    """A function or class that nothing is assigned goes by its own name."""
    if _owner(node, _CASTS) not in ("arguments", "return_statement", "call_expression"):
        return None
    return ("class" if node.type == "class" else "function") if node.child_by_field_name("name") else None


def _names(node: Node) -> Iterator[str]:
    if node.type == "export_statement":
        yield "default"
    elif name := node.child_by_field_name(_NAME_FIELDS.get(node.type, "name")):
        yield from _targets(name)
    value = _value(node)
    while value is not None and value.type in (*_CASTS, "assignment_expression"):  # As in `a = b = value`.
        if target := value.child_by_field_name("left"):
            yield from _targets(target)
        value = _value(value)


def _targets(node: Node) -> Iterator[str]:
    if node.type in _PATTERNS:
        for child in operands(node):
            yield from _targets(child)
    elif node.type in _NAME_FIELDS:
        yield from _names(node)
    elif node.type == "string":
        yield name_of(node)[1:-1]
    elif re.fullmatch(r"[\w$#.]+|\[[\w$.]+\]", name := "".join(name_of(node).split())):
        yield re.sub(r"^this\.|\.prototype\b", "", name)


_FINDER = Finder(
    kinds={
        "variable_declarator": _variable,
        "assignment_expression": _assignment,
        "pair": _pair,
        "export_statement": lambda node: _bound(node) if node.child_by_field_name("value") else None,
        **dict.fromkeys(("function_declaration", "generator_function_declaration", "function_signature"), "function"),
        **dict.fromkeys(("function_expression", "generator_function", "class"), _expression),
        **dict.fromkeys(("class_declaration", "abstract_class_declaration"), "class"),
        **dict.fromkeys(("method_definition", "abstract_method_signature"), "method"),
        **dict.fromkeys(("method_signature", "property_signature"), _signature),
        **dict.fromkeys(("field_definition", "public_field_definition"), lambda node: _bound(node, "method")),
        **dict.fromkeys(("interface_declaration", "type_alias_declaration", "enum_declaration"), "type"),
        **dict.fromkeys(("module", "internal_module"), "module"),
    },
    names=_names,
    scopes=("pair", "variable_declarator"),
    bodies=(*_FUNCTIONS, "method_definition", "class_static_block"),
    wrappers=("export_statement", "ambient_declaration"),
    leading=lambda node: node.type == "decorator" and _owner(node, ()) == "class_body",
)


def _directives(root: Node) -> Iterator[Node]:
    """What governs the whole file: `"use strict"` and its like, and the pragmas that say what JSX compiles to."""
    for node in root.named_children:
        prologue = node.type == "expression_statement" and node.children[0].type == "string"
        if prologue or (node.type == "comment" and PRAGMA.search(text(node))):
            yield node
        elif not node.is_extra and node.type != "hash_bang_line":
            return


def _with_keywords(definition: Definition) -> Definition:
    """A variable counts its statement's `export` and `const`, but not the other variables there."""
    node = definition.nodes[0]
    if node.type != "variable_declarator":
        return definition
    keywords: list[Part] = []
    while (parent := node.parent) is not None and (not keywords or parent.type in _FINDER.wrappers):
        node = parent
        keywords.append(node.child(0) or node)
    return definition._replace(context=keywords)


def definitions(root: Node) -> Iterator[Definition]:
    directives = list(_directives(root))
    for definition in map(_with_keywords, _FINDER(root)):
        yield definition._replace(context=[*definition.context, *directives])
