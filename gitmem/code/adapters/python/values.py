"""Python's strings and numbers, read by their value."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from gitmem.code.literals import literal
from gitmem.code.syntax import Part, group, has_child, keep, name_of, operands, text, verbatim

STRINGS = ("string", "concatenated_string")

# A character or a line break, an octal number, or a hexadecimal one.
_BYTES_ESCAPE = r"""\\(?:[\n\\'"abfnrtv]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2})"""
# Text also has code points, and the names of characters.
_TEXT_ESCAPE = _BYTES_ESCAPE + r"|\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[\w -]+\})"


def string(node: Node) -> Sequence[Part]:
    """A string is its value, however it is quoted, escaped or split."""
    if node.has_error:
        return verbatim(node)
    pieces = _pieces(node)
    parts: list[Part] = []
    value = ""  # The text since the latest interpolation.
    for piece in pieces:
        opening, *inner = piece.children
        prefix = name_of(opening).lower()  # With its quotes.
        source = text(piece)
        at = opening.end_byte - piece.start_byte
        for child in inner:
            if child.type == "interpolation":
                value += _value(source[at : child.start_byte - piece.start_byte], prefix)
                parts += [_literal(value), child]
                value, at = "", child.end_byte - piece.start_byte
        # The grammar counts the escapes that end a raw string as part of its closing quote, so the opening is measured.
        quotes = prefix.lstrip("bfrtu")
        value += _value(source[at : -len(quotes)], prefix)
    parts.append(_literal(value))
    return group(_type_letters(pieces) or "str", parts)


def is_plain_string(node: Node) -> bool:
    """Return whether a statement is only a string, and not bytes or a string with interpolations."""
    while node.type in ("expression_statement", "parenthesized_expression") and len(operands(node)) == 1:
        (node,) = operands(node)
    return node.type in STRINGS and not node.has_error and not _type_letters(_pieces(node))


def interpolation(node: Node) -> Sequence[Part]:
    """`f"{x = }"` prints its own source."""
    return verbatim(node) if has_child(node, "=") else keep(node)


def number(node: Node) -> Sequence[Part]:
    """A number is its value, in any base or notation."""
    spelled = name_of(node).lower().replace("_", "")
    try:
        if spelled.endswith("j"):
            value = repr(complex(spelled))
        elif node.type == "integer":
            value = hex(int(spelled, 0))
        else:
            value = repr(float(spelled))
    except ValueError:
        value = spelled
    return [value.encode()]


def _pieces(node: Node) -> list[Node]:
    return operands(node) if node.type == "concatenated_string" else [node]


def _type_letters(pieces: Sequence[Node]) -> str:
    """Return the letters that make a string bytes, formatted or a template, from the first piece that has any."""
    for piece in pieces:
        prefix = name_of(piece.children[0]).lower()
        letters = "".join(letter for letter in "bft" if letter in prefix)
        if letters:
            return letters
    return ""


def _literal(value: str) -> bytes:
    return literal(value.encode(errors="surrogatepass"))


def _value(source: bytes, prefix: str) -> str:
    """Return what a stretch of text means in a string with this prefix."""
    value = source.decode(errors="surrogateescape")
    if "f" in prefix or "t" in prefix:
        value = value.replace("{{", "{").replace("}}", "}")
    if "r" in prefix or "\\" not in value:
        return value
    return re.sub(_BYTES_ESCAPE if "b" in prefix else _TEXT_ESCAPE, _unescape, value)


def _unescape(match: re.Match[str]) -> str:
    try:
        return match[0].encode().decode("unicode_escape")
    except UnicodeError:
        return match[0]
