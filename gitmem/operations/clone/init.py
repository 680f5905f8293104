"""Setting a clone up for sharing, and undoing that."""

from __future__ import annotations

import contextlib
from typing import NamedTuple

from gitmem.errors import GitError, InvalidInputError
from gitmem.git import network
from gitmem.git.repo import Repo
from gitmem.operations.clone.remote import fetch, local_tips, record_observations
from gitmem.operations.workspace import Workspace
from gitmem.results.clone import Hook, Setup
from gitmem.store.layout import BRANCH, BRANCH_REF
from gitmem.sync import remotes, separate
from gitmem.sync.hookfiles import HookFiles

_HOOKS_KEY = "gitmem.hooks"  # It is "false" after `init --no-hooks`, and otherwise unset.
_MOST_CHECKED_AHEAD = 5_000  # Memories. Of more, a session meets only a few.


class Configured(NamedTuple):
    """The remote that carries memory, if there is one, and what was changed, in words."""

    remote: str | None
    changes: list[str]


def configure(workspace: Workspace, name: str | None, *, hooks: bool, branch: bool, apart: bool) -> Configured:
    """Do the first half of `init`. It may move the store, so `first_fetch` needs a workspace of its own."""
    repo = workspace.repo
    remote = remotes.choose(repo, name)
    already_apart = separate.in_use(repo)
    has_own_remote = name or (already_apart and remotes.sharing(repo))
    if (apart or already_apart) and not has_own_remote:
        raise InvalidInputError("Memory that is kept apart needs its own remote", hint="Name it with: --remote NAME")
    remote_branches = _branches_of(workspace, remote) if remote else None
    # A second remote with no code on it can only be meant for memory alone.
    is_second_remote = name not in (None, "origin") and len(repo.remotes) > 1
    apart = apart or already_apart or (is_second_remote and remote_branches in ([], [BRANCH_REF]))

    upstreams = [] if apart or not remote else [other for other in remotes.read_only(repo) if other != remote]
    upstream_branches = {upstream: _branches_of(workspace, upstream) or () for upstream in upstreams}

    changes = []
    with workspace.store.writing():
        if apart and not separate.in_use(repo):
            separate.move_out(repo)
            changes.append("Memory is now kept outside this repository's refs, so no push of the code can carry it")
        if remote:
            changes += _opt_in(repo, remote, on_branch=branch or BRANCH_REF in (remote_branches or ()), apart=apart)
        for upstream, branches in upstream_branches.items():
            ref = BRANCH_REF if BRANCH_REF in branches else remotes.remote_ref(repo, upstream)
            if remotes.follow(repo, upstream, ref):
                changes.append(f"Added a fetch refspec for memory to the remote {upstream}")
        if hooks:
            changes += HookFiles(repo).install()
        if hooks and not wants_hooks(repo):
            repo.configure("--unset-all", _HOOKS_KEY)
        elif not hooks and wants_hooks(repo):
            repo.configure(_HOOKS_KEY, "false")
    return Configured(remote, changes)


def _branches_of(workspace: Workspace, remote: str) -> list[str] | None:
    try:
        return network.remote_branches(workspace.repo, remote, workspace.settings.number("timeout"))
    except GitError:
        return None  # The fetch that follows says why.


def _opt_in(repo: Repo, remote: str, *, on_branch: bool, apart: bool) -> list[str]:
    """Have a remote carry memory, and return a sentence on that if anything changed."""
    ref = BRANCH_REF if on_branch else remotes.remote_ref(repo, remote)
    if not remotes.opt_in(repo, remote, ref, separate=apart):
        return []
    if apart:
        change = f"Chose the remote {remote} for memory"
    else:
        change = f"Added a fetch refspec for memory to the remote {remote}"
    if ref == BRANCH_REF:
        change += f", on its branch {BRANCH}"
    return [change]


def first_fetch(workspace: Workspace, configured: Configured) -> Setup:
    """Do the second half of `init`, and return where that leaves the clone."""
    remote = configured.remote
    upstreams = remotes.read_only(workspace.repo) if remote else []
    for name in (remote, *upstreams) if remote else ():
        fetch(workspace, name, None)
    if wants_hooks(workspace.repo):
        _work_ahead(workspace)
    return Setup(
        changes=tuple(configured.changes),
        remote=remote,
        url=publishing_url(workspace, remote) if remote else None,
        hooks=_hooks(workspace.repo),
        memories=len(workspace.index.memories()),
        upstreams=tuple(upstreams),
    )


def _work_ahead(workspace: Workspace) -> None:
    """Read the history that memory reaches into and check its evidence, so that the first hooks need not."""
    repo, index = workspace.repo, workspace.index
    with contextlib.suppress(GitError):  # The first read will say what is wrong.
        workspace.tracker.statuses(index.all_origins(), repo.head, repo.branch)
        if index.count_memories() <= _MOST_CHECKED_AHEAD:
            list(workspace.resolver().resolve(index.memories()))


def uninstall(workspace: Workspace) -> Setup:
    """Restore hooks and config as they were before `init`. Memory stays."""
    repo, branches = workspace.repo, workspace.branches
    with workspace.store.writing():
        # No push will write down what the branches hold any more.
        record_observations(workspace, None, local_tips(workspace))
        branches.drop_old_marks()
        changes = HookFiles(repo).uninstall()
        changes += [f"Removed the fetch refspec for memory from the remote {name}" for name in remotes.opt_out(repo)]
        if _HOOKS_KEY in repo.config:
            repo.configure("--unset-all", _HOOKS_KEY)
    return Setup(changes=tuple(changes), remote=None, url=None, hooks=(), memories=len(workspace.index.memories()))


def publishing_url(workspace: Workspace, remote: str) -> str | None:
    """Return the URL to which a remote's memory is published, fit to show. None if none of its URLs is opted in."""
    urls = remotes.opted_in_urls(workspace.repo, remote)
    return network.without_credentials(urls[0]) if urls else None


def expected_hooks(workspace: Workspace) -> tuple[Hook, ...]:
    """Return the state of each hook that this clone should have. One that never ran `init` should have none."""
    hooks = _hooks(workspace.repo)
    has_run_init = remotes.sharing(workspace.repo) or any(hook.state == "installed" for hook in hooks)
    return hooks if has_run_init else ()


def is_done(repo: Repo) -> bool:
    """Return whether `init` has been run, and no first remote has been added since."""
    if repo.remotes:
        return bool(remotes.sharing(repo))
    return not wants_hooks(repo) or any(hook.state == "installed" for hook in _hooks(repo))


def wants_hooks(repo: Repo) -> bool:
    """Return False if the last `init` was told to install no hooks."""
    return repo.setting(_HOOKS_KEY) != "false"


def _hooks(repo: Repo) -> tuple[Hook, ...]:
    """Return the state of each hook. After `init --no-hooks`, those that are absent are not mentioned."""
    hooks = (Hook(name=name, state=state, fix=fix) for name, state, fix in HookFiles(repo).states())
    return tuple(hook for hook in hooks if wants_hooks(repo) or not hook.fix)
