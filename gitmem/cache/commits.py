"""The commit graph as the cache keeps it, so that a question about ancestry needs no git process.

Each commit gets a number, and parents always have lower ones. A set of commits is then one integer, with the bit of
each member's number set. `a & b` is the intersection of two sets, and `a & ~b` their difference.
"""

from __future__ import annotations

import heapq
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from gitmem.cache.database import Database
from gitmem.cache.lookup import LIST, as_json_list
from gitmem.git.history import ListedCommit

CommitSet = int

_CHECKPOINT_EVERY = 32  # So many commits apart, a commit's whole history is stored. No walk goes much further.
_TREE_DIGITS = 12
_AT_ANY_OF = f"(committed IN {LIST} OR authored IN {LIST})"


def members(commits: CommitSet) -> Iterator[int]:
    """Yield the numbers in a set, newest first."""
    digits = f"{commits:b}"
    at = digits.find("1")
    while at >= 0:
        yield len(digits) - 1 - at
        at = digits.find("1", at + 1)


def holds(commits: CommitSet, number: int) -> bool:
    return bool(commits >> number & 1)


def compress(commits: CommitSet) -> bytes:
    """Return a set in a few bytes. Histories are long runs of ones."""
    return zlib.compress(commits.to_bytes((commits.bit_length() + 7) // 8, "little"), 1)


def expand(compressed: bytes) -> CommitSet:
    return int.from_bytes(zlib.decompress(compressed), "little")


class Edition(NamedTuple):
    """One numbering of the commits. It only ever grows, and a deeper or a differently cut graph is a new one."""

    id: int
    shallow: str  # A stamp of where the clone's history is cut off.
    depth: int  # How many first parents of the default branch it covered at first.
    floor: str | None  # This commit and its ancestors are left out.


def latest_edition(database: Database, shallow: str) -> Edition | None:
    query = "SELECT id, shallow, depth, floor FROM commit_editions WHERE shallow = ? ORDER BY rowid DESC"
    row = database.connection.execute(query, (shallow,)).fetchone()
    return Edition(*row) if row else None


def new_edition(shallow: str, depth: int, floor: str | None) -> Edition:
    """Return an edition that is not stored yet. `CommitTable.begin` stores it."""
    return Edition(int.from_bytes(os.urandom(4)), shallow, depth, floor)


class CommitTable:
    """The commits of one edition."""

    def __init__(self, database: Database, edition: Edition) -> None:
        self.edition = edition
        self.connection = database.connection
        self._database = database
        self._numbers: dict[str, int] = {}
        self._histories: dict[int, CommitSet] = {}
        self._possible_reverts: CommitSet | None = None

    def _select(self, columns: str, condition: str, *values: object) -> list[Any]:
        query = f"SELECT {columns} FROM commits WHERE edition = ? AND {condition}"
        return self.connection.execute(query, (self.edition.id, *values)).fetchall()

    # Single commits

    def numbers(self, commits: Iterable[str]) -> dict[str, int]:
        """Return the number of each of the commits that the table has."""
        asked = set(commits)
        unknown = asked.difference(self._numbers)
        if unknown:
            self._numbers.update(self._select("id, number", f"id IN {LIST}", as_json_list(unknown)))
        return {commit: self._numbers[commit] for commit in asked if commit in self._numbers}

    def ids(self, numbers: Iterable[int]) -> dict[int, str]:
        """Return the id of each number."""
        return dict(self._select("number, id", f"number IN {LIST}", as_json_list(numbers)))

    def times(self, commit: str) -> tuple[int, ...]:
        """Return when a commit was committed and authored, or nothing if the table lacks it."""
        return next(iter(self._select("committed, authored", "id = ?", commit)), ())

    def made_at(self, times: set[int]) -> dict[int, list[int]]:
        """Return, for each of the times, the commits that were committed or authored in that second."""
        asked, found = as_json_list(times), defaultdict(list)
        for number, *both in self._select("number, committed, authored", _AT_ANY_OF, asked, asked):
            for time in times.intersection(both):
                found[time].append(number)
        return found

    def first_after(self, time: int, among: CommitSet) -> str | None:
        """Return the first commit of a set that was committed later than a time."""
        query = "SELECT number, id FROM commits WHERE edition = ? AND committed > ? ORDER BY number"
        later = self.connection.execute(query, (self.edition.id, time))
        return next((commit for number, commit in later if holds(among, number)), None)

    def newest(self, limit: int) -> list[str]:
        """Return the commits that were added last."""
        return [commit for (commit,) in self._select("id", "TRUE ORDER BY number DESC LIMIT ?", limit)]

    # Sets

    def possible_reverts(self) -> CommitSet:
        """Return the commits that speak of undoing something, or that bring back the very files of an ancestor."""
        if self._possible_reverts is None:
            self._possible_reverts = sum(1 << number for (number,) in self._select("number", "may_revert"))
        return self._possible_reverts

    def history(self, number: int) -> CommitSet:
        """Return a commit and all its ancestors."""
        if number not in self._histories:
            self._histories[number] = self.history_of_all([number])
        return self._histories[number]

    def history_of_all(self, numbers: Iterable[int]) -> CommitSet:
        """Return some commits and all their ancestors. The walk goes newest first, and stops at checkpoints."""
        found = 0
        waiting = sorted(-number for number in numbers)
        while waiting:
            number = -heapq.heappop(waiting)
            if holds(found, number):
                continue
            if number in self._histories:
                found |= self._histories[number]
                continue
            [(parents, checkpoint)] = self._select("parents, history", "number = ?", number)
            if checkpoint:
                found |= expand(checkpoint)
                continue
            found |= 1 << number
            for parent in parents.split():
                heapq.heappush(waiting, -int(parent))
        return found

    # Adding

    def begin(self, commits: Sequence[ListedCommit]) -> None:
        """Store the edition with its first commits. Other processes go on with the one before, which is kept."""
        with self._database.writing() as db:
            db.execute("DELETE FROM commit_editions WHERE rowid < (SELECT max(rowid) FROM commit_editions) - 1")
            db.execute("DELETE FROM commits WHERE edition NOT IN (SELECT id FROM commit_editions)")
            db.execute("INSERT INTO commit_editions VALUES (?, ?, ?, ?)", self.edition)
            self._add(commits)

    def add(self, commits: Sequence[ListedCommit]) -> None:
        """Number those of the commits that are new. Parents must come before their children."""
        if commits:
            with self._database.writing():
                self._add(commits)

    def _add(self, commits: Sequence[ListedCommit]) -> None:
        self._possible_reverts = None
        known = self.numbers({parent for commit in commits for parent in (commit.id, *commit.parents)})
        [(last,)] = self._select("max(number)", "TRUE")
        first = 0 if last is None else last + 1
        for number, commit in enumerate((commit for commit in commits if commit.id not in known), first):
            self._insert(number, commit, [known[parent] for parent in commit.parents if parent in known])
            known[commit.id] = number

    def _insert(self, number: int, commit: ListedCommit, parents: list[int]) -> None:
        tree = commit.tree[:_TREE_DIGITS]
        may_revert = len(parents) == len(commit.parents) == 1 and (
            commit.speaks_of_undoing or self._has_had_tree(parents[0], tree)
        )
        checkpoint = None if number % _CHECKPOINT_EVERY else compress(self.history_of_all(parents) | 1 << number)
        row = (commit.id, " ".join(map(str, parents)), commit.committed, commit.authored, tree, may_revert, checkpoint)
        self.connection.execute("INSERT INTO commits VALUES (?,?,?,?,?,?,?,?,?)", (self.edition.id, number, *row))

    def _has_had_tree(self, parent: int, tree: str) -> bool:
        """Return whether some ancestor of a commit had this tree, which that commit itself does not have."""
        [(latest,)] = self._select("max(number)", "tree = ? AND number <= ?", tree, parent)
        return latest not in (None, parent) and holds(self.history_of_all([parent]), latest)
