"""Strings that hold code, escapes or a margin. They are cut from the source, as grammars skip some of their spaces."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from tree_sitter import Node

from gitmem.code.literals import literal
from gitmem.code.syntax import Part, text


def spliced(node: Node, holes: Iterable[Node], value: Callable[[bytes], bytes], trim: tuple[int, int]) -> list[Part]:
    """The holes, and the value of the text around them. `trim` is the length of the opening and closing quotes."""
    source, at = text(node), trim[0]
    parts: list[Part] = []
    for hole in holes:
        end = hole.end_byte - node.start_byte
        parts += [literal(value(source[at : end - len(text(hole).lstrip())])), hole]
        at = end
    return [*parts, literal(value(source[at : len(source) - trim[1]]))]


def unescaped(content: bytes, plain: bytes, special: bytes = b"") -> bytes:
    """After a backslash, `plain` characters stand for themselves and those that match `special` for something else.

    Before any other character, the backslash is itself.
    """

    def read(match: re.Match[bytes]) -> bytes:
        if match[1] in plain:
            return match[1]
        return b"\4" + match[1] if re.fullmatch(special, match[1], re.DOTALL) else match[0]

    return re.sub(rb"\\(.)", read, content, flags=re.DOTALL)


def common_margin(content: bytes) -> bytes:
    """The indentation that all lines but the first share, blank ones aside. Tabs have no sure width, so they stay."""
    margins: list[bytes] = re.findall(rb"\n([ \t]*)[^ \t\n]", content)
    return b"" if any(b"\t" in margin for margin in margins) else min(margins, default=b"")


def closing_margin(content: bytes) -> bytes:
    """The indentation of the last line, which holds the closing quote."""
    last = content.rpartition(b"\n")[2]
    return last.removesuffix(last.lstrip())


def dedented(content: bytes, margin: bytes) -> bytes:
    return re.sub(rb"\n(?:%s|[ \t]*(?=\n))" % margin, b"\n", content)
