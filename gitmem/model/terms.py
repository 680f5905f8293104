"""Splitting text into search terms. SQLite then stems them and drops their accents."""

import re
from functools import lru_cache
from itertools import chain

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana, Han, and Hangul with its attached particles.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_MARKS = "\u0300-\u036f\u0900-\u0dff"  # Accents and Indic vowel signs, which \w leaves out.
_ASCII_WORD = r"\w+"
_WORD = rf"([{_UNSPACED}]+)|((?:(?![{_UNSPACED}])[\w{_MARKS}])+)"
_PART = r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+"


_COMMON = (
    "a about after all also an and any are as at be been before but by can could did do does for from had has have "
    "how i if in into is it its just let me my no not of on or our please s should so some t than that the their them "
    "then there these they this those to too up us was we were what when where which while who why will with would "
    "you your"
)
STOP_WORDS = frozenset(_COMMON.split())


def terms(text: str) -> list[str]:
    """Words in order. An identifier yields its parts and then itself, so `toCents` meets `to_cents`."""
    return list(chain.from_iterable(map(_terms_of, text.split())))


@lru_cache(maxsize=65_536)
def _terms_of(piece: str) -> tuple[str, ...]:
    if piece.isascii() and (word := piece.rstrip(".,")).isalpha():
        return tuple(_identifier(word))
    if piece.isascii():
        return tuple(term for word in re.findall(_ASCII_WORD, piece) for term in _identifier(word))
    import unicodedata

    found: list[str] = []
    for run, word in re.findall(_WORD, unicodedata.normalize("NFKC", piece)):
        found += _identifier(word) if word else _pairs(run)
    return tuple(found)


def _identifier(word: str) -> list[str]:
    if (word.islower() and "_" not in word) or (word.isalpha() and word[1:].islower()):
        return [word.casefold()]
    parts = re.findall(_PART, word) if word.isascii() else word.split("_")
    parts = [part.casefold() for part in parts if part]
    return [*parts, "".join(parts)] if len(parts) > 1 else parts


def _pairs(run: str) -> list[str]:
    """With no spaces to go by, every two neighbouring characters count as a word."""
    return [run[at : at + 2] for at in range(max(1, len(run) - 1))]
