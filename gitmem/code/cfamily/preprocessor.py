"""What preprocessor lines mean for the code around them. Nothing is expanded or evaluated."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from gitmem.code.cfamily.lexer import END, Word

DEPTH = {b"{": 1, b"(": 1, b"}": -1, b")": -1}


@dataclass
class _Conditional:
    lines: tuple[bytes, ...]  # The words of its `#if`, and of each `#elif` and `#else` so far.
    depth: int  # Of brackets, where it began.
    lopsided: bool = False  # A branch left a bracket open or closed one, so the others would do so again.


class Preprocessed:
    """Positions are indexes into the words."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.code: list[int] = []  # What a parser should read.
        self.macros: list[tuple[int, int]] = []  # The first and last word of each `#define`.
        self.conditions: list[tuple[bytes, ...]] = []  # For each word, the directives that govern it.
        self._open: list[_Conditional] = []
        self._packing: list[tuple[bytes, ...]] = []
        self._depth = 0
        governing: tuple[bytes, ...] = ()
        start, hidden = None, False
        for at, word in enumerate(words):
            self.conditions.append(governing)
            if word.directive:
                start = at if start is None else start
                if word.text == END:
                    self._directive(words, start, at)
                    lines = [*(conditional.lines for conditional in self._open), *self._packing]
                    governing = tuple(text for line in lines for text in line)
                    start, hidden = None, any(conditional.lopsided for conditional in self._open)
            elif not hidden:
                self.code.append(at)
                self._depth += DEPTH.get(word.text, 0)

    def _directive(self, words: Sequence[Word], first: int, last: int) -> None:
        line = tuple(word.text for word in words[first : last + 1])
        verb = line[1]
        if verb in (b"if", b"ifdef", b"ifndef"):
            self._open.append(_Conditional(() if _is_guard(words, first, last) else line, self._depth))
        elif verb in (b"else", b"elif", b"elifdef", b"elifndef") and self._open:
            self._open[-1].lines += line
            self._open[-1].lopsided |= self._depth != self._open[-1].depth
        elif verb == b"endif":
            del self._open[-1:]
        elif verb == b"define" and words[first + 2].sort == "name":
            self.macros.append((first, last))
        elif line[1:3] == (b"pragma", b"pack"):
            if b"pop" not in line:
                self._packing.append(line)
            while b"pop" in line and self._packing and b"push" not in self._packing.pop():
                pass


def _is_guard(words: Sequence[Word], first: int, last: int) -> bool:
    """An include guard opens the file and defines the name that it tests, without a value or as 1."""
    if first or words[first + 1].text != b"ifndef" or [word.text for word in words[-3:]] != [b"#", b"endif", END]:
        return False
    following = [word.text for word in words[last + 1 : last + 5]]
    return following[:3] == [b"#", b"define", words[first + 2].text] and following[3:] in ([END], [b"1"])
