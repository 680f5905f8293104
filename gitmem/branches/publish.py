"""What a push should write down about branches, and which records it should carry.

A clone that is made next year sees neither our reflog nor the branches that have been deleted since. So a push
records observations: "this work has landed in that commit", and "that tip holds this work".
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gitmem.branches.branches import LOCAL, REMOTE
from gitmem.branches.work import Work, WorkFinder, commits_of, without, work_commits
from gitmem.cache.index import Index, StoredRecord
from gitmem.git import history
from gitmem.model.records import Origin, RecordId
from gitmem.model.vocabulary import ObservationType

_KEYS_IN_ONE_RECORD = 10_000  # Well within the size limit of a record.


class Tip(NamedTuple):
    """A branch that is being pushed, or has just been merged."""

    commit: str
    branch: str | None  # Its local name.
    name: str  # The name under which others see it.


class BranchObservation(NamedTuple):
    """Says that the commit in `origin` holds the works whose keys are in `covers`."""

    type: ObservationType
    origin: Origin
    covers: tuple[str, ...]


def observations(
    finder: WorkFinder, index: Index, remote: str | None, tips: Sequence[Tip]
) -> Iterator[BranchObservation]:
    """Yield what this clone can see and no record says yet: landings, and the tips that hold open work.

    Only the remote's default branch counts for a landing, since a local merge can still be undone.
    """
    branches = finder.branches
    origins = index.unsettled_origins()
    remote_default = None
    if remote and origins:
        remote_default = next(iter(branches.default_tips(f"{REMOTE}{remote}/")), None)

    settled = _known_to_have_landed(finder, index, origins, remote_default)
    index.settle(settled)
    works = finder.find({key: origin for key, origin in origins.items() if key not in settled})

    if remote_default:
        landed = finder.merged_into(works, remote_default)
        if landed:
            time = history.commit_time(branches.repo, remote_default)
            yield from _observe("landed", Origin(remote_default, time, branches.default), landed)
            works = without(works, landed)

    for tip in tips:
        yield from _observe_tip(finder, tip, works, origins)


def _known_to_have_landed(
    finder: WorkFinder, index: Index, origins: Mapping[str, Origin], remote_default: str | None
) -> set[str]:
    """Return the keys of the works that need no further observation, ever."""
    ancestors = finder.ancestry.contained(work_commits(origins.values()), remote_default)
    settled = {key for key, origin in origins.items() if origin.trunk and origin.work_commit in ancestors}
    for key, records in index.observations(origins).items():
        if any(record.type == "landed" for record in records.values()):
            settled.add(key)
    return settled


def _observe_tip(
    finder: WorkFinder, tip: Tip, works: Mapping[str, Work], origins: Mapping[str, Origin]
) -> Iterator[BranchObservation]:
    """Yield the observation that a tip holds some of the works, unless records say so already."""
    branches = finder.branches
    unrecorded = {key: work for key, work in works.items() if tip.commit not in work.recorded_commits}
    carried = finder.merged_into(unrecorded, tip.commit)
    if not carried:
        return
    base = branches.base(tip.commit)

    if tip.name == branches.default or base == tip.commit:
        # On the default branch, a tip is news only for work whose recorded commits were left behind, as by a rebase.
        recorded = {commit for key in carried for commit in works[key].recorded_commits}
        ancestors = finder.ancestry.contained(recorded, tip.commit)
        left_behind = {key for key in carried if not works[key].recorded_commits & ancestors}
        yield from _observe("witness", Origin(tip.commit, branch=tip.name), left_behind)
        return

    # The signature of `part-2` shows its own work only, so it cannot speak for `part-1`, on which it is stacked.
    fork = branches.fork_point(tip.branch, tip.commit, base)
    if fork:
        carried -= finder.merged_into({key: works[key] for key in carried}, fork)
    if carried:
        searches = finder.signatures_of_branch(tip.branch, tip.commit, origins[min(carried)].commit)
        signatures = tuple(search.signature for search in searches if search.signature.changes)
        after = searches[0].after if searches else None
        yield from _observe("witness", Origin(tip.commit, branch=tip.name, base=after, witnesses=signatures), carried)


def _observe(kind: ObservationType, origin: Origin, works: set[str]) -> Iterator[BranchObservation]:
    keys = sorted(works)
    for start in range(0, len(keys), _KEYS_IN_ONE_RECORD):
        yield BranchObservation(kind, origin, tuple(keys[start : start + _KEYS_IN_ONE_RECORD]))


def records_to_push(
    finder: WorkFinder, index: Index, remote: str, tips: Sequence[Tip], unpublished: list[StoredRecord]
) -> list[StoredRecord]:
    """Return those of the unpublished records whose work is on a branch that the remote has or is being sent.

    So `git push origin fix` carries the memory of `fix`, and that of a private experiment stays at home.
    """
    if not unpublished:
        return []
    covers = index.covered_by(record.id for record in unpublished)
    keys = {record.origin_key for record in unpublished if record.origin_key}.union(*covers.values())
    shared = _shared_works(finder, index.origins(keys), remote, tips)

    chosen = set()
    for record in unpublished:
        is_observation_of_shared = not shared.isdisjoint(covers.get(record.id, ()))
        # Records of a newer release are always passed on.
        if record.origin_key in shared or is_observation_of_shared or record.type == "foreign":
            chosen.add(record.id)
    chosen |= _replaced_versions(index, [record for record in unpublished if record.id in chosen])
    return [record for record in unpublished if record.id in chosen]


def _shared_works(finder: WorkFinder, origins: Mapping[str, Origin], remote: str, tips: Sequence[Tip]) -> set[str]:
    """Return the keys of the works that the remote has or is being sent."""
    branches = finder.branches
    remote_branches = branches.under(f"{REMOTE}{remote}/")
    pushed_commits = {tip.commit for tip in tips}
    works = finder.find(origins)

    remote_commits = pushed_commits | {branch.tip for branch in remote_branches}
    on_remote = history.reachable(branches.repo, commits_of(works.values()), remote_commits)
    up_to_date = {branch.name for branch in remote_branches if branches.repo.tip(LOCAL + branch.name) == branch.tip}
    pushed_branches = up_to_date | {tip.branch for tip in tips}

    shared = set()
    for key, work in works.items():
        branch_is_pushed = not work.is_uncommitted and not pushed_branches.isdisjoint(work.own_branches)
        if origins[key].universal or work.commits & on_remote or branch_is_pushed:
            shared.add(key)
    # The rest may be there in another form, squashed or rebased.
    for commit in pushed_commits.union(branches.default_tips(f"{REMOTE}{remote}/")):
        shared |= finder.merged_into(without(works, shared), commit)
    return shared


def _replaced_versions(index: Index, records: Sequence[StoredRecord]) -> set[RecordId]:
    """Return all the versions that these records descend from. A version is of no use without them."""
    ids = {record.id for record in records}
    memories = {record.memory for record in records if record.memory and record.type != "add"}
    replaced: set[RecordId] = set()
    for version_history in index.histories(memories).values():
        for version in version_history.versions:
            if version.id in ids:
                replaced.update(version_history.past(version))
    return replaced
