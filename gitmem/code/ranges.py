"""Line ranges, identified by their tokens so that they are found again after shifting or reformatting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gitmem.code.outline import Token, fingerprint

_HEAD = 4


class Range(NamedTuple):
    first: int
    last: int
    fingerprint: str
    head: str  # The hash of its first few tokens, which makes the search for it linear.
    size: int


def cut(tokens: Sequence[Token], first: int, last: int) -> Range | None:
    """The range on these lines, or None when they hold nothing that counts."""
    inside = [at for at, token in enumerate(tokens) if token.line is not None and first <= token.line <= last]
    return _range(tokens[inside[0] : inside[-1] + 1]) if inside else None


def occurrences(tokens: Sequence[Token], wanted: str, head: str, size: int) -> list[Range]:
    width = min(_HEAD, size)
    texts = [token.text for token in tokens]
    starts = (at for at in range(len(tokens) - size + 1) if tokens[at].line is not None)
    windows = (_range(tokens[at : at + size]) for at in starts if fingerprint(texts[at : at + width]) == head)
    return [window for window in windows if window.fingerprint == wanted] if size > 0 else []


def _range(tokens: Sequence[Token]) -> Range:
    lines = [token.line for token in tokens if token.line is not None]
    texts = [token.text for token in tokens]
    whole = fingerprint([b"%d" % tokens[0].depth, *texts])
    return Range(min(lines), max(lines), whole, fingerprint(texts[:_HEAD]), len(tokens))
