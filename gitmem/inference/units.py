"""Cutting a file into the pieces that a statement may be about: definitions, settings, and the paragraphs between."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmem.code.languages import language_of
from gitmem.code.outline import Outline, Symbol, own_name
from gitmem.inference.named import module_of
from gitmem.inference.words import count_words, words_in

CONSTRUCTORS = ("__init__", "__new__", "constructor", "init", "initialize", "__construct")
_CONTAINERS = ("class", "type", "module")
_COMMENT = re.compile(r"\s*(#(?![\w\[])|//|/\*|\*(\s|/|$)|--\s|<!--)")
_DOCSTRING_MARK = r'"""|\'\'\''
_IMPORT = r"\s*(import|package|using|use|#include|from \S+ import)\b"
_LONGEST_LINE = 400  # More than that is data.
_LONGEST_SETTING = 12  # Lines. A longer table is cut into its keys.
_LONGEST_PARAGRAPH = 20


class Line(NamedTuple):
    number: int
    text: str
    is_code: bool  # It is neither blank nor a comment.

    @property
    def words(self) -> list[str]:
        return words_in(self.text)


class Unit(NamedTuple):
    """A function with all that is inside it, a class without its methods, a constant, a setting or a paragraph."""

    path: str
    symbol: Symbol | None
    lines: list[Line]  # With the comments just above it.
    is_type: bool  # It declares a type or a member of one, and so does nothing.
    name_words: frozenset[str]
    place_words: frozenset[str]  # Of its class and its path.
    code_words: Counter[str]
    comment_words: Counter[str]

    @property
    def name(self) -> str:
        return self.symbol.name if self.symbol else ""

    @property
    def owner(self) -> str:
        """The name of its class, or nothing."""
        return own_name(self.name.rpartition(".")[0])

    @property
    def kind(self) -> str:
        return self.symbol.kind if self.symbol else "paragraph"

    @property
    def code(self) -> list[Line]:
        return [line for line in self.lines if line.is_code]

    @property
    def is_long(self) -> bool:
        return self.symbol is not None and _length(self.symbol) > _LONGEST_SETTING

    def has(self, word: str) -> bool:
        """Return whether a word stands in the unit's code, its comments, its class or its path."""
        return word in self.code_words or word in self.comment_words or word in self.place_words

    @property
    def is_constructor(self) -> bool:
        *owners, name = self.name.split(".")
        return bool(owners) and name in (*CONSTRUCTORS, owners[-1])

    @property
    def dotted_path(self) -> list[str]:
        """The names that lead to it, through its folders, its file and its class."""
        return [*module_of(self.path).split("."), *(own_name(part) for part in self.name.split("."))]


def units_of(path: str, source: bytes, outline: Outline) -> list[Unit]:
    """Return the units of a file. Each line belongs to at most one."""
    lines = _read_lines(source, has_docstrings=language_of(path).name == "python")
    symbols = [symbol for symbol in outline.symbols.values() if _is_unit(symbol, outline)]
    owners: list[Symbol | None] = [None] * len(lines)
    for symbol in sorted(symbols, key=lambda symbol: symbol.name.count(".")):  # Members take their lines last.
        for first, last in symbol.spans:
            while first > 1 and lines[first - 2].text.strip() and not lines[first - 2].is_code:
                first -= 1
            owners[first - 1 : last] = [symbol] * (last - first + 1)

    by_symbol: dict[Symbol | None, list[Line]] = {}
    for line, owner in zip(lines, owners, strict=False):
        by_symbol.setdefault(owner, []).append(line)
    pieces: list[tuple[Symbol | None, list[Line]]] = [(None, piece) for piece in _paragraphs(by_symbol.pop(None, []))]
    pieces += by_symbol.items()
    return [_unit(path, outline, *piece) for piece in pieces if any(line.is_code for line in piece[1])]


def _read_lines(source: bytes, *, has_docstrings: bool) -> list[Line]:
    """Return a file's lines. Comments are told by their look, which is enough for ranking."""
    lines = []
    in_docstring = False
    in_string = False
    for number, text in enumerate(source.decode(errors="replace").split("\n"), 1):
        text = text[:_LONGEST_LINE]
        is_code = bool(text.strip()) and not in_docstring and not _COMMENT.match(text)
        if has_docstrings and ('"""' in text or "'''" in text):
            begins_docstring = not in_string and re.match(rf"\s*r?({_DOCSTRING_MARK})", text) is not None
            in_string ^= len(re.findall(_DOCSTRING_MARK, text)) % 2 == 1
            is_code = is_code and not begins_docstring
            in_docstring = in_string and (in_docstring or begins_docstring)
        lines.append(Line(number, text, is_code))
    return lines


def _is_unit(symbol: Symbol, outline: Outline) -> bool:
    """Return whether a symbol stands by itself, and is not a part of a function or of a short setting."""
    above = list(_symbols_above(symbol, outline))
    if symbol.kind == "key":
        return all(_length(outer) > _LONGEST_SETTING for outer in above)
    return all(outer.kind in _CONTAINERS or outer.kind == "section" for outer in above)


def _symbols_above(symbol: Symbol, outline: Outline) -> Iterator[Symbol]:
    name = symbol.name
    while name := name.rpartition(".")[0]:
        if name in outline.symbols:
            yield outline.symbols[name]


def _length(symbol: Symbol) -> int:
    return sum(last - first + 1 for first, last in symbol.spans)


def _paragraphs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Yield the runs of lines that blank lines, imports and definitions set apart."""
    paragraph: list[Line] = []
    for line in lines:
        is_wanted = line.text.strip() and not re.match(_IMPORT, line.text)
        if paragraph and (
            not is_wanted or line.number > paragraph[-1].number + 1 or len(paragraph) == _LONGEST_PARAGRAPH
        ):
            yield paragraph
            paragraph = []
        if is_wanted:
            paragraph.append(line)
    yield paragraph


def _unit(path: str, outline: Outline, symbol: Symbol | None, lines: list[Line]) -> Unit:
    owner, _, name = (symbol.name if symbol else "").rpartition(".")
    above = outline.symbols.get(owner)
    # In Go and Rust, a type has real methods too. They have a body.
    is_member = above is not None and above.kind == "type" and sum(line.is_code for line in lines) == 1
    place = f"{owner} {path}"
    if owner and name in (*CONSTRUCTORS, own_name(owner)):
        name, place = own_name(owner), f"{place} constructor"
    return Unit(
        path,
        symbol,
        lines,
        is_type=is_member or (symbol is not None and symbol.kind == "type"),
        name_words=frozenset(words_in(name)),
        place_words=frozenset(words_in(place)),
        code_words=count_words("\n".join(line.text for line in lines if line.is_code)),
        comment_words=count_words("\n".join(line.text for line in lines if not line.is_code)),
    )
