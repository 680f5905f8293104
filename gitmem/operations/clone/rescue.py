"""Ways out for a memory ref that is damaged or misplaced. None of them loses memory that is not published."""

from __future__ import annotations

import shlex
from contextlib import closing, suppress

from gitmem.git.objects import Objects
from gitmem.git.process import as_lines
from gitmem.git.repo import Repo
from gitmem.operations.workspace import Workspace
from gitmem.store import whole_trees
from gitmem.store.backup import Backup
from gitmem.store.layout import LOCAL_REF, NOTES_REF
from gitmem.store.lock import StoreLock
from gitmem.sync import separate

_LOCK_WAIT = 30
_OWN_REFS = (LOCAL_REF, NOTES_REF)


def replaceable_refs(code: Repo) -> dict[str, str]:
    """Return the commit of each of our refs that lacks objects. Without a backup to rebuild them from, return none."""
    repo = separate.store_of(code)
    with suppress(OSError), closing(Backup(repo.state_dir)) as backup:
        if backup.stamp() is not None and backup.files():
            tips = {ref: repo.git.maybe("rev-parse", "-q", "--verify", ref) for ref in _OWN_REFS}
            return {ref: tip for ref, tip in tips.items() if tip and _lacks_objects(repo, tip)}
    return {}


def _lacks_objects(repo: Repo, tip: str) -> bool:
    walk = ("rev-list", "--objects", "--quiet", "--no-walk", "--missing=allow-promisor", tip, "--")
    return bool(repo.git.attempt(*walk).code)


def hand_over_to_backup(code: Repo, refs: dict[str, str]) -> None:
    """Copy what is sound in damaged refs to the backup, and drop them. The next operation restores them from it."""
    repo = separate.store_of(code)
    with (
        StoreLock(repo.state_dir).held(_LOCK_WAIT),
        closing(Backup(repo.state_dir)) as backup,
        closing(Objects(repo)) as objects,
    ):
        for tip in refs.values():
            if tree := repo.git.maybe("rev-parse", "-q", "--verify", f"{tip}^{{tree}}"):
                backup.add(list(whole_trees.sound_files(objects, tree)))
        # With the old value, git refuses if a writer has moved the ref meanwhile.
        script = as_lines(f"delete {ref} {tip}" for ref, tip in refs.items())
        repo.git.run("update-ref", "--no-deref", "--stdin", stdin=script)


def advice_on_leftovers(workspace: Workspace) -> str:
    """Return the command that deals with memory refs in the code's repository, when memory is kept apart.

    Records that only those refs have are first taken in. The store reads them from its copy under refs/notes/.
    """
    code, store = workspace.repo, workspace.store
    purged = {tombstone.memory for tombstone in workspace.index.tombstones(trusted=True).values()}
    kept = {file.path for file in store.indexer.backup.files()}
    for ref in _OWN_REFS:
        files = whole_trees.sound_files(workspace.objects, code.refs[ref].tree) if ref in code.refs else ()
        if any(file.path not in kept and file.memory not in purged for file in files):
            fetch = ("git", "--git-dir", store.repo.git_dir, "fetch", "-q", code.common_dir, f"+{ref}:{NOTES_REF}")
            return f"{shlex.join(fetch)} && git mem doctor"
    return " && ".join(f"git update-ref -d {ref}" for ref in separate.leftovers(code))
