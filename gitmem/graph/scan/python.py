"""Reading a Python file into facts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from gitmem.code.syntax import operands
from gitmem.graph.facts import HERE, SUPER, Facts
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
    refs_among,
)

_LANGUAGE = Language(tree_sitter_python.language())
_PATTERNS = """
(identifier) @name
(attribute attribute: (identifier) @member)
(keyword_argument name: (identifier) @label)
[(function_definition) (class_definition)] @definition
(decorated_definition) @decorated
(lambda) @lambda
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @comprehension
[(assignment) (augmented_assignment) (type_alias_statement)] @assignment
(for_statement left: (_) @target)
(for_in_clause left: (_) @target)
(named_expression name: (_) @target)
(as_pattern_target) @target
(case_pattern) @case
[(import_statement) (import_from_statement) (future_import_statement)] @import
[(global_statement) (nonlocal_statement)] @global
"""
# The nodes that can hold the names which are assigned to, as in `first, *rest = items`.
_TARGET_GROUPS = (
    "pattern_list",
    "tuple_pattern",
    "list_pattern",
    "list_splat_pattern",
    "dictionary_splat_pattern",
    "as_pattern_target",
    "tuple",
    "list",
    "parenthesized_expression",
    "type",
)
_PLAIN_ALL = re.compile(
    rb"""
    ^__all__\b [^=\n]* = \s* [\[(]                # With or without an annotation.
    ( (?: [\s,] | "\w+" | '\w+' | \#.*\n )*+ )    # Only quoted names, commas and comments.
    [\])] [ \t]* $
    """,
    re.MULTILINE | re.VERBOSE,
)


def scan(path: str, source: bytes) -> Facts:
    """Return the facts of a Python file."""
    root = Parser(_LANGUAGE).parse(source + b"\n").root_node
    found = capture(_LANGUAGE, _PATTERNS, root)
    file = _PythonScan(source, found)
    names = offsets(found["name"]) - file.not_uses - offsets(found["label"])
    facts = file.facts(names, offsets(found["member"]), shared=bool(file.stars))
    return facts._replace(public=_public_names(source))


def _public_names(source: bytes) -> list[str] | None:
    """Return the names in `__all__`, or None unless it is a plain list that is set once and never changed."""
    if source.count(b"__all__") != 1:
        return None
    match = _PLAIN_ALL.search(source)
    if match is None:
        return None
    return re.findall(r"""["'](\w+)""", match[1].decode(errors="replace"))


def _targets(node: Node) -> Iterator[Node]:
    """Yield the names that assigning to a node binds, in order."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if node.type == "identifier":
            yield node
        elif node.type in _TARGET_GROUPS:
            waiting += reversed(node.named_children)


class _EnclosingDefinition(NamedTuple):
    end: int
    symbol: str
    is_class: bool


class _PythonScan(FileScan):
    def __init__(self, source: bytes, found: Captures) -> None:
        super().__init__(source)
        self._sites: list[DefinitionSite] = []
        self._scope_ranges = [(node.start_byte, node.end_byte, LexicalScope()) for node in found["comprehension"]]
        self._prefixes = {self.top: ""}  # The scopes whose variables are symbols, with how their names begin.

        defined = self._functions_and_classes(found)
        for node in found["lambda"]:
            self._open_function(node, owner=None)
        self.divide(self._scope_ranges)

        for name, symbol in defined:
            self.bind(name, (HERE, (symbol,)))
        self._bind_statements(found)
        self.define(sorted(self._sites, key=lambda site: site.name_offset))
        self._export_imports()

    # Scopes

    def _functions_and_classes(self, found: Captures) -> list[tuple[Node, str]]:
        """Note each one's site and scope, and return its name with its symbol."""
        decorator_starts = {node.children[-1].id: node.start_byte for node in found["decorated"] if node.children}
        defined = []
        enclosing: list[_EnclosingDefinition] = []
        for node in in_order(found["definition"]):
            name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
            if name is None or body is None:
                continue
            while enclosing and enclosing[-1].end <= node.start_byte:
                enclosing.pop()
            outer = enclosing[-1] if enclosing else None
            symbol = f"{outer.symbol}.{self.text(name)}" if outer else self.text(name)
            start = decorator_starts.get(node.id, node.start_byte)
            is_class = node.type == "class_definition"
            if is_class:
                self._open_class(node, body, symbol)
            elif outer and outer.is_class and b"@staticmethod" not in self._source[start : node.start_byte]:
                self._open_function(node, owner=outer.symbol)
            else:
                self._open_function(node, owner=None)
            kind = "class" if is_class else "function"
            self._sites.append(DefinitionSite(symbol, kind, name.start_byte, start, node.end_byte))
            enclosing.append(_EnclosingDefinition(node.end_byte, symbol, is_class))
            defined.append((name, symbol))
        return defined

    def _open_class(self, node: Node, body: Node, symbol: str) -> None:
        scope = LexicalScope(private=True)
        self._scope_ranges.append((body.start_byte, body.end_byte, scope))
        self._prefixes[scope] = f"{symbol}."
        bases = node.child_by_field_name("superclasses")
        if bases is None:
            return
        for base in bases.named_children:
            if base.type in ("identifier", "attribute", "subscript"):
                self.inherit(symbol, base)

    def _open_function(self, node: Node, owner: str | None) -> None:
        """Make a function's scope, which is its body alone: defaults and annotations are read outside.

        The first parameter of a method is an instance of the class `owner`.
        """
        scope = LexicalScope()
        body, parameters = node.child_by_field_name("body"), node.child_by_field_name("parameters")
        if body:
            self._scope_ranges.append((body.start_byte, body.end_byte, scope))
        if parameters is None:
            return
        for parameter in parameters.named_children:
            annotation = parameter.child_by_field_name("type")
            has_default_or_type = parameter.type.endswith("_parameter")
            for name in _targets(parameter.children[0] if has_default_or_type else parameter):
                self.not_uses.add(name.start_byte)
                if owner:
                    scope.bind(self.text(name), Instance((HERE, (owner,))))
                    scope.bind("super", Instance((HERE, (owner, SUPER))))
                    owner = None
                else:
                    scope.bind(self.text(name), instance_of(annotation))

    # Bindings

    def _bind_statements(self, found: Captures) -> None:
        for node in in_order(found["assignment"]):
            self._assignment(node)
        for node in found["target"]:
            for name in _targets(node):
                self.bind(name)
        for node in found["case"]:
            self._case(node)
        for node in in_order(found["import"]):
            self._import(node)
        for node in found["global"]:  # Last, since it undoes bindings.
            self._global(node)

    def _assignment(self, node: Node) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or left.type in ("attribute", "subscript"):
            return
        class_name = None
        if left.type == "identifier":
            class_name = node.child_by_field_name("type") or self._called_name(right)
        scope = self.scope_of(node)
        for name in _targets(left):
            if scope not in self._prefixes:
                self.bind(name, instance_of(class_name))
                continue
            symbol = self._prefixes[scope] + self.text(name)
            self.not_uses.add(name.start_byte)
            self._sites.append(DefinitionSite(symbol, "constant", name.start_byte, node.start_byte, node.end_byte))
            if class_name:
                self.inherit(symbol, class_name)
            # In a class, `clean = staticmethod(clean)` reads its value from outside.
            wraps_outer_name = scope.private and right and self.text(name) in re.findall(r"\w+", self.text(right))
            if not wraps_outer_name:
                self.bind(name, (HERE, (symbol,)))

    def _called_name(self, value: Node | None) -> Node | None:
        """Return the `pay.Gateway` of `pay.Gateway()`, or None if the value is not a call of a dotted name."""
        function = value.child_by_field_name("function") if value else None
        if function and function.type in ("identifier", "attribute") and "(" not in self.text(function):
            return function
        return None

    def _case(self, node: Node) -> None:
        """Bind the names in a pattern. A bare name captures, and a keyword names an attribute."""
        for child in node.named_children:
            if child.type == "dotted_name" and child.named_child_count == 1:
                self.bind(child)
            elif child.type == "keyword_pattern":
                self.not_uses.add(child.start_byte)
                self._case(child)

    def _import(self, node: Node) -> None:
        self.skip(node)
        from_part = node.child_by_field_name("module_name")
        module = "".join(self.text(from_part).split()) if from_part else None
        if module and node.children[-1].type == "wildcard_import":
            self.stars.append(module)
        for item in node.children_by_field_name("name"):
            name = item.child_by_field_name("name") or item
            alias = item.child_by_field_name("alias")
            if module:
                self.bind_import(alias or name, (module, (self.text(name),)))
            elif alias:
                self.bind_import(alias, (self.text(name), ()))
            else:  # `import a.b` binds `a`.
                package = name.children[0]
                self.imports.append((self.text(name), ()))
                self.bind(package, (self.text(package), ()))

    def _global(self, statement: Node) -> None:
        """Let the names of a `global` or `nonlocal` statement mean what they do outside."""
        for name in operands(statement):
            self.not_uses.add(name.start_byte)
            scope = self.scope_of(name)
            if scope is not self.top:
                scope.names.pop(self.text(name), None)

    def _export_imports(self) -> None:
        """Note what the module imports at its top level, since others can import that from it."""
        for name, bindings in self.top.names.items():
            refs = refs_among(bindings)
            if any(module != HERE for module, _ in refs):
                self.exports[name] = refs
