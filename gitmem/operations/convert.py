"""From resolved memories and records to the public results.

The result classes are dataclasses, which are slow to import. They are named as `gitmem.Memory` and so on here,
which loads them only when the first one is made.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import gitmem
from gitmem.anchors.verify import Verdict
from gitmem.code.checkout import Checkout
from gitmem.model.records import Anchor, Commit, Guard, MemoryId, Record
from gitmem.operations.workspace import Workspace
from gitmem.state.resolved import ResolvedMemory
from gitmem.util.progress import Progress, tracked
from gitmem.util.text import summary

if TYPE_CHECKING:
    from gitmem.operations.review.violations import Found
    from gitmem.operations.write.add import Stored
    from gitmem.recall.pack import Packed
    from gitmem.recall.rank import Ranking

# The log calls these two by the commands that write them.
_ACTION_NAMES = {"retire": "forget", "erase": "purge"}
_MOST_EXPLAINED = 60  # Memories in one list. Each takes a walk through history.
_VIOLATIONS_SHOWN = 5


def memory(
    resolved: ResolvedMemory,
    checkout: Checkout | None = None,
    *,
    ranking: tuple[str, ...] = (),
    runners_up: tuple[str, ...] = (),
    offered: tuple[str, ...] = (),
) -> gitmem.Memory:
    """Return the public form of a memory. With a checkout, it has what takes reading the code: diffs and lines."""
    history, content = resolved.history, resolved.content
    first = history.versions[0].record
    worded = history.wording(resolved.version).record
    is_fix = content.kind == "fix"
    undone = resolved.checks.undone
    return gitmem.Memory(
        id=resolved.id,
        kind=content.kind,
        text=resolved.text,
        why=content.why,
        state=resolved.state,
        on=tuple(_evidence(resolved, anchor, verdict, checkout) for anchor, verdict in resolved.checks.verdicts),
        about=tuple(resolved.checks.scope_specs),
        tags=content.tags,
        author=worded.author,
        via=worded.via,
        first_author=first.author,
        created=first.created,
        updated=resolved.version.record.created,
        commit=first.origin.commit,
        branch=first.origin.branch,
        private=resolved.private,
        pinned=content.pinned,
        outcome=content.outcome,
        orphan=resolved.orphan and resolved.state != "retired",
        conflicts=tuple(_conflicts(resolved)),
        duplicates=tuple(duplicate.id for duplicate in resolved.duplicates),
        unsigned=tuple(event(version.id, version.record) for version in history.unanswered),
        key=content.key,
        value=json.loads(content.value) if content.value else None,
        link=_link(resolved),
        ranking=ranking,
        basis=content.basis,
        doubt=resolved.doubt,
        unchecked=resolved.unchecked,
        guarded=is_fix and any(anchor.before for anchor in content.on),
        fix_commits=_commits(content.fix_commits) if is_fix else (),
        candidates=_commits(content.candidates),
        missing=resolved.checks.missing if resolved.state == "stale" else (),
        undone=undone.how if undone else None,
        reverted_by=_commits([undone.revert])[0] if undone and undone.revert else None,
        withdrawn_from=resolved.sources[0].path if resolved.withdrawn else None,
        runners_up=runners_up,
        offered=offered,
        guards=guards(resolved),
    )


def written(stored: Stored) -> gitmem.Memory:
    """Return the public form of a memory that has just been added or revised."""
    public = memory(stored.memory, runners_up=stored.runners_up)
    if stored.violations is None:
        return public
    import dataclasses

    first = tuple(map(violation, stored.violations[:_VIOLATIONS_SHOWN]))
    return dataclasses.replace(public, violation_count=len(stored.violations), violations=first)


def guards(resolved: ResolvedMemory) -> tuple[gitmem.Guard, ...]:
    return tuple(_guard(guard, resolved.enforces(guard)) for guard in resolved.guards)


def _guard(guard: Guard, enforced: bool) -> gitmem.Guard:
    return gitmem.Guard(kind=guard.kind, text=guard.text, example=guard.example, enforced=enforced)


def violation(found: Found) -> gitmem.Violation:
    content, place = found.memory.content, found.sighting.place
    return gitmem.Violation(
        id=found.memory.id,
        path=place.path,
        line=place.line,
        code=found.code,
        pattern=found.guard.text,
        rule=summary(content.kind, content.text),
        why=content.why,
        enforced=found.memory.enforces(found.guard),
    )


def memories(resolved: Iterable[ResolvedMemory]) -> list[gitmem.Memory]:
    return [memory(one) for one in resolved]


def explained(
    checkout: Checkout,
    resolved: Sequence[ResolvedMemory],
    progress: Progress | None = None,
    *,
    lines: bool = False,
    most: int = _MOST_EXPLAINED,
) -> Iterator[gitmem.Memory]:
    """Yield the public form of memories. All stale ones have their diffs, and the first `most` an explanation.

    With `lines`, the code of the others is read too, for the line at which it stands.
    """
    import dataclasses
    from functools import cache, partial

    from gitmem.anchors.diff import code_diff

    diff_of = cache(partial(code_diff, checkout))
    stale = 0
    for one in tracked(progress, "Comparing changed code", resolved):
        stale += one.state == "stale"
        if one.state != "stale":
            yield memory(one, checkout if lines else None)
        elif stale <= most:
            yield memory(one, checkout)
        else:
            public = memory(one)
            on = [
                dataclasses.replace(
                    evidence,
                    line=_first_line(verdict.now, checkout) if verdict.now else None,
                    diff=None if verdict.holds else diff_of(anchor, verdict),
                )
                for evidence, (anchor, verdict) in zip(public.on, one.checks.verdicts, strict=True)
            ]
            yield dataclasses.replace(public, on=tuple(on))


def queue(workspace: Workspace, resolved: Sequence[ResolvedMemory]) -> list[gitmem.Memory]:
    """Return the public form of memories that wait for a decision. Only the first have their code read."""
    first = explained(workspace.checkout, resolved[:_MOST_EXPLAINED], workspace.progress)
    return [*first, *memories(resolved[_MOST_EXPLAINED:])]


def ranked(resolved: Sequence[ResolvedMemory], ranking: Ranking, explain: bool) -> list[gitmem.Memory]:
    """Return the public form of search results. With `explain`, each says why it was chosen."""
    return [memory(one, ranking=ranking.explain(one.id) if explain else ()) for one in resolved]


def context(packed: Packed, ranking: Ranking, *, explain: bool) -> gitmem.Context:
    """Return the public form of what was packed for an agent."""
    return gitmem.Context(
        text=packed.text,
        tokens=packed.tokens,
        memories=tuple(ranked(packed.served, ranking, explain)),
        recheck=tuple(ranked(packed.recheck, ranking, explain)),
        omitted=packed.omitted,
    )


def detailed(workspace: Workspace, memory_id: MemoryId) -> gitmem.Memory:
    """Return all that is known of one memory."""
    [resolved] = workspace.resolve([memory_id])
    return with_unsigned_purges(workspace, [memory(resolved, workspace.checkout)])[0]


def with_unsigned_purges(workspace: Workspace, found: Iterable[gitmem.Memory]) -> list[gitmem.Memory]:
    """Return the memories, with any purge that the trust policy holds back added to `unsigned`."""
    import dataclasses

    purges = {str(memory_id): event(*purge) for memory_id, purge in workspace.store.unsigned_purges().items()}
    result = []
    for one in found:
        if one.id in purges:
            one = dataclasses.replace(one, unsigned=(*one.unsigned, purges[one.id]))
        result.append(one)
    return result


def event(record_id: str, record: Record) -> gitmem.Event:
    """Return a record as a line of the log."""
    stored = record.content.guards if record.content else None
    return gitmem.Event(
        id=record.memory or "",
        record=record_id,
        action=_ACTION_NAMES.get(record.type, record.type),
        kind=record.content.kind if record.content else "",
        text=record.content.text if record.content else "",
        signed=record.sig is not None,
        reason=record.reason,
        author=record.author,
        via=record.via,
        created=record.created,
        commit=record.origin.commit,
        branch=record.origin.branch,
        guards=None if stored is None else tuple(_guard(guard, guard.confirmed) for guard in stored),
    )


def _evidence(resolved: ResolvedMemory, anchor: Anchor, verdict: Verdict, checkout: Checkout | None) -> gitmem.Evidence:
    now = verdict.now
    shown = now or anchor
    evidence = gitmem.Evidence(
        anchor=anchor.spec,
        now=now.spec if now else None,
        state=verdict.state if anchor.blob else "gone",
        path=now.path if now else None,
        line=_first_line(now, checkout) if now else None,
        diff=None,
        deciding=tuple(Anchor(shown.path, lines=passage.lines).spec for passage in shown.passages),
    )
    if checkout is None or verdict.holds:
        return evidence
    return _explained(evidence, resolved, anchor, verdict, checkout)


def _explained(
    evidence: gitmem.Evidence, resolved: ResolvedMemory, anchor: Anchor, verdict: Verdict, checkout: Checkout
) -> gitmem.Evidence:
    """Return changed evidence with its diff, and with what helps to judge that."""
    import dataclasses

    from gitmem.anchors.diff import code_diff

    found = resolved.checks.explain(checkout, anchor, verdict)
    return dataclasses.replace(
        evidence,
        diff=code_diff(checkout, anchor, verdict),
        short_diff=found.short_diff,
        left_out=found.left_out,
        present=tuple(gitmem.CodeLine(path=path, line=line, text=text) for path, line, text in sorted(found.present)),
        causes=tuple(gitmem.Cause(commit=cause.id, subject=cause.subject) for cause in found.causes),
        uncommitted=found.uncommitted,
        went_to=tuple(found.went_to),
    )


def _commits(commits: Iterable[Commit]) -> tuple[gitmem.Cause, ...]:
    return tuple(gitmem.Cause(commit=commit.id, subject=commit.subject) for commit in commits)


def _first_line(anchor: Anchor, checkout: Checkout | None) -> int | None:
    if anchor.lines:
        return anchor.lines[0]
    symbol = checkout.symbol(anchor.path, anchor.symbol) if checkout and anchor.symbol else None
    return symbol.spans[0][0] if symbol else None


def _link(resolved: ResolvedMemory) -> gitmem.Link | None:
    relation = resolved.content.link
    if relation is None:
        return None
    source, target = relation.ends(resolved.checks.scope_specs)
    return gitmem.Link(source=source, type=relation.type, target=target)


def _conflicts(resolved: ResolvedMemory) -> Iterator[gitmem.Conflict]:
    for version in resolved.competing_versions:
        yield gitmem.Conflict(
            id=resolved.id,
            text=version.content.text,
            author=version.record.author,
            reason="retirement" if version.record.type == "retire" else "revision",
        )
    for reason, other in resolved.contradictions:
        author = other.history.wording(other.version).record.author
        yield gitmem.Conflict(id=other.id, text=other.text, author=author, reason=reason)
