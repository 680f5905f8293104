"""Erasing memories for good."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from gitmem.model.records import MemoryId
from gitmem.operations.clone import remote as share
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.edit import MERGED_INTO, SHARED_AS
from gitmem.operations.writer import writing
from gitmem.results.clone import Purged
from gitmem.store.inbox import PROPOSALS
from gitmem.util.text import SHORT_ID


def _copies(workspace: Workspace, purged: Collection[MemoryId]) -> list[str]:
    """The memories that `merge` or `share` joined to these. Each left a retirement that names the other."""
    index, gone = workspace.index, {memory[:SHORT_ID] for memory in purged}
    found: set[str] = set()
    for memory, lineage in index.histories(index.ever_retired()).items():
        for entry in lineage.versions:
            if joined := re.fullmatch(rf"(?:{MERGED_INTO}|{SHARED_AS})(\w+)", entry.record.reason or ""):
                pair = {memory[:SHORT_ID], joined[1]}
                found |= pair if pair & gone else set()
    return sorted(short for short in found - gone if index.memories(short))


def purge(workspace: Workspace, prefixes: Sequence[str], why: str | None) -> Purged:
    archive = workspace.store
    with archive.writing():
        lineages = workspace.index.histories(dict.fromkeys(map(workspace.identify, prefixes)))
        # Nobody else has a private memory, so it needs no tombstone, which would tell of it.
        private = [entry.id for lineage in lineages.values() for entry in lineage.versions if entry.record.private]
        shared = [memory for memory, lineage in lineages.items() if not lineage.versions[0].record.private]
        # Proposals go first, as a purge that is cut short after the tombstone cannot be run again.
        for name, item in workspace.inbox.items(PROPOSALS).items():
            if isinstance(item, dict) and item.get("target") in lineages:
                workspace.inbox.remove(PROPOSALS, name)
        for copy in _copies(workspace, lineages):
            workspace.warn(f"{copy} was merged or shared with it, and may hold its text. Look: git mem show {copy}")
        with writing(workspace) as writer:
            for memory in shared:
                writer.tombstone(memory, why)
        if private:
            archive.erase_private(private)
    reached, waiting = share.publish_erasures(workspace) if shared else ([], [])
    records = sum(len(lineage.versions) for lineage in lineages.values())
    return Purged(ids=tuple(lineages), records=records, remotes=tuple(reached), waiting=tuple(waiting))
