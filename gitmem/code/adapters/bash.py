"""Bash. Quoting, parentheses and the spaces between words all have meaning, so little is left out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import tree_sitter_bash
from tree_sitter import Node

from gitmem.code.adapters.bash_guards import guards_of
from gitmem.code.definitions import Finder
from gitmem.code.directives import governed
from gitmem.code.interpolation import spliced
from gitmem.code.literals import literal
from gitmem.code.outline import SymbolKind
from gitmem.code.syntax import (
    Definition,
    Part,
    Rule,
    SyntaxAdapter,
    group,
    keep,
    name_of,
    parent_type,
    text,
    verbatim,
    without,
)

_COMMANDS = ("command", "declaration_command", "unset_command", "concatenation")
_LISTS = ("array", "for_statement", "file_redirect", "herestring_redirect", "redirected_statement")
_BLOCKS = (
    "program", "compound_statement", "subshell", "do_group", "list", "pipeline",
    "if_statement", "elif_clause", "else_clause", "while_statement", "case_statement",
)  # fmt: skip
_EXPRESSIONS = ("test_command", "binary_expression", "unary_expression", "variable_assignment")

_TOUCHING = b"\4"  # The token between two words that have no space between them.
_CONSTANT_STRING = rb"""'[^']*'|"[^"$`\\]*\""""  # In single quotes, or in double quotes with nothing to expand.
_PLAIN_SUBSTITUTION = rb"(?s)\$\((?!\().*|`[^\\`]*`"  # `$(` but not `$((`, or backticks without a backslash.
_ASSIGNS_A_DEFAULT = rb"\$\{\w+(?:\[[^]]*\])?:?="
_LEADING_TABS = rb"(?<!\\)\n\t+"  # Not those of a continued line.


def _variable_kind(node: Node) -> SymbolKind | None:
    """An assignment before a command lasts only for that command."""
    return None if parent_type(node) in ("command", "c_style_for_statement") else "constant"


def _default_kind(node: Node) -> SymbolKind | None:
    """`${a:=x}` and `${a=x}` assign to `a`."""
    return "constant" if re.match(_ASSIGNS_A_DEFAULT, text(node)) else None


def _names(node: Node) -> list[str]:
    """Return the name that a node defines. `a[1]=x` defines `a`."""
    names = node.named_children[:1] if node.type == "expansion" else node.children_by_field_name("name")
    return [name_of(name).partition("[")[0] for name in names]


def _is_shebang(node: Node) -> bool:
    return node.start_byte == 0 and node.type == "comment" and text(node).startswith(b"#!")


def _shebang(root: Node) -> list[Node]:
    return [node for node in root.children[:1] if _is_shebang(node)]


_PLAIN_FINDER = Finder(
    kinds={"function_definition": "function", "variable_assignment": _variable_kind},
    names=_names,
    bodies=("subshell", "command_substitution", "arithmetic_expansion"),
    wrappers=("declaration_command", "redirected_statement"),
)
_FINDER = replace(_PLAIN_FINDER, kinds={**_PLAIN_FINDER.kinds, "expansion": _default_kind})


def _definitions(root: Node) -> Iterator[Definition]:
    """Yield each definition with the code that decides whether it runs."""
    for found in _FINDER(root):
        # In `a=${b:=x}`, `b` is no part of `a`.
        name = found.name.rpartition(".")[2] if found.kind == "constant" else found.name
        yield found._replace(name=name, context=guards_of(found.nodes[0]))


def _comment(node: Node) -> Sequence[Part]:
    """A `#` that touches a word is part of it, whatever the grammar says."""
    before = node.prev_sibling
    touches_word = before is not None and before.is_named and before.end_byte == node.start_byte
    if touches_word or _is_shebang(node):
        return [text(node).rstrip()]
    return ()


def _words(node: Node) -> Sequence[Part]:
    """What the grammar skips stays: escaped spaces, whether two words touch, and a line break inside a command."""
    parts: list[Part] = []
    source, start = text(node), node.start_byte
    before = None
    for child in node.children:
        if before is not None:
            gap = source[before.end_byte - start : child.start_byte - start].replace(b"\\\n", b"")
            if not gap and _touching_matters(node, before, child):
                parts.append(_TOUCHING)
            elif gap.strip():
                parts.append(gap)
            elif b"\n" in gap and node.type in _COMMANDS:
                parts.append(b"\n")
        parts.append(child)
        before = child
    return group(node.type, parts)


def _touching_matters(node: Node, before: Node, after: Node) -> bool:
    """Return whether two children of a node would mean something else with a space between them."""
    if node.type in _BLOCKS or after.type == "comment":
        return False
    if after.type.endswith("_redirect"):
        return re.search(rb"[0-9}]\Z", text(before)) is not None  # As in `{fd}>file`.
    return node.type not in _LISTS or (before.is_named and after.is_named)


def _expression(node: Node) -> Sequence[Part]:
    """Spaces separate the words of a test or an assignment, but mean nothing in arithmetic."""
    outer = node
    while outer.parent and outer.type.endswith(("_expression", "_assignment")):
        outer = outer.parent
    is_arithmetic = outer.type == "c_style_for_statement" or text(outer).lstrip().startswith((b"((", b"$((", b"$["))
    return keep(node) if is_arithmetic else _words(node)


def _string(node: Node) -> Sequence[Part]:
    """A string with nothing to expand is its value, in either kind of quotes."""
    source = text(node)
    if re.fullmatch(_CONSTANT_STRING, source):
        return [literal(source[1:-1])]
    if node.has_error:
        return verbatim(node)
    holes = [child for child in node.children if child.type in ("command_substitution", "arithmetic_expansion")]
    return group(node.type, spliced(node, holes))


def _substitution(node: Node) -> Sequence[Part]:
    """Backticks are `$()`, except that they read backslashes in their own way."""
    if node.has_error or not re.fullmatch(_PLAIN_SUBSTITUTION, text(node).lstrip()):
        return verbatim(node)
    return group(node.type, node.children[1:-1])


def _semicolon(node: Node) -> Sequence[Part]:
    """A semicolon is a line break, except among the three parts of `for ((;;))`."""
    if parent_type(node) == "c_style_for_statement" and node.prev_sibling and node.prev_sibling.type != "))":
        return keep(node)
    return ()


def _heredoc(node: Node) -> Sequence[Part]:
    """A heredoc's body is cut from the source. After `<<-`, it loses the tabs that start its lines."""
    head = [child for child in node.children if child.type not in ("heredoc_body", "heredoc_end")]
    if node.has_error or not head:
        return verbatim(node)
    body = text(node)[head[-1].end_byte - node.start_byte :].lstrip(b" \t")
    if any(child.type == "<<-" for child in head):
        body = re.sub(_LEADING_TABS, b"\n", body)
    return group(node.type, [*head, literal(body)])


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

ADAPTER = SyntaxAdapter(tree_sitter_bash.language, governed(_definitions, _shebang), _RULES)
# Version 1 saw no guards.
EARLIER = {"bash/1": SyntaxAdapter(tree_sitter_bash.language, governed(_PLAIN_FINDER, _shebang), _RULES)}
