"""Carrying a memory's evidence and scopes over to a new version, at the places where that code is now."""

from __future__ import annotations

from gitmem.anchors import diff, earlier
from gitmem.anchors.capture import capture
from gitmem.anchors.verify import Verdict
from gitmem.code.checkout import Checkout
from gitmem.errors import InvalidInputError
from gitmem.model.records import Anchor, Content, Passage, Scope
from gitmem.model.vocabulary import HOLDING, KINDS
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.policy import Author
from gitmem.operations.write.prepare import Prepared, inferred
from gitmem.state.resolved import ResolvedMemory
from gitmem.util.paths import folders_of


def is_left_to_gitmem(memory: ResolvedMemory) -> bool:
    """Return whether a memory's author named no code, so that gitmem may choose it again."""
    return memory.content.inferred or (lacks_evidence(memory) and not memory.guards)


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


def check_ends(workspace: Workspace, memory: ResolvedMemory) -> None:
    """Refuse to renew a relation that has a purged or a forgotten memory at an end."""
    link, short = memory.content.link, memory.short_id
    if link is None:
        return
    if workspace.index.purged_ends(memory.version):
        raise InvalidInputError(f"Memory {short} links to a purged memory", hint=f"Retire it: git mem forget {short}")
    for end in workspace.resolver().resolve(link.needed_memories):
        if end.state == "retired":
            hint = f"Restore that with: git mem confirm {end.short_id}\nOr retire the link: git mem forget {short}"
            raise InvalidInputError(f"Memory {short} links to {end.short_id}, which was forgotten", hint=hint)


def may_leave_lost_code(memory: ResolvedMemory, author: Author) -> bool:
    """Return whether a person vouches for a statement here, which then stands even where its code was deleted.

    An agent must name other code. Code that does not parse is not deleted, nor is that of another living branch.
    """
    is_a_person = author.via == "human" or author.approved
    belongs_here = memory.state != "elsewhere" or memory.orphan
    can_tell = not any(verdict.state in ("unparsable", "unverifiable") for verdict in memory.checks.on)
    return is_a_person and belongs_here and can_tell and memory.content.kind in KINDS


def without_lost_code(workspace: Workspace, memory: ResolvedMemory, content: Content) -> Prepared:
    """Return content with what is left of a memory's code, and warn if some is lost.

    If no evidence is left, the text is searched for again. Failing that, it is about the nearest path that remains.
    A memory with guards is not searched for, since they would then reach the whole project.
    """
    on, about = evidence(workspace, memory, required=False), scopes(memory, required=False)
    if len(on) == len(memory.content.on) and bool(about) == bool(memory.content.about):
        return Prepared(content, on, about)
    if memory.content.on and not on and not memory.guards:
        found = inferred(workspace, content, near=memory.checks.paths)
        content, on = found.content, found.on
    if not (on or about):
        about = _nearest_remaining(workspace.checkout, memory.checks.paths[0])
    if on:
        now = f"rests on {', '.join(anchor.spec for anchor in on)}"
    else:
        now = f"is about {', '.join(scope.spec for scope in about) or 'the whole project'}, and nothing checks it"
    short = memory.short_id
    workspace.warn(f"{short} lost code, so it now {now}. To choose other: git mem revise {short} --on ANCHOR")
    return Prepared(content, on, about)


def _nearest_remaining(checkout: Checkout, path: str) -> list[Scope]:
    """Return a file if it is still there, or else the nearest folder above it that is. The root is no scope."""
    if checkout.has_tracked(path):
        return [Scope(path)]
    return [Scope(folder, "folder") for folder in folders_of(path) if checkout.files.under(folder)][:1]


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
