"""Erasing memories for good."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from gitmem.model.records import MemoryId
from gitmem.operations.clone import remote
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.edit import MERGED_INTO, SHARED_AS
from gitmem.operations.writer import writing
from gitmem.results.clone import Purged
from gitmem.store.inbox import PROPOSALS
from gitmem.util.text import SHORT_ID


def purge(workspace: Workspace, prefixes: Sequence[str], why: str | None) -> Purged:
    """Erase memories with all their versions, here and on every remote that can be reached."""
    with workspace.store.writing():
        histories = workspace.index.histories(dict.fromkeys(map(workspace.identify, prefixes)))
        versions = [version for history in histories.values() for version in history.versions]
        shared_memories = [memory for memory, history in histories.items() if not history.versions[0].record.private]
        private_records = [version.id for version in versions if version.record.private]

        # Proposals go first, as a purge that is cut short after the tombstone cannot be run again.
        _drop_proposals(workspace, histories)
        for copy in _copies(workspace, histories):
            workspace.warn(f"{copy} was merged or shared with it, and may hold its text. Look: git mem show {copy}")
        with writing(workspace) as writer:
            for memory in shared_memories:
                writer.tombstone(memory, why)
        if private_records:  # Nobody else has them, so they need no tombstone, which would tell of them.
            workspace.store.erase_private(private_records)

    reached, unreached = remote.publish_erasures(workspace) if shared_memories else ([], [])
    return Purged(ids=tuple(histories), records=len(versions), remotes=tuple(reached), waiting=tuple(unreached))


def _drop_proposals(workspace: Workspace, purged: Collection[MemoryId]) -> None:
    """Remove the proposed changes to these memories, which repeat their text."""
    for name, item in workspace.inbox.items(PROPOSALS).items():
        if isinstance(item, dict) and item.get("target") in purged:
            workspace.inbox.remove(PROPOSALS, name)


def _copies(workspace: Workspace, purged: Collection[MemoryId]) -> list[str]:
    """Return the short ids of the memories that `merge` or `share` joined to these.

    Each of those commands left a retirement whose reason names the other memory.
    """
    index = workspace.index
    purged_ids = {memory[:SHORT_ID] for memory in purged}
    found: set[str] = set()
    for memory, history in index.histories(index.ever_retired()).items():
        for version in history.versions:
            joined = re.fullmatch(rf"(?:{MERGED_INTO}|{SHARED_AS})(\w+)", version.record.reason or "")
            pair = {memory[:SHORT_ID], joined[1]} if joined else set()
            if pair & purged_ids:
                found |= pair
    return sorted(short_id for short_id in found - purged_ids if index.memories(short_id))
