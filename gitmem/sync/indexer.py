"""Keeping the index in step with the refs."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Container
from functools import partial
from typing import TYPE_CHECKING

from gitmem.cache.database import Database
from gitmem.cache.index import Index
from gitmem.cache.result_cache import ResultCache
from gitmem.git.objects import Objects, open_objects
from gitmem.git.repo import Repo
from gitmem.store.backup import Backup
from gitmem.store.layout import LOCAL_REF
from gitmem.store.private import PRIVATE, PrivateStore
from gitmem.sync import remotes
from gitmem.util.progress import Progress
from gitmem.util.text import SHORT_ID, plural

if TYPE_CHECKING:
    from gitmem.cache.ingest import Ingest
    from gitmem.sync.trust import Trust

# Stored in place of the trust policy's stamp. It equals no real one, so whoever finds it wipes the cache.
_WIPE_IS_DUE = "wipe is due"


class Indexer:
    """The sources of a clone's records, and the index of them. It changes no ref, so it needs no store lock.

    A source is a tree of records: the local ref, a fetched ref, or the private store.
    """

    def __init__(
        self, repo: Repo, warn: Callable[[str], None], wait: float, trust: Trust | None, progress: Progress | None
    ) -> None:
        self.repo = repo
        self._warn = warn
        self._trust = trust
        self._progress = progress
        self.objects = open_objects(repo)
        self.database = Database(repo.state_dir, wait)
        self.cache = ResultCache(self.database)
        self.index = Index(self.database, partial(trust.accepts, cache=self.cache) if trust else None)
        self.private = PrivateStore(repo)
        self.backup = Backup(repo.state_dir)
        self._last_indexed: dict[str, str] | None = None  # The trees with which this process last left the index.

    def close(self) -> None:
        self.objects.close()
        self.private.objects.close()
        self.backup.close()
        self.database.connection.close()

    # Sources

    def shared_trees(self) -> dict[str, str]:
        """Return the trees of the local ref and of the fetched refs, by the names of those that exist."""
        tracking_refs = [remotes.tracking_ref(self.repo, remote) for remote in self.repo.remotes]
        refs = self.repo.refs
        return {name: refs[name].tree for name in (LOCAL_REF, *tracking_refs) if name in refs and refs[name].tree}

    def fetched_trees(self) -> dict[str, str]:
        """Return the shared trees without the local one."""
        return {name: tree for name, tree in self.shared_trees().items() if name != LOCAL_REF}

    def all_trees(self) -> dict[str, str]:
        """Return the shared trees and the private one."""
        trees = self.shared_trees()
        private_tree = self.private.tree
        if private_tree:
            trees[PRIVATE] = private_tree
        return trees

    def objects_of(self, source: str) -> Objects:
        """Return the object database that holds a source's tree."""
        return self.private.objects if source == PRIVATE else self.objects

    def reload_refs(self) -> None:
        self.repo.reload_refs()
        self.private.repo.reload_refs()

    # Indexing

    def reindex(self) -> None:
        """Bring the index up to date.

        A cache that fails is replaced here: running the whole operation again would repeat a write that has been made.
        """
        try:
            self._reindex()
        except sqlite3.DatabaseError as error:
            self.database.recover(error)
            self._reindex()

    def rebuild(self) -> bool:
        """Wipe the cache and index everything again. Return whether all of the old cache is gone."""
        wiped = self.database.wipe()
        self.reindex()
        return wiped

    def _reindex(self) -> None:
        policy = self._trust.stamp if self._trust else ""
        if self.index.policy() not in (None, policy):  # Other tombstones may be in force, or a wipe is due.
            self.database.wipe()
        if self.index.trees() == self.all_trees():
            self._last_indexed = self.all_trees()
            return
        self._complete_partial_clone()
        rejected_before = self.index.rejected()
        ingest = self._ingest(policy)
        if ingest.needs_wipe:
            self.reindex()  # It finds `_WIPE_IS_DUE`.
            return
        if ingest.foreign_records:
            records = plural(ingest.foreign_records, "record")
            self._warn(f"{records} from a newer gitmem: kept and passed on, but not read")
        self._warn_of_rejected(rejected_before)

    def _complete_partial_clone(self) -> None:
        """Fetch the records that a partial clone left out, all at once and before the cache is locked."""
        if self.repo.promisors:
            from gitmem.git import partial_clone

            partial_clone.complete(self.repo, [self.repo.refs[name].oid for name in self.shared_trees()])

    def _ingest(self, policy: str) -> Ingest:
        """Read what has changed, in one transaction."""
        from gitmem.cache.ingest import Ingest

        accepts = self._trust.accepts if self._trust else None
        with self.database.writing() as db:
            # Refs are read again under the cache's lock, lest an older state of them overwrite a newer one.
            # That cannot happen while the index is as this process left it.
            if self.index.trees() != self._last_indexed:
                self.reload_refs()
            ingest = Ingest(db, self.objects_of, accepts, self._progress)
            self._last_indexed = self.all_trees()
            ingest.run(self._last_indexed)
            if ingest.found_new_tombstones and not ingest.needs_wipe:
                # Before the commit, after which the tombstones would not be new to the next command.
                self.database.wipe_other_releases()
            # The need for a wipe is committed with the tombstones. If it does not happen, the next command does it.
            stamp = _WIPE_IS_DUE if ingest.needs_wipe else policy
            db.execute("REPLACE INTO trust_policy (rowid, stamp) VALUES (1, ?)", (stamp,))
        return ingest

    def _warn_of_rejected(self, known: Container[str]) -> None:
        new = [(record, reason) for record, reason in self.index.rejected().items() if record not in known]
        if new:
            record, reason = new[0]
            self._warn(f"Skipped {plural(len(new), 'record')} that cannot be read ({record[:SHORT_ID]}: {reason})")
