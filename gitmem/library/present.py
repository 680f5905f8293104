"""From internal standings to the public results."""

from __future__ import annotations

from gitmem.freshness.checkout import Checkout
from gitmem.freshness.view import Standing
from gitmem.model.records import Entry
from gitmem.results import Conflict, Event, Evidence, Memory


def memory(standing: Standing, diffs_from: Checkout | None = None) -> Memory:
    lineage, finding, content = standing.lineage, standing.finding, standing.entry.content
    first, wording = lineage.entries[0].record, lineage.wording(standing.entry).record
    evidence = []
    for anchor, verdict in zip(finding.entry.content.on, finding.on, strict=True):
        diff = None
        if diffs_from and not verdict.holds:
            from gitmem.freshness.explain import code_diff

            diff = code_diff(diffs_from, anchor, verdict)
        state = verdict.state if anchor.blob else "gone"
        evidence.append(Evidence(anchor=anchor.spec, now=verdict.now and verdict.now.spec, state=state, diff=diff))
    return Memory(
        id=standing.id,
        kind=content.kind,
        text=content.text,
        why=content.why,
        state=standing.state,
        on=tuple(evidence),
        about=tuple(finding.places),
        tags=content.tags,
        author=wording.author,
        via=wording.via,
        created=first.created,
        updated=standing.entry.record.created,
        commit=first.origin.commit,
        branch=first.origin.branch,
        private=False,
        pinned=content.pinned,
        outcome=content.outcome,
        orphan=standing.orphan and standing.state != "retired",
        conflicts=tuple(
            Conflict(
                id=standing.id,
                text=rival.content.text,
                author=rival.record.author,
                reason="retirement" if rival.record.type == "retire" else "revision",
            )
            for rival in standing.rivals
        ),
    )


def event(entry: Entry) -> Event:
    record = entry.record
    return Event(
        id=record.memory or "",
        record=entry.id,
        action="forget" if record.type == "retire" else record.type,
        kind=entry.content.kind,
        text=entry.content.text,
        reason=record.reason,
        author=record.author,
        via=record.via,
        created=record.created,
        commit=record.origin.commit,
        branch=record.origin.branch,
    )
