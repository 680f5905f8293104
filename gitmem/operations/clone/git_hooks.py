"""What happens when git pushes, merges or rebases. No verdict depends on any of it having run."""

from __future__ import annotations

import os
from collections.abc import Sequence

from gitmem.branches.publish import Tip
from gitmem.errors import GitmemError
from gitmem.git import history, network
from gitmem.git.repo import Repo
from gitmem.operations.clone import remote as share
from gitmem.operations.workspace import Workspace
from gitmem.recall.path_lookup import PathLookup
from gitmem.state.resolver import ResolvedMemory
from gitmem.store.layout import BRANCH_REF, LOCAL_REF
from gitmem.sync import pushing, remotes, separate
from gitmem.util.paths import folders_of
from gitmem.util.text import plural

_HEADS = "refs/heads/"


def has_work(repo: Repo, hook: str, args: Sequence[str]) -> bool:
    """Hook managers call us on every commit, and a shared hooks folder does so in every repository."""
    if hook == "post-rewrite" and "rebase" not in args:
        return False
    if hook == "post-commit" and repo.find_commit("HEAD^2") is None:
        return False
    return bool(remotes.sharing(repo) or repo.tip(LOCAL_REF))


def pre_push(workspace: Workspace, name: str, url: str, updates: str) -> None:
    repo = workspace.repo
    flags = pushing.flags_of_calling_push()
    if flags.dry_run:
        return
    rows = [row for line in updates.split("\n") if len(row := line.rsplit(" ", 3)) == 4]
    shared = remotes.sharing(repo)
    if separate.in_use(repo):  # Wherever the code goes, its memory goes to the one remote.
        target = next(((one, known) for one in shared for known in remotes.opted_in_urls(repo, one)), None)
    else:
        target = _target(workspace, name, url, [row[2] for row in rows], mirror=flags.mirror)
    if target is None:
        return
    remote, url = target
    tips = [
        Tip(commit, repo.branch if local == "HEAD" else _branch(local), ref.removeprefix(_HEADS))
        for local, commit, ref, _ in rows
        if ref.startswith(_HEADS) and commit.strip("0")
    ]
    try:
        if sent := share.publish(
            workspace, remote, url, name if name in repo.remotes else remote, tips, workspace.settings.number("timeout")
        ):
            workspace.warn(f"Published {plural(sent, 'memory')} to {remote}")
    except GitmemError as error:
        workspace.warn(f"Memory was not published to {remote}: {error.message}. Try again with: git mem sync")


def _target(workspace: Workspace, name: str, url: str, refs: Sequence[str], *, mirror: bool) -> tuple[str, str] | None:
    """The remote and the URL to publish to, if this push is to one that was opted in."""
    repo = workspace.repo
    if mirror or repo.enabled(f"remote.{name}.mirror"):
        if repo.tip(LOCAL_REF) or LOCAL_REF in refs:
            workspace.warn("A mirror push replaces the remote's memory with this clone's, unpublished records included")
        return None
    if any(ref.startswith("refs/memory/") or ref == BRANCH_REF for ref in refs):
        return None
    shared = remotes.sharing(repo)
    if not remotes.is_opted_in(repo, url):
        if name in shared and not remotes.opted_in_urls(repo, name):
            workspace.warn(f"Memory was not published, as the URL of {name} has changed. {remotes.init_command(name)}")
        return None
    remote = name if name in shared else next((one for one in shared if url in network.push_urls(repo, one)), None)
    return (remote, url) if remote else None


def _branch(ref: str) -> str | None:
    return ref.removeprefix(_HEADS) if ref.startswith(_HEADS) else None


def after_update(workspace: Workspace, hook: str, args: Sequence[str], rewritten: str) -> list[ResolvedMemory]:
    """After a merge or a rebase: fetch what the pull left out, and return the memories that it made stale."""
    repo = workspace.repo
    _fetch_after_pull(workspace)
    if hook != "post-rewrite":
        # A branch is usually deleted right after it is merged, and what it carried should not be lost with it.
        marked = workspace.tracker.branches.marks
        merged = [tip for tip in share.local_tips(workspace) if tip.branch in marked and tip.branch != repo.branch]
        if "1" not in args:  # A squash leaves no ancestry to go by.
            merged = [tip for tip in merged if tip.commit in workspace.tracker.contained([tip.commit], repo.head)]
        if merged:
            share.record_observations(workspace, None, merged)

    old_tips = [line.split(" ")[0] for line in rewritten.split("\n") if line]
    before = repo.find_commit("HEAD^" if hook == "post-commit" else old_tips[-1] if old_tips else "ORIG_HEAD")
    if before is None or repo.head is None or not workspace.settings.lookup("report")[0]:
        return []
    changed = history.changed_paths(repo, before, None if before == repo.head else repo.head)
    return newly_stale(workspace, before, changed)


def newly_stale(workspace: Workspace, before: str, changed: Sequence[str]) -> list[ResolvedMemory]:
    index, view = workspace.index, workspace.resolver()
    # A folder can only have gone with a file.
    folders = {folder for path in changed if not view.checkout.files.is_file(path) for folder in folders_of(path)}
    outlines = view.checkout.outlines(changed) if index.has_symbols() else [None] * len(changed)
    symbols = {path: outline.symbols if outline else {} for path, outline in zip(changed, outlines, strict=True)}
    places = [place for folder in folders for place in index.places_at(folder)] + index.glob_places()
    # Code that had moved before is anchored under its old path.
    places += PathLookup(view, index).departed({name for found in symbols.values() for name in found})
    suspects = {place.card.memory for place in places}
    for path, found in symbols.items():
        suspects.update(index.unlike(path, ((name, symbol.fingerprint) for name, symbol in found.items())))
    stale = [standing for standing in view.resolve(sorted(suspects)) if standing.state == "stale"]
    earlier = workspace.resolver(before)
    return [now for now in stale if any(earlier.judge(version).holds for version in now.history.confirmed(now.version))]


def _fetch_after_pull(workspace: Workspace) -> None:
    """`git pull origin main` skips our refspec. FETCH_HEAD tells whether the last fetch was of that kind."""
    repo, memo = workspace.repo, workspace.store.cache
    try:
        with open(os.path.join(repo.git_dir, "FETCH_HEAD"), "rb") as file:
            fetched, stamp = file.read(), str(os.fstat(file.fileno()).st_mtime_ns)
    except OSError:
        return
    if f"'{LOCAL_REF}'".encode() not in fetched and not memo.get("fetched", stamp):
        memo.put("fetched", True, stamp)
        for remote in remotes.sharing(repo):
            share.fetch(workspace, remote, workspace.settings.number("timeout"))
