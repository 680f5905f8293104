"""What a push should write down about branches.

A clone that is made next year sees neither our reflog nor the branches that have been deleted since. So a push
records observations: "this work has landed in that commit", and "that tip holds this work".
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from gitmem.branches import undoing
from gitmem.branches.branches import LOCAL, REMOTE, Branches
from gitmem.branches.finder import WorkFinder
from gitmem.branches.signature_search import SignatureSearch
from gitmem.branches.work import Work, commits_of, only, without
from gitmem.cache.commits import compress
from gitmem.cache.index import Index
from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.model.records import Origin, Undoing
from gitmem.model.vocabulary import ObservationType
from gitmem.sync import remotes

_KEYS_IN_ONE_RECORD = 10_000  # Well within the size limit of a record.


class Tip(NamedTuple):
    """A branch that is being pushed, or has just been merged."""

    commit: str
    branch: str | None  # Its local name.
    name: str  # The name under which others see it.


class BranchObservation(NamedTuple):
    """Says that the commit in `origin` holds the works whose keys are in `covers`, or that it undoes some."""

    type: ObservationType
    origin: Origin
    covers: tuple[str, ...] = ()
    undoing: Undoing | None = None


Observations = Iterator[BranchObservation]


def shared_branches(branches: Branches, remote: str, pushed: Sequence[Tip]) -> dict[str, Tip]:
    """Return, by their local names, the branches that a remote has as they are here, or is being sent."""
    on_remote = branches.under(f"{REMOTE}{remote}/")
    same = [Tip(one.tip, one.name, one.name) for one in on_remote if branches.repo.tip(LOCAL + one.name) == one.tip]
    return {tip.branch: tip for tip in (*same, *pushed) if tip.branch}


class Observer:
    """Finds what this clone can see and no record says yet. With `pushing`, the remote is being sent the tips."""

    def __init__(
        self, finder: WorkFinder, index: Index, cache: ResultCache, remote: str | None, *, pushing: bool
    ) -> None:
        self._finder = finder
        self._branches = finder.branches
        self._ancestry = finder.ancestry
        self._index = index
        self._cache = cache
        self._remote = remote
        self._pushing = pushing
        # Only the remote's default branch counts for a landing, since a local merge can still be undone.
        self._remote_default = next(iter(self._branches.default_tips(f"{REMOTE}{remote}/")), None) if remote else None

    def observations(self, tips: Sequence[Tip]) -> list[BranchObservation]:
        works = {key: work for key, work in self._unsettled_works().items() if not work.is_presumed}
        found = list(self._landings(works))
        landed = {key for observation in found for key in observation.covers}
        for observation in found:
            for key in observation.covers:
                works[key].landings.append(observation.origin)
        for tip in tips:
            found += self._held_by(tip, without(works, landed))
        signed = {key for observation in found if observation.origin.witnesses for key in observation.covers}
        observed = {key for observation in found for key in observation.covers}
        found += self._known_from_reflog(without(works, signed), observed)
        if self._remote:
            found += self._still_to_come(without(works, landed), self._remote, tips)
            pushed_default = [tip.commit for tip in tips if self._pushing and tip.name == self._branches.default]
            if not remotes.read_only(self._branches.repo):  # A fork's default branch may merely lag behind upstream's.
                found += self._undoings(next(iter(pushed_default), self._remote_default), only(works, landed))
        return found

    def _unsettled_works(self) -> dict[str, Work]:
        """Return the works that may need an observation. Those that never will again are marked in the index."""
        works = self._finder.recorded(self._index.unsettled_origins())
        on_default = {key: work for key, work in works.items() if work.origin.trunk and not work.announced_on}
        ancestors = self._ancestry.contained(commits_of(on_default.values()), self._remote_default)
        settled = {key for key, work in on_default.items() if work.origin.work_commit in ancestors}
        settled |= {key for key, work in works.items() if any(one is not work.origin for one in work.landings)}
        self._index.settle(settled)
        unsettled = without(works, settled)
        self._finder.complete(unsettled)
        return unsettled

    def _landings(self, works: Mapping[str, Work]) -> Observations:
        tip = self._remote_default
        landed = self._finder.seen_in(works, tip) if tip else set()
        if tip and landed:
            yield from _observe("landed", Origin(tip, self._ancestry.time_of(tip), self._branches.default), landed)

    # Branches

    def _held_by(self, tip: Tip, works: Mapping[str, Work]) -> list[BranchObservation]:
        """Return the observation that a tip holds some of the works, unless records say so already."""
        # `git mem sync` asks this of every local branch, and most of them have not moved for months.
        own = sorted(key for key, work in works.items() if tip.branch in work.own_branches)
        slot, stamp = key_of("nothing to observe", tip.name), key_of(tip.commit, own)
        is_default = tip.name == self._branches.default
        if not is_default and self._cache.get(slot, stamp):
            return []
        unrecorded = {key: work for key, work in works.items() if tip.commit not in work.recorded_commits}
        carried = only(works, self._finder.seen_in(unrecorded, tip.commit))
        if is_default or (carried and self._branches.base(tip.commit) == tip.commit):
            found = list(self._held_by_default(tip, carried))
        else:
            found = list(self._held_by_topic(tip, carried))
        self._cache.put(slot, not found, stamp)
        return found

    def _held_by_default(self, tip: Tip, carried: Mapping[str, Work]) -> Observations:
        """On the default branch, a tip is news for work whose recorded commits a rebase has left behind."""
        recorded = {commit for work in carried.values() for commit in work.recorded_commits}
        ancestors = self._ancestry.contained(recorded, tip.commit)
        left_behind = {key for key, work in carried.items() if not work.recorded_commits & ancestors}
        # A shallow clone must also hear of what this push lands, even if no clone with gitmem pushes after it.
        is_sent = self._pushing and tip.name == self._branches.default
        sent = {key for key, work in carried.items() if is_sent and not (work.landings or work.sent_to_default)}
        yield from _observe("witness", Origin(tip.commit, branch=tip.name), left_behind - sent)
        if sent:
            yield from _observe("witness", Origin(tip.commit, self._ancestry.time_of(tip.commit), tip.name), sent)

    def _held_by_topic(self, tip: Tip, carried: Mapping[str, Work]) -> Observations:
        if not carried:
            return
        # The signature of `part-2` shows its own work only, so it cannot speak for `part-1`, on which it is stacked.
        fork = self._branches.fork_point(tip.branch, tip.commit, self._branches.base(tip.commit))
        if fork:
            carried = without(carried, self._finder.merged_into(carried, fork))
        if carried:
            searches = self._finder.signatures_of_branch(tip.branch, tip.commit, carried[min(carried)].origin)
            yield from _observe("witness", _holding(tip.commit, tip.name, searches), carried)

    def _known_from_reflog(self, works: Mapping[str, Work], observed: Collection[str]) -> Observations:
        """Yield what followed a record that was made before its work, where no branch is left to show that."""
        by_commit: dict[tuple[str, SignatureSearch], set[str]] = {}
        for key, work in works.items():
            is_open = work.own_branches and key not in observed  # A later push of that branch will tell.
            if work.origin.start and work.followed and not (work.has_observed_signature or is_open):
                by_commit.setdefault(work.followed[-1], set()).add(key)
        for (commit, search), keys in by_commit.items():
            yield from _observe("witness", _holding(commit, works[min(keys)].origin.branch, [search]), keys)

    def _still_to_come(self, works: Mapping[str, Work], remote: str, tips: Sequence[Tip]) -> Observations:
        """Yield the branch on which a work is to be expected, for records that are published ahead of it."""
        default = self._branches.default
        # `git mem sync` publishes what was recorded on commits of main that are not pushed. They were not dropped.
        # So does a push of main under another name, as for review.
        goes_elsewhere = any(tip.branch == default != tip.name for tip in tips)
        if (goes_elsewhere or not self._pushing) and self._remote_default and default:
            clone = self._branches.clone_id()
            mine = {key: work for key, work in works.items() if work.landings and work.origin.clone == clone}
            ahead = {key for key, work in mine.items() if not work.was_seen_to_land and not work.announced_on}
            yield from _observe("witness", Origin(self._remote_default, branch=default, start=True), ahead)

        waiting = {key: work for key, work in works.items() if not work.commits and not work.is_uncommitted}
        shared = shared_branches(self._branches, remote, tips if self._pushing else ()) if waiting else {}
        for tip in shared.values():
            own = {key for key, work in waiting.items() if tip.branch in work.own_branches and not work.announced_on}
            if tip.name != default:
                yield from _observe("witness", Origin(tip.commit, branch=tip.name, start=True), own)

    # Reverts and force-pushes

    def _undoings(self, tip: str | None, just_landed: Mapping[str, Work]) -> list[BranchObservation]:
        """Return what the default branch has undone or done again, for the sake of shallow clones."""
        if tip is None or self._branches.repo.shallow:
            return []
        ancestry = self._ancestry
        examined = self._cache.get("examined for undoings")
        # A force-push may lead back to the very commit that was examined, past work that has arrived since.
        last_tips = {examined[0], self._remote_default or tip} if examined else set()
        went_forward = bool(last_tips) and ancestry.contained(last_tips, tip) == last_tips
        dropped = sorted(self._finder.rewrites.earlier_remote_tips)
        causes = key_of(compress(ancestry.history(tip) & ancestry.table.possible_reverts()), dropped)
        if went_forward and examined[1] == causes:
            keys = examined[2]  # Nothing new is undone. What was undone may have been done again.
            works = self._finder.recorded(self._index.origins(keys))
        else:
            works = self._finder.recorded(self._index.all_origins())
        self._finder.complete({key: work for key, work in works.items() if work.sent_to_default and not work.landings})
        works |= just_landed  # No record says yet that these have landed.
        undone = undoing.on_default(self._finder, works, tip)
        noted = undoing.recorded(self._finder, works, tip)
        outdated = self._noted_at_dropped_commits(works, tip)

        changes: dict[tuple[Origin, Undoing], set[str]] = {}
        for key in undone.keys() - (noted.keys() - outdated):
            how, commit, time, whole, silent = undone[key]
            changes.setdefault((Origin(commit, time), Undoing((), how, whole, silent)), set()).add(key)
        no_longer_undone = (noted.keys() | outdated) - undone.keys()
        for key in self._finder.merged_into(only(works, no_longer_undone), tip):
            changes.setdefault((Origin(tip, ancestry.time_of(tip)), Undoing((), "redone")), set()).add(key)
        if not changes:
            self._cache.put("examined for undoings", (tip, causes, tuple(undone)))
        return [
            BranchObservation("witness", origin, undoing=what._replace(works=some))
            for (origin, what), keys in changes.items()
            for some in _in_batches(keys)
        ]

    def _noted_at_dropped_commits(self, works: Mapping[str, Work], tip: str) -> set[str]:
        """Return the keys of the works that were last seen undone or redone at a commit that was force-pushed away.

        A shallow clone takes that commit to be in the part that is cut off, so it must be told again what holds.
        """
        noted_at = {key: work.undoings[-1].origin.commit for key, work in works.items() if work.undoings}
        commits = {commit for commit in noted_at.values() if commit}
        gone = self._finder.rewrites.once_on_remote_default(commits - self._ancestry.contained(commits, tip))
        unknown = commits - self._ancestry.existing(commits)
        if unknown and not self._finder.rewrites.is_behind:  # They came and went between two of this clone's fetches.
            gone |= unknown
        return {key for key, commit in noted_at.items() if commit in gone}


def _holding(commit: str, branch: str | None, searches: Sequence[SignatureSearch]) -> Origin:
    """Return the origin by which an observation names a commit, with the signatures of the work up to it."""
    after = searches[0].after if searches else None
    return Origin(commit, branch=branch, base=after, witnesses=tuple(search.signature for search in searches))


def _observe(kind: ObservationType, origin: Origin, works: Collection[str]) -> Observations:
    return (BranchObservation(kind, origin, keys) for keys in _in_batches(works))


def _in_batches(works: Collection[str]) -> Iterator[tuple[str, ...]]:
    keys = sorted(works)
    return (tuple(keys[start : start + _KEYS_IN_ONE_RECORD]) for start in range(0, len(keys), _KEYS_IN_ONE_RECORD))
