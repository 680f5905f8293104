"""The work trees that one event of a session concerns.

An agent's `cwd` need not be in the work tree of the file that it reads. That may be a worktree of the same
repository, a submodule, or one of several repositories below the folder in which the agent was started.
"""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import NamedTuple

from gitmem.agents.events import HookEvent
from gitmem.git import worktrees
from gitmem.git.worktrees import WorkTree

_MOST_VISITED = 4


class Visit(NamedTuple):
    """One work tree, and the event as it concerns that."""

    folder: str | None  # Where to open the repository. None leaves that to git, which then also heeds GIT_DIR.
    tree: WorkTree | None
    event: HookEvent
    is_at_cwd: bool = True
    is_where_it_works: bool = True  # The agent's next relative path is likely to be in this one.


def visits(event: HookEvent) -> list[Visit]:
    """Return the work trees to answer from. Beyond that of `cwd`, only repositories that use gitmem count."""
    cwd = event.cwd if event.cwd and os.path.isdir(event.cwd) else None
    start = os.path.abspath(cwd or os.curdir)
    own = worktrees.around(start)
    if "GIT_DIR" in os.environ and own is None:
        return [Visit(cwd, None, event)]
    if event.moment not in ("before-tool", "after-tool"):
        return _around_the_session(event, cwd, start, own)

    is_before_command = event.moment == "before-tool" and bool(event.command)
    words_in: dict[WorkTree, set[str]] = {own: set()} if own and event.output.strip() else {}
    for word in dict.fromkeys([*event.paths, *event.found]):
        path = os.path.join(start, word)
        is_there = "\0" not in path and (
            os.path.isfile(path) or ((event.may_edit or is_before_command) and os.path.isdir(path))
        )
        # A word of a command that names no file stays at home.
        for tree in _with_superproject(worktrees.around(path) if is_there else own):
            words_in.setdefault(tree, set()).add(word)
    if own and not words_in:
        words_in[own] = set()

    found = []
    for tree, words in words_in.items():
        if tree == own:
            found.append(Visit(cwd, own, _narrowed(event, words, "")))
        elif tree.uses_gitmem:
            there = _narrowed(event, words, start)
            works_there = own is None or tree.common_dir == own.common_dir
            found.append(Visit(tree.root, tree, there, is_at_cwd=False, is_where_it_works=works_there))
    return found[:_MOST_VISITED]


def _narrowed(event: HookEvent, words: Collection[str], folder: str) -> HookEvent:
    """Return an event with only some of its paths, each put below a folder."""
    return event._replace(
        paths=[os.path.join(folder, word) for word in event.paths if word in words],
        parts=[(os.path.join(folder, word), lines) for word, lines in event.parts if word in words],
        found=[os.path.join(folder, word) for word in event.found if word in words],
    )


def _with_superproject(tree: WorkTree | None) -> list[WorkTree]:
    outer = worktrees.superproject(tree) if tree else None
    return [one for one in (tree, outer) if one]


def _around_the_session(event: HookEvent, cwd: str | None, start: str, own: WorkTree | None) -> list[Visit]:
    if own is None:
        by_repository = {tree.common_dir: tree for tree in reversed(worktrees.below(start)) if tree.uses_gitmem}
        trees = sorted(by_repository.values())
        few = trees if len(trees) <= _MOST_VISITED else []  # Of more, each is met when one of its files is.
        return [Visit(tree.root, tree, event, is_at_cwd=False, is_where_it_works=False) for tree in few]
    found = [Visit(cwd, own, event)]
    outer = worktrees.superproject(own)
    if outer and outer.uses_gitmem and event.moment != "end":
        found.append(Visit(outer.root, outer, event._replace(cwd=start), is_at_cwd=False, is_where_it_works=False))
    return found
