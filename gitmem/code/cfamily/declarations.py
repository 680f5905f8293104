"""The definitions of C and C++, and the lexer for both."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from gitmem.code.cfamily.lexer import ENCODING_PREFIX, NAME, Lexer
from gitmem.code.cfamily.macros import MACRO
from gitmem.code.definitions import Finder
from gitmem.code.outline import SymbolKind
from gitmem.code.syntax import Definition, name_of, parent_type, text

_RECORDS = ("struct_specifier", "class_specifier", "union_specifier", "enum_specifier")
_RAW_STRING = ENCODING_PREFIX + rb'R"(?P<fence>[^\s()\\]{0,16})\(.*?\)(?P=fence)"'  # R"fence(text)fence"
_NAME_OVER_LINES = NAME + rb"(?:\\\n\w+)*"

LEXER = Lexer(raw=_RAW_STRING, name=_NAME_OVER_LINES, joins_with_plus=False)


def _declarators(node: Node) -> list[Node]:
    """Return a declarator and those inside it, ending with the name."""
    chain = [node]
    while node.type.endswith("_declarator") and node.type != "structured_binding_declarator":
        inner = node.child_by_field_name("declarator") or _unlabelled_inner(node)
        if inner is None:
            break
        chain.append(inner)
        node = inner
    return chain


def _unlabelled_inner(declarator: Node) -> Node | None:
    for child in declarator.named_children:
        if child.type.endswith(("declarator", "identifier", "_name")):
            return child
    return None


def _is_function(declarator: Node) -> bool:
    """Return whether a declarator declares a function, and not a variable such as a pointer to one."""
    *outer, name = _declarators(declarator)
    if name_of(name).startswith("operator "):
        return True
    outer = [node for node in outer if node.type != "parenthesized_declarator"]
    return bool(outer) and outer[-1].type == "function_declarator"


def _dotted(node: Node) -> str:
    """Return `a::B<T>::f` as `a.B.f`, so that a method has one name inside its class and out of it."""
    scope, *operator = re.split(r"\boperator\b", name_of(node), maxsplit=1)
    removed = 1
    while removed:
        scope, removed = re.subn(r"<[^<>]*>", "", scope)  # Template arguments, the innermost first.
    name = "".join(scope.split()).removeprefix("::").replace("::", ".")
    if not operator:
        return name
    sign = "".join(operator[0].split())
    sign = re.sub(r"(?<=.)\(.*", "", sign)  # A cast comes with its parameters, while `operator()` has its own brackets.
    separator = "_" if sign[:1].isalpha() else ""
    return f"{name}operator{separator}{sign.replace('::', '_')}"


def _names(node: Node) -> Iterator[str]:
    name = node.child_by_field_name("name")
    if name:
        yield _dotted(name)
    elif node.type in _RECORDS and node.parent:
        yield from islice(_names(node.parent), 1)  # As in `typedef struct {...} point;`.
    for declarator in node.children_by_field_name("declarator"):
        yield _declared_name(node, declarator)


def _declared_name(node: Node, declarator: Node) -> str:
    """Return the name that one declarator of a declaration defines. `TEST(Cart, Adds) {...}` is TEST.Cart.Adds."""
    name = _declarators(declarator)[-1]
    declared_type = node.child_by_field_name("type")
    has_arguments = declarator.child_by_field_name("parameters")
    if has_arguments and not declared_type and MACRO.fullmatch(text(name)) and not _in_record(node):
        return _words_with_dots(name_of(declarator))
    # C's grammar reads `TEST(adds) {...}` as a type and a name.
    in_parentheses = node.type == "function_definition" and declarator.type == "parenthesized_declarator"
    if in_parentheses and not _is_function(declarator):
        return _words_with_dots(name_of(declared_type or declarator) + name_of(declarator))
    return _dotted(name)


def _words_with_dots(code: str) -> str:
    return ".".join(re.findall(r"\w+", code))


def _in_record(node: Node) -> bool:
    outer = node.parent
    while outer and outer.type == "template_declaration":
        outer = outer.parent
    return outer is not None and outer.type == "field_declaration_list"


def _declaration_kind(node: Node) -> SymbolKind | None:
    declarator = node.child_by_field_name("declarator")
    if declarator is None:
        return None
    if node.type != "function_definition" and not _is_function(declarator):
        return "constant"
    if parent_type(node).endswith(("_statement", "_clause", "_loop")):
        return None  # In a block, it is a loop macro, or a variable with constructor arguments.
    if _in_record(node) or "::" in name_of(_declarators(declarator)[-1]):
        return "method"
    return "function"


def _record_kind(node: Node) -> SymbolKind | None:
    return "class" if node.child_by_field_name("body") else None


_FINDER = Finder(
    kinds={
        "function_definition": _declaration_kind,
        "declaration": _declaration_kind,
        "field_declaration": _declaration_kind,
        "type_definition": "type",
        "alias_declaration": "type",
        "concept_definition": "type",
        **dict.fromkeys(_RECORDS, _record_kind),
    },
    names=_names,
    scopes=("namespace_definition",),
    bodies=("compound_statement",),
    wrappers=("template_declaration",),
)


class _LiftedRecord(NamedTuple):
    """A record that was taken out of the declaration around it, so that its members need its new name too."""

    nested_name: str
    name: str
    end_byte: int


def definitions(root: Node) -> Iterator[Definition]:
    """Yield the definitions of a file.

    The finder puts the `struct a` of `typedef struct a {...} b;` inside b, where C has them side by side.
    """
    lifted: list[_LiftedRecord] = []  # Those around the current definition, the innermost last.
    for definition in _FINDER(root):
        node, name = definition.nodes[-1], definition.name
        while lifted and node.start_byte >= lifted[-1].end_byte:
            lifted.pop()
        if lifted:
            name = lifted[-1].name + name.removeprefix(lifted[-1].nested_name)
        if node.type in _RECORDS and node.parent and node.parent.child_by_field_name("declarator"):
            declared_name = next(_names(node.parent), "")
            record_name = next(_names(node), "")
            nested_ending = f"{declared_name}.{record_name}"
            if name.endswith(nested_ending):
                name = name.removesuffix(nested_ending) + record_name
            lifted.append(_LiftedRecord(definition.name, name, node.end_byte))
            if record_name == declared_name:
                continue
        yield definition._replace(name=name)
