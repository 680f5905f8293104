"""What happens when git pushes, merges or rebases. No verdict depends on any of it having run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.branches.branches import LOCAL
from gitmem.branches.observations import Tip
from gitmem.errors import GitmemError
from gitmem.git import history, network
from gitmem.git.repo import Repo
from gitmem.operations.clone import remote
from gitmem.operations.clone.remote import Destination
from gitmem.operations.review.commit_range import Side
from gitmem.operations.review.staleness import broken_by_update
from gitmem.operations.workspace import Workspace
from gitmem.state.resolved import ResolvedMemory
from gitmem.store.layout import BRANCH_REF, LOCAL_REF
from gitmem.sync import push_flags, remotes, separate
from gitmem.util.text import plural


def has_work(repo: Repo, hook: str, args: Sequence[str]) -> bool:
    """Return whether a hook has anything to do.

    Hook managers call us on every commit, and a shared hooks folder does so in every repository.
    """
    if hook == "post-rewrite" and "rebase" not in args:
        return False
    if hook == "post-commit" and repo.find_commit("HEAD^2") is None:  # Only a merge that had conflicts counts.
        return False
    return bool(remotes.sharing(repo) or repo.tip(LOCAL_REF))


# Before a push

_FOR_REVIEW = ("refs/for/", "refs/drafts/", "refs/publish/")  # Gerrit and others make a change of what is pushed there.


class _RefUpdate(NamedTuple):
    """One line of what git gives a pre-push hook."""

    local_ref: str
    local_commit: str  # All zeros when the remote's ref is being deleted.
    remote_ref: str
    remote_commit: str


def pre_push(workspace: Workspace, name: str, url: str, stdin: str) -> None:
    """Publish the memory of the branches that are being pushed to the remote of this name and URL."""
    repo = workspace.repo
    flags = push_flags.flags_of_calling_push()
    if flags.dry_run:
        return
    rows = (line.rsplit(" ", 3) for line in stdin.split("\n"))
    updates = [_RefUpdate(*row) for row in rows if len(row) == len(_RefUpdate._fields)]
    if separate.in_use(repo):  # Wherever the code goes, its memory goes to the one remote.
        destination = next(iter(remote.destinations(workspace)), None)
    else:
        destination = _destination(workspace, name, url, updates, mirror=flags.mirror)
    if destination is None:
        return

    code_remote = name if name in repo.remotes else destination.remote
    try:
        sent = remote.publish_for_push(workspace, destination, code_remote, _pushed_tips(workspace, updates))
    except GitmemError as error:
        problem = f"Memory was not published to {destination.remote}: {error.message}"
        workspace.warn(f"{problem}. {remote.next_step(error)}")
        return
    if sent:
        workspace.warn(f"Published {plural(sent, 'memory')} to {destination.remote}")


def _destination(
    workspace: Workspace, name: str, url: str, updates: Sequence[_RefUpdate], *, mirror: bool
) -> Destination | None:
    """Return where to publish, if this push goes to a URL that was opted in."""
    repo = workspace.repo
    pushed_refs = [update.remote_ref for update in updates]
    if mirror or repo.enabled(f"remote.{name}.mirror"):
        if repo.tip(LOCAL_REF) or LOCAL_REF in pushed_refs:
            workspace.warn("A mirror push replaces the remote's memory with this clone's, unpublished records included")
        return None
    if any(ref.startswith("refs/memory/") or ref == BRANCH_REF for ref in pushed_refs):
        return None  # The user is pushing memory by hand.

    sharing = remotes.sharing(repo)
    if not remotes.is_opted_in(repo, url):
        if name in sharing and not remotes.opted_in_urls(repo, name):
            workspace.warn(f"Memory was not published, as the URL of {name} has changed. {remotes.init_command(name)}")
        return None
    if name in sharing:
        return Destination(name, url)
    # `git push URL` gives the URL as the name too.
    return next((Destination(other, url) for other in sharing if url in network.push_urls(repo, other)), None)


def _pushed_tips(workspace: Workspace, updates: Sequence[_RefUpdate]) -> list[Tip]:
    tips = []
    for update in updates:
        if not history.unless_zeros(update.local_commit):
            continue
        branch = _local_branch(workspace.repo, update.local_ref)
        if update.remote_ref.startswith(LOCAL):
            tips.append(Tip(update.local_commit, branch, update.remote_ref.removeprefix(LOCAL)))
        elif update.remote_ref.startswith(_FOR_REVIEW):
            # It is not on its target yet, so it must not go by that name. What follows `%` names reviewers and such.
            is_topic = branch != workspace.branches.default
            name = branch if branch and is_topic else update.remote_ref.partition("%")[0]
            tips.append(Tip(update.local_commit, branch, name))
    return tips


def _local_branch(repo: Repo, ref: str) -> str | None:
    if ref == "HEAD":
        return repo.branch
    return ref.removeprefix(LOCAL) if ref.startswith(LOCAL) else None


# After a merge or a rebase


def after_update(workspace: Workspace, hook: str, args: Sequence[str], stdin: str) -> list[ResolvedMemory]:
    """Fetch what a pull left out, and return the memories that the merge or the rebase made stale."""
    repo = workspace.repo
    _fetch_after_pull(workspace)
    old_head = _old_head(repo, hook, stdin)
    if hook != "post-rewrite":
        _observe_merged_branches(workspace, old_head, squashed="1" in args)  # Git passes a 1 after `--squash`.
    if old_head is None or repo.head is None or not workspace.settings.enabled("report"):
        return []
    # After `git merge --squash`, HEAD has not moved, and the changes are in the work tree.
    changed = history.changed_paths(repo, old_head, None if old_head == repo.head else repo.head)
    before = Side(workspace.checkout.at(old_head), old_head, repo.branch)
    return broken_by_update(workspace, before.resolver(workspace), workspace.resolver(), changed)


def _old_head(repo: Repo, hook: str, stdin: str) -> str | None:
    """Return the commit at which HEAD was before the merge or the rebase."""
    if hook == "post-commit":
        return repo.find_commit("HEAD^")
    rewritten = [line.split(" ")[0] for line in stdin.split("\n") if line]  # post-rewrite reads "OLD NEW" lines.
    return repo.find_commit(rewritten[-1] if rewritten else "ORIG_HEAD")


def _observe_merged_branches(workspace: Workspace, old_head: str | None, *, squashed: bool) -> None:
    """A branch is usually deleted right after it is merged, and what it carried should not be lost with it."""
    repo, branches = workspace.repo, workspace.branches
    merged = {branch.tip for branch in branches.under(LOCAL) if branch.name != repo.branch}
    if not squashed:  # A squash leaves no ancestry to go by.
        merged = branches.ancestry.contained(merged, repo.head) - branches.ancestry.contained(merged, old_head)
    tips = [tip for tip in remote.local_tips(workspace) if tip.commit in merged] if merged else []
    if tips:
        remote.record_observations(workspace, None, tips)


def _fetch_after_pull(workspace: Workspace) -> None:
    """`git pull origin main` skips our refspec. FETCH_HEAD tells whether the last fetch was of that kind."""
    repo, cache = workspace.repo, workspace.store.cache
    try:
        with open(os.path.join(repo.git_dir, "FETCH_HEAD"), "rb") as file:
            fetched = file.read()
            fetched_at = str(os.fstat(file.fileno()).st_mtime_ns)
    except OSError:
        return
    has_memory = f"'{LOCAL_REF}'".encode() in fetched and not remotes.left_behind(repo)
    if has_memory or cache.get("fetched", fetched_at):
        return
    cache.put("fetched", True, fetched_at)
    for name in remotes.reading(repo):
        remote.fetch(workspace, name, workspace.settings.number("timeout"))
