"""Ranking the definitions and settings of a checkout by how well they fit a statement."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gitmem.anchors.statement import Mention, Statement, is_spelled_as_code
from gitmem.code.checkout import Checkout
from gitmem.code.outline import own_name
from gitmem.code.reader import source_of
from gitmem.inference.files import FileSearch, rarity
from gitmem.inference.units import Unit, units_of
from gitmem.inference.words import words_in, words_of_statement
from gitmem.util.paths import is_test_file, is_within
from gitmem.util.progress import Progress

_FILES_PARSED = 10
_BYTES_PARSED = 400_000  # No further file is parsed after this many.
_FILES_KEPT = 200

# What one occurrence of a word counts for, by where it stands.
_IN_NAME = 3.0
_IN_PLACE = 1.5
_IN_COMMENT = 0.6
_SATURATION = 1.2  # As in BM25, and so is the next.
_LENGTH_EFFECT = 0.5
_USUAL_LENGTH = 60  # Words.

# Added when the text has the definition's very name.
_NAMED = 4.0
_NAMED_WITH_OWNER = 7.0
# Factors.
_FOR_A_TYPE = 0.6
_FOR_A_PARAGRAPH = 0.85
_FOR_A_PRIVATE_NAME = 0.95
_FOR_A_TEST = 0.8
_FOR_RECENT_WORK = 1.15
_FOR_A_NAMED_PLACE = 1.5

_ABOUT_TESTS = (
    r"(?i)\b(?:tests|testing|test (?:suite|case|file|helper|server|data)s?|fixtures?|mocks?|conftest|test_\w+)\b"
)
_ABOUT_TYPES = r"(?i)\b(?:types?|interfaces?|structs?|enums?|fields?)\b"


class Match(NamedTuple):
    unit: Unit
    score: float
    named_by: Mention | None  # The word of the text that is its name.


class Ranking(NamedTuple):
    matches: list[Match]  # The best first.
    weights: dict[str, float]  # How much each word of the statement tells.


class CodeSearch:
    """Searches one checkout. `recent` are the files that the author has just read or changed."""

    def __init__(self, checkout: Checkout, recent: Collection[str] = (), progress: Progress | None = None) -> None:
        self.checkout = checkout
        self._recent = recent
        self._files = FileSearch(checkout, progress)
        self._units: dict[str, list[Unit]] = {}

    def rank(self, statement: Statement, places: Sequence[str], near: Collection[str] = ()) -> Ranking:
        """Rank the code that fits a statement. `places` are the files and folders that it names.

        The files in `near` count as recent ones.
        """

        def favour(path: str) -> float:
            return _favour(path, places, is_recent=path in near or path in self._recent)

        words = words_of_statement(statement)
        names = [mention for mention in statement.mentions if _may_name_a_definition(mention)]
        pool = self._files.pool(with_tests=re.search(_ABOUT_TESTS, statement.text) is not None)
        pool = sorted({*pool, *(place for place in places if self.checkout.files.is_file(place))})
        file_scores, among_files = self._files.rank(pool, words, {mention.parts[-1] for mention in names})
        best_files = sorted(file_scores, key=lambda path: -file_scores[path] * favour(path))
        units = self._units_of_first(best_files)

        weights = {}
        for word, weight in words.items():
            among_units = rarity(sum(_has(unit, word) for unit in units), len(units))
            weights[word] = weight * (among_units + among_files.get(word, among_units)) / 2
        about_types = re.search(_ABOUT_TYPES, statement.text) is not None
        matches = []
        for unit in units:
            bonus, named_by = max(((_naming(unit, name), name) for name in names), default=(0.0, None))
            score = (_fit(unit, weights) + bonus) * _standing(unit, about_types) * favour(unit.path)
            if score:
                matches.append(Match(unit, score, named_by if bonus else None))
        return Ranking(sorted(matches, key=lambda match: -match.score), weights)

    def units(self, path: str) -> list[Unit]:
        if path not in self._units:
            if len(self._units) >= _FILES_KEPT:
                del self._units[next(iter(self._units))]
            file, outline = self.checkout.files.read(path), self.checkout.outline(path)
            source = source_of(file) if file else None
            self._units[path] = units_of(path, source, outline) if source and outline else []
        return self._units[path]

    def _units_of_first(self, paths: Sequence[str]) -> list[Unit]:
        units: list[Unit] = []
        parsed = 0
        for path in paths[:_FILES_PARSED]:
            if parsed < _BYTES_PARSED:
                units += self.units(path)
                parsed += self._files.size(path)
        return units


def _favour(path: str, places: Sequence[str], *, is_recent: bool) -> float:
    factor = _FOR_RECENT_WORK if is_recent else 1.0
    if any(is_within(path, place) for place in places):
        return factor * _FOR_A_NAMED_PLACE
    return factor * _FOR_A_TEST if is_test_file(path) else factor


def _may_name_a_definition(mention: Mention) -> bool:
    return mention.form == "name" and not mention.forbidden and not mention.in_command


def _has(unit: Unit, word: str) -> bool:
    return word in unit.code_words or word in unit.comment_words or word in unit.place_words


def _fit(unit: Unit, weights: Mapping[str, float]) -> float:
    """Return how well a unit's words fit those of a statement. This is BM25 over several fields."""
    code_length = _length_effect(unit.code_words.total())
    comment_length = _length_effect(unit.comment_words.total())
    score = 0.0
    for word, weight in weights.items():
        if _has(unit, word):
            count = _IN_NAME * (word in unit.name_words) + _IN_PLACE * (word in unit.place_words)
            count += unit.code_words[word] / code_length + _IN_COMMENT * unit.comment_words[word] / comment_length
            score += weight * count / (count + _SATURATION)
    return score


def _length_effect(words: int) -> float:
    return max(1.0, 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * words / _USUAL_LENGTH)


def _naming(unit: Unit, mention: Mention) -> float:
    """Return the bonus for a unit that a word of the text names, or else 0. A class's name is its constructor's too."""
    *qualifiers, last = mention.parts
    name = unit.name.rpartition(".")[0] if unit.is_constructor and last != own_name(unit.name) else unit.name
    if own_name(name) != last:
        return 0
    if not qualifiers:
        return _NAMED if is_spelled_as_code(mention) else _NAMED / 4
    # In `c.req.json()`, `req` stands for a `HonoRequest`.
    owners = " ".join(unit.dotted_path[-3:-1]).lower()
    fits_owner = qualifiers[-1].lower() in owners or not unit.place_words.isdisjoint(words_in(qualifiers[-1]))
    return _NAMED_WITH_OWNER if fits_owner and len(qualifiers[-1]) > 1 else _NAMED * 0.75


def _standing(unit: Unit, about_types: bool) -> float:
    """Return how likely such a unit is to be what people write about."""
    if unit.symbol is None:
        return _FOR_A_PARAGRAPH
    if unit.is_type and not about_types:
        return _FOR_A_TYPE
    is_private = re.match(r"[_#](?!_)", unit.name.rpartition(".")[2]) or "private " in unit.code[0].text
    return _FOR_A_PRIVATE_NAME if is_private else 1.0
