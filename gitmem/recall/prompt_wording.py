"""Matching the words of a prompt. Nobody asked for memory there, so a match must be better than one for `context`."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise

from gitmem.cache.index import Index
from gitmem.model.gist import stem
from gitmem.model.terms import terms
from gitmem.recall.common_words import is_common, is_filler
from gitmem.recall.wording import Wording, query_terms

# A word that only one memory has is worth 1, and one that more have is worth less.
# Chance matches grow with the store and with the prompt, and so does the worth that is enough.
_ENOUGH_PER_TENFOLD = 0.75  # Of the store's size,
_LEAST_ENOUGH = 1.0  # between this
_MOST_ENOUGH = 1.75  # and this,
_USUAL_WORDS = 9  # for a prompt with so many words that count.
_GROWTH_WITH_WORDS = 0.25  # An exponent.
_RARE = 2 / 3
_COMMON_WORD_SHARE = 0.5  # Of the worth that it would have by the store alone. Numbers and single letters get it too.
_INFERRED_SHARE = 1 / 3  # For a word that a memory has only in inferred evidence, which may be the wrong code.
_PART_SHARE = 0.5  # For the parts of a name, where a memory lacks the whole.
_PHRASE_WORTH = 0.5  # What two words gain by standing side by side in both the prompt and the memory.
_SHARE_OF_A_SHORT_PROMPT = 0.5  # This is enough too, since such a prompt has little worth in all.
_FEW_TOPICS = 2
_FEW_MEMORIES = 2  # A word is not rare if more memories than this have it, and they are over half the store.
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
        self._in_most = {term for term, count in counts.items() if count > max(_FEW_MEMORIES, worded / 2)}
        self._worth = {term: self._rareness[term] * _share_of(term) for term in counts}
        self._name_of_part = _names_by_part(prompt)
        whole_words = {stem(term) for term in counts if term not in self._name_of_part}
        enough = _enough(worded, len(whole_words))
        self._floor = min(enough, _SHARE_OF_A_SHORT_PROMPT * self._worth_of(self._worth))
        self._inferred_rows: dict[str, set[int]] = {}
        self._phrase_rows: dict[tuple[str, str], set[int]] = {}

    def candidates(self, limit: int, *, convincing: bool = False) -> set[int]:
        return super().candidates(limit, convincing=convincing) | self.named

    @cached_property
    def named(self) -> set[int]:
        """The rows that have a rare name from the prompt.

        A name is written as code, or is all that the prompt is about. In a prompt about two things at most, so is
        a word that names a memory's folder, file or symbol. A name in inferred evidence is enough only if no
        author has written it.
        """
        names = _names_in(self._prompt)
        topics = [term for term in self._worth if not is_filler(term)]
        rows: set[int] = set()
        for term in topics:
            if (self._rareness[term] < _RARE or term in self._in_most) and len(self._worth) > 1:
                continue
            if not is_common(term) and (term in names or self._subject == {term}):
                with_name = set(self._rows_with[term])
                rows.update(with_name - self._only_inferred(term) or with_name)
            elif len(topics) <= _FEW_TOPICS:
                rows.update(self._index.numbers_with_term(term, in_location=True))
        return rows

    def _strength(self, row: int, words: list[str], bm25: float) -> float:
        """Return the worth of the words, raised where they are repeated or the memory is short, as BM25 has it."""
        worths = {word: self._worth[word] for word in words}
        for word in words:
            if row in self._only_inferred(word):
                worths[word] *= _INFERRED_SHARE
        worth = self._worth_of(worths) + self._worth_of_phrases(row, words)
        return worth * bm25 / sum(self._idf[word] for word in words)

    def _is_convincing(self, row: int, words: list[str], strength: float) -> bool:
        if row in self.named:
            return True
        if len({stem(word) for word in words}) < 2 or all(map(is_common, words)):
            return False
        return strength >= self._floor and super()._is_convincing(row, words, strength)

    def _worth_of(self, worths: Mapping[str, float]) -> float:
        """Return the worth of some terms together. The forms of one word count once, as do a name and its parts."""
        by_word: dict[str, float] = {}
        of_parts: dict[str, float] = {}
        for term, worth in worths.items():
            if term in self._name_of_part:
                name = stem(self._name_of_part[term])
                of_parts[name] = of_parts.get(name, 0) + _PART_SHARE * worth
            else:
                by_word[stem(term)] = worth
        for name, worth in of_parts.items():
            by_word[name] = max(by_word.get(name, 0), worth)
        return sum(by_word.values())

    def _worth_of_phrases(self, row: int, words: list[str]) -> float:
        """Return what a row gains by having some of these words side by side, as the prompt has."""
        worth = 0.0
        for first in words:
            for second in self._followers.get(first, ()):
                if second in words and row in self._with_phrase(first, second):
                    worth += _PHRASE_WORTH * min(_share_of(first), _share_of(second))
        return worth

    @cached_property
    def _followers(self) -> dict[str, set[str]]:
        """For each term, those that directly follow it in the prompt. A name stands as one term."""
        in_order = [term for word in re.findall(r"\w+", self._prompt) for term in terms(word)[-1:]]
        followers: dict[str, set[str]] = {}
        for first, second in pairwise(in_order):
            followers.setdefault(first, set()).add(second)
        return followers

    def _with_phrase(self, first: str, second: str) -> set[int]:
        if (first, second) not in self._phrase_rows:
            self._phrase_rows[first, second] = set(self._index.numbers_with_phrase(first, second))
        return self._phrase_rows[first, second]

    def _only_inferred(self, term: str) -> set[int]:
        if term not in self._inferred_rows:
            self._inferred_rows[term] = set(self._index.numbers_with_inferred_term(term))
        return self._inferred_rows[term]


def _enough(versions: int, words: int) -> float:
    """Return the worth from which a match is more than chance, for a store and a prompt of these sizes."""
    for_store = _ENOUGH_PER_TENFOLD * math.log10(versions or 1)
    for_store = min(max(for_store, _LEAST_ENOUGH), _MOST_ENOUGH)
    return for_store * math.pow(words / _USUAL_WORDS, _GROWTH_WITH_WORDS)


def _share_of(term: str) -> float:
    """Return how much of its rareness in the store a term is worth."""
    says_little = is_common(term) or term.isdigit() or (len(term) == 1 and term.isascii())
    return _COMMON_WORD_SHARE if says_little else 1


def _names_by_part(prompt: str) -> dict[str, str]:
    """Return the name for each term that a prompt has only as a part of one: `jsonreader` for `json` and `reader`."""
    names: dict[str, str] = {}
    whole_words = set()
    for word in dict.fromkeys(re.findall(r"\w+", prompt)):
        parts = terms(word)
        if word.isascii() and len(parts) > 1:
            name = parts.pop()
            names.update(dict.fromkeys(parts, name))
            whole_words.add(name)
        else:
            whole_words.update(parts)
    return {part: name for part, name in names.items() if part not in whole_words}


def _names_in(prompt: str) -> set[str]:
    """Return a term for each word that is written as code: an identifier of several parts, or one marked as such."""
    compound = [word for word in set(re.findall(r"\w+", prompt)) if word.isascii() and len(terms(word)) > 1]
    marked = ["".join(groups) for groups in re.findall(_WRITTEN_AS_CODE, prompt)]
    return {term for word in compound + marked for term in terms(word)[-1:]}


def _idf(rows_with_term: int, total: int) -> float:
    """Return a term's inverse document frequency as SQLite's BM25 works it out."""
    return max(_LEAST_IDF, math.log((max(total - rows_with_term, 0) + 0.5) / (rows_with_term + 0.5)))
