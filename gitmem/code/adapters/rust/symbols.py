"""The definitions of Rust. A method is named for the type that its `impl` is for."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from gitmem.code.definitions import Finder, named
from gitmem.code.outline import SymbolKind
from gitmem.code.syntax import Definition, Part, name_of, parent_type, text

_CFG_ATTRIBUTE = re.compile(rb"#!?\[\s*cfg\b")


def definitions(root: Node) -> Iterator[Definition]:
    """Yield the definitions of a file, each with what governs it."""
    for definition in _FINDER(root):
        yield definition._replace(context=_governing(definition.nodes[-1]))


def _governing(node: Node) -> list[Part]:
    """Return the `cfg` attributes of everything around a definition, and the trait that it implements."""
    parts: list[Part] = []
    outer = node.parent
    while outer:
        trait = outer.child_by_field_name("trait")
        if trait:
            parts.append(_last_name(trait).encode())
        parts += [attribute for attribute in _attributes(outer) if _CFG_ATTRIBUTE.match(text(attribute))]
        outer = outer.parent
    return parts


def _attributes(node: Node) -> Iterator[Node]:
    """Yield the attributes and comments that precede a node, and then those that open it."""
    before = node.prev_named_sibling
    while before and (before.is_extra or before.type == "attribute_item"):
        yield before
        before = before.prev_named_sibling
    inner: Node | None = node.named_child(0)
    while inner and (inner.is_extra or inner.type == "inner_attribute_item"):
        yield inner
        inner = inner.next_named_sibling


def _names(node: Node) -> list[str]:
    implementing_type = node.child_by_field_name("type")
    if implementing_type and node.type == "impl_item":
        return [_last_name(implementing_type)]
    return named(node)


def _last_name(node: Node) -> str:
    """Return the bare name of a type: `&a::B<T>` is B. A type without one, such as a tuple, is its own text."""
    while inner := node.child_by_field_name("type") or node.child_by_field_name("trait"):
        node = inner
    names = named(node)
    if names:
        return names[0]
    return "".join(name_of(node).split()).replace(",)", ")")


def _function_kind(node: Node) -> SymbolKind:
    body = node.parent
    return "method" if body and parent_type(body) in ("impl_item", "trait_item") else "function"


_FINDER = Finder(
    kinds={
        "function_item": _function_kind,
        "function_signature_item": _function_kind,
        "macro_definition": "function",
        "struct_item": "class",
        "enum_item": "class",
        "union_item": "class",
        "trait_item": "class",
        "type_item": "type",
        "associated_type": "type",
        "const_item": "constant",
        "static_item": "constant",
        "field_declaration": "constant",
        "mod_item": "module",
    },
    names=_names,
    scopes=("impl_item", "enum_variant"),
    bodies=("closure_expression",),
    leading=lambda node: node.type == "attribute_item",
)
