"""What became of a record's work in the clone that made it, read from the reflogs.

Agents record before they commit, and branches are deleted once they are merged:

    git switch -c fix
    git mem add "..."       # HEAD is still main's commit, so the record cannot name its work.
    git commit
    git switch main && git merge --squash fix && git commit && git branch -D fix

HEAD's reflog still knows which commit followed the record, without any hook having run.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.branches.branches import LOCAL, Branches, entry_key
from gitmem.git import history
from gitmem.git.history import ReflogEntry
from gitmem.model.records import Origin

_BEGINNING = "0"  # The cursor before the first commit.
_MAKES_A_COMMIT = ("commit", "cherry-pick", "revert", "am:")  # How git's reflog messages begin.
_SWITCHES_BRANCH = r"^checkout: moving from \S+ to (\S+)$|: returning to refs/heads/(\S+)$"
_MAX_COMMITS = 200
_MAX_PATHS = 200


class _Step(NamedTuple):
    """An entry of HEAD's reflog, with the branch that was checked out after it."""

    branch: str | None
    entry: ReflogEntry


class FollowedWork(NamedTuple):
    branch: str | None  # The name under which the work was done.
    own_branches: list[str]  # The local branches that are that very branch.
    commits: list[str]  # Commits made on it that hold the work.
    is_uncommitted: bool  # Its evidence has not been committed.
    made_in_this_worktree: bool


def cursor(branches: Branches) -> str:
    """Return the present position in HEAD's reflog. Entries within one second can be equal, so they are counted."""
    entries = branches.reflog("HEAD")
    if not entries:
        return _BEGINNING
    return f"{entry_key(entries[-1])}-{entries.count(entries[-1])}"


def follow(branches: Branches, origin: Origin) -> FollowedWork:
    """Return the branches and the commits that took up the work of a record that this clone made."""
    # 1. Find the record's branch, if it still exists, and all that HEAD has done since the record.
    own_branches = _own_branches(branches, origin)
    steps, in_this_worktree = _steps_since(branches, origin)
    if steps is None:  # The worktree is gone, and its HEAD's reflog with it. The branch's own reflog must do.
        entries = (entry for name in own_branches for entry in _entries_after(branches, name, origin.commit))
        steps = [_Step(origin.branch, entry) for entry in entries]
    branch, since = origin.branch, origin.commit
    commits = []

    # 2. Uncommitted evidence belongs to the branch that first commits it, which need not be the record's.
    if origin.uncommitted:
        first = _first_commit_of_evidence(branches, origin, steps)
        if first is None:
            return FollowedWork(branch, own_branches, [], is_uncommitted=True, made_in_this_worktree=in_this_worktree)
        branch, since = steps[first].branch, steps[first].entry.oid
        steps = steps[first + 1 :]
        commits.append(since)
        if branch != origin.branch and branch not in own_branches:
            own_branches = [branch] if branch and _has_been_at(branches, branch, since) else []
    since_is_work = bool(commits) or not origin.start  # Whether `since` is part of the work, or only where it began.

    # 3. If the branch has been deleted, HEAD's reflog tells what was committed while it was checked out.
    if not own_branches:
        entries_on_branch = _while_on(branches, branch, since, steps) if steps else _merge_of(branches, origin)
        commits += _own_commits(_until_dropped(branches, since, entries_on_branch, since_is_work), since_is_work)

    # 4. If it exists, its own reflog tells. Its tip holds the work too, unless a reset threw that away.
    for name in list(own_branches):
        later = _entries_after(branches, name, since)
        kept = _until_dropped(branches, since, later, since_is_work)
        commits += _own_commits(kept, since_is_work)
        tip = branches.repo.tip(LOCAL + name)
        if kept != later:
            # A reset dropped the work. A topic branch is still the record's own, but main has disowned it.
            if name == branches.default:
                own_branches.remove(name)
        elif tip and name == branches.default:
            commits.append(tip)  # Whatever main has become since, by rebasing too, holds the work.
        elif tip and (since_is_work or commits) and branches.base(tip) != tip:
            # So does a topic branch that has work of its own. A tip that main contains may only be a reset to main.
            commits.append(tip)
    commits = list(dict.fromkeys(commits))
    return FollowedWork(branch, own_branches, commits, is_uncommitted=False, made_in_this_worktree=in_this_worktree)


def _own_branches(branches: Branches, origin: Origin) -> list[str]:
    if origin.trunk and origin.branch and branches.default:
        return [branches.default]
    return branches.with_mark(origin.line) if origin.line else []


def _has_been_at(branches: Branches, branch: str, commit: str) -> bool:
    return any(entry.oid == commit for entry in branches.reflog(LOCAL + branch))


def _entries_after(branches: Branches, branch: str, commit: str | None) -> list[ReflogEntry]:
    """Return a branch's reflog from after it was first at a commit, or all of it if it never was."""
    entries = branches.reflog(LOCAL + branch)
    start = next((at + 1 for at, entry in enumerate(entries) if entry.oid == commit), 0)
    return entries[start:]


def _steps_since(branches: Branches, origin: Origin) -> tuple[list[_Step] | None, bool]:
    """Return HEAD's steps since a record, and whether they are this worktree's. None if no worktree has its cursor."""
    if not origin.cursor:
        return None, False
    for head in history.worktree_heads(branches.repo):
        entries = branches.reflog(head)
        start = _position_of_cursor(entries, origin)
        if start is not None:
            return _with_branches(origin.branch, entries[start:]), head == "HEAD"
    return None, False


def _position_of_cursor(entries: Sequence[ReflogEntry], origin: Origin) -> int | None:
    """Return the position of the first entry after a record's cursor, or None if the cursor is not in this reflog."""
    key, _, wanted_count = (origin.cursor or "").partition("-")
    if key == _BEGINNING:
        return 0
    count = 0
    for at, entry in enumerate(entries):
        if entry.oid == origin.commit and entry_key(entry) == key:
            count += 1
            if str(count) == wanted_count:
                return at + 1
    return None


def _with_branches(branch: str | None, entries: Sequence[ReflogEntry]) -> list[_Step]:
    """Return each entry with the branch that was checked out after it, starting out on `branch`."""
    steps = []
    for entry in entries:
        switched = re.search(_SWITCHES_BRANCH, entry.message)
        if switched:
            branch = switched[1] or switched[2]
        steps.append(_Step(branch, entry))
    return steps


def _makes_a_commit(entry: ReflogEntry) -> bool:
    return entry.message.startswith(_MAKES_A_COMMIT)


def _first_commit_of_evidence(branches: Branches, origin: Origin, steps: Sequence[_Step]) -> int | None:
    """Return the position of the first step that commits the recorded content, or else any change to its files."""
    recorded = {(change.path, change.blob) for signature in origin.witnesses for change in signature.changes}
    commits = {at: step.entry.oid for at, step in enumerate(steps) if _makes_a_commit(step.entry)}
    positions = list(commits)[:_MAX_COMMITS]
    written = history.blobs_written(branches.repo, [commits[at] for at in positions], origin.uncommitted)
    touching = [at for at in positions if commits[at] in written]
    exact = [at for at in touching if recorded & written[commits[at]]]
    return next(iter(exact or touching), None)


def _while_on(branches: Branches, branch: str | None, commit: str | None, steps: Sequence[_Step]) -> list[ReflogEntry]:
    """Return the entries of a branch that has been deleted, up to where its name may have been used again."""
    entries: list[ReflogEntry] = []
    tip = commit
    reused = branches.creation(branch) if branch else None  # A branch of that name exists, and is another one.
    for current, entry in steps:
        if not entry.message.startswith("checkout: "):
            if current == branch:
                entries.append(entry)
                tip = entry.oid
        elif branch is None and entry.oid == tip and not entries:
            branch = current  # A detached HEAD was given a name.
        elif current == branch:
            is_after_reuse = reused is not None and int(entry.time) >= int(reused.time)
            if entry.oid != tip or is_after_reuse:  # We come back to the name, and it is not where we left it.
                break
    return entries


def _merge_of(branches: Branches, origin: Origin) -> list[ReflogEntry]:
    """Return the merge of a branch whose worktree and reflog are both gone, as if it were that branch's commit.

    Only the default branch's reflog still tells of it: "merge fix: Fast-forward".
    """
    if not (origin.start and origin.cursor and branches.default):
        return []
    for entry in _entries_after(branches, branches.default, origin.base):
        if entry.message.startswith(f"merge {origin.branch}: "):
            return [entry._replace(message="commit")]
    return []


def _until_dropped(
    branches: Branches, since: str | None, entries: list[ReflogEntry], since_is_work: bool
) -> list[ReflogEntry]:
    """Return the entries before a reset that threw the work away.

    `git reset --hard HEAD~` does that. `git reset --soft HEAD~3 && git commit` does not: the next commit has the
    same files again.
    """
    for at, entry in enumerate(entries):
        if not entry.message.startswith("reset: "):
            continue
        old_tip = entries[at - 1].oid if at else since
        work = since if since_is_work else next(iter(_own_commits(entries[:at], since_is_work)), None)
        if old_tip and work and _reset_drops(branches, work, old_tip, entry.oid, entries[at + 1 :]):
            return entries[:at]
    return entries


def _reset_drops(branches: Branches, work: str, old_tip: str, new_tip: str, later: Sequence[ReflogEntry]) -> bool:
    """Return whether a reset left a commit behind, and the next commit touched none of the files that it dropped."""
    repo = branches.repo
    if history.is_reachable(repo, work, [new_tip]):
        return False
    base = history.merge_base(repo, old_tip, [new_tip])
    if base is None or base == old_tip:
        return False
    dropped = history.changed_paths(repo, base, old_tip)
    next_commit = [entry.oid for entry in later if _makes_a_commit(entry)][:1]
    return bool(dropped) and not history.blobs_written(repo, next_commit, dropped[:_MAX_PATHS])


def _own_commits(entries: Sequence[ReflogEntry], since_is_work: bool) -> list[str]:
    """Return the first and the last commit of a branch's own making. Resets and fast-forwards bring other people's."""
    made: list[str] = []
    for entry in entries:
        # The end of a rebase counts only if the branch had something of its own to rebase.
        rebased_own_work = "(finish)" in entry.message and (since_is_work or made)
        if _makes_a_commit(entry) or rebased_own_work:
            made.append(entry.oid)
    return made[:1] + made[-1:]
