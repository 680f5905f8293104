"""The branch rules: whether a record applies to a checkout.

A record belongs to the work during which it was made, and applies wherever that work is. In the examples, Ana
records something on her branch `fix`. The record applies when any one of these rules holds:

1. Everywhere. It was made with `--everywhere`, or before the repository's first commit and tied to no file.
2. Its work is in HEAD's history. `fix` was merged, so its commit is an ancestor of HEAD. Or `fix` was squashed,
   rebased or cherry-picked, and HEAD's history makes the same changes.
3. This is the very branch. HEAD is `fix` itself, even if it has no commit yet or was amended beyond recognition.
   A later branch that reuses the name is not the same branch.
4. Its work is here, uncommitted. Ana ran `git switch other` and took her edits along, or `git merge --squash fix`.
5. The code that its work wrote is here, and all its evidence matches. Someone copied the new function by hand.
6. It has landed, and its evidence matches. `fix` is in main, and this branch left main before that. What is true
   of the code here is not held back just because the branch is old.

If no version of a memory applies by those rules, there is a last one:

7. An orphan that holds. `fix` was deleted and is not known to have been merged. Its memory is still served, with a
   label, if it is an `attempt` or its evidence matches. This never admits a revision or a retirement.
   So an orphan that was revised is judged by its first version, and one that was retired is not served.

One exception overrides them all:

8. A discarded edit. A revision or a retirement was made on uncommitted code, that code is gone again, and the code
   of the earlier version is back. Then the earlier version applies in its place.

"Matches" also asks that the memory's scopes still exist. A memory with no version that applies is `elsewhere`.

`git mem diff` asks what a history holds by itself. That is the `strict` reading, which leaves out rules 6 and 7.
"""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from gitmem.model.history import VersionHistory
from gitmem.model.records import Version


class MergeStatus(NamedTuple):
    """Where a record's work is, as seen from one checkout. `BranchTracker` finds this out from git."""

    in_history: bool = False  # HEAD's history holds it.
    on_own_branch: bool = False  # HEAD is the very branch on which it was done.
    landed: bool = False  # The default branch holds it. This is not looked for once `in_history` is known.
    on_live_branch: bool = False  # Some branch that this clone can see holds it.
    left_uncommitted: bool = False  # Its evidence was written in this worktree, and has not been committed.


class CodeAnswers(Protocol):
    """What the rules need to know of the code. These cost reading files, so they are asked last."""

    def work_is_uncommitted_here(self, version: Version, status: MergeStatus) -> bool:
        """Return whether the work tree holds the version's work as uncommitted changes."""

    def own_code_is_here(self, version: Version) -> bool:
        """Return whether some of the version's evidence was written by its own work, and all of that is here."""

    def evidence_holds(self, version: Version) -> bool:
        """Return whether every piece of the version's evidence matches. With none, it does."""

    def is_fresh(self, version: Version) -> bool:
        """Return whether the version's evidence matches, and its scopes still exist."""


def applies(
    version: Version, history: VersionHistory, status: MergeStatus, code: CodeAnswers, *, strict: bool = False
) -> bool:
    """Return whether a version applies, by rules 1 to 6 and the exception in 8."""
    return _work_is_here(version, status, code, strict) and not _is_discarded_edit(version, history, code)


def _work_is_here(version: Version, status: MergeStatus, code: CodeAnswers, strict: bool) -> bool:
    if version.record.origin.universal:  # Rule 1.
        return True
    if status.in_history:  # Rule 2.
        return True
    if status.on_own_branch:  # Rule 3.
        return True
    if code.work_is_uncommitted_here(version, status):  # Rule 4.
        return True
    if code.own_code_is_here(version):  # Rule 5.
        return _matches(version, code)
    if status.landed and not strict:  # Rule 6.
        return _matches(version, code)
    return False


def _matches(version: Version, code: CodeAnswers) -> bool:
    # A memory is often forgotten because its folder is gone, so for a retirement only the evidence must match.
    if version.record.type == "retire":
        return code.evidence_holds(version)
    return code.is_fresh(version)


def is_orphan(statuses: Iterable[MergeStatus]) -> bool:
    """Return whether a memory has lost its branch, given the status of each of its versions, none of which applies."""
    return not any(status.on_live_branch or status.landed for status in statuses)


def orphan_applies(version: Version, history: VersionHistory, code: CodeAnswers) -> bool:
    """Return whether a version of an orphan is served all the same, by rule 7."""
    was_edited = bool(history.edits(version))
    was_retired = any(head.record.type == "retire" for head in history.heads())
    if was_edited or was_retired:
        return False
    if version.content.kind == "attempt":  # A failed attempt is worth most when its branch was thrown away.
        return True
    return bool(version.content.on) and code.is_fresh(version)


def _is_discarded_edit(version: Version, history: VersionHistory, code: CodeAnswers) -> bool:
    """Return whether a version spoke of uncommitted code that has since been stashed, discarded or reverted. Rule 8."""
    if not version.record.origin.uncommitted or version.record.type not in ("revise", "retire"):
        return False
    if code.evidence_holds(version):
        return False
    replaced = (earlier for parent in history.parents(version) for earlier in history.confirmed(parent))
    return any(earlier.content.on and code.is_fresh(earlier) for earlier in replaced)
