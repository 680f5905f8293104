"""What the commit log teaches: attempts that were reverted, and fixes that explain themselves."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from gitmem.code.checkout import Checkout
from gitmem.git import history
from gitmem.operations.workspace import Workspace
from gitmem.results.history import Proposal
from gitmem.util.text import SHORT_ID, one_line

_COMMITS = 1_000
_MAX_PROPOSALS = 50
_MAX_FILES = 8  # A wider change is not about one piece of code.
_EXPLAINED = 6  # Words of the body.
_REVERT = r'(?i)revert(?:\([^)]*\))?!?:? +"?(.+?)"?'
_FIX = r"(?i)(?:[\w/.-]+: )?(?:bug|hot)?fix(?:e[sd])?\b"
_TRIVIAL = (
    r"(?i)\b(?:typos?|spelling|lint\w*|formatting|whitespace|docs?|docstrings?|readme|changelog|comments?|ci|mypy)\b"
)
_NO_REASON = (
    r"(?im)^this reverts commit \w+(?:, reversing\s+changes made to \w+)?\.?|^(?:[\w-]+-(?:by|id|on|to)|cc|refs?):.*"
    r"|^\W*(?:fix(?:es)?|close[sd]?|resolves?|see|reverts):? +\S*(?:#\d|://)\S*$|^\(cherry picked.*|^(?:\* |#|-{3,}).*"
)
_NOT_CODE = r"(?i)(?:^|/)(?:tests?|specs?|__tests__|docs?)/|(?:^|/)test_|[._](?:test|spec)\.|\.(?:md|rst|txt|lock)$"


def lessons(workspace: Workspace) -> Iterator[Proposal]:
    """Newest first."""
    repo, checkout = workspace.repo, workspace.checkout
    later: set[str] = set()  # The subjects of later commits, and those that they reverted.
    count = 0
    for commit in history.recent(repo, repo.head, limit=_COMMITS) if repo.head else ():
        message = (workspace.store.objects.read(commit) or b"").partition(b"\n\n")[2].decode(errors="replace")
        subject, _, body = message.strip().partition("\n")
        subject = re.sub(r"\s*\(#\d+\)", "", subject).strip()
        reason = one_line(re.sub(_NO_REASON, "", body), 600)
        revert = re.fullmatch(_REVERT, subject)
        lesson = partial(Proposal, source=f"commit {commit[:SHORT_ID]}", evidence=message.strip(), via="import")
        found = None
        if subject in later:
            pass
        elif revert:
            again = re.match(_REVERT, revert[1]) or later & {revert[1], f'Reapply "{revert[1]}"', f"Reland {revert[1]}"}
            if not again and (about := tuple(filter(checkout.files.is_file, _changed(checkout, commit)[1]))):
                text = f"Tried and reverted: {revert[1]}"
                found = lesson(text=text, kind="attempt", outcome="failed", why=reason or None, about=about)
        elif _explains_fix(subject, reason) and (on := tuple(_fixed(checkout, commit))):
            found = lesson(text=subject, kind="fix", why=reason, on=on)
        later |= {revert[1], subject} if revert else {subject}
        if found:
            yield found
            if (count := count + 1) == _MAX_PROPOSALS:
                return


def _explains_fix(subject: str, reason: str) -> bool:
    return bool(re.match(_FIX, subject)) and not re.search(_TRIVIAL, subject) and len(reason.split()) >= _EXPLAINED


def _changed(checkout: Checkout, commit: str) -> tuple[str, list[str]]:
    """A commit's parent and the code files that differ. A root, or the edge of a shallow clone, has neither."""
    repo = checkout.files.repo
    parent = repo.find_commit(f"{commit}^")
    paths = history.changed_paths(repo, parent, commit) if parent else []
    paths = [path for path in paths if not re.search(_NOT_CODE, path)]
    return parent or "", paths if len(paths) <= _MAX_FILES else []


def _fixed(checkout: Checkout, commit: str) -> Iterator[str]:
    """The code that a commit changed, and that is still as it left it."""
    parent, paths = _changed(checkout, commit)
    for path in paths:
        old, new, now = (one.outline(path) for one in (checkout.at(parent), checkout.at(commit), checkout))
        if not new or not now or (old and old.fingerprint == new.fingerprint):
            continue
        before = {(name, symbol.fingerprint) for name, symbol in old.symbols.items()} if old else set()
        changed = [name for name, symbol in new.symbols.items() if (name, symbol.fingerprint) not in before]
        for name in changed:
            innermost = not any(other.startswith(f"{name}.") for other in changed)
            if innermost and name in now.symbols and now.symbols[name].fingerprint == new.symbols[name].fingerprint:
                yield f"{path}::{name}"
        if not changed and now.fingerprint == new.fingerprint:
            yield path
