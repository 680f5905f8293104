"""Python."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from gitmem.code.syntax import operands
from gitmem.graph.facts import HERE, SUPER, Facts
from gitmem.graph.scan.scopes import Instance, Scan, Scope, capture, in_order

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
_GROUPS = (
    *("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern"),
    *("as_pattern_target", "tuple", "list", "parenthesized_expression", "type"),
)
_ALL = re.compile(rb"""(?m)^__all__\b[^=\n]*=\s*[\[(]((?:[\s,]|"\w+"|'\w+'|#.*\n)*+)[\])][ \t]*$""")

Captures = Mapping[str, list[Node]]


def scan(path: str, source: bytes) -> Facts:
    found = capture(_LANGUAGE, _PATTERNS, Parser(_LANGUAGE).parse(source + b"\n").root_node)
    file = _File(source, found)
    names = {node.start_byte for node in found["name"]}.difference(file.unread, (n.start_byte for n in found["label"]))
    facts = file.facts(names, (node.start_byte for node in found["member"]), shared=bool(file.stars))
    listed = _ALL.search(source) if source.count(b"__all__") == 1 else None
    return facts._replace(public=re.findall(r"""["'](\w+)""", listed[1].decode(errors="replace"))) if listed else facts


def _targets(node: Node | None) -> Iterator[Node]:
    waiting = [node] if node else []
    while waiting:
        node = waiting.pop()
        if node.type == "identifier":
            yield node
        elif node.type in _GROUPS:
            waiting += reversed(node.named_children)


class _File(Scan):
    def __init__(self, source: bytes, found: Captures) -> None:
        super().__init__(source)
        self.unread: set[int] = set()  # Where names are bound rather than used.
        self._found: list[tuple[str, str, int, int, int]] = []
        self._ranges = [(node.start_byte, node.end_byte, Scope()) for node in found["comprehension"]]
        self._prefixes = {self.top: ""}  # The scopes whose variables are symbols.
        named = list(self._definitions(found))
        for node in found["lambda"]:
            self._function(node, None)
        self.divide(self._ranges)
        for name, symbol in named:
            self.unread.add(name.start_byte)
            self.bind(name, (HERE, (symbol,)))
        for node in in_order(found["assignment"]):
            self._assignment(node)
        for node in (name for target in found["target"] for name in _targets(target)):
            self.unread.add(node.start_byte)
            self.bind(node)
        for node in found["case"]:
            self._case(node)
        for node in in_order(found["import"]):
            self._import(node)
        for node in (name for statement in found["global"] for name in operands(statement)):
            self.unread.add(node.start_byte)
            if (scope := self.scopes.at(node.start_byte)) is not self.top:
                scope.names.pop(self.text(node), None)
        self.define(sorted(self._found, key=lambda definition: definition[2]))
        for exported, bindings in self.top.names.items():
            refs = [binding for binding in bindings if binding and not isinstance(binding, Instance)]
            if any(module != HERE for module, _ in refs):
                self.exports[exported] = refs

    def _definitions(self, found: Captures) -> Iterator[tuple[Node, str]]:
        starts = {inner.id: node.start_byte for node in found["decorated"] for inner in node.children[-1:]}
        outer: list[tuple[int, str, bool]] = []
        for node in in_order(found["definition"]):
            name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
            if name is None or body is None:
                continue
            while outer and outer[-1][0] <= node.start_byte:
                outer.pop()
            symbol = f"{outer[-1][1]}.{self.text(name)}" if outer else self.text(name)
            is_class, start = node.type == "class_definition", starts.get(node.id, node.start_byte)
            self._found.append((symbol, "class" if is_class else "function", name.start_byte, start, node.end_byte))
            if is_class:
                self._ranges.append((body.start_byte, body.end_byte, scope := Scope(private=True)))
                self._prefixes[scope] = f"{symbol}."
                bases = node.child_by_field_name("superclasses")
                for base in bases.named_children if bases else ():
                    if base.type in ("identifier", "attribute", "subscript"):
                        self.inherit(symbol, base)
            else:
                bound = outer and outer[-1][2] and b"@staticmethod" not in self._source[start : node.start_byte]
                self._function(node, outer[-1][1] if bound else None)
            outer.append((node.end_byte, symbol, is_class))
            yield name, symbol

    def _function(self, node: Node, owner: str | None) -> None:
        """Its scope is its body alone: defaults and annotations are read outside."""
        scope, parameters = Scope(), node.child_by_field_name("parameters")
        if body := node.child_by_field_name("body"):
            self._ranges.append((body.start_byte, body.end_byte, scope))
        for parameter in parameters.named_children if parameters else ():
            annotation = parameter.child_by_field_name("type")
            for name in _targets(parameter.children[0] if parameter.type.endswith("_parameter") else parameter):
                self.unread.add(name.start_byte)
                if owner:
                    scope.bind(self.text(name), Instance((HERE, (owner,))))
                    scope.bind("super", Instance((HERE, (owner, SUPER))))
                else:
                    scope.bind(self.text(name), Instance(annotation.start_byte) if annotation else None)
                owner = None

    def _assignment(self, node: Node) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or left.type in ("attribute", "subscript"):
            return
        maker = right.child_by_field_name("function") if right else None
        if maker and (maker.type not in ("identifier", "attribute") or "(" in self.text(maker)):
            maker = None
        typed = (node.child_by_field_name("type") or maker) if left.type == "identifier" else None
        scope = self.scopes.at(node.start_byte)
        for name in _targets(left):
            self.unread.add(name.start_byte)
            if scope not in self._prefixes:
                self.bind(name, Instance(typed.start_byte) if typed else None)
                continue
            symbol = self._prefixes[scope] + self.text(name)
            self._found.append((symbol, "constant", name.start_byte, node.start_byte, node.end_byte))
            if typed:
                self.inherit(symbol, typed)
            # In a class, `clean = staticmethod(clean)` reads its value from outside.
            if not (scope.private and right and self.text(name) in re.findall(r"\w+", self.text(right))):
                self.bind(name, (HERE, (symbol,)))

    def _case(self, node: Node) -> None:
        """A bare name in a pattern captures, and a keyword names an attribute."""
        for child in node.named_children:
            if child.type == "dotted_name" and child.named_child_count == 1:
                self.unread.add(child.start_byte)
                self.bind(child)
            elif child.type == "keyword_pattern":
                self.unread.add(child.start_byte)
                self._case(child)

    def _import(self, node: Node) -> None:
        self.unread.update(range(node.start_byte, node.end_byte))
        origin = node.child_by_field_name("module_name")
        module = "".join(self.text(origin).split()) if origin else None
        if module and node.children[-1].type == "wildcard_import":
            self.stars.append(module)
        for item in node.children_by_field_name("name"):
            name, alias = item.child_by_field_name("name") or item, item.child_by_field_name("alias")
            if module:
                self.bind_import(alias or name, (module, (self.text(name),)))
            elif alias:
                self.bind_import(alias, (self.text(name), ()))
            else:
                self.imports.append((self.text(name), ()))
                self.bind(name.children[0], (self.text(name.children[0]), ()))
