"""Java."""

from __future__ import annotations

import tree_sitter_java
from tree_sitter import Node

from gitmem.code.cfamily.adapter import WordAdapter
from gitmem.code.cfamily.lexer import NAME, Lexer
from gitmem.code.definitions import Finder, named

_CLASSES = ("class", "interface", "enum", "record", "annotation_type")
_METHODS = ("method", "constructor", "compact_constructor", "annotation_type_element")


def _names(node: Node) -> list[str]:
    return [name for part in node.children_by_field_name("declarator") or [node] for name in named(part)]


_FINDER = Finder(
    kinds={
        **{f"{sort}_declaration": "class" for sort in _CLASSES},
        **{f"{sort}_declaration": "method" for sort in _METHODS},
        **dict.fromkeys(("field_declaration", "constant_declaration"), "constant"),
    },
    names=_names,
    scopes=("enum_constant",),
)

_LEXER = Lexer(raw=rb'"""(?:\\.|[^\\])*?"""', name=rb"non-sealed\b|@interface\b|" + NAME, plus=True)

ADAPTER = WordAdapter(tree_sitter_java.language, _FINDER, _LEXER)
