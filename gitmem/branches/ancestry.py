"""Questions about ancestry. Git is asked only for commits that are new since the last time."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Collection, Iterable

from gitmem.branches.patience import Patience
from gitmem.cache import commits as stored
from gitmem.cache.commits import CommitSet, CommitTable, holds
from gitmem.cache.database import Database
from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.git import history
from gitmem.git.history import ListedCommit
from gitmem.git.repo import Repo

# A long history is read only as far back as memory reaches: first this many first parents, then several times more.
_FIRST_DEPTH = 1_000
_DEEPER_BY = 8
_KNOWN_TIPS = 20  # So many of the newest commits tell git where to stop, beside the branches that have not moved.


class Ancestry:
    """`branch_tips` returns the commits of all branches, which are read together with whatever is asked for.

    A `CommitSet` is valid until `edition` changes, which the methods that read further back may do.
    """

    def __init__(
        self, repo: Repo, cache: ResultCache, patience: Patience, branch_tips: Callable[[], Collection[str]]
    ) -> None:
        self.patience = patience
        self._repo = repo
        self._database = cache.database
        self._cache = cache
        self._branch_tips = branch_tips
        self._table: CommitTable | None = None
        self._asked: set[str] = set()  # Git was asked for these, so any that the table lacks is absent or too old.

    @property
    def table(self) -> CommitTable:
        if self._table is None or self._table.connection is not self._database.connection:  # A purge replaces it.
            self._table = self._open(_FIRST_DEPTH)
        return self._table

    @property
    def edition(self) -> str:
        """The stamp for cached results that hold numbers of commits."""
        return str(self.table.edition.id)

    # By id. These may read further back.

    def contained(self, commits: Iterable[str], *tips: str | None) -> set[str]:
        """Return those of the commits that are, or are ancestors of, any of the tips."""
        asked, present = set(commits), [tip for tip in tips if tip]
        if not present or asked.issubset(present):
            return asked.intersection(present)
        self.reach_back_to(asked, present)
        return self.contained_so_far(asked, *present)

    def contained_so_far(self, commits: Iterable[str], *tips: str | None) -> set[str]:
        """Return those of the commits that are ancestors of any of the tips, within the history that has been read."""
        found = self.history(*tips)
        return {commit for commit, number in self.table.numbers(commits).items() if holds(found, number)}

    def contains(self, commit: str, *tips: str | None) -> bool:
        """Return whether a commit is, or is an ancestor of, any of the tips."""
        return bool(self.contained([commit], *tips))

    def existing(self, commits: Iterable[str]) -> set[str]:
        """Return those of the commits that this clone has, or had when they were read."""
        asked = set(commits)
        self.reach_back_to(asked)
        return set(self.table.numbers(asked))

    def time_of(self, commit: str) -> int:
        """Return when a commit of this clone was committed."""
        self.reach_back_to([commit])
        return next(iter(self.table.times(commit)), 0)

    def merge_base(self, commit: str, others: Collection[str]) -> str | None:
        """Return a best common ancestor of a commit and any of the others, or None if there is none."""
        if commit in others:
            return commit
        while others:
            common = self.history(*others) & self.history(commit)
            if common:
                newest = common.bit_length() - 1  # No other common ancestor can descend from it.
                return self.table.ids([newest])[newest]
            if not self._deepen():
                break
        return None

    def may_revert(self, old: str, new: str) -> bool:
        """Return whether any of the commits that one tip has and another lacks may be a revert."""
        self.reach_back_to([old], [new])
        return bool(self.history(new) & ~self.history(old) & self.table.possible_reverts())

    def reach_back_to(self, commits: Collection[str], tips: Collection[str] = ()) -> None:
        """Read as much history as it takes to know each of the commits that this clone has."""
        while True:
            unknown = set(commits).difference(self.table.numbers(commits))
            unknown = {commit for commit in unknown if not self._cache.get(f"absent/{commit}", self.edition)}
            self._read({*unknown, *tips})
            unknown.difference_update(self.table.numbers(unknown))
            too_old = history.existing(self._repo, unknown) if self.table.edition.floor else set()
            if not too_old:
                break
            self._deepen()
        # One that is fetched later comes with a branch, and is read with that.
        for commit in unknown:
            self._cache.put(f"absent/{commit}", True, self.edition)

    def reach_back_in_time(self, time: int) -> None:
        """Read as much history as it takes to know what was committed since a time."""
        while (floor := self.table.edition.floor) and self._time_of_floor(floor) >= time:
            self._deepen()

    def _time_of_floor(self, floor: str) -> int:
        key = f"committed/{floor}"
        if self._cache.get(key) is None:
            self._cache.put(key, history.commit_time(self._repo, floor))
        return int(self._cache.get(key))

    # As sets

    def history(self, *tips: str | None) -> CommitSet:
        """Return the tips and all their ancestors. A tip that this clone lacks adds nothing."""
        present = [tip for tip in tips if tip]
        self._read(present)
        numbers = list(self.table.numbers(present).values())
        return self.table.history(numbers[0]) if len(numbers) == 1 else self.table.history_of_all(numbers)

    # Reading from git

    def _read(self, tips: Iterable[str]) -> None:
        """Add the history of these commits to the table."""
        wanted = set(tips) - self._asked
        if not wanted or len(self.table.numbers(wanted)) == len(wanted):
            return
        listed = self._list_new(self.table, wanted)
        try:
            self.table.add(listed)
        except sqlite3.OperationalError:
            if not self._database.on_disk:
                raise
            self._table = self._open_in_memory(self.table.edition.depth)
            self._read(wanted)
        self._asked |= wanted

    def _list_new(self, table: CommitTable, tips: set[str]) -> list[ListedCommit]:
        wanted = {*tips, *self._branch_tips()}
        known = table.numbers(wanted)
        floor = [table.edition.floor] if table.edition.floor else []
        return history.list_commits(self._repo, wanted - known.keys(), [*known, *table.newest(_KNOWN_TIPS), *floor])

    def _deepen(self) -> bool:
        """Start again with more of the history. Return False if all of it is there already."""
        edition = self.table.edition
        if edition.floor:
            depth = edition.depth * _DEEPER_BY
            with self.patience.spending(takes_long=depth > _FIRST_DEPTH * _DEEPER_BY):
                self._table = self._open(depth)
        return edition.floor is not None

    def _open(self, depth: int) -> CommitTable:
        """Return the table of an edition that is at least this deep."""
        self._asked = set()
        shallow, head = key_of(self._repo.shallow), self._repo.head
        edition = stored.latest_edition(self._database, shallow)
        if edition and edition.depth >= depth:
            return CommitTable(self._database, edition)
        floor = history.first_parent(self._repo, head, depth) if head else None
        table = CommitTable(self._database, stored.new_edition(shallow, depth, floor))
        try:
            table.begin(self._list_new(table, {head} if head else set()))
        except sqlite3.OperationalError:
            if not self._database.on_disk:
                raise
            return self._open_in_memory(depth)
        return table

    def _open_in_memory(self, depth: int) -> CommitTable:
        """Leave a cache that is busy, full or read-only. The operation may have stored records, and must not fail."""
        self._database = Database(None, wait=0)
        return self._open(depth)
