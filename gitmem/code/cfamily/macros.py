"""Guessing which macros only annotate a declaration, as API does in `API int f();`, to hide them from the parser.

Hidden words still count towards fingerprints, so a wrong guess can cost a symbol its name but conceals no change.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from gitmem.code.cfamily.lexer import NAME

MACRO = re.compile(rb"_*[A-Z][A-Z0-9_]{2,}")  # By convention: three characters or more, in capitals.
NUMBER_STAND_IN = b"0"  # What every number and character is in the code that the parser is given.
STATEMENT_BOUNDARIES = (b";", b"{", b"}")

_END_OF_FILE = b""
_BUILT_IN = (b"void", b"char", b"short", b"int", b"long", b"float", b"double", b"signed", b"unsigned", b"bool", b"auto")
_DECLARATION_STARTS = (
    *_BUILT_IN, b"struct", b"class", b"union", b"enum", b"static", b"extern", b"inline", b"virtual", b"explicit",
    b"constexpr", b"template", b"typedef", b"namespace", b"using", b"friend", b"public", b"protected", b"private",
    _END_OF_FILE,
)  # fmt: skip
_QUALIFIERS = (b"const", b"volatile", b"noexcept", b"override", b"final")
_LONGEST_CALL = 200  # In words.


def annotating(code: Sequence[bytes]) -> set[int]:
    """Return the positions of the macros that only annotate, and of their arguments."""
    hidden: set[int] = set()
    before = b";"  # The latest word that is not hidden.
    for at, word in enumerate(code):
        if at in hidden:
            continue
        if MACRO.fullmatch(word):
            end = end_of_call(code, at)
            annotates = _follows_namespace(code, at, end, before) or _macro_annotates(code, at, end, before)
        else:
            end = at + 1
            annotates = word.startswith(b"__") and _reserved_name_annotates(code, at, before)
        if annotates:
            hidden.update(range(at, end))
        else:
            before = word
    return hidden


def end_of_call(code: Sequence[bytes], at: int) -> int:
    """Return the position after a macro and its arguments, if it has any."""
    if word_at(code, at + 1) != b"(":
        return at + 1
    depth = 0
    for position in range(at + 1, min(at + _LONGEST_CALL, len(code))):
        if code[position] == b"(":
            depth += 1
        elif code[position] == b")":
            depth -= 1
        if depth == 0:
            return position + 1
    return at + 1


def _reserved_name_annotates(code: Sequence[bytes], at: int, before: bytes) -> bool:
    """Return whether a word is like the one in `int __init f()`. Library headers spell ordinary names this way too."""
    after = code[min(at + 1, len(code) - 1)]
    return _is_name(after) and (before in (b"*", *_BUILT_IN) or after in _DECLARATION_STARTS)


def _follows_namespace(code: Sequence[bytes], at: int, end: int, before: bytes) -> bool:
    """Return whether a macro stands as in `namespace std VISIBLE {`."""
    return code[max(at - 2, 0)] == b"namespace" and _is_name(before) and word_at(code, end) == b"{"


def _macro_annotates(code: Sequence[bytes], at: int, end: int, before: bytes) -> bool:
    """Return whether the macro from `at` to `end` only annotates, by the word before it and the two after it."""
    first, second = word_at(code, end), word_at(code, end + 1)
    if before in (b"class", b"struct", b"union", b"enum", b"namespace"):  # class API Cart {
        return _is_name(first) and second in (b"{", b":", b"final")
    if first in _DECLARATION_STARTS or (first == b"}" and before in (b";", b"}")):  # API int f();
        return True
    if before in (b")", *_QUALIFIERS) and first in (b"{", b";", b":", b"->", *_QUALIFIERS):  # int f() NO_THROW;
        return b"_" in code[at]
    if first in _QUALIFIERS:  # API const Cart f();
        return before in STATEMENT_BOUNDARIES and second not in (b"*", b"&")
    # A type comes before it, or a type and a name after it, so the macro is not the type.
    return _is_name(first) and (
        before in (b"*", b"&", *_BUILT_IN) or _is_name(second) or second in (b"*", b"&", b"<", b"::")
    )


def word_at(code: Sequence[bytes], at: int) -> bytes:
    """Return the word at a position, which is empty past the end of the file."""
    return code[at] if at < len(code) else _END_OF_FILE


def _is_name(word: bytes) -> bool:
    return word != NUMBER_STAND_IN and re.fullmatch(NAME, word) is not None
