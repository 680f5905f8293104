"""Ranking the definitions and settings of a checkout by how well they fit a statement."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from gitmem.anchors.statement import Mention, Statement, is_spelled_as_code
from gitmem.code.checkout import Checkout, has_word
from gitmem.code.languages import TEXT, language_of
from gitmem.code.outline import own_name
from gitmem.code.prose import is_code_or_settings
from gitmem.code.reader import source_of
from gitmem.inference.files import FileSearch, rarity
from gitmem.inference.units import Unit, units_of
from gitmem.inference.words import words_in, words_of_statement
from gitmem.util.paths import is_minor, is_within
from gitmem.util.progress import Progress

_FILES_PARSED = 10
_BYTES_PARSED = 400_000  # No further file is parsed after this many.
_FILES_KEPT = 200

# What one occurrence of a word counts for, by where it stands.
_IN_NAME = 3.0
_IN_PLACE = 1.5
_IN_COMMENT = 0.6
_SATURATION = 1.2  # As in BM25, and so is the next.
_LENGTH_EFFECT = 0.35
_USUAL_LENGTH = 60  # Words.

# Added to the score.
_NAMED = 3.0  # The text has the definition's very name.
_NAMED_WITH_OWNER = 6.0
_NAMED_WITH_ANOTHER_OWNER = 2.25
_NAMED_BY_A_PLAIN_WORD = 0.75
_OF_NAMED_CLASS = 1.5
_USES = 2.5  # Its code has a name or a value of the text.
_HAS_MESSAGE = 6.0

# What the score is multiplied by.
_FOR_A_BARE_CLASS = 0.7
_FOR_SETTINGS = 1.3
_FOR_SETTINGS_UNASKED = 0.9
_FOR_A_TYPE = 0.6
_FOR_A_PARAGRAPH = 0.85
_FOR_A_PRIVATE_NAME = 0.95
_FOR_A_TEST = 0.8
_FOR_RECENT_WORK = 1.15
_FOR_A_NAMED_PLACE = 1.5

_ABOUT_TESTS = (
    r"(?i)\b(?:tests|testing|test (?:suite|case|file|helper|server|data)s?|fixtures?|mocks?|conftest|(?<!\.)test_\w+)\b"
)
_ABOUT_SETTINGS = (
    r"(?i)\b(?:CI|depend\w+|support(?:s|ed)?|versions?|lint\w*|builds?|built(?!-)|compil\w+|packag\w+|install\w*|release\w*|"
    r"publish\w*|docker\w*|workflows?)\b"
)
_FILES_OF_TOOLS = {
    r"`make ": ("Makefile",),
    r"`just ": ("justfile", "Justfile"),
    r"`(?:npm|yarn|pnpm|bun) ": ("package.json",),
    r"`tox\b": ("tox.ini", "pyproject.toml"),
    r"`nox\b": ("noxfile.py",),
    r"\bCI\b": (".github/workflows", ".gitlab-ci.yml", ".circleci"),
}
_ABOUT_TYPES = r"(?i)\b(?:types?|interfaces?|structs?|enums?|fields?)\b"


class Match(NamedTuple):
    unit: Unit
    score: float
    named_by: Mention | None  # The word of the text that is its name.
    is_cited: bool  # It has a name or a literal of the text, spelled just so.
    has_message: bool  # It has a literal of several words that the text quotes.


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
        of_tools = self._files_of_tools(statement)
        if not of_tools:  # Then the words of a command say nothing about this project's files.
            statement = statement.without([mention.word for mention in statement.mentions if mention.in_command])
        query = _Query(statement, [*places, *of_tools], {*self._recent, *near})
        words = words_of_statement(statement)
        pool = self._files.pool(with_tests=query.about_tests)
        pool = sorted({*pool, *(place for place in places if self._is_searchable(place))})
        file_scores, among_files = self._files.rank(pool, words, {name.parts[-1] for name in query.names})
        units = self._units_of_first(sorted(file_scores, key=lambda path: -file_scores[path] * query.favour(path)))

        weights = {}
        for word, weight in words.items():
            among_units = rarity(sum(unit.has(word) for unit in units), len(units))
            weights[word] = weight * (among_units + among_files.get(word, among_units)) / 2
        matches = (query.match(unit, weights) for unit in units)
        return Ranking(sorted((match for match in matches if match.score), key=lambda match: -match.score), weights)

    def units(self, path: str) -> list[Unit]:
        if path not in self._units:
            if len(self._units) >= _FILES_KEPT:
                del self._units[next(iter(self._units))]
            file, outline = self.checkout.files.read(path), self.checkout.outline(path)
            source = source_of(file) if file else None
            self._units[path] = units_of(path, source, outline) if source and outline else []
        return self._units[path]

    def _is_searchable(self, path: str) -> bool:
        return self.checkout.files.is_file(path) and is_code_or_settings(path)

    def _files_of_tools(self, statement: Statement) -> list[str]:
        """Return the files that define the commands of a text, such as the Makefile for `make lint`."""
        paths = (path for tool, paths in _FILES_OF_TOOLS.items() if re.search(tool, statement.text) for path in paths)
        return [path for path in paths if not self.checkout.files.is_missing(path)]

    def _units_of_first(self, paths: Sequence[str]) -> list[Unit]:
        units: list[Unit] = []
        parsed = 0
        for path in paths[:_FILES_PARSED]:
            if parsed < _BYTES_PARSED:
                units += self.units(path)
                parsed += self._files.size(path)
        return units


class _Query:
    """What one statement asks for, beyond its words."""

    def __init__(self, statement: Statement, places: Sequence[str], recent: Collection[str]) -> None:
        self._places = places
        self._recent = recent
        self._exact = [mention for mention in statement.mentions if _is_exact(mention)]
        self._about_types = re.search(_ABOUT_TYPES, statement.text) is not None
        self._about_settings = re.search(_ABOUT_SETTINGS, statement.text) is not None
        self.about_tests = re.search(_ABOUT_TESTS, statement.text) is not None
        self.names = [mention for mention in statement.mentions if _may_name_a_definition(mention)]
        self.favour = cache(self._favour)

    def match(self, unit: Unit, weights: Mapping[str, float]) -> Match:
        naming, named_by = max(((_naming(unit, name), name) for name in self.names), default=(0.0, None))
        bonuses = [_citing(unit, mention) for mention in self._exact]
        citing = sum(bonuses)
        score = _fit(unit, weights) + naming + citing
        if any(name.word == unit.owner for name in self.names):
            score += _OF_NAMED_CLASS
        score *= _standing(unit, self._about_types) * self.favour(unit.path)
        return Match(
            unit, score, named_by if naming else None, is_cited=citing > 0, has_message=_HAS_MESSAGE in bonuses
        )

    def _favour(self, path: str) -> float:
        """Return how likely a file is to be meant, whatever it holds."""
        factor = _FOR_RECENT_WORK if path in self._recent else 1.0
        if any(is_within(path, place) for place in self._places):
            return factor * _FOR_A_NAMED_PLACE
        if is_minor(path):
            return factor * _FOR_A_TEST
        language = language_of(path)
        if language.is_data or (language is TEXT and "/" not in path):
            return factor * (_FOR_SETTINGS if self._about_settings else _FOR_SETTINGS_UNASKED)
        return factor


def _may_name_a_definition(mention: Mention) -> bool:
    return mention.form == "name" and not mention.forbidden and not mention.in_command


def _is_exact(mention: Mention) -> bool:
    """Return whether a word of the text would be spelled just so in the code."""
    is_telling = mention.form == "value" or (mention.form == "name" and is_spelled_as_code(mention))
    return is_telling and len(mention.word) > 2 and not mention.forbidden


def _citing(unit: Unit, mention: Mention) -> float:
    """Return the bonus for a unit that uses a name or has a literal. A setting has its effect where it is read."""
    # Code often declares `--max-depth` without its dashes.
    word = mention.word.removeprefix("--") if mention.form == "value" else mention.parts[-1]
    having = (line for line in unit.code if word in line.text)
    if word == own_name(unit.name) or not any(has_word(line.text.encode(), word) for line in having):
        return 0
    return _HAS_MESSAGE if " " in word else _USES


def _fit(unit: Unit, weights: Mapping[str, float]) -> float:
    """Return how well a unit's words fit those of a statement. This is BM25 over several fields."""
    code_length = _length_effect(unit.code_words.total())
    comment_length = _length_effect(unit.comment_words.total())
    score = 0.0
    for word, weight in weights.items():
        if unit.has(word):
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
        return _NAMED if is_spelled_as_code(mention) else _NAMED_BY_A_PLAIN_WORD
    # In `c.req.json()`, `req` stands for a `HonoRequest`.
    owners = " ".join(unit.dotted_path[-3:-1]).lower()
    fits_owner = qualifiers[-1].lower() in owners or not unit.place_words.isdisjoint(words_in(qualifiers[-1]))
    return _NAMED_WITH_OWNER if fits_owner and len(qualifiers[-1]) > 1 else _NAMED_WITH_ANOTHER_OWNER


def _standing(unit: Unit, about_types: bool) -> float:
    """Return how likely such a unit is to be what people write about."""
    if unit.symbol is None:
        return _FOR_A_PARAGRAPH
    if unit.is_type and not about_types:
        return _FOR_A_TYPE
    if unit.kind == "class" and len(unit.code) == 1:
        return _FOR_A_BARE_CLASS
    is_private = re.match(r"[_#](?!_)", unit.name.rpartition(".")[2]) or "private " in unit.code[0].text
    return _FOR_A_PRIVATE_NAME if is_private else 1.0
