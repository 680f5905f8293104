"""Counting tokens without a tokenizer, which would take longer to load than a whole lookup.

A byte-pair tokenizer cuts between characters that rarely meet, so each pair of neighbours has a cost: little for
`th`, much for `qz` or `a7`. That tells words from hex and base64 with no vocabulary. Characters beyond ASCII add the
cost of their script.
"""

import math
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
    if character.isalpha() or character in " _./":
        return character
    return "("


_CLASS_OF_BYTE = bytes(CLASSES.index(_class_of(chr(byte))) for byte in range(256))
_BASE_36 = bytes.maketrans(b"0123456789abcdefghijklmnopqrstuvwxyz", bytes(range(36)))
_PAIR_COSTS = [row.translate(_BASE_36) for row in PAIRS.encode().split()]  # By the first class, then the second.
_RANGE_STARTS = list(RANGES)


def classes_of(text: str) -> bytes:
    """Return, for each byte of a text in UTF-8, the position of its class in `CLASSES`."""
    return text.encode(errors="replace").translate(_CLASS_OF_BYTE)


@cache
def _script_cost(character: str) -> int:
    """Return what a character costs beyond the pairs that its bytes are in."""
    if character.isascii():
        return 0
    if character in FREQUENT:
        return FREQUENT_COST
    range_start = _RANGE_STARTS[bisect_right(_RANGE_STARTS, ord(character)) - 1]
    return RANGES[range_start]


@lru_cache(maxsize=512)  # A line is weighed when it is chosen, and again in the whole.
def _tokens_in_line(line: str) -> int:
    classes = classes_of(f"\n{line}\n")
    # The sum of `_PAIR_COSTS[first][second]` over all neighbours, without a step of Python for each.
    rows = map(_PAIR_COSTS.__getitem__, classes)
    cost: int = sum(map(getitem, rows, classes[1:]))
    if not line.isascii():
        cost += sum(map(_script_cost, line))
    return math.ceil(cost / UNIT)


def estimate(text: str) -> int:
    """Return a little more than byte-pair tokenizers count, so that a budget holds. Whole lines add up exactly."""
    if not text:
        return 0
    return sum(map(_tokens_in_line, text.removesuffix("\n").split("\n")))
