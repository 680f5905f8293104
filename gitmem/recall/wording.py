"""How well memories match the words of a task, and whether a match is more than chance."""

import math
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from gitmem.cache.index import Index
from gitmem.cache.lookup import IndexRow
from gitmem.model.terms import STOP_WORDS, terms
from gitmem.recall.common_words import is_common

# In `src/ledger.py`, only one word says anything.
_SOURCE_FOLDER = r"\b(?:src|lib)/"
_FILE_ENDING = r"(?<=\w)\.(?:py|[jt]sx?|go|rs|java|[ch]|cpp|cs|rb|php|kt|swift|sh|md)\b"
_MAX_TERMS = 64
_JUDGED_TERMS = 8  # A long prompt is judged by as many of its words as a short one has.
# The share of the task that a memory must cover, for each tenfold of the store's size: among ten memories one
# shared word means something, and among ten thousand some memory shares two words with anything.
_COVERAGE = 0.1

_MAX_TIED = 2_000  # How many rows that tie for the last place may all be scored,
_TIED_PER_BETTER_ROW = 10  # less this many for each row that is ahead of them.
_BISECT_FROM = 8  # A sorted list so many times longer than a set is searched, not walked.


class WordMatch(NamedTuple):
    """A version that shares words with the task."""

    index_row: IndexRow
    score: float  # BM25, as a share of the best match so far.
    words: list[str]
    convincing: bool


def query_terms(query: str) -> list[str]:
    """Return the terms to search for. Whatever was typed is only ever words: no character of it is an operator."""
    cleaned = query
    if "." in query or "/" in query:  # Spares compiling the pattern.
        cleaned = re.sub(f"{_SOURCE_FOLDER}|{_FILE_ENDING}", " ", query)
    distinct = list(dict.fromkeys(terms(cleaned) or terms(query)))
    meaningful = [term for term in distinct if term not in STOP_WORDS] or distinct
    if len(meaningful) <= _MAX_TERMS:
        return meaningful
    # The end of a pasted trace says as much as its beginning.
    half = _MAX_TERMS // 2
    return meaningful[:half] + meaningful[-half:]


def best_matches(index: Index, text: str, kinds: Collection[str] = ()) -> list[IndexRow]:
    """Return the versions that share words with a text, best first. With `kinds`, only versions of those kinds."""
    wording = Wording(index, query_terms(text), index.count(), kinds)
    return [match.index_row for match in wording.matches(wording.candidates(_MAX_TIED))]


class Wording:
    """Matches the `wanted` terms with an index of `total` records.

    BM25 costs too much for every version that shares a common word with the task. So each row first gets a weight,
    which is the summed rarity of the terms that it has, and only the heaviest `candidates` are scored.
    """

    def __init__(self, index: Index, wanted: list[str], total: int, kinds: Collection[str] = ()) -> None:
        self._index = index
        self._total = total
        self._best_score = 0.0
        self._rows_with = {term: index.numbers_with_term(term) for term in wanted}
        self._rarity = {term: _rarity(len(rows), total) for term, rows in self._rows_with.items()}
        if kinds:
            of_kinds = index.numbers_of_kinds(kinds)
            self._rows_with = {term: sorted(of_kinds.intersection(rows)) for term, rows in self._rows_with.items()}

    def candidates(self, limit: int, *, convincing: bool = False) -> set[int]:
        """Return about `limit` rows with the rarest words. With `convincing`, only rows that may convince.

        Rows that tie for the last place are all returned. If they are very many, the newest are.
        """
        floor = self._convincing_weight if convincing else 0
        weights = {row: weight for row, weight in self._weigh(limit, floor).items() if weight >= floor}
        cutoff = _cutoff(weights, limit)
        ahead = {row for row, weight in weights.items() if weight > cutoff}
        tied = [row for row, weight in weights.items() if weight == cutoff]
        room = max(limit, _MAX_TIED - _TIED_PER_BETTER_ROW * len(ahead))
        if len(tied) > room:
            tied = self._index.newest_numbers(tied, room)
        return ahead.union(tied)

    def matches(self, rows: set[int]) -> list[WordMatch]:
        """Return a match for each of the rows that shares a word with the task, best first."""
        words_of: dict[int, list[str]] = {}
        for term, rows_with_term in self._rows_with.items():
            for row in _intersection(rows, rows_with_term):
                words_of.setdefault(row, []).append(term)
        if not words_of:
            return []
        scored = self._index.scored(list(self._rows_with), words_of)
        strengths = [(row, self._strength(row.number, words_of[row.number], bm25)) for row, bm25 in scored]
        matches = []
        for index_row, strength in sorted(strengths, key=lambda pair: -pair[1]):
            self._best_score = max(self._best_score, strength)
            words = words_of[index_row.number]
            convincing = self._is_convincing(index_row.number, words, strength)
            matches.append(WordMatch(index_row, strength / self._best_score, words, convincing))
        return matches

    def _strength(self, row: int, words: list[str], bm25: float) -> float:
        """Return how well a version that has these words of the task matches it."""
        return bm25

    def _is_convincing(self, row: int, words: list[str], strength: float) -> bool:
        weight = sum(map(self._rarity.__getitem__, words))
        return weight >= self._convincing_weight and not self._subject.isdisjoint(words)

    @cached_property
    def _subject(self) -> set[str]:
        """The terms that say what this task is about, as opposed to those that any task has."""
        return {term for term in self._rarity if not is_common(term)} or set(self._rarity)

    @cached_property
    def _convincing_weight(self) -> float:
        """The weight from which a match is more than chance."""
        judged_share = min(1, _JUDGED_TERMS / (len(self._rarity) or 1))
        share = judged_share * _COVERAGE * math.log10(self._total or 1)
        return share * sum(self._rarity.values())

    def _weigh(self, limit: int, floor: float) -> dict[int, int]:
        """Return the weights of rows. They are exact for the best `limit` rows that reach the floor.

        Common words come last, when rows that have nothing else can no longer catch up and need not be looked at.
        """
        weights: dict[int, int] = {}
        commonest_first = sorted(self._rarity, key=self._rarity.__getitem__)
        total_rarity = sum(self._rarity.values())
        remaining = total_rarity  # What a row can still gain, by this term and those after it.
        for term in reversed(commonest_first):
            rows, rarity = self._rows_with[term], self._rarity[term]
            target = floor
            if 2 * remaining < total_rarity:  # No row can be out of reach before half of all the weight is dealt.
                target = max(floor, _cutoff(weights, limit))
            needed_by_now = target - remaining
            if needed_by_now > 0:
                weights = {row: weight for row, weight in weights.items() if weight >= needed_by_now}
            raised = {row: weights[row] + rarity for row in _intersection(weights, rows)}
            if needed_by_now <= 0:  # A row that begins with this term can still get there.
                weights.update(dict.fromkeys(rows, rarity))
            weights.update(raised)
            remaining -= rarity
        return weights


def _intersection(rows: Collection[int], sorted_rows: Sequence[int]) -> Iterable[int]:
    """Return the rows that are in both. A few are found among many without passing them all."""
    if len(sorted_rows) < _BISECT_FROM * len(rows):
        return filter(rows.__contains__, sorted_rows)
    return [row for row in rows if sorted_rows[bisect_right(sorted_rows, row) - 1] == row]


def _rarity(rows_with_term: int, total: int) -> int:
    """Return a term's inverse document frequency in millionths, so that sums are exact and ties are true ties.

    A word that no memory has counts as the rarest: it shows that the task is about something else.
    """
    return round(1e6 * math.log(1 + total / max(1, rows_with_term)))


def _cutoff(weights: dict[int, int], limit: int) -> int:
    """Return the least weight among the best `limit` rows, or 0 if there are no more rows than that."""
    if len(weights) <= limit:
        return 0
    return sorted(weights.values())[-limit]
