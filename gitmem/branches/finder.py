"""Gathering all that this clone knows of some works, and looking for them in a history."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from gitmem.branches.branches import LOCAL, REMOTE, Branches
from gitmem.branches.signature_search import SignatureFinder, SignatureSearch
from gitmem.branches.work import Work, commits_of, without
from gitmem.cache.index import Index
from gitmem.cache.result_cache import ResultCache
from gitmem.git import history
from gitmem.git.objects import Objects
from gitmem.model.codec import reader
from gitmem.model.records import Origin, PatchSignature

if TYPE_CHECKING:
    from gitmem.branches.patch_signatures import PatchSignatures
    from gitmem.branches.reflog import Follower
    from gitmem.branches.rewrites import Rewrites


class WorkFinder:
    """Origins and works are passed by the key of their origin, since many records share one."""

    def __init__(self, branches: Branches, objects: Objects, index: Index, cache: ResultCache) -> None:
        self.branches = branches
        self.ancestry = branches.ancestry
        self.search = SignatureFinder(self.ancestry, objects, cache)
        self._repo = branches.repo
        self._objects = objects
        self._index = index
        self._cache = cache

    @cached_property
    def signatures(self) -> PatchSignatures:
        from gitmem.branches.patch_signatures import PatchSignatures

        return PatchSignatures(self._repo, self._objects, self._cache)

    @cached_property
    def rewrites(self) -> Rewrites:
        from gitmem.branches.rewrites import Rewrites

        return Rewrites(self.branches, self.search, self._cache)

    @cached_property
    def _follower(self) -> Follower:
        from gitmem.branches.reflog import Follower

        return Follower(self.branches, self._objects, self._cache)

    # What is known of a work

    def find(self, origins: Mapping[str, Origin]) -> dict[str, Work]:
        """Return the work behind each origin."""
        works = self.recorded(origins)
        self.complete(works)
        return works

    def recorded(self, origins: Mapping[str, Origin]) -> dict[str, Work]:
        """Return the work behind each origin, as far as records tell of it."""
        observed = self._index.observations(origins) if origins else {}
        default = self.branches.default
        return {key: Work(origin, observed.get(key, {}).values(), default) for key, origin in origins.items()}

    def complete(self, works: Mapping[str, Work]) -> None:
        """Add to some works what this clone's reflogs and branches tell."""
        clone = self.branches.clone_id() if works else None
        self.ancestry.reach_back_to(commits_of(works.values()))
        for key, work in works.items():
            origin = work.origin
            if origin.clone and origin.clone == clone:
                # Only the clone that made a record knows which commits followed it.
                if not (origin.trunk and origin.work_commit):
                    self._add_from_reflog(key, work)
            elif origin.start and not (origin.branch or origin.witnesses or work.commits):
                work.is_presumed = True  # A CI job recorded it on a detached HEAD, synced, and is gone.
                work.belongs_where_it_began()
        self._add_from_branches_named([work for work in works.values() if not work.landings])
        for work in works.values():
            if work.sent_to_default and not work.landings and self.rewrites.push_was_accepted(work):
                work.landings += work.sent_to_default

    def _add_from_reflog(self, key: str, work: Work) -> None:
        from gitmem.branches.reflog import FollowedWork

        marked = self.branches.made_on(work.origin)
        slot, stamp = f"followed/{key}", repr([(name, self._repo.tip(LOCAL + name)) for name in marked])
        cached = self._cache.get(slot, stamp)
        if cached:
            found = FollowedWork._make(cached[0])
            work.followed = [(commit, _load_search(*search)) for commit, search in cached[1]]
        else:
            found = self._follower.follow(work.origin)
            branch = next(iter(found.own_branches), None)
            for commit in found.commits:
                if commit != found.commits[-1] and self._is_slight(commit, work.origin):
                    continue  # Main has not picked the work by adding the import with which it began.
                work.followed += [(commit, search) for search in self.signatures_of_branch(branch, commit, work.origin)]
            if found.is_over or (found.commits and marked and found.own_branches == marked):
                followed = tuple((commit, tuple(search)) for commit, search in work.followed)
                self._cache.put(slot, (tuple(found._replace(made_in_this_worktree=False)), followed), stamp)

        work.own_branches = list(found.own_branches)
        work.branch_names.add(found.branch)
        work.is_uncommitted = found.is_uncommitted
        work.made_in_this_worktree = found.made_in_this_worktree
        work.still_detached = found.still_detached
        work.commits.update(found.commits)
        work.signatures += [search for _, search in work.followed if search not in work.signatures]
        if found.got_no_work and not work.commits:
            work.belongs_where_it_began()

    def _is_slight(self, commit: str, origin: Origin) -> bool:
        is_all_of_it = origin.start and not origin.uncommitted
        return bool(is_all_of_it and origin.commit and self.signatures.is_slight(origin.commit, commit))

    def _add_from_branches_named(self, works: Sequence[Work]) -> None:
        """A branch of the same name that holds the work shows what the work grew into before it was squashed."""
        branches = self.branches
        named = []
        for work in works:
            names = (name for name in work.branch_names if name and name != branches.default)
            if work.announced_on and not work.recorded_commits:
                self._add_from_announced_branch(work)
            named += [(work, tip) for name in names for tip in branches.tips_named(name)]
        holding = [pair for pair, holds in zip(named, self._hold(named), strict=True) if holds]
        grown = [(work, tip) for work, tip in holding if tip not in work.commits or work.announced_on]
        if grown:
            self.signatures.fetch_for((base, tip) for _, tip in grown if (base := branches.base(tip)))
        for work, tip in grown:
            work.signatures += self.signatures_of_branch(None, tip, work.origin)
        for work, _ in holding:
            work.on_branch_of_its_name = True

    def _add_from_announced_branch(self, work: Work) -> None:
        """Ana pushed `fix` before its first commit. It is that branch for whoever tracks it, and so is its work."""
        branches, began_at = self.branches, work.origin.commit
        for ref, branch in branches.by_ref.items():
            is_local = ref.startswith(LOCAL)
            name = branches.upstream_name(branch.name) if is_local else branch.name
            if name not in work.announced_on or name == branches.default:
                continue
            work.on_branch_of_its_name = True
            if is_local:
                work.own_branches.append(branch.name)
            if began_at and branch.tip != began_at and branches.base(branch.tip) != branch.tip:
                work.commits.add(branch.tip)

    def signatures_of_branch(self, branch: str | None, tip: str, origin: Origin) -> list[SignatureSearch]:
        """Return the signature of a branch's own work up to a tip. The list is empty if it has no work of its own.

        The default branch does not tell where that work begins if it has merged it, or is not in this clone.
        Then the work is taken to follow the origin's commit.
        """
        base = self.branches.base(tip)
        fork = self.branches.fork_point(branch, tip, base)
        if origin.commit and (fork is None or (fork == tip and origin.start)):
            fork = base = self.ancestry.merge_base(tip, [origin.commit])
        if fork is None or fork == tip:
            return []
        signature = self.signatures.of_range(fork, tip)
        return [SignatureSearch(signature, base or fork, origin.time)] if signature.changes else []

    # Whether a history holds a work

    def merged_into(self, works: Mapping[str, Work], tip: str) -> set[str]:
        """Return the keys of the works that are in a commit's history. Rule 2 can hold in four ways."""
        if not works:
            return set()
        # 2a and 2b. One of its commits is an ancestor, or the history makes the same changes.
        merged = self._held_by(works, tip)
        landed = {key: work for key, work in without(works, merged).items() if work.landings}
        if landed:
            # 2c. This clone is shallow, and the work landed before its history begins.
            cut_off_at = self.cut_off_at(tip, on_default=True)
            merged |= {key for key, work in landed.items() if work.landed_by(cut_off_at)}
            # 2d. The default branch had it, and was rewritten.
            merged |= self.rewrites.surviving(without(landed, merged), tip)
        return merged

    def seen_in(self, works: Mapping[str, Work], tip: str) -> set[str]:
        """Return what `merged_into` does, without what a shallow clone only presumes. Others may be told of these."""
        return self._held_by(works, tip) if self._repo.shallow else self.merged_into(works, tip)

    def _held_by(self, works: Mapping[str, Work], tip: str) -> set[str]:
        holding = self._hold([(work, tip) for work in works.values()])
        return {key for key, holds in zip(works, holding, strict=True) if holds}

    def _hold(self, pairs: Sequence[tuple[Work, str]]) -> list[bool]:
        """Return for each work and tip whether the tip's history has one of the work's commits or signatures."""
        commits_by_tip: dict[str, set[str]] = {}
        for work, tip in pairs:
            commits_by_tip.setdefault(tip, set()).update(work.commits)
        ancestors = {tip: self.ancestry.contained(commits, tip) for tip, commits in commits_by_tip.items()}
        holding = [not work.commits.isdisjoint(ancestors[tip]) for work, tip in pairs]

        asked = [(at, search) for at, (work, _) in enumerate(pairs) if not holding[at] for search in work.signatures]
        answers = self.search.appear([(search, pairs[at][1]) for at, search in asked])
        for (at, _), appears in zip(asked, answers, strict=True):
            holding[at] |= appears
        return holding

    def message(self, commit: str) -> str:
        """Return a commit's message."""
        return history.message(self._objects, commit)

    def cut_off_at(self, tip: str, *, on_default: bool) -> int | None:
        """Return the time at which a shallow history begins, or None if it is whole.

        With `on_default`, a cut on another branch does not count: that may have left the default one long before.
        """
        shallow = self._repo.shallow
        edges = self.ancestry.contained(shallow, tip) if shallow else set()
        if edges and on_default:
            on_remote_branches = self.ancestry.contained(edges, *self.branches.tips(REMOTE))
            edges -= on_remote_branches - self.ancestry.contained(edges, *self.branches.default_tips())
        return history.commit_time(self._repo, *edges) if edges else None


def _load_search(signature: object, after: str | None, time: int) -> SignatureSearch:
    return SignatureSearch(reader(PatchSignature)(signature), after, time)
