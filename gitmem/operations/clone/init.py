"""Setting a clone up for sharing, undoing that, and reporting on it."""

from __future__ import annotations

from gitmem.errors import GitError, InvalidInputError
from gitmem.git import network
from gitmem.model.vocabulary import STATES
from gitmem.operations import convert as present
from gitmem.operations.clone import remote as share
from gitmem.operations.workspace import Workspace
from gitmem.results.clone import Hook, Remote, Setup, Status
from gitmem.store.layout import BRANCH, BRANCH_REF
from gitmem.sync import remotes, separate
from gitmem.sync.hookfiles import HookFiles

_NO_HOOKS = "gitmem.hooks"


def configure(
    workspace: Workspace, name: str | None, *, hooks: bool, branch: bool, apart: bool
) -> tuple[str | None, list[str]]:
    """The first half of `init`. It returns the remote and what changed, and may move the store."""
    repo = workspace.repo
    remote = remotes.choose(repo, name)
    if (apart or separate.in_use(repo)) and not name and not (separate.in_use(repo) and remotes.sharing(repo)):
        raise InvalidInputError("Memory that is kept apart needs its own remote", hint="Name it with: --remote NAME")
    changes = []
    theirs = _branches_of(workspace, remote) if remote else None
    # A second remote with no code on it can only be meant for memory alone.
    apart = (
        apart
        or separate.in_use(repo)
        or (name not in (None, "origin") and len(repo.remotes) > 1 and theirs in ([], [BRANCH_REF]))
    )
    with workspace.store.writing():
        if apart and not separate.in_use(repo):
            separate.move_out(repo)
            changes.append("Memory is now kept outside this repository's refs, so no push of the code can carry it")
        ref = BRANCH_REF if branch or BRANCH_REF in (theirs or ()) else remote and remotes.carrier(repo, remote)
        if remote and ref and remotes.opt_in(repo, remote, ref, separate=apart):
            how = (
                f"Chose the remote {remote} for memory"
                if apart
                else f"Added a fetch refspec for memory to the remote {remote}"
            )
            changes.append(how + (f", on its branch {BRANCH}" if ref == BRANCH_REF else ""))
        if hooks:
            changes += HookFiles(repo).install()
        if hooks == (repo.setting(_NO_HOOKS) == "false"):
            repo.configure(*(("--unset-all", _NO_HOOKS) if hooks else (_NO_HOOKS, "false")))
    return remote, changes


def _branches_of(workspace: Workspace, remote: str) -> list[str] | None:
    try:
        return network.remote_branches(workspace.repo, remote, workspace.settings.number("timeout"))
    except GitError:
        return None  # The fetch that follows says why.


def uninstall(workspace: Workspace) -> Setup:
    repo = workspace.repo
    with workspace.store.writing():
        # The marks on branches go too, so what they tell is written down first.
        branches = workspace.tracker.branches
        share.record_observations(
            workspace, None, [tip for tip in share.local_tips(workspace) if tip.branch in branches.marks]
        )
        branches.unmark_all()
        changes = HookFiles(repo).uninstall()
        changes += [f"Removed the fetch refspec for memory from the remote {name}" for name in remotes.opt_out(repo)]
        if _NO_HOOKS in repo.config:
            repo.configure("--unset-all", _NO_HOOKS)
    return Setup(changes=tuple(changes), remote=None, url=None, hooks=(), memories=len(workspace.index.memories()))


def first_fetch(workspace: Workspace, remote: str | None, changes: list[str]) -> Setup:
    """The second half of `init`."""
    if remote:
        share.fetch(workspace, remote, None)
    url = _url(workspace, remote) if remote else None
    count = len(workspace.index.memories())
    return Setup(changes=tuple(changes), remote=remote, url=url, hooks=_hooks(workspace), memories=count)


def _url(workspace: Workspace, remote: str) -> str | None:
    return next(map(network.without_credentials, remotes.opted_in_urls(workspace.repo, remote)), None)


def _hooks(workspace: Workspace) -> tuple[Hook, ...]:
    """None are reported where none were asked for."""
    repo = workspace.repo
    states = HookFiles(repo).states()
    wanted = repo.setting(_NO_HOOKS) != "false"
    return tuple(Hook(name=name, state=state, fix=fix) for name, state, fix in states if wanted or not fix)


def expected_hooks(workspace: Workspace) -> tuple[Hook, ...]:
    """None in a clone that never ran `init`."""
    hooks = _hooks(workspace)
    return hooks if remotes.sharing(workspace.repo) or any(hook.state == "installed" for hook in hooks) else ()


def status(workspace: Workspace) -> Status:
    repo, index = workspace.repo, workspace.index
    standings = sorted(workspace.resolve(index.memories()), key=lambda s: (s.checks.paths, s.id))
    shared = remotes.sharing(repo)
    lacking = {name: {held.memory for held in index.missing_from(remotes.tracking_ref(repo, name))} for name in shared}
    return Status(
        counts={state: sum(standing.state == state for standing in standings) for state in STATES},
        stale=tuple(present.memory(standing) for standing in standings if standing.state == "stale"),
        conflicts=tuple(
            present.memory(standing) for standing in standings if standing.competing_versions or standing.contradictions
        ),
        duplicates=tuple(present.memory(standing) for standing in standings if standing.duplicates),
        orphans=tuple(present.memory(s) for s in standings if s.orphan and s.state != "retired"),
        remotes=tuple(
            Remote(name=name, url=_url(workspace, name), unpublished=len(lacking[name] - {None})) for name in shared
        ),
        hooks=expected_hooks(workspace),
        unsigned=len({s.id for s in standings if s.history.unanswered} | workspace.store.unsigned_purges().keys()),
        unreadable=len(index.rejected()),
    )
