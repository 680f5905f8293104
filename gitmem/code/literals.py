"""Rules for comments, strings and numbers that many languages share."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from gitmem.code.syntax import Part, Rule, text

BACKSLASH_PAIR = re.compile(rb"\\(.)", re.DOTALL)  # A backslash, and the character that it escapes.

_STRING_MARK = b'"'
# The whole part, the fraction without its trailing zeros, and an exponent or a suffix.
_DECIMAL = re.compile(rb"([0-9]*)\.([0-9]*?)0*((?:e.*|[a-z].*)?)")


def comment(directive: bytes) -> Rule:
    """Return a rule that drops comments, except those that match the pattern because a compiler acts on them."""

    def rule(node: Node) -> Sequence[Part]:
        if re.match(directive, text(node)):
            return [b" ".join(text(node).split())]
        return ()

    return rule


def literal(value: bytes) -> bytes:
    """Return the token for a string's value. Its mark keeps it apart from a name that is spelled alike."""
    return _STRING_MARK + value


def literal_value(token: bytes) -> bytes:
    """Return the value that `literal` made a token of."""
    return token.removeprefix(_STRING_MARK)


def unquoted(content: bytes) -> bytes:
    """Return the inside of a string without the escapes that depend on which quote surrounds it."""
    return BACKSLASH_PAIR.sub(lambda match: match[1] if match[1] in b"'\"" else match[0], content)


def number(node: Node) -> Sequence[Part]:
    """The rule for numbers: see `plain_number`."""
    return [plain_number(text(node))]


def plain_number(written: bytes) -> bytes:
    """Return a number without its separators, the case of its letters, or zeros that only pad a fraction.

    For example, `1_000.50E+3` becomes `1000.5e3`.
    """
    spelled = re.sub(rb"[_']", b"", written.lower())
    decimal = _DECIMAL.fullmatch(spelled)
    if decimal:
        whole, fraction, suffix = decimal.groups()
        spelled = b"%s.%s%s" % (whole or b"0", fraction, suffix)
    return spelled.replace(b"e+", b"e")
