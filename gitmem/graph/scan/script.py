"""JavaScript and TypeScript, with ES modules and CommonJS."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache

from tree_sitter import Language, Node

from gitmem.code.adapters.script.symbols import definitions
from gitmem.code.languages import language_of
from gitmem.code.syntax import SyntaxAdapter, operands
from gitmem.graph.facts import HERE, SUPER, WHOLE, Facts, Ref
from gitmem.graph.scan.scopes import Binding, Instance, Scan, Scope, capture, in_order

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
_TYPES = """
(type_identifier) @name
[(function_signature) (method_signature) (abstract_method_signature) (function_type)] @function
"""
_JSX = """
(jsx_closing_element name: (_) @label)
(jsx_opening_element name: (identifier) @tag)
(jsx_self_closing_element name: (identifier) @tag)
"""
_EXTRA = {"javascript": _JSX, "typescript": _TYPES, "tsx": _TYPES + _JSX}
_INSIDE = {
    "pair_pattern": "value",
    **dict.fromkeys(("assignment_pattern", "object_assignment_pattern"), "left"),
    **dict.fromkeys(("required_parameter", "optional_parameter"), "pattern"),
}
_NAMES = ("identifier", "shorthand_property_identifier_pattern", "shorthand_property_identifier")
_EXPORTED = re.compile(r"(?:module\.)?exports(?:\.([\w$]+))?")


@cache
def _grammar(name: str) -> Language:
    if name == "javascript":
        import tree_sitter_javascript

        return Language(tree_sitter_javascript.language())
    import tree_sitter_typescript as grammars

    return Language(grammars.language_tsx() if name == "tsx" else grammars.language_typescript())


def scan(path: str, source: bytes) -> Facts:
    language = language_of(path)
    assert isinstance(language.adapter, SyntaxAdapter)
    root = language.adapter.parse(source)
    found = capture(_grammar(language.name), _PATTERNS + _EXTRA[language.name], root)
    file = _File(source, root, found)
    # In JSX, a tag in lower case is HTML.
    for node in (*found["label"], *(tag for tag in found["tag"] if file.text(tag)[:1].islower())):
        file.skip(node)
    names, members = ({node.start_byte for node in found[kind]} - file.unread for kind in ("name", "member"))
    return file.facts(names, members)


def _targets(node: Node | None) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        if (node := waiting.pop()) is None:
            continue
        if node.type in _NAMES:
            yield node
        elif node.type in _INSIDE:
            waiting.append(node.child_by_field_name(_INSIDE[node.type]))
        elif node.type in ("object_pattern", "array_pattern", "rest_pattern"):
            waiting += node.named_children


class _File(Scan):
    def __init__(self, source: bytes, root: Node, found: Mapping[str, list[Node]]) -> None:
        super().__init__(source)
        self.unread: set[int] = set()  # Where names are bound rather than used.
        self._defined: set[int] = set()
        named = list(self._define(root))
        functions = [(node, Scope()) for node in found["function"]]
        scopes = [*functions, *((node, Scope()) for node in found["block"])]
        self.divide((node.start_byte, node.end_byte, scope) for node, scope in scopes)
        for node, scope in scopes:
            self._open(node, scope)
        loads = {node.id: module for node in found["load"] if (module := self._loaded(node))}
        self.imports += [(module, ()) for module in loads.values()]
        for node in in_order(found["variable"]):
            self._variable(node, loads)
        for name, symbol, outside in named:
            scope = self.scopes.at(name.start_byte)
            self.unread.add(name.start_byte)
            if name.start_byte not in self._defined:
                ((outside and scope.outer) or scope).bind(self.text(name), (HERE, (symbol,)))
        for node in (name for target in found["target"] for name in _targets(target)):
            self.unread.add(node.start_byte)
            self.bind(node)
        for node in found["heritage"]:
            for base in operands(node)[:1]:
                self.inherit(self.symbols.at(node.start_byte), base.child_by_field_name("value") or base)
        for node in in_order(found["import"]):
            self._import(node)
        for node in in_order(found["export"]):
            self._export(node)
        for node in in_order(found["assignment"]):
            self._assignment(node, loads)

    def skip(self, node: Node) -> None:
        self.unread.update(range(node.start_byte, node.end_byte))

    def _define(self, root: Node) -> Iterator[tuple[Node, str, bool]]:
        """Yields the names that definitions bind, and whether each lies inside the scope of its own function."""
        found = []
        for symbol, kind, nodes, _ in definitions(root):
            node = nodes[-1]
            while inner := node.child_by_field_name("declaration"):
                node = inner
            name = node.child_by_field_name("name") or node.child_by_field_name("left")
            found.append((symbol, kind, (name or node).start_byte, nodes[0].start_byte, nodes[-1].end_byte))
            if name and node.type == "assignment_expression":
                self.skip(name)
            elif name:
                for target in [name] if name.type == "type_identifier" else _targets(name):
                    if self.text(target) == symbol.rpartition(".")[2]:
                        yield target, symbol, node.type.endswith(("function_declaration", "function_signature"))
        self.define(found)

    def _open(self, node: Node, scope: Scope) -> None:
        parameters = node.child_by_field_name("parameters")
        for parameter in parameters.named_children if parameters else [node.child_by_field_name("parameter")]:
            for name in _targets(parameter):
                self.unread.add(name.start_byte)
                scope.bind(self.text(name), self._instance(parameter))
        symbol, owner = self.symbols.at(node.start_byte) or "", ""
        if node.type == "class_body":
            owner = symbol
        elif node.type == "method_definition" or (node.type == "function_expression" and self._is_member(node)):
            owner = symbol.rpartition(".")[0]
        elif "function" not in node.type or node.type == "arrow_function":
            return
        scope.bind("this", Instance((HERE, (owner,))) if owner else None)
        scope.bind("super", Instance((HERE, (owner, SUPER))) if owner else None)

    @staticmethod
    def _is_member(node: Node) -> bool:
        return node.parent is not None and node.parent.type in ("pair", "assignment_expression")

    @staticmethod
    def _class_of(node: Node | None) -> Node | None:
        """The class that a variable or a parameter is declared or created with."""
        annotation, value = (node and node.child_by_field_name(field) for field in ("type", "value"))
        return (
            operands(annotation)[0]
            if annotation and operands(annotation)
            else value and value.child_by_field_name("constructor")
        )

    def _instance(self, node: Node | None) -> Binding:
        typed = self._class_of(node)
        return Instance(typed.start_byte) if typed else None

    def _loaded(self, call: Node) -> str | None:
        function, arguments = call.child_by_field_name("function"), call.child_by_field_name("arguments")
        if function and arguments and self.text(function) in ("require", "import"):
            return self.text(operands(arguments)[0])[1:-1]
        return None

    def _required(self, value: Node | None, loads: Mapping[int, str]) -> Ref | None:
        """What `require("m").a.b` or `await import("m")` stands for."""
        names: list[str] = []
        while value is not None and value.id not in loads:
            if member := value.child_by_field_name("property"):
                names.insert(0, self.text(member))
                value = value.child_by_field_name("object")
            elif value.type in ("await_expression", "parenthesized_expression"):
                value = next(iter(operands(value)), None)
            else:
                return None
        return (loads[value.id], tuple(names)) if value else None

    def _variable(self, node: Node, loads: Mapping[int, str]) -> None:
        pattern = node.child_by_field_name("name")
        required = self._required(node.child_by_field_name("value"), loads)
        typed = self._class_of(node)
        for name in _targets(pattern):
            self.unread.add(name.start_byte)
            if required is None:
                self.bind(name, Instance(typed.start_byte) if typed and name == pattern else None)
                if typed and self.scopes.at(name.start_byte) is self.top:
                    self.inherit(self.text(name), typed)
                continue
            key = (name.parent and name.parent.child_by_field_name("key")) or name
            self._defined.add(name.start_byte)
            self.bind_import(name, required if name == pattern else (required[0], (*required[1], self.text(key))))

    def _source_of(self, node: Node) -> str:
        source = node.child_by_field_name("source")
        return self.text(source)[1:-1] if source else ""

    def _specifiers(self, node: Node) -> Iterator[tuple[Node, Node]]:
        for specifier in node.named_children:
            if name := specifier.child_by_field_name("name"):
                yield name, specifier.child_by_field_name("alias") or name

    def _import(self, node: Node) -> None:
        self.skip(node)
        clauses = [clause for clause in operands(node) if clause.type.endswith("_clause")]
        if not (module := self._source_of(node) or "".join(map(self._source_of, clauses))):
            return
        self.imports.append((module, ()))
        for clause in clauses:
            for part in operands(clause):
                if part.type == "identifier":
                    self.bind_import(part, (module, ("default",) if clause.type == "import_clause" else ()))
                elif part.type == "namespace_import":
                    self.bind_import(part.children[-1], (module, ()))
                for name, alias in self._specifiers(part):
                    self.bind_import(alias, (module, (self.text(name),)))

    def _export(self, node: Node) -> None:
        module, parts = self._source_of(node), {child.type: child for child in node.children}
        value = node.child_by_field_name("value") or (parts.get("identifier") if "=" in parts else None)
        declaration = node.child_by_field_name("declaration")
        if value and value.type == "identifier":
            self._offer("default" if "default" in parts else WHOLE, value, {})
        elif "default" in parts and declaration and (name := declaration.child_by_field_name("name")):
            self.exports["default"] = [(HERE, (self.text(name),))]
        elif not value and not declaration:
            self.skip(node)
        if module:
            self.imports.append((module, ()))
            self.stars += [module] * ("*" in parts)
            if "namespace_export" in parts:
                self.exports[self.text(parts["namespace_export"].children[-1])] = [(module, ())]
        for name, alias in self._specifiers(parts["export_clause"]) if "export_clause" in parts else ():
            self.exports[self.text(alias)] = [(module, (self.text(name),))] if module else self.refs(name.start_byte)
            self.imports += self.exports[self.text(alias)] if module else []

    def _assignment(self, node: Node, loads: Mapping[int, str]) -> None:
        left, value = node.child_by_field_name("left"), node.child_by_field_name("right")
        exported = _EXPORTED.fullmatch(self.text(left)) if left else None
        while value is not None and value.type == "assignment_expression":
            value = value.child_by_field_name("right")
        if exported is None or value is None:
            return
        name = exported[1] or WHOLE
        if not self._offer(name, value, loads):
            # After `var app = module.exports = {}`, members are defined under the variable's name.
            variable = node.parent and node.parent.child_by_field_name("name")
            self.exports[name] = [(HERE, (self.text(variable) if variable else exported[0],))]
        for entry in operands(value) if name == WHOLE and value.type == "object" else ():
            key, inner = (entry.child_by_field_name(field) or entry for field in ("key", "value"))
            self._offer(self.text(key).strip("'\""), inner, loads)

    def _offer(self, name: str, value: Node, loads: Mapping[int, str]) -> bool:
        """Export a value, if it is only another name for something. That is no use of it."""
        if required := self._required(value, loads):
            self.exports[name] = [required]
        elif value.type in (*_NAMES, "member_expression"):
            self.exports[name] = self.refs(value.start_byte)
            self.skip(value)
        else:
            return False
        return True
