"""The definitions of C and C++."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from gitmem.code.cfamily.lexer import NAME, Lexer
from gitmem.code.cfamily.macros import MACRO
from gitmem.code.definitions import Finder
from gitmem.code.syntax import Definition, name_of, text

_RECORDS = ("struct_specifier", "class_specifier", "union_specifier", "enum_specifier")


def _declarators(node: Node) -> list[Node]:
    """A declarator and those inside it, ending with the name."""
    chain = [node]
    while node.type.endswith("_declarator") and node.type != "structured_binding_declarator":
        inner = node.child_by_field_name("declarator") or next(
            (child for child in node.named_children if child.type.endswith(("declarator", "identifier", "_name"))), None
        )
        if inner is None:
            break
        chain.append(node := inner)
    return chain


def _is_function(declarator: Node) -> bool:
    *outer, name = _declarators(declarator)
    outer = [node for node in outer if node.type != "parenthesized_declarator"]
    return name_of(name).startswith("operator ") or (bool(outer) and outer[-1].type == "function_declarator")


def _dotted(node: Node) -> str:
    """`a::B<T>::f` is `a.B.f`, so that a method has one name inside its class and out of it."""
    scope, *operator = re.split(r"\boperator\b", name_of(node), maxsplit=1)
    count = 1
    while count:
        scope, count = re.subn(r"<[^<>]*>", "", scope)
    name = "".join(scope.split()).removeprefix("::").replace("::", ".")
    if not operator:
        return name
    sign = re.sub(r"(?<=.)\(.*", "", "".join(operator[0].split())).replace("::", "_")  # A cast has its parameters.
    return f"{name}operator{'_' * sign[:1].isalpha()}{sign}"


def _names(node: Node) -> Iterator[str]:
    if name := node.child_by_field_name("name"):
        yield _dotted(name)
    elif node.type in _RECORDS and node.parent:
        yield from list(_names(node.parent))[:1]  # `typedef struct {...} point;`
    for declarator in node.children_by_field_name("declarator"):
        name = _declarators(declarator)[-1]
        arguments = declarator.child_by_field_name("parameters")
        if arguments and not node.child_by_field_name("type") and MACRO.fullmatch(text(name)) and not _in_record(node):
            yield ".".join(re.findall(r"\w+", name_of(declarator)))  # `TEST(Cart, Adds) {...}` is TEST.Cart.Adds.
        elif node.type == "function_definition" and declarator.type == "parenthesized_declarator":
            # C's grammar reads `TEST(adds) {...}` as a type and a name.
            head = name_of(node.child_by_field_name("type") or declarator) + name_of(declarator)
            yield _dotted(name) if _is_function(declarator) else ".".join(re.findall(r"\w+", head))
        else:
            yield _dotted(name)


def _in_record(node: Node) -> bool:
    outer = node.parent
    while outer and outer.type == "template_declaration":
        outer = outer.parent
    return outer is not None and outer.type == "field_declaration_list"


def _declaration(node: Node) -> str | None:
    declarator = node.child_by_field_name("declarator")
    if declarator is None:
        return None
    if node.type != "function_definition" and not _is_function(declarator):
        return "constant"
    if _in_block(node):  # A loop macro, or a variable with constructor arguments.
        return None
    return "method" if _in_record(node) or "::" in name_of(_declarators(declarator)[-1]) else "function"


def _in_block(node: Node) -> bool:
    return node.parent is not None and node.parent.type.endswith(("_statement", "_clause", "_loop"))


def _record(node: Node) -> str | None:
    return "class" if node.child_by_field_name("body") else None


_FINDER = Finder(
    kinds={
        **dict.fromkeys(("function_definition", "declaration", "field_declaration"), _declaration),
        **dict.fromkeys(_RECORDS, _record),
        **dict.fromkeys(("type_definition", "alias_declaration", "concept_definition"), "type"),
    },
    names=_names,
    scopes=("namespace_definition",),
    bodies=("compound_statement",),
    wrappers=("template_declaration",),
)


def definitions(root: Node) -> Iterator[Definition]:
    """The finder puts the `struct a` of `typedef struct a {...} b;` inside b, where C has them side by side."""
    moved: list[tuple[str, str, int]] = []
    for name, kind, nodes, _ in _FINDER(root):
        node = nodes[-1]
        while moved and node.start_byte >= moved[-1][2]:
            moved.pop()
        inside = name
        if moved:
            name = moved[-1][1] + name.removeprefix(moved[-1][0])
        if node.type in _RECORDS and node.parent and node.parent.child_by_field_name("declarator"):
            owner, own = next(_names(node.parent), ""), next(_names(node), "")
            name = name.removesuffix(f"{owner}.{own}") + own if name.endswith(f"{owner}.{own}") else name
            moved.append((inside, name, node.end_byte))
            if own == owner:
                continue
        yield Definition(name, kind, nodes)


LEXER = Lexer(
    raw=rb'(?:u8|[uUL])?R"(?P<fence>[^\s()\\]{0,16})\(.*?\)(?P=fence)"',
    name=NAME + rb"(?:\\\n\w+)*",
    plus=False,
)
