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
from gitmem.code.outline import SymbolKind
from gitmem.code.punctuation import bracketed, parentheses, uncommented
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
    root_of,
    text,
    verbatim,
    without,
)

# A comment that the interpreter acts on, such as `# frozen_string_literal: true`, also in Emacs's `-*-` form.
_MAGIC_COMMENT = rb"#\s*(?:-\*-.*)?(?i:frozen.string.literal|(?:en)?coding|shareable.constant.value)\s*[:=]"
_VISIBILITY = (b"public", b"protected", b"private", b"module_function")
_SLOTS = (
    "argument_list", "array", "pair", "assignment", "operator_assignment", "parenthesized_statements",
    "if", "elsif", "unless", "while", "until", "if_modifier", "unless_modifier", "then", "else",
)  # fmt: skip


def _call_kind(node: Node) -> SymbolKind | None:
    return "constant" if re.match(rb"attr_(?:reader|writer|accessor)\b", text(node)) else None


def _assignment_kind(node: Node) -> SymbolKind | None:
    return "constant" if _names(node) else None


def _names(node: Node) -> list[str]:
    if node.type == "call":
        return _attribute_names(node)
    target = node.child_by_field_name("name") or node.children[0]
    names = operands(target) if target.type == "left_assignment_list" else [target]
    if node.type.endswith("assignment"):
        names = [name for name in names if name.type in ("constant", "scope_resolution", "class_variable")]
    return [name_of(name).removeprefix("::").replace("::", ".") for name in names]


def _attribute_names(call: Node) -> list[str]:
    """Return the names in a call such as `attr_reader :a, :b`."""
    arguments = call.child_by_field_name("arguments")
    if arguments is None:
        return []
    return [name_of(child).removeprefix(":") for child in arguments.children if child.type == "simple_symbol"]


_FINDER = Finder(
    kinds={
        "class": "class",
        "module": "module",
        "method": "method",
        "singleton_method": "method",
        "assignment": _assignment_kind,
        "operator_assignment": _assignment_kind,
        "call": _call_kind,
    },
    names=_names,
    wrappers=("argument_list", "call", "if_modifier", "unless_modifier"),  # As in `private def`.
)


def _definitions(root: Node) -> Iterator[Definition]:
    """Yield the definitions. A heredoc can lie past the end of one, and `private` or `class << self` lies before it."""
    source = b" " * root.start_byte + text(root)  # Padded, so that the nodes' offsets apply.
    heredocs: dict[int, Node] = {}  # By the line break that each body follows.
    if b"<<" in source:
        for body in descendants(root, "heredoc_body", containing=b"\n"):
            heredocs[source.find(b"\n", body.start_byte)] = body
    switches: dict[int, list[Node]] = {}
    for name, kind, (node,), _ in _FINDER(root):
        nodes = [node]
        while heredoc := heredocs.get(source.find(b"\n", nodes[-1].end_byte)):
            nodes.append(heredoc)
        defines_method = kind == "method" or node.type == "call"
        yield Definition(name, kind, nodes, _method_context(node, switches) if defines_method else ())


def _method_context(method: Node, switches: dict[int, list[Node]]) -> list[Node]:
    """Return the `private` or the like that is in force for a method, and the `self` of a `class << self` around it.

    `switches` caches the visibility keywords of each body, by its id.
    """
    body = method.parent
    if body is None:
        return []
    if body.id not in switches:
        switches[body.id] = [node for node in body.children if node.type == "identifier" and text(node) in _VISIBILITY]
    earlier = [switch for switch in switches[body.id] if switch.start_byte < method.start_byte]
    context = earlier[-1:]
    if body.parent and body.parent.type == "singleton_class":
        context += body.parent.children_by_field_name("value")
    return [node for node in context if text(node) != b"public"]


def _magic_comments(root: Node) -> list[Node]:
    return [node for node in root.children if node.type == "comment" and re.match(_MAGIC_COMMENT, text(node))]


def _holes(node: Node) -> list[Node]:
    return [child for child in node.children if child.type == "interpolation"]


def _string(node: Node) -> Sequence[Part]:
    """A string or a symbol is its value, whether it is quoted or a word of `%w[]`."""
    if node.has_error:
        return verbatim(node)
    source = text(node)
    value_type = "symbol" if "symbol" in node.type else "string"
    if node.type in ("simple_symbol", "hash_key_symbol"):
        return group(value_type, spliced(node, opening=1 if source.startswith(b":") else 0))
    if not node.type.startswith("bare_"):
        return group(value_type, _quoted_value(node))
    if node.parent and re.search(rb"[\\#]", source):
        list_opening = text(node.parent)[: len("%w[")]  # It decides what a backslash or a `#` means.
        return group(node.type, [list_opening, source])
    return group(value_type, spliced(node))


def _quoted_value(node: Node) -> list[Part]:
    opening, closing = text(node.children[0]), text(node.children[-1])
    if opening.startswith((b"'", b":'", b"%q", b"%s")):
        plain, special = b"\\" + opening[-1:] + closing, b""
    else:
        plain, special = b"\\\"'#", b"."
    return spliced(node, _holes(node), lambda piece: unescaped(piece, plain, special), len(opening), len(closing))


def _heredoc(node: Node) -> Sequence[Part]:
    """A heredoc that opens with `<<~` loses its margin."""
    if node.has_error:
        return verbatim(node)
    body, _, tag = text(node).rpartition(b"\n")
    holes = _holes(node)
    # The tree does not tie a body to its opening, so the margin goes only if every opening of that name drops it.
    opening = rb"<<([~-]?)['\"`]?%s\b" % re.escape(tag.strip())
    drops_margin = set(re.findall(opening, text(root_of(node)))) == {b"~"}
    margin = b""
    if drops_margin and not any(b"\n" in text(hole) for hole in holes):
        margin = common_margin(body)
    return group(node.type, spliced(node, holes, lambda piece: dedented(piece, margin), closing=len(tag)))


def _pair(node: Node) -> Sequence[Part]:
    """`:a => 1` is `a: 1`, but `"a" => 1` is not `"a": 1`."""
    key = node.children[0]
    return without(":", "=>")(node) if "symbol" in key.type else keep(node)


def _array(node: Node) -> Sequence[Part]:
    """`%w[a b]` is `["a", "b"]`."""
    return keep(node) if node.has_error else group("array", node.named_children)


def _arguments(node: Node) -> Sequence[Part]:
    """The parentheses of a call are optional."""
    call = node.parent
    if node.has_error or call is None:
        return keep(node)
    items: list[Part] = [child for child in uncommented(node) if child.is_named]
    if call.child_by_field_name("receiver"):
        return group(node.type, items) if items else ()
    # `x -1` subtracts if x is a variable, which the grammar cannot know.
    if call.type == "call" and re.match(rb"[-+*/%\[]|&\w", text(node)):
        items.insert(0, b" ")
    return group(node.type, items)


def _method_parameters(node: Node) -> Sequence[Part]:
    """`def f()` is `def f`, and `def f(a)` is `def f a`."""
    if operands(node) or node.has_error:
        return without("(", ")")(node)
    return ()


def _block(node: Node) -> Sequence[Part]:
    """`do ... end` is `{ ... }`."""
    if node.has_error:
        return keep(node)
    parts: list[Part] = []
    for child in bracketed(node):
        if child.type in ("block_body", "body_statement"):
            parts += children(child)
        else:
            parts.append(child)
    return group("block", parts)


def _block_parameters(node: Node) -> Sequence[Part]:
    """Here a semicolon declares local variables."""
    return group(node.type, [child if child.is_named else text(child) for child in node.children])


def _clause(node: Node) -> Sequence[Part]:
    """`then` and `do` are each the type of a clause and of its optional keyword."""
    return keep(node) if node.is_named else ()


_RULES: dict[str, Rule] = {
    "comment": comment(rb"#!/|" + _MAGIC_COMMENT),
    "heredoc_body": _heredoc,
    "pair": _pair,
    "argument_list": _arguments,
    "parenthesized_statements": parentheses(_SLOTS, binary="binary"),
    "hash": without(","),
    "method_parameters": _method_parameters,
    **dict.fromkeys(("block_parameters", "lambda_parameters"), _block_parameters),
    **dict.fromkeys(("ERROR", "regex", "subshell"), verbatim),
    **dict.fromkeys((";", "empty_statement"), drop),
    **dict.fromkeys(("then", "do"), _clause),
    **dict.fromkeys(("block", "do_block"), _block),
    **dict.fromkeys(("integer", "float"), number),
    **dict.fromkeys(("string", "bare_string", "bare_symbol"), _string),
    **dict.fromkeys(("simple_symbol", "hash_key_symbol", "delimited_symbol"), _string),
    **dict.fromkeys(("array", "string_array", "symbol_array"), _array),
}

ADAPTER = SyntaxAdapter(tree_sitter_ruby.language, governed(_definitions, _magic_comments), _RULES)
