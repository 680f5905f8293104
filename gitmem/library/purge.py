"""Erasing memories for good."""

from __future__ import annotations

from collections.abc import Sequence

from gitmem.library import share
from gitmem.library.workspace import Workspace
from gitmem.library.writer import writing
from gitmem.results import Purged
from gitmem.store.inbox import PROPOSALS


def purge(workspace: Workspace, prefixes: Sequence[str], why: str | None) -> Purged:
    archive = workspace.archive
    with archive.writing():
        lineages = workspace.index.lineages(dict.fromkeys(map(workspace.identify, prefixes)))
        # Nobody else has a private memory, so it needs no tombstone, which would tell of it.
        private = [entry.id for lineage in lineages.values() for entry in lineage.entries if entry.record.private]
        shared = [memory for memory, lineage in lineages.items() if not lineage.entries[0].record.private]
        # Proposals go first, as a purge that is cut short after the tombstone cannot be run again.
        for name, item in workspace.inbox.items(PROPOSALS).items():
            if isinstance(item, dict) and item.get("target") in lineages:
                workspace.inbox.remove(PROPOSALS, name)
        with writing(workspace) as writer:
            for memory in shared:
                writer.tombstone(memory, why)
        if private:
            archive.erase_private(private)
    reached, waiting = share.publish_erasures(workspace) if shared else ([], [])
    records = sum(len(lineage.entries) for lineage in lineages.values())
    return Purged(ids=tuple(lineages), records=records, remotes=tuple(reached), waiting=tuple(waiting))
