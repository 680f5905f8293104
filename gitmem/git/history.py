"""Questions about commits, asked in batches."""

from __future__ import annotations

import codecs
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from gitmem.git.process import literal
from gitmem.git.repo import Repo

# Fixed, so that nobody's config changes what a patch looks like.
_PATCH = (
    "-p",
    "-U0",
    "--inter-hunk-context=0",
    "--full-index",
    "--no-renames",
    "--no-prefix",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--diff-algorithm=myers",
    "--submodule=short",
)
_MAX_COMMITS = 2_000


class Patch(NamedTuple):
    """What one diff did to one file."""

    path: str
    old: str | None
    new: str | None
    lines: list[bytes]  # Each begins with + or -.


class Move(NamedTuple):
    """An entry of a reflog."""

    oid: str
    time: str
    message: str


def existing(repo: Repo, commits: Iterable[str]) -> set[str]:
    """Those of the commits that this clone has."""
    asked = "".join(f"{commit}\n" for commit in commits)
    if not asked:
        return set()
    if repo.promisors:  # There, asking after a missing object would go to the network for it.
        listed = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
        return set(repo.git.text(*listed, stdin=asked).split())
    rows = repo.git.text("cat-file", "--batch-check=%(objecttype) %(objectname)", stdin=asked).split("\n")
    return {row[7:] for row in rows if row.startswith("commit ")}


def reachable(repo: Repo, commits: Iterable[str], tips: Iterable[str]) -> set[str]:
    """Those of the commits that are, or are ancestors of, any of the tips."""
    known = existing(repo, commits)
    if not known:
        return known
    walk = "".join([*(f"{commit}\n" for commit in known), *(f"^{tip}\n" for tip in tips)])
    return known - set(repo.git.text("rev-list", "--stdin", stdin=walk).split())


def merge_base(repo: Repo, commit: str, others: Sequence[str]) -> str | None:
    if commit in others:
        return commit
    return repo.git.maybe("merge-base", commit, *others) if others else None


def commit_time(repo: Repo, *commits: str) -> int:
    """The latest of their committer times."""
    listed = repo.git.text("rev-list", "--no-walk", "--timestamp", *commits)
    return max(int(row.split()[0]) for row in listed.split("\n"))


def recent(repo: Repo, tip: str, *, since: str | None = None, path: str | None = None, limit: int) -> list[str]:
    """The latest commits that are not merges, newest first."""
    stop = [f"^{since}"] if since else []
    paths = [literal(path)] if path else []
    return repo.git.text("rev-list", "--no-merges", f"-{limit}", tip, *stop, "--", *paths).split()


def changed_paths(repo: Repo, old: str, new: str | None = None) -> list[str]:
    """Files that differ between two commits, or between one and the work tree. Untracked ones do not count."""
    # Plumbing, which never writes the index; the price is that a merely touched file is listed too.
    command = ("diff-tree", "-r") if new else ("diff-index",)
    return repo.git.fields(*command, "-z", "--name-only", "--no-renames", old, *filter(None, [new]), "--")


def touched_between(repo: Repo, old: str, new: str) -> set[str] | None:
    """The files touched by any commit that only one of the two has; None if one is gone."""
    commits = repo.git.attempt("rev-list", "--no-merges", f"-{_MAX_COMMITS}", f"{old}...{new}", "--")
    if commits.code or commits.out.count(b"\n") == _MAX_COMMITS:
        return None
    listed = ("diff-tree", "--stdin", "--root", "-r", "-z", "--name-only", "--no-renames", "--no-commit-id")
    return set(os.fsdecode(repo.git.run(*listed, stdin=commits.out)).split("\0"))


def log_fields(repo: Repo, tip: str, options: Sequence[str], *, limit: int, timeout: float) -> list[str]:
    """The fields of `diff-tree -z` with these options, over the latest commits."""
    commits = repo.git.run("rev-list", "--no-merges", f"-{limit}", tip, "--")
    command = ("diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--no-renames", *options)
    return os.fsdecode(repo.git.run(*command, stdin=commits, timeout=timeout)).split("\0")[:-1]


def blobs_written(repo: Repo, commits: Sequence[str], paths: Collection[str]) -> dict[str, set[tuple[str, str]]]:
    """For each commit that touches any of the paths, what it wrote there."""
    if not commits:
        return {}
    listed = ("diff-tree", "--stdin", "--root", "-r", "-z", "--no-renames", "--", *map(literal, paths))
    fields = iter(repo.git.text(*listed, stdin="\n".join(commits) + "\n").split("\0"))
    written: dict[str, set[tuple[str, str]]] = {}
    commit = ""
    for field in fields:
        if field.startswith(":"):
            written.setdefault(commit, set()).add((next(fields), field.split(" ")[3]))
        else:
            commit = field
    return written


def diff(repo: Repo, old: str | None, new: str, paths: Collection[str] = ()) -> list[Patch]:
    """The patches between two commits, or those of `new` itself."""
    ends = (old, new) if old else ("--root", "--no-commit-id", new)
    return list(_patches(repo.git.run("diff-tree", "-r", *_PATCH, *ends, "--", *map(literal, paths))))


def patches_since(repo: Repo, base: str | None, tip: str, paths: Collection[str]) -> list[Patch]:
    """The patch of every commit after `base` to any of the paths."""
    stop = [f"^{base}"] if base else []
    specs = [literal(path) for path in paths]
    walk = ("rev-list", "--no-merges", "--full-history", f"-{_MAX_COMMITS}", tip, *stop, "--", *specs)
    commits = repo.git.run(*walk)
    if not commits:
        return []
    return list(_patches(repo.git.run("diff-tree", "--stdin", "--root", "-r", *_PATCH, "--", *specs, stdin=commits)))


def uncommitted(repo: Repo, commit: str, paths: Collection[str]) -> list[Patch]:
    """The patches from a commit to the tracked files of the work tree."""
    return list(_patches(repo.git.run("diff-index", *_PATCH, commit, "--", *map(literal, paths))))


def _patches(output: bytes) -> Iterator[Patch]:
    for section in (b"\n" + output).split(b"\ndiff --git ")[1:]:
        header, _, hunks = section.partition(b"\n@@")
        names, *facts = header.split(b"\n")
        name = names[: len(names) // 2]  # Without renames or prefixes, the line is one name twice.
        if name.startswith(b'"'):
            name = codecs.escape_decode(name[1:-1])[0]
        for fact in facts:
            if fact.startswith(b"index "):
                old, new = (oid if oid.strip("0") else None for oid in fact.split()[1].decode().split(".."))
                lines = [line for line in hunks.split(b"\n")[1:] if line.startswith((b"+", b"-"))]
                yield Patch(os.fsdecode(name), old, new, lines)


def reflog(repo: Repo, ref: str) -> list[Move]:
    """A ref's moves, oldest first; none when it has no reflog."""
    shown = ("log", "-g", "--no-show-signature", "--no-notes", "--date=unix", "--format=%H %gd %gs", ref, "--")
    rows = [f"{row} ".split(" ", 2) for row in (repo.git.maybe(*shown) or "").split("\n") if row]
    return [Move(oid, at.rpartition("{")[2][:-1], message.strip()) for oid, at, message in reversed(rows)]


def worktree_heads(repo: Repo) -> list[str]:
    """A name for the HEAD of each worktree, this one first."""
    try:
        linked = sorted(os.listdir(os.path.join(repo.common_dir, "worktrees")))
    except OSError:
        return ["HEAD"]
    return ["HEAD", "main-worktree/HEAD", *(f"worktrees/{name}/HEAD" for name in linked)]
