"""What an agent is told of its writes. The library decides what an agent may write; this only words the answer."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from gitmem import InvalidInputError, Memory
from gitmem.backend import Backend
from gitmem.errors import PinnedError
from gitmem.mcp import views
from gitmem.mcp.views import View
from gitmem.model.drafts import Draft
from gitmem.util.text import SHORT_ID

_VIA = "agent"


def remember(repo: Backend, draft: Draft, outbox: str | None) -> View:
    # The tools' lists default to empty, which here means that none was given.
    draft = draft._replace(on=draft.on or None, about=draft.about or None)

    def write() -> View:
        rows = repo.write_to_outbox(outbox, [draft], via=_VIA) if outbox else []
        if rows:
            note = "Written to the outbox. It is recalled once that is imported."
            return {"status": "outbox", **rows[0], "note": note}
        remembered = repo.remember(draft, via=_VIA)
        if remembered.action == "unchanged":
            return _answer("unchanged", remembered.memory) | {"note": "A pinned memory already says this."}
        return _answer("stored", remembered.memory)

    return _unless_pinned(repo, write)


def confirm(repo: Backend, prefix: str) -> View:
    return _unless_pinned(repo, lambda: _answer("confirmed", repo.confirm(prefix, via=_VIA)[0]))


def revise(repo: Backend, prefix: str, changes: Mapping[str, Any]) -> View:
    """`changes` has arguments for `Repository.revise`."""
    if all(value is None for value in changes.values()):
        raise InvalidInputError("Nothing to revise", hint="Give the new text, or confirm it if it is still true")
    return _unless_pinned(repo, lambda: _answer("revised", repo.revise(prefix, **changes, via=_VIA)))


def forget(repo: Backend, prefix: str, why: str | None) -> View:
    return _unless_pinned(repo, lambda: _answer("forgotten", repo.forget(prefix, why=why, via=_VIA)[0]))


def _unless_pinned(repo: Backend, write: Callable[[], View]) -> View:
    """Return a write's answer. If it became a proposal instead, say that, since to an agent it is no error."""
    try:
        return write()
    except PinnedError as error:
        memory = repo.get(error.memory)
        kept = "It is pinned" if memory.pinned else "A person confirmed its guard"
        if error.proposal is None:
            return _answer("rejected", memory) | {"note": f"{kept}, and the user has already rejected this change."}
        note = f"{kept}, so it is unchanged. Your change is a proposal for the user to accept in `git mem review`."
        return _answer("proposed", memory) | {"proposal": error.proposal[:SHORT_ID], "note": note}


def _answer(status: str, memory: Memory) -> View:
    return {"status": status, **views.memory(memory), **views.guard(memory), **_advice(status, memory)}


def _advice(status: str, memory: Memory) -> View:
    """Return how to correct evidence that the agent did not name."""
    if status not in ("stored", "revised"):
        return {}
    if memory.guards:
        today = {} if memory.violation_count is None else {"violation_count": memory.violation_count}
        warns = "A guard that is not enforced only warns, until the user runs `git mem confirm`."
        return today if all(guard.enforced for guard in memory.guards) else {**today, "hint": warns}
    if memory.basis == "inferred":
        chosen = "The evidence was chosen by the words of the text. If those are not the deciding lines"
        return {"hint": f'{chosen}, call `revise` with `on`. If it describes no code, give `about` as ["."].'}
    if memory.unchecked:
        return {"hint": "Nothing checks this. If it is about code, call `revise` with the deciding lines in `on`."}
    return {}
