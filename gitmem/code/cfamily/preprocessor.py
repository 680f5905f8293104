"""What preprocessor lines mean for the code around them. Nothing is expanded or evaluated."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from gitmem.code.cfamily.lexer import END, Word

DEPTH = {b"{": 1, b"(": 1, b"}": -1, b")": -1}  # What each bracket adds to the depth of nesting.

_DirectiveWords = tuple[bytes, ...]


class Macro(NamedTuple):
    """A `#define`, by the positions of its first and last word."""

    first: int
    last: int

    @property
    def name_at(self) -> int:
        """The position of its name, after `#` and `define`."""
        return self.first + 2


@dataclass
class _Conditional:
    words: _DirectiveWords  # Of its `#if`, and of each `#elif` and `#else` so far.
    depth: int  # Of brackets, where it began.
    lopsided: bool = False  # A branch left a bracket open or closed one, so the others would do so again.


class Preprocessed:
    """A file's words, sorted into code and directives. Positions are indexes into the words."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.code: list[int] = []  # The positions of what a parser should read.
        self.macros: list[Macro] = []
        self.conditions: list[_DirectiveWords] = []  # For each word, the directives that govern it.
        self._open: list[_Conditional] = []
        self._packing: list[_DirectiveWords] = []  # The `#pragma pack` lines in force.
        self._depth = 0
        governing: _DirectiveWords = ()
        directive_start = None
        hidden = False
        for at, word in enumerate(words):
            self.conditions.append(governing)
            if word.directive:
                if directive_start is None:
                    directive_start = at
                if word.text == END:
                    self._apply_directive(words, directive_start, at)
                    directive_start = None
                    governing = self._governing()
                    hidden = any(conditional.lopsided for conditional in self._open)
            elif not hidden:
                self.code.append(at)
                self._depth += DEPTH.get(word.text, 0)

    def _governing(self) -> _DirectiveWords:
        conditions = [conditional.words for conditional in self._open]
        return tuple(chain(*conditions, *self._packing))

    def _apply_directive(self, words: Sequence[Word], first: int, last: int) -> None:
        line = tuple(word.text for word in words[first : last + 1])
        _, verb, *arguments = line
        if verb in (b"if", b"ifdef", b"ifndef"):
            condition = () if _is_include_guard(words, first, last) else line
            self._open.append(_Conditional(condition, self._depth))
        elif verb in (b"else", b"elif", b"elifdef", b"elifndef") and self._open:
            innermost = self._open[-1]
            innermost.words += line
            if self._depth != innermost.depth:
                innermost.lopsided = True
        elif verb == b"endif" and self._open:
            self._open.pop()
        elif verb == b"define":
            macro = Macro(first, last)
            if words[macro.name_at].kind == "name":
                self.macros.append(macro)
        elif verb == b"pragma" and arguments[0] == b"pack":
            self._apply_packing(line)

    def _apply_packing(self, line: _DirectiveWords) -> None:
        """Note a `#pragma pack`. A `pop` undoes all of them back to the latest `push`."""
        if b"pop" not in line:
            self._packing.append(line)
            return
        while self._packing:
            if b"push" in self._packing.pop():
                return


def _is_include_guard(words: Sequence[Word], first: int, last: int) -> bool:
    """Return whether a conditional wraps the file and defines the name that it tests, without a value or as 1."""
    if first != 0:
        return False
    _, verb, name = words[:3]
    file_ending = [word.text for word in words[-3:]]
    if verb.text != b"ifndef" or file_ending != [b"#", b"endif", END]:
        return False
    following = [word.text for word in words[last + 1 : last + 5]]
    return following in ([b"#", b"define", name.text, END], [b"#", b"define", name.text, b"1"])
