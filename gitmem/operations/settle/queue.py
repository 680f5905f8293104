"""What a model is asked about, and noticing when any of it has changed before the answer comes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.git.workfiles import now_for_files
from gitmem.model.records import Anchor
from gitmem.operations.review import queue as review
from gitmem.operations.review import undone_fixes
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import proposals
from gitmem.results.history import Proposal, is_from_a_stranger
from gitmem.state.resolved import ResolvedMemory, worst_first
from gitmem.state.resolver import MemoryResolver
from gitmem.store.inbox import ASKED

_UNCHECKED_AGAIN_AFTER = timedelta(days=90)
_NANOSECONDS = 1_000_000_000  # In a second.

Matter = ResolvedMemory | Proposal  # One thing to be judged.


class Queue(NamedTuple):
    matters: list[Matter]
    for_a_person: int  # How many others no model may settle.


def queue(workspace: Workspace, path: str | None, *, mine: bool) -> Queue:
    """Return what a model can settle, worst first. What one was unsure of last time comes last."""
    everything = review.memories_within(workspace, path, mine=mine)
    doubtful = [memory for memory in everything if review.needs_decision(memory)]
    unchecked = [memory for memory in everything if memory.unchecked and not review.needs_decision(memory)]
    waiting = proposals.waiting(workspace)
    waiting = review.proposals_on(workspace, waiting, path) if path else waiting

    ordered = worst_first(sorted(doubtful, key=lambda memory: memory.checks.specs))
    due = [memory for memory in unchecked if _is_due(memory) and not memory.content.pinned]
    matters: list[Matter] = [*ordered, *waiting, *due]
    resolver = workspace.resolver()
    for_a_model = [matter for matter in matters if not needs_a_person(resolver, matter)]
    asked = read_asked(workspace)
    for_a_model.sort(key=lambda matter: matter.id in asked and asked[matter.id].was_unsure)
    return Queue(for_a_model, len(matters) - len(for_a_model))


def _is_due(memory: ResolvedMemory) -> bool:
    """Return whether to ask about an unchecked fact. No code may settle it, so an answer stands for some months."""
    record = memory.version.record
    was_judged = record.type != "add" and record.via == "agent"
    return not was_judged or datetime.fromisoformat(record.created) < datetime.now(UTC) - _UNCHECKED_AGAIN_AFTER


def needs_a_person(resolver: MemoryResolver, matter: Matter) -> bool:
    """Return whether something is a pin, a stranger's text, a guard to enforce, an orphan, or a fix that is undone.

    The text of such a fix is often still true, and confirming it would let `check` pass with the bug back.
    """
    if isinstance(matter, Proposal):
        return bool(matter.target) or is_from_a_stranger(matter)
    if undone_fixes.among(resolver, [matter]):
        return True
    only_an_orphan = matter.orphan and matter.state != "stale"
    only_a_guard = matter.has_unconfirmed_guards and not review.is_in_doubt(matter)
    return matter.content.pinned or bool(matter.history.unanswered) or only_an_orphan or only_a_guard


# What was asked


class Asked(NamedTuple):
    """How a matter stood when a model was last asked about it in this work tree."""

    stamp: str
    files: Mapping[str, str | None]  # The content of each file that was quoted. Line numbers hold only for that.
    quoted: Mapping[str, str | None]  # The fingerprint of each symbol that was quoted.
    was_unsure: bool = False
    replaced_at: float = 0  # When it took the place of a question about other code. Older answers were for that.


def stamp_of(checkout: Checkout, matter: Matter) -> str:
    """Return text that changes when a memory gets a new version, or the code of its evidence changes."""
    if isinstance(matter, Proposal):
        return matter.id
    code = [fingerprint(checkout, verdict.now) if verdict.now else None for verdict in matter.checks.on]
    return key_of([head.id for head in matter.heads], code, matter.checks.missing)


def fingerprint(checkout: Checkout, anchor: Anchor) -> str | None:
    """Return what stands for the present code of a symbol, or else of a file."""
    if anchor.home:
        symbol = checkout.symbol(anchor.path, anchor.home)
        return symbol.fingerprint if symbol else None
    outline = checkout.outline(anchor.path)
    return outline.fingerprint if outline else checkout.files.id(anchor.path)


def asked_now(checkout: Checkout, matter: Matter, quoted: Iterable[Anchor]) -> Asked:
    symbols = {anchor.entity: fingerprint(checkout, anchor) for anchor in quoted}
    paths = {entity.partition("::")[0] for entity in symbols}
    return Asked(stamp_of(checkout, matter), {path: checkout.files.id(path) for path in paths}, symbols)


def read_asked(workspace: Workspace) -> dict[str, Asked]:
    """Return what was last asked in this work tree, by the id of each memory or proposal."""
    return _parsed(workspace.inbox.items(ASKED).get(key_of(workspace.repo.root)))


def asked_anywhere(workspace: Workspace) -> dict[str, Asked]:
    """Return what was last asked in this work tree, and for other ids, in another work tree of the clone."""
    everywhere = [_parsed(rows) for rows in workspace.inbox.items(ASKED).values()]
    return {matter_id: row for rows in everywhere for matter_id, row in rows.items()} | read_asked(workspace)


def _parsed(rows: Any) -> dict[str, Asked]:
    with contextlib.suppress(TypeError, AttributeError):  # A damaged file is as good as none.
        return {matter_id: Asked(*row) for matter_id, row in rows.items()}
    return {}


def note_asked(workspace: Workspace, asked: Mapping[str, Asked]) -> None:
    """Add to what was last asked. Nothing can be stored either where this cannot be written."""
    rows = read_asked(workspace)
    for matter_id, now in asked.items():
        before = rows.get(matter_id, now)
        is_same = (before.stamp, before.files) == (now.stamp, now.files)
        rows[matter_id] = now._replace(replaced_at=before.replaced_at if is_same else now_for_files() / _NANOSECONDS)
    with contextlib.suppress(OSError):
        workspace.inbox.put(ASKED, key_of(workspace.repo.root), rows)
