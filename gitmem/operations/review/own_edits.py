"""Which memories an agent's own edits have left stale, as against what it found stale, pulled or checked out."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from gitmem.git import reflogs
from gitmem.git.workfiles import WorkFiles, last_change
from gitmem.operations.review import commit_range
from gitmem.operations.review.staleness import memories_concerning, newly_stale
from gitmem.operations.workspace import Workspace
from gitmem.recall.path_lookup import PathLookup
from gitmem.state.resolved import ResolvedMemory, worst_first

_NANOSECONDS = 1_000_000_000  # In a second.
_MOST_COMMITS = 10


class Edits(NamedTuple):
    """What is known of an agent's edits in one work tree."""

    since: int = 0  # When its turn began, in nanoseconds. It is 0 if no hook saw that.
    head: str | None = None  # Where HEAD was then.
    paths: Collection[str] = ()  # The files that its editing tools named.
    anywhere: bool = False  # It also ran something that may have changed any file.


def left_stale(workspace: Workspace, edits: Edits) -> list[ResolvedMemory]:
    """Return the memories that are stale now because of these edits, committed or not, worst first."""
    root, files = workspace.repo.root, workspace.checkout.files
    assert isinstance(files, WorkFiles)

    def is_own(path: str) -> bool:
        return path in edits.paths or (edits.anywhere and last_change(os.path.join(root, path)) >= edits.since)

    found = list(by_uncommitted(workspace, sorted(filter(is_own, files.uncommitted))))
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
    if workspace.repo.head is None:
        concerned = resolver.resolve(memories_concerning(PathLookup(resolver, workspace.index), paths))
        return [memory for memory in concerned if memory.state == "stale"]
    head = commit_range.committed(workspace, "HEAD").resolver(workspace)
    stale = newly_stale(workspace, head, resolver, paths)
    # One that was recorded for uncommitted code is stale at HEAD as well, and still was true until now.
    concerned = resolver.resolve(memories_concerning(PathLookup(resolver, workspace.index), paths))
    return stale + [memory for memory in concerned if _never_reached_a_commit(memory, workspace.repo.head)]


def _never_reached_a_commit(memory: ResolvedMemory, head: str) -> bool:
    origin = memory.version.record.origin
    return memory.state == "stale" and origin.commit == head and bool(origin.uncommitted)


def _own_commits(workspace: Workspace, edits: Edits) -> Iterator[tuple[commit_range.Side, commit_range.Side]]:
    """Yield HEAD before and after each `git commit` that was run in this work tree since the turn began."""
    if not (edits.since and edits.anywhere):
        return
    first_second = edits.since // _NANOSECONDS
    steps: list[tuple[str, str]] = []
    for before, after in pairwise(reflogs.read(workspace.repo, "HEAD")):
        if int(after.time) <= first_second + 1 and after.oid == edits.head:  # The reflog has only whole seconds.
            steps.clear()
        elif int(after.time) >= first_second and after.message.startswith(("commit:", "commit (amend):")):
            steps.append((before.oid, after.oid))
    for old, new in steps[-_MOST_COMMITS:]:
        yield commit_range.committed(workspace, old), commit_range.committed(workspace, new)
