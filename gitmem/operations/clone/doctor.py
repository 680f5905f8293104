"""Looking for what is wrong with a clone's set-up and store, and mending what is safe to mend."""

from __future__ import annotations

import re
import shlex
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gitmem.cache.database import Database
from gitmem.cache.index import Index
from gitmem.cache.ingest import Ingest
from gitmem.errors import GitmemError
from gitmem.git.repo import Repo
from gitmem.model.vocabulary import DoctorArea
from gitmem.operations.clone import init, rescue
from gitmem.operations.workspace import Workspace
from gitmem.results.clone import Finding
from gitmem.store.layout import LOCAL_REF, NOTES_REF
from gitmem.sync import remotes, separate
from gitmem.sync.exchange import refusal_hint
from gitmem.sync.failures import Failures
from gitmem.sync.hookfiles import HookFiles
from gitmem.util.text import SHORT_ID

_SECONDS_A_FETCH_HOLDS_A_LOCK = 0.5
# Refspecs that people add by hand: the config key's last part, a pattern for the refspec, and the harm it does.
_HARMFUL_REFSPECS = (
    ("fetch", r":refs/memory/", "overwrites memory that is not pushed yet"),
    ("fetch", r"^\+?refs/memory/notes", "makes `git pull` fail while the remote has no memory"),
    ("push", r"refs/memory", "keeps plain `git push` from pushing your branch"),
)


class _Problem(NamedTuple):
    area: DoctorArea
    what: str
    fix: str = "git mem doctor --fix"
    mend: Callable[[], object] | None = None  # Only where nothing can be lost, and nothing newly shared.


def examine(workspace: Workspace, *, fix: bool) -> list[Finding]:
    """Return what is wrong. With `fix`, mend what is safe to mend before looking further."""
    findings = []
    for check in (_check_remotes, _check_hooks, _check_records_and_cache, _check_backup, _check_refs, _check_settings):
        for problem in list(check(workspace)):
            fixed = False
            if fix and problem.mend:
                with workspace.store.writing():
                    problem.mend()
                fixed = True
            findings.append(Finding(area=problem.area, problem=problem.what, fix=problem.fix, fixed=fixed))
    return findings


def unreadable(repo: Repo, error: GitmemError, *, fix: bool) -> Finding:
    """Return the finding for a store that cannot even be opened. With `fix`, give a damaged ref up for the backup."""
    advice = error.hint or ""
    damaged = rescue.replaceable_refs(repo) if "fsck" in advice else {}
    if damaged:
        advice = "Rebuild it from this clone's backup, unpublished memory included: git mem doctor --fix"
        if fix:
            rescue.hand_over_to_backup(repo, damaged)
    elif "fsck" in advice:
        advice += f". Keep this clone and its {LOCAL_REF}, which may hold memory that is not published"
    return Finding(area="records", problem=error.message, fix=advice, fixed=fix and bool(damaged))


def _check_settings(workspace: Workspace) -> Iterator[_Problem]:
    for sentence in workspace.settings.ignored_keys():
        yield _Problem("settings", sentence, "Correct it or take it out. `git mem config` lists the settings")


def _check_hooks(workspace: Workspace) -> Iterator[_Problem]:
    install = HookFiles(workspace.repo).install
    for hook in init.expected_hooks(workspace):
        name = f"The {hook.name} hook"
        if hook.state == "manual":
            yield _Problem("hooks", f"{name} is managed elsewhere, and does not call gitmem", hook.fix or "")
        elif hook.state == "disabled":
            yield _Problem("hooks", f"{name} is turned off in git config", hook.fix or "")
        elif hook.state == "replaced":
            yield _Problem("hooks", f"{name} was replaced by another tool", mend=install)
        elif hook.state == "missing":
            yield _Problem("hooks", f"{name} is not installed", mend=install)


def _check_remotes(workspace: Workspace) -> Iterator[_Problem]:
    repo = workspace.repo
    sharing = remotes.sharing(repo)
    if repo.remotes and not sharing:
        yield _not_shared(repo)
    for name in sharing:
        if not remotes.opted_in_urls(repo, name):
            what = f"The URL of {name} has changed, so nothing is published"
            yield _Problem("refspecs", what, f"git mem init --remote {shlex.quote(name)}")
        yield from _check_refusal(workspace, name)
    for name in remotes.read_only(repo) if sharing and not separate.in_use(repo) else ():
        if not remotes.has_refspec(repo, name):
            mend = partial(remotes.follow, repo, name, remotes.guess_remote_ref(repo, name))
            yield _Problem("refspecs", f"`git fetch {name}` does not bring its memory", "git mem init", mend)
    for name in remotes.left_behind(repo):
        yield _Problem("refspecs", remotes.describe_move(name), "git mem init")
    for name in repo.remotes:
        yield from _check_refspecs(repo, name)
    if separate.in_use(repo) and separate.leftovers(repo):
        what = "Memory is kept apart from the code, yet the code's repository has memory refs"
        yield _Problem("refspecs", what, rescue.advice_on_leftovers(workspace))


def _check_refusal(workspace: Workspace, remote: str) -> Iterator[_Problem]:
    repo, index = workspace.repo, workspace.index
    ref, tracking_ref = remotes.remote_ref(repo, remote), remotes.tracking_ref(repo, remote)
    reason = Failures(repo, remote, ref).reason("push")
    if reason and (index.missing_from(tracking_ref) or index.is_purge_pending(tracking_ref)):
        problem = f"{remote} refused the last push of {ref}: {reason}"
        yield _Problem("refspecs", problem, refusal_hint(ref, remote, reason))


def _not_shared(repo: Repo) -> _Problem:
    """Return the problem of a clone in which no remote carries memory. Only earlier consent lets it be mended."""
    opted_in = next((name for name in repo.remotes if remotes.opted_in_urls(repo, name)), None)
    if opted_in is None or separate.in_use(repo):
        return _Problem("refspecs", "Memory is not shared from this clone", "git mem init")
    mend = partial(remotes.opt_in, repo, opted_in, remotes.guess_remote_ref(repo, opted_in))
    return _Problem("refspecs", f"{opted_in} has lost its fetch refspec for memory", mend=mend)


def _check_refspecs(repo: Repo, remote: str) -> Iterator[_Problem]:
    seen = set()
    for direction, pattern, harm in _HARMFUL_REFSPECS:
        key = f"remote.{remote}.{direction}"
        for refspec in repo.config.get(key, ()):
            if re.search(pattern, refspec) and (key, refspec) not in seen:
                seen.add((key, refspec))
                unset = partial(repo.configure, "--fixed-value", "--unset-all", key, refspec)
                yield _Problem("refspecs", f"{key} = {refspec} {harm}", mend=unset)


def _check_records_and_cache(workspace: Workspace) -> Iterator[_Problem]:
    """Read every record again into an index in memory, and compare the cache with that."""
    store = workspace.store
    in_memory = Database(None, 0)
    with closing(in_memory.connection):
        with in_memory.writing() as connection:
            accepts = store.trust.accepts if store.trust else None
            Ingest(connection, store.objects_of, accepts, workspace.progress).run(store.source_trees())
        truth = Index(in_memory)
        for record, reason in truth.rejected().items():
            fix = "It has no effect. If another clone has it whole, that clone's next push restores it"
            yield _Problem("records", f"Record {record[:SHORT_ID]} cannot be read: {reason}", fix)
        if not store.database.on_disk:
            what = "The cache cannot be written, so every command is slow"
            yield _Problem("cache", what, f"Check {workspace.repo.state_dir}/cache")
        elif not store.database.intact() or truth.summary() != workspace.index.summary():
            yield _Problem("cache", "The cache differs from the records", mend=store.rebuild)


def _check_backup(workspace: Workspace) -> Iterator[_Problem]:
    store = workspace.store
    for memory in store.notices.altered():
        short = memory[:SHORT_ID]
        what = f"A rewrite left a record of memory {short} that does not match its id. This clone has the original"
        yield _Problem("records", what, f"git mem purge {short}, or to keep it: git mem confirm {short}")
    if not store.local_ref.is_backed_up:
        what = "The backup cannot be written, so it may lack new memories and hold purged ones"
        yield _Problem("records", what, f"Check {store.indexer.backup.path}")


def _check_refs(workspace: Workspace) -> Iterator[_Problem]:
    repo = workspace.store.repo
    for lock in _abandoned_locks(repo):
        what = f"A killed process left {lock}, which makes `git pull` or a write fail"
        yield _Problem("records", what, mend=partial(lock.unlink, missing_ok=True))
    notes = repo.refs.get(NOTES_REF)
    if notes and notes.target:
        what = f"{NOTES_REF} is a symbolic ref, so deleting it would delete {notes.target}"
        yield _Problem("records", what, mend=lambda: repo.move_refs((NOTES_REF, repo.tip(LOCAL_REF), None)))


def _abandoned_locks(repo: Repo) -> list[Path]:
    """Return the lock files on our refs that outlast any which a running fetch would hold."""
    refs = Path(repo.common_dir, "refs")
    found = [*refs.glob("memory*/**/*.lock"), *refs.glob("notes/memory.lock")]
    if found:
        time.sleep(_SECONDS_A_FETCH_HOLDS_A_LOCK)
    return sorted(lock for lock in found if lock.exists())
