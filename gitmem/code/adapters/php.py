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
from gitmem.code.outline import SymbolKind
from gitmem.code.punctuation import bracketed, is_empty_brackets, parentheses, separated, uncommented
from gitmem.code.syntax import (
    Part,
    Rule,
    SyntaxAdapter,
    drop,
    group,
    keep,
    name_of,
    operands,
    parent_type,
    text,
    verbatim,
)

_SLOTS = (
    "argument", "array_element_initializer", "assignment_expression", "augmented_assignment_expression",
    "return_statement", "echo_statement", "expression_statement", "parenthesized_expression", "const_element",
    "include_expression", "include_once_expression", "require_expression", "require_once_expression",
)  # fmt: skip
_LISTS = ("formal_parameters", "anonymous_function_use_clause", "match_block", "namespace_use_group")
_CONTROL = ("if_statement", "else_clause", "else_if_clause", "for_statement", "foreach_statement", "while_statement")
_CASELESS = (
    "boolean", "null", "primitive_type", "relative_scope", "abstract", "and", "as", "break", "case", "catch",
    "class", "const", "continue", "default", "do", "echo", "else", "elseif", "extends", "final", "finally", "fn",
    "for", "foreach", "function", "if", "implements", "instanceof", "interface", "match", "namespace", "new", "or",
    "private", "protected", "public", "return", "static", "switch", "throw", "trait", "try", "use", "while", "xor",
)  # fmt: skip
_CAST_SYNONYMS = {b"integer": b"int", b"boolean": b"bool", b"double": b"float"}

_DEFINE_CALL = r"""\\?define\s*\(\s*['"](?P<name>\w+)['"]\s*,"""  # define('NAME', ...
_ANNOTATIONS = rb"(?s)@[A-Z]\w*[\\(].*(?=\*/)"  # From the first `@Name(` or `@Name\` to the end of the comment.
_DOC_LINE_BREAK = rb"\s*\n\s*\*?\s*"  # With the star that starts the next line.


def _names(node: Node) -> list[str]:
    if node.type == "function_call_expression":
        define = re.match(_DEFINE_CALL, name_of(node))
        return [define["name"]] if define else []
    if node.type == "namespace_definition":
        if not node.child_by_field_name("body"):
            return []
        return [name.replace("\\", ".") for name in named(node)]
    elements = [name_of(child.named_children[0]) for child in node.children if child.type.endswith("_element")]
    return [name.removeprefix("$") for name in named(node) or elements]


def _call_kind(node: Node) -> SymbolKind | None:
    return "constant" if _names(node) else None


def _annotations(node: Node) -> Sequence[Part]:
    """A comment is only its annotations, such as `@Route("/")` and `@ORM\\Id`, which frameworks act on."""
    if not text(node).startswith(b"/**"):
        return ()
    annotations = re.search(_ANNOTATIONS, text(node))
    if not annotations:
        return ()
    return [re.sub(_DOC_LINE_BREAK, b" ", annotations[0]).strip()]


def _is_annotated_comment(node: Node) -> bool:
    return node.type == "comment" and bool(_annotations(node))


def _declare_statements(root: Node) -> list[Node]:
    return [node for node in root.children if node.type == "declare_statement"]


_FINDER = Finder(
    kinds={
        "function_definition": "function",
        "method_declaration": "method",
        "class_declaration": "class",
        "interface_declaration": "type",
        "trait_declaration": "type",
        "enum_declaration": "type",
        "const_declaration": "constant",
        "property_declaration": "constant",
        "enum_case": "constant",
        "function_call_expression": _call_kind,
    },
    names=_names,
    scopes=("namespace_definition",),
    bodies=("anonymous_function", "arrow_function"),
    leading=_is_annotated_comment,
)


def _string(node: Node) -> Sequence[Part]:
    """A string without variables in it is its value, in either kind of quotes."""
    if node.has_error or any(child.type not in ("string_content", "escape_sequence") for child in operands(node)):
        return verbatim(node)
    quoted = text(node).lstrip(b"bB")
    if quoted.startswith(b"'"):
        return [literal(unescaped(quoted[1:-1], plain=b"\\'"))]
    return [literal(unescaped(quoted[1:-1], plain=b'\\"$', special=rb"[nrtvef0-7xu]"))]


def _heredoc(node: Node) -> Sequence[Part]:
    """A heredoc loses the indentation of its closing tag."""
    return [dedented(text(node), closing_margin(text(node)))]


def _array(node: Node) -> Sequence[Part]:
    """`array()` and `list()` are `[]`. Only the last comma is optional, since the others can mark holes."""
    if node.has_error:
        return keep(node)
    items = bracketed(node)
    if node.children[0].type != "[":
        items = items[1:]  # The bracket follows a keyword.
    if items and items[-1].type == ",":
        items.pop()
    return group(node.type, items)


def _arguments(node: Node) -> Sequence[Part]:
    """`new A()` is `new A`."""
    if is_empty_brackets(node) and parent_type(node) in ("object_creation_expression", "anonymous_class", "attribute"):
        return ()
    return separated(node)


def _block(node: Node) -> Sequence[Part]:
    """Braces around a single statement are optional, unless it could take an `else`, which the grammar misplaces."""
    statements = bracketed(node)
    if parent_type(node) not in _CONTROL or len(statements) != 1 or node.has_error:
        return keep(node)
    return keep(node) if statements[0].type in _CONTROL else statements


def _else(node: Node) -> Sequence[Part]:
    """`else if` is `elseif`."""
    statement = uncommented(node)[-1]
    if node.has_error or statement.type != "if_statement":
        return keep(node)
    _, condition, body, *alternatives = uncommented(statement)
    return [*group("else_if_clause", [b"elseif", condition, body]), *alternatives]


def _member(node: Node) -> Sequence[Part]:
    """Modifiers come in any order, and `public` is the default."""
    if node.has_error:
        return keep(node)
    modifiers = {text(child).lower() for child in node.children if child.type.endswith("_modifier")}
    rest = [child for child in node.children if not child.type.endswith("_modifier")]
    return group(node.type, [*sorted(modifiers - {b"public", b"var"}), *rest])


def _cast_type(node: Node) -> Sequence[Part]:
    name = text(node).lower()
    return [_CAST_SYNONYMS.get(name, name)]


def _lower_case(node: Node) -> Sequence[Part]:
    return [text(node).lower()]


_RULES: dict[str, Rule] = {
    "comment": _annotations,
    "arguments": _arguments,
    "compound_statement": _block,
    "else_clause": _else,
    "parenthesized_expression": parentheses(_SLOTS, binary="binary_expression"),
    "cast_type": _cast_type,
    "<>": lambda node: [b"!="],
    "empty_statement": drop,
    **dict.fromkeys(("ERROR", "text_interpolation", "shell_command_expression"), verbatim),
    **dict.fromkeys(("heredoc", "nowdoc"), _heredoc),
    **dict.fromkeys(("string", "encapsed_string"), _string),
    **dict.fromkeys(("integer", "float"), number),
    **dict.fromkeys(("array_creation_expression", "list_literal"), _array),
    **dict.fromkeys(("method_declaration", "property_declaration", "const_declaration"), _member),
    **dict.fromkeys(_LISTS, separated),
    **dict.fromkeys(_CASELESS, _lower_case),
}

ADAPTER = SyntaxAdapter(tree_sitter_php.language_php, governed(_FINDER, _declare_statements), _RULES)
