"""Matching the words of a prompt. Nobody asked for memory there, so a match must be better than one for `context`."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from functools import cached_property

from gitmem.cache.index import Index
from gitmem.model.gist import stem
from gitmem.model.terms import terms
from gitmem.recall.common_words import is_common, is_filler
from gitmem.recall.wording import Wording, query_terms

# A word that only one memory has is worth 1, and one that more have is worth less.
_ENOUGH = 1.75
_RARE = 2 / 3
_COMMON_WORD_SHARE = 0.5  # Of the worth that it would have by the store alone.
_SHARE_OF_A_SHORT_PROMPT = 0.5  # This is enough too, since such a prompt has little worth in all.
_FEW_TOPICS = 2
_SMALLEST_STORE = 50  # A smaller one is taken to be a part of one so large, or no word in it would be rare.

_LEAST_IDF = 1e-6  # What SQLite gives a term that half of the rows have.
_WRITTEN_AS_CODE = r"`(\w+)`|(\w+)\(|\b([A-Z]{6,})\b"  # `capture`, capture() or EADDRINUSE


class PromptWording(Wording):
    """A version convinces by a rare name, or by several words that are worth enough together."""

    def __init__(self, index: Index, prompt: str, total: int) -> None:
        super().__init__(index, query_terms(prompt), total)
        self._prompt = prompt
        worded = index.count_worded()
        assumed = max(worded, _SMALLEST_STORE)
        counts = {term: len(rows) for term, rows in self._rows_with.items()}
        self._idf = {term: _idf(count, worded) for term, count in counts.items()}
        self._rareness = {term: _idf(count or 1, assumed) / _idf(1, assumed) for term, count in counts.items()}
        self._worth = {term: self._rareness[term] * (_COMMON_WORD_SHARE if is_common(term) else 1) for term in counts}
        enough = min(_ENOUGH, math.log10(max(worded, 10)))  # Among fewer memories, fewer match by chance.
        self._floor = min(enough, _SHARE_OF_A_SHORT_PROMPT * self._worth_of(counts))

    def candidates(self, limit: int, *, convincing: bool = False) -> set[int]:
        return super().candidates(limit, convincing=convincing) | self.named

    @cached_property
    def named(self) -> set[int]:
        """The rows that have a rare name from the prompt.

        A name is written as code, or is all that the prompt is about. In a prompt about two things at most, so is
        a word that names a memory's folder, file or symbol.
        """
        names = _names_in(self._prompt)
        topics = [term for term in self._worth if not is_filler(term)]
        rows: set[int] = set()
        for term in topics:
            if self._rareness[term] < _RARE and len(self._worth) > 1:
                continue
            if not is_common(term) and (term in names or self._subject == {term}):
                rows.update(self._rows_with[term])
            elif len(topics) <= _FEW_TOPICS:
                rows.update(self._index.numbers_with_term(term, in_location=True))
        return rows

    def _strength(self, words: list[str], bm25: float) -> float:
        """Return the worth of the words, raised where they are repeated or the memory is short, as BM25 has it."""
        return self._worth_of(words) * bm25 / sum(self._idf[word] for word in words)

    def _is_convincing(self, row: int, words: list[str], strength: float) -> bool:
        if row in self.named:
            return True
        if len({stem(word) for word in words}) < 2 or all(map(is_common, words)):
            return False
        return strength >= self._floor and super()._is_convincing(row, words, strength)

    def _worth_of(self, words: Iterable[str]) -> float:
        """Return the worth of some words together. The forms of one word count once."""
        return sum({stem(word): self._worth[word] for word in words}.values())


def _names_in(prompt: str) -> set[str]:
    """Return a term for each word that is written as code: an identifier of several parts, or one marked as such."""
    compound = [word for word in set(re.findall(r"\w+", prompt)) if word.isascii() and len(terms(word)) > 1]
    marked = ["".join(groups) for groups in re.findall(_WRITTEN_AS_CODE, prompt)]
    return {term for word in compound + marked for term in terms(word)[-1:]}


def _idf(rows_with_term: int, total: int) -> float:
    """Return a term's inverse document frequency as SQLite's BM25 works it out."""
    return max(_LEAST_IDF, math.log((max(total - rows_with_term, 0) + 0.5) / (rows_with_term + 0.5)))
