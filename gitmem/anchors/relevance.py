"""How much a line of code bears on a sentence, going by the rare words and literals that they share."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from gitmem.model.terms import STOP_WORDS, terms

# What a sentence quotes, or writes as only code is written: `to_cents`, toCents, 404.
_CITED = r"`[^`]+`|\"[^\"]+\"|\b\w+_\w+|\b[a-z]+[A-Z]\w*|\b\d+\b"
_CITED_FACTOR = 2
_ENDING = r"(?<=\w{3})(?:ing|ed|es|e|s)$"
_UNITS = r"\w+|[^\w\s]"


def stems(text: str) -> set[str]:
    """Return the words of a sentence or of some code, such that `retries_left` and "retried" share one."""
    return {_stem(term) for term in terms(text) if term not in STOP_WORDS}


@lru_cache(maxsize=65_536)
def _stem(term: str) -> str:
    return re.sub(_ENDING, "", term)


def likeness(one: str, other: str) -> float:
    """Return the share of their words and signs that two lines have in common."""
    mine, theirs = set(re.findall(_UNITS, one)), set(re.findall(_UNITS, other))
    return len(mine & theirs) / (len(mine | theirs) or 1)


class Relevance:
    """Scores lines against one sentence. A word counts for more, the fewer lines of the `corpus` have it."""

    def __init__(self, sentence: str, corpus: Iterable[str]) -> None:
        wanted = stems(sentence)
        cited = stems(" ".join(re.findall(_CITED, sentence)))
        lines = set(corpus)
        # Most lines have none of the words, and need not be split.
        suspects = (line for line in lines if any(map(line.casefold().__contains__, wanted)))
        counts = Counter(stem for line in suspects for stem in stems(line) & wanted)
        self._weights = {
            stem: math.log(2 + len(lines) / (1 + counts[stem])) * (_CITED_FACTOR if stem in cited else 1)
            for stem in wanted
        }

    def of(self, line: str) -> float:
        """Return a line's score, which is 0 if it shares nothing with the sentence."""
        return self.of_stems(stems(line))

    def of_stems(self, found: Iterable[str]) -> float:
        return math.fsum(self._weights.get(stem, 0) for stem in found)
