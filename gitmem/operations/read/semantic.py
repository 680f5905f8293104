"""Search by meaning. The `semantic` extra is imported only once the `model` setting names a model."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitmem.anchors import parse
from gitmem.cache.lookup import IndexRow
from gitmem.errors import GitmemError, InvalidInputError, NotFoundError
from gitmem.model.records import PROJECT, RecordId
from gitmem.operations.read.search import check_limit
from gitmem.operations.workspace import Workspace
from gitmem.results.code import CodeMatch
from gitmem.util.progress import tracked

if TYPE_CHECKING:
    from gitmem.semantic.encoder import Encoder

_NEAREST = 200
_SPARE_SYMBOLS = 100_000  # Vectors kept for code that is on other branches, or outside the paths searched.
_INSTALL = "Install the extra from gitmem's source folder with: pip install '.[semantic]'"


def _encoder(workspace: Workspace, name: str) -> Encoder:
    """Return the model of this name, ready to embed text."""
    try:
        from gitmem.semantic.encoder import Encoder
        from gitmem.semantic.model import locate

        return Encoder(locate(name, workspace.repo.root, workspace.store.cache, workspace.warn))
    except ImportError as error:
        raise GitmemError(f"Semantic search needs the `semantic` extra: {error}", hint=_INSTALL) from error


def similar(workspace: Workspace, query: str) -> list[tuple[IndexRow, float]]:
    """Return the versions nearest in meaning, best first, with their cosines.

    There are none when no model is set. A model that fails only earns a warning.
    """
    name = workspace.settings.name("model")
    if not query.strip() or not name:
        return []
    rows = workspace.index.statements()

    def texts(records: Sequence[str]) -> dict[str, str]:
        contents = {version.id: version.content for version in workspace.index.by_id(map(RecordId, records))}
        return {key: " ".join([content.text, content.why or "", *content.tags]) for key, content in contents.items()}

    try:
        encoder = _encoder(workspace, name)
        from gitmem.semantic.vector_cache import MEMORIES, VectorCache
        from gitmem.semantic.vectors import Corpus, similarities

        corpus = Corpus("Embedding memories", VectorCache(workspace.repo.state_dir, MEMORIES), list(rows), texts)
        scores = similarities(encoder, query, corpus, workspace.progress)
    except GitmemError as error:
        workspace.warn(f"{error.message.rstrip('.')}. Going on with words alone. {error.hint}")
        return []
    best = heapq.nlargest(_NEAREST, scores, key=lambda record: (scores[record], record))
    return [(rows[RecordId(record)], scores[record]) for record in best]


def search_code(workspace: Workspace, query: str, paths: Sequence[str], limit: int) -> list[CodeMatch]:
    """Return the symbols of the work tree that are nearest in meaning to a query, best first."""
    from gitmem.semantic import passages
    from gitmem.semantic.model import EXAMPLE

    check_limit(limit)
    if not query.strip():
        raise InvalidInputError("The query is empty", hint="Say what the code does, in words")
    name = workspace.settings.name("model")
    if not name:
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
    path_of = {passage.key: path for path, passage in found}

    def texts(keys: Sequence[str]) -> dict[str, str]:
        """Return the text of the passages that have no vector yet."""
        wanted = set(keys)
        result: dict[str, str] = {}
        for path in dict.fromkeys(path_of[key] for key in keys):
            result |= {
                passage.key: text for passage, text in passages.with_texts(checkout, path) if passage.key in wanted
            }
        return result

    corpus = Corpus("Embedding code", VectorCache(workspace.repo.state_dir, CODE), list(path_of), texts, _SPARE_SYMBOLS)
    scores = similarities(encoder, query, corpus, workspace.progress)
    # A file that is edited during the search may leave a symbol with no score.
    matches = (
        CodeMatch(path=path, symbol=one.symbol, kind=one.kind, line=one.line, score=round(scores[one.key], 4))
        for path, one in found
        if one.key in scores
    )
    return heapq.nlargest(limit, matches, key=lambda match: match.score)


def _files(workspace: Workspace, typed: Sequence[str]) -> list[str]:
    """Return the files within the typed paths, or all files if none was typed."""
    files = workspace.checkout.files
    found = set() if typed else set(files.paths)
    for one in typed:
        path = parse.path_from_root(workspace.repo, one)
        if path != PROJECT and not files.is_file(path) and not files.is_folder(path):
            raise NotFoundError(f"There is no {path} in the work tree", hint="Give --path a file or a folder")
        found.update(files.paths if path == PROJECT else files.under(path) or [path])
    return sorted(found)
