"""C#. Namespaces are left out of names, since nearly every file has just one."""

from __future__ import annotations

import tree_sitter_c_sharp
from tree_sitter import Node

from gitmem.code.cfamily.adapter import WordAdapter
from gitmem.code.cfamily.lexer import CHARACTER, NAME, QUOTED, Lexer
from gitmem.code.definitions import Finder, named
from gitmem.code.syntax import name_of

_CLASSES = ("class", "struct", "interface", "enum", "record")
_METHODS = ("method", "constructor", "destructor", "operator", "conversion_operator", "indexer", "property", "event")
_VERBATIM = rb'@"(?:""|[^"])*"'


def _names(node: Node) -> list[str]:
    if node.type.endswith("field_declaration"):
        variables = [part for child in node.children if child.type == "variable_declaration" for part in child.children]
        return [name for part in variables if part.type == "variable_declarator" for name in named(part)]
    if node.type.endswith("operator_declaration"):
        sign = node.child_by_field_name("operator")
        target = node.child_by_field_name("type")
        return [f"operator{name_of(sign)}" if sign else "operator_" + "".join(name_of(target or node).split())]
    if node.type == "indexer_declaration":
        return ["this"]
    return [f"~{name}" if node.type == "destructor_declaration" else name for name in named(node)]


def _interpolated(depth: int) -> bytes:
    """A pattern for a string with code in it, which may hold strings in turn, down to `depth`."""
    strings = b"|".join([*([_interpolated(depth - 1)] if depth else []), _VERBATIM, QUOTED, CHARACTER])
    piece = rb"(?>%s|[^{}\"])" % strings
    hole = rb"\{\{|\{(?:%s|\{%s*+\})*+\}" % (piece, piece)
    return rb'\$"(?:\\.|%s|[^"\\\n])*+"|(?:\$@|@\$)"(?:""|%s|[^"])*+"' % (hole, hole)


_FINDER = Finder(
    kinds={
        **{f"{sort}_declaration": "class" for sort in _CLASSES},
        **{f"{sort}_declaration": "method" for sort in _METHODS},
        **dict.fromkeys(("field_declaration", "event_field_declaration"), "constant"),
        "delegate_declaration": "type",
        "local_function_statement": "function",
    },
    names=_names,
)

_LEXER = Lexer(
    raw=rb'(?:\$*(?P<fence>"{3,}).*?(?P=fence)|%s|%s)(?:[uU]8)?|%s[uU]8' % (_interpolated(1), _VERBATIM, QUOTED),
    name=rb"@?" + NAME,
    prose=rb"\#[ \t]*(?:region|endregion|pragma[ \t]+warning)\b[^\n]*",
    plus=True,
)

ADAPTER = WordAdapter(tree_sitter_c_sharp.language, _FINDER, _LEXER)
