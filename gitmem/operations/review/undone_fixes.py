"""The remembered fixes whose code is back to what it was before. `check` and the hooks both ask this here."""

from __future__ import annotations

from collections.abc import Iterable

from gitmem.anchors import fixes
from gitmem.operations.review import commit_range
from gitmem.operations.workspace import Workspace
from gitmem.state.resolved import ResolvedMemory
from gitmem.state.resolver import MemoryResolver


def among(resolver: MemoryResolver, memories: Iterable[ResolvedMemory]) -> list[ResolvedMemory]:
    """Return those of the memories that are fixes, and are undone in a resolver's checkout."""
    stale_fixes = (memory for memory in memories if memory.state == "stale" and memory.content.kind == "fix")
    return [
        memory
        for memory in stale_fixes
        if any(fixes.is_undone(resolver.verifier, anchor, verdict) for anchor, verdict in memory.checks.verdicts)
    ]


def by_uncommitted(
    workspace: Workspace, resolver: MemoryResolver, memories: Iterable[ResolvedMemory]
) -> list[ResolvedMemory]:
    """Return the fixes that are undone in the work tree, without those that a commit had undone already."""
    undone = among(resolver, memories)
    if not undone or workspace.repo.head is None:
        return undone
    at_head = commit_range.committed(workspace, "HEAD").resolver(workspace)
    # A fix that was never committed is missing at HEAD too.
    committed = [
        fix.id for fix in undone if fix.version.record.origin.commit != at_head.head or fix.content.fix_commits
    ]
    earlier = {fix.id for fix in among(at_head, at_head.resolve(committed))}
    return [fix for fix in undone if fix.id not in earlier]
