"""What became of a record's work in the clone that made it, read from the reflogs.

Agents record before they commit, and branches are deleted once they are merged:

    git switch -c fix
    git mem add "..."       # HEAD is still main's commit, so the record cannot name its work.
    git commit
    git switch main && git merge --squash fix && git commit && git branch -D fix

HEAD's reflog still knows which commit followed the record, without any hook having run.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gitmem.branches import head_steps
from gitmem.branches.branches import LOCAL, Branches
from gitmem.branches.head_steps import BEGINNING, HeadSteps, Step
from gitmem.branches.trails import Trails
from gitmem.cache.result_cache import ResultCache
from gitmem.git import history
from gitmem.git.objects import Objects
from gitmem.git.reflogs import ReflogEntry
from gitmem.git.workfiles import WorkFiles
from gitmem.model.records import Origin

_MAKES_A_COMMIT = ("commit", "cherry-pick", "revert", "am:")  # How git's reflog messages begin.
_MAX_COMMITS = 200


class FollowedWork(NamedTuple):
    branch: str | None  # The name under which the work was done.
    own_branches: Sequence[str] = ()  # The local branches that are that very branch.
    commits: Sequence[str] = ()  # Commits made on it that hold the work.
    is_uncommitted: bool = False  # Its evidence has not been committed.
    made_in_this_worktree: bool = False
    still_detached: bool = False  # It was made on a detached HEAD, which its worktree has not left.
    got_no_work: bool = False  # Its branch or detached HEAD is gone, and nothing was ever done there.
    is_over: bool = False  # Nothing that happens from now on can change any of this.


class Follower:
    """Follows the records that this clone made."""

    def __init__(self, branches: Branches, objects: Objects, cache: ResultCache) -> None:
        self._branches = branches
        self._repo = branches.repo
        self._objects = objects
        self._cache = cache
        self._trails = Trails(branches.repo)
        self._written: dict[str, dict[str, str]] = {}

    def follow(self, origin: Origin) -> FollowedWork:
        """Return the branches and the commits that took up the work of a record."""
        branches = self._branches
        # 1. Find the record's branch, if it still exists, and all that HEAD has done since the record.
        own = branches.made_on(origin)
        head = head_steps.since(branches, self._trails, origin)
        if head:
            steps = head.steps
            own = [name for name in own if name != origin.branch or not self._was_made_again(name, origin, head)]
        else:  # That reflog is gone. The branch's own must do.
            steps = [Step(origin.branch, entry) for name in own for entry in self._entries_after(name, origin.commit)]
        here = bool(head and head.in_this_worktree)
        branch, since = origin.branch, origin.commit
        commits = []

        # 2. Uncommitted evidence belongs to the branch that first commits it, which need not be the record's.
        if origin.uncommitted:
            first = self._first_commit_of_evidence(origin, steps)
            if first is None:
                is_over = not own and (head is None or head.worktree_is_gone)
                return FollowedWork(branch, own, is_uncommitted=True, made_in_this_worktree=here, is_over=is_over)
            branch, since = steps[first].branch, steps[first].entry.oid
            steps = steps[first + 1 :]
            commits.append(since)
            if branch != origin.branch and branch not in own:
                own = self._if_it_has_been_at(branch, since)
        since_is_work = bool(commits) or not origin.start  # Whether `since` is part of the work, or where it began.

        # 3. A detached HEAD that is given a name before its first commit goes on as that branch.
        if branch is None and steps and self._only_gives_a_name(steps[0], since):
            if steps[0].branch == branches.default and not since_is_work:
                return FollowedWork(None, got_no_work=True, is_over=True)
            branch, steps = steps[0].branch, steps[1:]
            own = self._if_it_has_been_at(branch, since)

        # 4. If the branch exists, its own reflog tells what was committed.
        if own == [branches.default] and not origin.trunk and branch != branches.default:
            own = []  # `git branch -M main` has put it in the place of the default branch.
        if own:
            own, later_commits = self._on_branches(own, since, since_is_work)
            return FollowedWork(branch, own, list(dict.fromkeys(commits + later_commits)), made_in_this_worktree=here)

        # 5. If not, HEAD's reflog tells what was committed while it was checked out.
        entries = self._while_on(branch, since, steps) if steps else self._merge_of(origin)
        commits += _own_commits(self._until_dropped(since, entries, since_is_work), since_is_work)
        commits += self._picks_of_pruned(entries, commits)
        has_left = head is None or head.worktree_is_gone or any(step.branch != branch for step in steps)
        return FollowedWork(
            branch,
            commits=list(dict.fromkeys(commits)),
            made_in_this_worktree=here,
            still_detached=branch is None and not has_left,
            got_no_work=has_left and not since_is_work and self._did_nothing(origin, head, entries),
            is_over=has_left,
        )

    # Branches that exist

    def _was_made_again(self, branch: str, origin: Origin, head: HeadSteps) -> bool:
        """Return whether a branch has never been where the record's was left. Its mark is equal within one second."""
        left_at = origin.commit
        for _, entry in head.steps:
            if entry.message.startswith("checkout: "):
                is_topic = branch != self._branches.default and self._branches.creation(branch) is not None
                return is_topic and not self._if_it_has_been_at(branch, left_at)
            left_at = entry.oid
        return False

    def _if_it_has_been_at(self, branch: str | None, commit: str | None) -> list[str]:
        """Return a list of the branch if it has been at a commit, and is thus no later one of that name."""
        has_been = branch and any(entry.oid == commit for entry in self._branches.reflog(LOCAL + branch))
        return [branch] if branch and has_been else []

    def _only_gives_a_name(self, step: Step, commit: str | None) -> bool:
        is_a_name = step.branch is not None and not step.entry.oid.startswith(step.branch)
        return is_a_name and step.entry.oid == commit and step.entry.message.startswith("checkout: ")

    def _entries_after(self, branch: str, commit: str | None) -> list[ReflogEntry]:
        """Return a branch's reflog from after it was first at a commit, or all of it if it never was."""
        entries = self._branches.reflog(LOCAL + branch)
        start = next((at + 1 for at, entry in enumerate(entries) if entry.oid == commit), 0)
        return entries[start:]

    def _on_branches(self, own: list[str], since: str | None, since_is_work: bool) -> tuple[list[str], list[str]]:
        """Return the branches that are still the record's own, and the commits on them that hold its work."""
        branches = self._branches
        still_own, commits = [], []
        for name in own:
            if name == branches.default:  # What main commits next is other work, and main may even drop this one.
                continue
            still_own.append(name)
            later = self._entries_after(name, since)
            kept = self._until_dropped(since, later, since_is_work)
            commits += _own_commits(kept, since_is_work)
            # The tip holds the work too, unless a reset threw that away. One that main contains may be just main.
            tip = self._repo.tip(LOCAL + name)
            if tip and kept == later and (since_is_work or commits) and branches.base(tip) != tip:
                commits.append(tip)
        return still_own, commits

    # Branches that are gone

    def _while_on(self, branch: str | None, commit: str | None, steps: Sequence[Step]) -> list[ReflogEntry]:
        """Return the entries of a branch that has been deleted, up to where its name may have been used again."""
        entries: list[ReflogEntry] = []
        tip = commit
        reused = self._branches.creation(branch) if branch else None  # One of that name exists, and is another.
        for current, entry in steps:
            if current != branch:
                continue
            if not entry.message.startswith("checkout: "):
                entries.append(entry)
                tip = entry.oid
            elif entry.oid != tip or (reused is not None and int(entry.time) >= int(reused.time)):
                break  # We come back to the name, and it is not where we left it.
        return entries

    def _merge_of(self, origin: Origin) -> list[ReflogEntry]:
        """Return the merge of a branch whose worktree and reflog are both gone, as if it were that branch's commit.

        Only the default branch's reflog still tells of it: "merge fix: Fast-forward".
        """
        default = self._branches.default
        if not (origin.start and origin.cursor and default):
            return []
        for entry in self._entries_after(default, origin.base):
            if entry.message.startswith(f"merge {origin.branch}: "):
                return [entry._replace(message="commit")]
        return []

    def _picks_of_pruned(self, entries: Sequence[ReflogEntry], commits: Sequence[str]) -> list[str]:
        """Return the cherry-picks of those commits that `git gc` has pruned. The reflogs still have their subjects."""
        pruned = set(commits) - history.existing(self._repo, commits)
        made_at = {_subject(entry): int(entry.time) for entry in entries if entry.oid in pruned}
        logged = self._branches.reflog("HEAD") if made_at else []
        picks = (entry for entry in logged if entry.message.startswith("cherry-pick: ") and entry not in entries)
        return [pick.oid for pick in picks if _subject(pick) in made_at and int(pick.time) >= made_at[_subject(pick)]]

    def _did_nothing(self, origin: Origin, head: HeadSteps | None, entries: Sequence[ReflogEntry]) -> bool:
        """Return whether nothing was committed on a branch, and no edits were thrown away with it."""
        if head is None or origin.cursor == BEGINNING or any(map(_makes_a_commit, entries)):
            return False
        edits = [change for signature in origin.witnesses for change in signature.changes]
        if not edits or not self._repo.head:
            return not edits
        # Edits that are still lying about were never this branch's work.
        files = WorkFiles(self._repo, self._objects)
        return all(edit.path in files.uncommitted and files.blob(edit.path) == edit.blob for edit in edits)

    # What commits did

    def _first_commit_of_evidence(self, origin: Origin, steps: Sequence[Step]) -> int | None:
        """Return the position of the first step that commits the recorded content, or else any change to its files."""
        recorded = {(change.path, change.blob) for signature in origin.witnesses for change in signature.changes}
        positions = [at for at, step in enumerate(steps) if _makes_a_commit(step.entry)][:_MAX_COMMITS]
        written = dict(zip(positions, self._blobs_written([steps[at].entry.oid for at in positions]), strict=True))
        touching = [at for at in positions if not written[at].keys().isdisjoint(origin.uncommitted)]
        exact = [at for at in touching if not recorded.isdisjoint(written[at].items())]
        return next(iter(exact or touching), None)

    def _blobs_written(self, commits: Sequence[str]) -> list[dict[str, str]]:
        """Return, for each commit, the blob that it wrote at each path. Many records ask about the same commits."""
        for commit in set(commits).difference(self._written):
            cached = self._cache.get(f"written/{commit}")
            if cached is not None:
                self._written[commit] = cached
        unread = set(commits).difference(self._written)
        found = history.blobs_written(self._repo, sorted(history.existing(self._repo, unread)))
        for commit in unread:
            self._written[commit] = found.get(commit, {})
            self._cache.put(f"written/{commit}", self._written[commit])
        return [self._written[commit] for commit in commits]

    def _until_dropped(self, since: str | None, entries: list[ReflogEntry], since_is_work: bool) -> list[ReflogEntry]:
        """Return the entries before a reset that threw the work away.

        `git reset --hard HEAD~` does that. `git reset --soft HEAD~3 && git commit` does not: the next commit has the
        same files again.
        """
        for at, entry in enumerate(entries):
            if not entry.message.startswith("reset: "):
                continue
            old_tip = entries[at - 1].oid if at else since
            work = since if since_is_work else next(iter(_own_commits(entries[:at], since_is_work)), None)
            if old_tip and work and self._reset_drops(work, old_tip, entry.oid, entries[at + 1 :]):
                return entries[:at]
        return entries

    def _reset_drops(self, work: str, old_tip: str, new_tip: str, later: Sequence[ReflogEntry]) -> bool:
        """Return whether a reset left a commit behind, and the next commit touched none of the dropped files."""
        ancestry = self._branches.ancestry
        if ancestry.contains(work, new_tip) or len(history.existing(self._repo, {old_tip, new_tip})) < 2:
            return False
        base = ancestry.merge_base(old_tip, [new_tip])
        if base is None or base == old_tip:
            return False
        dropped = history.changed_paths(self._repo, base, old_tip)
        next_commit = [entry.oid for entry in later if _makes_a_commit(entry)][:1]
        return bool(dropped) and all(written.keys().isdisjoint(dropped) for written in self._blobs_written(next_commit))


def _makes_a_commit(entry: ReflogEntry) -> bool:
    return entry.message.startswith(_MAKES_A_COMMIT)


def _subject(entry: ReflogEntry) -> str:
    return entry.message.partition(": ")[2]


def _own_commits(entries: Sequence[ReflogEntry], since_is_work: bool) -> list[str]:
    """Return the first and the last commit of a branch's own making. Resets and fast-forwards bring other people's."""
    made: list[str] = []
    for entry in entries:
        # The end of a rebase counts only if the branch had something of its own to rebase.
        rebased_own_work = "(finish)" in entry.message and (since_is_work or made)
        if _makes_a_commit(entry) or rebased_own_work:
            made.append(entry.oid)
    return made[:1] + made[-1:]
