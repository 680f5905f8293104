"""Which memories an agent's own edits have left stale, as against what it found stale, pulled or checked out."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import pairwise

from gitmem.git import reflogs
from gitmem.git.workfiles import WorkFiles, last_change
from gitmem.operations.review import commit_range
from gitmem.operations.review.edits import Edits
from gitmem.operations.review.staleness import memories_concerning, newly_stale
from gitmem.operations.workspace import Workspace
from gitmem.recall.path_lookup import PathLookup
from gitmem.state.resolved import ResolvedMemory, worst_first

_NANOSECONDS = 1_000_000_000  # In a second.
_MOST_COMMITS = 10
_OWN_COMMITS = ("commit:", "commit (amend):", "revert:")  # How their messages in the reflog begin.


def left_stale(workspace: Workspace, edits: Edits) -> list[ResolvedMemory]:
    """Return the memories that are stale now because of these edits, committed or not, worst first."""
    root, files = workspace.repo.root, workspace.checkout.files
    assert isinstance(files, WorkFiles)

    def is_own(path: str) -> bool:
        return path in edits.paths or (edits.anywhere and last_change(os.path.join(root, path)) >= edits.since)

    # While a merge waits for its commit, what it has brought in looks like uncommitted edits.
    is_merging = os.path.exists(os.path.join(workspace.repo.git_dir, "MERGE_HEAD"))
    found = [] if is_merging else by_uncommitted(workspace, sorted(filter(is_own, files.uncommitted)))
    for old, new in _own_commits(workspace, edits):
        changed = commit_range.changed_paths(old, new)
        found += newly_stale(workspace, old.resolver(workspace), new.resolver(workspace), list(filter(is_own, changed)))
    now = workspace.resolver().resolve(dict.fromkeys(memory.id for memory in found))
    return worst_first(memory for memory in now if memory.state == "stale")


def by_uncommitted(workspace: Workspace, paths: list[str]) -> list[ResolvedMemory]:
    """Return the memories that the uncommitted changes to these files have made stale."""
    if not paths:
        return []
    resolver = workspace.resolver()
    concerned = resolver.resolve(memories_concerning(PathLookup(resolver, workspace.index), paths))
    stale_now = [memory for memory in concerned if memory.state == "stale"]
    if workspace.repo.head is None:
        return stale_now
    at_head = commit_range.committed(workspace, "HEAD").resolver(workspace)
    found = {memory.id: memory for memory in newly_stale(workspace, at_head, resolver, paths)}
    # That misses code that has moved to these files since HEAD, and memories of code that HEAD never had.
    for then, now in zip(at_head.resolve([memory.id for memory in stale_now]), stale_now, strict=True):
        if then.state != "stale" or _never_reached_a_commit(now, workspace.repo.head):
            found.setdefault(now.id, now)
    return list(found.values())


def _never_reached_a_commit(memory: ResolvedMemory, head: str) -> bool:
    origin = memory.version.record.origin
    return origin.commit == head and bool(origin.uncommitted)


def _own_commits(workspace: Workspace, edits: Edits) -> Iterator[tuple[commit_range.Side, commit_range.Side]]:
    """Yield HEAD before and after each commit or revert that was made in this work tree since the turn began."""
    if not edits.since:
        return
    first_second = edits.since // _NANOSECONDS
    steps: list[tuple[str, str]] = []
    for before, after in pairwise(reflogs.read(workspace.repo, "HEAD")):
        if int(after.time) <= first_second + 1 and after.oid == edits.head:  # The reflog has only whole seconds.
            steps.clear()
        elif int(after.time) >= first_second and after.message.startswith(_OWN_COMMITS):
            steps.append((before.oid, after.oid))
    for old, new in steps[-_MOST_COMMITS:]:
        yield commit_range.committed(workspace, old), commit_range.committed(workspace, new)
