"""From internal standings to the public results, whose classes are loaded only when one is first made."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence

import gitmem
from gitmem.anchors.verify import Verdict
from gitmem.code.checkout import Checkout
from gitmem.model.records import Anchor, MemoryId, Record
from gitmem.operations.workspace import Workspace
from gitmem.recall.rank import Ranking
from gitmem.state.resolver import ResolvedMemory


def _evidence(anchor: Anchor, verdict: Verdict, checkout: Checkout | None) -> gitmem.Evidence:
    now, diff = verdict.now, None
    line = now.lines[0] if now and now.lines else None
    if checkout and now and now.symbol and (symbol := checkout.symbol(now.path, now.symbol)):
        line = symbol.spans[0][0]
    if checkout and not verdict.holds:
        from gitmem.anchors.diff import code_diff

        diff = code_diff(checkout, anchor, verdict)
    state = verdict.state if anchor.blob else "gone"
    return gitmem.Evidence(
        anchor=anchor.spec, now=now and now.spec, state=state, path=now and now.path, line=line, diff=diff
    )


def memory(standing: ResolvedMemory, checkout: Checkout | None = None, ranking: tuple[str, ...] = ()) -> gitmem.Memory:
    """With a checkout, it includes what takes reading the code: diffs and the lines of symbols."""
    lineage, finding, content = standing.history, standing.checks, standing.version.content
    first, wording = lineage.versions[0].record, lineage.wording(standing.version).record
    return gitmem.Memory(
        id=standing.id,
        kind=content.kind,
        text=standing.text,
        why=content.why,
        state=standing.state,
        on=tuple(_evidence(anchor, verdict, checkout) for anchor, verdict in finding.verdicts),
        about=tuple(finding.places),
        tags=content.tags,
        author=wording.author,
        via=wording.via,
        created=first.created,
        updated=standing.version.record.created,
        commit=first.origin.commit,
        branch=first.origin.branch,
        private=standing.private,
        pinned=content.pinned,
        outcome=content.outcome,
        orphan=standing.orphan and standing.state != "retired",
        conflicts=tuple(_conflicts(standing)),
        duplicates=tuple(echo.id for echo in standing.duplicates),
        unsigned=tuple(event(entry.id, entry.record) for entry in lineage.unanswered),
        key=content.key,
        value=json.loads(content.value) if content.value else None,
        link=_link(standing),
        ranking=ranking,
    )


def _link(standing: ResolvedMemory) -> gitmem.Link | None:
    link = standing.version.content.link
    if link is None:
        return None
    source, target = link.ends(standing.checks.places)
    return gitmem.Link(source=source, type=link.type, target=target)


def _conflicts(standing: ResolvedMemory) -> Iterator[gitmem.Conflict]:
    for rival in standing.competing_versions:
        reason = "retirement" if rival.record.type == "retire" else "revision"
        yield gitmem.Conflict(id=standing.id, text=rival.content.text, author=rival.record.author, reason=reason)
    for reason, other in standing.contradictions:
        yield gitmem.Conflict(
            id=other.id, text=other.text, author=other.history.wording(other.version).record.author, reason=reason
        )


def event(record_id: str, record: Record) -> gitmem.Event:
    return gitmem.Event(
        id=record.memory or "",
        record=record_id,
        action={"retire": "forget", "erase": "purge"}.get(record.type, record.type),
        kind=record.content.kind if record.content else "",
        text=record.content.text if record.content else "",
        signed=record.sig is not None,
        reason=record.reason,
        author=record.author,
        via=record.via,
        created=record.created,
        commit=record.origin.commit,
        branch=record.origin.branch,
    )


def detailed(workspace: Workspace, memory_id: MemoryId) -> gitmem.Memory:
    return with_purges(workspace, [memory(workspace.resolve([memory_id])[0], workspace.checkout)])[0]


def with_purges(workspace: Workspace, memories: Iterable[gitmem.Memory]) -> list[gitmem.Memory]:
    import dataclasses

    purges = {str(key): event(*pair) for key, pair in workspace.store.unsigned_purges().items()}
    return [dataclasses.replace(m, unsigned=(*m.unsigned, purges[m.id])) if m.id in purges else m for m in memories]


def ranked(standings: Sequence[ResolvedMemory], ranking: Ranking, explain: bool) -> list[gitmem.Memory]:
    return [memory(found, ranking=ranking.explain(found.id) if explain else ()) for found in standings]
