"""All memory as it stands in the work tree, with its history and diffs, for reading away from the repository."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Iterator
from functools import cache, partial

from gitmem.anchors.diff import code_diff
from gitmem.anchors.verify import Verdict
from gitmem.model.records import Anchor, Scope
from gitmem.operations import convert as present
from gitmem.operations.workspace import Workspace
from gitmem.results.memory import Memory
from gitmem.results.snapshot import HistoryStep, MemoryWithHistory, Snapshot
from gitmem.state.resolver import ResolvedMemory
from gitmem.util.progress import tracked
from gitmem.util.text import timestamp


def take(workspace: Workspace, *, private: bool) -> Snapshot:
    """Without `private`, nothing in it tells that a private memory exists."""
    checkout, repo = workspace.checkout, workspace.repo
    standings = workspace.resolve(workspace.index.memories())
    if not private:
        standings = list(_shared(standings))
    standings.sort(key=lambda standing: standing.version.moment, reverse=True)
    memories = present.with_purges(workspace, _with_diffs(workspace, standings))
    dossiers = [MemoryWithHistory(m, _places(s), tuple(_history(s))) for m, s in zip(memories, standings, strict=True)]

    places = {place for dossier in dossiers for place in dossier.places}
    named, files = {place.path for place in places}, checkout.files
    # The names of untracked files are the user's own business, unless a memory gives them.
    paths = sorted(path for path in files.paths if path in named or not files.is_untracked(path))
    globs = sorted({place.path for place in places if place.form == "glob"})
    matches = {glob: list(checkout.matching(glob, paths)) for glob in globs}
    return Snapshot(os.path.basename(repo.root), repo.branch, repo.head, timestamp(), private, dossiers, paths, matches)


def _shared(standings: list[ResolvedMemory]) -> Iterator[ResolvedMemory]:
    hidden = {standing.id for standing in standings if standing.private}
    for standing in standings:
        link = standing.version.content.link
        if hidden.isdisjoint([standing.id, *(link.memories if link else ())]):
            yield standing._replace(
                contradictions=tuple(clash for clash in standing.contradictions if not clash[1].private),
                duplicates=tuple(echo for echo in standing.duplicates if not echo.private),
            )


def _with_diffs(workspace: Workspace, standings: list[ResolvedMemory]) -> Iterator[Memory]:
    diff: Callable[[Anchor, Verdict], str | None] = cache(partial(code_diff, workspace.checkout))
    for standing in tracked(workspace.progress, "Comparing changed code", standings):
        memory = present.memory(standing)
        if standing.state == "stale":
            on = tuple(
                evidence if verdict.holds else dataclasses.replace(evidence, diff=diff(anchor, verdict))
                for evidence, (anchor, verdict) in zip(memory.on, standing.checks.verdicts, strict=True)
            )
            memory = dataclasses.replace(memory, on=on)
        yield memory


def _places(standing: ResolvedMemory) -> tuple[Scope, ...]:
    finding = standing.checks
    evidence = [Scope(a.path, "symbol" if a.symbol else "file", symbol=a.symbol) for a in finding.anchors]
    return (*evidence, *(reach._replace(samples=()) for reach in finding.scopes))


def _history(standing: ResolvedMemory) -> Iterator[HistoryStep]:
    lineage = standing.history
    for entry in lineage.trusted:
        before = next((parent.content for parent in lineage.parents(entry)), None)
        in_force = entry.id == standing.version.id and standing.state != "elsewhere"
        yield HistoryStep(present.event(entry.id, entry.record), entry.content, before, in_force)
