"""Reading what is sound in a memory tree, and making a tree anew. Repairs use this, since it needs no index."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gitmem.errors import InvalidInputError
from gitmem.git import trees
from gitmem.git.objects import Objects
from gitmem.model import codec, sealing, validate
from gitmem.model.records import Record, RecordId, Version
from gitmem.store import layout
from gitmem.store.layout import MemoryFile


def sound_files(objects: Objects, tree: str, without: str | None = None) -> Iterator[MemoryFile]:
    """Yield the valid shared records and tombstones of a tree, except those that the tree `without` has."""
    changed = layout.changed_records(objects, without, tree, lambda folder: None)
    blobs = {layout.record_path(record): blob for record, blob in changed if blob}
    purges = layout.changed_tombstones(objects, without, tree, lambda folder: None)
    blobs |= {layout.tombstone_path(memory): blob for memory, blob in purges if blob}
    for path, raw in zip(blobs, objects.read_all(list(blobs.values()), validate.MAX_RECORD_BYTES), strict=True):
        file = as_file(raw, tombstone=path.startswith(layout.TOMBSTONES)) if isinstance(raw, bytes) else None
        if file and file.path == path:
            yield file


def as_file(raw: bytes, *, tombstone: bool) -> MemoryFile | None:
    """Return a shared record or a tombstone with the path at which it belongs, or None if it is not a valid one."""
    record_id = RecordId(codec.digest(raw))
    try:
        record = sealing.inspect(record_id, raw)
    except InvalidInputError:
        return None
    if isinstance(record, Record) and (record.private or (tombstone and record.type != "erase")):
        return None
    if not tombstone:
        return MemoryFile(layout.record_path(record_id), record.memory, raw)
    return MemoryFile(layout.tombstone_path(record.memory), record.memory, raw) if record.memory else None


def write_tree(objects: Objects, files: Iterable[MemoryFile]) -> str:
    """Return a tree of just these valid files and their notes. It reaches the disk with its commit."""
    blobs: dict[str, str | None] = {}
    versions_at: dict[str, list[Version]] = {}
    for file in files:
        blobs[file.path] = objects.write("blob", file.raw)
        record_id = RecordId(codec.digest(file.raw))
        record = sealing.inspect(record_id, file.raw)
        if isinstance(record, Record) and record.content and record.origin.commit:
            versions_at.setdefault(record.origin.commit, []).append(Version(record_id, "", record, record.content))
    for commit, versions in versions_at.items():
        blobs[layout.note_path(commit)] = objects.write("blob", layout.render_note(versions, len(versions)))
    return trees.edit(objects, None, blobs) or objects.write("tree", b"")
