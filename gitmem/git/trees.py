"""Comparing and editing git trees by path."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from gitmem.errors import GitError
from gitmem.git.objects import Objects

_FOLDER = b"40000"
_FILE = b"100644"
_HEX_DIGITS = [b"%x" % digit for digit in range(16)]

Entries = dict[bytes, tuple[bytes, str]]  # Each name's mode and id.
Unreadable = Callable[[str], None]  # Is told the id of a tree that cannot be read. It may raise.


def refuse(tree: str) -> None:
    """Raise the error for a tree that cannot be read."""
    raise GitError(f"The memory tree {tree} is missing or damaged", hint="Find the damage with: git fsck")


def read(objects: Objects, tree: str | None, unreadable: Unreadable = refuse) -> Entries:
    """Return a tree's entries. None stands for the empty tree."""
    return _parse(tree, objects.read(tree), unreadable) if tree else {}


def _read_all(objects: Objects, trees: Iterable[str | None], unreadable: Unreadable) -> Iterator[Entries]:
    trees = list(trees)
    contents = objects.read_all([tree for tree in trees if tree])
    for tree in trees:
        yield _parse(tree, next(contents), unreadable) if tree else {}


def _parse(tree: str, data: bytes | int | None, unreadable: Unreadable) -> Entries:
    """Return the entries in a tree's bytes. Each is its mode, a space, its name, NUL and the raw bytes of its id."""
    id_bytes = len(tree) // 2
    entries: Entries = {}
    try:
        if not isinstance(data, bytes):
            raise ValueError
        at = 0
        while at < len(data):
            end = data.index(b"\0", at)
            mode, name = data[at:end].split(b" ", 1)
            at = end + 1 + id_bytes
            entries[name] = (mode.lstrip(b"0"), data[end + 1 : at].hex())  # Some tools pad the mode, and git allows it.
    except ValueError:
        unreadable(tree)
        return {}
    return entries


def subtree(entries: Entries, name: bytes) -> str | None:
    """Return the id of the folder of this name, or None if there is none."""
    mode, oid = entries.get(name, (b"", ""))
    return oid if mode == _FOLDER else None


class _ChangedFolder(NamedTuple):
    path: bytes  # With a slash at its end.
    old: str | None
    new: str | None


def differences(
    objects: Objects, old: str | None, new: str | None, depth: int, unreadable: Unreadable
) -> Iterator[tuple[str, str | None]]:
    """Yield each path below `depth` one-digit folders whose entry differs, with its new id or None.

    Equal subtrees are skipped. Folders with other names are not entered, since a few trees that repeat one another
    can spell out billions of paths. A folder of the new tree that cannot be read counts as empty.
    """
    level = [_ChangedFolder(b"", old, new)] if old != new else []
    for _ in range(depth):
        below = []
        for path, before, after in _read_level(objects, level, unreadable):
            for name in _HEX_DIGITS:
                if before.get(name) != after.get(name):
                    below.append(_ChangedFolder(path + name + b"/", subtree(before, name), subtree(after, name)))
        level = below
    for path, before, after in _read_level(objects, level, unreadable):
        for name in before.keys() | after.keys():
            if before.get(name) != after.get(name):
                yield (path + name).decode(errors="replace"), after[name][1] if name in after else None


def _read_level(
    objects: Objects, level: list[_ChangedFolder], unreadable: Unreadable
) -> Iterator[tuple[bytes, Entries, Entries]]:
    """Yield each folder's path, old entries and new entries. A whole level is read at once, so git can work ahead."""
    olds = _read_all(objects, (folder.old for folder in level), refuse)
    news = _read_all(objects, (folder.new for folder in level), unreadable)
    return zip((folder.path for folder in level), olds, news, strict=True)


def edit(objects: Objects, tree: str | None, changes: Mapping[str, str | None]) -> str | None:
    """Return a tree with each of these paths set to a blob, or removed for None. None is also the empty tree."""
    entries = read(objects, tree)
    changes_below: dict[bytes, dict[str, str | None]] = {}
    for path, blob in changes.items():
        first, nested, rest = path.partition("/")
        if nested:
            changes_below.setdefault(first.encode(), {})[rest] = blob
        else:
            _put(entries, first.encode(), _FILE, blob)
    for name, inner in changes_below.items():
        _put(entries, name, _FOLDER, edit(objects, subtree(entries, name), inner))
    return _write(objects, entries) if entries else None


def _put(entries: Entries, name: bytes, mode: bytes, oid: str | None) -> None:
    if oid is None:
        entries.pop(name, None)
    else:
        entries[name] = (mode, oid)


def _write(objects: Objects, entries: Entries) -> str:
    def sort_key(name: bytes) -> bytes:
        """Git sorts a folder as if its name ended in a slash."""
        return name + b"/" if entries[name][0] == _FOLDER else name

    rows = []
    for name in sorted(entries, key=sort_key):
        mode, oid = entries[name]
        rows.append(b"%s %s\0%s" % (mode, name, bytes.fromhex(oid)))
    return objects.write("tree", b"".join(rows))
