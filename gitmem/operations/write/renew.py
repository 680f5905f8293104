"""Carrying a memory's evidence and scopes over to a new version, at the places where that code is now."""

from __future__ import annotations

from gitmem.anchors import diff, earlier
from gitmem.anchors.capture import capture
from gitmem.anchors.verify import Verdict
from gitmem.code.checkout import Checkout
from gitmem.errors import InvalidInputError
from gitmem.model.records import Anchor, Passage, Scope
from gitmem.model.vocabulary import HOLDING
from gitmem.operations.workspace import Workspace
from gitmem.state.resolved import ResolvedMemory


def is_left_to_gitmem(memory: ResolvedMemory) -> bool:
    """Return whether a memory's author named no code, so that gitmem may choose it again."""
    return memory.content.inferred or lacks_evidence(memory)


def lacks_evidence(memory: ResolvedMemory) -> bool:
    """Return whether a memory is a fact that the first release tied to nothing, and no later one has looked at."""
    return (
        memory.content.cites is None
        and memory.content.project_wide
        and memory.content.kind != "fix"
        and memory.unchecked
    )


def evidence(workspace: Workspace, memory: ResolvedMemory, *, required: bool = True) -> list[Anchor]:
    """Return the names of a memory's evidence as it is now. What cannot be found is refused, or else left out."""
    found = []
    for anchor, verdict in memory.checks.verdicts:
        now = _current_name(workspace.checkout, anchor, verdict)
        if now and now.symbol and anchor.passages and not now.passages:
            from gitmem.inference.infer import lines_again

            now = lines_again(workspace.code_search, memory.content.text, memory.content.kind, now)
        if now:
            found.append(now)
        elif required:
            raise _nothing_left(memory, anchor.spec, "--on ANCHOR")
    return found


def scopes(memory: ResolvedMemory, *, required: bool = True) -> list[Scope]:
    """Return the memory's scopes that still exist. One is enough, except for the two ends of a relation."""
    found = [now._replace(samples=()) for now in memory.checks.about if now]
    lost = memory.checks.lost_scopes
    if required and lost and (not found or memory.content.link):
        raise _nothing_left(memory, lost[0].spec, "--about PATH")
    return found


def evidence_for_retirement(checkout: Checkout, memory: ResolvedMemory) -> tuple[Anchor, ...]:
    """Return a memory's evidence as the code is now, even if absent, so that older branches keep the memory."""
    recorded = []
    for anchor, verdict in memory.checks.verdicts:
        now = _current_name(checkout, anchor, verdict)
        captured = capture(checkout, now) if now else Anchor(anchor.path, anchor.symbol, anchor.lines)
        recorded.append(captured._replace(before=anchor.before))
    return tuple(recorded)


def _current_name(checkout: Checkout, anchor: Anchor, verdict: Verdict) -> Anchor | None:
    """Return what to anchor in place of a piece of evidence, or None if its code cannot be found."""
    now = verdict.now
    if now and now.symbol and not checkout.symbol(now.path, now.symbol):
        now = earlier.under_todays_name(checkout, now) if verdict.holds else None
    if now is None:
        return None
    lines = now.lines
    if anchor.lines and not verdict.holds and verdict.state != "renamed":
        lines = diff.range_now(checkout, anchor, now.path)
        if not lines:
            return None
    stand = now.symbol and verdict.state in (*HOLDING, "renamed")
    passages = tuple(Passage(passage.lines) for passage in now.passages) if stand else ()
    name = Anchor(now.path, now.symbol, lines, link=anchor.link)
    return name._replace(before=anchor.before, passages=passages, keeps=anchor.keeps)


def _nothing_left(memory: ResolvedMemory, place: str, flag: str) -> InvalidInputError:
    short = memory.short_id
    return InvalidInputError(
        f"Memory {short} is tied to {place}, which cannot be found here",
        hint=f"Tie it to other code with: git mem revise {short} {flag}\nOr retire it with: git mem forget {short}",
    )
