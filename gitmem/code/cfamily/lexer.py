"""Splitting source into words, each in one spelling."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.code.literals import literal, plain_number

QUOTED = rb'"(?:\\.|[^"\\\n])*"'
CHARACTER = rb"'(?:\\.|[^'\\\n])+'"
NAME = rb"[\w$\x80-\xff]+"
END = b"\n"  # The word that ends a directive.

# `>` stands alone, since formatters close `> >` up.
_OPERATOR = rb"<=>|->\*?|\.\.\.?|::|\#\#|\+\+|--|&&|\|\||=>|\?\?=?|<<=?|>>>?=|[-+*/%&|^<>=!]=|\S"
_NUMBER = rb"0[xX](?:[pP][+-]|'\w|[\w.])*|\.?\d(?:[eE][+-]|'\w|\w|\.(?!\.|[A-Za-z_]{3}))*"
_ESCAPE = rb"\\(?:(x[0-9a-fA-F]+|[0-7]{1,3})|(['\"])|\n|(.))"


class Word(NamedTuple):
    text: bytes
    sort: str  # name, operator, number, character, string, or raw for a string that is never joined to another
    start: int
    end: int
    directive: bool = False  # It is part of a preprocessor line.


class Lexer:
    """`raw` matches the strings that QUOTED does not. With `plus`, strings are joined by `+` and not by adjacency."""

    def __init__(self, *, raw: bytes, name: bytes = NAME, prose: bytes = rb"(?!)", plus: bool) -> None:
        self._plus = plus
        splice = rb"(?!)" if plus else rb"\\[ \t]*\n"
        sorts = {
            b"skip": rb"%s|//(?:%s|[^\n])*|/\*.*?\*/|%s" % (splice, splice, prose),
            b"newline": rb"\n",
            b"raw": raw,
            b"string": rb"(?:u8|[uUL])?" + QUOTED,
            b"character": rb"(?:u8|[uUL])?" + CHARACTER,
            b"number": _NUMBER,
            b"name": name,
            b"operator": _OPERATOR,
        }
        self._pattern = re.compile(b"|".join(b"(?P<%s>%s)" % pair for pair in sorts.items()), re.DOTALL)

    def words(self, source: bytes) -> list[Word]:
        words: list[Word] = []
        scanned = list(self._scan(source + b"\n"))
        for word, after in zip(scanned, [*scanned[1:], None], strict=False):
            if word.sort == "string" and (count := self._continued(words, word, after)):
                first = words[-count]
                prefix, _, rest = word.text[1:].partition(b'"')
                if first.text.startswith(literal(prefix + b'"')) or not (prefix or self._plus):
                    words[-count:] = [first._replace(text=first.text + rest, end=word.end)]
                    continue
            words.append(word)
        return words

    def _continued(self, words: list[Word], word: Word, after: Word | None) -> int:
        """How many words back the string starts that this one continues, or 0."""
        if not self._plus:
            return int(bool(words) and words[-1].sort == "string")
        if len(words) < 3 or words[-1].text != b"+" or words[-2].sort != "string" or after is None:
            return 0
        tighter_before = words[-3].text in (b")", b"-", b"*", b"/", b"%")
        tighter_after = after.text in (b".", b"[", b"::", b"!", b"*", b"/", b"%") or after.sort == "name"
        return 0 if tighter_before or tighter_after else 2

    def _scan(self, source: bytes) -> Iterator[Word]:
        line_start, directive = True, False
        for match in self._pattern.finditer(source):
            sort, text = match.lastgroup or "", match[0]
            if sort == "newline":
                if directive:
                    yield Word(END, "operator", match.start(), match.end(), True)
                line_start, directive = True, False
            elif sort != "skip":
                directive = directive or (line_start and text == b"#")
                line_start = False
                if sort == "raw" and re.fullmatch(rb'(?:@|\$@|@\$|\$(?!"""))".*"', text, re.DOTALL):
                    # C#'s verbatim and interpolated strings keep their spelling, but join others of their kind.
                    yield Word(literal(text[:-1]), "string", *match.span(), directive)
                    continue
                yield Word(_spelling(sort, text, self._plus), sort, *match.span(), directive)


def _spelling(sort: str, text: bytes, underscores: bool) -> bytes:
    if sort == "string":
        return literal(re.sub(_ESCAPE, _escape, text[:-1], flags=re.DOTALL))
    if sort == "character":
        return text.replace(b"'\\\"'", b"'\"'")
    # In C++ an underscore starts a suffix that the user defines. A decimal in C# remembers its trailing zeros.
    if sort == "number" and (underscores or b"_" not in text) and not text.endswith((b"m", b"M")):
        return plain_number(text)
    if sort == "raw" and re.match(rb'\$*"{3,}[ \t]*\n', text):
        # Java and C# take the shared indentation off a text block.
        first, *lines = text.split(b"\n")
        margin = min(len(line) - len(line.lstrip()) for line in lines if line.strip())
        return b"\n".join([first.rstrip(), *(line[margin:] for line in lines)])
    return text.replace(b"\\\n", b"") if sort == "name" else text


def _escape(match: re.Match[bytes]) -> bytes:
    """A numeric escape gets an end mark, so that joining strings cannot lengthen it."""
    if match[1]:
        return b"\\%s;" % match[1].lower()
    return match[2] or (match[0] if match[3] else b"")
