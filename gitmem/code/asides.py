"""The parts of a syntax tree that seldom decide what code does: declared types, modifiers and imports.

The rules go by the names that tree-sitter grammars commonly give to nodes and fields, so a new language needs none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache

from tree_sitter import Node

from gitmem.code.outline import Aside, AsideKind, inside_any

_IMPORTS = {
    "import_statement",
    "import_from_statement",
    "future_import_statement",
    "import_declaration",
    "import_header",
    "import",
    "use_declaration",
    "using_directive",
    "namespace_use_declaration",
    "preproc_include",
}
_TYPES = {"type_annotation", "type_parameters", "type_arguments", "type_predicate_annotation", "throws"}
# The fields that hold a type, and the nodes in which that only declares something. In `new Foo()` and in
# `type Foo struct {...}`, the type is what the code is about.
_TYPE_FIELDS = ("type", "return_type", "result", "returns")
_DECLARES = r"parameter|declaration|definition|assignment|^(var|const)_spec$|^(function|const|static)_item$"
_DEFINES_A_TYPE = r"^type_|alias"
_LISTS_VALUES = rb"""Literal\[|['"]\s*\|\s*['"]"""
_HOLDS_A_CALL = rb"Annotated\[[^(]*\("  # As in `Annotated[User, Depends(require_admin)]`, which is run.
_FIELDS = ("field_declaration", "property_signature")
_BEFORE_A_TYPE = (":", "->")
_TYPE_ASSERTIONS = ("as_expression", "satisfies_expression", "non_null_expression")  # `x as T`, and `x!`.
# Not `async`, `unsafe` or `synchronized`, which change what happens.
_MODIFIERS = {
    *("public", "private", "protected", "internal", "fileprivate", "export", "visibility_modifier"),
    *("static", "final", "abstract", "sealed", "override", "virtual", "inline", "readonly", "mutable_specifier"),
    *("const", "let", "var", "val"),
}
_OVERRIDE_MARKS = (b"@Override", b"@override", b"@typing.override", b"@t.override")


def find(root: Node, ignored: Sequence[Aside] = ()) -> list[Aside]:
    """Return the asides below a node, in order. None lies inside another."""
    found: list[Aside] = []
    is_ignored = inside_any(ignored)
    waiting = [root]
    while waiting:  # Not recursion: generated code nests thousands deep.
        node = waiting.pop()
        if ignored and is_ignored(*node.byte_range):
            continue
        kind = _kind_of(node)
        if kind:
            found.append(Aside(kind, node.start_byte, node.end_byte))
        elif node.child_count:
            types = list(_declared_types(node)) if _may_declare(node.type) else []
            found += [Aside("types", part.start_byte, part.end_byte) for part in types]
            waiting += [child for child in node.children if child not in types] if types else node.children
    return sorted(found, key=lambda aside: aside.start)


def _kind_of(node: Node) -> AsideKind | None:
    node_type = node.type
    if node_type in _MODIFIERS:
        return "modifiers"
    if node_type in _TYPES:
        return None if _type_decides(node, node.parent) else "types"
    if node_type in _IMPORTS and node.is_named:
        return "imports"
    if node_type in ("marker_annotation", "decorator") and node.text in _OVERRIDE_MARKS:
        return "modifiers"
    return None


@cache
def _may_declare(node_type: str) -> bool:
    if node_type in _TYPE_ASSERTIONS:
        return True
    return bool(re.search(_DECLARES, node_type)) and not re.search(_DEFINES_A_TYPE, node_type)


def _declared_types(node: Node) -> Iterator[Node]:
    """Yield the children of a declaration that spell its type, with the `:` or `->` before each."""
    if node.type in _TYPE_ASSERTIONS:
        yield from node.children[1:]
        return
    for field in _TYPE_FIELDS:
        declared = node.child_by_field_name(field)
        if declared is not None and declared.child_by_field_name("body") is None:  # Not C's `struct {...} name;`.
            if _type_decides(declared, node):
                continue
            before = declared.prev_sibling
            if before is not None and before.type in _BEFORE_A_TYPE:
                yield before
            yield declared


def _type_decides(declared: Node, declaration: Node | None) -> bool:
    """Return whether a type is what its line is about: values, a call, a bare field's type, or a Go receiver."""
    if declaration is None:
        return False
    if re.search(_LISTS_VALUES, declared.text or b"") or re.search(_HOLDS_A_CALL, declared.text or b""):
        return True
    if declaration.type == "assignment":  # As in a Python dataclass.
        return declaration.child_by_field_name("right") is None
    if declaration.type in _FIELDS:
        return b"=" not in (declaration.text or b"")
    parameters = declaration.parent
    return bool(parameters and parameters.parent and parameters.parent.child_by_field_name("receiver") == parameters)


def string_around(root: Node, line: int) -> tuple[int, int] | None:
    """Return the first and last line of the string that runs on from the line before into this one, if any does."""
    row = line - 1
    node = root.descendant_for_point_range((row, 0), (row, 0))
    found = None
    while node is not None:
        is_string = re.search("string|heredoc|text_block", node.type)
        if is_string and node.start_point.row < row <= node.end_point.row:
            found = (node.start_point.row + 1, node.end_point.row + 1)
        node = node.parent
    return found
