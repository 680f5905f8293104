"""What the commit log teaches: attempts that were reverted, and fixes that explain themselves."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from gitmem.code.changes import innermost_changed_symbols
from gitmem.code.checkout import Checkout
from gitmem.git import history
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.proposals import FROM_COMMIT
from gitmem.results.history import Proposal
from gitmem.util.paths import is_documentation_or_lock_file, is_test_file
from gitmem.util.text import SHORT_ID, one_line

_MAX_COMMITS = 1_000
_MAX_PROPOSALS = 50
_MAX_FILES = 8  # A wider change is not about one piece of code.
_MAX_REASON = 600  # Characters.
_MIN_REASON_WORDS = 6

_PULL_REQUEST_NUMBER = r"\s*\(#\d+\)"
# Subjects such as `Revert "Add a cache"` and `revert(api): add a cache`, or `Fix ...` and `api: hotfix ...`.
_REVERT = r'(?i)revert(?:\([^)]*\))?!?:? +"?(?P<reverted>.+?)"?'
_FIX = r"(?i)(?:[\w/.-]+: )?(?:bug|hot)?fix(?:e[sd])?\b"
_TRIVIAL = (
    r"(?i)\b(?:typos?|spelling|lint\w*|formatting|whitespace|docs?|docstrings?|readme|changelog|comments?|ci|mypy)\b"
)
# The parts of a body that give no reason.
_BOILERPLATE = (
    r"(?im)^this reverts commit \w+(?:, reversing\s+changes made to \w+)?\.?"
    r"|^(?:[\w-]+-(?:by|id|on|to)|cc|refs?):.*"  # A trailer.
    r"|^\W*(?:fix(?:es)?|close[sd]?|resolves?|see|reverts):? +\S*(?:#\d|://)\S*$"  # A link to an issue.
    r"|^\(cherry picked.*"
    r"|^(?:\* |#|-{3,}).*"  # A squashed commit's subject, a heading or a rule.
)


class _LoggedCommit(NamedTuple):
    id: str
    message: str
    subject: str  # Without the number of its pull request.
    reason: str  # The body on one line, without boilerplate.
    reverted: str | None  # The subject of the commit that it reverts.

    @property
    def source(self) -> str:
        return FROM_COMMIT + self.id[:SHORT_ID]


def lessons(workspace: Workspace) -> Iterator[Proposal]:
    """Return proposals from the recent commits, newest first."""
    return islice(_all_lessons(workspace), _MAX_PROPOSALS)


def _all_lessons(workspace: Workspace) -> Iterator[Proposal]:
    repo = workspace.repo
    if not repo.head:
        return
    later_subjects: set[str] = set()  # Of later commits, and of the commits that those revert.
    for commit_id in history.recent(repo, repo.head, limit=_MAX_COMMITS):
        commit = _read_commit(workspace, commit_id)
        lesson = _lesson(workspace.checkout, commit, later_subjects)
        if lesson:
            yield lesson
        later_subjects.add(commit.subject)
        if commit.reverted:
            later_subjects.add(commit.reverted)


def _read_commit(workspace: Workspace, commit_id: str) -> _LoggedCommit:
    message = history.message(workspace.objects, commit_id)
    subject, _, body = message.partition("\n")
    subject = re.sub(_PULL_REQUEST_NUMBER, "", subject).strip()
    reason = one_line(re.sub(_BOILERPLATE, "", body), _MAX_REASON)
    revert = re.fullmatch(_REVERT, subject)
    return _LoggedCommit(commit_id, message, subject, reason, revert["reverted"] if revert else None)


def _lesson(checkout: Checkout, commit: _LoggedCommit, later_subjects: set[str]) -> Proposal | None:
    """Return what a commit teaches, unless a later one repeats it, reverts it, or brings back what it reverted."""
    if commit.subject in later_subjects:
        return None
    if commit.reverted is None:
        return _explained_fix(checkout, commit)
    reverts_a_revert = re.match(_REVERT, commit.reverted)
    comebacks = {commit.reverted, f'Reapply "{commit.reverted}"', f"Reland {commit.reverted}"}
    if reverts_a_revert or comebacks & later_subjects:
        return None
    return _failed_attempt(checkout, commit)


def _failed_attempt(checkout: Checkout, commit: _LoggedCommit) -> Proposal | None:
    _, paths = _parent_and_code_files(checkout, commit.id)
    about = tuple(path for path in paths if checkout.files.is_file(path))
    if not about:
        return None
    return Proposal(
        text=f"Tried and reverted: {commit.reverted}",
        kind="attempt",
        outcome="failed",
        why=commit.reason or None,
        about=about,
        source=commit.source,
        evidence=commit.message,
        via="import",
    )


def _explained_fix(checkout: Checkout, commit: _LoggedCommit) -> Proposal | None:
    is_fix = re.match(_FIX, commit.subject) and not re.search(_TRIVIAL, commit.subject)
    if not is_fix or len(commit.reason.split()) < _MIN_REASON_WORDS:
        return None
    parent, paths = _parent_and_code_files(checkout, commit.id)
    anchors = []
    for path in paths:
        anchors += _changes_that_remain(checkout, parent, commit.id, path)
    if not anchors:
        return None
    return Proposal(
        text=commit.subject,
        kind="fix",
        why=commit.reason,
        on=tuple(anchors),
        source=commit.source,
        evidence=commit.message,
        via="import",
    )


def _parent_and_code_files(checkout: Checkout, commit: str) -> tuple[str, list[str]]:
    """Return a commit's parent, and the code files that differ from it if they are few.

    A root commit, or the edge of a shallow clone, has neither.
    """
    repo = checkout.files.repo
    parent = repo.find_commit(f"{commit}^")
    if not parent:
        return "", []
    paths = [path for path in history.changed_paths(repo, parent, commit) if _is_code(path)]
    if len(paths) > _MAX_FILES:
        return parent, []
    return parent, paths


def _is_code(path: str) -> bool:
    return not is_test_file(path) and not is_documentation_or_lock_file(path)


def _changes_that_remain(checkout: Checkout, parent: str, commit: str, path: str) -> list[str]:
    """Return anchors for the code in a file that a commit changed, and that is still as the commit left it."""
    before = checkout.at(parent).outline(path)
    after = checkout.at(commit).outline(path)
    now = checkout.outline(path)
    if not after or not now or (before and before.fingerprint == after.fingerprint):
        return []
    changed = innermost_changed_symbols(before or after._replace(symbols={}), after)
    if not changed:  # The change lies outside every symbol.
        return [path] if now.fingerprint == after.fingerprint else []
    return [
        f"{path}::{name}"
        for name in changed
        if name in now.symbols and now.symbols[name].fingerprint == after.symbols[name].fingerprint
    ]
