"""The definitions of a script. Most take their name from what they are assigned to."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from gitmem.code.adapters.script.rules import JSX_PRAGMA
from gitmem.code.definitions import Finder
from gitmem.code.outline import SymbolKind
from gitmem.code.syntax import Definition, Part, name_of, operands, parent_type, text

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_CASTS = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
_PASS_VALUE_ON = (*_CASTS, "assignment_expression")
_PATTERNS = ("object_pattern", "array_pattern", "rest_pattern")
_TYPE_OPERATORS = ("object_type", "intersection_type", "union_type", "parenthesized_type")
_NAME_FIELDS = {  # The field that holds the name, where it is not `name`.
    "pair": "key",
    "pair_pattern": "value",
    "field_definition": "property",
    "assignment_expression": "left",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
}
_NAME = r"[\w$#.]+|\[[\w$.]+\]"  # Such as `a.b`, `#private` or `[Symbol.iterator]`.
_NOT_PART_OF_NAME = r"^this\.|\.prototype\b"


def definitions(root: Node) -> Iterator[Definition]:
    """Yield the definitions of a file, each with the keywords and directives that govern it."""
    directives = list(_directives(root))
    for definition in _FINDER(root):
        yield definition._replace(context=[*_keywords(definition.nodes[0]), *directives])


def _directives(root: Node) -> Iterator[Node]:
    """Yield what governs the whole file: `"use strict"` and its like, and the pragmas that say what JSX compiles to."""
    for node in root.named_children:
        is_prologue = node.type == "expression_statement" and node.children[0].type == "string"
        if is_prologue or (node.type == "comment" and JSX_PRAGMA.search(text(node))):
            yield node
        elif not node.is_extra and node.type != "hash_bang_line":
            return


def _keywords(node: Node) -> list[Part]:
    """Return the `const` and `export` of a variable's statement. They count towards it, unlike the other variables."""
    if node.type != "variable_declarator":
        return []
    keywords: list[Part] = []
    statement = node.parent
    while statement is not None and (not keywords or statement.type in _FINDER.wrappers):
        keywords.append(statement.child(0) or statement)
        statement = statement.parent
    return keywords


def _owner_type(node: Node, through: tuple[str, ...]) -> str:
    """Return the type of the nearest ancestor that is not one of `through`."""
    parent = node.parent
    while parent is not None and parent.type in through:
        parent = parent.parent
    return parent.type if parent else ""


def _value(node: Node) -> Node | None:
    """Return the value that a node assigns, or that a cast holds."""
    if node.type in _CASTS:
        return next(iter(operands(node)), None)
    return node.child_by_field_name("value") or node.child_by_field_name("right")


def _value_kind(node: Node) -> SymbolKind:
    """Return the kind of the value that a node gives a name to."""
    value = _value(node)
    while value is not None and value.type in _PASS_VALUE_ON:
        value = _value(value)
    if value is None:
        return "constant"
    if value.type in _FUNCTIONS:
        return "function"
    return "class" if value.type == "class" else "constant"


def _variable_kind(node: Node) -> SymbolKind | None:
    statement = node.parent
    if statement and parent_type(statement) == "for_statement":
        return None
    return _value_kind(node)


def _assignment_kind(node: Node) -> SymbolKind | None:
    return _value_kind(node) if _owner_type(node, through=_CASTS) == "expression_statement" else None


def _default_export_kind(node: Node) -> SymbolKind | None:
    return _value_kind(node) if node.child_by_field_name("value") else None


def _field_kind(node: Node) -> SymbolKind:
    kind = _value_kind(node)
    return "method" if kind == "function" else kind


def _pair_kind(node: Node) -> SymbolKind | None:
    """Of an object's members, only functions and classes are symbols."""
    kind = _field_kind(node)
    return None if kind == "constant" else kind


def _signature_kind(node: Node) -> SymbolKind | None:
    """Members of a type count only where the type has a name."""
    if _owner_type(node, through=_TYPE_OPERATORS) not in ("class_body", "interface_body", "type_alias_declaration"):
        return None
    return "constant" if node.type == "property_signature" else "method"


def _expression_kind(node: Node) -> SymbolKind | None:
    """A function or class that is not assigned to anything goes by its own name."""
    if _owner_type(node, through=_CASTS) not in ("arguments", "return_statement", "call_expression"):
        return None
    if not node.child_by_field_name("name"):
        return None
    return "class" if node.type == "class" else "function"


def _names(node: Node) -> Iterator[str]:
    if node.type == "export_statement":
        yield "default"
    else:
        yield from _target_names(node.child_by_field_name(_NAME_FIELDS.get(node.type, "name")))
    value = _value(node)
    while value is not None and value.type in _PASS_VALUE_ON:  # As in `a = b = value`.
        yield from _target_names(value.child_by_field_name("left"))
        value = _value(value)


def _target_names(target: Node | None) -> Iterator[str]:
    """Yield the names in what is assigned to, which may be a pattern such as `{a, b: [c]}`."""
    if target is None:
        return
    if target.type in _PATTERNS:
        for child in operands(target):
            yield from _target_names(child)
    elif target.type in _NAME_FIELDS:
        yield from _names(target)
    elif target.type == "string":
        yield name_of(target)[1:-1]
    else:
        name = "".join(name_of(target).split())
        if re.fullmatch(_NAME, name):
            yield re.sub(_NOT_PART_OF_NAME, "", name)


def _is_member_decorator(node: Node) -> bool:
    return node.type == "decorator" and parent_type(node) == "class_body"


_FINDER = Finder(
    kinds={
        "variable_declarator": _variable_kind,
        "assignment_expression": _assignment_kind,
        "pair": _pair_kind,
        "export_statement": _default_export_kind,
        "function_declaration": "function",
        "generator_function_declaration": "function",
        "function_signature": "function",
        "function_expression": _expression_kind,
        "generator_function": _expression_kind,
        "class": _expression_kind,
        "class_declaration": "class",
        "abstract_class_declaration": "class",
        "method_definition": "method",
        "abstract_method_signature": "method",
        "method_signature": _signature_kind,
        "property_signature": _signature_kind,
        "field_definition": _field_kind,
        "public_field_definition": _field_kind,
        "interface_declaration": "type",
        "type_alias_declaration": "type",
        "enum_declaration": "type",
        "module": "module",
        "internal_module": "module",
    },
    names=_names,
    scopes=("pair", "variable_declarator"),
    bodies=(*_FUNCTIONS, "method_definition", "class_static_block"),
    wrappers=("export_statement", "ambient_declaration"),
    leading=_is_member_decorator,
)
