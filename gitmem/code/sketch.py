"""Recognising a file that was both moved and edited, from a few hashes of its lines."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

_SAMPLE = 12


def _line_hashes(source: bytes) -> set[int]:
    return {zlib.crc32(line) for raw in source.split(b"\n") if len(line := raw.strip()) > 3}


def sketch(source: bytes) -> tuple[int, ...]:
    return tuple(sorted(_line_hashes(source))[:_SAMPLE])


def likeness(sample: Sequence[int], source: bytes) -> float:
    """An estimate of the share of lines that the sampled file and this one have in common."""
    if not sample:
        return 0.0
    hashes = _line_hashes(source)
    # The sample is the file's lowest hashes. Counting the other file's hashes in the same interval keeps a
    # large file from matching merely because it contains a small one.
    comparable = sum(value <= sample[-1] for value in hashes) if len(sample) >= _SAMPLE else len(hashes)
    return len(hashes.intersection(sample)) / max(len(sample), comparable)
