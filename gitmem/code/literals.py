"""Rules for comments, strings and numbers that many languages share."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from gitmem.code.syntax import Part, Rule, text


def comment(directive: bytes) -> Rule:
    """A rule that drops comments, except those that match the pattern because a compiler acts on them."""

    def rule(node: Node) -> Sequence[Part]:
        return [b" ".join(text(node).split())] if re.match(directive, text(node)) else ()

    return rule


def literal(value: bytes) -> bytes:
    """The token for a string's value. Its mark keeps it apart from a name that is spelled alike."""
    return b'"' + value


def unquoted(content: bytes) -> bytes:
    """The inside of a string, without the escapes that depend on which quote surrounds it."""
    return re.sub(rb"\\(.)", lambda match: match[1] if match[1] in b"'\"" else match[0], content, flags=re.DOTALL)


def number(node: Node) -> Sequence[Part]:
    return [plain_number(text(node))]


def plain_number(written: bytes) -> bytes:
    """A number without its separators, the case of its letters, or zeros that only pad a fraction."""
    spelled = re.sub(rb"[_']", b"", written.lower())
    if fraction := re.fullmatch(rb"([0-9]*)\.([0-9]*?)0*((?:e.*|[a-z].*)?)", spelled):
        spelled = b"%s.%s%s" % (fraction[1] or b"0", fraction[2], fraction[3])
    return spelled.replace(b"e+", b"e")
