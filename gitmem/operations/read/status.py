"""What needs attention in a clone, and whether sharing works."""

from __future__ import annotations

from collections.abc import Callable

from gitmem.model.vocabulary import STATES
from gitmem.operations import convert
from gitmem.operations.clone import init
from gitmem.operations.clone.remote import own_records
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import proposals
from gitmem.results.clone import Remote, Status
from gitmem.results.memory import Memory
from gitmem.state.resolved import ResolvedMemory, worst_first
from gitmem.sync import remotes


def status(workspace: Workspace) -> Status:
    memories = workspace.resolve(workspace.index.memories())
    memories = worst_first(sorted(memories, key=lambda memory: (memory.checks.paths, memory.id)))

    def those(test: Callable[[ResolvedMemory], object]) -> tuple[Memory, ...]:
        return tuple(convert.memory(memory) for memory in memories if test(memory))

    with_unsigned = {memory.id for memory in memories if memory.history.unanswered}
    return Status(
        counts={state: sum(memory.state == state for memory in memories) for state in STATES},
        stale=those(lambda memory: memory.state == "stale"),
        conflicts=those(lambda memory: memory.competing_versions or memory.contradictions),
        duplicates=those(lambda memory: memory.duplicates),
        orphans=those(lambda memory: memory.orphan and memory.state != "retired"),
        remotes=tuple(_remote(workspace, name) for name in remotes.sharing(workspace.repo)),
        hooks=init.expected_hooks(workspace),
        unsigned=len(with_unsigned.union(workspace.store.unsigned_purges())),
        unreadable=len(workspace.index.rejected()),
        unchecked=sum(memory.unchecked for memory in memories),
        upstreams=tuple(remotes.read_only(workspace.repo) if remotes.sharing(workspace.repo) else ()),
        proposals=len(proposals.waiting(workspace)),
    )


def _remote(workspace: Workspace, name: str) -> Remote:
    missing = workspace.index.missing_from(remotes.tracking_ref(workspace.repo, name))
    unpublished = {record.memory for record in own_records(workspace, missing) if record.memory}
    return Remote(name=name, url=init.publishing_url(workspace, name), unpublished=len(unpublished))
