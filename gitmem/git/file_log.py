"""The commits that changed a file, under each name that it had, with its content before and after each."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitmem.git import history
from gitmem.git.process import as_lines, literal, split_fields
from gitmem.git.repo import Repo

_MAX_COMMITS = 200
_MAX_RENAMES = 3


class FileEdit(NamedTuple):
    path: str
    old: str | None  # The blob before. None if the file was created.
    new: str | None  # The blob after. None if the file was deleted.


class LoggedCommit(NamedTuple):
    id: str
    time: int
    subject: str
    edits: Sequence[FileEdit]


def file_log(repo: Repo, tip: str, since: str | None, paths: Collection[str], *, merges: bool) -> list[LoggedCommit]:
    """Return the latest commits after `since` that changed the files, or what those were renamed to, oldest first.

    With `merges`, a merge stands for all that it brought in. Without, the merged commits stand for themselves.
    The commit at the edge of a shallow clone is left out, since what it changed is not known.
    """
    stop = [f"^{since}"] if since and history.existing(repo, [since]) else []
    names = set(paths)
    commits = _commits(repo, [tip, *stop], names, merges=merges)
    for _ in range(_MAX_RENAMES):
        new_names = _new_names(repo, commits, names) - names
        if not new_names:
            break
        names |= new_names
        commits = _commits(repo, [tip, *stop], names, merges=merges)
    return commits


def _commits(repo: Repo, revisions: Sequence[str], paths: Collection[str], *, merges: bool) -> list[LoggedCommit]:
    pathspecs = [literal(path) for path in sorted(paths)]
    walk = ("--first-parent" if merges else "--no-merges", "--date-order", "--reverse", f"-{_MAX_COMMITS}")
    form = ("--no-commit-header", "--encoding=UTF-8", "--format=%H %ct %s")
    listed = repo.git.run("rev-list", *walk, *form, *revisions, "--", *pathspecs).decode(errors="replace")
    rows = [row.split(" ", 2) for row in listed.split("\n") if row]
    if not rows:
        return []
    of_merges = ["--diff-merges=first-parent"] if merges else []
    command = ("diff-tree", "--stdin", "-r", "-z", "--no-renames", "--raw", *of_merges, "--", *pathspecs)
    edits: dict[str, list[FileEdit]] = {}
    for change in history.raw_changes(repo.git.run(*command, stdin=as_lines(row[0] for row in rows))):
        edit = FileEdit(change.path, history.unless_zeros(change.old_oid), history.unless_zeros(change.new_oid))
        edits.setdefault(change.commit, []).append(edit)
    return [LoggedCommit(oid, int(time), subject, edits[oid]) for oid, time, subject in rows if oid in edits]


def _new_names(repo: Repo, commits: Sequence[LoggedCommit], paths: Collection[str]) -> set[str]:
    """Return what the commits that deleted any of the files renamed them to."""
    deleting = [commit.id for commit in commits if any(edit.new is None for edit in commit.edits)]
    if not deleting or repo.promisors:  # Looking for renames would download every file that they touched.
        return set()
    command = ("diff-tree", "--stdin", "-r", "-z", "-M", "--diff-filter=R", "--name-status", "--no-commit-id")
    fields = split_fields(repo.git.run(*command, stdin=as_lines(deleting)))
    return {new for old, new in zip(fields[1::3], fields[2::3], strict=True) if old in paths}
