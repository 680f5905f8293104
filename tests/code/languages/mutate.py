"""Small changes that alter what code means. They are found in the raw parse tree, not through an adapter's rules."""

import re
from typing import NamedTuple

from gitmem.code.languages import language_of

OPERATORS = {
    b"+": b"-", b"-": b"+", b"*": b"/", b"/": b"*", b"%": b"/", b"<": b">", b">": b"<", b"<=": b"<", b">=": b">",
    b"==": b"!=", b"!=": b"==", b"===": b"!==", b"!==": b"===", b"&&": b"||", b"||": b"&&", b"&": b"|", b"|": b"&",
    b"+=": b"-=", b"-=": b"+=", b"++": b"--", b"--": b"++", b"<<": b">>", b">>": b"<<", b"and": b"or", b"or": b"and",
    b"true": b"false", b"false": b"true", b"True": b"False", b"False": b"True", b"-eq": b"-ne", b"-gt": b"-lt",
}  # fmt: skip


class Mutation(NamedTuple):
    sort: str  # operator, literal or name
    start: int
    end: int
    new: bytes

    def apply(self, source):
        return source[: self.start] + self.new + source[self.end :]

    def line(self, source):
        return source.count(b"\n", 0, self.start) + 1


def _is_prose(node):
    docstring = node.type == "expression_statement" and [child.type for child in node.children] in (
        ["string"],
        ["concatenated_string"],
    )
    return "comment" in node.type or docstring


def mutations(path, source):
    """One for each operator, literal and name outside comments and docstrings."""
    stack = [language_of(path).adapter.parse(source)]
    while stack:
        node = stack.pop()
        if _is_prose(node):
            continue
        stack += reversed(node.children)
        text = node.text
        if node.child_count or not text:
            continue
        if text in OPERATORS:
            yield Mutation("operator", node.start_byte, node.end_byte, OPERATORS[text])
        elif node.is_named and (digit := re.match(rb"(?:0[xXbBoO])?([0-9])", text)):
            at = node.start_byte + digit.start(1)
            yield Mutation("literal", at, at + 1, b"0" if digit[1] == b"1" else b"1")
        elif node.is_named and not node.type.endswith(("_start", "_end")) and (word := re.search(rb"\w+", text)):
            at = node.start_byte + word.end()
            yield Mutation("literal" if re.search("string|content|text", node.type) else "name", at, at, b"q")
