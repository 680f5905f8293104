"""Which work tree an agent means. Its MCP server stays where it was started, but the agent does not.

The surest sign comes first:

1. A path that it names lies in that work tree.
2. It gives the work tree as `cwd`.
3. Its session was last seen there, by its hooks or by an earlier call.
4. The server was started there. Reads are answered from it, and say so. For a write, the agent is asked if it may
   as well be in another.
"""

from __future__ import annotations

import filecmp
import os
import re
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.git import worktrees
from gitmem.git.worktrees import WorkTree
from gitmem.store import sessions_seen

_AFTER_THE_PATH = r"::.*|:L?\d+(?:-L?\d+)?$"  # A symbol, or lines.
_TREES_LISTED = 8


class Choice(NamedTuple):
    root: str | None  # None leaves it to git, which then also heeds GIT_DIR.
    paths: dict[str, str]  # For each path as it was given, how to name it from that root.
    is_one_of_several: bool = False
    is_a_guess: bool = False  # Nothing in the call named it.


class WorkTreeChooser:
    """Chooses for the calls to one server, which was started in `folder`."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._last_named: list[tuple[float, WorkTree]] = []  # At most one, with the time of that call.

    def choose(self, cwd: str | None, paths: Sequence[str], *, writing: bool) -> Choice:
        """Return the work tree for a call that names these paths, or raise an error that asks for `cwd`."""
        start = self._start(cwd)
        around_start = worktrees.around(start)
        in_trees = {path: _locate(path, start, around_start) for path in paths}
        named = list(dict.fromkeys(tree for tree, _ in in_trees.values() if tree))
        if around_start and around_start not in named and _crosses_an_edge(in_trees, around_start):
            named.append(around_start)
        if len(named) > 1:
            raise InvalidInputError(f"Those paths lie in {_listed(named)}", hint="Make one call for each work tree")
        spelled = {path: spelling for path, (_, spelling) in in_trees.items()}
        candidates = _candidates(start, around_start)

        tree = named[0] if named else around_start if cwd else None
        if tree:
            self._last_named = [(time.time(), tree)]
            return Choice(tree.root, spelled, is_one_of_several=candidates != [tree])
        if not candidates:
            return Choice(start if cwd else None, spelled)
        if len(candidates) == 1:
            return Choice(None if around_start else candidates[0].root, spelled)
        tree = self._likeliest(candidates, around_start, paths, writing)
        return Choice(tree.root, spelled, is_one_of_several=True, is_a_guess=True)

    def _start(self, cwd: str | None) -> str:
        start = os.path.join(self._folder, os.path.expanduser(cwd or ""))
        if "\0" in start or not os.path.exists(start):
            raise NotFoundError(f"There is no folder {cwd!r}", hint="Give `cwd` as the absolute path that you work in")
        return os.path.realpath(start if os.path.isdir(start) else os.path.dirname(start))

    def _likeliest(
        self, candidates: Sequence[WorkTree], own: WorkTree | None, paths: Sequence[str], writing: bool
    ) -> WorkTree:
        files = [file for file in map(_file_of, paths) if file != os.curdir]
        having = [tree for tree in candidates if all(os.path.lexists(os.path.join(tree.root, file)) for file in files)]
        earlier = [call for call in self._last_named if os.path.isdir(call[1].root)]
        seen = sessions_seen.active(candidates, *earlier)
        if own and own.is_linked and own in seen:  # Each worktree has its own session, and this is its server.
            return own
        if seen and (len(seen) == 1 or not writing):
            return seen[0]

        possible = seen or having or list(candidates)
        if own and not seen:
            rivals = [tree for tree in possible if tree != own and not _has_same_files(tree, own, files)]
            if own.is_linked or not writing or not rivals:
                return own
            possible = [own, *rivals]
        if len(possible) == 1:
            return possible[0]
        raise InvalidInputError(
            f"You may be working in {_listed(possible, 'or')}",
            hint="Call again with `cwd` set to the folder that you are working in",
        )


def _candidates(start: str, own: WorkTree | None) -> list[WorkTree]:
    """Return the work trees that an agent which was started in a folder may have gone to."""
    if own:
        return sorted({own, *worktrees.of_repository(own.common_dir)})
    trees = worktrees.below(start)
    trees = [tree for tree in trees if tree.uses_gitmem] or trees
    return sorted({*trees, *(other for tree in trees for other in worktrees.of_repository(tree.common_dir))})


def _locate(typed: str, start: str, own: WorkTree | None) -> tuple[WorkTree | None, str]:
    """Return the work tree that a path shows to be meant, if it does, and how to name the path from any folder."""
    file = _file_of(typed)
    if "\0" in typed or file == os.curdir or typed.startswith(":/"):
        return None, typed
    if os.path.isabs(file):
        return worktrees.around(file), typed
    base = own.root if own else start
    is_from_the_root = not file.startswith(("./", "../")) and os.path.lexists(os.path.join(base, file))
    if not is_from_the_root and os.path.lexists(os.path.join(start, file)):
        base = start  # It was given from `cwd`, and not from the root.
    full = os.path.normpath(os.path.join(base, file))
    tree = worktrees.around(full)
    is_a_submodule_itself = own and tree and tree.root == full and worktrees.superproject(tree) == own
    if tree is None or is_a_submodule_itself or (tree == own and base == tree.root):
        return None, typed
    return (None if tree == own else tree), os.path.join(base, typed)


def _crosses_an_edge(in_trees: Mapping[str, tuple[WorkTree | None, str]], own: WorkTree) -> bool:
    """Return whether one relative path leads into a submodule or a nested work tree, and another stays outside."""
    relative = {_file_of(typed): tree for typed, (tree, _) in in_trees.items() if not os.path.isabs(typed)}
    outside = (file for file, tree in relative.items() if tree is None and file != os.curdir)
    return any(relative.values()) and any(os.path.lexists(os.path.join(own.root, file)) for file in outside)


def _file_of(typed: str) -> str:
    return re.sub(_AFTER_THE_PATH, "", typed) or os.curdir


def _has_same_files(tree: WorkTree, other: WorkTree, files: Sequence[str]) -> bool:
    """Return whether some files were named, and two work trees have them alike."""
    same, _, _ = filecmp.cmpfiles(tree.root, other.root, files, shallow=False)
    return bool(files) and len(same) == len(files)


def _listed(trees: Sequence[WorkTree], word: str = "and") -> str:
    roots = [tree.root for tree in trees[:_TREES_LISTED]]
    if len(trees) > _TREES_LISTED:
        roots.append(f"one of {len(trees) - _TREES_LISTED} more")
    return f"{', '.join(roots[:-1])} {word} {roots[-1]}"
