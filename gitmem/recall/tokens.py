"""Counting tokens without a tokenizer, which would take longer to load than a whole lookup."""

import re

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+|[0-9]{1,3}|\n|[!-/:-@\[-`{-~]{1,2}"


def estimate(text: str) -> int:
    """A little more than byte-pair tokenizers count, so that a budget holds."""
    pieces = sum(1 + len(piece) // 7 for piece in re.findall(_PIECE, text))
    beyond_ascii = len(text.encode(errors="replace")) - len(text.encode("ascii", errors="ignore"))
    return pieces + (beyond_ascii * 2 + 2) // 3
