"""Splitting text into search terms. SQLite then stems them and drops their accents."""

import re
from functools import lru_cache
from itertools import chain

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana, Han, and Hangul with its attached particles.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_MARKS = "\u0300-\u036f\u0900-\u0dff"  # Accents and Indic vowel signs, which \w leaves out.
_UNSPACED_RUN = rf"[{_UNSPACED}]+"
_SPACED_WORD = rf"(?:(?![{_UNSPACED}])[\w{_MARKS}])+"
_RUN_OR_WORD = f"({_UNSPACED_RUN})|({_SPACED_WORD})"

# The parts of an identifier: `HTTP`, `Server2` and `404` in `HTTPServer2_404`.
_CAPITALS = r"[A-Z]+(?![a-z])[0-9]*"
_LOWER_CASE_WORD = r"[A-Z]?[a-z]+[0-9]*"
_IDENTIFIER_PART = f"{_CAPITALS}|{_LOWER_CASE_WORD}|[0-9]+"

_COMMON_WORDS = (
    "a about after all also an and any are as at be been before but by can could did do does for from had has have "
    "how i if in into is it its just let me my no not of on or our please s should so some t than that the their them "
    "then there these they this those to too up us was we were what when where which while who why will with would "
    "you your"
)
STOP_WORDS = frozenset(_COMMON_WORDS.split())


def terms(text: str) -> list[str]:
    """Return a text's terms in order, in lower case.

    An identifier gives its parts and then all of them joined: `toCents` and `to_cents` both give to, cents, tocents.
    """
    return list(chain.from_iterable(map(_terms_of_piece, text.split())))


@lru_cache(maxsize=65_536)
def _terms_of_piece(piece: str) -> tuple[str, ...]:
    """Return the terms in what stands between two spaces."""
    if not piece.isascii():
        return _unicode_terms(piece)
    word = piece.rstrip(".,")
    if word.isalpha():  # Most pieces are one word, and need no regular expression.
        return tuple(_terms_of_word(word))
    return tuple(chain.from_iterable(map(_terms_of_word, re.findall(r"\w+", piece))))


def _unicode_terms(piece: str) -> tuple[str, ...]:
    import unicodedata

    found: list[str] = []
    for run, word in re.findall(_RUN_OR_WORD, unicodedata.normalize("NFKC", piece)):
        if word:
            found += _terms_of_word(word)
        else:
            found += _character_pairs(run)
    return tuple(found)


def _terms_of_word(word: str) -> list[str]:
    if word.islower() and "_" not in word:
        return [word.casefold()]
    if word.isalpha() and word[1:].islower():  # Only its first letter is a capital.
        return [word.casefold()]
    parts = re.findall(_IDENTIFIER_PART, word) if word.isascii() else word.split("_")
    parts = [part.casefold() for part in parts if part]
    if len(parts) > 1:
        parts.append("".join(parts))
    return parts


def _character_pairs(run: str) -> list[str]:
    """Return every two neighbouring characters. With no spaces to go by, each pair counts as a word."""
    if len(run) == 1:
        return [run]
    return [run[start : start + 2] for start in range(len(run) - 1)]
