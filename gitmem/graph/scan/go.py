"""Go."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from gitmem.code.syntax import operands
from gitmem.graph.facts import Facts
from gitmem.graph.scan.scopes import Instance, Scan, Scope, capture, in_order

_LANGUAGE = Language(tree_sitter_go.language())
_PATTERNS = """
[(identifier) (type_identifier)] @name
(qualified_type package: (_) @name)
(selector_expression field: (_) @member)
(keyed_element . (literal_element (identifier) @label))
[(function_declaration) (method_declaration) (method_elem) (type_spec) (type_alias)] @definition
[(const_spec) (var_spec) (field_declaration)] @definition
[(func_literal) (function_type) (function_declaration) (method_declaration) (method_elem) (block)] @scope
[(if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)] @scope
[(expression_case) (type_case) (communication_case) (default_case)] @scope
[(parameter_declaration) (variadic_parameter_declaration) (type_parameter_declaration) (var_spec) (const_spec)] @typed
[(short_var_declaration) (range_clause ":=") (receive_statement ":=") (type_switch_statement)] @short
(import_spec) @import
"""
_KINDS = {
    "function_declaration": "function",
    **dict.fromkeys(("method_declaration", "method_elem"), "method"),
    **dict.fromkeys(("type_spec", "type_alias"), "type"),
}
_INNER = {"unary_expression": "operand", "composite_literal": "type", "call_expression": "function"}


def scan(path: str, source: bytes) -> Facts:
    found = capture(_LANGUAGE, _PATTERNS, Parser(_LANGUAGE).parse(source + b"\n").root_node)
    file = Scan(source)
    unread = {node.start_byte for node in found["label"]}
    file.divide((node.start_byte, node.end_byte, Scope()) for node in found["scope"])
    file.define(list(_definitions(file, found["definition"], unread)))
    for node in in_order(found["import"]):
        _import(file, node)
    for node in in_order([*found["typed"], *found["short"]]):
        left = node.child_by_field_name("left") or node.child_by_field_name("alias")
        names = operands(left) if left else node.children_by_field_name("name")
        value = node.child_by_field_name("type")
        if node.type in ("short_var_declaration", "var_spec"):
            value = value or node.child_by_field_name("right") or node.child_by_field_name("value")
        for position, name in enumerate(names):
            unread.add(name.start_byte)
            typed = _type(value) if not (left and position) else None
            if file.scopes.at(name.start_byte) is not file.top:
                file.bind(name, Instance(typed.start_byte) if typed else None)
    read = {node.start_byte for node in found["name"]} - unread
    return file.facts(read, (node.start_byte for node in found["member"]), shared=True)


def _type(node: Node | None) -> Node | None:
    """The name that says what members a type or a value has: a type's, or that of the function that returns it."""
    while node is not None:
        if node.type in _INNER:
            node = node.child_by_field_name(_INNER[node.type])
        elif node.type in ("generic_type", "parameter_declaration"):
            node = node.child_by_field_name("type")
        elif node.type in ("pointer_type", "expression_list", "parameter_list"):
            node = next(iter(operands(node)), None)
        else:
            named = node.type in ("type_identifier", "qualified_type", "identifier", "selector_expression")
            return node if named and b"(" not in (node.text or b"") else None
    return None


def _definitions(file: Scan, nodes: Iterable[Node], unread: set[int]) -> Iterator[tuple[str, str, int, int, int]]:
    outer: list[tuple[int, str, str]] = []
    for node in in_order(nodes):
        while outer and outer[-1][0] <= node.start_byte:
            outer.pop()
        kind, prefix = _KINDS.get(node.type, "constant"), f"{outer[-1][1]}." if outer else ""
        if node.type in ("const_spec", "var_spec") and file.scopes.at(node.start_byte) is not file.top:
            continue
        if receiver := _type(node.child_by_field_name("receiver")):
            prefix += f"{file.text(receiver)}."
            unread.add(receiver.start_byte)
        names = [name for name in node.children_by_field_name("name") if name.is_named and file.text(name) != "_"]
        fields = (node.child_by_field_name(field) for field in ("result", "type", "value"))
        typed = _type(next(filter(None, fields), None))
        if typed and outer and not names and node.type == "field_declaration":
            file.inherit(outer[-1][1], typed)
        for name in names:
            unread.add(name.start_byte)
            yield prefix + file.text(name), kind, name.start_byte, node.start_byte, node.end_byte
            if typed:
                file.inherit(prefix + file.text(name), typed)
        if names:
            outer.append((node.end_byte, prefix + file.text(names[0]), kind))


def _import(file: Scan, node: Node) -> None:
    path, alias = node.child_by_field_name("path"), node.child_by_field_name("name")
    if not (module := file.text(path)[1:-1] if path else ""):
        return
    # By convention a package is named after its folder, less a version and a `go-`.
    name = file.text(alias) if alias else re.split(r"[/-]", re.sub(r"[./]v\d+$|-go$", "", module))[-1]
    if name == ".":
        file.stars.append(module)
    else:
        file.imports.append((module, ()))
        file.top.bind(name, (module, ()))
