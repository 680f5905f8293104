"""How well memories match the words of a task, and whether a match is more than chance."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from gitmem.cache.index import Card, Index
from gitmem.model.terms import STOP_WORDS, terms

# In `src/ledger.py`, only one word says anything.
_PATH_NOISE = r"\b(?:src|lib)/|(?<=\w)\.(?:py|[jt]sx?|go|rs|java|[ch]|cpp|cs|rb|php|kt|swift|sh|md)\b"
# Any task may have these, and a small store is too small to show how common they are.
_TASK_WORDS = (
    "add change check code create file fix get go help implement look make need new now ok one remove run see set "
    "thanks try update use using want work write yes"
)
_MAX_TERMS = 64
_MAX_MATCHES = 2_000
_TELLING_TERMS = 8  # A long prompt is judged by as many of its words as a short one has.
# The share of the task that a memory must cover, for each tenfold of the store's size: among ten memories one
# shared word means something, and among ten thousand some memory shares two words with anything.
_COVERAGE = 0.1


class Match(NamedTuple):
    card: Card
    score: float  # 1 for the best.
    words: tuple[str, ...]
    convincing: bool


def query_terms(query: str) -> list[str]:
    """Whatever was typed is only ever words: no character of it is an operator."""
    found = list(dict.fromkeys(terms(re.sub(_PATH_NOISE, " ", query)) or terms(query)))
    telling = [term for term in found if term not in STOP_WORDS] or found
    # The end of a pasted trace says as much as its beginning.
    return telling if len(telling) <= _MAX_TERMS else telling[: _MAX_TERMS // 2] + telling[-_MAX_TERMS // 2 :]


def matches(index: Index, wanted: list[str]) -> list[Match]:
    """Best first."""
    rows = index.matching(wanted, _MAX_MATCHES)
    if not rows:
        return []
    total = index.count()
    rarity: dict[str, float] = {}
    words: dict[int, list[str]] = {number: [] for number, _, _ in rows}
    for term in wanted:
        frequency, holders = index.holding(term, words)
        # A word that no memory has counts as the rarest: it shows that the task is about something else.
        rarity[term] = math.log(1 + total / max(1, frequency))
        for number in holders:
            words[number].append(term)
    whole = sum(rarity.values()) * min(1, _TELLING_TERMS / len(wanted))
    needed = whole * _COVERAGE * math.log10(total)
    subject = set(wanted) - set(_TASK_WORDS.split()) or set(wanted)

    def convincing(found: list[str]) -> bool:
        return sum(map(rarity.__getitem__, found)) >= needed and not subject.isdisjoint(found)

    return [Match(card, score / rows[0][2], tuple(words[n]), convincing(words[n])) for n, card, score in rows]
