"""What an agent's writes do. A person pinned a memory to keep it as it is, so a change to one is only proposed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gitmem import InvalidInputError, Memory, Proposal, Repository
from gitmem.cache.rows import wording_key
from gitmem.mcp import views
from gitmem.mcp.views import View
from gitmem.model.drafts import Draft
from gitmem.model.vocabulary import KINDS
from gitmem.operations import convert as present
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.add import AnchorBuilder
from gitmem.operations.write.outbox import append_drafts
from gitmem.repository import run
from gitmem.util.text import SHORT_ID

_VIA = "agent"


def remember(repo: Repository, draft: Draft, outbox: str | None) -> View:
    given = {name: value for name, value in draft._asdict().items() if value}
    details = {name: value for name, value in given.items() if name != "text"}
    if twins := run(repo, lambda workspace: _pinned_twins(workspace, draft.text)):
        for twin in twins:
            if _holds(twin) and _has(twin, _located(repo, details)):
                return _done("unchanged", twin) | {"note": "A pinned memory already says this."}
        return _propose(repo, "revise", twins[0], details)
    if outbox:
        row = run(repo, lambda workspace: append_drafts(workspace, outbox, [Draft(**given)], _VIA))[0]
        return {"status": "outbox", **row, "note": "Written to the outbox. It is recalled once that is imported."}
    return _done("stored", repo.add(**given, via=_VIA))


def confirm(repo: Repository, prefix: str) -> View:
    known = repo.get(prefix)
    if known.pinned and not _holds(known):
        return _propose(repo, "revise", known, {})
    return _done("confirmed", repo.confirm(known.id, via=_VIA)[0])


def revise(repo: Repository, prefix: str, changes: Mapping[str, Any]) -> View:
    given = {name: value for name, value in changes.items() if value is not None}
    if not given:
        raise InvalidInputError("Nothing to revise", hint="Give the new text, or confirm it if it is still true")
    known = repo.get(prefix)
    if known.pinned:
        return _propose(repo, "revise", known, given)
    return _done("revised", repo.revise(known.id, **given, via=_VIA))


def forget(repo: Repository, prefix: str, why: str | None) -> View:
    known = repo.get(prefix)
    if known.pinned and known.state != "retired":
        return _propose(repo, "forget", known, {"why": why})
    return _done("forgotten", repo.forget(known.id, why=why, via=_VIA)[0])


def _done(status: str, memory: Memory) -> View:
    return {"status": status, **views.memory(memory)}


def _holds(memory: Memory) -> bool:
    """Confirming any other would restore it, adopt it or tie it to new code."""
    return memory.state == "fresh" and not memory.orphan


def _pinned_twins(workspace: Workspace, text: str) -> list[Memory]:
    """Adding a known text revises the memory that has it, so these are looked for first. The fresh ones lead."""
    found = map(present.memory, workspace.resolver().resolve(workspace.index.worded([wording_key(text)])))
    twins = (memory for memory in found if memory.pinned and wording_key(memory.text) == wording_key(text))
    return sorted(twins, key=lambda memory: not _holds(memory))


def _located(repo: Repository, details: Mapping[str, Any]) -> dict[str, Any]:
    """With code named as it is stored. A proposal would drop code that does not exist; this refuses it."""
    on, about = run(
        repo, lambda workspace: AnchorBuilder(workspace).parse(details.get("on", ()), details.get("about", ()))
    )
    return {**details, "on": tuple(anchor.spec for anchor in on), "about": tuple(place.path for place in about)}


def _has(memory: Memory, details: Mapping[str, Any]) -> bool:
    own = {**vars(memory), "on": [evidence.now for evidence in memory.on]}
    return all(
        value == own[name] if isinstance(value, str) else set(value) <= set(own[name])
        for name, value in details.items()
    )


def _propose(repo: Repository, action: str, known: Memory, details: Mapping[str, Any]) -> View:
    if action == "revise" and known.kind not in KINDS:
        raise InvalidInputError(
            f"Memory {known.id[:SHORT_ID]} is a pinned {known.kind}", hint="Ask the user to confirm or change it"
        )
    fields: dict[str, Any] = {"text": known.text, "kind": known.kind if known.kind in KINDS else "fact"}
    fields |= _located(repo, details)
    fields["tags"] = tuple(fields.get("tags", ()))
    fields.setdefault("outcome", known.outcome if fields["kind"] == known.kind else None)
    made = repo.propose([Proposal(**fields, action=action, target=known.id, source="MCP", via=_VIA)])
    if not made:
        return _done("rejected", known) | {"note": "It is pinned, and the user has already rejected this change."}
    note = "It is pinned, so it is unchanged. Your change is a proposal for the user to accept in `git mem review`."
    return _done("proposed", known) | {"proposal": made[0].id[:SHORT_ID], "note": note}
