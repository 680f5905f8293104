"""What is left of a statement without its phrasing, to tell repeats and contradictions from different claims."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from gitmem.model.terms import STOP_WORDS, terms

_Role = Literal["word", "number", "spelled number", "negation", "ordering"]

_UNSPACED_NEGATIONS = ("不", "没", "勿", "禁止", "ない")  # Chinese and Japanese, where they stand inside a run of text.
_SPACED_NEGATIONS = "not no never cannot without nor neither none avoid disable disabled false off non"
_NEGATIONS = frozenset([*_SPACED_NEGATIONS.split(), *_UNSPACED_NEGATIONS])
_ORDERINGS = ("before", "instead", "than", "over")  # As in "tabs over spaces", they put one side behind the other.
_FILLERS = ("every", "each", "always", "must", "ever", "shall", "may", "only", "enable", "enabled", "true")
_IGNORED = STOP_WORDS.union(_FILLERS)
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SPELLED_NUMBERS = {"once": "1", "twice": "2"} | {word: str(number) for number, word in enumerate(_NUMBER_WORDS)}

_NUMBER = r"(?<![A-Za-z0-9_.])[0-9]+(?:[.,_][0-9]+)*"  # 30, 1.5 or 10_000, but not the end of `utf8` or `v1.2`.
_THOUSANDS_SEPARATOR = r"[,_](?=[0-9]{3})"
_CONTRACTION = r"(?i)\b(?:can|won|(\w+)n)['\u2019]t\b"  # can't, won't, or doesn't with `does` as the group.

_NO_WORD_YET = "-"
_MAX_WORDS = 40  # Longer statements differ in too many ways for this to be of use.
_MIN_WORDS_TO_DROP_ONE = 3
_REPEAT_OVERLAP = 0.7  # The share of all their words that two repeats have in common.
_ENDINGS = (("s",), ("ing", "ed"), ("e",), ("y", "i"))  # A word loses at most one of each group, in this order.
_MIN_STEM_LENGTH = 2


class Gist(NamedTuple):
    """The gist of "Never retry more than 3 times" has the words `mor`, `retr` and `tim`, and the number 3."""

    words: tuple[str, ...]  # Sorted stems.
    numbers: tuple[str, ...]
    denied: tuple[str, ...]  # For each negation, the word after it.

    def encode(self) -> str:
        """Return the gist as the index stores it."""
        return "|".join(map(" ".join, self))

    @classmethod
    def decode(cls, text: str) -> Gist:
        """Return the gist that `encode` made this text of."""
        words, numbers, denied = text.split("|")
        return cls(tuple(words.split()), tuple(numbers.split()), tuple(denied.split()))

    @staticmethod
    def words_in(text: str) -> list[str]:
        """Return the words of an encoded gist, without decoding the rest."""
        words, _, _ = text.partition("|")
        return words.split()

    @property
    def keys(self) -> list[tuple[str, ...]]:
        """The words, and the words with each one left out. Two gists that differ by at most a word share a key."""
        words = self.words
        keys = [words]
        if len(words) >= _MIN_WORDS_TO_DROP_ONE:
            keys += [words[:position] + words[position + 1 :] for position in range(len(words))]
        return keys

    def contradiction(self, other: Gist) -> Literal["number", "negation"] | None:
        """Return `number` or `negation` if that is all that sets two gists apart.

        One may have a word more, but not another word: a read timeout of 30 does not contradict a write timeout of 60.
        """
        if not self._is_within(other) and not other._is_within(self):
            return None
        if self._is_opposite_of(other):
            return "negation" if self.numbers == other.numbers else None
        if self.numbers and other.numbers and self.numbers != other.numbers:
            return "number"
        return None

    def repeats(self, other: Gist) -> bool:
        """Return whether two gists have mostly the same words, and just the same numbers and negations."""
        shared = len(set(self.words).intersection(other.words))
        in_either = len(self.words) + len(other.words) - shared
        return shared >= _REPEAT_OVERLAP * in_either and self.numbers == other.numbers and self.denied == other.denied

    def _is_within(self, other: Gist) -> bool:
        """Return whether the other gist has all of these words, and at most one more."""
        return len(other.words) - len(self.words) in (0, 1) and set(self.words).issubset(other.words)

    def _is_opposite_of(self, other: Gist) -> bool:
        """Return whether just one of the two is negated, or they swap sides: "tabs, not spaces", "spaces, not tabs"."""
        if len(self.denied) % 2 != len(other.denied) % 2:
            return True
        return self.words == other.words and len(self.denied) == len(other.denied) and self.denied != other.denied


def gist(text: str) -> Gist | None:
    """Return a statement's gist, or None if it has no telling word or too many."""
    words: set[str] = set()
    numbers: list[str] = []
    spelled_numbers: list[str] = []
    denied: list[str] = []
    for role, term in chain.from_iterable(map(_classify, text.split())):
        if role == "word":
            words.add(term)
            if denied and denied[-1] == _NO_WORD_YET:
                denied[-1] = term
        elif role == "negation":
            denied.append(_NO_WORD_YET)
        elif role == "ordering":
            # It is noted twice, so that it tells sides apart without counting as a negation.
            denied += [term, _NO_WORD_YET]
        elif role == "number":
            numbers.append(term)
        else:
            spelled_numbers.append(term)
    if not 0 < len(words) <= _MAX_WORDS:
        return None
    return Gist(tuple(sorted(words)), (*numbers, *spelled_numbers), tuple(denied))


@lru_cache(maxsize=65_536)
def _classify(piece: str) -> tuple[tuple[_Role, str], ...]:
    """Return the telling terms in what stands between two spaces, each with its role."""
    found: list[tuple[_Role, str]] = []
    if "'" in piece or not piece.isascii():
        piece = re.sub(_CONTRACTION, r"\1 not", piece)
    if not piece.isascii():
        piece = re.sub("|".join(_UNSPACED_NEGATIONS), r" \g<0> ", piece)
    if any(map(str.isdigit, piece)):
        for number in re.findall(_NUMBER, piece):
            found.append(("number", re.sub(_THOUSANDS_SEPARATOR, "", number)))
        piece = re.sub(_NUMBER, " ", piece)
    for term in terms(piece):
        if term in _NEGATIONS:
            found.append(("negation", term))
        elif term in _ORDERINGS:
            found.append(("ordering", term))
        elif term in _SPELLED_NUMBERS:
            found.append(("spelled number", _SPELLED_NUMBERS[term]))
        elif term not in _IGNORED:
            found.append(("word", stem(term)))
    return tuple(found)


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """Return a crude stem that is the same for a word's forms: `retr` for retry, retries, retried and retrying."""
    for endings in _ENDINGS:
        if word.endswith(("ss", "eed")):  # As in `class` and `need`, that is no ending.
            break
        for ending in endings:
            if word.endswith(ending) and len(word) - len(ending) >= _MIN_STEM_LENGTH:
                word = word.removesuffix(ending)
                break
    return word
