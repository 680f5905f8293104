"""Fetching records from a remote and publishing records to it."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from gitmem.cache.index import StoredRecord
from gitmem.errors import GitError
from gitmem.git import network
from gitmem.git.network import Endpoint
from gitmem.store.layout import LOCAL_REF
from gitmem.sync import remotes
from gitmem.sync.record_store import RecordStore
from gitmem.util.text import plural

_TRIES = 30

Choice = Callable[[list[StoredRecord]], list[StoredRecord]]


class Exchange:
    """Talks to one remote. With a timeout, all of it together takes no longer and never prompts."""

    def __init__(self, archive: RecordStore, endpoint: Endpoint, timeout: float | None) -> None:
        self._archive = archive
        self._repo = archive.repo
        self._endpoint = endpoint
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self.received = 0
        self._carrier = remotes.carrier(self._repo, endpoint.remote)
        self._tracking = remotes.tracking_ref(self._repo, endpoint.remote)

    @property
    def _time_left(self) -> float | None:
        return None if self._deadline is None else max(0.1, self._deadline - time.monotonic())

    def fetch(self) -> None:
        """Bring the tracking ref to what the remote has, and fold that in."""
        repo, archive = self._repo, self._archive
        tip = network.remote_tip(repo, self._endpoint, self._carrier, self._time_left)
        if tip == repo.tip(self._tracking):
            return
        with archive.writing():  # What the tracking ref holds now is kept, whatever became of the remote.
            if tip is None:
                repo.move_refs((self._tracking, None, None))
            known = archive.index.count()
        if tip is not None:
            try:
                network.fetch(repo, self._endpoint, self._carrier, self._tracking, self._time_left)
            except GitError:
                if not os.path.exists(os.path.join(repo.common_dir, f"{self._tracking}.lock")):
                    raise
                with archive.writing():  # Deleting the ref clears the lock file that a killed fetch left.
                    repo.move_refs((self._tracking, None, None))
                network.fetch(repo, self._endpoint, self._carrier, self._tracking, self._time_left)
        archive.refresh()
        self.received += max(0, archive.index.count() - known)

    def publish(self, choose: Choice) -> list[StoredRecord]:
        """Put one commit on the remote's tip, and return the records that it added. Call `fetch` first.

        `choose` picks among the records that the remote has never had; those it has lost are always restored.
        """
        for attempt in range(_TRIES):
            tip = self._repo.tip(self._tracking)
            try:
                return self._push_onto(tip, choose)
            except GitError:
                if self._time_left == 0.1:
                    raise
                # Random pauses keep racing publishers from meeting again.
                time.sleep(os.urandom(1)[0] / 255 * 0.05 * min(attempt + 1, 8))
                self.fetch()
                if self._repo.tip(self._tracking) == tip:  # Not a lost race: the remote refuses.
                    raise
        raise GitError(f"others pushed memory first, {_TRIES} times in a row")

    def _push_onto(self, tip: str | None, choose: Choice) -> list[StoredRecord]:
        archive, index, tracking = self._archive, self._archive.index, self._tracking
        sources = archive.sources()
        if sources.get(LOCAL_REF) in (None, sources.get(tracking)) and not index.purged_in(tracking):
            return []
        ledger = remotes.Ledger(self._repo, tracking)
        with archive.writing():
            if self._repo.tip(tracking) != tip:
                raise GitError("another process fetched meanwhile")
            # An unsigned purge has no effect here, but it may be of a real leak, which must not be spread again.
            contested = archive.unsigned_purges()
            absent = index.missing_from(tracking)
            lacking = [record for record in absent if record.memory not in contested]
            lost = ledger.among(record.id for record in lacking)
            sending = [record for record in lacking if record.id in lost]
            sending += choose([record for record in lacking if record.id not in lost])
            erasing = index.tombstones_missing_from(tracking) or index.purged_in(tracking)
            if not sending and not erasing:
                return []
            tree = archive.extend(tracking, sending, withheld=set(absent).difference(sending))
            commit = archive.commit(tree, None if erasing else tip, f"Publish {plural(len(sending), 'record')}")
        network.push(self._repo, self._endpoint, commit, self._carrier, tip, self._time_left)
        with archive.writing():
            ledger.add(record.id for record in sending if record.id not in lost)
            if self._repo.tip(tracking) == tip:
                self._repo.move_refs((tracking, commit, None))
                archive.reindex()
            archive.adopt(tracking)
            if erasing:
                archive.drop_branch_copies()
                archive.drop_reflogs()
        return sending
