"""What a push should write down about branches, and which records it should carry."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmem.branches.placement import BranchTracker, Work, proof
from gitmem.cache.index import Index, StoredRecord
from gitmem.git import history
from gitmem.model.records import Origin

_COVERED = 10_000  # Keys in one sighting, well within the size limit of a record.


class Tip(NamedTuple):
    commit: str
    branch: str | None  # Its local name.
    name: str  # The name under which others see it.


class BranchObservation(NamedTuple):
    type: str
    origin: Origin
    covers: tuple[str, ...]


def observations(
    placer: BranchTracker, index: Index, remote: str | None, tips: Sequence[Tip]
) -> Iterator[BranchObservation]:
    """What this clone can see, and a later clone could not: landings, and the tips that carry open work.

    Only the remote's default branch counts for a landing, since a local merge can still be undone.
    """
    branches, repo = placer.branches, placer.branches.repo
    origins = index.open_works()
    shared = next(iter(branches.trunks(f"refs/remotes/{remote}/")), None) if remote and origins else None
    ancestors = placer.contained(filter(None, map(proof, origins.values())), shared)
    noted = {key for key, seen in index.observations(origins).items() if any(r.type == "landed" for r in seen.values())}
    settled = noted | {key for key, origin in origins.items() if origin.trunk and proof(origin) in ancestors}
    index.settle(settled)
    works = placer.works({key: origin for key, origin in origins.items() if key not in settled})

    if shared and (landed := placer.held(works, shared)):
        yield from _chunks("landed", Origin(shared, history.commit_time(repo, shared), branches.default), landed)
        works = {key: work for key, work in works.items() if key not in landed}

    for tip in tips:
        unseen = {key: work for key, work in works.items() if tip.commit not in work.recorded}
        carried = placer.held(unseen, tip.commit)
        if not carried:
            continue
        base = branches.base(tip.commit)
        if tip.name == branches.default or base == tip.commit:
            # On the default branch, a tip says something only of work whose recorded commits were left behind.
            known = placer.contained((commit for key in carried for commit in works[key].recorded), tip.commit)
            carried = {key for key in carried if not works[key].recorded & known}
            yield from _chunks("witness", Origin(tip.commit, branch=tip.name), carried)
            continue
        # The tip's witness shows its own work only, so it cannot speak for the branch that it is stacked on.
        fork = branches.fork(tip.branch, tip.commit, base)
        carried -= placer.held({key: works[key] for key in carried}, fork) if fork else set()
        if carried:
            found = placer.of_tip(tip.branch, tip.commit, origins[min(carried)].commit)
            seen = tuple(witness for witness, _ in found if witness.changes)
            base = found[0][1] if found else None
            yield from _chunks("witness", Origin(tip.commit, branch=tip.name, base=base, witnesses=seen), carried)


def _chunks(kind: str, origin: Origin, works: set[str]) -> Iterator[BranchObservation]:
    keys = sorted(works)
    return (BranchObservation(kind, origin, tuple(keys[at : at + _COVERED])) for at in range(0, len(keys), _COVERED))


def due(
    placer: BranchTracker, index: Index, remote: str, tips: Sequence[Tip], records: list[StoredRecord]
) -> list[StoredRecord]:
    """Those of the records whose work is on a branch that the remote has or is being sent."""
    if not records:
        return []
    branches = placer.branches
    theirs = {name: oid for ref, (name, oid) in branches.tips.items() if ref.startswith(f"refs/remotes/{remote}/")}
    covers = index.covered_by(record.id for record in records)
    asked = {record.work for record in records if record.work} | {key for keys in covers.values() for key in keys}
    origins = index.origins(asked)
    works = placer.works(origins)
    commits = [commit for work in works.values() for commit in work.commits]
    reachable = history.reachable(branches.repo, commits, {*theirs.values(), *(tip.commit for tip in tips)})
    sent = {tip.branch for tip in tips} | {
        n for n, oid in theirs.items() if branches.repo.tip(f"refs/heads/{n}") == oid
    }
    ready = {key for key, work in works.items() if _is_ready(origins[key], work, reachable, sent)}
    for commit in {*branches.trunks(f"refs/remotes/{remote}/"), *(tip.commit for tip in tips)}:
        ready |= placer.held({key: work for key, work in works.items() if key not in ready}, commit)

    # A version is of no use without the ones that it replaces. Records of a newer format are always passed on.
    chosen = {
        r.id for r in records if r.type == "foreign" or r.work in ready or ready.intersection(covers.get(r.id, ()))
    }
    for lineage in index.histories(
        {r.memory for r in records if r.id in chosen and r.memory and r.type != "add"}
    ).values():
        chosen.update(*(lineage.past(entry) for entry in lineage.versions if entry.id in chosen))
    return [record for record in records if record.id in chosen]


def _is_ready(origin: Origin, work: Work, reachable: set[str], sent: set[str | None]) -> bool:
    return origin.universal or bool(work.commits & reachable) or (not work.pending and not sent.isdisjoint(work.own))
