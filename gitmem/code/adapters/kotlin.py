"""Kotlin."""

from __future__ import annotations

import re
from collections.abc import Sequence

import tree_sitter_kotlin
from tree_sitter import Node

from gitmem.code.definitions import Finder, named
from gitmem.code.interpolation import common_margin, dedented, spliced
from gitmem.code.literals import literal, number
from gitmem.code.punctuation import code, parentheses, separated
from gitmem.code.syntax import Part, Rule, SyntaxAdapter, drop, group, keep, name_of, operands, text, verbatim

_SLOTS = (
    *("value_argument", "property_declaration", "assignment", "return_expression", "function_body"),
    *("if_expression", "while_statement", "when_subject", "parenthesized_expression"),
)
_SEPARATED = (
    *("source_file", "block", "lambda_literal", "import", "package_header", "property_declaration", "when_entry"),
    *("value_arguments", "function_value_parameters", "class_parameters", "type_arguments", "type_parameters"),
    *("collection_literal", "index_expression", "multi_variable_declaration", "function_type_parameters"),
    *("enum_class_body", "when_expression"),
)
_KEYWORDS = {b"val": "constant", b"var": "constant", b"class": "class", b"object": "class", b"interface": "type"}


def _function(node: Node) -> str:
    return "method" if node.parent and node.parent.type.endswith("class_body") else "function"


def _keyword(node: Node) -> str | None:
    """The kind that a node's keyword declares. After an annotation the grammar can read `const val A` as a call."""
    return next((_KEYWORDS[text(c)] for c in node.children if not c.child_count and text(c) in _KEYWORDS), None)


def _names(node: Node) -> list[str]:
    if node.type == "infix_expression":
        return re.findall(r"^\w+", name_of(node.children[-1]))
    if node.type == "secondary_constructor":
        return ["constructor"]
    if node.type == "anonymous_initializer":
        return ["init"]
    if node.type == "companion_object":
        return named(node) or ["Companion"]
    receiver = ""
    for child in node.children:
        if child.type in ("user_type", "nullable_type"):
            receiver = re.split(r"[<?]", name_of(child))[0] + "."
        elif child.type == "identifier":
            return [receiver + name_of(child).strip("`")]
        elif child.type.endswith("variable_declaration"):
            variables = operands(child) if child.type.startswith("multi") else [child]
            return [receiver + name for variable in variables for name in _names(variable)]
    return []


def _is_annotation(node: Node) -> bool:
    """The grammar can read `@A(1)` before a declaration as a statement: `(1)`, annotated."""
    while node.type == "annotated_expression":
        node = code(node)[-1]
        if node.type == "parenthesized_expression":
            return True
    return False


_FIND = Finder(
    {
        "function_declaration": _function,
        "type_alias": "type",
        "enum_entry": "constant",
        **dict.fromkeys(("secondary_constructor", "anonymous_initializer"), "method"),
        **dict.fromkeys(("class_declaration", "object_declaration", "companion_object"), _keyword),
        **dict.fromkeys(("property_declaration", "class_parameter", "infix_expression"), _keyword),
    },
    _names,
    bodies=("lambda_literal", "anonymous_function", "getter", "setter"),
    wrappers=("annotated_expression", "assignment"),
    leading=_is_annotation,
)


def _string(node: Node) -> Sequence[Part]:
    source, parent = text(node), node.parent
    if node.has_error:
        return verbatim(node)
    if parent and b"$" not in source and re.fullmatch(rb"\s*\.\s*trimIndent", text(parent)[len(source) :]):
        body = source[3:-3].rstrip(b" ") if re.search(rb'\n *"""\Z', source) else source[3:-3]
        if body.startswith(b"\n"):
            return group("trimmed", [literal(dedented(body, common_margin(body)))])
    holes = [c for c in node.children if c.type == "interpolation" and not re.fullmatch(rb"\$\{?\w+\}?", text(c))]
    return group(node.type, spliced(node, holes, _without_braces, (0, 0)))


def _without_braces(piece: bytes) -> bytes:
    """`${name}` is `$name`, unless a letter follows."""
    return re.sub(rb"(?<![\\$])\$\{([A-Za-z_]\w*)\}(?![\w\x80-\xff])", rb"$\1", piece)


def _modifiers(node: Node) -> Sequence[Part]:
    """Keywords come in any order."""
    keywords = sorted(text(child) for child in node.children if child.type.endswith("_modifier"))
    return group(node.type, [*(child for child in node.children if not child.type.endswith("_modifier")), *keywords])


def _class_body(node: Node) -> Sequence[Part]:
    return () if len(code(node)) == 2 and not node.has_error else separated(node)


def _binary(node: Node) -> Sequence[Part]:
    """Outside brackets, a line that starts with a sign is a new statement, although the grammar reads on."""
    left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
    if not left or not operator or operator.type not in ("+", "-") or left.end_point.row == operator.start_point.row:
        return keep(node)
    outer = node.parent
    while outer and outer.type.endswith("_expression") and outer.type != "parenthesized_expression":
        outer = outer.parent
    bracketed = outer and outer.type in ("parenthesized_expression", "value_argument")
    return keep(node) if bracketed else group("statements", node.children)


def _control(node: Node) -> Sequence[Part]:
    """A semicolon after the condition is an empty body. Without one, the next statement is the body."""
    parent = node.parent
    rest = text(parent)[node.end_byte - parent.start_byte :] if parent and node.children[-1].type == ")" else b""
    return [*keep(node), *[b";"] * rest.lstrip().startswith(b";")]


_RULES: dict[str, Rule] = {
    "modifiers": _modifiers,
    "class_body": _class_body,
    "binary_expression": _binary,
    "parenthesized_expression": parentheses(_SLOTS, "binary_expression"),
    **dict.fromkeys(("line_comment", "block_comment", ";"), drop),
    **dict.fromkeys(("ERROR", "character_literal"), verbatim),
    **dict.fromkeys(("string_literal", "multiline_string_literal"), _string),
    **dict.fromkeys(("number_literal", "float_literal"), number),
    **dict.fromkeys(("if_expression", "while_statement", "for_statement"), _control),
    **dict.fromkeys(_SEPARATED, separated),
}

ADAPTER = SyntaxAdapter(tree_sitter_kotlin.language, _FIND, _RULES)
