"""The names of our refs, and where records, tombstones and notes stand in their trees. See docs/format.md."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from gitmem.git import trees
from gitmem.git.objects import Objects
from gitmem.git.repo import Repo
from gitmem.model.records import MemoryId, RecordId, Version
from gitmem.util.text import SHORT_ID, one_line, plural, summary

# Git cannot push a ref named just refs/memory.
LOCAL_REF = "refs/memory/notes"
# `git notes` reads only below refs/notes/. This copy is a plain ref: deleting a symbolic one deletes its target.
NOTES_REF = "refs/notes/memory"
# What was fetched from each remote is below this.
FETCHED_REFS = "refs/memory-remotes/"

# Where a remote keeps memory if its host accepts only branches.
BRANCH = "gitmem/notes"
BRANCH_REF = f"refs/heads/{BRANCH}"

TOMBSTONES = "erased/"  # Their folder in a memory tree.

NOTE_LINES = 50
_NOTE_LINE_LENGTH = 200
_NOTE_VERBS = {"add": "", "revise": "revised ", "confirm": "confirmed ", "retire": "forgot "}

_RECORD_FOLDER_DEPTH = 3
_RECORD_PATH = r"[0-9a-f]/[0-9a-f]/[0-9a-f]/[0-9a-f]{61}"  # The 64 digits of an id, with the first three as folders.
_TOMBSTONE_NAME = r"[0-9a-f]{64}"

# Paths


class MemoryFile(NamedTuple):
    """A record or a tombstone, with its path in a memory tree."""

    path: str
    memory: MemoryId | None
    raw: bytes

    @property
    def is_tombstone(self) -> bool:
        return self.path.startswith(TOMBSTONES)


def record_path(record: RecordId) -> str:
    return f"objects/{record[0]}/{record[1]}/{record[2]}/{record[3:]}"


def record_at(path: str) -> RecordId:
    """Return the record that belongs at a path."""
    return RecordId(path.removeprefix("objects/").replace("/", ""))


def tombstone_path(memory: MemoryId) -> str:
    return TOMBSTONES + memory


def note_path(commit: str) -> str:
    """Return where `git notes` looks for a commit's note."""
    return f"{commit[:2]}/{commit[2:]}"


# Comparing trees


def changed_records(
    objects: Objects, old: str | None, new: str | None, unreadable: Callable[[str], None] = trees.refuse
) -> Iterator[tuple[RecordId, str | None]]:
    """Yield each record that differs between two memory trees, with its blob in the new one or else None.

    `unreadable` is told of each folder of the new tree that cannot be read.
    """
    pattern = re.compile(_RECORD_PATH)
    for path, blob in _differences(objects, b"objects", _RECORD_FOLDER_DEPTH, old, new, unreadable):
        if pattern.fullmatch(path):
            yield RecordId(path.replace("/", "")), blob


def changed_tombstones(
    objects: Objects, old: str | None, new: str | None, unreadable: Callable[[str], None] = trees.refuse
) -> Iterator[tuple[MemoryId, str | None]]:
    """Yield each memory whose tombstone differs between two memory trees, as `changed_records` does for records."""
    for name, blob in _differences(objects, b"erased", 0, old, new, unreadable):
        if re.fullmatch(_TOMBSTONE_NAME, name):
            yield MemoryId(name), blob


def _differences(
    objects: Objects, folder: bytes, depth: int, old: str | None, new: str | None, unreadable: Callable[[str], None]
) -> Iterator[tuple[str, str | None]]:
    old_folder = trees.subtree(trees.read(objects, old), folder)
    new_folder = trees.subtree(trees.read(objects, new, unreadable), folder)
    return trees.differences(objects, old_folder, new_folder, depth, unreadable)


# Notes


def render_note(newest: Iterable[Version], total: int) -> bytes:
    """Return what `git log --notes=memory` shows under a commit at which `total` versions were made."""
    shown = sorted(newest, key=lambda version: version.moment)[-NOTE_LINES:]
    count = plural(total, "record")
    if total > len(shown):
        count += f", the latest {len(shown)} shown"
    lines = "".join(map(_note_line, shown))
    return f"{lines}({count})\n".encode()


def _note_line(version: Version) -> str:
    record, content = version.record, version.content
    short_id = (record.memory or "")[:SHORT_ID]
    text = one_line(summary(content.kind, content.text), _NOTE_LINE_LENGTH)
    return f"{_NOTE_VERBS[record.type]}{content.kind} {short_id}: {text}\n"


# Commits


class CommitIdentities(NamedTuple):
    """Who makes a commit, each as `Name <email> time zone`."""

    author: str
    committer: str


def identities(repo: Repo) -> CommitIdentities:
    """Return the user's own identities. Memory commits carry them, since servers may check who made a commit."""
    return CommitIdentities(repo.identity("author"), repo.identity("committer"))


def subject(verb: str, records: int) -> str:
    """Return the usual subject of a memory commit. It follows Conventional Commits, which many hosts demand.

    It holds no text of any memory, so that erasing one need not look at messages.
    """
    return f"chore: {verb} {plural(records, 'memory record')}"


def write_commit(objects: Objects, tree: str, parent: str | None, made_by: CommitIdentities, message: str) -> str:
    """Write a commit and return its id. It is on disk with all that was written before it, so a ref may point at it.

    A memory commit never has two parents: the second would bring purged records back into history.
    """
    lines = [f"tree {tree}"]
    if parent:
        lines.append(f"parent {parent}")
    lines += [f"author {made_by.author}", f"committer {made_by.committer}", "", message]
    commit = objects.write("commit", os.fsencode("\n".join(lines) + "\n"))
    objects.flush()
    return commit


def null_id(like: str) -> str:
    """Return the id of zeros, as long as this one. As a ref's old value it means that the ref must not exist."""
    return "0" * len(like)
