"""Choosing the lines of the present code by which a statement can be judged, within a budget of tokens.

Each line gets a worth, and the best are taken. That worth is the product of:

1. how likely its definition is to be meant, as evidence, by the text's words, or because such code uses it, and
2. how many of the text's words it has, or a line near it has.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from gitmem.anchors.statement import is_spelled_as_code, read
from gitmem.code.outline import own_name
from gitmem.inference.ranking import CodeSearch
from gitmem.inference.units import Line, Unit
from gitmem.recall.tokens import estimate

_LOOKED_AT = 20
_FOUND_BY_WORDS = 5  # Definitions, beside those of the evidence, which may have been a wrong guess.
_AS_GOOD = 0.55  # The share of the best one's score that such a definition needs.
_BY_WORDS = 0.8  # What the best of those counts for,
_NAMED = 0.9  # and one that the text names.
_LEAST_FOR_A_GUESS = 0.45  # What evidence counts for if gitmem inferred it, however badly it fits.
_USED = 0.8  # A definition is worth this share of the line that uses it.
_STEPS = 2  # How far uses are followed.
_NEIGHBOUR = 0.85  # A line is worth this share of the one beside it, since code is read in its context.
_ANY_LINE = 0.4
_SHORT = 8  # Lines. All of such a definition is worth as much as its best line could be.
_LONGEST_LINE = 160
_TOKENS_AROUND_A_LINE = 3

Place = tuple[str, int]  # A path and the number of a line.


class Excerpt(NamedTuple):
    """Some lines of one definition."""

    unit: Unit
    lines: list[Line]


def telling_lines(unit: Unit) -> list[Line]:
    """Return a definition's code without the lines that only close brackets."""
    return [line for line in unit.code if line.text.strip(" \t\r)]};,")]


class Excerpts:
    """The code that bears on one text. `near` are files that it is likely to be about."""

    def __init__(self, search: CodeSearch, text: str, near: Sequence[str]) -> None:
        self._search = search
        self._ranking = search.rank(read(text), [], near)
        matches = self._ranking.matches
        self._fits = {_key(match.unit): match.score / matches[0].score for match in matches}

    def fits(self, path: str, symbol: str) -> bool:
        """Return whether a symbol is among the code that fits the text best, or is gone and so cannot be told."""
        units = [unit for unit in self._search.units(path) if f"{symbol}.".startswith(f"{unit.name}.")]
        return not units or any(self._fits.get(_key(unit), 0) >= _AS_GOOD for unit in units)

    def within(self, budget: int, places: Collection[Place], *, is_a_guess: bool) -> list[Excerpt]:
        """Return the best lines, given those of the evidence, and whether gitmem inferred that."""
        shares: dict[Place, tuple[Unit, float]] = {}
        for place, match in enumerate(self._ranking.matches[:_LOOKED_AT]):
            fit = self._fits[_key(match.unit)]
            if match.named_by and is_spelled_as_code(match.named_by) and not match.unit.is_type:
                shares[_key(match.unit)] = (match.unit, max(fit, _NAMED))
            elif place < _FOUND_BY_WORDS and fit >= _AS_GOOD:
                shares[_key(match.unit)] = (match.unit, _BY_WORDS * fit**2)
        for unit in self._units_at(places):
            share = max(self._fits.get(_key(unit), 0), _LEAST_FOR_A_GUESS) if is_a_guess else 1
            shares[_key(unit)] = (unit, max(share, shares.get(_key(unit), (unit, 0))[1]))

        worth: dict[Place, tuple[float, Unit, Line]] = {}
        found = list(shares.values())
        for _ in range(_STEPS + 1):
            lines = [(share * value, unit, line) for unit, share in found for value, line in self._lines(unit, places)]
            for value, unit, line in sorted(lines, key=lambda entry: entry[0]):
                if value > worth.get((unit.path, line.number), (0,))[0]:
                    worth[unit.path, line.number] = (value, unit, line)
            found = self._used_by(list(_best_within(lines, budget)))

        chosen = _best_within(list(worth.values()), budget)
        taken = sorted(chosen, key=lambda entry: (entry[1].path, entry[2].number))
        grouped = (list(group) for _, group in groupby(taken, key=lambda entry: _key(entry[1])))
        return [Excerpt(group[0][1], [line for _, _, line in group]) for group in grouped]

    def _units_at(self, places: Collection[Place]) -> Iterator[Unit]:
        for path in dict.fromkeys(path for path, _ in places):
            for unit in self._search.units(path):
                if any((path, line.number) in places for line in unit.code):
                    yield unit

    def _lines(self, unit: Unit, places: Collection[Place]) -> list[tuple[float, Line]]:
        """Return each line with its worth: the share of the text's words that it, or one near it, has."""
        code = telling_lines(unit)
        if len(code) <= _SHORT:
            return [(1, line) for line in code]
        weights = self._ranking.weights
        most = sum(sorted(weights.values())[-2:]) or 1
        worth = []
        words: set[str] = set()
        numbers = {line.number for line in code}
        for line in unit.lines:
            words.update(line.words)  # A comment speaks for the line below it.
            if line.number in numbers:
                own = sum(weights.get(word, 0) for word in words) / most
                worth.append(min(1.0, _ANY_LINE + own + ((unit.path, line.number) in places) / 2))
                words = set()
        for order in (range(1, len(code)), range(len(code) - 2, -1, -1)):
            for at in order:
                worth[at] = max(worth[at], _NEIGHBOUR * worth[at - order.step])
        return list(zip(worth, code, strict=True))

    def _used_by(self, lines: Sequence[tuple[float, Unit, Line]]) -> list[tuple[Unit, float]]:
        """Return the functions and constants that some lines name, in their own file or in one that fits the text."""
        elsewhere = [match.unit for match in self._ranking.matches]
        used: dict[Place, tuple[Unit, float]] = {}
        for value, user, line in lines:
            for name, call in re.findall(r"([#\w]+)(\(?)", line.text):
                near = [unit for unit in self._search.units(user.path) if own_name(unit.name) == own_name(name)]
                named = near or [unit for unit in elsewhere if own_name(unit.name) == name]
                if len(named) != 1 or named[0] is user or named[0].is_type:
                    continue
                if not call and named[0].kind != "constant":
                    continue
                # It counts for more if it has the text's words itself, or if its user does little else.
                fit = max(self._fits.get(_key(named[0]), 0), 1 / max(1, len(telling_lines(user)) - 2))
                share = value * _USED * min(1, _AS_GOOD + fit)
                if share > used.get(_key(named[0]), (user, 0))[1]:
                    used[_key(named[0])] = (named[0], share)
        return list(used.values())


def _key(unit: Unit) -> Place:
    return unit.path, unit.lines[0].number


def _best_within(worth: Sequence[tuple[float, Unit, Line]], budget: int) -> Iterator[tuple[float, Unit, Line]]:
    named: set[Place] = set()
    for value, unit, line in sorted(worth, key=lambda entry: -entry[0]):
        short = line._replace(text=line.text[:_LONGEST_LINE].rstrip())
        budget -= estimate(short.text.strip()) + _TOKENS_AROUND_A_LINE
        if _key(unit) not in named:
            named.add(_key(unit))
            budget -= estimate(f"{unit.path}::{unit.name}")
        if budget < 0:
            return
        yield value, unit, short
