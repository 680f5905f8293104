"""The insides of Rust's macros, which the grammar reads only as nested lists of tokens."""

from __future__ import annotations

from collections.abc import Sequence

import tree_sitter_rust
from tree_sitter import Language, Node, Parser, Range

from gitmem.code.syntax import Part, children, group, is_node, operands, parent_type, root_of, text

_LANGUAGE = Language(tree_sitter_rust.language())
_FRAGMENT_END = b"/*\1*/"  # Marks the trees that are parsed from the inside of a macro.


def token_tree(node: Node) -> Sequence[Part]:
    """rustfmt treats a macro's arguments and body as code if they parse as code, so they are read that way too."""
    code = _as_code(node)
    if code:
        return group(node.type, operands(code))
    parts = [part for part in children(node) if isinstance(part, bytes) or not part.is_extra or part.is_error]
    commas = sum(is_node(part, ",") for part in parts)
    has_trailing_comma = commas and is_node(parts[-2], ",")
    if has_trailing_comma and (commas > 1 or not _may_be_tuple(node)):
        del parts[-2]
    return group(node.type, parts)


def is_in_macro(node: Node) -> bool:
    """Return whether a node was parsed from the inside of a macro."""
    return text(root_of(node)).endswith(_FRAGMENT_END)


def _as_code(tree: Node) -> Node | None:
    """Return the arguments or the body of a macro parsed as code, or None if they are not code."""
    owner = parent_type(tree)
    if owner not in ("macro_invocation", "macro_rule") or tree.has_error:
        return None
    source = text(tree)
    is_list = owner == "macro_invocation" and not source.startswith(b"{")
    template = b"[%s];" if is_list else b"{%s}"
    code = _parse_at(tree.start_byte, template % source[1:-1])
    return None if code.has_error else code


def _parse_at(offset: int, code: bytes) -> Node:
    """Return the tree of a fragment, parsed so that its nodes have the offsets that they have in the file."""
    source = bytes(offset) + code + _FRAGMENT_END
    fragment = Range(start_point=(0, 0), end_point=(1, 0), start_byte=offset, end_byte=len(source))
    return Parser(_LANGUAGE, included_ranges=[fragment]).parse(source).root_node


def _may_be_tuple(tree: Node) -> bool:
    """Return whether a token tree is in parentheses that are not those of a call."""
    before = tree.prev_sibling
    is_call = before and before.type == "identifier" and before.end_byte == tree.start_byte and text(before) != b"in"
    return text(tree).startswith(b"(") and not is_call
