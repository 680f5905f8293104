"""Where records, tombstones and notes stand in the memory tree."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from gitmem.git import trees
from gitmem.git.objects import Objects
from gitmem.model.records import MemoryId, RecordId, Version
from gitmem.util.text import SHORT_ID, one_line, plural, summary

# Git cannot push a ref named just refs/memory.
LOCAL_REF = "refs/memory/notes"
# `git notes` reads only below refs/notes/. This copy is a plain ref: deleting a symbolic one deletes its target.
NOTES_REF = "refs/notes/memory"

# Where a remote keeps memory if its host accepts only branches.
BRANCH = "gitmem/notes"
BRANCH_REF = f"refs/heads/{BRANCH}"

NOTE_LINES = 50
_VERBS = {"add": "", "revise": "revised ", "confirm": "confirmed ", "retire": "forgot "}


def record_path(record: RecordId) -> str:
    return f"objects/{record[0]}/{record[1]}/{record[2]}/{record[3:]}"


def tombstone_path(memory: MemoryId) -> str:
    return f"erased/{memory}"


def note_path(commit: str) -> str:
    return f"{commit[:2]}/{commit[2:]}"


def changed_records(
    objects: Objects, old: str | None, new: str | None, unreadable: Callable[[str], None] = trees.refuse
) -> Iterator[tuple[RecordId, str | None]]:
    """Each record that differs between two memory trees, with its blob in the new one."""
    valid = re.compile(r"[0-9a-f]/[0-9a-f]/[0-9a-f]/[0-9a-f]{61}").fullmatch
    for path, blob in _differences(objects, b"objects", 3, old, new, unreadable):
        if valid(path):
            yield RecordId(path.replace("/", "")), blob


def changed_tombstones(
    objects: Objects, old: str | None, new: str | None, unreadable: Callable[[str], None] = trees.refuse
) -> Iterator[tuple[MemoryId, str | None]]:
    for name, blob in _differences(objects, b"erased", 0, old, new, unreadable):
        if re.fullmatch(r"[0-9a-f]{64}", name):
            yield MemoryId(name), blob


def _differences(
    objects: Objects, folder: bytes, depth: int, old: str | None, new: str | None, unreadable: Callable[[str], None]
) -> Iterator[tuple[str, str | None]]:
    before, after = trees.read(objects, old), trees.read(objects, new, unreadable)
    return trees.differences(objects, trees.subtree(before, folder), trees.subtree(after, folder), depth, unreadable)


def render_note(newest: Iterable[Version], total: int) -> bytes:
    """What `git log --notes=memory` shows under a commit."""
    lines = []
    for entry in sorted(newest, key=lambda entry: entry.moment)[-NOTE_LINES:]:
        record, content = entry.record, entry.content
        text = one_line(summary(content.kind, content.text), 200)
        lines.append(f"{_VERBS[record.type]}{content.kind} {(record.memory or '')[:SHORT_ID]}: {text}\n")
    rest = f", the latest {len(lines)} shown" if total > len(lines) else ""
    return "".join([*lines, f"({plural(total, 'record')}{rest})\n"]).encode()


def write_commit(objects: Objects, tree: str, parent: str | None, people: Mapping[str, str], message: str) -> str:
    """A memory commit never has two parents: the second would bring erased records back into history."""
    headers = {"tree": tree, **({"parent": parent} if parent else {}), **people}
    text = "".join(f"{name} {value}\n" for name, value in headers.items())
    commit = objects.write("commit", os.fsencode(f"{text}\n{message}\n"))
    objects.flush()
    return commit
