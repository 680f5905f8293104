"""Reading a JavaScript or TypeScript file into facts. Its imports and exports are read by `script_modules`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tree_sitter import Language, Node

from gitmem.code.adapters import component
from gitmem.code.adapters.script.symbols import definitions
from gitmem.code.languages import language_of
from gitmem.code.markup import names_in_markup
from gitmem.code.syntax import SyntaxAdapter, operands
from gitmem.graph.facts import HERE, SUPER, UNBOUND, Facts, Ref
from gitmem.graph.scan.scopes import (
    Captures,
    DefinitionSite,
    FileScan,
    Instance,
    LexicalScope,
    capture,
    in_order,
    instance_of,
    offsets,
)
from gitmem.graph.scan.script_modules import NAME_NODES, ModuleSyntax

_PATTERNS = """
[(identifier) (shorthand_property_identifier) (this) (super)] @name
(member_expression property: (_) @member)
[(function_declaration) (generator_function_declaration) (function_expression) (generator_function)] @function
[(arrow_function) (method_definition)] @function
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (class_body)] @block
(variable_declarator) @variable
(for_in_statement kind: _ left: (_) @target)
(catch_clause parameter: (_) @target)
(class_heritage) @heritage
(import_statement) @import
(export_statement) @export
(assignment_expression left: (member_expression)) @assignment
(call_expression arguments: (arguments . (string) .)) @load
"""
_TYPE_PATTERNS = """
(type_identifier) @name
[(function_signature) (method_signature) (abstract_method_signature) (function_type)] @function
"""
_JSX_PATTERNS = """
(jsx_closing_element name: (_) @label)
(jsx_opening_element name: (identifier) @tag)
(jsx_self_closing_element name: (identifier) @tag)
"""
_EXTRA_PATTERNS = {"javascript": _JSX_PATTERNS, "typescript": _TYPE_PATTERNS, "tsx": _TYPE_PATTERNS + _JSX_PATTERNS}
_VUE_OPTION = re.compile(r"default\.(?:methods|computed)\.([\w$]+)")  # The template calls these by name.
# The field in which each of these nodes has the name, or the further pattern, that it binds.
_FIELD_WITH_TARGET = {
    "pair_pattern": "value",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
    "required_parameter": "pattern",
    "optional_parameter": "pattern",
}


def scan(path: str, source: bytes) -> Facts:
    """Return the facts of a JavaScript or TypeScript file, or of a component's scripts and markup."""
    language = language_of(path)
    assert isinstance(language.adapter, SyntaxAdapter)
    root = language.adapter.parse(source)
    is_component = language.adapter is component.ADAPTER
    dialect = language.name
    if is_component:
        dialect = "tsx" if component.ADAPTER.has_jsx(source) else "typescript"
    found = capture(_grammar(dialect), _PATTERNS + _EXTRA_PATTERNS[dialect], root)
    file = _ScriptScan(source, root, found)
    names, members = offsets(found["name"]) - file.not_uses, offsets(found["member"]) - file.not_uses
    if is_component:
        for at in names_in_markup(source, is_vue=language.name == "vue"):
            is_member = source[at - 1 : at] == b"." and source[at - 2 : at] != b".."
            (members if is_member else names).add(at)
        file.bind_for_markup(language.name)
    return file.facts(names, members)


@cache
def _grammar(name: str) -> Language:
    if name == "javascript":
        import tree_sitter_javascript

        return Language(tree_sitter_javascript.language())
    import tree_sitter_typescript

    if name == "tsx":
        return Language(tree_sitter_typescript.language_tsx())
    return Language(tree_sitter_typescript.language_typescript())


class _DefinedName(NamedTuple):
    name: Node
    symbol: str
    in_own_scope: bool  # A function's name is written inside the function's own scope, and belongs to the outer one.


class _ScriptScan(FileScan):
    def __init__(self, source: bytes, root: Node, found: Captures) -> None:
        super().__init__(source)
        self._required_names: set[int] = set()  # The offsets of the variables that `require` gives their value.
        defined = self._definitions(root)
        self._open_scopes(found["function"] + found["block"])

        modules = ModuleSyntax(self, found["load"])
        for node in in_order(found["variable"]):
            self._variable(node, modules)
        for name in defined:
            self._bind_definition(name)
        for node in found["target"]:
            for target in _targets(node):
                self.bind(target)
        for node in found["heritage"]:
            self._extends(node)

        for node in in_order(found["import"]):
            modules.read_import(node)
        for node in in_order(found["export"]):
            modules.read_export(node)
        for node in in_order(found["assignment"]):
            modules.read_assignment(node)

        html_tags = [tag for tag in found["tag"] if self.text(tag)[:1].islower()]
        for node in found["label"] + html_tags:
            self.skip(node)

    def bind_for_markup(self, framework: str) -> None:
        """Add the other names that a framework gives: `$cart` for Svelte's store `cart`, and a Vue option's own."""
        if framework == "svelte":
            self.top.names = {f"${name}": bindings for name, bindings in self.top.names.items()} | self.top.names
        for symbol in self.definitions:
            option = _VUE_OPTION.fullmatch(symbol)
            if option:
                self.top.names.setdefault(option[1], [(HERE, (symbol,))])

    def unbound(self, head: str, rest: Sequence[str], called: bool) -> list[tuple[Ref, int]]:
        return [((UNBOUND, (head, *rest)), len(rest) + 1)]

    def _definitions(self, root: Node) -> list[_DefinedName]:
        """Set the file's definitions, and return the names that they bind."""
        sites = []
        defined = []
        for symbol, kind, nodes, _ in definitions(root):
            node = _innermost_declaration(nodes[-1])
            name = node.child_by_field_name("name") or node.child_by_field_name("left")
            name_offset = (name or node).start_byte
            sites.append(DefinitionSite(symbol, kind, name_offset, nodes[0].start_byte, nodes[-1].end_byte))
            if name is None:
                continue
            if node.type == "assignment_expression":
                self.skip(name)
                continue
            is_function = node.type.endswith(("function_declaration", "function_signature"))
            targets = [name] if name.type == "type_identifier" else _targets(name)
            own_name = symbol.rpartition(".")[2]
            defined += [
                _DefinedName(target, symbol, is_function) for target in targets if self.text(target) == own_name
            ]
        self.define(sites)
        return defined

    def _bind_definition(self, defined: _DefinedName) -> None:
        self.not_uses.add(defined.name.start_byte)
        if defined.name.start_byte in self._required_names:
            return
        scope = self.scope_of(defined.name)
        if defined.in_own_scope and scope.outer:
            scope = scope.outer
        scope.bind(self.text(defined.name), (HERE, (defined.symbol,)))

    def _open_scopes(self, nodes: list[Node]) -> None:
        scopes = [(node, LexicalScope()) for node in nodes]
        self.divide((node.start_byte, node.end_byte, scope) for node, scope in scopes)
        for node, scope in scopes:
            self._bind_parameters(node, scope)
            self._bind_this(node, scope)

    def _bind_parameters(self, node: Node, scope: LexicalScope) -> None:
        listed = node.child_by_field_name("parameters")
        parameters = listed.named_children if listed else node.children_by_field_name("parameter")
        for parameter in parameters:
            for name in _targets(parameter):
                self.not_uses.add(name.start_byte)
                scope.bind(self.text(name), instance_of(_class_name(parameter)))

    def _bind_this(self, node: Node, scope: LexicalScope) -> None:
        """Bind `this` and `super` in a class or a function. Blocks and arrow functions keep those around them."""
        symbol = self.symbols.at(node.start_byte) or ""
        if node.type == "class_body":
            owner = symbol
        elif _is_method(node):
            owner = symbol.rpartition(".")[0]
        elif "function" in node.type and node.type != "arrow_function":
            owner = ""
        else:
            return
        if owner:
            scope.bind("this", Instance((HERE, (owner,))))
            scope.bind("super", Instance((HERE, (owner, SUPER))))
        else:
            scope.bind("this")
            scope.bind("super")

    def _extends(self, heritage: Node) -> None:
        clauses = operands(heritage)
        if clauses:
            base = clauses[0].child_by_field_name("value") or clauses[0]
            self.inherit(self.symbols.at(heritage.start_byte), base)

    def _variable(self, node: Node, modules: ModuleSyntax) -> None:
        pattern = node.child_by_field_name("name")
        required = modules.required(node.child_by_field_name("value"))
        if required is None:
            class_name = _class_name(node)
            for name in _targets(pattern):
                self.bind(name, instance_of(class_name) if name == pattern else None)
                if class_name and self.scope_of(name) is self.top:
                    self.inherit(self.text(name), class_name)
            return
        module, names = required
        for name in _targets(pattern):
            self._required_names.add(name.start_byte)
            if name == pattern:
                self.bind_import(name, required)
            else:  # As in `const {key: name} = require("module")`.
                key = name.parent.child_by_field_name("key") if name.parent else None
                self.bind_import(name, (module, (*names, self.text(key or name))))


def _targets(node: Node | None) -> Iterator[Node]:
    """Yield the names that a parameter or a pattern binds."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if node is None:
            continue
        if node.type in NAME_NODES:
            yield node
        elif node.type in _FIELD_WITH_TARGET:
            waiting.append(node.child_by_field_name(_FIELD_WITH_TARGET[node.type]))
        elif node.type in ("object_pattern", "array_pattern", "rest_pattern"):
            waiting += node.named_children


def _innermost_declaration(node: Node) -> Node:
    """Return what a statement such as `export` wraps."""
    while inner := node.child_by_field_name("declaration"):
        node = inner
    return node


def _is_method(node: Node) -> bool:
    """Return whether a node is a method, or a function that is assigned to a member."""
    if node.type == "function_expression" and node.parent is not None:
        return node.parent.type in ("pair", "assignment_expression")
    return node.type == "method_definition"


def _class_name(node: Node) -> Node | None:
    """Return the class that a variable or a parameter is declared or created with."""
    annotation = node.child_by_field_name("type")
    if annotation and operands(annotation):
        return operands(annotation)[0]
    value = node.child_by_field_name("value")
    return value.child_by_field_name("constructor") if value else None
