"""Reading reflogs. Where git keeps them as plain files they are read directly, as a clone may have hundreds."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from gitmem.git.history import unless_zeros
from gitmem.git.process import as_lines
from gitmem.git.repo import Repo

_MAIN_HEAD = "main-worktree/HEAD"


class ReflogEntry(NamedTuple):
    oid: str  # Where the ref pointed afterwards.
    time: str  # In seconds since 1970.
    message: str


def read(repo: Repo, ref: str) -> list[ReflogEntry]:
    """Return a ref's reflog, oldest first. It is empty when the ref has none."""
    path = file_of(repo, ref)
    if path:
        return read_file(path)
    command = ("log", "-g", "--no-show-signature", "--no-notes", "--date=unix", "--format=%H %gd %gs", ref, "--")
    entries = []
    for row in (repo.git.maybe(*command) or "").split("\n"):
        if row:
            oid, selector, message = f"{row} ".split(" ", 2)
            time = selector.rpartition("{")[2].removesuffix("}")  # The selector is as `HEAD@{1700000000}`.
            entries.append(ReflogEntry(oid, time, message.strip()))
    return entries[::-1]


def file_of(repo: Repo, ref: str) -> str | None:
    """Return where a ref's reflog would be, or None in a repository that keeps reflogs in a reftable."""
    if repo.setting("extensions.refstorage") not in (None, "files"):
        return None
    if ref == "HEAD":
        return os.path.join(repo.git_dir, "logs", "HEAD")
    if ref == _MAIN_HEAD:
        return os.path.join(repo.common_dir, "logs", "HEAD")
    if ref.startswith("worktrees/"):
        return os.path.join(repo.common_dir, ref.removesuffix("/HEAD"), "logs", "HEAD")
    return os.path.join(repo.common_dir, "logs", ref)


def read_file(path: str) -> list[ReflogEntry]:
    """Return the entries of a file whose lines are `OLD NEW NAME <EMAIL> TIME ZONE`, a tab, and a message."""
    try:
        with open(path, "rb") as file:
            rows = os.fsdecode(file.read()).split("\n")[:-1]
    except OSError:
        return []
    entries = []
    for row in rows:
        about, _, message = row.partition("\t")
        fields = about.split(" ")
        if len(fields) > 4 and unless_zeros(fields[1]) and fields[-2].isdecimal():
            entries.append(ReflogEntry(fields[1], fields[-2], message.strip()))
    return entries


def former_names(repo: Repo, branches: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield the ref of each of these branches with every ref from which it was renamed or copied."""
    if file_of(repo, "HEAD"):
        messages = [(ref, entry.message) for ref in branches for entry in read(repo, ref)]
    else:
        command = ("log", "-g", "--no-show-signature", "--no-notes", "--grep-reflog=^Branch: ", "--format=%gD %gs")
        rows = os.fsdecode(repo.git.attempt(*command, "--stdin", stdin=as_lines(branches)).out).splitlines()
        messages = [(row.partition("@{")[0], row.partition(" ")[2]) for row in rows]
    for ref, message in messages:
        if message.startswith(("Branch: renamed ", "Branch: copied ")):
            yield ref, message.split(" ")[2]


def worktree_heads(repo: Repo) -> list[str]:
    """Return a name for the HEAD of each worktree, this one first."""
    try:
        linked = sorted(os.listdir(os.path.join(repo.common_dir, "worktrees")))
    except OSError:
        return ["HEAD"]
    return ["HEAD", _MAIN_HEAD, *(f"worktrees/{name}/HEAD" for name in linked)]
