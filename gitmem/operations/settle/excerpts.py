"""Choosing the lines of the present code by which a statement can be judged, within a budget of tokens."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from gitmem.anchors.statement import read
from gitmem.inference import choice
from gitmem.inference.ranking import CodeSearch
from gitmem.inference.units import Line, Unit
from gitmem.recall.tokens import estimate

_FOUND_BY_WORDS = 3  # Definitions, beside those of the evidence, which may have been a wrong guess.
_AS_GOOD = 0.55  # The share of the best one's score that such a definition needs.
_OF_EVIDENCE = 1.0  # What a line's worth is multiplied by, in the evidence and elsewhere.
_OF_OTHERS = 0.7
_NEIGHBOUR = 0.75  # A line is worth this share of the one beside it, since code is read in its context.
_ANY_LINE = 0.05
_LONGEST_LINE = 160
_TOKENS_AROUND_A_LINE = 3

Place = tuple[str, int]  # A path and the number of a line.


class Excerpt(NamedTuple):
    """Some lines of one definition."""

    unit: Unit
    lines: list[Line]


def excerpts(
    search: CodeSearch, text: str, places: Collection[Place], near: Sequence[str], budget: int
) -> list[Excerpt]:
    """Return the lines that bear most on a text: those around `places`, and in the code that has its words now."""
    ranking = search.rank(read(text), [], near)
    paths = dict.fromkeys(path for path, _ in places)
    of_evidence = [
        unit for path in paths for unit in search.units(path) if any((path, one.number) in places for one in unit.code)
    ]
    best = ranking.matches[:_FOUND_BY_WORDS]
    by_words = [match.unit for match in best if match.score >= _AS_GOOD * best[0].score]
    shares = {_key(unit): (unit, _OF_OTHERS) for unit in by_words} | {
        _key(unit): (unit, _OF_EVIDENCE) for unit in of_evidence
    }
    for unit, _ in list(shares.values()):
        whole = [(unit.lines[0].number, unit.lines[-1].number)]
        for constant in choice.constants_used(unit, whole, search.units(unit.path), ranking):
            shares.setdefault(_key(constant), (constant, _OF_OTHERS))

    worth = [
        (share * value, unit, line)
        for unit, share in shares.values()
        for value, line in _worth_of_lines(unit, ranking.weights, places)
    ]
    taken = sorted(_best_within(worth, budget), key=lambda pair: (pair[0].path, pair[1].number))
    grouped = (list(group) for _, group in groupby(taken, key=lambda pair: _key(pair[0])))
    return [Excerpt(group[0][0], [line for _, line in group]) for group in grouped]


def _key(unit: Unit) -> Place:
    return unit.path, unit.lines[0].number


def _worth_of_lines(unit: Unit, weights: Mapping[str, float], places: Collection[Place]) -> list[tuple[float, Line]]:
    """Return each line of code with its worth: the share of the text's words that it, or one near it, has."""
    code = unit.code
    most = sum(sorted(weights.values())[-2:]) or 1
    own = [min(1.0, sum(weights.get(word, 0) for word in set(line.words)) / most) for line in code]
    worth = [_ANY_LINE + value + ((unit.path, line.number) in places) for value, line in zip(own, code, strict=True)]
    for order in (range(1, len(code)), range(len(code) - 2, -1, -1)):
        for at in order:
            worth[at] = max(worth[at], _NEIGHBOUR * worth[at - order.step])
    return list(zip(worth, code, strict=True))


def _best_within(worth: Sequence[tuple[float, Unit, Line]], budget: int) -> Iterator[tuple[Unit, Line]]:
    named: set[Place] = set()
    for _, unit, line in sorted(worth, key=lambda entry: -entry[0]):
        short = line._replace(text=line.text[:_LONGEST_LINE].rstrip())
        budget -= estimate(short.text.strip()) + _TOKENS_AROUND_A_LINE
        if _key(unit) not in named:
            named.add(_key(unit))
            budget -= estimate(f"{unit.path}::{unit.name}")
        if budget < 0:
            return
        yield unit, short
