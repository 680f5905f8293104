"""What HEAD has done since a record was made, in the worktree that made it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.branches.branches import Branches, entry_key
from gitmem.branches.trails import Trails
from gitmem.git import reflogs
from gitmem.git.reflogs import ReflogEntry
from gitmem.model.records import Origin

BEGINNING = "0"  # The cursor before the first commit, and where reflogs are off.
_JUJUTSU = "export from jj"  # Its message for every move of HEAD, which it keeps detached.
_SWITCHES_BRANCH = re.compile(r"^checkout: moving from \S+ to (\S+)$|: returning to refs/heads/(\S+)$")


class Step(NamedTuple):
    """An entry of HEAD's reflog, with the branch that was checked out after it."""

    branch: str | None
    entry: ReflogEntry


class HeadSteps(NamedTuple):
    steps: list[Step]
    in_this_worktree: bool = False
    worktree_is_gone: bool = False


def cursor(branches: Branches) -> str:
    """Return the present position in HEAD's reflog. Entries within one second can be equal, so they are counted."""
    entries = branches.reflog("HEAD")
    if not entries:
        return BEGINNING
    return f"{entry_key(entries[-1])}-{entries.count(entries[-1])}"


def since(branches: Branches, trails: Trails, origin: Origin) -> HeadSteps | None:
    """Return HEAD's steps since a record, or None if no reflog that is left has the record's cursor."""
    if not origin.cursor:
        return None
    heads = reflogs.worktree_heads(branches.repo)
    trail = trails.of(origin)
    if trail and trail.entries:
        # Worktrees that were added within one second begin with equal entries, so only the trail's own will do.
        own = f"worktrees/{trail.worktree}/HEAD"
        if trail.entries[-1] not in branches.reflog(own):
            steps = _after_cursor(branches, trail.entries, origin)
            return None if steps is None else HeadSteps(steps, worktree_is_gone=True)
        is_this_one = reflogs.file_of(branches.repo, own) == reflogs.file_of(branches.repo, "HEAD")
        heads = ["HEAD" if is_this_one else own]
    for head in heads:
        steps = _after_cursor(branches, branches.reflog(head), origin)
        if steps is not None:
            return HeadSteps(steps, in_this_worktree=head == "HEAD")
    return None


def _after_cursor(branches: Branches, entries: Sequence[ReflogEntry], origin: Origin) -> list[Step] | None:
    """Return the steps after a record's cursor, or None if the cursor is not in this reflog."""
    key, _, wanted_count = (origin.cursor or "").partition("-")
    if key == BEGINNING:
        return _as_steps(branches, origin, entries)
    count = 0
    for at, entry in enumerate(entries):
        if entry.oid == origin.commit and entry_key(entry) == key:
            count += 1
            if str(count) == wanted_count:
                return _as_steps(branches, origin, entries[at + 1 :])
    return None


def _as_steps(branches: Branches, origin: Origin, entries: Sequence[ReflogEntry]) -> list[Step]:
    """Return each entry that follows a record, with the branch that was checked out after it."""
    steps = []
    branch, commit = origin.branch, origin.commit
    for logged in entries:
        entry = _in_gits_words(branches, commit, logged) if logged.message == _JUJUTSU else logged
        switched = _SWITCHES_BRANCH.search(entry.message)
        if switched:
            branch = switched[1] or switched[2]
        steps.append(Step(branch, entry))
        commit = entry.oid
    return steps


def _in_gits_words(branches: Branches, before: str | None, entry: ReflogEntry) -> ReflogEntry:
    """Return a move that Jujutsu made as git would have logged it. Only a move forward finishes a change."""
    if before and branches.ancestry.contains(before, entry.oid):
        return entry._replace(message="commit")
    return entry._replace(message=f"checkout: moving from {before} to {entry.oid}")
