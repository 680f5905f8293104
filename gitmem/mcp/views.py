"""Results as an agent gets them: short, and with users' text only ever inside a string or a quotation."""

from __future__ import annotations

from typing import Any

from gitmem.results.code import Entity, Impact
from gitmem.results.memory import Memory
from gitmem.util.markdown import inline
from gitmem.util.text import SHORT_ID, summary

View = dict[str, Any]

_LISTED = 50


def inert(value: Any) -> Any:
    """With nothing in its strings that is invisible, or could close a tag that a client wraps around it."""
    if isinstance(value, str):
        return "\n".join(" " * (len(line) - len(line.lstrip())) + inline(line) for line in value.split("\n"))
    if isinstance(value, dict):
        return {key: inert(item) for key, item in value.items()}
    return [inert(item) for item in value] if isinstance(value, list | tuple) else value


def _filled(**fields: object) -> View:
    return {key: value for key, value in fields.items() if value}


def memory(found: Memory) -> View:
    """A note is cut to its opening."""
    return _filled(
        id=found.id[:SHORT_ID],
        kind=found.kind,
        state=found.state,
        text=summary(found.kind, found.text),
        why=found.why,
        outcome=found.outcome,
        on=[evidence.now or evidence.anchor for evidence in found.on],
        about=found.about,
        pinned=found.pinned,
        private=found.private,
        from_unmerged_branch=found.orphan,
        conflicts=[{"id": other.id[:SHORT_ID], "text": summary(found.kind, other.text)} for other in found.conflicts],
        duplicates=[other[:SHORT_ID] for other in found.duplicates],
    )


def in_full(found: Memory) -> View:
    changes = [
        _filled(anchor=evidence.anchor, state=evidence.state, diff=evidence.diff)
        for evidence in found.on
        if evidence.state not in ("fresh", "moved")
    ]
    return memory(found) | _filled(
        text=found.text, tags=found.tags, author=found.author, via=found.via, updated=found.updated, changes=changes
    )


def entity(found: Entity) -> View:
    memories = (*found.facts, *found.notes, *found.relations, *(item.memory for item in found.properties))
    return {"entity": found.entity, **_lists(memories=list(map(memory, memories)), dependents=list(found.dependents))}


def impact(found: Impact) -> View:
    return _lists(
        callers=[_filled(**vars(caller)) for caller in found.callers],
        importers=list(found.importers),
        tests=list(found.tests),
        memories=list(map(memory, found.memories)),
    )


def _lists(**lists: list[Any]) -> View:
    """The start of each, and how many of each were left out."""
    omitted = {name: len(items) - _LISTED for name, items in lists.items() if len(items) > _LISTED}
    return {name: items[:_LISTED] for name, items in lists.items()} | _filled(omitted=omitted)
