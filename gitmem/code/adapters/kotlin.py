"""Kotlin."""

from __future__ import annotations

import re
from collections.abc import Sequence

import tree_sitter_kotlin
from tree_sitter import Node

from gitmem.code.definitions import Finder, named
from gitmem.code.interpolation import common_margin, dedented, spliced
from gitmem.code.literals import literal, number
from gitmem.code.outline import SymbolKind
from gitmem.code.punctuation import is_empty_brackets, parentheses, separated, uncommented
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
    "value_argument", "property_declaration", "assignment", "return_expression", "function_body",
    "if_expression", "while_statement", "when_subject", "parenthesized_expression",
)  # fmt: skip
_SEPARATED = (
    "source_file", "block", "lambda_literal", "import", "package_header", "property_declaration", "when_entry",
    "value_arguments", "function_value_parameters", "class_parameters", "type_arguments", "type_parameters",
    "collection_literal", "index_expression", "multi_variable_declaration", "function_type_parameters",
    "enum_class_body", "when_expression",
)  # fmt: skip
_KIND_BY_KEYWORD: dict[bytes, SymbolKind] = {
    b"val": "constant",
    b"var": "constant",
    b"class": "class",
    b"object": "class",
    b"interface": "type",
}

_TRIPLE_QUOTE = b'"""'
_NAME_IN_STRING = rb"\$\{?\w+\}?"  # `$name` or `${name}`.
# `${name}`, unless its dollar sign is escaped or a letter follows.
_NEEDLESS_BRACES = rb"(?<![\\$])\$\{([A-Za-z_]\w*)\}(?![\w\x80-\xff])"


def _function_kind(node: Node) -> SymbolKind:
    return "method" if parent_type(node).endswith("class_body") else "function"


def _keyword_kind(node: Node) -> SymbolKind | None:
    """Return the kind that a node's keyword declares. After an annotation, `const val A` can parse as a call."""
    for child in node.children:
        if not child.child_count and text(child) in _KIND_BY_KEYWORD:
            return _KIND_BY_KEYWORD[text(child)]
    return None


def _names(node: Node) -> list[str]:
    if node.type == "infix_expression":
        return re.findall(r"^\w+", name_of(node.children[-1]))
    if node.type == "secondary_constructor":
        return ["constructor"]
    if node.type == "anonymous_initializer":
        return ["init"]
    if node.type == "companion_object":
        return named(node) or ["Companion"]
    receiver = ""  # An extension is named for the type that it extends.
    for child in node.children:
        if child.type in ("user_type", "nullable_type"):
            receiver = re.split(r"[<?]", name_of(child))[0] + "."
        elif child.type == "identifier":
            return [receiver + name_of(child).strip("`")]
        elif child.type.endswith("variable_declaration"):
            return [receiver + name for name in _variable_names(child)]
    return []


def _variable_names(declaration: Node) -> list[str]:
    if declaration.type != "multi_variable_declaration":
        return _names(declaration)
    names = []
    for variable in operands(declaration):
        names += _names(variable)
    return names


def _is_annotation(node: Node) -> bool:
    """Return whether a statement is really `@A(1)` before a declaration, which can parse as `(1)`, annotated."""
    while node.type == "annotated_expression":
        node = uncommented(node)[-1]
        if node.type == "parenthesized_expression":
            return True
    return False


_FINDER = Finder(
    kinds={
        "function_declaration": _function_kind,
        "secondary_constructor": "method",
        "anonymous_initializer": "method",
        "type_alias": "type",
        "enum_entry": "constant",
        "class_declaration": _keyword_kind,
        "object_declaration": _keyword_kind,
        "companion_object": _keyword_kind,
        "property_declaration": _keyword_kind,
        "class_parameter": _keyword_kind,
        "infix_expression": _keyword_kind,
    },
    names=_names,
    bodies=("lambda_literal", "anonymous_function", "getter", "setter"),
    wrappers=("annotated_expression", "assignment"),
    leading=_is_annotation,
)


def _string(node: Node) -> Sequence[Part]:
    """`${name}` is `$name`, and a string before `.trimIndent()` loses its margin."""
    if node.has_error:
        return verbatim(node)
    trimmed = _trimmed_value(node)
    if trimmed is not None:
        return group("trimmed", [literal(trimmed)])
    interpolations = [child for child in node.children if child.type == "interpolation"]
    holes = [child for child in interpolations if not re.fullmatch(_NAME_IN_STRING, text(child))]
    return group(node.type, spliced(node, holes, lambda piece: re.sub(_NEEDLESS_BRACES, rb"$\1", piece)))


def _trimmed_value(string: Node) -> bytes | None:
    """Return a string's text without its margin, if `trimIndent` is called on it and its value is sure."""
    source, parent = text(string), string.parent
    if parent is None or b"$" in source:
        return None
    if not re.fullmatch(rb"\s*\.\s*trimIndent", text(parent)[len(source) :]):
        return None
    body = source[len(_TRIPLE_QUOTE) : -len(_TRIPLE_QUOTE)]
    if re.search(rb'\n *"""\Z', source):  # The closing quotes have a line to themselves.
        body = body.rstrip(b" ")
    if not body.startswith(b"\n"):
        return None
    return dedented(body, common_margin(body))


def _modifiers(node: Node) -> Sequence[Part]:
    """Keywords come in any order."""
    annotations = [child for child in node.children if not child.type.endswith("_modifier")]
    keywords = sorted(text(child) for child in node.children if child.type.endswith("_modifier"))
    return group(node.type, [*annotations, *keywords])


def _class_body(node: Node) -> Sequence[Part]:
    """`class A {}` is `class A`."""
    return () if is_empty_brackets(node) else separated(node)


def _binary(node: Node) -> Sequence[Part]:
    """Outside brackets, a line that starts with a sign is a new statement, although the grammar reads on."""
    left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
    if not left or not operator or operator.type not in ("+", "-") or left.end_point.row == operator.start_point.row:
        return keep(node)
    outer = node.parent
    while outer and outer.type.endswith("_expression") and outer.type != "parenthesized_expression":
        outer = outer.parent
    if outer and outer.type in ("parenthesized_expression", "value_argument"):
        return keep(node)
    return group("statements", node.children)


def _control(node: Node) -> Sequence[Part]:
    """A semicolon after the condition is an empty body. Without one, the next statement is the body."""
    parts = list(keep(node))
    parent = node.parent
    if parent and node.children[-1].type == ")":
        following = text(parent)[node.end_byte - parent.start_byte :]
        if following.lstrip().startswith(b";"):
            parts.append(b";")
    return parts


_RULES: dict[str, Rule] = {
    "modifiers": _modifiers,
    "class_body": _class_body,
    "binary_expression": _binary,
    "parenthesized_expression": parentheses(_SLOTS, binary="binary_expression"),
    **dict.fromkeys(("line_comment", "block_comment", ";"), drop),
    **dict.fromkeys(("ERROR", "character_literal"), verbatim),
    **dict.fromkeys(("string_literal", "multiline_string_literal"), _string),
    **dict.fromkeys(("number_literal", "float_literal"), number),
    **dict.fromkeys(("if_expression", "while_statement", "for_statement"), _control),
    **dict.fromkeys(_SEPARATED, separated),
}

ADAPTER = SyntaxAdapter(tree_sitter_kotlin.language, _FINDER, _RULES)
