"""All the records of a clone: the union of its own ref, the fetched ones and the private store, minus what is purged.

`RecordStore` takes the lock and puts the steps in order. `indexer` reads the refs, `tree_builder` makes their next
trees, `local_ref` moves ours, `restore` backs it up, and `exchange` talks to remotes.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from gitmem.errors import GitError
from gitmem.git.objects import Objects
from gitmem.git.repo import Repo
from gitmem.model.records import MemoryId, Record, RecordId
from gitmem.store import layout
from gitmem.store.inbox import DECIDED, Inbox
from gitmem.store.lock import StoreLock, UnwritableError
from gitmem.sync import cleanup
from gitmem.sync.indexer import Indexer
from gitmem.sync.local_ref import LocalRef
from gitmem.sync.notices import Notices
from gitmem.sync.tree_builder import TreeBuilder
from gitmem.util.progress import Progress

if TYPE_CHECKING:
    from gitmem.model.sealing import Sealed
    from gitmem.sync.trust import Trust


class RecordStore:
    """Where operations read and write records. `wait` is how many seconds to wait for another writer.

    `subject` replaces the usual subjects of memory commits.
    """

    def __init__(
        self,
        repo: Repo,
        warn: Callable[[str], None],
        wait: float,
        trust: Trust | None,
        progress: Progress | None,
        subject: str | None = None,
    ) -> None:
        self.repo = repo
        self.warn = warn
        self.trust = trust
        self.subject = subject
        self.indexer = Indexer(repo, warn, wait, trust, progress)
        self.trees = TreeBuilder(self.indexer)
        self.notices = Notices(repo.state_dir, self.indexer.index)
        self.local_ref = LocalRef(self.indexer, self.trees, self.notices, subject)
        self.objects = self.indexer.objects
        self.database = self.indexer.database
        self.cache = self.indexer.cache
        self.index = self.indexer.index
        self._private = self.indexer.private
        self._lock = StoreLock(repo.state_dir)
        self._wait = wait
        self._appended_private = False

    def close(self) -> None:
        self.indexer.close()

    # Reading

    def refresh(self) -> None:
        """Catch up with the refs. If the lock is free, also back up fetched records and finish an interrupted purge."""
        self.indexer.reindex()
        if self.local_ref.needs_merge() or self._private.erasing:
            # Taking the lock does that work. A reader neither waits for it nor fails with it.
            with contextlib.suppress(UnwritableError, GitError, OSError), self.writing(wait=0):
                pass

    def reload(self) -> None:
        """Read the refs again, which another process may have moved, and catch up with them."""
        self.indexer.reload_refs()
        self.refresh()

    def source_trees(self) -> dict[str, str]:
        """Return the tree of each source that the index covers."""
        return self.indexer.all_trees()

    def objects_of(self, source: str) -> Objects:
        """Return the object database that holds a source's tree."""
        return self.indexer.objects_of(source)

    def rebuild(self) -> bool:
        """Wipe the cache and index everything again. Return whether all of the old cache is gone."""
        return self.indexer.rebuild()

    def unsigned_purges(self) -> dict[MemoryId, tuple[RecordId, Record]]:
        """Return, by memory, the tombstones that have no effect and that this clone's user has not turned down."""
        tombstones = self.index.tombstones(trusted=False)
        tombstone_of = {record.memory: record_id for record_id, record in tombstones.items() if record.memory}
        if not tombstone_of:
            return {}
        decided = Inbox(self.repo.state_dir).names(DECIDED)
        known = self.index.histories(tombstone_of)
        return {
            memory: (record_id, tombstones[record_id])
            for memory, record_id in tombstone_of.items()
            if memory in known and record_id not in decided
        }

    # Writing

    @contextlib.contextmanager
    def writing(self, wait: float | None = None) -> Iterator[None]:
        """Hold the store lock, with the index current and all fetched records merged into the local ref."""
        with self._lock.held(self._wait if wait is None else wait):
            self.indexer.reload_refs()  # Another writer may have moved them while we waited.
            self.indexer.reindex()  # Before the merge, which goes by the index.
            if self.local_ref.needs_merge():
                self.local_ref.merge_fetched()
            if self._private.erasing:
                with contextlib.suppress(GitError, OSError):  # The mark stays, and other work need not wait for it.
                    self._private.finish_erasing(self.rebuild)
            yield

    @property
    def appended(self) -> bool:
        """Whether any new record has reached the disk, even if the operation failed afterwards."""
        return self.local_ref.appended or self._appended_private

    def append(self, records: Sequence[Sealed], message: str) -> None:
        """Add records, in one commit for the shared and one for the private. They are on disk when this returns.

        Tombstones must come in a call of their own.
        """
        if not records:
            return
        shared = [sealed for sealed in records if not sealed.record.private]
        private = [sealed for sealed in records if sealed.record.private]
        tombstones = [sealed for sealed in shared if sealed.record.type == "erase"]
        with self.writing():
            if tombstones:
                self.local_ref.append_tombstones(tombstones, message)
            elif shared:
                self.local_ref.append(shared, message)
            if private:
                self._append_private(private, message)

    def _append_private(self, records: Sequence[Sealed], message: str) -> None:
        self._private.append(records, layout.identities(self.repo), message)
        self._appended_private = True  # At once: if a later step fails, the records are stored all the same.
        self.indexer.reindex()
        cleanup.count_write(self._private.repo, [layout.LOCAL_REF], self.cache)

    def erase_private(self, records: Sequence[RecordId]) -> None:
        """Remove private records, and every trace of them. The caller holds the store lock."""
        self._private.erase(records, layout.identities(self.repo))
        self._private.finish_erasing(self.rebuild)

    def drop_outdated(self) -> None:
        """Delete the fetched refs that hold purged records, and those of remotes that are gone."""
        with self.writing():  # It merges them first, so nothing else that they hold is lost.
            current = self.indexer.shared_trees()
            fetched = [name for name in self.repo.refs if name.startswith(layout.FETCHED_REFS)]
            outdated = [name for name in fetched if name not in current or self.index.purged_in(name)]
            if outdated:
                cleanup.delete_refs(self.repo, outdated)
                self.indexer.reindex()
