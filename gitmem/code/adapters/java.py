"""Java."""

from __future__ import annotations

import tree_sitter_java
from tree_sitter import Node

from gitmem.code.cfamily.adapter import WordAdapter
from gitmem.code.cfamily.lexer import NAME, Lexer
from gitmem.code.definitions import Finder, named

_TEXT_BLOCK = rb'"""(?:\\.|[^\\])*?"""'


def _names(node: Node) -> list[str]:
    """Return the names that a declaration defines, which are several in `int a, b;`."""
    names = []
    for declarator in node.children_by_field_name("declarator") or [node]:
        names += named(declarator)
    return names


_FINDER = Finder(
    kinds={
        "class_declaration": "class",
        "interface_declaration": "class",
        "enum_declaration": "class",
        "record_declaration": "class",
        "annotation_type_declaration": "class",
        "method_declaration": "method",
        "constructor_declaration": "method",
        "compact_constructor_declaration": "method",
        "annotation_type_element_declaration": "method",
        "field_declaration": "constant",
        "constant_declaration": "constant",
    },
    names=_names,
    scopes=("enum_constant",),
)

_LEXER = Lexer(raw=_TEXT_BLOCK, name=rb"non-sealed\b|@interface\b|" + NAME, joins_with_plus=True)

ADAPTER = WordAdapter(tree_sitter_java.language, _FINDER, _LEXER)
