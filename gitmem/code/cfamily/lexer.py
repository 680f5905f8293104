"""Splitting source into words, each in one spelling."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal, NamedTuple

from gitmem.code.literals import literal, literal_value, plain_number

# A raw string is one that is never joined to another.
WordKind = Literal["name", "operator", "number", "character", "string", "raw"]

QUOTED = rb'"(?:\\.|[^"\\\n])*"'
CHARACTER = rb"'(?:\\.|[^'\\\n])+'"
NAME = rb"[\w$\x80-\xff]+"
ENCODING_PREFIX = rb"(?:u8|[uUL])?"
END = b"\n"  # The word that ends a directive.

_NOTHING = rb"(?!)"  # It never matches.
_CONTINUED_LINE = rb"\\[ \t]*\n"
# The operators of several characters, or else any one character. `>` stands alone, since formatters close `> >` up.
_OPERATOR = rb"<=>|->\*?|\.\.\.?|::|\#\#|\+\+|--|&&|\|\||=>|\?\?=?|<<=?|>>>?=|[-+*/%&|^<>=!]=|\S"
# Numbers take in a signed exponent, `'` as a separator, and any suffix.
_HEXADECIMAL = rb"0[xX](?:[pP][+-]|'\w|[\w.])*"
_DECIMAL = rb"\.?\d(?:[eE][+-]|'\w|\w|\.(?!\.|[A-Za-z_]{3}))*"  # Not the dots of `1..2` or `1.ToString()`.
_ESCAPE = re.compile(rb"\\(?:(?P<numeric>x[0-9a-fA-F]+|[0-7]{1,3})|(?P<quote>['\"])|\n|(?P<other>.))", re.DOTALL)
_VERBATIM_OR_INTERPOLATED = re.compile(rb'(?:@|\$@|@\$|\$(?!"""))".*"', re.DOTALL)  # C#'s `@"a"` and `$"a"`.
_TEXT_BLOCK_START = re.compile(rb'\$*"{3,}[ \t]*\n')

# Next to these words, `"a" + "b"` is not one string, as in `"a" + "b".length()`.
_TIGHTER_BEFORE = (b")", b"-", b"*", b"/", b"%")
_TIGHTER_AFTER = (b".", b"[", b"::", b"!", b"*", b"/", b"%")


class Word(NamedTuple):
    """A name, an operator or a literal, with its byte offsets in the source."""

    text: bytes
    kind: WordKind
    start: int
    end: int
    directive: bool = False  # It is part of a preprocessor line.


class Lexer:
    """Splits the source of one language into words.

    `raw` matches the strings that QUOTED does not, and `ignored` whatever means as little as a comment.
    `joins_with_plus` is for Java and C#. In C and C++, strings are joined by adjacency, and lines by a backslash.
    """

    def __init__(self, *, raw: bytes, name: bytes = NAME, ignored: bytes = _NOTHING, joins_with_plus: bool) -> None:
        self._joins_with_plus = joins_with_plus
        continued_line = _NOTHING if joins_with_plus else _CONTINUED_LINE
        line_comment = rb"//(?:%s|[^\n])*" % continued_line
        patterns = {
            b"skip": b"|".join([continued_line, line_comment, rb"/\*.*?\*/", ignored]),
            b"newline": rb"\n",
            b"raw": raw,
            b"string": ENCODING_PREFIX + QUOTED,
            b"character": ENCODING_PREFIX + CHARACTER,
            b"number": _HEXADECIMAL + b"|" + _DECIMAL,
            b"name": name,
            b"operator": _OPERATOR,
        }
        self._pattern = re.compile(b"|".join(b"(?P<%s>%s)" % pair for pair in patterns.items()), re.DOTALL)

    def words(self, source: bytes) -> list[Word]:
        """Return the words of a source. A string that is written in pieces is one word."""
        words: list[Word] = []
        scanned = list(self._scan(source + b"\n"))
        for word, after in zip_longest(scanned, scanned[1:]):
            if word.kind != "string" or not self._join_to_previous(words, word, after):
                words.append(word)
        return words

    def _join_to_previous(self, words: list[Word], string: Word, after: Word | None) -> bool:
        """If a string continues the one that `words` end with, add it to that one. Return whether it does."""
        start = self._start_of_previous(words, after)
        if start is None:
            return False
        previous = words[start]
        prefix, _, content = literal_value(string.text).partition(b'"')
        same_prefix = previous.text.startswith(literal(prefix + b'"'))
        inherits_prefix = not prefix and not self._joins_with_plus  # As in `L"a" "b"`.
        if not same_prefix and not inherits_prefix:
            return False
        words[start:] = [previous._replace(text=previous.text + content, end=string.end)]
        return True

    def _start_of_previous(self, words: list[Word], after: Word | None) -> int | None:
        """Return the position of the string that a string between `words` and `after` would continue, if any."""
        if not self._joins_with_plus:
            return len(words) - 1 if words and words[-1].kind == "string" else None
        if len(words) < 3 or after is None:
            return None
        before, previous, operator = words[-3:]
        if operator.text != b"+" or previous.kind != "string":
            return None
        if before.text in _TIGHTER_BEFORE or after.text in _TIGHTER_AFTER or after.kind == "name":
            return None
        return len(words) - 2

    def _scan(self, source: bytes) -> Iterator[Word]:
        at_line_start, in_directive = True, False
        for match in self._pattern.finditer(source):
            if match.lastgroup == "newline":
                if in_directive:
                    yield Word(END, "operator", *match.span(), directive=True)
                at_line_start, in_directive = True, False
            elif match.lastgroup != "skip":
                kind: WordKind = match.lastgroup  # type: ignore[assignment]  # The other groups are named for kinds.
                text = match[0]
                in_directive = in_directive or (at_line_start and text == b"#")
                at_line_start = False
                if kind == "raw" and _VERBATIM_OR_INTERPOLATED.fullmatch(text):
                    # These keep their spelling, but join others of their kind.
                    yield Word(literal(text[:-1]), "string", *match.span(), in_directive)
                else:
                    yield Word(self._spelling(kind, text), kind, *match.span(), in_directive)

    def _spelling(self, kind: WordKind, text: bytes) -> bytes:
        """Return the one spelling of a word. A string loses its closing quote, so that another can be joined on."""
        if kind == "name":
            return text.replace(b"\\\n", b"")
        if kind == "string":
            return literal(_ESCAPE.sub(_escape_spelling, text[:-1]))
        if kind == "character":
            return text.replace(b"'\\\"'", b"'\"'")
        if kind == "number":
            has_user_suffix = b"_" in text and not self._joins_with_plus  # As in C++'s `10_km`.
            is_decimal = text.endswith((b"m", b"M"))  # In C#, it remembers its trailing zeros.
            return text if has_user_suffix or is_decimal else plain_number(text)
        if kind == "raw" and _TEXT_BLOCK_START.match(text):
            return _dedented_text_block(text)
        return text


def _dedented_text_block(text: bytes) -> bytes:
    """Return a text block without the shared indentation, which Java and C# take off."""
    opening, *lines = text.split(b"\n")
    margin = min(len(line) - len(line.lstrip()) for line in lines if line.strip())
    return b"\n".join([opening.rstrip(), *(line[margin:] for line in lines)])


def _escape_spelling(match: re.Match[bytes]) -> bytes:
    if match["numeric"]:
        return b"\\%s;" % match["numeric"].lower()  # With an end mark, so that joining strings cannot lengthen it.
    if match["quote"]:
        return match["quote"]
    if match["other"]:
        return match[0]
    return b""  # A continued line.
