"""Choosing the deciding lines of a definition: those whose change would most likely make a statement false."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gitmem.anchors.statement import Statement
from gitmem.code.outline import Span
from gitmem.inference.units import Line, Unit

_SHORT = 6  # Steps. A definition this short is taken whole.
_SHORT_IF_EXHAUSTIVE = 14
_MAX_PICKED = 4
_WORTH_PICKING = 0.1  # Of what the best step told.
_LONGEST_STEP = 8  # Lines.
_LONGEST_BRANCH = 3  # Steps.
_IN_COMMENT = 0.6
_OWN_NAME = 0.3
_REPEATED = 0.3  # What a word still counts for once a picked step has it.

_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_GOES_ON = r"(&&|\|\||=|=>|[?+\\]|\b(and|or))$"
_CONTINUES = r"(&&|\|\||[?:.]\W|\.\w|(and|or)\b)"
_CONDITION = r"[\s}]*(if|elif|else|case|default|when|unless|except|catch|rescue|while|for)\b"
_ONLY_BRACKETS = r"[\s)\]};,]*$|\s*end$"
_ABOUT_PARAMETERS = r"(?i)\b(?:takes?|accepts?|requires?|arguments?|parameters?|signature|pass(?:es|ed)?)\b"


class _Step(NamedTuple):
    """A statement of a program, on one line or several, with the words of the comment above it."""

    lines: list[Line]
    comment_words: frozenset[str]

    @property
    def indentation(self) -> int:
        text = self.lines[0].text
        return len(text) - len(text.lstrip())

    @property
    def words(self) -> set[str]:
        return {word for line in self.lines for word in line.words}

    @property
    def is_condition(self) -> bool:
        return re.match(_CONDITION, self.lines[0].text) is not None


def deciding_lines(unit: Unit, statement: Statement, weights: Mapping[str, float]) -> list[Span]:
    """Return the runs of lines that bear on a statement. If no line stands out, they are all the unit's own."""
    steps = list(_steps(unit.lines))
    limit = _SHORT_IF_EXHAUSTIVE if statement.is_exhaustive else _SHORT
    picked = _most_telling(unit, steps, weights) if len(steps) > limit else []
    chosen = {at for step in picked for at in _with_surroundings(steps, step)}
    if chosen and re.search(_ABOUT_PARAMETERS, statement.text):
        chosen.add(0)
    return _joined(unit, [steps[at] for at in sorted(chosen)] or steps)


def signature_lines(unit: Unit) -> list[Span]:
    """Return the lines that say what a definition is called and what it takes."""
    steps = [step for step in _steps(unit.lines) if not step.lines[0].text.lstrip().startswith(("@", "#["))]
    return _joined(unit, steps[:1])


def _steps(lines: Sequence[Line]) -> Iterator[_Step]:
    """Yield the steps in some lines, going by their brackets. A very long one is yielded line by line."""
    comment: set[str] = set()
    current: list[Line] = []
    depth = 0
    code = [line for line in lines if line.is_code]
    following = dict(zip((line.number for line in code), code[1:], strict=False))
    for line in lines:
        if not line.is_code:
            comment.update(line.words if re.match(r"\s*(#|//)", line.text) else ())
            continue
        bare = re.sub(r"\s(#|//) .*", "", re.sub(_STRING, '""', line.text)).rstrip()
        depth = max(0, depth + sum(map(bare.count, "([")) - sum(map(bare.count, ")]")))
        current.append(line)
        after = following.get(line.number)
        goes_on = depth or re.search(_GOES_ON, bare) or (after and re.match(_CONTINUES, after.text.lstrip()))
        if goes_on and after and not bare.endswith("{"):
            continue
        pieces = [current] if len(current) <= _LONGEST_STEP else [[one] for one in current]
        for piece in pieces:
            if not re.match(_ONLY_BRACKETS, piece[0].text):
                yield _Step(piece, frozenset(comment))
                comment = set()
        current, depth = [], 0


def _most_telling(unit: Unit, steps: Sequence[_Step], weights: Mapping[str, float]) -> list[int]:
    """Return the positions of a few steps that together have most of the statement's words."""
    words = [step.words for step in steps]
    counts = Counter(word for own in words for word in own if word in weights)
    # A word that is all over the definition, or is its name, does not tell which of its lines are meant.
    left = {word: weight / max(1, counts[word]) ** 0.5 for word, weight in weights.items()}
    left.update({word: left[word] * _OWN_NAME for word in unit.name_words if word in left})

    def gain(at: int) -> float:
        in_comment = steps[at].comment_words - words[at]
        return sum(left.get(word, 0) for word in words[at]) + _IN_COMMENT * sum(
            left.get(word, 0) for word in in_comment
        )

    picked: list[int] = []
    floor = max(map(gain, range(len(steps)))) * _WORTH_PICKING
    while len(picked) < _MAX_PICKED:
        best = max((at for at in range(len(steps)) if at not in picked), key=gain)
        if gain(best) <= floor:
            break
        picked.append(best)
        for word in words[best] | steps[best].comment_words:
            if word in left:
                left[word] *= _REPEATED
    return picked


def _with_surroundings(steps: Sequence[_Step], at: int) -> Iterator[int]:
    """Yield a step's position, with that of the condition under which it runs, or of what it is the condition for."""
    yield at
    step = steps[at]
    if step.is_condition:
        for inner in range(at + 1, min(at + 1 + _LONGEST_BRANCH, len(steps))):
            if steps[inner].indentation <= step.indentation:
                break
            yield inner
        return
    outer = next((above for above in range(at - 1, -1, -1) if steps[above].indentation < step.indentation), None)
    if outer is not None and steps[outer].is_condition:
        yield outer


def _joined(unit: Unit, steps: Sequence[_Step]) -> list[Span]:
    """Return the lines of some steps. Neighbours are one run, so that a line which is put between them is noticed."""
    chosen = {line.number for step in steps for line in step.lines}
    spans: list[Span] = []
    is_open = False
    previous = 0
    for line in unit.lines:
        is_open = is_open and line.number == previous + 1
        previous = line.number
        if line.number in chosen:
            first = spans.pop()[0] if is_open else line.number
            spans.append((first, line.number))
            is_open = True
        elif line.is_code and not re.match(_ONLY_BRACKETS, line.text):
            is_open = False
    return spans
