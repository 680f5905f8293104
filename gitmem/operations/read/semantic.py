"""Search by meaning. The `semantic` extra is imported only once the `model` setting names a model."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitmem.anchors import parse as targets
from gitmem.cache.lookup import IndexRow
from gitmem.errors import GitmemError, InvalidInputError, NotFoundError
from gitmem.model.records import PROJECT, RecordId
from gitmem.operations.workspace import Workspace
from gitmem.results.code import CodeMatch
from gitmem.util.progress import tracked

if TYPE_CHECKING:
    from gitmem.semantic.encoder import Encoder

_NEAREST = 200
_SPARE_SYMBOLS = 100_000  # Vectors kept for code that is on other branches, or outside the paths searched.
_INSTALL = "Install the extra from gitmem's source folder with: pip install '.[semantic]'"


def _encoder(workspace: Workspace, name: str) -> Encoder:
    try:
        from gitmem.semantic.encoder import Encoder
        from gitmem.semantic.model import locate

        return Encoder(locate(name, workspace.repo.root, workspace.store.cache, workspace.warn))
    except ImportError as error:
        raise GitmemError(f"Semantic search needs the `semantic` extra: {error}", hint=_INSTALL) from error


def similar(workspace: Workspace, query: str) -> list[tuple[IndexRow, float]]:
    """The versions nearest in meaning, best first, with their cosines. Empty when off, or with a warning if broken."""
    if not query.strip() or not (name := workspace.settings.name("model")):
        return []
    cards = workspace.index.stated()

    def texts(records: Sequence[str]) -> dict[str, str]:
        entries = workspace.index.by_id(map(RecordId, records))
        return {e.id: " ".join([e.content.text, e.content.why or "", *e.content.tags]) for e in entries}

    try:
        encoder = _encoder(workspace, name)
        from gitmem.semantic.vector_cache import MEMORIES, VectorCache
        from gitmem.semantic.vectors import Corpus, similarities

        corpus = Corpus("Embedding memories", VectorCache(workspace.repo.state_dir, MEMORIES), list(cards), texts)
        scores = similarities(encoder, query, corpus, workspace.progress)
    except GitmemError as error:
        workspace.warn(f"{error.message.rstrip('.')}. Going on with words alone. {error.hint}")
        return []
    best = heapq.nlargest(_NEAREST, scores, key=lambda record: (scores[record], record))
    return [(cards[RecordId(record)], scores[record]) for record in best]


def search_code(workspace: Workspace, query: str, paths: Sequence[str], limit: int) -> list[CodeMatch]:
    from gitmem.semantic import passages
    from gitmem.semantic.model import EXAMPLE

    if limit < 1:
        raise InvalidInputError(f"The limit must be at least 1, not {limit}")
    if not query.strip():
        raise InvalidInputError("The query is empty", hint="Say what the code does, in words")
    if not (name := workspace.settings.name("model")):
        raise GitmemError(
            "Searching code needs semantic search, which is off",
            hint=f"With the `semantic` extra installed, turn it on with: git mem config model {EXAMPLE}",
        )
    checkout, files = workspace.checkout, _files(workspace, paths)
    encoder = _encoder(workspace, name)
    from gitmem.semantic.vector_cache import CODE, VectorCache
    from gitmem.semantic.vectors import Corpus, similarities

    found: list[tuple[str, passages.Passage]] = []
    for path in tracked(workspace.progress, "Reading code", files):
        found += [(path, passage) for passage in passages.passages(checkout, path)]
    homes = {passage.key: path for path, passage in found}

    def texts(keys: Sequence[str]) -> dict[str, str]:
        wanted, changed = set(keys), dict.fromkeys(homes[key] for key in keys)
        return {one.key: text for path in changed for one, text in passages.worded(checkout, path) if one.key in wanted}

    corpus = Corpus("Embedding code", VectorCache(workspace.repo.state_dir, CODE), list(homes), texts, _SPARE_SYMBOLS)
    scores = similarities(encoder, query, corpus, workspace.progress)
    # A file that is edited during the search may leave a symbol with no score.
    best = heapq.nlargest(limit, (one for one in found if one[1].key in scores), key=lambda one: scores[one[1].key])
    return [
        CodeMatch(path=path, symbol=one.symbol, kind=one.kind, line=one.line, score=round(scores[one.key], 4))
        for path, one in best
    ]


def _files(workspace: Workspace, typed: Sequence[str]) -> list[str]:
    files = workspace.checkout.files
    found = set() if typed else set(files.paths)
    for one in typed:
        path = targets.root_path(workspace.repo, one)
        if path != PROJECT and not files.is_file(path) and not files.is_folder(path):
            raise NotFoundError(f"There is no {path} in the work tree", hint="Give --path a file or a folder")
        found.update(files.paths if path == PROJECT else files.under(path) or [path])
    return sorted(found)
