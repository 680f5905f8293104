"""Bash. Quoting, parentheses and the spaces between words all have meaning, so little is left out."""

from __future__ import annotations

import re
from collections.abc import Sequence

import tree_sitter_bash
from tree_sitter import Node

from gitmem.code.definitions import Finder
from gitmem.code.directives import governed
from gitmem.code.interpolation import spliced
from gitmem.code.literals import literal
from gitmem.code.syntax import Part, Rule, SyntaxAdapter, group, keep, name_of, text, verbatim, without

_COMMANDS = ("command", "declaration_command", "unset_command", "concatenation")
_LISTS = ("array", "for_statement", "file_redirect", "herestring_redirect", "redirected_statement")
_BLOCKS = (
    *("program", "compound_statement", "subshell", "do_group", "list", "pipeline"),
    *("if_statement", "elif_clause", "else_clause", "while_statement", "case_statement"),
)
_EXPRESSIONS = ("test_command", "binary_expression", "unary_expression", "variable_assignment")


def _variable(node: Node) -> str | None:
    """An assignment before a command lasts only for that command."""
    return None if node.parent and node.parent.type in ("command", "c_style_for_statement") else "constant"


def _names(node: Node) -> list[str]:
    return [name_of(name).partition("[")[0] for name in node.children_by_field_name("name")]


def _is_shebang(node: Node) -> bool:
    return node.start_byte == 0 and node.type == "comment" and text(node).startswith(b"#!")


_FIND = Finder(
    {"function_definition": "function", "variable_assignment": _variable},
    _names,
    bodies=("subshell", "command_substitution", "arithmetic_expansion"),
    wrappers=("declaration_command", "redirected_statement"),
)


def _comment(node: Node) -> Sequence[Part]:
    """A `#` that touches a word is part of it, whatever the grammar says."""
    before = node.prev_sibling
    touching = before is not None and before.is_named and before.end_byte == node.start_byte
    return [text(node).rstrip()] if _is_shebang(node) or touching else ()


def _words(node: Node) -> Sequence[Part]:
    """Keeps what the grammar skips: escaped spaces, whether two words touch, and a line break inside a command."""
    parts: list[Part] = []
    source, before = text(node), None
    for child in node.children:
        if before is not None:
            gap = source[before.end_byte - node.start_byte : child.start_byte - node.start_byte].replace(b"\\\n", b"")
            if not gap and _may_join(node, before, child):
                parts.append(b"\4")
            elif gap.strip():
                parts.append(gap)
            elif b"\n" in gap and node.type in _COMMANDS:
                parts.append(b"\n")
        parts.append(child)
        before = child
    return group(node.type, parts)


def _may_join(node: Node, before: Node, after: Node) -> bool:
    if node.type in _BLOCKS or after.type == "comment":
        return False
    if after.type.endswith("_redirect"):
        return bool(re.search(rb"[0-9}]\Z", text(before)))  # As in `{fd}>file`.
    return node.type not in _LISTS or (before.is_named and after.is_named)


def _expression(node: Node) -> Sequence[Part]:
    """Spaces separate the words of a test or an assignment, but mean nothing in arithmetic."""
    outer = node
    while outer.parent and outer.type.endswith(("_expression", "_assignment")):
        outer = outer.parent
    arithmetic = outer.type == "c_style_for_statement" or text(outer).lstrip().startswith((b"((", b"$((", b"$["))
    return keep(node) if arithmetic else _words(node)


def _string(node: Node) -> Sequence[Part]:
    source = text(node)
    if re.fullmatch(rb"""'[^']*'|"[^"$`\\]*\"""", source):
        return [literal(source[1:-1])]
    holes = [child for child in node.children if child.type in ("command_substitution", "arithmetic_expansion")]
    return verbatim(node) if node.has_error else group(node.type, spliced(node, holes, bytes, (0, 0)))


def _substitution(node: Node) -> Sequence[Part]:
    """Backticks are `$()`, except that they read backslashes in their own way."""
    source = text(node).lstrip()
    if node.has_error or not re.fullmatch(rb"(?s)\$\((?!\().*|`[^\\`]*`", source):
        return verbatim(node)
    return group(node.type, node.children[1:-1])


def _semicolon(node: Node) -> Sequence[Part]:
    """It is a line break, except among the three parts of `for ((;;))`."""
    counted = node.parent and node.parent.type == "c_style_for_statement"
    return keep(node) if counted and node.prev_sibling and node.prev_sibling.type != "))" else ()


def _heredoc(node: Node) -> Sequence[Part]:
    head = [child for child in node.children if child.type not in ("heredoc_body", "heredoc_end")]
    if node.has_error or not head:
        return verbatim(node)
    body = text(node)[head[-1].end_byte - node.start_byte :].lstrip(b" \t")
    tabbed = any(child.type == "<<-" for child in head)
    return group(node.type, [*head, literal(re.sub(rb"(?<!\\)\n\t+", b"\n", body) if tabbed else body)])


_RULES: dict[str, Rule] = {
    "comment": _comment,
    "command_substitution": _substitution,
    "heredoc_redirect": _heredoc,
    "function_definition": without("function", "(", ")"),
    "case_item": without("(", ";;"),
    ";": _semicolon,
    **dict.fromkeys(("ERROR", "expansion", "simple_expansion", "subscript", "brace_expression"), verbatim),
    **dict.fromkeys(("string", "raw_string"), _string),
    **dict.fromkeys((*_COMMANDS, *_LISTS, *_BLOCKS), _words),
    **dict.fromkeys(_EXPRESSIONS, _expression),
}

ADAPTER = SyntaxAdapter(
    tree_sitter_bash.language, governed(_FIND, lambda root: filter(_is_shebang, root.children[:1])), _RULES
)
