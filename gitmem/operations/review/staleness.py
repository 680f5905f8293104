"""Which memories a change has made stale. `diff`, `check` and the hooks after a merge all ask this here."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import filterfalse

from gitmem.cache.lookup import LocationRow
from gitmem.code.checkout import Checkout
from gitmem.code.prose import is_code_or_settings
from gitmem.model.records import MemoryId
from gitmem.operations.workspace import Workspace
from gitmem.recall.path_lookup import PathLookup
from gitmem.state.resolved import AnchorChecks, ResolvedMemory, worst_first
from gitmem.state.resolver import MemoryResolver


def newly_stale(
    workspace: Workspace, before: MemoryResolver, after: MemoryResolver, changed: Sequence[str]
) -> list[ResolvedMemory]:
    """Return the memories that were true before a change, or were recorded on its way, and are not true after it."""
    return _stale_among(workspace, before, after, changed, _locations_in(workspace, before, after, changed))


def _locations_in(
    workspace: Workspace, before: MemoryResolver, after: MemoryResolver, changed: Sequence[str]
) -> list[LocationRow]:
    if workspace.index.has_symbols():
        for side in (before, after):
            side.checkout.parse_together(changed)
    lookup = PathLookup(before, workspace.index)
    return [location for path in changed for location in lookup.concerning(path)]


def _stale_among(
    workspace: Workspace,
    before: MemoryResolver,
    after: MemoryResolver,
    changed: Sequence[str],
    locations: Iterable[LocationRow],
) -> list[ResolvedMemory]:
    """Return the newly stale memories at some locations, and among those that a change may concern wherever it is."""
    tied = (location.index_row.memory for location in locations)
    citing = _memories_citing(workspace, before.checkout, after.checkout, changed)
    suspects = sorted({*tied, *citing, *memories_reverted(workspace, before.head, after.head)})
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


def broken_by_update(
    workspace: Workspace, before: MemoryResolver, after: MemoryResolver, changed: Sequence[str]
) -> list[ResolvedMemory]:
    """Return the memories whose code was right until a merge or a rebase changed it.

    Left out are those that arrived stale, and those that only an uncommitted edit has made stale.
    """

    def is_untouched(location: LocationRow) -> bool:
        if not location.symbol:
            return False
        old, new = (side.checkout.symbol(location.path, location.symbol) for side in (before, after))
        return bool(old and new and old.fingerprint == new.fingerprint)

    touched = filterfalse(is_untouched, _locations_in(workspace, before, after, changed))
    found = []
    for memory in after.resolve([memory.id for memory in _stale_among(workspace, before, after, changed, touched)]):
        held = any(before.check(version).holds for version in memory.history.confirmed(memory.version))
        if memory.state == "stale" and held and _failure_lies_in(memory.checks, changed):
            found.append(memory)
    return found


def _failure_lies_in(checks: AnchorChecks, changed: Collection[str]) -> bool:
    failing = [(anchor, verdict.now or anchor) for anchor, verdict in checks.verdicts if not verdict.holds]
    return (
        bool(checks.undone)
        or not failing
        or any(anchor.path in changed or now.path in changed for anchor, now in failing)
    )


def memories_reverted(workspace: Workspace, old_head: str | None, new_head: str | None) -> list[MemoryId]:
    """Return the memories with a version whose work a commit between two heads may have reverted."""
    if not (old_head and new_head and workspace.branches.ancestry.may_revert(old_head, new_head)):
        return []
    from gitmem.branches import undoing

    finder, index = workspace.tracker.finder, workspace.index
    works = finder.recorded(index.all_origins())
    finder.complete({key: work for key, work in works.items() if not work.all_signatures})
    return index.made_during(undoing.reverted(finder, works, new_head))


def _memories_citing(workspace: Workspace, before: Checkout, after: Checkout, changed: Sequence[str]) -> list[MemoryId]:
    """Return the memories that cite a word of a line that the change removed, or a part of a path that it removed."""
    citations = workspace.index.citations()
    names = set()
    words = {b""}  # A value with no word in it may have been anywhere.
    for path in changed if citations else ():
        old, new = before.files.read(path), None if after.is_ignored(path) else after.files.read(path)
        if new is None:
            names.update(os.fsencode(path).split(b"/"))
        if old and old.data and is_code_or_settings(path):
            kept = (new.data or b"") if new else b""
            removed = set(old.data.split(b"\n")).difference(kept.split(b"\n"))
            words.update(re.findall(rb"\w+", b"\n".join(removed)))
    return [memory for cited, is_path, memory in citations if cited in (names if is_path else words)]


def memories_concerning(lookup: PathLookup, paths: Iterable[str]) -> list[MemoryId]:
    """Return the memories that any version ties to any of these files, sorted."""
    return sorted({location.index_row.memory for path in paths for location in lookup.concerning(path)})
