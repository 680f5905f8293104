"""What is left of a statement without its phrasing, to tell repeats and contradictions from different claims."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmem.model.terms import STOP_WORDS, terms

_NEGATIONS = "not no never cannot without nor neither none avoid disable disabled false off non 不 没 勿 禁止 ない"
_FILLERS = "every each always must ever shall may only enable enabled true"
_NUMBERS = "zero one two three four five six seven eight nine ten"
_SPELLED = {"once": "1", "twice": "2", **{word: str(number) for number, word in enumerate(_NUMBERS.split())}}
_NEGATING = frozenset(_NEGATIONS.split())
_ORDERING = ("before", "instead", "than", "over")
_IGNORED = STOP_WORDS | frozenset(_FILLERS.split())
_MAX_WORDS = 40  # Longer statements differ in too many ways for this to be of use.


class Gist(NamedTuple):
    words: tuple[str, ...]  # Sorted stems.
    numbers: tuple[str, ...]
    denied: tuple[str, ...]  # For each negation, the word after it.

    def encode(self) -> str:
        return "|".join(" ".join(part) for part in self)

    @classmethod
    def decode(cls, text: str) -> Gist:
        return cls(*(tuple(part.split()) for part in text.split("|")))

    @property
    def keys(self) -> list[tuple[str, ...]]:
        """Two gists that differ by at most a word each share one of these."""
        shorter = (self.words[:at] + self.words[at + 1 :] for at in range(len(self.words)))
        return [self.words, *(shorter if len(self.words) > 2 else ())]

    def contradiction(self, other: Gist) -> str | None:
        """`number` or `negation` if that is all that sets them apart. One may have a word more, but not another
        word: a read timeout of 30 does not contradict a write timeout of 60."""
        if not self._within(other) and not other._within(self):
            return None
        swapped = self.words == other.words and len(self.denied) == len(other.denied) and self.denied != other.denied
        if len(self.denied) % 2 != len(other.denied) % 2 or swapped:
            return "negation" if self.numbers == other.numbers else None
        return "number" if self.numbers and other.numbers and self.numbers != other.numbers else None

    def repeats(self, other: Gist) -> bool:
        shared = len(set(self.words).intersection(other.words))
        alike = shared >= 0.7 * (len(self.words) + len(other.words) - shared)
        return alike and self.numbers == other.numbers and self.denied == other.denied

    def _within(self, other: Gist) -> bool:
        return len(other.words) - len(self.words) in (0, 1) and set(self.words).issubset(other.words)


def gist(text: str) -> Gist | None:
    plain = re.sub(r"(?i)\b(?:can|won|(\w+)n)['\u2019]t\b", r"\1 not", text)
    if not plain.isascii():
        plain = re.sub("(不|没|勿|禁止|ない)", r" \1 ", plain)
    number = r"(?<![A-Za-z0-9_.])[0-9]+(?:[.,_][0-9]+)*"
    numbers = [re.sub(r"[,_](?=[0-9]{3})", "", found) for found in re.findall(number, plain)]
    words: set[str] = set()
    denied: list[str] = []
    denying = False
    for term in terms(re.sub(number, " ", plain)):
        if term in _NEGATING:
            denied.append("-")
            denying = True
        elif term in _ORDERING:  # Noted twice, so that it tells sides apart without counting as a negation.
            denied += [term, "-"]
            denying = True
        elif term in _SPELLED:
            numbers.append(_SPELLED[term])
        elif term not in _IGNORED:
            words.add(stem := _stem(term))
            if denying:
                denied[-1], denying = stem, False
    return Gist(tuple(sorted(words)), tuple(numbers), tuple(denied)) if 0 < len(words) <= _MAX_WORDS else None


def _stem(word: str) -> str:
    """Crude, but the same for a word's forms: retry, retries, retried and retrying."""
    for endings in (("s",), ("ing", "ed"), ("e",), ("y", "i")):
        for ending in endings:
            if word.endswith(ending) and len(word) - len(ending) >= 2 and not word.endswith(("ss", "eed")):
                word = word.removesuffix(ending)
                break
    return word
