"""Ordering memories by how much they bear on a task and its paths."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitmem.cache.index import Card, Index
from gitmem.cache.terms import terms
from gitmem.freshness.view import Standing, View
from gitmem.model.records import MemoryId
from gitmem.recall.places import Places

_MAX_TERMS = 64
_MAX_MATCHES = 2_000
_STOP_WORDS = (
    "a about after all also an and any are as at be been before but by can could did do does for from had has "
    "have how i if in into is it its just let me my no not of on or our please should so some than that the their "
    "them then there these they this those to too up us was we were what when where which while who why will with "
    "would you your"
)
_CLOSENESS = {"symbol": 1.0, "file": 1.0, "folder": 0.5, "glob": 0.5}


class Hit(NamedTuple):
    card: Card
    text: float = 0.0
    path: float = 0.0

    @property
    def score(self) -> float:
        return self.text + self.path


def query_terms(query: str) -> list[str]:
    """Whatever was typed is only ever words: no character of it is an operator."""
    found, stop_words = list(dict.fromkeys(terms(query))), set(_STOP_WORDS.split())
    return ([term for term in found if term not in stop_words] or found)[:_MAX_TERMS]


class Ranking:
    def __init__(self, view: View, index: Index, task: str, paths: Sequence[str]) -> None:
        self._view = view
        self._index = index
        self._terms = query_terms(task)
        self._paths = paths
        self._places = Places(view, index)
        self.hits: dict[MemoryId, Hit] = {}
        self._match_text()
        self._match_paths()

    def _match_text(self) -> None:
        matches = self._index.matching(self._terms, _MAX_MATCHES)
        for card, score in matches:
            self.hits.setdefault(card.memory, Hit(card, text=score / matches[0][1]))

    def _match_paths(self) -> None:
        """A path counts for more the fewer memories it has."""
        total, weights = self._index.count(), 0.0
        scores: dict[MemoryId, float] = {}
        for path in self._paths:
            near: dict[MemoryId, float] = {}
            for place in self._places.concerning(path):
                memory = place.card.memory
                near[memory] = max(near.get(memory, 0), _CLOSENESS.get(place.form, 0.5))
                self.hits.setdefault(memory, Hit(place.card))
            rarity = math.log(1 + total / len(near)) if near else 0
            weights += rarity
            for memory, closeness in near.items():
                scores[memory] = scores.get(memory, 0) + rarity * closeness
        for memory, score in scores.items():
            self.hits[memory] = self.hits[memory]._replace(path=score / weights)

    def include(self, cards: Iterable[Card]) -> None:
        """Rank these too, although nothing ties them to the task."""
        for card in cards:
            self.hits.setdefault(card.memory, Hit(card))

    def best_first(self) -> list[Hit]:
        by_age = sorted(self.hits.values(), key=lambda hit: (hit.card.created, hit.card.memory), reverse=True)
        return sorted(by_age, key=lambda hit: -hit.score)

    def standings(self, hits: Sequence[Hit]) -> Iterator[Standing | None]:
        """For each hit, the memory if it applies here. The index covers every version, so a hit counts only if
        the version in force would have been one."""
        resolved = self._view.resolve_each((hit.card.memory for hit in hits), batch=100)
        for hit, standing in zip(hits, resolved, strict=True):
            yield standing if standing and standing.applies and self._still_hit(hit, standing) else None

    def count_unretired(self, hits: Sequence[Hit]) -> int:
        """How many of the hits could be served, without the cost of judging each."""
        retired = self._index.ever_retired()
        return sum(hit.card.memory not in retired for hit in hits)

    def _still_hit(self, hit: Hit, standing: Standing) -> bool:
        content = standing.entry.content
        if all(entry.content.statement == content.statement for entry in standing.lineage.entries):
            return True
        if not hit.score:
            return content.pinned or not content.subjects or not (self._terms or self._paths)
        if hit.path and any(self._places.applies_to(standing, path) for path in self._paths):
            return True
        return self._index.matches(standing.entry.id, self._terms)
