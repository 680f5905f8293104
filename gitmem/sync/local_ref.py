"""Moving the local ref: for new records, for tombstones, to take in what was fetched, and to restore it.

A process may be killed between any two steps here. Each step therefore leaves either the old state, or a state from
which the next command sees what is still to do.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from gitmem.cache.result_cache import key_of
from gitmem.store import layout
from gitmem.store.layout import LOCAL_REF, NOTES_REF
from gitmem.sync import cleanup, remotes
from gitmem.sync.indexer import Indexer
from gitmem.sync.notices import Notices
from gitmem.sync.tree_builder import TreeBuilder

if TYPE_CHECKING:
    from gitmem.model.sealing import Sealed
    from gitmem.sync.restore import Loss

# The key under which the cache keeps the stamp of the refs as they were when nothing was left to merge.
_MERGED = "merged"


class LocalRef:
    """The clone's own memory ref, and its copy under refs/notes/. Whoever changes it holds the store lock."""

    def __init__(self, indexer: Indexer, trees: TreeBuilder, notices: Notices, subject: str | None) -> None:
        self._subject = subject
        self._notices = notices
        self._indexer = indexer
        self._trees = trees
        self._repo = indexer.repo
        self._index = indexer.index
        self._cache = indexer.cache
        self.is_backed_up = True  # Whether the last try to back up the ref worked, and found nothing lost.
        self.appended = False  # Whether new records have reached the disk.

    # New records

    def append(self, records: Sequence[Sealed], message: str) -> None:
        """Add records other than tombstones, in one commit."""
        tree = self._trees.with_records(LOCAL_REF, new=records)
        commit = self._commit(tree, self._repo.tip(LOCAL_REF), message)
        self._move(commit, appending=True)

    def append_tombstones(self, tombstones: Sequence[Sealed], message: str) -> None:
        """Add tombstones, and take out the records that they erase."""
        # 1. The tombstones are made durable on their own. From here on the purge cannot be lost.
        tree = self._trees.with_tombstones(LOCAL_REF, tombstones)
        self._move(self._commit(tree, None, message), appending=True, leaves_work=True)
        # 2. Merging takes out what they erase. If that is cut short, the next command finishes it.
        self.merge_fetched()

    # Fetched records

    def needs_merge(self) -> bool:
        """Return whether any of our refs has moved since the last merge that ran to its end."""
        return bool(self._cache.get(_MERGED) != self._stamp())

    def merge_fetched(self) -> None:
        """Copy what was fetched into the local ref, so that every clone is a full backup, and drop purged records."""
        repo, index = self._repo, self._index
        # 0. The backup comes first. The moves below would overwrite the last traces of what the ref has lost.
        self._restore_if_lost()
        fetched = self._indexer.fetched_trees()
        tip = repo.tip(LOCAL_REF)
        missing = index.missing_from(LOCAL_REF)

        # 1. Note which remote had each record. After the move they would no longer stand out as fetched.
        read_only = [remotes.tracking_ref(repo, remote) for remote in remotes.read_only(repo)]
        for ref in fetched:
            arrived = index.present_in(ref, (record.id for record in missing))
            remotes.Ledger(repo, ref).add(arrived)
            if ref in read_only:
                remotes.borrowed(repo).add(arrived)

        # 2. Drop other refs to purged records. After the move nothing would show that this is still to do.
        purging = self._index.is_purge_pending(LOCAL_REF)
        if purging:
            cleanup.drop_copies(repo)

        # 3. Move the ref. Even with nothing to take in, this restores its copy under refs/notes/.
        if missing or purging:
            tip = self._complete_fetched_commit(fetched)
            if tip is None:
                tree = self._trees.with_records(LOCAL_REF, known=missing)
                # After a purge the chain starts anew, or its history would keep the purged records.
                parent = None if purging else repo.tip(LOCAL_REF)
                tip = self._commit(tree, parent, layout.subject("fetch", len(missing)))
        if tip is not None:
            self._move(tip)

        # 4. Empty the reflogs, which the move may have added to. Where git always keeps them, every merge does so,
        # and thereby finishes a purge that was cut short after step 3.
        may_have_reflogs = purging or repo.setting("core.logallrefupdates") == "always"
        if may_have_reflogs and not cleanup.drop_reflogs(repo):
            return

        # 5. Only with all that done may the next command skip the merge.
        if self.is_backed_up:
            self._cache.put(_MERGED, self._stamp())

    def adopt(self, fetched_ref: str) -> None:
        """Take over a fetched ref's commit if it has the same tree, so that history holds one chain and not two."""
        trees = self._indexer.shared_trees()
        if fetched_ref in trees and trees[fetched_ref] == trees.get(LOCAL_REF):
            self._move(self._repo.refs[fetched_ref].oid)

    def _complete_fetched_commit(self, fetched: Mapping[str, str]) -> str | None:
        """Return a fetched commit that holds just what the local ref should, and so can become its tip."""
        indexed_trees = self._index.trees()
        for ref, tree in fetched.items():
            read_in_full = indexed_trees.get(ref) == tree
            if read_in_full and not self._index.missing_from(ref) and not self._index.is_purge_pending(ref):
                return self._repo.tip(ref)
        return None

    # The backup

    def _back_up(self) -> Loss | None:
        """Bring the backup up to date, and return what the ref has lost. The next command retries a failure."""
        from gitmem.sync.restore import Restorer

        self.is_backed_up = False
        with contextlib.suppress(OSError):  # The records are in the ref, so the user's command has not failed.
            loss = Restorer(self._indexer).back_up()
            self.is_backed_up = loss is None
            return loss
        return None

    def _restore_if_lost(self) -> None:
        """Put back what another program has taken out of the ref."""
        loss = self._back_up()
        if loss is None:
            return
        from gitmem.sync.restore import Restorer

        tree = Restorer(self._indexer).restored_tree()
        count = len(loss.records) + len(loss.tombstones)
        # The chain starts anew: a rewritten history may hold purged records, or copies of records under other paths.
        commit = self._commit(tree, None, layout.subject("restore", count))
        # Before the move, after which nothing shows that these are due.
        self._notices.note_altered(LOCAL_REF, loss.records)
        self._notices.note_restored(tree, count)
        if loss.tombstones or self._index.is_purge_pending(LOCAL_REF):
            cleanup.drop_copies(self._repo)
        self._move(commit, leaves_work=True)
        cleanup.drop_reflogs(self._repo)

    # Moving

    def _commit(self, tree: str, parent: str | None, message: str) -> str:
        """Write a commit that stays in this clone. It is never signed, so recording never waits for a key."""
        made_by = layout.identities(self._repo)
        return layout.write_commit(self._indexer.objects, tree, parent, made_by, self._subject or message)

    def _stamp(self) -> str:
        tips = self._repo.tip(LOCAL_REF), self._repo.tip(NOTES_REF)
        return key_of(self._indexer.shared_trees(), tips, self._indexer.backup.stamp())

    def _move(self, commit: str, *, appending: bool = False, leaves_work: bool = False) -> None:
        """Point the ref and its copy at a commit that is already on disk.

        `appending` says that the commit has new records, and `leaves_work` that a merge must follow it.
        """
        repo = self._repo
        old = repo.tip(LOCAL_REF)
        if old == commit and repo.tip(NOTES_REF) == commit:
            return
        stamp_before = self._stamp()
        fetched_before = self._indexer.fetched_trees()

        repo.move_refs((LOCAL_REF, commit, old or layout.null_id(commit)), (NOTES_REF, commit, None))
        if appending:  # At once: if a later step fails, the user must not be told that nothing was stored.
            self.appended = True
        self._indexer.reindex()
        self._back_up()

        # Our own move leaves nothing new to merge. A plain `git fetch` takes no store lock, and may have come between.
        was_merged = not leaves_work and self.is_backed_up and self._cache.get(_MERGED) == stamp_before
        if was_merged and self._indexer.fetched_trees() == fetched_before:
            self._cache.put(_MERGED, self._stamp())
        cleanup.count_write(repo, self._indexer.shared_trees(), self._cache)
