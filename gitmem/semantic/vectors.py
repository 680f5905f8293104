"""Comparing a query with many texts, of which only the new ones go through the model."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gitmem.semantic.encoder import Encoder
from gitmem.semantic.vector_cache import VectorCache
from gitmem.util.progress import Progress


class Corpus(NamedTuple):
    """The texts to search among."""

    label: str  # For progress.
    cache: VectorCache
    keys: Sequence[str]  # Each is a hash that covers its text.
    texts: Callable[[Sequence[str]], Mapping[str, str]]  # Asked only for the keys that have no vector.
    spare: int = 0  # How many vectors of other keys are worth keeping.


def similarities(encoder: Encoder, query: str, corpus: Corpus, progress: Progress | None) -> dict[str, float]:
    """Return the cosine of the query with the text of each key."""
    query_vector = encoder.encode(query)
    keys = dict.fromkeys(corpus.keys)
    stored = corpus.cache.get(encoder.stamp, keys)
    # A damaged file may hold anything.
    vectors = {key: raw for key, raw in stored.items() if isinstance(raw, bytes) and len(raw) == query_vector.nbytes}
    vectors |= _encode_and_store(encoder, corpus, [key for key in keys if key not in vectors], progress)
    corpus.cache.trim(keys, corpus.spare)

    matrix = np.frombuffer(b"".join(vectors.values()), np.float32).reshape(-1, query_vector.size)
    cosines = np.nan_to_num(matrix @ query_vector).clip(-1, 1)
    return dict(zip(vectors, cosines.tolist(), strict=True))


def _encode_and_store(
    encoder: Encoder, corpus: Corpus, keys: Sequence[str], progress: Progress | None
) -> dict[str, bytes]:
    """Return new vectors for these keys. Each batch is stored at once, so that an interrupted run is not wasted."""
    texts = corpus.texts(keys)
    vectors: dict[str, bytes] = {}
    for batch in encoder.batches(texts):
        encoded = {key: vector.tobytes() for key, vector in batch.items()}
        corpus.cache.put(encoder.stamp, encoded)
        vectors.update(encoded)
        if progress:
            progress(corpus.label, len(vectors), len(texts))
    return vectors
