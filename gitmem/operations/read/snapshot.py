"""All memory as it stands in the work tree, with its history and diffs, for reading away from the repository."""

from __future__ import annotations

import os
from collections.abc import Iterator

from gitmem.model.records import Scope
from gitmem.operations import convert
from gitmem.operations.workspace import Workspace
from gitmem.results.snapshot import HistoryStep, MemoryWithHistory, Snapshot
from gitmem.state.resolved import ResolvedMemory
from gitmem.util.text import timestamp


def take(workspace: Workspace, *, private: bool) -> Snapshot:
    """Return a snapshot of all memory. Without `private`, nothing in it tells that a private memory exists."""
    checkout, repo = workspace.checkout, workspace.repo
    resolved = workspace.resolve(workspace.index.memories())
    if not private:
        resolved = list(_without_private(resolved))
    resolved.sort(key=lambda memory: memory.version.moment, reverse=True)
    converted = convert.with_unsigned_purges(workspace, convert.explained(checkout, resolved, workspace.progress))
    memories = [
        MemoryWithHistory(public, _places(memory), tuple(_history(memory)))
        for public, memory in zip(converted, resolved, strict=True)
    ]

    places = {place for memory in memories for place in memory.places}
    named = {place.path for place in places}
    # The names of untracked files are the user's own business, unless a memory gives them.
    files = sorted(path for path in checkout.files.paths if path in named or not checkout.files.is_untracked(path))
    globs = sorted({place.path for place in places if place.form == "glob"})
    return Snapshot(
        name=os.path.basename(repo.root),
        branch=repo.branch,
        commit=repo.head,
        taken=timestamp(),
        private=private,
        memories=memories,
        files=files,
        globs={glob: list(checkout.matching(glob, files)) for glob in globs},
    )


def _without_private(memories: list[ResolvedMemory]) -> Iterator[ResolvedMemory]:
    """Yield the shared memories, without their links to private ones or their conflicts with them."""
    hidden = {memory.id for memory in memories if memory.private}
    for memory in memories:
        linked = memory.content.link.memories if memory.content.link else []
        if hidden.isdisjoint([memory.id, *linked]):
            yield memory._replace(
                contradictions=tuple((why, other) for why, other in memory.contradictions if not other.private),
                duplicates=tuple(other for other in memory.duplicates if not other.private),
            )


def _places(memory: ResolvedMemory) -> tuple[Scope, ...]:
    anchors = memory.checks.anchors
    evidence = [Scope(anchor.path, "symbol" if anchor.symbol else "file", symbol=anchor.symbol) for anchor in anchors]
    return *evidence, *(scope._replace(samples=()) for scope in memory.checks.scopes)


def _history(memory: ResolvedMemory) -> Iterator[HistoryStep]:
    for version in memory.history.trusted:
        before = next((parent.content for parent in memory.history.parents(version)), None)
        in_force = version.id == memory.version.id and memory.state != "elsewhere"
        yield HistoryStep(convert.event(version.id, version.record), version.content, before, in_force)
