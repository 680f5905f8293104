"""From a typed RANGE to the two checkouts that are compared."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmem.code.checkout import Checkout
from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.git import history
from gitmem.git.files import StoredFiles
from gitmem.operations.workspace import Workspace
from gitmem.state.resolver import MemoryResolver


class Side(NamedTuple):
    checkout: Checkout
    commit: str | None
    branch: str | None = None

    def resolver(self, workspace: Workspace, *, strict: bool = False) -> MemoryResolver:
        return MemoryResolver(
            self.checkout,
            self.commit,
            self.branch,
            workspace.tracker,
            workspace.index,
            workspace.progress,
            strict=strict,
        )


def committed(workspace: Workspace, revision: str) -> Side:
    repo = workspace.repo
    commit = repo.commit(revision)
    branch = repo.branch if revision in ("HEAD", "@") else revision.removeprefix("refs/heads/")
    return Side(workspace.checkout.at(commit), commit, branch if repo.tip(f"refs/heads/{branch}") else None)


def work_tree(workspace: Workspace) -> Side:
    return Side(workspace.checkout, workspace.repo.head, workspace.repo.branch)


def staged(workspace: Workspace) -> Side:
    checkout = workspace.checkout
    files = StoredFiles(workspace.repo, workspace.objects, None)
    return work_tree(workspace)._replace(checkout=Checkout(files, checkout.reader, checkout.cache))


def resolve(workspace: Workspace, typed: str | None, *, only_staged: bool = False) -> tuple[Side, Side]:
    """`A..B` runs from their merge base to B, and `A` to the work tree. By default A is the default branch."""
    if workspace.repo.head is None:
        raise NotFoundError("There is no commit to compare with", hint="Make the first commit")
    ends = re.split(r"\.\.\.?", typed or "", maxsplit=1)
    if len(ends) == 2 and only_staged:
        raise InvalidInputError("Staged changes have no end commit", hint=f"Give only the start: {ends[0] or 'HEAD'}")
    if len(ends) == 2:
        new = committed(workspace, ends[1] or "HEAD")
    else:
        new = staged(workspace) if only_staged else work_tree(workspace)
    if only_staged and not typed:
        return committed(workspace, "HEAD"), new
    assert new.commit
    base = _base(workspace, new.commit, _starts(workspace, (ends[0] or "HEAD") if typed else None))
    on_default = base == new.commit and new.branch == workspace.tracker.branches.default
    return Side(workspace.checkout.at(base), base, new.branch if on_default else None), new


def _starts(workspace: Workspace, revision: str | None) -> list[str]:
    repo, branches = workspace.repo, workspace.tracker.branches
    if revision is None:  # On the default branch itself, the change is what has not been pushed.
        return branches.trunks("refs/remotes/" if repo.branch == branches.default else "refs/")
    if repo.shallow and repo.find_commit(revision) is None:
        hint = "Fetch more of the history with: git fetch --deepen=1, or of a branch with: git fetch origin BRANCH"
        raise NotFoundError(f"{revision!r} is not in this shallow clone", hint=hint)
    return [repo.commit(revision)]


def _base(workspace: Workspace, end: str, starts: list[str]) -> str:
    repo = workspace.repo
    if base := history.merge_base(repo, end, starts):
        return base
    if starts:
        cause = "This clone is too shallow to find a merge base" if repo.shallow else "There is no merge base"
        workspace.warn(f"{cause}, so the two commits are compared as they are")
    elif repo.branch != workspace.tracker.branches.default:
        workspace.warn("The default branch is not in this clone, so there is no telling what this branch changed")
    return starts[0] if starts else end


def changed_paths(workspace: Workspace, old: Side, new: Side) -> list[str]:
    before, after = old.checkout.files, new.checkout.files
    return sorted(path for path in {*before.paths, *after.paths} if after.differs(before, path))
