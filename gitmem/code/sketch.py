"""Recognising a file that was both moved and edited, from a few hashes of its lines."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

_SAMPLE_SIZE = 12
_SHORTEST_LINE = 4  # Shorter lines, such as a lone brace, are in every file.


def _line_hashes(source: bytes) -> set[int]:
    lines = map(bytes.strip, source.split(b"\n"))
    return {zlib.crc32(line) for line in lines if len(line) >= _SHORTEST_LINE}


def sketch(source: bytes) -> tuple[int, ...]:
    """Return a sample of a file's lines: the lowest of their hashes, in order."""
    return tuple(sorted(_line_hashes(source))[:_SAMPLE_SIZE])


def similarity(sample: Sequence[int], source: bytes) -> float:
    """Return an estimate of the share of lines that the sampled file and this one have in common."""
    if not sample:
        return 0.0
    hashes = _line_hashes(source)
    comparable = len(hashes)
    if len(sample) >= _SAMPLE_SIZE:
        # The sample is the file's lowest hashes. Counting the other file's hashes in the same interval keeps a
        # large file from matching merely because it contains a small one.
        comparable = sum(value <= sample[-1] for value in hashes)
    return len(hashes.intersection(sample)) / max(len(sample), comparable)
