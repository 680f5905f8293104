"""Tying a fix to the change that it guards."""

from __future__ import annotations

from gitmem.anchors import fixes
from gitmem.model.records import Anchor, Content
from gitmem.operations.workspace import Workspace


def guarded(workspace: Workspace, content: Content, earlier: tuple[Anchor, ...], commit: str | None) -> Content:
    """Return a fix whose evidence knows what came before it. `earlier` is the evidence of its previous version."""
    repo, branches = workspace.repo, workspace.branches
    fork = None
    if repo.head and repo.branch != branches.default:
        fork = branches.fork_point(repo.branch, repo.head, branches.base(repo.head))
    on = [
        anchor
        if anchor.before or not anchor.blob
        else anchor._replace(before=fixes.before(workspace.checkout, anchor, fork))
        for anchor in content.on
    ]
    return content._replace(on=tuple(on))
