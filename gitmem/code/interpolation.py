"""Strings that hold code, escapes or a margin. They are cut from the source, as grammars skip some of their spaces."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from tree_sitter import Node

from gitmem.code.literals import BACKSLASH_PAIR, literal
from gitmem.code.syntax import Part, text

_ESCAPE_MARK = b"\4"  # Tells the escape `\n` from a backslash and an `n`.


def spliced(
    node: Node, holes: Iterable[Node] = (), value: Callable[[bytes], bytes] = bytes, opening: int = 0, closing: int = 0
) -> list[Part]:
    """Return a string's holes, which are the code in it, with the `value` of each piece of text around them.

    `opening` and `closing` are the lengths of the quotes to leave out.
    """
    source = text(node)
    parts: list[Part] = []
    at = opening
    for hole in holes:
        hole_end = hole.end_byte - node.start_byte
        hole_start = hole_end - len(text(hole).lstrip())
        parts += [literal(value(source[at:hole_start])), hole]
        at = hole_end
    parts.append(literal(value(source[at : len(source) - closing])))
    return parts


def unescaped(content: bytes, plain: bytes, special: bytes = b"") -> bytes:
    """Return a string's content with its escapes in one spelling.

    After a backslash, `plain` characters stand for themselves, and those that match the pattern `special` for
    something else. Before any other character, the backslash is itself.
    """

    def read(match: re.Match[bytes]) -> bytes:
        character = match[1]
        if character in plain:
            return character
        if re.fullmatch(special, character, re.DOTALL):
            return _ESCAPE_MARK + character
        return match[0]

    return BACKSLASH_PAIR.sub(read, content)


def common_margin(content: bytes) -> bytes:
    """Return the indentation that all lines but the first share, blank ones aside."""
    margins: list[bytes] = re.findall(rb"\n([ \t]*)[^ \t\n]", content)
    if any(b"\t" in margin for margin in margins):
        return b""  # Tabs have no sure width, so they stay.
    return min(margins, default=b"")


def closing_margin(content: bytes) -> bytes:
    """Return the indentation of the last line, which holds the closing quote."""
    last_line = content.rpartition(b"\n")[2]
    return last_line.removesuffix(last_line.lstrip())


def dedented(content: bytes, margin: bytes) -> bytes:
    """Return the content with the margin taken off each line but the first. A blank line may have less than that."""
    return re.sub(rb"\n(?:%s|[ \t]*(?=\n))" % margin, b"\n", content)
