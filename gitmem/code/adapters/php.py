"""PHP."""

from __future__ import annotations

import re
from collections.abc import Sequence

import tree_sitter_php
from tree_sitter import Node

from gitmem.code.definitions import Finder, named
from gitmem.code.directives import governed
from gitmem.code.interpolation import closing_margin, dedented, unescaped
from gitmem.code.literals import literal, number
from gitmem.code.punctuation import code, parentheses, separated
from gitmem.code.syntax import Part, Rule, SyntaxAdapter, drop, group, keep, name_of, operands, text, verbatim

_SLOTS = (
    *("argument", "array_element_initializer", "assignment_expression", "augmented_assignment_expression"),
    *("return_statement", "echo_statement", "expression_statement", "parenthesized_expression", "const_element"),
    *("include_expression", "include_once_expression", "require_expression", "require_once_expression"),
)
_LISTS = ("formal_parameters", "anonymous_function_use_clause", "match_block", "namespace_use_group")
_CONTROL = ("if_statement", "else_clause", "else_if_clause", "for_statement", "foreach_statement", "while_statement")
_CASELESS = (
    *("boolean", "null", "primitive_type", "relative_scope", "abstract", "and", "as", "break", "case", "catch"),
    *("class", "const", "continue", "default", "do", "echo", "else", "elseif", "extends", "final", "finally", "fn"),
    *("for", "foreach", "function", "if", "implements", "instanceof", "interface", "match", "namespace", "new", "or"),
    *("private", "protected", "public", "return", "static", "switch", "throw", "trait", "try", "use", "while", "xor"),
)
_CASTS = {b"integer": b"int", b"boolean": b"bool", b"double": b"float"}


def _names(node: Node) -> list[str]:
    if node.type == "function_call_expression":
        defined = re.match(r"""\\?define\s*\(\s*['"](\w+)['"]\s*,""", name_of(node))
        return [defined[1]] if defined else []
    if node.type == "namespace_definition":
        return [name.replace("\\", ".") for name in named(node) if node.child_by_field_name("body")]
    elements = [child.named_children[0] for child in node.children if child.type.endswith("_element")]
    return [name.removeprefix("$") for name in named(node) or map(name_of, elements)]


def _annotations(node: Node) -> Sequence[Part]:
    """Frameworks act on annotations in doc comments, such as `@Route("/")` and `@ORM\\Id`."""
    found = re.search(rb"@[A-Z]\w*[\\(].*(?=\*/)", text(node), re.DOTALL) if text(node).startswith(b"/**") else None
    return [re.sub(rb"\s*\n\s*\*?\s*", b" ", found[0]).strip()] if found else ()


_FIND = Finder(
    {
        "function_definition": "function",
        "method_declaration": "method",
        "class_declaration": "class",
        "function_call_expression": lambda node: "constant" if _names(node) else None,
        **dict.fromkeys(("interface_declaration", "trait_declaration", "enum_declaration"), "type"),
        **dict.fromkeys(("const_declaration", "property_declaration", "enum_case"), "constant"),
    },
    _names,
    scopes=("namespace_definition",),
    bodies=("anonymous_function", "arrow_function"),
    leading=lambda node: node.type == "comment" and bool(_annotations(node)),
)


def _string(node: Node) -> Sequence[Part]:
    source = text(node).lstrip(b"bB")
    if node.has_error or any(child.type not in ("string_content", "escape_sequence") for child in operands(node)):
        return verbatim(node)
    if source.startswith(b"'"):
        return [literal(unescaped(source[1:-1], b"\\'"))]
    return [literal(unescaped(source[1:-1], b'\\"$', rb"[nrtvef0-7xu]"))]


def _array(node: Node) -> Sequence[Part]:
    """`array()` and `list()` are `[]`. Only the last comma is optional, since the others can mark holes."""
    if node.has_error:
        return keep(node)
    items = code(node)[1 if node.children[0].type == "[" else 2 : -1]
    return group(node.type, items[:-1] if items and items[-1].type == "," else items)


def _arguments(node: Node) -> Sequence[Part]:
    optional = node.parent and node.parent.type in ("object_creation_expression", "anonymous_class", "attribute")
    return () if optional and len(code(node)) == 2 and not node.has_error else separated(node)


def _block(node: Node) -> Sequence[Part]:
    """Braces around a single statement are optional, unless it could take an `else`, which the grammar misplaces."""
    inner = code(node)[1:-1]
    optional = node.parent and node.parent.type in _CONTROL and len(inner) == 1 and not node.has_error
    return inner if optional and inner[0].type not in _CONTROL else keep(node)


def _else(node: Node) -> Sequence[Part]:
    """`else if` is `elseif`."""
    last = code(node)[-1]
    if node.has_error or last.type != "if_statement":
        return keep(node)
    _, condition, body, *alternatives = code(last)
    return [*group("else_if_clause", [b"elseif", condition, body]), *alternatives]


def _member(node: Node) -> Sequence[Part]:
    """Modifiers come in any order, and `public` is the default."""
    modifiers = {text(child).lower() for child in node.children if child.type.endswith("_modifier")}
    rest = [child for child in node.children if not child.type.endswith("_modifier")]
    return keep(node) if node.has_error else group(node.type, [*sorted(modifiers - {b"public", b"var"}), *rest])


_RULES: dict[str, Rule] = {
    "comment": _annotations,
    "arguments": _arguments,
    "compound_statement": _block,
    "else_clause": _else,
    "parenthesized_expression": parentheses(_SLOTS, "binary_expression"),
    "cast_type": lambda node: [_CASTS.get(text(node).lower(), text(node).lower())],
    "<>": lambda node: [b"!="],
    "empty_statement": drop,
    **dict.fromkeys(("ERROR", "text_interpolation", "shell_command_expression"), verbatim),
    **dict.fromkeys(("heredoc", "nowdoc"), lambda node: [dedented(text(node), closing_margin(text(node)))]),
    **dict.fromkeys(("string", "encapsed_string"), _string),
    **dict.fromkeys(("integer", "float"), number),
    **dict.fromkeys(("array_creation_expression", "list_literal"), _array),
    **dict.fromkeys(("method_declaration", "property_declaration", "const_declaration"), _member),
    **dict.fromkeys(_LISTS, separated),
    **dict.fromkeys(_CASELESS, lambda node: [text(node).lower()]),
}

ADAPTER = SyntaxAdapter(
    tree_sitter_php.language_php,
    governed(_FIND, lambda root: [node for node in root.children if node.type == "declare_statement"]),
    _RULES,
)
