"""The branch rules: whether a record applies to a checkout.

A record belongs to the work during which it was made, and applies wherever that work is. In the examples, Ana
records something on her branch `fix`. The record applies when any one of these rules holds:

1. Everywhere. It was made with `--everywhere`, or before the repository's first commit and tied to no file.
2. Its work is in HEAD's history. `fix` was merged, so its commit is an ancestor of HEAD. Or `fix` was squashed,
   rebased, cherry-picked or filtered, and HEAD's history makes the same changes. In doubt, as in a shallow clone,
   a memory that has landed counts as being there: it is better stale than gone.
3. This is the very branch. HEAD is `fix` itself, even if it has no commit yet or was amended beyond recognition.
   A later branch that reuses the name is not the same branch.
4. Its work is here, uncommitted. Ana ran `git switch other` and took her edits along, or `git merge --squash fix`.
5. The code that its work wrote is here, and all its evidence matches. Someone copied the new function by hand.
6. It has landed, and its evidence matches. `fix` is in main, and this branch left main before that. What is true
   of the code here is not held back just because the branch is old.
7. It is a revision or a retirement that has landed, and an earlier version would apply in its place. A text that
   was corrected is not served again. Only a checkout that has the earlier code keeps the earlier text: Ana changed
   three attempts to five and revised the memory, and this branch still makes three.

If no version of a memory applies by those rules, there is a last one:

8. An orphan that holds. `fix` was deleted and is not known to have been merged. The last version of its memory is
   still served, with a label, if it is an `attempt` or its evidence matches.

Two exceptions override rules 1 to 7:

9. A discarded edit. A revision or a retirement was made on uncommitted code, that code is gone again, and the
   earlier code is back. Then the earlier version applies in its place.
10. Undone work. The merge of `fix` was reverted, or a force-push dropped it. What rested on that work is taken back:
   the version that it replaced applies again. If there is none, or in doubt, it stays and is stale.

"Matches" also asks that the memory's scopes still exist, except of a retirement.
A memory with no version that applies is `elsewhere`.

`git mem diff` asks what a history holds by itself. That is the `strict` reading.
It leaves out rules 6 to 8, and gives rule 2 no benefit of the doubt.
"""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from gitmem.model.history import VersionHistory
from gitmem.model.records import RecordId, Version
from gitmem.model.vocabulary import UndoingForm

_EDITS = ("revise", "retire")
_CHOICES = ("decision", "convention")  # No code proves these, so they stand or fall with their work.


class Undone(NamedTuple):
    """How some work left a history."""

    how: UndoingForm
    commit: str | None  # The revert, or a tip of the default branch after the drop.
    time: int  # That commit's.
    whole: bool  # Surely all of it, and not just its last commit.
    silent: bool = False  # The commit only happens to restore the earlier files, and does not call that a revert.


class MergeStatus(NamedTuple):
    """Where a record's work is, as seen from one checkout. `BranchTracker` finds this out from git."""

    in_history: bool = False  # HEAD's history holds it.
    perhaps_in_history: bool = False  # It landed in a part of history that is cut off, or that was rewritten.
    on_own_branch: bool = False  # HEAD is the very branch on which it was done.
    landed: bool = False  # The default branch holds it. This is not looked for once `in_history` is known.
    on_live_branch: bool = False  # Some branch that this clone can see holds it.
    left_uncommitted: bool = False  # Its evidence was written in this worktree, and has not been committed.
    undone: Undone | None = None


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

    def was_made_after(self, version: Version, undone: Undone) -> bool:
        """Return whether the version was made in a history from which that work had already been taken."""


class Rules:
    """The rules, for one memory in one checkout. `statuses` has the status of each version's origin, by its key."""

    def __init__(
        self, history: VersionHistory, statuses: Mapping[str, MergeStatus], code: CodeAnswers, *, strict: bool = False
    ) -> None:
        self._history = history
        self._statuses = statuses
        self._code = code
        self._strict = strict
        self._answers: dict[RecordId, bool] = {}

    def applies(self, version: Version) -> bool:
        """Return whether a version applies, by rules 1 to 7 and the exceptions."""
        if version.id not in self._answers:
            is_here = self._work_is_here(version) or self._is_landed_edit(version)
            self._answers[version.id] = is_here and not (self._is_discarded(version) or self._is_taken_back(version))
        return self._answers[version.id]

    def _work_is_here(self, version: Version) -> bool:
        status, code = self._statuses[version.origin_key], self._code
        if version.record.origin.universal:  # Rule 1.
            return True
        if status.in_history:  # Rule 2.
            return True
        if status.perhaps_in_history and version.record.type == "add" and not self._strict:  # Rule 2, in doubt.
            return True
        if status.on_own_branch:  # Rule 3.
            return True
        if code.work_is_uncommitted_here(version, status):  # Rule 4.
            return True
        if code.own_code_is_here(version):  # Rule 5.
            return self._matches(version)
        never_arrives = status.undone and not status.perhaps_in_history  # Main took it back. Its corrections stand.
        if status.landed and not never_arrives and not self._strict:  # Rule 6.
            return self._matches(version)
        return False

    def _matches(self, version: Version) -> bool:
        # A memory is often forgotten because its folder is gone, so for a retirement only the evidence must match.
        if version.record.type == "retire":
            return self._code.evidence_holds(version)
        return self._code.is_fresh(version)

    def _is_landed_edit(self, version: Version) -> bool:
        """Rule 7."""
        if self._strict or version.record.type not in _EDITS or not self._statuses[version.origin_key].landed:
            return False
        return self._earlier_one_applies(version) and not self._earlier_code_is_here(version)

    def _earlier_one_applies(self, version: Version) -> bool:
        past = self._history.past(version)
        # Oldest first, so that each answer is there when the next version asks for it.
        return any(self.applies(one) for one in self._history.trusted if one.id in past and one is not version)

    def _earlier_code_is_here(self, version: Version) -> bool:
        """Return whether an edit speaks of a change that this checkout lacks, so that an earlier text is true here."""
        if self._code.evidence_holds(version):
            return False
        replaced = self._history.replaced(version)
        was_true = not self._history.corrects(version)
        if was_true and any(earlier.content.on and self._code.is_fresh(earlier) for earlier in replaced):
            return True
        return any(self._earlier_code_is_here(earlier) for earlier in replaced if earlier.record.type in _EDITS)

    # Rule 8

    @property
    def is_orphan(self) -> bool:
        """Whether the memory has lost its branch, given that none of its versions applies."""
        statuses = (self._statuses[version.origin_key] for version in self._history.trusted)
        return not any(status.on_live_branch or status.landed for status in statuses)

    def orphan_heads(self) -> list[Version]:
        """Return the versions of an orphan that are served all the same."""
        heads = self._history.heads()
        if self._strict or any(head.record.type == "retire" for head in heads):
            return []
        return [head for head in heads if any(map(self._outlives_its_branch, self._history.confirmed(head)))]

    def _outlives_its_branch(self, version: Version) -> bool:
        if version.content.kind == "attempt":  # A failed attempt is worth most when its branch was thrown away.
            return True
        return bool(version.content.on) and self._code.is_fresh(version)

    # The exceptions

    def _is_discarded(self, version: Version) -> bool:
        """Return whether an edit spoke of uncommitted code that has since been stashed or thrown away. Rule 9."""
        is_edit_of_uncommitted = version.record.origin.uncommitted and version.record.type in _EDITS
        return bool(is_edit_of_uncommitted) and self._earlier_code_is_here(version)

    def undone(self, version: Version) -> Undone | None:
        """Return how the work was undone that a version rests on, if it was. Rule 10.

        A confirmation rests on the same work as what it confirms, unless it was made after that was undone.
        """
        chain = self._history.confirmed(version)
        undone = self._statuses[chain[-1].origin_key].undone
        if undone is None or not self._rests_on_its_work(version):
            return None
        return None if any(self._code.was_made_after(confirm, undone) for confirm in chain[:-1]) else undone

    def _rests_on_its_work(self, version: Version) -> bool:
        """A fact whose evidence matches is true, whatever became of the work. A rule file or an attempt outlives it."""
        content = version.content
        if content.kind == "attempt" or version.record.via == "import":
            return False
        return content.kind in _CHOICES or not content.on or not self._code.evidence_holds(version)

    def _is_taken_back(self, version: Version) -> bool:
        """Return whether a version gives way to an earlier one, because its work was undone. Rule 10."""
        undone = self.undone(version)
        if undone is None:
            return False
        edit = self._history.confirmed(version)[-1]
        kind, origin = edit.content.kind, edit.record.origin
        if not self._earlier_one_applies(edit):
            return False  # There is nothing to give way to.
        if undone.silent and origin.follows_finished_work:
            return False  # The edit may have nothing to do with that work, and the commit may be no revert.
        if self._earlier_code_is_here(edit):
            return True  # The earlier text is true again.
        if edit.content.on and kind not in _CHOICES and self._history.corrects(edit):
            return False  # The earlier text was wrong about code that the work never touched.
        if not undone.whole:
            return False  # A part of the work may still be here, so the newer text stays, stale.
        # What was recorded after its work had been pushed may have nothing to do with it.
        return not origin.follows_finished_work or (kind == "decision" and origin.edits_under_way is not None)
