"""Counting tokens without a tokenizer, which would take longer to load than a whole lookup.

A byte-pair tokenizer cuts between characters that rarely meet, so each pair of neighbours has a cost: little for
`th`, much for `qz` or `a7`. That tells words from hex and base64 with no vocabulary. Characters beyond ASCII add the
cost of their script.
"""

from bisect import bisect_right
from functools import cache, lru_cache
from operator import getitem

from gitmem.recall.token_costs import FREQUENT, FREQUENT_COST, PAIRS, RANGES

UNIT = 20  # Costs in one token.
# A stands for any capital, 0 for a digit, ( for other punctuation, a newline for a control, and ? for a byte beyond
# ASCII.
CLASSES = "abcdefghijklmnopqrstuvwxyzA0 _./(\n?"


def _class_of(character: str) -> str:
    if not character.isascii():
        return "?"
    if character.isupper():
        return "A"
    if character.isdigit():
        return "0"
    if not character.isprintable():
        return "\n"
    return character if character.isalpha() or character in " _./" else "("


_CLASS = bytes(CLASSES.index(_class_of(chr(byte))) for byte in range(256))
_BASE_36 = bytes.maketrans(b"0123456789abcdefghijklmnopqrstuvwxyz", bytes(range(36)))
_ROWS = [row.translate(_BASE_36) for row in PAIRS.encode().split()]
_STARTS = list(RANGES)


def classes_of(text: str) -> bytes:
    return text.encode(errors="replace").translate(_CLASS)


@cache
def _script_cost(character: str) -> int:
    if character.isascii():
        return 0
    return FREQUENT_COST if character in FREQUENT else RANGES[_STARTS[bisect_right(_STARTS, ord(character)) - 1]]


@lru_cache(maxsize=512)  # A line is weighed when it is chosen, and again in the whole.
def _line(line: str) -> int:
    classes = classes_of(f"\n{line}\n")
    cost: int = sum(map(getitem, map(_ROWS.__getitem__, classes), classes[1:]))
    if not line.isascii():
        cost += sum(map(_script_cost, line))
    return -(-cost // UNIT)


def estimate(text: str) -> int:
    """A little more than byte-pair tokenizers count, so that a budget holds. That of whole lines is their sum."""
    return sum(map(_line, text.removesuffix("\n").split("\n"))) if text else 0
