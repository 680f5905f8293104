"""Finding work trees on the disk. Hooks ask this of every path, so it starts no process."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

_DEPTH = 2  # A folder of repositories may group them, as `~/work/services/pay` does.
_MOST_LOOKED_AT = 500  # Folders.
_NEVER_ENTERED = ("node_modules", "venv")


class WorkTree(NamedTuple):
    root: str
    git_dir: str

    @property
    def common_dir(self) -> str:
        """The folder that all the worktrees of its repository share."""
        relative = _first_line(os.path.join(self.git_dir, "commondir"))
        return os.path.realpath(os.path.join(self.git_dir, relative)) if relative else self.git_dir

    @property
    def is_linked(self) -> bool:
        """Whether `git worktree add` made it."""
        return self.common_dir != self.git_dir

    @property
    def has_neighbours(self) -> bool:
        """Whether it has other worktrees beside it, or is a submodule."""
        return len(of_repository(self.common_dir)) > 1 or self.is_linked or superproject(self) is not None

    @property
    def uses_gitmem(self) -> bool:
        return os.path.isdir(os.path.join(self.common_dir, "gitmem"))


def at(folder: str) -> WorkTree | None:
    """Return the work tree whose root is this very folder."""
    git_dir = _git_dir_at(folder)
    if git_dir is None:
        return None
    # A bare clone is often kept as `.bare` beside its worktrees, with a `.git` file that points at it.
    if re.search(r"(?mi)^\s*bare\s*=\s*true", _read(os.path.join(git_dir, "config"))):
        return None
    return WorkTree(folder, git_dir)


def around(path: str) -> WorkTree | None:
    """Return the innermost work tree that holds a path, which need not exist."""
    folder = os.path.realpath(path if os.path.isdir(path) else os.path.dirname(path))
    while (found := at(folder)) is None and os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
    return found


def superproject(tree: WorkTree) -> WorkTree | None:
    """Return the work tree of which this one is a submodule."""
    outer = around(os.path.dirname(tree.root))
    if outer is None or outer == tree:
        return None
    path = os.path.relpath(tree.root, outer.root).replace(os.sep, "/")
    is_listed = re.search(rf'(?m)^\s*path\s*=\s*"?{re.escape(path)}/?"?\s*$', _read(f"{outer.root}/.gitmodules"))
    return outer if is_listed else None


def of_repository(common_dir: str) -> list[WorkTree]:
    """Return the work trees of a repository that are still on the disk."""
    roots = [os.path.dirname(common_dir)]
    for entry in _folders_in(os.path.join(common_dir, "worktrees")):
        git_file = _first_line(os.path.join(entry, "gitdir"))
        roots.append(os.path.dirname(os.path.realpath(os.path.join(entry, git_file))))
    return [tree for tree in map(at, roots) if tree and tree.common_dir == common_dir]


def below(folder: str) -> list[WorkTree]:
    """Return the work trees in a folder that is none itself. For a bare repository, those are its worktrees."""
    level = [os.path.realpath(folder)]
    found = of_repository(_git_dir_at(level[0]) or level[0])
    for _ in range(_DEPTH):
        inner = [path for outer in level for path in _folders_in(outer) if _may_hold_projects(path)]
        trees = {path: at(path) for path in inner[:_MOST_LOOKED_AT]}
        found += [tree for tree in trees.values() if tree]
        level = [path for path, tree in trees.items() if tree is None]
    return sorted(set(found))


def _may_hold_projects(folder: str) -> bool:
    name = os.path.basename(folder)
    return not name.startswith(".") and name not in _NEVER_ENTERED


def _git_dir_at(folder: str) -> str | None:
    dot_git = os.path.join(folder, ".git")
    pointer = _first_line(dot_git)
    git_dir = os.path.join(folder, pointer.removeprefix("gitdir: ")) if pointer.startswith("gitdir: ") else dot_git
    return os.path.realpath(git_dir) if os.path.lexists(os.path.join(git_dir, "HEAD")) else None


def _folders_in(folder: str) -> Iterator[str]:
    try:
        return iter(sorted(os.path.realpath(entry.path) for entry in os.scandir(folder) if entry.is_dir()))
    except OSError:
        return iter(())


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except (OSError, ValueError):
        return ""


def _first_line(path: str) -> str:
    return _read(path).partition("\n")[0].removesuffix("\r")
