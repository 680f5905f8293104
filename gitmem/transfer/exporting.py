"""Taking shared memory out of a clone: every record as a line of JSON, or what is fresh within a budget."""

from __future__ import annotations

import base64
import contextlib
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
from gitmem.state.resolver import ResolvedMemory
from gitmem.sync import remotes

MARK = "gitmem"  # The key that tells an exported record from any other line. Its value is the version of the line.
_VERSION = 1
NOWHERE = ""  # A source that holds nothing, and so lacks everything.


def records(workspace: Workspace, *, unpublished: bool = False) -> list[str]:
    """A line for each shared record and tombstone, by id. `unpublished` is judged by what was last fetched."""
    repo, index = workspace.repo, workspace.index
    remote = remotes.choose(repo, None) if unpublished else None
    source = remotes.tracking_ref(repo, remote) if remote else NOWHERE
    lines = []
    for blob in [*(held.blob for held in index.missing_from(source)), *index.tombstones_missing_from(source).values()]:
        if (raw := workspace.store.objects.read(blob)) is None:
            raise GitError(f"The record in blob {blob} is missing", hint="Find the damage with: git fsck")
        lines.append(to_line(raw))
    return sorted(lines)


def to_line(raw: bytes) -> str:
    """The readable fields are the record itself. Only where JSON cannot spell its bytes do they go along."""
    fields = _readable(raw)
    row = {MARK: _VERSION, "id": codec.digest(raw), "record": fields}
    return json.dumps(row if _packed(fields) == raw else {**row, "bytes": base64.b64encode(raw).decode()})


def from_line(row: Mapping[str, Any]) -> tuple[RecordId, bytes]:
    """The id and bytes that a line claims. What a reviewer reads in it is what would be stored."""
    if row[MARK] != _VERSION:
        raise InvalidInputError("it was exported by a newer gitmem")
    try:
        raw = base64.b64decode(row["bytes"], validate=True) if "bytes" in row else _packed(row["record"])
        if "bytes" in row and _readable(raw) != row["record"]:
            raise InvalidInputError("its readable fields do not match its bytes")
        if "bytes" not in row and codec.digest(raw) != row["id"]:
            raw = _packed(json.loads(json.dumps(row["record"], sort_keys=True)))  # A tool may have reordered keys.
        return RecordId(str(row["id"])), raw
    except (KeyError, TypeError, ValueError, RecursionError, msgpack.UnpackException):
        raise InvalidInputError("it is not a well-formed record") from None


def _readable(raw: bytes) -> Any:
    return json.loads(json.dumps(codec.unpack(raw), skipkeys=True, default=repr), parse_constant=str)


def _packed(fields: Any) -> bytes:
    with contextlib.suppress(ValueError, OverflowError):
        return codec.pack(fields)
    return b""


def fresh(workspace: Workspace, budget: int, said: Callable[[str], bool]) -> list[ResolvedMemory]:
    """The best fresh, shared memories that fit, oldest first, without those whose text is already `said`."""
    # What this user has opened has no say in a file that the team shares.
    ranking = Ranking(workspace.resolver(), workspace.index, "", [], {})
    ranking.include(workspace.index.cards(pinned_or_global=False), "is in the project")
    packed = pack(
        ranking, budget, focused=False, skip=lambda one: one.private or one.state != "fresh" or said(one.text)
    )
    served = (
        one._replace(contradictions=tuple(c for c in one.contradictions if not c[1].private)) for one in packed.served
    )
    return sorted(served, key=lambda one: one.history.versions[0].moment)
