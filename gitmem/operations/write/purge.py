"""Erasing memories for good."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from gitmem.model.records import MemoryId
from gitmem.operations.clone import remote
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.copies import joined_to
from gitmem.operations.writer import writing
from gitmem.results.clone import Purged
from gitmem.store.inbox import PROPOSALS
from gitmem.util.text import SHORT_ID


def targets(workspace: Workspace, prefixes: Sequence[str]) -> list[MemoryId]:
    """Return all the memories that `purge` would erase, with the named ones first."""
    named = _identify_and_fetch(workspace, prefixes)
    return [*named, *joined_to(workspace.index, named).to_erase]


def purge(workspace: Workspace, prefixes: Sequence[str], why: str | None) -> Purged:
    """Erase memories with all their versions and copies, here and on every remote that can be reached."""
    named = _identify_and_fetch(workspace, prefixes)
    with workspace.store.writing():
        joined = joined_to(workspace.index, named)
        histories = workspace.index.histories([*named, *joined.to_erase])
        versions = [version for history in histories.values() for version in history.versions]
        shared_memories = [memory for memory, history in histories.items() if not history.versions[0].record.private]
        private_records = [version.id for version in versions if version.record.private]

        # What was named goes last, as a purge that is cut short after that cannot be run again.
        _drop_proposals(workspace, histories)
        if private_records and set(named) <= set(shared_memories):
            workspace.store.erase_private(private_records)
            private_records = []
        with writing(workspace) as writer:
            for memory in shared_memories:
                writer.tombstone(memory, why)
        if private_records:  # Nobody else has them, so they need no tombstone, which would tell of them.
            workspace.store.erase_private(private_records)

    for memory in joined.to_erase:
        workspace.warn(f"Also erased {memory[:SHORT_ID]}, which `merge` or `share` had joined to it")
    for short in (memory[:SHORT_ID] for memory in joined.spared):
        workspace.warn(f"Kept {short}, which was merged with it but has none of its words. Look: git mem show {short}")
    erased_meanwhile = [memory for memory in named if memory not in histories]  # The fetch brought a teammate's purge.
    for memory in erased_meanwhile:
        workspace.warn(f"Someone else had just purged {memory[:SHORT_ID]}")
    reached, unreached = remote.publish_erasures(workspace) if shared_memories or erased_meanwhile else ([], [])
    return Purged(
        ids=(*histories, *erased_meanwhile), records=len(versions), remotes=tuple(reached), waiting=tuple(unreached)
    )


def _identify_and_fetch(workspace: Workspace, prefixes: Sequence[str]) -> list[MemoryId]:
    """Return the memories with these ids, and fetch if any is shared: a teammate may have merged it into another."""
    named = list(dict.fromkeys(map(workspace.identify, prefixes)))
    known = workspace.index.histories([*named, *joined_to(workspace.index, named).to_erase])
    if not all(history.versions[0].record.private for history in known.values()):
        remote.fetch_if_reachable(workspace)
    return named


def _drop_proposals(workspace: Workspace, purged: Collection[MemoryId]) -> None:
    """Remove the proposed changes to these memories, which repeat their text."""
    for name, item in workspace.inbox.items(PROPOSALS).items():
        if isinstance(item, dict) and item.get("target") in purged:
            workspace.inbox.remove(PROPOSALS, name)
