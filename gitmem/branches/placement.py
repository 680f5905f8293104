"""Where the work behind a record is: in this history, on the default branch, on a live branch, or lost."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property

from gitmem.branches.branches import Branches
from gitmem.branches.rules import MergeStatus
from gitmem.branches.work import Work, WorkFinder, commits_of, without, work_commits
from gitmem.cache.index import Index
from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.git import history
from gitmem.git.objects import Objects
from gitmem.model.records import Origin

# Work that was squashed into one of these is on its way, not lost. Asking this of every branch would be slow.
_LONG_LIVED = ("dev", "develop", "development", "next", "staging")


class BranchTracker:
    """Finds the `MergeStatus` that the branch rules ask about, and caches it until any branch moves."""

    def __init__(self, branches: Branches, objects: Objects, index: Index, cache: ResultCache) -> None:
        self.branches = branches
        self.finder = WorkFinder(branches, objects, index, cache)
        self._repo = branches.repo
        self._index = index
        self._cache = cache

    def statuses(self, origins: Mapping[str, Origin], head: str | None, branch: str | None) -> dict[str, MergeStatus]:
        """Return the status of each origin, by its key, as seen from a commit and the local branch that is at it."""
        # Most records are settled by plain ancestry, and nothing more needs to be known of them.
        ancestors = self.finder.ancestry.contained(work_commits(origins.values()), head)
        statuses = {}
        unsettled = {}
        for key, origin in origins.items():
            if origin.universal or origin.work_commit in ancestors:
                statuses[key] = MergeStatus(in_history=True)
            else:
                unsettled[key] = origin
        if unsettled:
            statuses |= self._cached_statuses(unsettled, head, branch)
        return statuses

    def _cached_statuses(
        self, origins: Mapping[str, Origin], head: str | None, branch: str | None
    ) -> dict[str, MergeStatus]:
        observations = self._index.observations(origins)
        slots = {key: key_of("merge status", key, self._repo.git_dir) for key in origins}
        stamps = {key: key_of(self._branches_stamp, head, branch, list(observations.get(key, ()))) for key in origins}
        cached = {key: self._cache.get(slots[key], stamps[key]) for key in origins}
        statuses = {key: MergeStatus(*fields) for key, fields in cached.items() if fields}

        unknown = {key: origin for key, origin in origins.items() if key not in statuses}
        for key, status in self._work_out(unknown, head, branch).items():
            self._cache.put(slots[key], list(status), stamps[key])
            statuses[key] = status
        return statuses

    @cached_property
    def _branches_stamp(self) -> str:
        branches = self.branches
        return key_of(branches.by_ref, branches.marks, branches.default, branches.clone_id(), self._repo.shallow)

    def _work_out(self, origins: Mapping[str, Origin], head: str | None, branch: str | None) -> dict[str, MergeStatus]:
        """Return the statuses by asking git. Each step looks only for the works that earlier steps did not find."""
        works = self.finder.find(origins)
        in_history = self.finder.merged_into(works, head) if head else set()

        landed = {key for key, work in works.items() if work.landings}
        landed |= self._merged_into_any(without(works, in_history | landed), self.branches.default_tips())

        rest = without(works, in_history | landed)
        on_some_branch = history.reachable(self._repo, commits_of(rest.values()), self.branches.tips())
        long_lived_tips = {other.tip for other in self.branches.by_ref.values() if other.name in _LONG_LIVED}
        on_long_lived = self._merged_into_any(rest, long_lived_tips)

        statuses = {}
        for key, work in works.items():
            left_uncommitted = work.is_uncommitted and work.made_in_this_worktree
            # A detached HEAD has no name to go by. It is the same one for as long as its edits wait here.
            same_detached_head = left_uncommitted and branch is None and origins[key].branch is None
            visible = bool(work.own_branches or work.on_branch_of_its_name or work.commits & on_some_branch)
            statuses[key] = MergeStatus(
                in_history=key in in_history,
                on_own_branch=branch in work.own_branches or same_detached_head,
                landed=key in landed,
                on_live_branch=visible or key in on_long_lived,
                left_uncommitted=left_uncommitted,
            )
        return statuses

    def _merged_into_any(self, works: Mapping[str, Work], tips: Iterable[str]) -> set[str]:
        merged: set[str] = set()
        for tip in tips:
            merged |= self.finder.merged_into(without(works, merged), tip)
        return merged
