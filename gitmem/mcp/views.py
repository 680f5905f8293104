"""Results as an agent gets them: short, and with users' text only ever inside a string or a quotation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gitmem import Cause, Context, Entity, Evidence, Impact, Map, Memory
from gitmem.model.vocabulary import HOLDING
from gitmem.util.markdown import inline
from gitmem.util.text import SHORT_ID, summary

View = dict[str, Any]  # The JSON object with which a tool answers.

_MOST_LISTED = 50
_MOST_CAUSES = 10


def inert(value: Any) -> Any:
    """Return JSON data with nothing in its strings that is invisible, or could close a tag that a client adds."""
    if isinstance(value, str):
        return "\n".join(_inert_line(line) for line in value.split("\n"))
    if isinstance(value, dict):
        return {key: inert(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [inert(item) for item in value]
    return value


def _inert_line(line: str) -> str:
    """Return a line made safe, but with its indentation, which `inline` alone would drop."""
    indentation = len(line) - len(line.lstrip())
    return " " * indentation + inline(line)


def memory(found: Memory) -> View:
    """Return a memory as it appears in a list. A note is cut to its opening."""
    return _without_empty(
        id=found.id[:SHORT_ID],
        kind=found.kind,
        state=found.state,
        doubt=found.doubt,
        missing=found.missing,
        work_was=found.undone,
        reverted_by=_commits([found.reverted_by] if found.reverted_by else []),
        unchecked=found.unchecked,
        text=summary(found.kind, found.text),
        why=found.why,
        outcome=found.outcome,
        on=[evidence.now or evidence.anchor for evidence in found.on],
        basis=None if found.basis == "none" else found.basis,
        deciding=[lines for evidence in found.on for lines in evidence.deciding],
        runners_up=found.runners_up,
        about=found.about,
        fix_commits=_commits(found.fix_commits),
        guards=[_without_empty(**vars(one)) | {"enforced": one.enforced} for one in found.guards],
        violations=[f"{one.path}:{one.line}: {one.code}" for one in found.violations],
        pinned=found.pinned,
        private=found.private,
        from_unmerged_branch=found.orphan,
        conflicts=[{"id": other.id[:SHORT_ID], "text": summary(found.kind, other.text)} for other in found.conflicts],
        duplicates=[other[:SHORT_ID] for other in found.duplicates],
    )


def memory_list(memories: Sequence[Memory]) -> View:
    """Return the answer of `search`."""
    return {"memories": [memory(found) for found in memories]}


def in_full(found: Memory) -> View:
    """Return a memory with its whole text, its author, and what happened to each piece of evidence that has changed."""
    changes = [_change(evidence) for evidence in found.on if evidence.state not in HOLDING]
    details = _without_empty(
        text=found.text, tags=found.tags, author=found.author, via=found.via, updated=found.updated, changes=changes
    )
    return memory(found) | guard(found) | details


def _change(evidence: Evidence) -> View:
    return _without_empty(
        anchor=evidence.anchor,
        state=evidence.state,
        diff=evidence.short_diff,
        left_out=evidence.left_out,
        present=[f"{line.path}:{line.line}: {line.text.strip()}" for line in evidence.present],
        causes=_commits(evidence.causes[-_MOST_CAUSES:]),
        uncommitted=evidence.uncommitted,
        went_to=evidence.went_to,
    )


def context(found: Context) -> View:
    """Return the Markdown of `context`, with the ids of the memories in it."""
    return {
        "text": found.text or "No memory bears on this.",
        "ids": [served.id[:SHORT_ID] for served in found.memories],
        "recheck": [stale.id[:SHORT_ID] for stale in found.recheck],
        "omitted": found.omitted,
    }


def outline(found: Map) -> View:
    """Return the Markdown of `map`, or else the reason why there is none."""
    if found.text:
        text = found.text
    elif found.omitted:
        text = "Nothing fits in that budget."
    else:
        text = "No definitions were found."
    return {"text": text, "without_memory": found.without_memory, "omitted": found.omitted}


def entity(found: Entity) -> View:
    """Return the memories of every kind on a folder, file or symbol, and what depends on it."""
    properties = [item.memory for item in found.properties]
    memories = [*found.facts, *found.notes, *found.relations, *properties]
    memories.sort(key=lambda item: not (item.on or item.about))  # Project-wide ones must not crowd out its own.
    lists = _shortened(memories=[memory(item) for item in memories], dependents=found.dependents)
    return {"entity": found.entity, **lists}


def impact(found: Impact) -> View:
    """Return the callers, importers, tests and memories of some code."""
    return _shortened(
        callers=[_without_empty(**vars(caller)) for caller in found.callers],
        importers=found.importers,
        tests=found.tests,
        **({"caveats": found.caveats} if found.caveats else {}),
        memories=[memory(item) for item in found.memories],
    )


def guard(found: Memory) -> View:
    """Return what an agent must know of a fix beyond its commit: that it has none, or that it guards nothing."""
    if found.kind != "fix" or found.fix_commits:
        return {}
    if found.guarded:
        return {"guard": "It guards the latest edit to that code when it was recorded."}
    advice = "It guards nothing yet. Call `revise` with the `commit` that made the fix."
    return _without_empty(guard=advice, candidates=_commits(found.candidates))


def _commits(causes: Sequence[Cause]) -> list[View]:
    return [{"commit": cause.commit[:SHORT_ID], "subject": cause.subject} for cause in causes]


def _without_empty(**fields: object) -> View:
    return {key: value for key, value in fields.items() if value}


def _shortened(**lists: Sequence[object]) -> View:
    """Return the start of each list, and under `omitted`, how many items each long one has lost."""
    answer: View = {name: list(items[:_MOST_LISTED]) for name, items in lists.items()}
    omitted = {name: len(items) - _MOST_LISTED for name, items in lists.items() if len(items) > _MOST_LISTED}
    if omitted:
        answer["omitted"] = omitted
    return answer
