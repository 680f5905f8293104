"""Gathering all that is known of the work behind a record, and looking for that work in a history."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from gitmem.branches.ancestry import Ancestry
from gitmem.branches.branches import REMOTE, Branches
from gitmem.cache.index import Index
from gitmem.cache.result_cache import ResultCache
from gitmem.git import history
from gitmem.git.objects import Objects
from gitmem.model.records import Origin, PatchSignature, Record

if TYPE_CHECKING:
    from gitmem.branches.patch_signatures import PatchSignatures

_NOT_CUT_OFF = -1  # Earlier than any commit's time.


class SignatureSearch(NamedTuple):
    """A signature of some work, and the commit after which to look for it."""

    signature: PatchSignature
    after: str | None


class Work:
    """All that is known of where the work behind one origin went."""

    def __init__(self) -> None:
        self.recorded_commits: set[str] = set()  # Commits that hold it, according to shared records.
        self.commits: set[str] = set()  # The same, plus those that only this clone's reflog knows of.
        self.signatures: list[SignatureSearch] = []
        self.landings: list[Origin] = []  # Commits of the default branch that hold it.
        self.own_branches: list[str] = []  # Local branches that are the very branch on which it was done.
        self.on_branch_of_its_name = False  # As `origin/fix` holds the work of a teammate's `fix`.
        self.is_uncommitted = False  # Its evidence was written in this clone, and has not been committed.
        self.made_in_this_worktree = False


class WorkFinder:
    """Origins and works are passed by the key of their origin, since many records share one."""

    def __init__(self, branches: Branches, objects: Objects, index: Index, cache: ResultCache) -> None:
        self.branches = branches
        self.ancestry = Ancestry(branches.repo, index, cache)
        self._repo = branches.repo
        self._objects = objects
        self._index = index
        self._cache = cache

    @cached_property
    def signatures(self) -> PatchSignatures:
        from gitmem.branches.patch_signatures import PatchSignatures

        return PatchSignatures(self._repo, self._objects, self._cache)

    # What is known of a work

    def find(self, origins: Mapping[str, Origin]) -> dict[str, Work]:
        """Return the work behind each origin."""
        observations = self._index.observations(origins) if origins else {}
        return {key: self._find_one(origin, observations.get(key, {}).values()) for key, origin in origins.items()}

    def _find_one(self, origin: Origin, observations: Collection[Record]) -> Work:
        # 1. What the records say. Every clone knows this much.
        work = _from_records(origin, observations)
        branch_names = {origin.branch, *(observation.origin.branch for observation in observations)}

        # 2. What the reflog says. Only the clone that made the record knows which commits followed it.
        if origin.clone and origin.clone == self.branches.clone_id():
            branch_names.add(self._add_from_reflog(work, origin))

        # 3. A commit that was made on the default branch has landed by that very fact.
        made_on_default = origin.trunk or (origin.branch is not None and origin.branch == self.branches.default)
        if made_on_default and origin.work_commit and not self._was_taken_off_default(origin, work):
            work.landings.append(origin)

        # 4. A branch of the same name that holds the work shows what the work grew into before it was squashed.
        if not work.landings:
            self._add_from_branches_named(work, origin, branch_names)
        return work

    def _add_from_reflog(self, work: Work, origin: Origin) -> str | None:
        """Add what this clone's reflog knows, and return the name of the branch on which the work was committed."""
        from gitmem.branches import reflog

        found = reflog.follow(self.branches, origin)
        work.own_branches = found.own_branches
        work.is_uncommitted = found.is_uncommitted
        work.made_in_this_worktree = found.made_in_this_worktree
        own_branch = next(iter(found.own_branches), None)
        for commit in history.existing(self._repo, found.commits) - work.recorded_commits:
            work.commits.add(commit)
            work.signatures += self.signatures_of_branch(own_branch, commit, origin.commit)
        return found.branch

    def _was_taken_off_default(self, origin: Origin, work: Work) -> bool:
        """Return whether a commit that was made on the default branch, and not yet pushed, was then taken off it.

        That is the usual repair of a commit made on main by mistake: `git branch fix && git reset --hard origin/main`.
        """
        if origin.commit is None or origin.commit == origin.base:
            return False
        if origin.clone == self.branches.clone_id():  # `reflog.follow` drops main from these after such a reset.
            return not work.own_branches and origin.branch is not None
        on_some_branch = history.is_reachable(self._repo, origin.commit, self.branches.tips())
        return on_some_branch and not history.is_reachable(self._repo, origin.commit, self.branches.default_tips())

    def _add_from_branches_named(self, work: Work, origin: Origin, names: Collection[str | None]) -> None:
        for branch in set(self.branches.by_ref.values()):
            if branch.name not in names or branch.name == self.branches.default:
                continue
            if self._is_merged_into(work, branch.tip):
                work.on_branch_of_its_name = True
                if branch.tip not in work.commits:
                    work.signatures += self.signatures_of_branch(None, branch.tip, origin.commit)

    def signatures_of_branch(self, branch: str | None, tip: str, began_at: str | None) -> list[SignatureSearch]:
        """Return the signature of a branch's own work up to a tip. The list is empty if it has no work of its own.

        A single-branch clone does not see the default branch. There, the work is taken to follow `began_at`.
        """
        base = self.branches.base(tip)
        fork = self.branches.fork_point(branch, tip, base)
        if fork is None and began_at:
            fork = history.merge_base(self._repo, tip, list(history.existing(self._repo, [began_at])))
        if fork is None or fork == tip:
            return []
        return [SignatureSearch(self.signatures.of_range(fork, tip), base or fork)]

    # Whether a history holds a work

    def merged_into(self, works: Mapping[str, Work], tip: str) -> set[str]:
        """Return the keys of the works that are in a commit's history. These are the three cases of rule 2."""
        if not works:
            return set()
        ancestors = self.ancestry.contained(commits_of(works.values()), tip)
        cut_off_at = self._cut_off_at(tip)

        def is_merged(work: Work) -> bool:
            # 2a. One of its commits is an ancestor, as after a merge or a fast-forward.
            if work.commits & ancestors:
                return True
            # 2b. This clone is shallow, and the work landed before its history begins.
            if any(landing.time <= cut_off_at for landing in work.landings):
                return True
            # 2c. The history makes the same changes, as after a squash, a rebase or a cherry-pick.
            return any(self.signatures.appears(signature, after, tip) for signature, after in work.signatures)

        return {key for key, work in works.items() if is_merged(work)}

    def _is_merged_into(self, work: Work, tip: str) -> bool:
        return bool(self.merged_into({"this one": work}, tip))

    def _cut_off_at(self, tip: str) -> int:
        """Return the time at which a shallow history begins, if it begins on the default branch.

        A cut on another branch says nothing, since that branch may have left the default one long before.
        """
        repo = self._repo
        edges = self.ancestry.contained(repo.shallow, tip).intersection(repo.shallow)
        if edges:
            on_remote_branches = history.reachable(repo, edges, self.branches.tips(REMOTE))
            on_default = history.reachable(repo, edges, self.branches.default_tips())
            edges -= on_remote_branches - on_default
        return history.commit_time(repo, *edges) if edges else _NOT_CUT_OFF


def _from_records(origin: Origin, observations: Collection[Record]) -> Work:
    work = Work()
    # If the work was still to be committed, nothing up to the record's own commit can be that work.
    if origin.uncommitted or origin.start:
        work.signatures = [SignatureSearch(signature, origin.commit) for signature in origin.witnesses]
    else:
        work.signatures = [SignatureSearch(signature, origin.base) for signature in origin.witnesses]
    for observation in observations:
        seen = observation.origin
        work.signatures += [SignatureSearch(signature, seen.base or origin.base) for signature in seen.witnesses]
        if observation.type == "landed":
            work.landings.append(seen)
    work.recorded_commits = work_commits([origin, *(observation.origin for observation in observations)])
    work.commits = set(work.recorded_commits)
    return work


def work_commits(origins: Iterable[Origin]) -> set[str]:
    """Return the commits that hold the work of these origins, for those that name one."""
    return {origin.work_commit for origin in origins if origin.work_commit}


def commits_of(works: Iterable[Work]) -> set[str]:
    """Return every commit that is known to hold any of the works."""
    return {commit for work in works for commit in work.commits}


def without(works: Mapping[str, Work], keys: Collection[str]) -> dict[str, Work]:
    """Return the works whose keys are not among these."""
    return {key: work for key, work in works.items() if key not in keys}
