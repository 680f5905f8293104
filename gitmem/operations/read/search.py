"""`search` and `context`: finding the memories that bear on a task."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from gitmem.anchors import parse
from gitmem.errors import InvalidInputError
from gitmem.git import history
from gitmem.git.workfiles import WorkFiles
from gitmem.model.records import PROJECT, Anchor
from gitmem.operations.workspace import Workspace
from gitmem.recall.pack import Packed, Skip, pack
from gitmem.recall.rank import Ranking
from gitmem.state.resolved import ResolvedMemory

_MAX_CHANGED_FILES = 200
_MAX_FILES_WITH_CALLS_FOLLOWED = 20


def search(workspace: Workspace, query: str, paths: Sequence[str], limit: int) -> tuple[list[ResolvedMemory], Ranking]:
    """Return the best fresh and stale memories for a query, and the ranking that chose them."""
    check_limit(limit)
    ranked = ranking(workspace, query, focus_on(workspace, paths), wanted=limit)
    applying = (memory for memory in ranked.resolve(ranked.best_first()) if memory)
    best = islice(applying, min(limit, len(ranked.hits)))
    return [ranked.annotate(memory) for memory in best], ranked


def context(
    workspace: Workspace, task: str, paths: Sequence[str], budget: int | None, skip: Skip | None = None
) -> tuple[Packed, Ranking]:
    """Return what an agent should know, packed into a budget, and the ranking that chose it.

    With no task or path, the files changed on this branch are the focus. With none of those, the whole project is.
    `skip` tells which memories the reader has no use for.
    """
    tokens = token_budget(workspace, budget)
    if task.strip() or paths:
        focus = focus_on(workspace, paths)
    else:
        focus = [Anchor(path) for path in changed_on_branch(workspace)]
    focused = bool(task.strip() or focus)
    ranked = ranking(workspace, task, focus, pinned_or_global=focused)
    if not focused:
        ranked.include_all("is in the project, and no task or change narrows that")
    return pack(ranked, tokens, focused=focused, skip=skip), ranked


def ranking(
    workspace: Workspace,
    task: str,
    focus: Sequence[Anchor],
    *,
    pinned_or_global: bool = False,
    wanted: int = 0,
) -> Ranking:
    """Return the memories that bear on a task and on the code in focus, ranked.

    `pinned_or_global` adds the pinned and the project-wide ones. `wanted` asks for so many matches, however weak.
    """
    index = workspace.index
    behind_links = (parse.behind_link(workspace.checkout, one) for one in focus[:_MAX_FILES_WITH_CALLS_FOLLOWED])
    focus = list(dict.fromkeys([*focus, *behind_links]))
    ranked = Ranking(workspace.resolver(), index, task, focus, workspace.usage.opened(), mask=workspace.settings.mask)
    if focus and index.count():
        from gitmem.graph.callees import callees

        ranked.follow_calls(callees(workspace.checkout, focus[:_MAX_FILES_WITH_CALLS_FOLLOWED], index.evidence_paths))
    if task.strip() and workspace.settings.name("model"):
        from gitmem.operations.read.semantic import similar

        ranked.weigh_meaning(similar(workspace, task))
    if pinned_or_global:
        ranked.include(index.index_rows(pinned_or_global=True), "is project-wide")
    if any(anchor.lines for anchor in focus):
        ranked.weigh_lines()
    ranked.match(wanted)
    ranked.follow_relations()
    return ranked


def focus_on(workspace: Workspace, typed: Sequence[str]) -> list[Anchor]:
    """Return the files, folders, symbols and lines that were typed. The root narrows nothing, and is left out.

    A name may be of code that is yet to be written, so one that does not exist only earns a warning.
    """
    checkout = workspace.checkout
    focus = []
    for named in dict.fromkeys(parse.anchor(checkout, one) for one in typed):
        if named.symbol or named.lines or checkout.files.is_missing(named.path):
            named = parse.behind_link(checkout, named)
        if named.path == PROJECT:
            continue
        if checkout.files.is_missing(named.path):
            workspace.warn(f"There is no {named.path} in the work tree")
        outline = checkout.outline(named.path) if named.symbol else None
        symbols = parse.symbols_called(outline.symbols, named.symbol or "") if outline else []
        focus += [Anchor(named.path, symbol) for symbol in symbols] or [Anchor(named.path, lines=named.lines)]
    return focus


def changed_on_branch(workspace: Workspace) -> list[str]:
    """Return the files with uncommitted changes, then those that this branch has changed since the default one."""
    repo, files = workspace.repo, workspace.checkout.files
    assert isinstance(files, WorkFiles)
    if repo.head is None:
        return []
    changed = list(files.uncommitted)
    base = workspace.branches.base(repo.head)
    if base and base != repo.head:
        changed += history.changed_paths(repo, base, repo.head)
    return list(dict.fromkeys(changed))[:_MAX_CHANGED_FILES]


def token_budget(workspace: Workspace, asked: int | None) -> int:
    """Return the budget that was asked for, or else the configured one."""
    if asked is not None and asked < 1:
        raise InvalidInputError(f"The budget must be at least 1 token, not {asked}")
    return asked or workspace.settings.number("budget")


def check_limit(limit: int) -> None:
    if limit < 1:
        raise InvalidInputError(f"The limit must be at least 1, not {limit}")
