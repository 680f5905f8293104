"""What the commit log teaches: attempts that were reverted, and fixes that explain themselves."""

from __future__ import annotations

import time
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from gitmem.code.changes import innermost_changed_symbols
from gitmem.code.checkout import Checkout
from gitmem.git import history
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.proposals import FROM_COMMIT, propose
from gitmem.results.history import Proposal
from gitmem.transfer.importers import commit_messages
from gitmem.transfer.importers.commit_messages import Message
from gitmem.util.paths import is_documentation_or_lock_file, is_minor
from gitmem.util.text import SHORT_ID

_MAX_COMMITS = 1_000
_MAX_PROPOSALS = 50
_MAX_FILES = 8  # A wider change is not about one piece of code.

# The few that are offered unasked.
_BEST_OFFERED = 5
_BEST_MAX_FILES = 3
_BEST_MAX_ANCHORS = 4
_BEST_SECONDS = 5  # After this, no further commit's code is looked at.


class _LoggedCommit(NamedTuple):
    id: str
    text: str  # The whole message.
    message: Message

    @property
    def source(self) -> str:
        return FROM_COMMIT + self.id[:SHORT_ID]


def lessons(workspace: Workspace) -> Iterator[Proposal]:
    """Return proposals from the recent commits, newest first."""
    found = (_lesson(workspace.checkout, commit, _MAX_FILES) for commit in _explained_commits(workspace))
    return islice(filter(None, found), _MAX_PROPOSALS)


def propose_best(workspace: Workspace, *, dry_run: bool) -> list[Proposal]:
    """Propose the best few lessons, and return those that are new. Others do not move up once these are decided."""
    return propose(workspace, _best_lessons(workspace), dry_run=dry_run)


def _best_lessons(workspace: Workspace) -> list[Proposal]:
    """Return the few proposals that are best explained, each for a narrow change and for files of its own."""
    deadline = time.monotonic() + _BEST_SECONDS
    best: list[Proposal] = []
    files_taken: set[str] = set()
    for commit in sorted(_explained_commits(workspace), key=lambda commit: -commit.message.clarity):
        lesson = _lesson(workspace.checkout, commit, _BEST_MAX_FILES)
        if lesson and len(lesson.on) <= _BEST_MAX_ANCHORS:
            files = {spec.partition("::")[0] for spec in lesson.on + lesson.about}
            if files_taken.isdisjoint(files):
                files_taken |= files
                best.append(lesson)
        if len(best) == _BEST_OFFERED or time.monotonic() > deadline:
            break
    return best


def _explained_commits(workspace: Workspace) -> Iterator[_LoggedCommit]:
    """Yield the recent fixes and reverts that give a reason and still stand, newest first."""
    repo = workspace.repo
    if not repo.head:
        return
    later_subjects: set[str] = set()  # Of later commits, and of the commits that those revert.
    for commit_id in history.recent(repo, repo.head, limit=_MAX_COMMITS):
        text = history.message(workspace.objects, commit_id)
        message = commit_messages.read(text)
        if message.is_explained and not _is_overtaken(message, later_subjects):
            yield _LoggedCommit(commit_id, text, message)
        later_subjects.add(message.subject)
        if message.reverted:
            later_subjects.add(message.reverted)


def _is_overtaken(message: Message, later_subjects: set[str]) -> bool:
    """Return whether a later commit repeats this one, reverts it, or brings back what it reverted."""
    if message.subject in later_subjects or message.reverts_a_revert:
        return True
    comebacks = {message.reverted, f'Reapply "{message.reverted}"', f"Reland {message.reverted}"}
    return message.reverted is not None and not comebacks.isdisjoint(later_subjects)


def _lesson(checkout: Checkout, commit: _LoggedCommit, max_files: int) -> Proposal | None:
    """Return what a commit teaches, unless it changed too many files, or none that are still as it left them."""
    parent = checkout.files.repo.find_commit(f"{commit.id}^")
    if not parent:  # It is a root commit, or the edge of a shallow clone.
        return None
    paths = [path for path in history.changed_paths(checkout.files.repo, parent, commit.id) if _is_code(path)]
    if len(paths) > max_files:
        return None
    if commit.message.reverted:
        return _failed_attempt(commit, [path for path in paths if checkout.files.is_file(path)])
    return _fix(commit, [spec for path in paths for spec in _changes_that_remain(checkout, parent, commit.id, path)])


def _failed_attempt(commit: _LoggedCommit, paths: list[str]) -> Proposal | None:
    if not paths:
        return None
    return Proposal(
        text=f"Tried and reverted: {commit.message.reverted}",
        kind="attempt",
        outcome="failed",
        why=commit.message.reason,
        about=tuple(paths),
        source=commit.source,
        evidence=commit.text,
        via="import",
    )


def _fix(commit: _LoggedCommit, anchors: list[str]) -> Proposal | None:
    if not anchors:
        return None
    return Proposal(
        text=commit.message.subject,
        kind="fix",
        why=commit.message.reason,
        on=tuple(anchors),
        source=commit.source,
        evidence=commit.text,
        via="import",
    )


def _is_code(path: str) -> bool:
    is_tooling = path.startswith(".")  # Such as .github/ and .gitignore.
    return not is_tooling and not is_minor(path) and not is_documentation_or_lock_file(path)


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
