"""Taking shared memory out of a clone: every record as a line of JSON, or what is fresh within a budget."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Mapping
from typing import Any

import msgpack

from gitmem.errors import GitError, InvalidInputError
from gitmem.model import codec
from gitmem.model.records import RecordId
from gitmem.operations.workspace import Workspace
from gitmem.recall.pack import pack
from gitmem.recall.rank import Ranking
from gitmem.state.resolved import ResolvedMemory
from gitmem.sync import remotes

VERSION_KEY = (
    "gitmem"  # The key that tells an exported record from any other line. Its value is the version of the line.
)
_VERSION = 1
NOWHERE = ""  # A source of records that holds none, so that every record is missing from it.


def records(workspace: Workspace, *, unpublished: bool = False) -> list[str]:
    """Return a line for each shared record and tombstone, in the order of their ids.

    With `unpublished`, only for those that the remote lacked when it was last fetched.
    """
    repo, index = workspace.repo, workspace.index
    remote = remotes.choose(repo, None) if unpublished else None
    source = remotes.tracking_ref(repo, remote) if remote else NOWHERE
    blobs = [record.blob for record in index.missing_from(source)]
    blobs += index.tombstones_missing_from(source).values()
    lines = []
    for blob in blobs:
        raw = workspace.store.objects.read(blob)
        if raw is None:
            raise GitError(f"The record in blob {blob} is missing", hint="Find the damage with: git fsck")
        lines.append(to_line(raw))
    return sorted(lines)


def to_line(raw: bytes) -> str:
    """Return a stored record as a line of JSON. Its bytes go along only if its readable fields cannot restore them."""
    fields = _readable(raw)
    row = {VERSION_KEY: _VERSION, "id": codec.digest(raw), "record": fields}
    if _packed(fields) != raw:
        row["bytes"] = base64.b64encode(raw).decode()
    return json.dumps(row)


def from_line(row: Mapping[str, Any]) -> tuple[RecordId, bytes]:
    """Return the id and the bytes that an exported line claims. What a reviewer reads in it is what would be stored."""
    if row[VERSION_KEY] != _VERSION:
        raise InvalidInputError("it was exported by a newer gitmem")
    try:
        raw = _from_bytes(row) if "bytes" in row else _from_fields(row)
        return RecordId(str(row["id"])), raw
    except (KeyError, TypeError, ValueError, RecursionError, msgpack.UnpackException):
        raise InvalidInputError("it is not a well-formed record") from None


def _from_bytes(row: Mapping[str, Any]) -> bytes:
    raw = base64.b64decode(row["bytes"], validate=True)
    if _readable(raw) != row["record"]:
        raise InvalidInputError("its readable fields do not match its bytes")
    return raw


def _from_fields(row: Mapping[str, Any]) -> bytes:
    raw = _packed(row["record"])
    if codec.digest(raw) == row["id"]:
        return raw
    # A tool may have reordered the keys, which are stored sorted.
    return _packed(json.loads(json.dumps(row["record"], sort_keys=True)))


def _readable(raw: bytes) -> Any:
    """Return a record's fields as far as JSON can spell them. Binary values and NaN become text."""
    return json.loads(json.dumps(codec.unpack(raw), skipkeys=True, default=repr), parse_constant=str)


def _packed(fields: Any) -> bytes:
    """Return fields as they would be stored, or no bytes if they cannot be."""
    try:
        return codec.pack(fields)
    except (ValueError, OverflowError):
        return b""


def fresh_memories(workspace: Workspace, budget: int, skip: Callable[[ResolvedMemory], bool]) -> list[ResolvedMemory]:
    """Return the best fresh, shared memories that fit in `budget` tokens, oldest first, without those to `skip`."""

    def is_left_out(memory: ResolvedMemory) -> bool:
        return memory.private or memory.state != "fresh" or skip(memory)

    # What this user has opened has no say in a file that the team shares.
    ranking = Ranking(workspace.resolver(), workspace.index, "", [], {})
    ranking.include(workspace.index.index_rows(pinned_or_global=False), "is in the project")
    packed = pack(ranking, budget, focused=False, skip=is_left_out)
    memories = map(_without_private_contradictions, packed.served)
    return sorted(memories, key=lambda memory: memory.history.versions[0].moment)


def _without_private_contradictions(memory: ResolvedMemory) -> ResolvedMemory:
    shared = tuple((reason, other) for reason, other in memory.contradictions if not other.private)
    return memory._replace(contradictions=shared)
