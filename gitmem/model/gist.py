"""What is left of a statement without its phrasing, to tell repeats and contradictions from different claims."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from gitmem.model.terms import STOP_WORDS, terms

_NEGATIONS = "not no never cannot without nor neither none avoid disable disabled false off non 不 没 勿 禁止 ない"
_FILLERS = "every each always must ever shall may only enable enabled true"
_NUMBERS = "zero one two three four five six seven eight nine ten"
_SPELLED = {"once": "1", "twice": "2", **{word: str(number) for number, word in enumerate(_NUMBERS.split())}}
_NEGATING = frozenset(_NEGATIONS.split())
_ORDERING = ("before", "instead", "than", "over")
_IGNORED = STOP_WORDS | frozenset(_FILLERS.split())
_NUMBER = r"(?<![A-Za-z0-9_.])[0-9]+(?:[.,_][0-9]+)*"
_MAX_WORDS = 40  # Longer statements differ in too many ways for this to be of use.


class Gist(NamedTuple):
    words: tuple[str, ...]  # Sorted stems.
    numbers: tuple[str, ...]
    denied: tuple[str, ...]  # For each negation, the word after it.

    def encode(self) -> str:
        return "|".join(map(" ".join, self))

    @classmethod
    def decode(cls, text: str) -> Gist:
        return cls(*(tuple(part.split()) for part in text.split("|")))

    @staticmethod
    def words_in(text: str) -> list[str]:
        """Those of an encoded gist."""
        return text.partition("|")[0].split()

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
    words: set[str] = set()
    numbers: list[str] = []
    spelled: list[str] = []
    denied: list[str] = []
    denying = False
    for role, term in chain.from_iterable(map(_roles, text.split())):
        if role == "word":
            words.add(term)
            if denying:
                denied[-1], denying = term, False
        elif role == "denial":
            # An ordering is noted twice, so that it tells sides apart without counting as a negation.
            denied += [term, "-"] if term in _ORDERING else ["-"]
            denying = True
        else:
            (numbers if role == "number" else spelled).append(term)
    return Gist(tuple(sorted(words)), (*numbers, *spelled), tuple(denied)) if 0 < len(words) <= _MAX_WORDS else None


@lru_cache(maxsize=65_536)
def _roles(piece: str) -> tuple[tuple[str, str], ...]:
    """Each `number`, `spelled` number, `denial` and telling `word` in what stands between two spaces."""
    found = []
    if "'" in piece or not piece.isascii():
        piece = re.sub(r"(?i)\b(?:can|won|(\w+)n)['\u2019]t\b", r"\1 not", piece)
    if not piece.isascii():
        piece = re.sub("(不|没|勿|禁止|ない)", r" \1 ", piece)
    if any(map(str.isdigit, piece)):
        found += [("number", re.sub(r"[,_](?=[0-9]{3})", "", number)) for number in re.findall(_NUMBER, piece)]
        piece = re.sub(_NUMBER, " ", piece)
    for term in terms(piece):
        if term in _NEGATING or term in _ORDERING:
            found.append(("denial", term))
        elif term in _SPELLED:
            found.append(("spelled", _SPELLED[term]))
        elif term not in _IGNORED:
            found.append(("word", _stem(term)))
    return tuple(found)


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    """Crude, but the same for a word's forms: retry, retries, retried and retrying."""
    for endings in (("s",), ("ing", "ed"), ("e",), ("y", "i")):
        for ending in endings:
            if word.endswith(ending) and len(word) - len(ending) >= 2 and not word.endswith(("ss", "eed")):
                word = word.removesuffix(ending)
                break
    return word
