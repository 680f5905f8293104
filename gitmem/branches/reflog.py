"""What became of a record's work in the clone that made it, read from the reflogs.

Agents record before they commit, and branches are deleted once merged. The reflog still knows which commits
followed the record, without any hook having run.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.branches.branches import Branches, move_key
from gitmem.git import history
from gitmem.git.history import Move
from gitmem.model.records import Origin

_BEGINNING = "0"  # The cursor before the first commit.
_COMMITTING = ("commit", "cherry-pick", "revert", "am:")
_MAX_COMMITS = 200

Step = tuple[str | None, Move]  # A move, and the branch that was checked out after it.


class Trail(NamedTuple):
    branch: str | None  # The name under which the work was done.
    own: list[str]  # The local branches that are that very branch.
    commits: list[str]  # Commits made on it that hold the work.
    pending: bool  # Its evidence has not been committed.
    in_this_worktree: bool


def cursor(branches: Branches) -> str:
    """The present position in HEAD's reflog. Entries within one second can be equal, so they are counted."""
    moves = branches.reflog("HEAD")
    return f"{move_key(moves[-1])}-{moves.count(moves[-1])}" if moves else _BEGINNING


def follow(branches: Branches, origin: Origin) -> Trail:
    own = branches.marked(origin.line) if origin.line else []
    if origin.trunk and origin.branch and branches.default:
        own = [branches.default]
    steps, local = _since_cursor(branches, origin)
    if steps is None:  # The worktree is gone, and its reflog with it.
        steps = [(origin.branch, move) for name in own for move in _after(branches, name, origin.commit)]
    branch, since, commits = origin.branch, origin.commit, []

    if origin.uncommitted:
        first = _first_commit_of_evidence(branches, origin, steps)
        if first is None:
            return Trail(branch, own, [], True, local)
        (branch, move), steps = steps[first], steps[first + 1 :]
        since, commits = move.oid, [move.oid]
        if branch != origin.branch and branch not in own:
            own = [branch] if branch and any(m.oid == since for m in branches.reflog(f"refs/heads/{branch}")) else []

    worked = bool(commits) or not origin.start
    if not own:
        moves = _while_on(branches, branch, since, steps) if steps else _merges(branches, origin)
        commits += _own_commits(_until_dropped(branches, since, moves, worked), worked)
    for name in list(own):
        moves = _after(branches, name, since)
        kept = _until_dropped(branches, since, moves, worked)
        commits += _own_commits(kept, worked)
        tip = branches.repo.tip(f"refs/heads/{name}")
        if kept != moves:
            own = [other for other in own if other != name or name != branches.default]
        elif tip and (name == branches.default or ((worked or commits) and branches.base(tip) != tip)):
            commits.append(tip)
    return Trail(branch, own, list(dict.fromkeys(commits)), False, local)


def _until_dropped(branches: Branches, since: str | None, moves: list[Move], worked: bool) -> list[Move]:
    """The moves before a reset that threw the work away, and after which its files were not committed again."""
    repo = branches.repo
    for at, move in ((at, move) for at, move in enumerate(moves) if move.message.startswith("reset: ")):
        left = moves[at - 1].oid if at else since
        work = since if worked else next(iter(_own_commits(moves[:at], worked)), None)
        if left and work and not history.reachable(repo, [work], [move.oid]):
            base = history.merge_base(repo, left, [move.oid])
            dropped = history.changed_paths(repo, base, left) if base and base != left else []
            again = [later.oid for later in moves[at + 1 :] if later.message.startswith(_COMMITTING)][:1]
            if dropped and not history.blobs_written(repo, again, dropped[:_MAX_COMMITS]):
                return moves[:at]
    return moves


def _merges(branches: Branches, origin: Origin) -> list[Move]:
    """When a branch's worktree and reflog are both gone, the default branch's reflog may tell of its merge."""
    later = _after(branches, branches.default, origin.base) if branches.default and origin.cursor else []
    merges = (move for move in later if move.message.startswith(f"merge {origin.branch}: "))
    return [move._replace(message="commit") for move in merges][:1] if origin.start else []


def _since_cursor(branches: Branches, origin: Origin) -> tuple[list[Step] | None, bool]:
    """HEAD's moves since the record, and whether they are this worktree's."""
    key, _, count = (origin.cursor or "").partition("-")
    for head in history.worktree_heads(branches.repo) if origin.cursor else ():
        moves = branches.reflog(head)
        matches = [at + 1 for at, move in enumerate(moves) if move.oid == origin.commit and move_key(move) == key]
        places = {str(number): at for number, at in enumerate(matches, 1)}
        if key == _BEGINNING or count in places:
            return _with_branches(origin.branch, moves[places.get(count, 0) :]), head == "HEAD"
    return None, False


def _with_branches(branch: str | None, moves: Sequence[Move]) -> list[Step]:
    steps = []
    for move in moves:
        arrival = re.search(r"^checkout: moving from \S+ to (\S+)$|: returning to refs/heads/(\S+)$", move.message)
        if arrival:
            branch = arrival[1] or arrival[2]
        steps.append((branch, move))
    return steps


def _after(branches: Branches, branch: str, commit: str | None) -> list[Move]:
    moves = branches.reflog(f"refs/heads/{branch}")
    return moves[next((at + 1 for at, move in enumerate(moves) if move.oid == commit), 0) :]


def _first_commit_of_evidence(branches: Branches, origin: Origin, steps: Sequence[Step]) -> int | None:
    """The first commit that has the recorded content, or failing that, the first to touch its files."""
    recorded = {(change.path, change.blob) for witness in origin.witnesses for change in witness.changes}
    made = [at for at, (_, move) in enumerate(steps) if move.message.startswith(_COMMITTING)][:_MAX_COMMITS]
    touched = history.blobs_written(branches.repo, [steps[at][1].oid for at in made], origin.uncommitted)
    touching = [at for at in made if steps[at][1].oid in touched]
    return next((at for at in touching if recorded & touched[steps[at][1].oid]), touching[0] if touching else None)


def _while_on(branches: Branches, branch: str | None, commit: str | None, steps: Sequence[Step]) -> list[Move]:
    """The moves of a branch that is now deleted, up to where its name may have been used again."""
    moves: list[Move] = []
    tip = commit
    namesake = branches.birth(branch) if branch else None
    for current, move in steps:
        if move.message.startswith("checkout: "):
            if branch is None and move.oid == tip and not moves:
                branch = current  # A detached HEAD was given a name.
            elif current == branch and (move.oid != tip or (namesake and int(move.time) >= int(namesake.time))):
                break
        elif current == branch:
            moves.append(move)
            tip = move.oid
    return moves


def _own_commits(moves: Sequence[Move], worked: bool) -> list[str]:
    """The first and the last commit of a branch's own making. Resets and fast-forwards bring other people's."""
    made: list[str] = []
    for move in moves:
        if move.message.startswith(_COMMITTING) or ((worked or made) and "(finish)" in move.message):
            made.append(move.oid)
    return made[:1] + made[-1:]
