"""From a typed range of commits to the two checkouts that are compared."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmem.branches.branches import LOCAL, REMOTE
from gitmem.code.checkout import Checkout
from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.git import history
from gitmem.git.files import StoredFiles
from gitmem.git.workfiles import WorkFiles
from gitmem.operations.workspace import Workspace
from gitmem.state.resolver import MemoryResolver


class Side(NamedTuple):
    """One end of a comparison: some files, the commit that they stand on, and the local branch that is at it."""

    checkout: Checkout
    commit: str | None
    branch: str | None = None

    def resolver(self, workspace: Workspace, *, strict: bool = False) -> MemoryResolver:
        tracker, index, progress = workspace.tracker, workspace.index, workspace.progress
        return MemoryResolver(self.checkout, self.commit, self.branch, tracker, index, progress, strict=strict)


def committed(workspace: Workspace, revision: str) -> Side:
    """Return the side that is a commit. It is on a branch if the revision names one."""
    repo = workspace.repo
    commit = repo.commit(revision)
    name = repo.branch if revision in ("HEAD", "@") else revision.removeprefix(LOCAL)
    branch = name if repo.tip(f"{LOCAL}{name}") else None
    return Side(workspace.checkout.at(commit), commit, branch)


def work_tree(workspace: Workspace) -> Side:
    return Side(workspace.checkout, workspace.repo.head, workspace.repo.branch)


def staged(workspace: Workspace) -> Side:
    """Return the side that is the index."""
    files = StoredFiles(workspace.repo, workspace.objects, None)
    checkout = Checkout(files, workspace.checkout.reader, workspace.checkout.cache)
    return work_tree(workspace)._replace(checkout=checkout)


def sides(workspace: Workspace, typed: str | None, *, only_staged: bool = False) -> tuple[Side, Side]:
    """Return the old and the new side of a range.

    `main..fix` runs from their merge base to `fix`. `main` alone runs from its merge base with HEAD to the work tree,
    or with `only_staged` to the index. With no range, the start is the default branch, or with `only_staged` HEAD.
    """
    if workspace.repo.head is None:
        raise NotFoundError("There is no commit to compare with", hint="Make the first commit")
    start, *end = re.split(r"\.\.\.?", typed or "", maxsplit=1)
    if end and only_staged:
        raise InvalidInputError("Staged changes have no end commit", hint=f"Give only the start: {start or 'HEAD'}")
    if only_staged and not typed:
        return committed(workspace, "HEAD"), staged(workspace)

    if end:
        new = committed(workspace, end[0] or "HEAD")
    elif only_staged:
        new = staged(workspace)
    else:
        new = work_tree(workspace)
    assert new.commit
    starts = [_named_start(workspace, start or "HEAD")] if typed else _default_starts(workspace)
    base = _merge_base(workspace, new.commit, starts)
    both_on_default = base == new.commit and new.branch == workspace.branches.default
    return Side(workspace.checkout.at(base), base, new.branch if both_on_default else None), new


def _default_starts(workspace: Workspace) -> list[str]:
    branches = workspace.branches
    if workspace.repo.branch == branches.default:  # There, the change is what has not been pushed.
        return branches.default_tips(REMOTE)
    return branches.default_tips()


def _named_start(workspace: Workspace, revision: str) -> str:
    repo = workspace.repo
    if repo.shallow and repo.find_commit(revision) is None:
        hint = "Fetch more of the history with: git fetch --deepen=1, or of a branch with: git fetch origin BRANCH"
        raise NotFoundError(f"{revision!r} is not in this shallow clone", hint=hint)
    return repo.commit(revision)


def _merge_base(workspace: Workspace, end: str, starts: list[str]) -> str:
    """Return the merge base. If there is none, warn, and return the next best commit to compare with."""
    repo = workspace.repo
    base = history.merge_base(repo, end, starts)
    if base:
        return base
    if starts:
        cause = "This clone is too shallow to find a merge base" if repo.shallow else "There is no merge base"
        workspace.warn(f"{cause}, so the two commits are compared as they are")
        return starts[0]
    if repo.branch != workspace.branches.default:
        workspace.warn("The default branch is not in this clone, so there is no telling what this branch changed")
    return end


def changed_paths(old: Side, new: Side) -> list[str]:
    """Return the files that differ between two sides, sorted."""
    before, after = old.checkout.files, new.checkout.files
    if isinstance(after, WorkFiles):
        after.hash_edited_together()
    return sorted(path for path in {*before.paths, *after.paths} if after.differs(before, path))
