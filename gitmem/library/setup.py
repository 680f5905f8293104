"""Setting a clone up for sharing, undoing that, and reporting on it."""

from __future__ import annotations

from gitmem.git import network
from gitmem.library import present, reading, share
from gitmem.library.workspace import Workspace
from gitmem.model.records import STATES
from gitmem.results import Hook, Remote, Setup, Status
from gitmem.sync import remotes
from gitmem.sync.hookfiles import HookFiles

_NO_HOOKS = "gitmem.hooks"


def init(workspace: Workspace, name: str | None, *, hooks: bool) -> Setup:
    repo = workspace.repo
    remote = remotes.choose(repo, name)
    changes = []
    with workspace.archive.writing():
        if remote and remotes.opt_in(repo, remote):
            changes.append(f"Added a fetch refspec for memory to the remote {remote}")
        if hooks:
            changes += HookFiles(repo).install()
        if hooks == (repo.setting(_NO_HOOKS) == "false"):
            repo.configure(*(("--unset-all", _NO_HOOKS) if hooks else (_NO_HOOKS, "false")))
    if remote:
        share.fetch(workspace, remote, None)
    return _outcome(workspace, changes, remote)


def uninstall(workspace: Workspace) -> Setup:
    repo = workspace.repo
    with workspace.archive.writing():
        # The marks on branches go too, so what they tell is written down first.
        branches = workspace.placer.branches
        share.note_sightings(
            workspace, None, [tip for tip in share.local_tips(workspace) if tip.branch in branches.marks]
        )
        branches.unmark_all()
        changes = HookFiles(repo).uninstall()
        changes += [f"Removed the fetch refspec for memory from the remote {name}" for name in remotes.opt_out(repo)]
        if _NO_HOOKS in repo.config:
            repo.configure("--unset-all", _NO_HOOKS)
    return Setup(changes=tuple(changes), remote=None, url=None, hooks=(), memories=len(workspace.index.memories()))


def _outcome(workspace: Workspace, changes: list[str], remote: str | None) -> Setup:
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


def status(workspace: Workspace) -> Status:
    repo, index = workspace.repo, workspace.index
    standings = sorted(workspace.standings(index.memories()), key=lambda s: (s.finding.paths, s.id))
    shared = remotes.sharing(repo)
    lacking = {name: {held.memory for held in index.lacking(remotes.tracking_ref(repo, name))} for name in shared}
    hooks = _hooks(workspace)
    return Status(
        counts={state: sum(standing.state == state for standing in standings) for state in STATES},
        stale=tuple(present.memory(standing) for standing in standings if standing.state == "stale"),
        conflicts=tuple(present.memory(standing) for standing in standings if standing.rivals or standing.clashes),
        duplicates=tuple(present.memory(standing) for standing in standings if standing.echoes),
        orphans=tuple(present.memory(s) for s in standings if s.orphan and s.state != "retired"),
        remotes=tuple(
            Remote(name=name, url=_url(workspace, name), unpublished=len(lacking[name] - {None})) for name in shared
        ),
        hooks=hooks if shared or any(hook.state == "installed" for hook in hooks) else (),
        unsigned=len({s.id for s in standings if s.lineage.unanswered} | reading.unsigned_purges(workspace).keys()),
        unreadable=len(index.rejected()),
    )
