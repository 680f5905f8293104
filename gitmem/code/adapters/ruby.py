"""Ruby."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_ruby
from tree_sitter import Node

from gitmem.code.definitions import Finder
from gitmem.code.directives import descendants, governed
from gitmem.code.interpolation import common_margin, dedented, spliced, unescaped
from gitmem.code.literals import comment, number
from gitmem.code.punctuation import code, parentheses
from gitmem.code.syntax import (
    Definition,
    Part,
    Rule,
    SyntaxAdapter,
    children,
    drop,
    group,
    keep,
    name_of,
    operands,
    text,
    verbatim,
    without,
)

_MAGIC = rb"#\s*(?:-\*-.*)?(?i:frozen.string.literal|(?:en)?coding|shareable.constant.value)\s*[:=]"
_VISIBILITY = (b"public", b"protected", b"private", b"module_function")
_SLOTS = (
    *("argument_list", "array", "pair", "assignment", "operator_assignment", "parenthesized_statements"),
    *("if", "elsif", "unless", "while", "until", "if_modifier", "unless_modifier", "then", "else"),
)


def _attribute(node: Node) -> str | None:
    return "constant" if re.match(rb"attr_(?:reader|writer|accessor)\b", text(node)) else None


def _names(node: Node) -> list[str]:
    if node.type == "call":
        listed = node.child_by_field_name("arguments")
        return [name_of(name)[1:] for name in (listed.children if listed else ()) if name.type == "simple_symbol"]
    name = node.child_by_field_name("name") or node.children[0]
    names = operands(name) if name.type == "left_assignment_list" else [name]
    if node.type.endswith("assignment"):
        names = [name for name in names if name.type in ("constant", "scope_resolution", "class_variable")]
    return [name_of(name).removeprefix("::").replace("::", ".") for name in names]


_FIND = Finder(
    {
        "class": "class",
        "module": "module",
        "method": "method",
        "singleton_method": "method",
        "assignment": lambda node: "constant" if _names(node) else None,
        "operator_assignment": lambda node: "constant" if _names(node) else None,
        "call": _attribute,
    },
    _names,
    wrappers=("argument_list", "call", "if_modifier", "unless_modifier"),  # As in `private def`.
)


def _definitions(root: Node) -> Iterator[Definition]:
    """A heredoc can lie past the end of its definition, and `private` or `class << self` lies before it."""
    source = b" " * root.start_byte + text(root)
    bodies = descendants(root, "heredoc_body", b"\n") if b"<<" in source else ()
    heredocs = {source.find(b"\n", body.start_byte): body for body in bodies}
    switches: dict[int, list[Node]] = {}
    for name, kind, (node,), _ in _FIND(root):
        nodes = [node]
        while body := heredocs.get(source.find(b"\n", nodes[-1].end_byte)):
            nodes.append(body)
        context: list[Node] = []
        if (kind == "method" or node.type == "call") and (parent := node.parent):
            if parent.id not in switches:
                switches[parent.id] = [c for c in parent.children if c.type == "identifier" and text(c) in _VISIBILITY]
            context = [switch for switch in switches[parent.id] if switch.start_byte < node.start_byte][-1:]
            if parent.parent and parent.parent.type == "singleton_class":
                context += parent.parent.children_by_field_name("value")
        yield Definition(name, kind, nodes, [part for part in context if text(part) != b"public"])


def _magic_comments(root: Node) -> list[Node]:
    return [node for node in root.children if node.type == "comment" and re.match(_MAGIC, text(node))]


def _holes(node: Node) -> list[Node]:
    return [child for child in node.children if child.type == "interpolation"]


def _string(node: Node) -> Sequence[Part]:
    """A string or symbol by its value, whether it is quoted or a word of `%w[]`."""
    source, kind = text(node), "symbol" if "symbol" in node.type else "string"
    if node.has_error:
        return verbatim(node)
    if node.type in ("simple_symbol", "hash_key_symbol"):
        return group(kind, spliced(node, (), bytes, (source.startswith(b":"), 0)))
    if node.type.startswith("bare_"):
        if node.parent and re.search(rb"[\\#]", source):
            return group(node.type, [text(node.parent)[:3], source])
        return group(kind, spliced(node, (), bytes, (0, 0)))
    opening, closing = text(node.children[0]), text(node.children[-1])
    raw = opening.startswith((b"'", b":'", b"%q", b"%s"))
    plain, special = (b"\\" + opening[-1:] + closing, b"") if raw else (b"\\\"'#", b".")
    trim = (len(opening), len(closing))
    return group(kind, spliced(node, _holes(node), lambda piece: unescaped(piece, plain, special), trim))


def _heredoc(node: Node) -> Sequence[Part]:
    if node.has_error:
        return verbatim(node)
    root = node
    while root.parent:
        root = root.parent
    # The tree does not tie a body to its opening, so the margin goes only if every opening of that name drops it.
    body, _, tag = text(node).rpartition(b"\n")
    squiggly = set(re.findall(rb"<<([~-]?)['\"`]?%s\b" % re.escape(tag.strip()), text(root))) == {b"~"}
    margin = common_margin(body) if squiggly and not any(b"\n" in text(hole) for hole in _holes(node)) else b""
    return group(node.type, spliced(node, _holes(node), lambda piece: dedented(piece, margin), (0, len(tag))))


def _pair(node: Node) -> Sequence[Part]:
    """`:a => 1` is `a: 1`, but `"a" => 1` is not `"a": 1`."""
    return without(":", "=>")(node) if "symbol" in node.children[0].type else keep(node)


def _arguments(node: Node) -> Sequence[Part]:
    if node.has_error or node.parent is None:
        return keep(node)
    items = [child for child in code(node) if child.is_named]
    if node.parent.child_by_field_name("receiver"):
        return group(node.type, items) if items else ()
    # `x -1` subtracts if x is a variable, which the grammar cannot know.
    doubtful = node.parent.type == "call" and re.match(rb"[-+*/%\[]|&\w", text(node))
    return group(node.type, [*[b" "] * bool(doubtful), *items])


def _block(node: Node) -> Sequence[Part]:
    if node.has_error:
        return keep(node)
    parts: list[Part] = []
    for child in code(node)[1:-1]:
        parts += children(child) if child.type in ("block_body", "body_statement") else [child]
    return group("block", parts)


def _block_parameters(node: Node) -> Sequence[Part]:
    """Here a semicolon declares local variables."""
    return group(node.type, [child if child.is_named else text(child) for child in node.children])


def _clause(node: Node) -> Sequence[Part]:
    """`then` and `do` are each the type of a clause and of its optional keyword."""
    return keep(node) if node.is_named else ()


_RULES: dict[str, Rule] = {
    "comment": comment(rb"#!/|" + _MAGIC),
    "heredoc_body": _heredoc,
    "pair": _pair,
    "argument_list": _arguments,
    "parenthesized_statements": parentheses(_SLOTS, "binary"),
    "hash": without(","),
    "method_parameters": lambda node: without("(", ")")(node) if operands(node) or node.has_error else (),
    **dict.fromkeys(("block_parameters", "lambda_parameters"), _block_parameters),
    **dict.fromkeys(("ERROR", "regex", "subshell"), verbatim),
    **dict.fromkeys((";", "empty_statement"), drop),
    **dict.fromkeys(("then", "do"), _clause),
    **dict.fromkeys(("block", "do_block"), _block),
    **dict.fromkeys(("integer", "float"), number),
    **dict.fromkeys(("string", "bare_string", "bare_symbol"), _string),
    **dict.fromkeys(("simple_symbol", "hash_key_symbol", "delimited_symbol"), _string),
    **dict.fromkeys(
        ("array", "string_array", "symbol_array"),
        lambda node: keep(node) if node.has_error else group("array", node.named_children),
    ),
}

ADAPTER = SyntaxAdapter(tree_sitter_ruby.language, governed(_definitions, _magic_comments), _RULES)
