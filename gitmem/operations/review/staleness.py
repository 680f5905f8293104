"""Which memories a change has made stale. `diff`, `check` and the hooks after a merge all ask this here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitmem.model.records import MemoryId
from gitmem.operations.workspace import Workspace
from gitmem.recall.path_lookup import PathLookup
from gitmem.state.resolved import ResolvedMemory, worst_first
from gitmem.state.resolver import MemoryResolver


def newly_stale(
    workspace: Workspace, before: MemoryResolver, after: MemoryResolver, changed: Sequence[str]
) -> list[ResolvedMemory]:
    """Return the memories that were true before a change, or were recorded on its way, and are not true after it."""
    suspects = memories_concerning(PathLookup(before, workspace.index), changed)
    doubtful = [memory for memory in after.resolve(suspects) if memory.state in ("stale", "elsewhere")]
    found = []
    for then, now in zip(before.resolve([memory.id for memory in doubtful]), doubtful, strict=True):
        if now.state == "stale" and then.state != "stale":
            found.append(now)
        elif now.state == "elsewhere" and then.state == "fresh":
            # It landed after this branch began, so it applies here only while it holds. Once merged, it is stale.
            checks = after.check(then.version)
            if not checks.holds:
                found.append(then._replace(state="stale", checks=checks))
    return worst_first(found)


def memories_concerning(lookup: PathLookup, paths: Iterable[str]) -> list[MemoryId]:
    """Return the memories that any version ties to any of these files, sorted."""
    return sorted({location.index_row.memory for path in paths for location in lookup.concerning(path)})
