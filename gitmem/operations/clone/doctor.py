"""Looking for what is wrong with a clone's set-up and store, and mending what is safe to mend."""

from __future__ import annotations

import re
import shlex
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gitmem.cache.database import Database
from gitmem.cache.index import Index
from gitmem.cache.ingest import Ingest
from gitmem.git.repo import Repo
from gitmem.operations.clone import init as setup
from gitmem.operations.workspace import Workspace
from gitmem.results.clone import Finding
from gitmem.store.layout import LOCAL_REF, NOTES_REF
from gitmem.sync import remotes, separate
from gitmem.sync.hookfiles import HookFiles
from gitmem.util.text import SHORT_ID

_LOCK_SECONDS = 0.5
_SAFE = "git mem doctor --fix"


class Problem(NamedTuple):
    area: str
    what: str
    fix: str = _SAFE
    mend: Callable[[], object] | None = None  # Only where nothing can be lost, and nothing newly shared.


def examine(workspace: Workspace, *, fix: bool) -> list[Finding]:
    findings = []
    for check in (_remotes, _hooks, _store):
        for problem in list(check(workspace)):
            if fix and problem.mend:
                with workspace.store.writing():
                    problem.mend()
            findings.append(
                Finding(area=problem.area, problem=problem.what, fix=problem.fix, fixed=fix and bool(problem.mend))
            )
    return findings


def _hooks(workspace: Workspace) -> Iterator[Problem]:
    for hook in setup.expected_hooks(workspace):
        if hook.state == "manual":
            yield Problem(
                "hooks", f"The {hook.name} hook is managed elsewhere, and does not call gitmem", hook.fix or ""
            )
        elif hook.fix:
            what = "was replaced by another tool" if hook.state == "replaced" else "is not installed"
            yield Problem("hooks", f"The {hook.name} hook {what}", mend=HookFiles(workspace.repo).install)


def _remotes(workspace: Workspace) -> Iterator[Problem]:
    repo = workspace.repo
    shared = remotes.sharing(repo)
    if repo.remotes and not shared:
        lost = [name for name in repo.remotes if remotes.opted_in_urls(repo, name)]
        if lost and not separate.in_use(repo):
            what = f"{lost[0]} has lost its fetch refspec for memory"
            yield Problem(
                "refspecs", what, mend=lambda: remotes.opt_in(repo, lost[0], remotes.known_carrier(repo, lost[0]))
            )
        else:
            yield Problem("refspecs", "Memory is not shared from this clone", "git mem init")
    for name in shared:
        if not remotes.opted_in_urls(repo, name):
            what = f"The URL of {name} has changed, so nothing is published"
            yield Problem("refspecs", what, f"git mem init --remote {shlex.quote(name)}")
    for name in repo.remotes:
        yield from _refspecs(repo, name)
    if separate.in_use(repo) and separate.leftovers(repo):
        what = "Memory is kept apart from the code, yet the code's repository has memory refs"
        yield Problem("refspecs", what, "git update-ref -d " + " && git update-ref -d ".join(separate.leftovers(repo)))


def _refspecs(repo: Repo, remote: str) -> Iterator[Problem]:
    hazards = (
        ("fetch", r":refs/memory/", "overwrites memory that is not pushed yet"),
        ("fetch", r"^\+?refs/memory/notes", "makes `git pull` fail while the remote has no memory"),
        ("push", r"refs/memory", "keeps plain `git push` from pushing your branch"),
    )
    seen = set()
    for kind, pattern, harm in hazards:
        key = f"remote.{remote}.{kind}"
        for spec in repo.config.get(key, ()):
            if re.search(pattern, spec) and (key, spec) not in seen:
                seen.add((key, spec))
                unset = partial(repo.configure, "--fixed-value", "--unset-all", key, spec)
                yield Problem("refspecs", f"{key} = {spec} {harm}", mend=unset)


def _store(workspace: Workspace) -> Iterator[Problem]:
    """Read every record again into an index in memory, and compare the cache with that."""
    archive = workspace.store
    anew = Database(None, 0)
    try:
        with anew.writing() as db:
            accepts = archive.trust.accepts if archive.trust else None
            Ingest(db, archive.objects_of, accepts, workspace.progress).run(archive.indexed())
        truth = Index(anew)
        for record, reason in truth.rejected().items():
            fix = "It has no effect. If another clone has it whole, that clone's next push restores it"
            yield Problem("records", f"Record {record[:SHORT_ID]} cannot be read: {reason}", fix)
        if not archive.database.on_disk:
            yield Problem(
                "cache",
                "The cache cannot be written, so every command is slow",
                f"Check {workspace.repo.state_dir}/cache",
            )
        elif not archive.database.intact() or truth.summary() != workspace.index.summary():
            yield Problem("cache", "The cache differs from the records", mend=archive.rebuild)
    finally:
        anew.connection.close()
    for lock in _old_locks(archive.repo):
        what = f"A killed process left {lock}, which makes `git pull` or a write fail"
        yield Problem("records", what, mend=partial(lock.unlink, missing_ok=True))
    notes = archive.repo.refs.get(NOTES_REF)
    if notes and notes.target:
        what = f"{NOTES_REF} is a symbolic ref, so deleting it would delete {notes.target}"
        yield Problem(
            "records", what, mend=lambda: archive.repo.move_refs((NOTES_REF, archive.repo.tip(LOCAL_REF), None))
        )


def _old_locks(repo: Repo) -> list[Path]:
    """Lock files on our refs. A fetch that is running holds one too, but only for an instant."""
    refs = Path(repo.common_dir, "refs")
    found = [*refs.glob("memory*/**/*.lock"), *refs.glob("notes/memory.lock")]
    if found:
        time.sleep(_LOCK_SECONDS)
    return sorted(lock for lock in found if lock.exists())


def unreadable(message: str, hint: str | None) -> Finding:
    """For when the store cannot even be opened."""
    restore = f"If a remote has the memory, start from its copy: git update-ref -d {LOCAL_REF} && git mem sync"
    return Finding(
        area="records",
        problem=message,
        fix=f"{hint}. {restore}" if hint and "fsck" in hint else hint or "",
        fixed=False,
    )
