"""Comparing a query with many texts, of which only the new ones go through the model."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gitmem.semantic.encoder import Encoder
from gitmem.semantic.vector_cache import VectorCache
from gitmem.util.progress import Progress


class Corpus(NamedTuple):
    label: str  # For progress.
    shelf: VectorCache
    keys: Sequence[str]  # Each is a hash that covers its text.
    texts: Callable[[Sequence[str]], Mapping[str, str]]  # Asked only for the keys that have no vector.
    spare: int = 0  # How many vectors of other keys are worth keeping.


def similarities(encoder: Encoder, query: str, corpus: Corpus, progress: Progress | None) -> dict[str, float]:
    """The cosine of the query with the text of each key."""
    target, keys = encoder.encode(query), dict.fromkeys(corpus.keys)
    stored = corpus.shelf.get(encoder.stamp, keys)
    vectors = {key: raw for key, raw in stored.items() if isinstance(raw, bytes) and len(raw) == target.nbytes}
    texts = corpus.texts([key for key in keys if key not in vectors])
    done = 0
    for batch in encoder.batches(texts):
        made = {key: vector.tobytes() for key, vector in batch.items()}
        corpus.shelf.put(encoder.stamp, made)  # At once, so that an interrupted run is not wasted.
        vectors.update(made)
        done += len(made)
        if progress:
            progress(corpus.label, done, len(texts))
    corpus.shelf.trim(keys, corpus.spare)
    matrix = np.frombuffer(b"".join(vectors.values()), np.float32).reshape(-1, target.size)
    return dict(zip(vectors, np.nan_to_num(matrix @ target).clip(-1, 1).tolist(), strict=True))
