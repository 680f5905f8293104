"""Which records a push should carry."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from gitmem.branches.branches import REMOTE
from gitmem.branches.finder import WorkFinder
from gitmem.branches.observations import Tip, shared_branches
from gitmem.branches.work import commits_of, without
from gitmem.cache.index import Index, StoredRecord
from gitmem.model.records import Origin, RecordId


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
    chosen |= replaced_versions(index, [record for record in unpublished if record.id in chosen])
    return [record for record in unpublished if record.id in chosen]


def _shared_works(finder: WorkFinder, origins: Mapping[str, Origin], remote: str, tips: Sequence[Tip]) -> set[str]:
    """Return the keys of the works that the remote has or is being sent."""
    branches = finder.branches
    pushed_commits = {tip.commit for tip in tips}
    works = finder.find(origins)
    remote_commits = pushed_commits | branches.tips(f"{REMOTE}{remote}/")
    on_remote = finder.ancestry.contained(commits_of(works.values()), *remote_commits)
    pushed_branches = shared_branches(branches, remote, tips).keys()

    shared = set()
    for key, work in works.items():
        branch_is_pushed = not work.is_uncommitted and not pushed_branches.isdisjoint(work.own_branches)
        if origins[key].universal or work.commits & on_remote or branch_is_pushed or work.was_seen_to_land:
            shared.add(key)
    # The rest may be there in another form, squashed or rebased.
    for commit in pushed_commits.union(branches.default_tips(f"{REMOTE}{remote}/")):
        shared |= finder.merged_into(without(works, shared), commit)
    return shared


def replaced_versions(index: Index, records: Sequence[StoredRecord]) -> set[RecordId]:
    """Return all the versions that these records descend from. A version is of no use without them."""
    ids = {record.id for record in records}
    memories = {record.memory for record in records if record.memory and record.type != "add"}
    replaced: set[RecordId] = set()
    for version_history in index.histories(memories).values():
        for version in version_history.versions:
            if version.id in ids:
                replaced.update(version_history.past(version))
    return replaced
