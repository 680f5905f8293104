"""Search by meaning. The `semantic` extra is imported only once the `model` setting names a model."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitmem.cache.index import Card
from gitmem.errors import GitmemError
from gitmem.library.workspace import Workspace
from gitmem.model.records import RecordId

if TYPE_CHECKING:
    from gitmem.semantic.encoder import Encoder

_NEAREST = 200
_INSTALL = "Install the extra from gitmem's source folder with: pip install '.[semantic]'"


def _encoder(workspace: Workspace, name: str) -> Encoder:
    try:
        from gitmem.semantic.encoder import Encoder
        from gitmem.semantic.model import locate

        return Encoder(locate(name, workspace.repo.root, workspace.archive.memo, workspace.warn))
    except ImportError as error:
        raise GitmemError(f"Semantic search needs the `semantic` extra: {error}", hint=_INSTALL) from error


def similar(workspace: Workspace, query: str) -> list[tuple[Card, float]]:
    """The versions nearest in meaning, best first, with their cosines. Empty when off, or with a warning if broken."""
    if not query.strip() or not (name := workspace.settings.name("model")):
        return []
    cards = workspace.index.stated()

    def texts(records: Sequence[str]) -> dict[str, str]:
        entries = workspace.index.by_id(map(RecordId, records))
        return {e.id: " ".join([e.content.text, e.content.why or "", *e.content.tags]) for e in entries}

    try:
        encoder = _encoder(workspace, name)
        from gitmem.semantic.shelf import MEMORIES, Shelf
        from gitmem.semantic.vectors import Corpus, similarities

        corpus = Corpus("Embedding memories", Shelf(workspace.repo.state_dir, MEMORIES), list(cards), texts)
        scores = similarities(encoder, query, corpus, workspace.progress)
    except GitmemError as error:
        workspace.warn(f"{error.message.rstrip('.')}. Going on with words alone. {error.hint}")
        return []
    best = heapq.nlargest(_NEAREST, scores, key=lambda record: (scores[record], record))
    return [(cards[RecordId(record)], scores[record]) for record in best]
