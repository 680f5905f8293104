"""Reading a Go file into facts."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from gitmem.code.syntax import operands
from gitmem.graph.facts import Facts
from gitmem.graph.scan.scopes import (
    Captures,
    DefinitionSite,
    FileScan,
    LexicalScope,
    capture,
    in_order,
    instance_of,
    offsets,
)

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
# The kind of each definition. All others are constants.
_KINDS = {
    "function_declaration": "function",
    "method_declaration": "method",
    "method_elem": "method",
    "type_spec": "type",
    "type_alias": "type",
}
# On the way to the name of a type: the field to go into, the nodes whose first operand is taken, and where it ends.
_FIELD_WITH_TYPE = {
    "unary_expression": "operand",
    "composite_literal": "type",
    "call_expression": "function",
    "generic_type": "type",
    "parameter_declaration": "type",
}
_TYPE_COMES_FIRST = ("pointer_type", "expression_list", "parameter_list")
_TYPE_NAMES = ("type_identifier", "qualified_type", "identifier", "selector_expression")

_IMPORT_SUFFIX = r"[./]v\d+$|-go$"  # As in `yaml.v3`, `chi/v5` and `stripe-go`.


def scan(path: str, source: bytes) -> Facts:
    """Return the facts of a Go file."""
    root = Parser(_LANGUAGE).parse(source + b"\n").root_node
    found = capture(_LANGUAGE, _PATTERNS, root)
    file = _GoScan(source, found)
    return file.facts(offsets(found["name"]) - file.not_uses, offsets(found["member"]), shared=True)


class _EnclosingType(NamedTuple):
    end: int
    symbol: str


class _GoScan(FileScan):
    def __init__(self, source: bytes, found: Captures) -> None:
        super().__init__(source)
        self.not_uses.update(offsets(found["label"]))
        self.divide((node.start_byte, node.end_byte, LexicalScope()) for node in found["scope"])
        self.define(self._definitions(found["definition"]))
        for node in in_order(found["import"]):
            self._import(node)
        for node in in_order(found["typed"] + found["short"]):
            self._variables(node)

    def _definitions(self, nodes: Iterable[Node]) -> list[DefinitionSite]:
        sites = []
        enclosing: list[_EnclosingType] = []
        for node in in_order(nodes):
            while enclosing and enclosing[-1].end <= node.start_byte:
                enclosing.pop()
            is_local_variable = node.type in ("const_spec", "var_spec") and self.scope_of(node) is not self.top
            if is_local_variable:
                continue
            owner = enclosing[-1].symbol if enclosing else None
            defined = self._definition(node, owner)
            if defined:
                enclosing.append(_EnclosingType(node.end_byte, defined[0].symbol))
            sites += defined
        return sites

    def _definition(self, node: Node, owner: str | None) -> list[DefinitionSite]:
        """Return the symbols that one declaration defines, and note their types."""
        prefix = f"{owner}." if owner else ""
        receiver = _type_name(node.child_by_field_name("receiver"))
        if receiver:
            prefix += f"{self.text(receiver)}."
            self.not_uses.add(receiver.start_byte)
        names = [name for name in node.children_by_field_name("name") if name.is_named and self.text(name) != "_"]
        type_name = _type_name(_first_field(node, "result", "type", "value"))
        is_embedded_field = node.type == "field_declaration" and not names
        if type_name and is_embedded_field:
            self.inherit(owner, type_name)

        sites = []
        kind = _KINDS.get(node.type, "constant")
        for name in names:
            symbol = prefix + self.text(name)
            self.not_uses.add(name.start_byte)
            sites.append(DefinitionSite(symbol, kind, name.start_byte, node.start_byte, node.end_byte))
            if type_name:
                self.inherit(symbol, type_name)
        return sites

    def _variables(self, node: Node) -> None:
        """Bind the parameters or local variables of one declaration."""
        left = _first_field(node, "left", "alias")
        names = operands(left) if left else node.children_by_field_name("name")
        if node.type in ("short_var_declaration", "var_spec"):
            type_name = _type_name(_first_field(node, "type", "right", "value"))
        else:
            type_name = _type_name(node.child_by_field_name("type"))
        for name in names:
            self.not_uses.add(name.start_byte)
            if self.scope_of(name) is not self.top:
                self.bind(name, instance_of(type_name))
            if left:  # In `gateway, err := open()`, only the first has the function's type.
                type_name = None

    def _import(self, node: Node) -> None:
        path, alias = node.child_by_field_name("path"), node.child_by_field_name("name")
        module = self.text(path)[1:-1] if path else ""
        if not module:
            return
        name = self.text(alias) if alias else _package_name(module)
        if name == ".":
            self.stars.append(module)
        else:
            self.imports.append((module, ()))
            self.top.bind(name, (module, ()))


def _package_name(module: str) -> str:
    """Return a package's name by convention: that of its folder, less a version and a `go-` or `-go`."""
    without_suffix = re.sub(_IMPORT_SUFFIX, "", module)
    return re.split(r"[/-]", without_suffix)[-1]


def _first_field(node: Node, *fields: str) -> Node | None:
    """Return the first of these fields that a node has."""
    for field in fields:
        child = node.child_by_field_name(field)
        if child:
            return child
    return None


def _type_name(node: Node | None) -> Node | None:
    """Return the name that says what members a type or a value has: a type's, or that of the function that made it."""
    while node is not None:
        if node.type in _FIELD_WITH_TYPE:
            node = node.child_by_field_name(_FIELD_WITH_TYPE[node.type])
        elif node.type in _TYPE_COMES_FIRST:
            node = next(iter(operands(node)), None)
        elif node.type in _TYPE_NAMES and b"(" not in (node.text or b""):
            return node
        else:
            return None
    return None
