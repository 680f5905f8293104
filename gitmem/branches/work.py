"""All that is known of the work behind a record, and what its records alone say of it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from gitmem.branches.signature_search import SignatureSearch
from gitmem.model.records import Origin, Record


class Work:
    """Where the work behind one origin went. It begins as what the records say, which every clone knows.

    Each question about a work is asked with its own choice of patch signatures:

        Has it arrived in this history?                 `signatures`
        Is it still in a history that had it?           `all_signatures`
        Does this commit take some of it back?          `revertible_signatures`
        Does that take back all of it?                  `whole_signatures`
        What did its author know of it at the time?     `own_signatures`
    """

    def __init__(self, origin: Origin, observations: Collection[Record], default_branch: str | None) -> None:
        self.origin = origin
        self.recorded_commits: set[str] = set()  # Commits that hold it, according to shared records.
        self.signatures: list[SignatureSearch] = []  # Any one of them shows it. The latest are last.
        self.landings: list[Origin] = []  # Commits of the default branch that hold it, or held it.
        self.sent_to_default: list[Origin] = []  # Tips that held it, and were being pushed to the default branch.
        self.branch_names = {origin.branch}
        self.announced_on: set[str] = set()  # Branches on which it was published while it was still to come.
        self.undoings: list[Record] = []  # What other clones saw happen to it after it had landed, oldest first.
        self.has_observed_signature = any(observation.origin.witnesses for observation in observations)
        self._read_origin(default_branch)
        for observation in sorted(observations, key=_moment):
            self._read_observation(observation, default_branch)

        # `WorkFinder` adds the rest.
        self.commits = set(self.recorded_commits)  # With those that only this clone knows of.
        self.followed: list[tuple[str, SignatureSearch]] = []  # Those commits, each with its signature.
        self.own_branches: list[str] = []  # Local branches that are the very branch on which it was done.
        self.on_branch_of_its_name = False  # As `origin/fix` holds the work of a teammate's `fix`.
        self.is_uncommitted = False  # Its evidence was written in this clone, and has not been committed.
        self.made_in_this_worktree = False
        self.still_detached = False  # It was made on a detached HEAD of this clone, which has not been left.
        self.is_presumed = False  # Its commit is only where it began, until its own clone says more.

    def _read_origin(self, default_branch: str | None) -> None:
        origin = self.origin
        if origin.work_commit:
            self.recorded_commits.add(origin.work_commit)
            if origin.trunk or (origin.branch is not None and origin.branch == default_branch):
                self.landings.append(origin)  # A commit of the default branch has landed by that very fact.
        # A release branch that picks main's last commit has not thereby got all that was known at that commit.
        if not origin.follows_finished_work:
            self.signatures += self.own_signatures

    def _read_observation(self, observation: Record, default_branch: str | None) -> None:
        seen = observation.origin
        if observation.undoing:
            self.undoings.append(observation)
            return
        self.branch_names.add(seen.branch)
        after = seen.base or self.origin.base
        self.signatures += [SignatureSearch(signature, after, self.origin.time) for signature in seen.witnesses]
        if seen.work_commit:
            self.recorded_commits.add(seen.work_commit)
        elif seen.branch:
            self.announced_on.add(seen.branch)
        if observation.type == "landed":
            self.landings.append(seen)
        elif seen.time and seen.branch == default_branch:
            self.sent_to_default.append(seen)

    @property
    def own_signatures(self) -> list[SignatureSearch]:
        """Those of the origin itself: that of the whole work so far, then perhaps that of its last commit."""
        origin = self.origin
        # If the work was still to be committed, nothing up to the record's own commit can be that work.
        is_later = origin.uncommitted or origin.start or origin.follows_finished_work
        after = origin.commit if is_later else origin.base
        signatures = origin.witnesses[:-1] if origin.edits_under_way else origin.witnesses
        return [SignatureSearch(signature, after, origin.time) for signature in signatures]

    @property
    def edits_under_way(self) -> list[SignatureSearch]:
        """The signature of the edits that lay about when the record was made on the default branch, if any did."""
        edits = self.origin.edits_under_way
        return [SignatureSearch(edits, self.origin.commit, self.origin.time)] if edits else []

    @property
    def revertible_signatures(self) -> list[SignatureSearch]:
        """Those whose revert undoes the work. Edits on the default branch count here, if they were ever committed."""
        return self.all_signatures + self.edits_under_way

    @property
    def all_signatures(self) -> list[SignatureSearch]:
        """Every signature, also one that shows only whether the work is still in a history that had it."""
        return list(dict.fromkeys([*self.own_signatures, *self.signatures]))

    @property
    def whole_signatures(self) -> list[SignatureSearch]:
        """Those that describe all of the work: as it was when the record was made, and as it was last seen."""
        own = self.own_signatures
        later = [search for search in self.signatures if search not in own]
        return own[:1] + later[-1:] + self.edits_under_way

    @property
    def was_seen_to_land(self) -> bool:
        """Whether some clone saw it on the remote's default branch."""
        return any(landing is not self.origin or landing.follows_finished_work for landing in self.landings)

    def landed_by(self, time: int | None) -> bool:
        """Return whether it was on the default branch at a time. None stands for no time at all."""
        return time is not None and any(landing.time <= time for landing in self.landings)

    def was_sent_by(self, time: int | None) -> bool:
        """Return whether it was being pushed to the default branch by a time. The remote may have refused it."""
        return time is not None and any(tip.time <= time for tip in self.sent_to_default)

    def belongs_where_it_began(self) -> None:
        """Give a record that no work followed to the commit at which it was made."""
        origin = self.origin
        if origin.commit:
            self.commits.add(origin.commit)
        if origin.commit == origin.base:
            self.landings.append(Origin(origin.commit, origin.time))


def _moment(observation: Record) -> tuple[str, int, bool, str]:
    """Return a key by which observations sort oldest first. Within one second, work is undone before it is redone."""
    is_redone = bool(observation.undoing and observation.undoing.how == "redone")
    return observation.created, observation.origin.time, is_redone, observation.nonce


def commits_of(works: Iterable[Work]) -> set[str]:
    """Return every commit that is known to hold any of the works."""
    return {commit for work in works for commit in work.commits}


def without(works: Mapping[str, Work], keys: Collection[str]) -> dict[str, Work]:
    """Return the works whose keys are not among these."""
    return {key: work for key, work in works.items() if key not in keys}


def only(works: Mapping[str, Work], keys: Collection[str]) -> dict[str, Work]:
    """Return the works whose keys are among these."""
    return {key: work for key, work in works.items() if key in keys}
