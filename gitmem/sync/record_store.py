"""All the records of a clone: the union of its own ref and the fetched ones, minus what is erased."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from gitmem.cache.database import Database
from gitmem.cache.index import Index, StoredRecord
from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.errors import GitError
from gitmem.git import trees
from gitmem.git.objects import Objects, open_objects
from gitmem.git.repo import Repo
from gitmem.model.records import MemoryId, Record, RecordId, Version
from gitmem.store import layout
from gitmem.store.inbox import DECIDED, Inbox
from gitmem.store.layout import LOCAL_REF, NOTES_REF
from gitmem.store.lock import StoreLock, UnwritableError
from gitmem.store.private import PRIVATE, PrivateStore
from gitmem.sync import remotes
from gitmem.util.progress import Progress
from gitmem.util.text import SHORT_ID, plural

if TYPE_CHECKING:
    from gitmem.model.sealing import Sealed
    from gitmem.sync.trust import Trust

_PACK_EVERY = 100  # Writes.


class RecordStore:
    """`wait` is how many seconds to wait for another writer."""

    def __init__(
        self, repo: Repo, warn: Callable[[str], None], wait: float, trust: Trust | None, progress: Progress | None
    ) -> None:
        self._progress = progress
        self.trust = trust
        self.repo = repo
        self.objects = open_objects(repo)
        self.warn = warn
        self.database = Database(repo.state_dir, wait)
        self.cache = ResultCache(self.database)
        self.index = Index(self.database, partial(trust.accepts, memo=self.cache) if trust else None)
        self.private = PrivateStore(repo)
        self.appended = False
        self._lock = StoreLock(repo.state_dir)
        self._wait = wait

    def close(self) -> None:
        self.objects.close()
        self.private.objects.close()
        self.database.connection.close()

    def sources(self) -> dict[str, str]:
        """The tree of each ref that holds records."""
        names = (LOCAL_REF, *(remotes.tracking_ref(self.repo, remote) for remote in self.repo.remotes))
        refs = self.repo.refs
        return {name: refs[name].tree for name in names if name in refs and refs[name].tree}

    def indexed(self) -> dict[str, str]:
        return self.sources() | ({PRIVATE: tree} if (tree := self.private.tree) else {})

    def refresh(self) -> None:
        """Catch up with the refs, and back up fetched records in the local ref if that can be done at once."""
        self.reindex()
        if self.cache.get("folded") != self._stamp() or self.private.erasing:
            with contextlib.suppress(UnwritableError, GitError, OSError), self.writing(wait=0):
                pass

    @contextlib.contextmanager
    def writing(self, wait: float | None = None) -> Iterator[None]:
        """Hold the lock, with the index current and all fetched records folded in."""
        with self._lock.held(self._wait if wait is None else wait):
            self.repo.reload_refs()
            self.private.repo.reload_refs()
            self.reindex()
            if self.cache.get("folded") != self._stamp():
                self._merge_fetched()
            if self.private.erasing:
                with contextlib.suppress(GitError, OSError):  # The mark stays, and other work need not wait for it.
                    self.private.finish_erasing(self.rebuild)
            yield

    def append(self, records: Sequence[Sealed], message: str) -> None:
        """Add records in one commit, which is on disk when this returns."""
        if not records:
            return
        with self.writing():
            if shared := [sealed for sealed in records if not sealed.record.private]:
                self._append_shared(shared, message)
            if private := [sealed for sealed in records if sealed.record.private]:
                self.private.append(private, self._people(), message)
                self.appended = True
                self.reindex()
                self._count_write(self.private.repo, [LOCAL_REF])

    def _append_shared(self, records: Sequence[Sealed], message: str) -> None:
        erased = {sealed.record.memory: sealed for sealed in records if sealed.record.type == "erase"}
        if not erased:
            commit = self.commit(self.extend(LOCAL_REF, new=records), self.repo.tip(LOCAL_REF), message)
            self._move(commit, appending=True)
            return
        # The tombstones are made durable first. Folding then takes out what they bar, and if that is cut short,
        # the next command finishes it.
        edits = {layout.tombstone_path(key): self.objects.write("blob", s.raw) for key, s in erased.items() if key}
        tree = trees.edit(self.objects, self.sources().get(LOCAL_REF), edits) or ""
        self._move(self.commit(tree, None, message), folded=False, appending=True)
        self._merge_fetched()

    def unsigned_purges(self) -> dict[MemoryId, tuple[RecordId, Record]]:
        """Tombstones that have no effect, and that this clone's user has not turned down."""
        found = {r.memory: (key, r) for key, r in self.index.tombstones(trusted=False).items() if r.memory}
        decided = Inbox(self.repo.state_dir).names(DECIDED) if found else []
        known = self.index.histories(found)
        return {memory: pair for memory, pair in found.items() if memory in known and pair[0] not in decided}

    def erase_private(self, records: Sequence[RecordId]) -> None:
        self.private.erase(records, self._people())
        self.private.finish_erasing(self.rebuild)

    def rebuild(self) -> bool:
        """Returns whether all of the old cache is gone."""
        wiped = self.database.wipe()
        self.reindex()
        return wiped

    def reindex(self) -> None:
        """A cache that fails is replaced here: running the operation again would repeat a write that has been made."""
        try:
            self._reindex()
        except sqlite3.DatabaseError as error:
            self.database.recover(error)
            self._reindex()

    def _reindex(self) -> None:
        policy = self.trust.stamp if self.trust else ""
        if self.index.policy() not in (None, policy):
            self.database.wipe()
        if self.index.trees() == self.indexed():
            return
        from gitmem.cache.ingest import Ingest

        if self.repo.promisors:
            from gitmem.git import partial_clone

            partial_clone.complete(self.repo, [self.repo.refs[name].oid for name in self.sources()])
        rejected = self.index.rejected()
        with self.database.writing() as db:
            # Refs are read again under the cache's lock, lest an older view overwrite a newer one.
            self.repo.reload_refs()
            self.private.repo.reload_refs()
            ingest = Ingest(db, self.objects_of, self.trust.accepts if self.trust else None, self._progress)
            ingest.run(self.indexed())
            db.execute("REPLACE INTO policy (rowid, stamp) VALUES (1, ?)", (policy,))
            if ingest.outdated:  # Should the wipe not happen, the next command does it.
                db.execute("UPDATE policy SET stamp = 'outdated'")
        if ingest.outdated:
            self.reindex()
            return
        if ingest.news:
            self.warn(f"{plural(len(ingest.news), 'record')} from a newer gitmem: kept and passed on, but not read")
        if unread := [item for item in self.index.rejected().items() if item[0] not in rejected]:
            record, reason = unread[0]
            self.warn(f"Skipped {plural(len(unread), 'record')} that cannot be read ({record[:SHORT_ID]}: {reason})")

    def objects_of(self, source: str) -> Objects:
        return self.private.objects if source == PRIVATE else self.objects

    def extend(
        self,
        source: str,
        known: Sequence[StoredRecord] = (),
        new: Sequence[Sealed] = (),
        withheld: Iterable[StoredRecord] = (),
    ) -> str:
        """A ref's tree with more records and every tombstone, without what is barred, and with its notes redone.

        `withheld` are all the records that it will still lack.
        """
        objects, barred = self.objects, self.index.purged_in(source)
        edits: dict[str, str | None] = {layout.record_path(record.id): None for record in barred}
        edits |= {layout.record_path(record.id): record.blob for record in known}
        edits |= {layout.record_path(record.id): objects.write("blob", record.raw) for record in new}
        edits |= {layout.tombstone_path(key): blob for key, blob in self.index.tombstones_missing_from(source).items()}

        arriving: dict[str | None, list[Version]] = {held.commit: [] for held in (*barred, *known)}
        for sealed in new:
            if content := sealed.record.content:
                arriving.setdefault(sealed.record.origin.commit, []).append(
                    Version(sealed.id, "", sealed.record, content)
                )
        absent: dict[str | None, list[RecordId]] = {}
        for held in withheld:
            absent.setdefault(held.commit, []).append(held.id)
        for commit, fresh in arriving.items():
            if commit:
                edits[layout.note_path(commit)] = self._note(commit, absent.get(commit, []), fresh)
        return trees.edit(objects, self.sources().get(source), edits) or objects.write("tree", b"")

    def _note(self, commit: str, absent: list[RecordId], new: list[Version]) -> str | None:
        ids, total = self.index.on_commit(commit, absent, layout.NOTE_LINES)
        newest = [*self.index.by_id(ids), *new]
        return self.objects.write("blob", layout.render_note(newest, total + len(new))) if newest else None

    def commit(self, tree: str, parent: str | None, message: str) -> str:
        return layout.write_commit(self.objects, tree, parent, self._people(), message)

    def _people(self) -> dict[str, str]:
        """Servers may check who made a commit, so it carries the user's own identity."""
        return {"author": self.repo.identity("author"), "committer": self.repo.identity("committer")}

    def _stamp(self) -> str:
        return key_of(self.sources(), self.repo.tip(LOCAL_REF), self.repo.tip(NOTES_REF))

    def _merge_fetched(self) -> None:
        """Copy what was fetched into the local ref, so that every clone is a full backup."""
        repo, index = self.repo, self.index
        fetched = {name: tree for name, tree in self.sources().items() if name != LOCAL_REF}
        tip = repo.tip(LOCAL_REF)
        lacking = index.missing_from(LOCAL_REF)
        for name in fetched:
            remotes.Ledger(repo, name).add(index.held_by(name, (record.id for record in lacking)))
        erasing = index.tombstones_missing_from(LOCAL_REF) or index.purged_in(LOCAL_REF)
        if erasing:  # Ahead of the move, after which nothing would show that this is still to do.
            self.drop_branch_copies()
        if lacking or erasing:
            # A fetched commit that already holds everything becomes the local one.
            read = (name for name, tree in fetched.items() if index.trees().get(name) == tree)
            whole = (name for name in read if not index.missing_from(name) and not index.tombstones_missing_from(name))
            tip = next((repo.tip(name) for name in whole if not index.purged_in(name)), None)
            if tip is None:
                # After an erasure the chain starts anew, or its history would keep the erased records.
                parent = None if erasing else repo.tip(LOCAL_REF)
                tip = self.commit(self.extend(LOCAL_REF, lacking), parent, f"Fetch {plural(len(lacking), 'record')}")
        if tip is not None:
            self._move(tip)
        # Where reflogs are kept, every fold empties them, and so finishes an erasure that was cut short.
        logged = erasing or repo.setting("core.logallrefupdates") == "always"
        if not logged or self.drop_reflogs():
            self.cache.put("folded", self._stamp())

    def drop_reflogs(self) -> bool:
        """They would keep erased records alive. We write none, but `core.logAllRefUpdates=always` does.

        Returns whether that worked.
        """
        git = self.repo.git
        ours = (name for name in self.repo.refs if name.startswith(("refs/memory", NOTES_REF)))
        logged = [name for name in ours if git.attempt("reflog", "exists", name).code != 1]
        return not logged or not git.attempt("reflog", "expire", "--expire=now", *logged).code

    def drop_branch_copies(self) -> None:
        """A memory branch also has an ordinary remote-tracking ref, which the next fetch makes again."""
        repo = self.repo
        copies = [f"refs/remotes/{remote}/{layout.BRANCH}" for remote in repo.remotes]
        if present := [name for name in copies if name in repo.refs]:
            repo.move_refs(*((name, None, None) for name in present))

    def drop_outdated(self) -> None:
        """Delete the fetched refs that hold erased records, and those of remotes that are gone."""
        with self.writing():
            current = self.sources()
            fetched = (name for name in self.repo.refs if name.startswith("refs/memory-remotes/"))
            if outdated := [name for name in fetched if name not in current or self.index.purged_in(name)]:
                self.repo.move_refs(*((name, None, None) for name in outdated))
                self.reindex()

    def adopt(self, source: str) -> None:
        """Share a remote's commit when the local tree is the same, so that history holds one chain, not two."""
        sources = self.sources()
        if source in sources and sources[source] == sources.get(LOCAL_REF):
            self._move(self.repo.refs[source].oid)

    def _move(self, commit: str, *, folded: bool = True, appending: bool = False) -> None:
        repo = self.repo
        before = self._stamp()
        if (repo.tip(LOCAL_REF), repo.tip(NOTES_REF)) != (commit, commit):
            fetched = {**self.sources(), LOCAL_REF: ""}
            repo.move_refs((LOCAL_REF, commit, repo.tip(LOCAL_REF) or "0" * len(commit)), (NOTES_REF, commit, None))
            self.appended |= appending
            self.reindex()
            # Still folded, unless a fetch came in between.
            if folded and self.cache.get("folded") == before and {**self.sources(), LOCAL_REF: ""} == fetched:
                self.cache.put("folded", self._stamp())
            self._count_write(repo, self.sources())

    def _count_write(self, repo: Repo, refs: Iterable[str]) -> None:
        key = key_of("writes", repo.common_dir)
        self.cache.put(key, writes := ((self.cache.get(key) or 0) + 1) % _PACK_EVERY)
        if not writes:
            from gitmem.git.packing import pack_loose

            pack_loose(repo, refs)
