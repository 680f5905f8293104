"""Where the work behind a record is, as seen from one checkout. Most answers come from ancestry, or from the cache."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from gitmem.branches.branches import Branches
from gitmem.branches.patience import OutOfPatienceError
from gitmem.branches.rules import MergeStatus, Undone
from gitmem.cache.index import Index
from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.git import reflogs
from gitmem.git.objects import Objects
from gitmem.model.codec import pack_by_position
from gitmem.model.records import Origin
from gitmem.store import remote_heads

if TYPE_CHECKING:
    from gitmem.branches.finder import WorkFinder

_IN_HISTORY = MergeStatus(in_history=True)


class BranchTracker:
    """Finds the `MergeStatus` that the branch rules ask about, and caches it until any branch moves."""

    def __init__(self, branches: Branches, objects: Objects, index: Index, cache: ResultCache) -> None:
        self.branches = branches
        self._repo = branches.repo
        self._objects = objects
        self._index = index
        self._cache = cache

    @cached_property
    def finder(self) -> WorkFinder:
        from gitmem.branches.finder import WorkFinder

        return WorkFinder(self.branches, self._objects, self._index, self._cache)

    def statuses(self, origins: Mapping[str, Origin], head: str | None, branch: str | None) -> dict[str, MergeStatus]:
        """Return the status of each origin, by its key, as seen from a commit and the local branch that is at it.

        An origin is left out if patience ran out before its work was found.
        """
        commits = {origin.work_commit for origin in origins.values() if origin.work_commit}
        try:
            ancestors = self.branches.ancestry.contained(commits, head)
        except OutOfPatienceError:
            ancestors = self.branches.ancestry.contained_so_far(commits, head)
        before_a_revert = self._before_a_revert(ancestors, head)
        statuses = {}
        unsettled = {}
        for key, origin in origins.items():
            may_be_undone = origin.edits_under_way or (origin.witnesses and origin.work_commit in before_a_revert)
            if origin.universal or (origin.work_commit in ancestors and not may_be_undone):
                statuses[key] = _IN_HISTORY
            else:
                unsettled[key] = origin
        if unsettled:
            statuses |= self._cached_statuses(unsettled, head, branch)
        return statuses

    def _before_a_revert(self, ancestors: set[str], head: str | None) -> set[str]:
        """Return those of HEAD's ancestors that a later commit may have reverted."""
        if not ancestors - {head}:
            return set()
        ancestry = self.branches.ancestry
        last_revert = (ancestry.history(head) & ancestry.table.possible_reverts()).bit_length() - 1
        return {commit for commit, number in ancestry.table.numbers(ancestors).items() if number < last_revert}

    def _cached_statuses(
        self, origins: Mapping[str, Origin], head: str | None, branch: str | None
    ) -> dict[str, MergeStatus]:
        worktree, stamp = key_of(self._repo.git_dir), key_of(self.stamp(), head, branch)
        statuses = {}
        for key in origins:
            cached = self._cache.get(f"status/{worktree}/{key}", stamp)
            if cached:
                *flags, undone = cached
                statuses[key] = MergeStatus._make([*flags, Undone._make(undone) if undone else None])
        if len(statuses) == len(origins):
            return statuses

        from gitmem.branches.work_status import work_out

        unknown = {key: origin for key, origin in origins.items() if key not in statuses}
        with contextlib.suppress(OutOfPatienceError):
            for key, status in work_out(self.finder, unknown, head, branch):
                statuses[key] = status
                fields = [*status[:-1], list(status.undone) if status.undone else None]
                self._cache.put(f"status/{worktree}/{key}", fields, stamp)
        return statuses

    def stamp(self) -> str:
        """Return text that changes whenever a record arrives, a branch moves, or a worktree does anything."""
        return key_of(self._index.trees(), self._branches_stamp, sorted(remote_heads.noted(self._repo)))

    @cached_property
    def _branches_stamp(self) -> str:
        branches, repo = self.branches, self._repo
        logs = (reflogs.file_of(repo, head) for head in reflogs.worktree_heads(repo))
        log_sizes = [os.path.getsize(log) for log in logs if log and os.path.exists(log)]
        upstreams = [values for key, values in repo.config.items() if key.endswith(".merge")]
        parts = (branches.by_ref, branches.default, branches.clone_id(), repo.shallow)
        return key_of(pack_by_position((*parts, log_sizes, upstreams)))
