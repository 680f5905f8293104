"""Reverts of work whose files have moved. Their own patches have other paths, but their messages name the work.

    git mv pay.py src/pay.py && git commit
    git revert 1a2b3c4d     # It changes src/pay.py, and says "This reverts commit 1a2b3c4d...".

What that revert took back at `pay.py` is what commit 1a2b3c4d did there.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator

from gitmem.git import history
from gitmem.git.history import Patch
from gitmem.git.objects import Objects

_NAMES_A_COMMIT = r"This reverts commit ([0-9a-f]{40,64})\b"
_FIRST_PARENT = rb"\nparent ([0-9a-f]+)\n"
_LONGEST_CHAIN = 4  # A revert of a revert of a revert of a revert.


def patches_at_old_paths(
    objects: Objects, commits: Iterable[str], paths: Collection[str], *, reverse: bool
) -> Iterator[tuple[str, list[Patch]]]:
    """Yield what some commits did again at those of the paths that they lack. With `reverse`, what they took back."""
    repeating: dict[tuple[str, str], list[str]] = {}
    for commit in commits:
        original, reverts = _original_of(objects, commit)
        parent = re.search(_FIRST_PARENT, objects.read(original) or b"") if reverts else None
        if parent and (reverts % 2 == 1) == reverse:
            repeating.setdefault((original, parent[1].decode()), []).append(commit)
    known = history.existing(objects.repo, {parent for _, parent in repeating})

    changed: dict[str, list[str]] = {}
    for change in history.changes_of(objects.repo, [" ".join(pair) for pair in repeating if pair[1] in known]):
        if change.path in paths:
            changed.setdefault(change.commit, []).append(change.path)
    for (original, parent_id), reverting in repeating.items():
        for commit in reverting if original in changed else ():
            if gone := _absent_around(objects, commit, changed[original]):
                yield commit, history.diff(objects.repo, parent_id, original, gone)


def _original_of(objects: Objects, commit: str) -> tuple[str, int]:
    """Return the commit at the end of a chain of reverts, and how many reverts lead there."""
    for reverts in range(_LONGEST_CHAIN + 1):
        named = re.findall(_NAMES_A_COMMIT, history.message(objects, commit))
        if len(named) != 1:
            return commit, reverts
        [commit] = named
    return commit, 0


def _absent_around(objects: Objects, commit: str, paths: Collection[str]) -> list[str]:
    """Return the paths that exist neither before nor after a commit. For the others, its own patch tells."""
    present = history.paths_present(objects.repo, f"{commit}^", paths)
    rest = [path for path in paths if path not in present]
    created = history.paths_present(objects.repo, commit, rest) if rest else ()
    return [path for path in rest if path not in created]
