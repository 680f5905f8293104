"""Finding what stands between the declarations of C++ with no semicolon: macros such as Q_OBJECT, and Qt's labels."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from itertools import pairwise

from gitmem.code.cfamily.macros import MACRO, STATEMENT_BOUNDARIES, annotating, end_of_call, word_at

_ACCESS = (b"public", b"protected", b"private")
_SIGNALS = (b"signals", b"Q_SIGNALS")
_SLOTS = (b"slots", b"Q_SLOTS")
_AFTER_A_HEAD = (b"const", b"noexcept", b"override", b"try")
_QT_MACRO = re.compile(rb"(?:Q|QT|QML)_[A-Z_]+")
_STARTS_A_STATEMENT = re.compile(rb"[A-Za-z_~}]")


def not_for_the_parser(code: Sequence[bytes]) -> set[int]:
    """Return the positions of the macros that stand alone or only annotate, and of Qt's labels."""
    alone = _standing_alone(code)
    others = [at for at in range(len(code)) if at not in alone]
    return alone | {others[index] for index in annotating([code[at] for at in others])}


def _standing_alone(code: Sequence[bytes]) -> set[int]:
    classes = {name for keyword, name in pairwise(code) if keyword in (b"class", b"struct")}
    hidden: set[int] = set()
    at, at_start = 0, True
    while at < len(code):
        end = _end_of_extra(code, at, classes) if at_start else at
        if end > at:
            hidden.update(range(at, end))
            at = end
        elif code[at] in _ACCESS and word_at(code, at + 1) in _SLOTS:
            hidden.add(at + 1)
            at += 2
        else:
            at_start = code[at] in STATEMENT_BOUNDARIES or (code[at] == b":" and code[at - 1] in (*_ACCESS, *_SLOTS))
            at += 1
    return hidden


def _end_of_extra(code: Sequence[bytes], at: int, classes: Container[bytes]) -> int:
    """Return the position after the label or the lone macro at the start of a statement, or `at` if there is none."""
    if code[at] in _SIGNALS and word_at(code, at + 1) == b":":
        return at + 2
    if not MACRO.fullmatch(code[at]):
        return at
    end = end_of_call(code, at)
    first, second = word_at(code, end), word_at(code, end + 1)
    if first in _AFTER_A_HEAD:  # The macro may be a type, or a function's head.
        return at
    is_qt = _QT_MACRO.fullmatch(code[at]) and _STARTS_A_STATEMENT.match(first) and second not in (b";", b",")
    before_a_label = first in _ACCESS or (first in _SIGNALS and second == b":")
    before_a_constructor = first == b"~" or (first in classes and second == b"(")
    before_an_attribute = first == second == b"["
    # In `BOOL CHECK(int a);` the second macro is a name and the first its type. In a row of macros, more follows.
    after_next = word_at(code, end_of_call(code, end))
    before_a_macro = (
        MACRO.fullmatch(first) and _STARTS_A_STATEMENT.match(after_next) and after_next not in _AFTER_A_HEAD
    )
    return end if is_qt or before_a_label or before_a_constructor or before_an_attribute or before_a_macro else at
