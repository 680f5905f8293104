"""How well memories match the words of a task, and whether a match is more than chance."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from gitmem.cache.index import Index
from gitmem.cache.lookup import IndexRow
from gitmem.model.terms import STOP_WORDS, terms

# In `src/ledger.py`, only one word says anything.
_PATH_NOISE = r"\b(?:src|lib)/|(?<=\w)\.(?:py|[jt]sx?|go|rs|java|[ch]|cpp|cs|rb|php|kt|swift|sh|md)\b"
# Any task may have these, and a small store is too small to show how common they are.
_TASK_WORDS = (
    "add change check code create file fix get go help implement look make need new now ok one remove run see set "
    "thanks try update use using want work write yes"
)
_MAX_TERMS = 64
_MAX_TIED = 2_000
_TELLING_TERMS = 8  # A long prompt is judged by as many of its words as a short one has.
# The share of the task that a memory must cover, for each tenfold of the store's size: among ten memories one
# shared word means something, and among ten thousand some memory shares two words with anything.
_COVERAGE = 0.1


class Match(NamedTuple):
    card: IndexRow
    score: float  # 1 for the best so far.
    words: list[str]
    convincing: bool


def query_terms(query: str) -> list[str]:
    """Whatever was typed is only ever words: no character of it is an operator."""
    found = list(
        dict.fromkeys(terms(re.sub(_PATH_NOISE, " ", query) if "." in query or "/" in query else query) or terms(query))
    )
    telling = [term for term in found if term not in STOP_WORDS] or found
    # The end of a pasted trace says as much as its beginning.
    return telling if len(telling) <= _MAX_TERMS else telling[: _MAX_TERMS // 2] + telling[-_MAX_TERMS // 2 :]


class Wording:
    """BM25 costs too much for every version that shares a common word with the task. So the versions are first
    weighed by the rarity of the words that they share, and only the `candidates` are scored."""

    def __init__(self, index: Index, wanted: list[str], total: int, kinds: Collection[str] = ()) -> None:
        self._index = index
        self._total = total
        self._best = 0.0
        self._holders = {term: index.holders(term) for term in wanted}
        self._rarity = {term: _rarity(len(rows), total) for term, rows in self._holders.items()}
        if kinds:
            among = index.rows_of_kinds(kinds)
            self._holders = {term: sorted(among.intersection(rows)) for term, rows in self._holders.items()}

    @cached_property
    def _convincing_weight(self) -> float:
        share = min(1, _TELLING_TERMS / (len(self._rarity) or 1)) * _COVERAGE * math.log10(self._total or 1)
        return share * sum(self._rarity.values())

    def candidates(self, limit: int, *, convincing: bool = False) -> set[int]:
        """The rows with the rarest words, or only those that may convince. Of many that tie for the last place, the
        newest."""
        floor = self._convincing_weight if convincing else 0
        weights = {row: weight for row, weight in self._weigh(limit, floor).items() if weight >= floor}
        least = _least_of_best(weights, limit)
        tied = [row for row, weight in weights.items() if weight == least]
        found = {row for row, weight in weights.items() if weight > least}
        room = max(limit, _MAX_TIED - 10 * len(found))
        return found.union(tied if len(tied) <= room else self._index.newest_rows(tied, room))

    def _weigh(self, limit: int, floor: float) -> dict[int, int]:
        """The summed rarity of each row's words, at least for the best rows that reach the floor.

        Common words come last, when rows that have nothing else can no longer catch up and need not be looked at.
        """
        weights: dict[int, int] = {}
        waiting = sorted(self._rarity, key=self._rarity.__getitem__)
        whole = sum(self._rarity.values())
        while waiting:
            left = sum(map(self._rarity.__getitem__, waiting))
            term = waiting.pop()
            rows, rarity = self._holders[term], self._rarity[term]
            # The best cannot be out of reach before half of all the weight has been dealt.
            needed = max(floor, _least_of_best(weights, limit) if 2 * left < whole else 0) - left
            if needed > 0:
                weights = {row: weight for row, weight in weights.items() if weight >= needed}
            raised = {row: weights[row] + rarity for row in _common(weights, rows)}
            weights.update(dict.fromkeys(rows if needed <= 0 else (), rarity))
            weights.update(raised)
        return weights

    def matches(self, rows: set[int]) -> list[Match]:
        """Those of the rows that share a word with the task. Best first."""
        words: dict[int, list[str]] = {}
        for term, holders in self._holders.items():
            for row in _common(rows, holders):
                words.setdefault(row, []).append(term)
        if not words:
            return []
        wanted, rarity = list(self._holders), self._rarity
        subject = set(wanted) - set(_TASK_WORDS.split()) or set(wanted)

        def convincing(found: list[str]) -> bool:
            return sum(map(rarity.__getitem__, found)) >= self._convincing_weight and not subject.isdisjoint(found)

        scored = sorted(self._index.scored(wanted, words), key=lambda pair: -pair[1])
        best = self._best = max(self._best, scored[0][1])
        return [Match(card, score / best, words[card.row], convincing(words[card.row])) for card, score in scored]


def _common(rows: Collection[int], holders: Sequence[int]) -> Iterable[int]:
    """`holders` are in order, so a few rows are found among many without passing them all."""
    if len(holders) < 8 * len(rows):
        return filter(rows.__contains__, holders)
    return [row for row in rows if holders[bisect_right(holders, row) - 1] == row]


def _rarity(holders: int, total: int) -> int:
    """In millionths, so that sums are exact and ties are true ties.

    A word that no memory has counts as the rarest: it shows that the task is about something else.
    """
    return round(1e6 * math.log(1 + total / max(1, holders)))


def _least_of_best(weights: dict[int, int], limit: int) -> int:
    """The weight in that place, or 0 if there are no more rows than that."""
    return sorted(weights.values())[-limit] if len(weights) > limit else 0


def best_matches(index: Index, text: str, kinds: Collection[str] = ()) -> list[IndexRow]:
    wording = Wording(index, query_terms(text), index.count(), kinds)
    return [match.card for match in wording.matches(wording.candidates(_MAX_TIED))]
