"""Swift."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain

import tree_sitter_swift
from tree_sitter import Node

from gitmem.code.definitions import Finder
from gitmem.code.directives import descendants, governed
from gitmem.code.interpolation import closing_margin, dedented, spliced
from gitmem.code.literals import number
from gitmem.code.outline import SymbolKind
from gitmem.code.punctuation import parentheses, separated
from gitmem.code.syntax import Definition, Part, Rule, SyntaxAdapter, drop, group, name_of, parent_type, text, verbatim

# The grammar does not know the precedence of operators, which a program can declare, so parentheses among them stay.
_SLOTS = (
    "value_argument", "property_declaration", "control_transfer_statement", "tuple_expression",
    "if_statement", "guard_statement", "while_statement", "switch_statement", "repeat_while_statement",
)  # fmt: skip
_SEPARATED = (
    "statements", "class_body", "enum_class_body", "protocol_body", "function_body", "computed_property",
    "array_literal", "dictionary_literal", "value_arguments", "type_parameters", "capture_list", "lambda_literal",
    "function_declaration", "init_declaration", "protocol_function_declaration", "switch_entry",
)  # fmt: skip
_TOOLS_VERSION = rb"//\s*swift-tools-version\s*:"
_NOT_PART_OF_NAME = r"(?s)(?<=\w)<.*|[`\s]"  # Generic arguments (but not the operator `<`), backticks and spaces.


def _function_kind(node: Node) -> SymbolKind:
    return "method" if parent_type(node).endswith("_body") else "function"


def _type_kind(node: Node) -> SymbolKind:
    keyword = node.child_by_field_name("declaration_kind")
    return "class" if keyword and keyword.type in ("class", "actor") else "type"


def _names(node: Node) -> list[str]:
    """Return the names that a node defines. An extension has the name of its type, and so is part of that anchor."""
    if node.type in ("deinit_declaration", "subscript_declaration"):
        return [node.type.removesuffix("_declaration")]
    names = node.children_by_field_name("name")
    if node.type.endswith("property_declaration"):
        patterns, names = names, []
        for pattern in patterns:
            names += descendants(pattern, "simple_identifier")
    elif node.type != "enum_entry":
        names = names[:1]  # The grammar calls a result type a name too.
    return [re.sub(_NOT_PART_OF_NAME, "", name_of(name)) for name in names]


_FINDER = Finder(
    kinds={
        "class_declaration": _type_kind,
        "function_declaration": _function_kind,
        "protocol_function_declaration": _function_kind,
        "init_declaration": "method",
        "deinit_declaration": "method",
        "subscript_declaration": "method",
        "protocol_declaration": "type",
        "typealias_declaration": "type",
        "associatedtype_declaration": "type",
        "property_declaration": "constant",
        "protocol_property_declaration": "constant",
        "enum_entry": "constant",
    },
    names=_names,
    bodies=("lambda_literal", "computed_property", "willset_didset_block", "statements"),
)


def _definitions(root: Node) -> Iterator[Definition]:
    """Yield the definitions, each with the `#if` and `#else` lines that it stands under."""
    directives = deque(descendants(root, "directive", containing=b"#"))
    conditionals: list[list[Node]] = []  # The lines so far of each one that is open.
    for definition in _FINDER(root):
        while directives and directives[0].start_byte < definition.nodes[0].start_byte:
            directive = directives.popleft()
            if text(directive).startswith(b"#if"):
                conditionals.append([directive])
            elif conditionals and text(directive).startswith(b"#else"):
                conditionals[-1].append(directive)
            elif conditionals and text(directive).startswith(b"#endif"):
                conditionals.pop()
        yield definition._replace(context=list(chain(*conditionals)))


def _tools_version(root: Node) -> list[Node]:
    """Return the comments that say which version of Swift a package is for."""
    return [node for node in root.children if node.type == "comment" and re.match(_TOOLS_VERSION, text(node))]


def _file(node: Node) -> Sequence[Part]:
    """`separated` drops every comment, so the one that counts is put back."""
    return [*_tools_version(node), *separated(node)]


def _comment(node: Node) -> Sequence[Part]:
    if re.match(_TOOLS_VERSION, text(node)):
        return [b"".join(text(node).split())]
    return ()


def _string(node: Node) -> Sequence[Part]:
    """A string of several lines loses the indentation of its closing quotes."""
    if node.has_error:
        return verbatim(node)
    margin = closing_margin(text(node)) if b"\n" in text(node) else b""
    holes = [child for child in node.children if child.type == "interpolated_expression"]
    # The text between holes reaches into their parentheses, where spaces mean nothing.
    return group(node.type, spliced(node, holes, lambda piece: dedented(piece, margin).strip()))


_RULES: dict[str, Rule] = {
    "source_file": _file,
    "comment": _comment,
    "tuple_expression": parentheses(_SLOTS),
    **dict.fromkeys(("multiline_comment", ";"), drop),
    **dict.fromkeys(("ERROR", "regex_literal"), verbatim),
    **dict.fromkeys(("line_string_literal", "multi_line_string_literal", "raw_string_literal"), _string),
    **dict.fromkeys(("integer_literal", "real_literal", "hex_literal", "oct_literal", "bin_literal"), number),
    **dict.fromkeys(_SEPARATED, separated),
}

ADAPTER = SyntaxAdapter(tree_sitter_swift.language, governed(_definitions, _tools_version), _RULES)
