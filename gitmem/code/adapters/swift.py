"""Swift."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_swift
from tree_sitter import Node

from gitmem.code.definitions import Finder
from gitmem.code.directives import descendants, governed
from gitmem.code.interpolation import closing_margin, dedented, spliced
from gitmem.code.literals import literal, number
from gitmem.code.punctuation import parentheses, separated
from gitmem.code.syntax import Definition, Part, Rule, SyntaxAdapter, drop, group, name_of, text, verbatim

# The grammar does not know the precedence of operators, which a program can declare, so parentheses among them stay.
_SLOTS = (
    *("value_argument", "property_declaration", "control_transfer_statement", "tuple_expression"),
    *("if_statement", "guard_statement", "while_statement", "switch_statement", "repeat_while_statement"),
)
_SEPARATED = (
    *("statements", "class_body", "enum_class_body", "protocol_body", "function_body", "computed_property"),
    *("array_literal", "dictionary_literal", "value_arguments", "type_parameters", "capture_list", "lambda_literal"),
    *("function_declaration", "init_declaration", "protocol_function_declaration", "switch_entry"),
)
_TOOLS_VERSION = rb"//\s*swift-tools-version\s*:"


def _function(node: Node) -> str:
    return "method" if node.parent and node.parent.type.endswith("_body") else "function"


def _type(node: Node) -> str:
    keyword = node.child_by_field_name("declaration_kind")
    return "class" if keyword and keyword.type in ("class", "actor") else "type"


def _names(node: Node) -> list[str]:
    """An extension has the name of its type, and so is part of that anchor."""
    if node.type in ("deinit_declaration", "subscript_declaration"):
        return [node.type.partition("_")[0]]
    names = node.children_by_field_name("name")
    if node.type.endswith("property_declaration"):
        names = [name for pattern in names for name in descendants(pattern, "simple_identifier", b"")]
    elif node.type != "enum_entry":
        names = names[:1]  # The grammar calls a result type a name too.
    return [re.sub(r"(?s)(?<=\w)<.*|[`\s]", "", name_of(name)) for name in names]


_FIND = Finder(
    {
        "class_declaration": _type,
        **dict.fromkeys(("function_declaration", "protocol_function_declaration"), _function),
        **dict.fromkeys(("init_declaration", "deinit_declaration", "subscript_declaration"), "method"),
        **dict.fromkeys(("protocol_declaration", "typealias_declaration", "associatedtype_declaration"), "type"),
        **dict.fromkeys(("property_declaration", "protocol_property_declaration", "enum_entry"), "constant"),
    },
    _names,
    bodies=("lambda_literal", "computed_property", "willset_didset_block", "statements"),
)


def _definitions(root: Node) -> Iterator[Definition]:
    """The `#if` and `#else` lines that a definition stands under are part of it."""
    waiting = list(descendants(root, "directive", b"#"))[::-1]
    conditions: list[list[Node]] = []
    for definition in _FIND(root):
        while waiting and waiting[-1].start_byte < definition.nodes[0].start_byte:
            directive = waiting.pop()
            if text(directive).startswith(b"#if"):
                conditions.append([directive])
            elif conditions and text(directive).startswith(b"#else"):
                conditions[-1].append(directive)
            elif conditions and text(directive).startswith(b"#endif"):
                conditions.pop()
        yield definition._replace(context=[line for lines in conditions for line in lines])


def _tools_version(root: Node) -> list[Node]:
    return [node for node in root.children if node.type == "comment" and re.match(_TOOLS_VERSION, text(node))]


def _file(node: Node) -> Sequence[Part]:
    return [*_tools_version(node), *separated(node)]


def _comment(node: Node) -> Sequence[Part]:
    return [b"".join(text(node).split())] if re.match(_TOOLS_VERSION, text(node)) else ()


def _string(node: Node) -> Sequence[Part]:
    if node.has_error:
        return verbatim(node)
    margin = closing_margin(text(node)) if b"\n" in text(node) else b""
    holes = [child for child in node.children if child.type == "interpolated_expression"]
    parts = spliced(node, holes, lambda piece: dedented(piece, margin), (0, 0))
    # The text between holes reaches into their parentheses, where spaces mean nothing.
    return group(node.type, (literal(p[1:].strip()) if isinstance(p, bytes) else p for p in parts))


_RULES: dict[str, Rule] = {
    "comment": _comment,
    "tuple_expression": parentheses(_SLOTS),
    **dict.fromkeys(("multiline_comment", ";"), drop),
    **dict.fromkeys(("ERROR", "regex_literal"), verbatim),
    **dict.fromkeys(("line_string_literal", "multi_line_string_literal", "raw_string_literal"), _string),
    **dict.fromkeys(("integer_literal", "real_literal", "hex_literal", "oct_literal", "bin_literal"), number),
    **dict.fromkeys(_SEPARATED, separated),
    "source_file": _file,
}

ADAPTER = SyntaxAdapter(tree_sitter_swift.language, governed(_definitions, _tools_version), _RULES)
