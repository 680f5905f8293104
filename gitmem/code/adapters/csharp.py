"""C#. Namespaces are left out of names, since nearly every file has just one."""

from __future__ import annotations

import tree_sitter_c_sharp
from tree_sitter import Node

from gitmem.code.cfamily.adapter import WordAdapter
from gitmem.code.cfamily.lexer import CHARACTER, NAME, QUOTED, Lexer
from gitmem.code.definitions import Finder, named
from gitmem.code.syntax import name_of

_VERBATIM = rb'@"(?:""|[^"])*"'
_RAW = rb'\$*(?P<fence>"{3,}).*?(?P=fence)'  # It ends with as many quotes as it starts with.
_UTF8_SUFFIX = rb"[uU]8"
_EDITOR_DIRECTIVE = rb"\#[ \t]*(?:region|endregion|pragma[ \t]+warning)\b[^\n]*"


def _names(node: Node) -> list[str]:
    if node.type.endswith("field_declaration"):
        return _field_names(node)
    if node.type.endswith("operator_declaration"):
        return [_operator_name(node)]
    if node.type == "indexer_declaration":
        return ["this"]
    if node.type == "destructor_declaration":
        return [f"~{name}" for name in named(node)]
    return named(node)


def _field_names(node: Node) -> list[str]:
    names = []
    for declaration in node.children:
        if declaration.type != "variable_declaration":
            continue
        for declarator in declaration.children:
            if declarator.type == "variable_declarator":
                names += named(declarator)
    return names


def _operator_name(node: Node) -> str:
    """Return a name such as `operator+`, or for a conversion, `operator_int`."""
    sign = node.child_by_field_name("operator")
    if sign:
        return f"operator{name_of(sign)}"
    target = node.child_by_field_name("type") or node
    return "operator_" + "".join(name_of(target).split())


def _interpolated(depth: int) -> bytes:
    """Return a pattern for a string with code in it, which may hold such strings in turn, down to `depth`."""
    strings = [_VERBATIM, QUOTED, CHARACTER]
    if depth:
        strings.insert(0, _interpolated(depth - 1))
    code = rb"(?>%s|[^{}\"])" % b"|".join(strings)  # A whole string, or one character.
    hole = rb"\{\{|\{(?:%s|\{%s*+\})*+\}" % (code, code)  # An escaped brace, or code with one level of braces in it.
    ordinary = rb'\$"(?:\\.|%s|[^"\\\n])*+"' % hole
    verbatim = rb'(?:\$@|@\$)"(?:""|%s|[^"])*+"' % hole
    return ordinary + b"|" + verbatim


_FINDER = Finder(
    kinds={
        "class_declaration": "class",
        "struct_declaration": "class",
        "interface_declaration": "class",
        "enum_declaration": "class",
        "record_declaration": "class",
        "method_declaration": "method",
        "constructor_declaration": "method",
        "destructor_declaration": "method",
        "operator_declaration": "method",
        "conversion_operator_declaration": "method",
        "indexer_declaration": "method",
        "property_declaration": "method",
        "event_declaration": "method",
        "field_declaration": "constant",
        "event_field_declaration": "constant",
        "delegate_declaration": "type",
        "local_function_statement": "function",
    },
    names=_names,
)

_SPECIAL_STRING = b"|".join([_RAW, _interpolated(depth=1), _VERBATIM])
_LEXER = Lexer(
    raw=rb"(?:%s)(?:%s)?|%s" % (_SPECIAL_STRING, _UTF8_SUFFIX, QUOTED + _UTF8_SUFFIX),
    name=rb"@?" + NAME,
    ignored=_EDITOR_DIRECTIVE,
    joins_with_plus=True,
)

ADAPTER = WordAdapter(tree_sitter_c_sharp.language, _FINDER, _LEXER)
