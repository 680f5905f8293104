"""Where the work behind a record is: in this history, on the default branch, on a live branch, or lost."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from gitmem.branches.branches import Branches
from gitmem.cache.index import Index
from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.git import history
from gitmem.git.objects import Objects
from gitmem.model.records import Origin, PatchSignature, Record

if TYPE_CHECKING:
    from gitmem.branches.witness import PatchSignatures

# Work that was squashed into one of these is on its way, not lost. Asking this of every branch would be slow.
_LONG_LIVED = r"dev|develop|development|next|staging"


class Work(NamedTuple):
    """All that is known of where an origin's work went."""

    recorded: set[str]  # Commits that records say hold it.
    commits: set[str]  # Those, and the ones that only this clone knows of.
    witnesses: list[tuple[PatchSignature, str | None]]  # Each with the commit after which to look for it.
    landings: list[Origin]  # Commits of the default branch that hold it.
    own: list[str]  # Local branches that are the very branch it was done on.
    visible: bool  # A branch of its name carries it.
    pending: bool = False  # Its evidence was made in this clone, and has not been committed.
    in_this_worktree: bool = False


class MergeStatus(NamedTuple):
    here: bool = False
    landed: bool = False
    live: bool = False  # On a branch that can be seen.
    pending_here: bool = False  # Its evidence was left uncommitted in this worktree.


def proof(origin: Origin) -> str | None:
    """The origin's commit, unless that was only where the work started."""
    return None if origin.start or origin.uncommitted else origin.commit


class BranchTracker:
    def __init__(self, branches: Branches, objects: Objects, index: Index, memo: ResultCache) -> None:
        self.branches = branches
        self._objects = objects
        self._repo = branches.repo
        self._index = index
        self._memo = memo

    @cached_property
    def witnesses(self) -> PatchSignatures:
        from gitmem.branches.witness import PatchSignatures

        return PatchSignatures(self._repo, self._objects, self._memo)

    def place(self, origins: Mapping[str, Origin], head: str | None, branch: str | None) -> dict[str, MergeStatus]:
        """Place origins, by key, relative to a commit and the local branch that is at it."""
        ancestors = self.contained(filter(None, map(proof, origins.values())), head)
        placed = {
            key: MergeStatus(here=True)
            for key, origin in origins.items()
            if origin.universal or proof(origin) in ancestors
        }
        rest = {key: origin for key, origin in origins.items() if key not in placed}
        if not rest:
            return placed

        sightings = self._index.observations(rest)
        slots = {key: key_of("placement", key, self._repo.git_dir) for key in rest}
        stamps = {key: key_of(self._stamp, head, branch, list(sightings.get(key, ()))) for key in rest}
        for key in list(rest):
            if known := self._memo.get(slots[key], stamps[key]):
                placed[key] = MergeStatus(*known)
                del rest[key]
        works = self.works(rest)
        here = self.held(works, head) if head else set()
        landed = {key for key, work in works.items() if work.landings}
        for tip in self.branches.trunks():
            landed |= self.held({key: works[key] for key in works.keys() - landed - here}, tip)
        lost = [commit for key in works.keys() - landed - here for commit in works[key].commits]
        on_branches = history.reachable(self._repo, lost, {oid for _, oid in self.branches.tips.values()})
        staging = set()
        for tip in {oid for name, oid in self.branches.tips.values() if re.fullmatch(_LONG_LIVED, name)}:
            staging |= self.held({key: works[key] for key in works.keys() - landed - here}, tip)
        for key, work in works.items():
            pending_here = work.pending and work.in_this_worktree
            placed[key] = MergeStatus(
                here=key in here or branch in work.own or (pending_here and branch is rest[key].branch is None),
                landed=key in landed,
                live=bool(work.own or work.visible or work.commits & on_branches) or key in staging,
                pending_here=pending_here,
            )
            self._memo.put(slots[key], list(placed[key]), stamps[key])
        return placed

    @cached_property
    def _stamp(self) -> str:
        branches = self.branches
        return key_of(branches.tips, branches.marks, branches.default, branches.clone_id(), self._repo.shallow)

    def contained(self, commits: Iterable[str], tip: str | None) -> set[str]:
        """Those of the commits that are ancestors of the tip.

        Each is remembered with the last tip that contained it. That tip is recent, so asking after it instead
        is a short walk however old the commit is.
        """
        if tip is None:
            return set()
        # The list can be long, so tips share a few places in the memo, and new commits do not make it grow.
        memo, outside, stamp = self._memo, f"outside/{tip[:2]}", key_of(tip, self._repo.shallow)
        known_outside = set(memo.get(outside, stamp) or ())
        proxies = {commit: memo.get(f"in/{commit}") for commit in set(commits) - {tip} - known_outside}
        good = {tip} | history.reachable(self._repo, set(filter(None, proxies.values())) - {tip}, [tip])
        found = {commit for commit, proxy in proxies.items() if proxy in good}
        for commit in found:
            if proxies[commit] != tip:
                memo.put(f"in/{commit}", tip)
        if unknown := proxies.keys() - found:
            # One walk to the oldest commit costs no more than that to any, so all that are new are asked at once.
            new = {commit for commit in self._index.commits() if memo.get(f"in/{commit}") is None} - known_outside
            reached = history.reachable(self._repo, unknown | new, [tip])
            found |= reached & unknown
            for commit in reached:
                memo.put(f"in/{commit}", tip)
            if missed := (unknown | new) - reached:
                memo.put(outside, sorted(known_outside | missed), stamp)
        return found | {tip}

    def held(self, works: Mapping[str, Work], tip: str) -> set[str]:
        """The keys of the works that are in a commit's history."""
        if not works:
            return set()
        ancestors = self.contained((commit for work in works.values() for commit in work.commits), tip)
        cut_at = self._cut_at(tip)
        return {
            key
            for key, work in works.items()
            if work.commits & ancestors
            or any(landing.time <= cut_at for landing in work.landings)
            or any(self.witnesses.appears(witness, base, tip) for witness, base in work.witnesses)
        }

    def _cut_at(self, tip: str) -> int:
        """What landed before a shallow history begins is taken to be in the part that is cut off, unless the cut is
        on another branch, which may have left the default one long before."""
        repo, branches = self._repo, self.branches
        edges = self.contained(repo.shallow, tip).intersection(repo.shallow)
        if edges:
            remote = {oid for ref, (_, oid) in branches.tips.items() if ref.startswith("refs/remotes/")}
            edges -= history.reachable(repo, edges, remote) - history.reachable(repo, edges, branches.trunks())
        return history.commit_time(repo, *edges) if edges else -1

    def _taken_off(self, origin: Origin, work: Work) -> bool:
        """Whether a commit that was made on the default branch, and not yet pushed, was then taken off it."""
        commit, branches = origin.commit, self.branches
        if commit is None or commit == origin.base:
            return False
        if origin.clone == branches.clone_id():
            return not work.own and origin.branch is not None
        everywhere = {oid for _, oid in branches.tips.values()}
        return bool(
            history.reachable(self._repo, [commit], everywhere)
            - history.reachable(self._repo, [commit], branches.trunks())
        )

    def works(self, origins: Mapping[str, Origin]) -> dict[str, Work]:
        sightings = self._index.observations(origins) if origins else {}
        return {key: self._work(origin, sightings.get(key, {}).values()) for key, origin in origins.items()}

    def _work(self, origin: Origin, sightings: Collection[Record]) -> Work:
        branches = self.branches
        places = [origin, *(sighting.origin for sighting in sightings)]
        recorded = set(filter(None, map(proof, places)))
        witnesses = [(witness, place.base or origin.base) for place in places for witness in place.witnesses]
        if origin.uncommitted or origin.start:  # Nothing before the record can be its work.
            witnesses[: len(origin.witnesses)] = [(witness, origin.commit) for witness in origin.witnesses]
        landings = [sighting.origin for sighting in sightings if sighting.type == "landed"]
        work = Work(recorded, set(recorded), witnesses, landings, [], False)
        names = {place.branch for place in places}

        # 1. The clone that made the record knows which commits followed it.
        if origin.clone and origin.clone == branches.clone_id():
            from gitmem.branches import reflog as trail

            found = trail.follow(branches, origin)
            work = work._replace(own=found.own, pending=found.pending, in_this_worktree=found.in_this_worktree)
            names.add(found.branch)
            for commit in history.existing(self._repo, found.commits) - recorded:
                work.commits.add(commit)
                work.witnesses.extend(self.of_tip(found.own[0] if found.own else None, commit, origin.commit))
        on_default = origin.trunk or (origin.branch and origin.branch == branches.default)
        if on_default and proof(origin) and not self._taken_off(origin, work):
            landings.append(origin)
        if landings:
            return work

        # 2. A branch of its name that holds the work tells what the work had become when it was merged.
        for name, tip in set(branches.tips.values()):
            if name in names and name != branches.default and self.held({"": work}, tip):
                work = work._replace(visible=True)
                if tip not in work.commits:
                    work.witnesses.extend(self.of_tip(None, tip, origin.commit))
        return work

    def of_tip(self, branch: str | None, tip: str, fallback: str | None) -> list[tuple[PatchSignature, str | None]]:
        """The witness of a branch's own work up to a tip, if it has any."""
        base = self.branches.base(tip)
        fork = self.branches.fork(branch, tip, base)
        if fork is None and fallback:  # A single-branch clone does not see the default branch.
            fork = history.merge_base(self._repo, tip, list(history.existing(self._repo, [fallback])))
        return [(self.witnesses.of_range(fork, tip), base or fork)] if fork and fork != tip else []
