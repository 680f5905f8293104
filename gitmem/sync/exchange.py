"""Fetching records from a remote and publishing records to it.

The store lock is never held while talking to the remote, so a slow network keeps no other writer waiting.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import NamedTuple

from gitmem.cache.index import StoredRecord
from gitmem.errors import GitError
from gitmem.git import network
from gitmem.git.network import DamagedRemoteError, Endpoint, RejectedError
from gitmem.git.repo import BareRepo, Repo
from gitmem.model.records import RecordId
from gitmem.store import layout, remote_heads
from gitmem.sync import cleanup, remotes
from gitmem.sync.failures import Failures
from gitmem.sync.record_store import RecordStore
from gitmem.util.text import SHORT_ID, plural, shell_word

_TRIES = 30
_SHORTEST_TIMEOUT = 0.1  # Seconds that a git command gets even when the deadline has passed.
_PAUSE_PER_TRY = 0.05  # In seconds. The longest pause grows by this much with each lost race,
_LONGEST_PAUSE = 0.4  # up to this.

# Given the records that a remote has never had, it returns those to publish.
Choice = Callable[[list[StoredRecord]], list[StoredRecord]]


class _Plan(NamedTuple):
    """What a push would change on the remote."""

    records: list[StoredRecord]  # Those that it adds.
    first_time: list[RecordId]  # Those of them that the remote has never had.
    withheld: set[StoredRecord]  # Those that the remote will still lack.
    purging: bool


class Exchange:
    """Talks to one remote. With a timeout, all of it together takes no longer and never prompts."""

    def __init__(self, store: RecordStore, endpoint: Endpoint, timeout: float | None) -> None:
        self._store = store
        self._repo = store.repo
        self._endpoint = endpoint
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._remote_ref = remotes.remote_ref(self._repo, endpoint.remote)
        self._tracking_ref = remotes.tracking_ref(self._repo, endpoint.remote)
        self._ledger = remotes.Ledger(self._repo, self._tracking_ref)
        self.failures = Failures(self._repo, endpoint.remote, self._remote_ref)
        self._last_plan: tuple[object, _Plan | None] | None = None  # With what it was made from.
        self._damaged_tip: str | None = None  # The remote's commit, while the tracking ref only stands in for it.
        self.received = 0  # How many new records all fetches have brought.

    def _timeout(self) -> float | None:
        """Return how many seconds the next git command may take."""
        if self._deadline is None:
            return None
        return max(_SHORTEST_TIMEOUT, self._deadline - time.monotonic())

    def _is_out_of_time(self) -> bool:
        return self._deadline is not None and self._deadline - time.monotonic() <= _SHORTEST_TIMEOUT

    def _remote_tip(self) -> str | None:
        """Return the commit at which the remote was when last asked."""
        return self._damaged_tip or self._repo.tip(self._tracking_ref)

    # Fetching

    def fetch(self, *, prefer_branch: bool = False) -> None:
        """Bring the tracking ref to what the remote has, and merge that into the local ref.

        With `prefer_branch`, the memory branch is read if the remote has one, however this clone is set up.
        """
        refs = (self._remote_ref, layout.BRANCH_REF, "HEAD")
        tips = network.remote_tips(self._repo, self._endpoint, refs, self._timeout())
        if layout.BRANCH_REF in tips and self._remote_ref != layout.BRANCH_REF:
            if prefer_branch:
                self._remote_ref = layout.BRANCH_REF
            else:
                self._store.warn(f"{remotes.describe_move(self._endpoint.remote)}. Follow it with: git mem init")
        if tips.get(self._remote_ref) != self._remote_tip():
            self._catch_up(tips.get(self._remote_ref), tips.get("HEAD"))
        self.failures.clear("fetch")

    def _catch_up(self, remote_tip: str | None, remote_head: str | None) -> None:
        store = self._store
        self._damaged_tip = None
        remote_heads.note(self._repo, self._endpoint.remote, remote_head)
        # Taking the lock merges the tracking ref before it is overwritten, in case the remote has lost records.
        with store.writing():
            if remote_tip is None:
                cleanup.delete_refs(self._repo, [self._tracking_ref])
            count_before = store.index.count()
        if remote_tip is not None:
            try:
                self._download()
            except DamagedRemoteError:
                self._salvage(remote_tip)
        store.refresh()
        self.received += max(0, store.index.count() - count_before)

    def _download(self) -> None:
        """Run `git fetch`, and once more if it failed on a lock file that a killed fetch left."""
        repo = self._repo
        try:
            network.fetch(repo, self._endpoint, self._remote_ref, self._tracking_ref, self._timeout())
        except GitError:
            if not os.path.exists(os.path.join(repo.common_dir, f"{self._tracking_ref}.lock")):
                raise
            with self._store.writing():
                cleanup.delete_refs(repo, [self._tracking_ref])  # This clears the lock file.
            network.fetch(repo, self._endpoint, self._remote_ref, self._tracking_ref, self._timeout())

    def _salvage(self, tip: str) -> None:
        """Point the tracking ref at a commit with all that is sound in the remote's. `publish` then puts that there."""
        from gitmem.store import whole_trees
        from gitmem.sync.salvage import salvage

        store, remote = self._store, self._endpoint.remote
        files = salvage(self._repo, self._endpoint, tip, self._timeout)
        if files is None:  # Replacing it unread could lose records that no clone has.
            raise DamagedRemoteError(
                f"its memory is damaged in commit {tip[:SHORT_ID]}, and the host does not send the sound parts alone. "
                "Run `git mem sync` in a clone on that host, or have each clone publish its memory again "
                f"after: git push {shell_word(remote)} :{self._remote_ref}"
            )
        with store.writing():
            tree = whole_trees.write_tree(store.objects, files)
            message = layout.subject("salvage", len(files))
            commit = layout.write_commit(store.objects, tree, None, layout.identities(self._repo), message)
            self._repo.move_refs((self._tracking_ref, commit, None))
        self._damaged_tip = tip
        store.warn(
            f"The memory on {remote} is damaged in commit {tip[:SHORT_ID]}. "
            f"Read the {plural(len(files), 'sound record')} there; a sync or a push repairs it"
        )

    # Publishing

    def has_news(self, choose: Choice) -> bool:
        """Return whether there is anything to publish, going by what was last fetched. It opens no connection."""
        return self._plan(choose) is not None

    def differs_at(self, git_dir: str) -> bool:
        """Return whether a remote on this machine, in this folder, has changed since it was last fetched."""
        tip = BareRepo(git_dir, self._repo).git.maybe("rev-parse", "-q", "--verify", self._remote_ref)
        return tip != self._remote_tip()

    def publish(self, choose: Choice, on_received: Callable[[], None] = lambda: None) -> list[StoredRecord]:
        """Put one commit on the remote's tip, and return the records that it added.

        `choose` picks among the records that the remote has never had. Those that it has lost are always restored.
        If the remote has moved since it was fetched, it is fetched again, and `on_received` is told of new records.
        """
        for tries in range(_TRIES):
            remote_tip, received = self._remote_tip(), self.received
            try:
                return self._push_onto(self._repo.tip(self._tracking_ref), choose)
            except RejectedError as error:
                if self._is_out_of_time():
                    raise
                _pause_at_random(tries)
                self.fetch()
                if self._remote_tip() == remote_tip:  # Not a lost race: the remote refuses.
                    self.failures.note("push", error.message)
                    error.hint = refusal_hint(self._remote_ref, self._endpoint.remote, error.message)
                    raise
            if self.received > received:
                on_received()
        raise GitError(f"others pushed memory first, {_TRIES} times in a row")

    def _push_onto(self, tip: str | None, choose: Choice) -> list[StoredRecord]:
        """Try once to publish, which fails if the remote has moved since `tip` was fetched. Return what was sent."""
        store = self._store
        if not self._damaged_tip and self._is_remote_up_to_date():
            return []
        with store.writing():
            if self._repo.tip(self._tracking_ref) != tip:
                raise RejectedError("another process fetched meanwhile")
            plan = self._plan(choose)
            if plan is None:
                return []
            tree = store.trees.with_records(self._tracking_ref, known=plan.records, withheld=plan.withheld)
        # After a purge the old history holds the purged records. After damage, `tip` is only our stand-in.
        commit = self._commit(tree, None if plan.purging or self._damaged_tip else tip, len(plan.records))
        network.push(self._repo, self._endpoint, commit, self._remote_ref, self._damaged_tip or tip, self._timeout())
        self._damaged_tip = None
        self.failures.clear("push")
        # Only once the remote has the commit is anything noted here. If we die first, the next fetch brings it back.
        with store.writing():
            self._note_pushed(plan, commit, tip)
        return plan.records

    def _commit(self, tree: str, parent: str | None, records: int) -> str:
        """Write the commit to push. Signing may wait for a person, so the caller does not hold the store lock."""
        store, made_by = self._store, layout.identities(self._repo)
        message = store.subject or layout.subject("publish", records)
        if not signs_commits(self._repo):
            return layout.write_commit(store.objects, tree, parent, made_by, message)
        from gitmem.git.signing import signed_commit

        store.objects.flush()
        return signed_commit(self._repo, tree, parent, message, self._timeout())

    def _is_remote_up_to_date(self) -> bool:
        """Return whether there is plainly nothing to publish. This needs no lock."""
        trees = self._store.indexer.shared_trees()
        local_tree = trees.get(layout.LOCAL_REF)
        nothing_new = local_tree is None or local_tree == trees.get(self._tracking_ref)
        return nothing_new and not self._store.index.purged_in(self._tracking_ref)

    def _plan(self, choose: Choice) -> _Plan | None:
        """Return what to push, or None if it would change nothing. The answer is kept until records move."""
        if not self._damaged_tip and self._is_remote_up_to_date():
            return None
        inputs = (choose, self._store.index.trees(), self._damaged_tip)
        if self._last_plan is None or self._last_plan[0] != inputs:
            self._last_plan = (inputs, self._new_plan(choose))
        return self._last_plan[1]

    def _new_plan(self, choose: Choice) -> _Plan | None:
        store, tracking_ref = self._store, self._tracking_ref
        # An unsigned purge has no effect here, but it may be of a real leak, which must not be spread again.
        # The same goes for a record that a rewrite of history has altered.
        missing = store.index.missing_from(tracking_ref)
        store.notices.note_altered(tracking_ref, {record.id: record.memory for record in missing})
        contested = {*store.unsigned_purges(), *store.notices.altered()}
        candidates = [record for record in missing if record.memory not in contested]
        lost = self._ledger.among(record.id for record in candidates)
        restored = [record for record in candidates if record.id in lost]
        chosen = choose([record for record in candidates if record.id not in lost])
        sending = restored + chosen
        purging = store.index.is_purge_pending(tracking_ref)
        if not sending and not purging and not self._damaged_tip:
            return None
        return _Plan(sending, [record.id for record in chosen], set(missing).difference(sending), purging)

    def _note_pushed(self, plan: _Plan, commit: str, old_tip: str | None) -> None:
        """Bring this clone in line with a push that succeeded. The caller holds the store lock."""
        # The ledger comes first: once the tracking ref has the records, nothing would add them to it.
        self._ledger.add(plan.first_time)
        if self._repo.tip(self._tracking_ref) == old_tip:  # Otherwise another process has fetched something newer.
            self._repo.move_refs((self._tracking_ref, commit, None))
            self._store.indexer.reindex()
        self._store.local_ref.adopt(self._tracking_ref)
        if plan.purging:  # Last, since each move above may have put the old commit in a reflog.
            cleanup.drop_copies(self._repo)
            cleanup.drop_reflogs(self._repo)


def signs_commits(repo: Repo) -> bool:
    """Return whether the user's commits are signed, and so the memory commits that are published."""
    return repo.enabled("commit.gpgsign")


def refusal_hint(ref: str, remote: str, reason: str) -> str:
    """Return what may help when a host refuses the ref that holds memory."""
    if "unpacker error" in reason:
        return "The host could not store it, and may be out of space. Once that is mended, run: git mem sync"
    if ref == layout.BRANCH_REF:
        first = f"The host must allow pushes to the branch {layout.BRANCH}"
    else:
        option = "" if remote == "origin" else f" --remote {shell_word(remote)}"
        first = f"If the host takes only branches, run `git mem init --branch{option}`"
    return f"{first}. If it has a rule on messages, run `git mem config commit-subject TEXT`. Then: git mem sync"


def _pause_at_random(tries: int) -> None:
    """Sleep for a short random time, which keeps racing publishers from meeting again."""
    import random

    longest = min(tries * _PAUSE_PER_TRY, _LONGEST_PAUSE)
    time.sleep(random.SystemRandom().uniform(0, longest))
