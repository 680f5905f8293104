"""Guessing which macros only annotate a declaration, as API does in `API int f();`, to hide them from the parser.

Hidden words still count towards fingerprints, so a wrong guess can cost a symbol its name but conceals no change.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from gitmem.code.cfamily.lexer import NAME

MACRO = re.compile(rb"_*[A-Z][A-Z0-9_]{2,}")

_BUILT_IN = (b"void", b"char", b"short", b"int", b"long", b"float", b"double", b"signed", b"unsigned", b"bool", b"auto")
_OPENERS = (
    *_BUILT_IN, b"struct", b"class", b"union", b"enum", b"static", b"extern", b"inline", b"virtual", b"explicit",
    b"constexpr", b"template", b"typedef", b"namespace", b"using", b"friend", b"public", b"protected", b"private", b"",
)  # fmt: skip
_QUALIFIERS = (b"const", b"volatile", b"noexcept", b"override", b"final")
_BOUNDARIES = (b";", b"{", b"}")
_LONGEST_CALL = 200  # In words.


def annotating(code: Sequence[bytes]) -> set[int]:
    """The positions of such macros and of their arguments."""
    hidden: set[int] = set()
    before = b";"
    for at, word in enumerate(code):
        if at in hidden:
            continue
        end = _after_call(code, at) if MACRO.fullmatch(word) else at
        if word.startswith(b"__") and end == at and _is_name(code[min(at + 1, len(code) - 1)]):
            # As in `int __init f()`. Library headers spell ordinary names this way too.
            annotates, end = before in (b"*", *_BUILT_IN) or code[min(at + 1, len(code) - 1)] in _OPENERS, at + 1
        else:
            namespace = code[max(at - 2, 0)] == b"namespace" and code[end : end + 1] == [b"{"] and _is_name(before)
            annotates = end > at and (namespace or _annotates(before, word, *[*code[end : end + 2], b"", b""][:2]))
        if annotates:
            hidden.update(range(at, end))
        else:
            before = word
    return hidden


def _after_call(code: Sequence[bytes], at: int) -> int:
    depth = 0
    for end in range(at + 1, min(at + _LONGEST_CALL, len(code))):
        depth += (code[end] == b"(") - (code[end] == b")")
        if depth <= 0:
            return at + 1 if end == at + 1 else end + 1
    return at + 1


def _annotates(before: bytes, macro: bytes, first: bytes, second: bytes) -> bool:
    if before in (b"class", b"struct", b"union", b"enum", b"namespace"):
        return _is_name(first) and second in (b"{", b":", b"final")
    if first in _OPENERS or (first == b"}" and before in (b";", b"}")):
        return True
    if before in (b")", *_QUALIFIERS) and first in (b"{", b";", b":", b"->", *_QUALIFIERS):
        return b"_" in macro
    if first in _QUALIFIERS:
        return before in _BOUNDARIES and second not in (b"*", b"&")
    # A type comes before it, or a type and a name after it, so the macro is not the type.
    return _is_name(first) and (
        before in (b"*", b"&", *_BUILT_IN) or _is_name(second) or second in (b"*", b"&", b"<", b"::")
    )


def _is_name(word: bytes) -> bool:
    return word != b"0" and re.fullmatch(NAME, word) is not None
