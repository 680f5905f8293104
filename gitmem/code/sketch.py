"""Recognising a file that was both moved and edited, from a few hashes of its lines."""

from __future__ import annotations

import zlib
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

_SAMPLE_SIZE = 12
_SHORTEST_LINE = 4  # Shorter lines, such as a lone brace, are in every file.


@lru_cache(maxsize=128)  # One file is compared with the samples of all that have vanished.
def _line_hashes(source: bytes) -> list[int]:
    """Return the hashes of a file's lines, each once, in order."""
    lines = map(bytes.strip, source.split(b"\n"))
    return sorted({zlib.crc32(line) for line in lines if len(line) >= _SHORTEST_LINE})


def sketch(source: bytes) -> tuple[int, ...]:
    """Return a sample of a file's lines: the lowest of their hashes, in order."""
    return tuple(_line_hashes(source)[:_SAMPLE_SIZE])


def similarity(sample: Sequence[int], source: bytes) -> float:
    """Return an estimate of the share of lines that the sampled file and this one have in common."""
    if not sample:
        return 0.0
    hashes = _line_hashes(source)
    if len(sample) >= _SAMPLE_SIZE:
        # The sample is the file's lowest hashes. Counting the other file's hashes in the same interval keeps a
        # large file from matching merely because it contains a small one.
        hashes = hashes[: bisect_right(hashes, sample[-1])]
    return len(set(sample).intersection(hashes)) / max(len(sample), len(hashes))
