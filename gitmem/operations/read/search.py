"""Finding the memories that bear on a task. Nothing here writes a record."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from gitmem.anchors import parse as targets
from gitmem.errors import InvalidInputError
from gitmem.git import history
from gitmem.git.workfiles import WorkFiles
from gitmem.graph.callees import callees
from gitmem.model.records import PROJECT, Anchor
from gitmem.operations.workspace import Workspace
from gitmem.recall.pack import Packed, pack
from gitmem.recall.rank import Ranking
from gitmem.state.resolver import ResolvedMemory

_MAX_CHANGED = 200
_MAX_CALLERS = 20  # Files whose calls are followed.


def focus_on(workspace: Workspace, typed: Sequence[str]) -> list[Anchor]:
    """A path may name a file that is yet to be written, so one that does not exist only earns a warning."""
    checkout = workspace.checkout
    found = []
    for anchor in dict.fromkeys(targets.parse(checkout, one) for one in typed):
        if anchor.path != PROJECT:
            if checkout.files.is_missing(anchor.path):
                workspace.warn(f"There is no {anchor.path} in the work tree")
            outline = checkout.outline(anchor.path) if anchor.symbol else None
            names = targets.symbols_called(outline.symbols, anchor.symbol or "") if outline else []
            found += [Anchor(anchor.path, name) for name in names] or [Anchor(anchor.path)]
    return found


def ranking(
    workspace: Workspace,
    task: str,
    focus: Sequence[Anchor],
    *,
    by_meaning: bool = True,
    pinned_or_global: bool = False,
    wanted: int = 0,
) -> Ranking:
    """With `standing`, it includes the project-wide and the pinned memories."""
    found = Ranking(workspace.resolver(), workspace.index, task, focus, workspace.usage.opened())
    if focus and workspace.index.count():
        found.follow_calls(callees(workspace.checkout, focus[:_MAX_CALLERS]))
    if by_meaning and task.strip() and workspace.settings.name("model"):
        from gitmem.operations.read.semantic import similar

        found.weigh_meaning(similar(workspace, task))
    if pinned_or_global:
        found.include(workspace.index.cards(pinned_or_global=True), "is project-wide")
    found.match(wanted)
    found.follow_relations()
    return found


def search(workspace: Workspace, query: str, paths: Sequence[str], limit: int) -> tuple[list[ResolvedMemory], Ranking]:
    if limit < 1:
        raise InvalidInputError(f"The limit must be at least 1, not {limit}")
    found = ranking(workspace, query, focus_on(workspace, paths), wanted=limit)
    best = map(found.annotate, filter(None, found.resolve(found.best_first())))
    return list(islice(best, min(limit, len(found.hits)))), found


def context(workspace: Workspace, task: str, paths: Sequence[str], budget: int | None) -> tuple[Packed, Ranking]:
    if budget is not None and budget < 1:
        raise InvalidInputError(f"The budget must be at least 1 token, not {budget}")
    asked = bool(task.strip() or paths)
    focus = focus_on(workspace, paths) if asked else list(map(Anchor, changed_on_branch(workspace)))
    focused = bool(task.strip() or focus)
    found = ranking(workspace, task, focus, pinned_or_global=focused)
    if not focused:
        found.include_all("is in the project, and no task or change narrows that")
    return pack(found, budget or workspace.settings.number("budget"), focused=focused), found


def changed_on_branch(workspace: Workspace, *, untracked: bool = True) -> list[str]:
    """Uncommitted changes, then what this branch has changed since it left the default one."""
    repo, checkout, branches = workspace.repo, workspace.checkout, workspace.tracker.branches
    assert isinstance(checkout.files, WorkFiles)
    if repo.head is None:
        return []
    changed = list(checkout.files.uncommitted) if untracked else checkout.files.edited()
    if (base := branches.base(repo.head)) and base != repo.head:
        changed += history.changed_paths(repo, base, repo.head)
    return list(dict.fromkeys(changed))[:_MAX_CHANGED]
