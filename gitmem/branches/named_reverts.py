"""Reverts of work whose files have moved. Their own patches have other paths, but their messages name the work.

    git mv pay.py src/pay.py && git commit
    git revert 1a2b3c4d     # It changes src/pay.py, and says "This reverts commit 1a2b3c4d...".

What that revert took back at `pay.py` is what commit 1a2b3c4d did there.
"""

from __future__ import annotations

import posixpath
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
    """Yield what some commits did again to files that were at these paths. With `reverse`, what they took back."""
    repeating: dict[tuple[str, str], list[str]] = {}
    for commit in commits:
        original, reverts = _original_of(objects, commit)
        parent = re.search(_FIRST_PARENT, objects.read(original) or b"") if reverts else None
        if parent and (reverts % 2 == 1) == reverse:
            repeating.setdefault((original, parent[1].decode()), []).append(commit)
    known = history.existing(objects.repo, {parent for _, parent in repeating})

    pairs = [" ".join(pair) for pair in repeating if pair[1] in known]
    of_originals = history.blobs_written(objects.repo, pairs)
    of_reverts = history.blobs_written(objects.repo, [commit for some in repeating.values() for commit in some])
    for (original, parent_id), reverting in repeating.items():
        old = set(of_originals.get(original, ()))
        for commit in reverting:
            new = set(of_reverts.get(commit, ()))
            elsewhere = {posixpath.basename(path) for path in new - old}  # A partial revert leaves some files alone.
            if moved := [path for path in old - new if path in paths and posixpath.basename(path) in elsewhere]:
                yield commit, history.diff(objects.repo, parent_id, original, moved)


def _original_of(objects: Objects, commit: str) -> tuple[str, int]:
    """Return the commit at the end of a chain of reverts, and how many reverts lead there."""
    for reverts in range(_LONGEST_CHAIN + 1):
        named = re.findall(_NAMES_A_COMMIT, history.message(objects, commit))
        if len(named) != 1:
            return commit, reverts
        [commit] = named
    return commit, 0
