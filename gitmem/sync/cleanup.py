"""Tidying the repository after writes: removing what would keep purged records reachable, and packing objects."""

from __future__ import annotations

from collections.abc import Iterable

from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.git.repo import Repo
from gitmem.store.layout import BRANCH, BRANCH_REF, FETCHED_REFS, NOTES_REF

_PACK_EVERY = 100  # Writes.
_NO_REFLOG = 1  # An exit code of `git reflog exists`. After any other failure, there may be one.


def delete_refs(repo: Repo, names: Iterable[str]) -> None:
    """Delete refs in one transaction, wherever they point. The caller holds the store lock."""
    deletions = [(name, None, None) for name in names]
    if deletions:
        repo.move_refs(*deletions)


def drop_reflogs(repo: Repo) -> bool:
    """Empty the reflogs of our refs, and return whether that worked.

    They would keep purged records alive. We write none, but `core.logAllRefUpdates=always` does.
    """
    ours = [name for name in repo.refs if name.startswith(("refs/memory", NOTES_REF))]
    logged = [name for name in ours if repo.git.attempt("reflog", "exists", name).code != _NO_REFLOG]
    if not logged:
        return True
    return repo.git.attempt("reflog", "expire", "--expire=now", *logged).code == 0


def drop_copies(repo: Repo) -> None:
    """Delete the other refs to memory's history.

    They are the remote-tracking refs of memory branches, which the next fetch makes again, and what
    `git filter-branch` keeps of our refs.
    """
    branches = [f"refs/remotes/{remote}/{BRANCH}" for remote in repo.remotes]
    ours = ("refs/memory", FETCHED_REFS, NOTES_REF, BRANCH_REF, *branches)
    originals = repo.git.text("for-each-ref", "--format=%(refname)", *(f"refs/original/{name}" for name in ours))
    delete_refs(repo, [name for name in branches if name in repo.refs] + originals.split())


def count_write(repo: Repo, refs: Iterable[str], cache: ResultCache) -> None:
    """Count one write to a repository. Every so often, pack the loose objects that these refs reach."""
    key = key_of("writes", repo.common_dir)
    writes = (cache.get(key) or 0) + 1
    cache.put(key, writes % _PACK_EVERY)
    if writes % _PACK_EVERY == 0:
        from gitmem.git.packing import pack_loose

        pack_loose(repo, refs)
