"""Comparing and editing git trees by path."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

from gitmem.errors import GitError
from gitmem.git.objects import Objects

_FOLDER = b"40000"
_FILE = b"100644"
_DIGITS = [b"%x" % digit for digit in range(16)]

Entries = dict[bytes, tuple[bytes, str]]  # Name to mode and id.


def refuse(tree: str) -> None:
    raise GitError(f"The memory tree {tree} is missing or damaged", hint="Find the damage with: git fsck")


def read(objects: Objects, tree: str | None, unreadable: Callable[[str], None] = refuse) -> Entries:
    return _parse(tree, objects.read(tree), unreadable) if tree else {}


def _read_all(objects: Objects, trees: Iterable[str | None], unreadable: Callable[[str], None]) -> Iterator[Entries]:
    trees = list(trees)
    contents = objects.read_all([tree for tree in trees if tree])
    return (_parse(tree, next(contents), unreadable) if tree else {} for tree in trees)


def _parse(tree: str, data: bytes | int | None, unreadable: Callable[[str], None]) -> Entries:
    width = len(tree) // 2
    entries: Entries = {}
    try:
        if not isinstance(data, bytes):
            raise ValueError
        at = 0
        while at < len(data):
            end = data.index(b"\0", at)
            mode, name = data[at:end].split(b" ", 1)
            at = end + 1 + width
            entries[name] = (mode, data[end + 1 : at].hex())
    except ValueError:
        unreadable(tree)
        return {}
    return entries


def subtree(entries: Entries, name: bytes) -> str | None:
    mode, oid = entries.get(name, (b"", ""))
    return oid if mode == _FOLDER else None


def differences(
    objects: Objects, old: str | None, new: str | None, depth: int, unreadable: Callable[[str], None]
) -> Iterator[tuple[str, str | None]]:
    """Each path below `depth` one-digit folders whose entry differs, with its new id. Equal subtrees are skipped.

    Other folders are not entered, since a few trees that repeat one another can spell out billions of paths.
    `unreadable` is told of each folder of the new tree that cannot be read, which then counts as empty.
    """
    level = [(b"", old, new)] if old != new else []
    for left in range(depth, -1, -1):
        olds, news = [row[1] for row in level], [row[2] for row in level]
        folders = zip(level, _read_all(objects, olds, refuse), _read_all(objects, news, unreadable), strict=True)
        level = []
        for (prefix, _, _), before, after in folders:
            for name in _DIGITS if left else before.keys() | after.keys():
                if before.get(name) == after.get(name):
                    continue
                if left:
                    level.append((prefix + name + b"/", subtree(before, name), subtree(after, name)))
                else:
                    yield (prefix + name).decode(errors="replace"), after[name][1] if name in after else None


def edit(objects: Objects, tree: str | None, changes: Mapping[str, str | None]) -> str | None:
    """A tree with these paths set to blobs, or removed. None stands for the empty tree."""
    entries = read(objects, tree)
    below: dict[bytes, dict[str, str | None]] = {}
    for path, blob in changes.items():
        first, nested, rest = path.partition("/")
        if nested:
            below.setdefault(first.encode(), {})[rest] = blob
        else:
            _put(entries, first.encode(), _FILE, blob)
    for name, inner in below.items():
        _put(entries, name, _FOLDER, edit(objects, subtree(entries, name), inner))
    # Git sorts a folder as if its name ended in a slash.
    ordered = sorted(entries.items(), key=lambda item: item[0] + b"/" * (item[1][0] == _FOLDER))
    data = b"".join(b"%s %s\0%s" % (mode, name, bytes.fromhex(oid)) for name, (mode, oid) in ordered)
    return objects.write("tree", data) if entries else None


def _put(entries: Entries, name: bytes, mode: bytes, oid: str | None) -> None:
    if oid is None:
        entries.pop(name, None)
    else:
        entries[name] = (mode, oid)
