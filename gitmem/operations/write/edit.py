"""Keeping memories true: confirming, revising and forgetting."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from gitmem.anchors.capture import capture
from gitmem.anchors.diff import counterpart
from gitmem.anchors.verify import Verdict
from gitmem.errors import InvalidInputError
from gitmem.model import validate
from gitmem.model.records import Anchor, Scope
from gitmem.model.vocabulary import KINDS
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.add import AnchorBuilder, tidy
from gitmem.operations.writer import Writer, writing
from gitmem.state.resolver import ResolvedMemory
from gitmem.store.inbox import DECIDED
from gitmem.util.text import SHORT_ID

# How the reason of a retirement begins when it names the memory that took its place.
MERGED_INTO, SHARED_AS = "Merged into ", "Shared as "


def confirm(workspace: Workspace, ids: Sequence[str], *, via: str, everywhere: bool) -> list[ResolvedMemory]:
    locator = AnchorBuilder(workspace)
    with writing(workspace, via, everywhere=everywhere) as writer:
        standings = _find_all(workspace, ids)
        for standing in standings:
            _check_vouching(standing, via)
            if standing.competing_versions:
                raise _unsettled(standing)
            content = locator.attach(standing.version.content, _evidence(workspace, standing), _reach(standing))
            writer.version("confirm", content, standing.heads)
            if purge := workspace.store.unsigned_purges().get(standing.id):
                workspace.inbox.put(DECIDED, purge[0])
    return workspace.resolve([standing.id for standing in standings])


def revise(
    workspace: Workspace,
    prefix: str,
    changes: Mapping[str, Any],
    on: Sequence[str] | None,
    about: Sequence[str] | None,
    *,
    via: str,
    everywhere: bool,
) -> ResolvedMemory:
    """`changes` holds new values for fields of the content."""
    if not changes and on is None and about is None:
        raise InvalidInputError("Nothing to revise", hint=f'Give the new text: git mem revise {prefix} "..."')
    if "kind" in changes:
        validate.check_choice("kind", changes["kind"], KINDS)
    locator = AnchorBuilder(workspace)
    with writing(workspace, via, everywhere=everywhere) as writer:
        standing = workspace.find(workspace.resolver(), prefix)
        _check_vouching(standing, via)
        if standing.competing_versions and "text" not in changes:
            raise _unsettled(standing)
        old = standing.version.content
        if old.kind not in KINDS and (
            changes.keys() - {"why", "tags", "pinned"} or on is not None or about is not None
        ):
            hint = f"Use: git mem {'set ENTITY KEY=VALUE' if old.key else 'link FROM TYPE TO, and forget this one'}"
            raise InvalidInputError(
                f"Memory {standing.id[:SHORT_ID]} is a {old.kind}, and has no text to revise", hint=hint
            )
        keeps_outcome = changes.get("kind", old.kind) == "attempt"
        content = tidy(old._replace(**{"outcome": old.outcome if keeps_outcome else None, **changes}))
        anchors, places = locator.parse(on or (), about or ())
        # Each flag replaces its own kind of tie and keeps what is left of the other. `--about .` frees it of all.
        if on is None and (about is None or places or not about):
            anchors = _evidence(workspace, standing, required=about is None)
        if about is None:
            places = _reach(standing, required=on is None)
        writer.version("revise", locator.attach(content, anchors, places), standing.heads)
    return workspace.resolve([standing.id])[0]


def forget(
    workspace: Workspace, ids: Sequence[str], reason: str | None, *, via: str, everywhere: bool
) -> list[ResolvedMemory]:
    with writing(workspace, via, everywhere=everywhere) as writer:
        standings = _find_all(workspace, ids)
        for standing in standings:
            if standing.state != "retired" or everywhere or standing.history.unanswered:
                _retire(workspace, writer, standing, reason)
    return workspace.resolve([standing.id for standing in standings])


def merge(workspace: Workspace, keep: str, others: Sequence[str], *, via: str, everywhere: bool) -> ResolvedMemory:
    """One memory takes over the reasons, tags and code of others, which are retired."""
    locator = AnchorBuilder(workspace)
    with writing(workspace, via, everywhere=everywhere) as writer:
        kept, *rest = everyone = _find_all(workspace, [keep, *others])
        contents = [standing.version.content for standing in everyone]
        if not rest:
            raise InvalidInputError("Merging takes two different memories", hint="Name the one to keep first")
        if len({(content.key, content.value, content.link) for content in contents}) > 1:
            raise InvalidInputError("Only equal properties or relations can be merged", hint="Forget the wrong one")
        if any(standing.private != kept.private for standing in rest):
            raise InvalidInputError("A private memory cannot be merged with a shared one", hint="Forget one of them")
        if not all(standing.history.trusted for standing in everyone):
            raise InvalidInputError("An unsigned memory cannot be merged", hint="Look at it first: git mem review")
        if torn := [standing for standing in everyone if standing.competing_versions]:
            raise _unsettled(torn[0])
        if kept.state != "fresh":  # Merging would otherwise confirm it unseen.
            short = kept.id[:SHORT_ID]
            raise InvalidInputError(
                f"Memory {short} is {kept.state}", hint=f"Keep the other, or first: git mem confirm {short}"
            )
        # A fix stays guarded, whichever text is kept.
        fixes = [standing for standing in everyone if standing.version.content.kind == "fix"]
        merged = contents[0]._replace(
            kind="fix" if fixes else contents[0].kind,
            outcome=None if fixes else contents[0].outcome,
            why=" ".join(dict.fromkeys(content.why for content in contents if content.why)) or None,
            tags=tuple(dict.fromkeys(tag for content in contents for tag in content.tags)),
            pinned=any(content.pinned for content in contents),
        )
        on = {a.spec: a for s in (*reversed(everyone), *fixes) for a in _evidence(workspace, s, required=s is kept)}
        about = [reach for s in everyone for reach in _reach(s, required=s is kept)]
        writer.version("revise", locator.attach(tidy(merged), on.values(), about), kept.heads)
        for standing in rest:
            _retire(workspace, writer, standing, MERGED_INTO + kept.id[:SHORT_ID])
    return workspace.resolve([kept.id])[0]


def share(workspace: Workspace, ids: Sequence[str], *, everywhere: bool) -> list[ResolvedMemory]:
    """A private memory becomes a new shared one, so that its earlier wordings stay private."""
    locator, shared = AnchorBuilder(workspace), []
    with writing(workspace, everywhere=everywhere) as writer:
        for standing in _find_all(workspace, ids):
            short, content = standing.id[:SHORT_ID], standing.version.content
            if not standing.private or content.link:
                problem = "is a link to a private memory" if standing.private else "is already shared"
                raise InvalidInputError(f"Memory {short} {problem}", hint="See your private ones with: git mem list")
            if (reason := standing.version.record.reason or "").startswith(SHARED_AS):
                new = reason.removeprefix(SHARED_AS)
                raise InvalidInputError(f"Memory {short} is already shared, as {new}", hint=f"See: git mem show {new}")
            if standing.state != "fresh":
                raise InvalidInputError(
                    f"Memory {short} is {standing.state}", hint=f"If it holds: git mem confirm {short}"
                )
            shared.append(
                writer.version("add", locator.attach(content, _evidence(workspace, standing), _reach(standing)))
            )
            _retire(workspace, writer, standing, SHARED_AS + shared[-1][:SHORT_ID])
    return workspace.resolve(shared)


def _retire(workspace: Workspace, writer: Writer, standing: ResolvedMemory, reason: str | None) -> None:
    evidence = tuple(_as_it_stands(workspace, *pair) for pair in standing.checks.verdicts)
    writer.version("retire", standing.version.content._replace(on=evidence), standing.heads, reason=reason)


def _find_all(workspace: Workspace, prefixes: Sequence[str]) -> list[ResolvedMemory]:
    return list(workspace.resolver().resolve(dict.fromkeys(map(workspace.identify, prefixes))))


def _check_vouching(standing: ResolvedMemory, via: str) -> None:
    """An agent signs with its user's key, so it must not be what lets a stranger's text in."""
    if via != "human" and not standing.history.trusted:
        raise InvalidInputError(
            f"Memory {standing.id[:SHORT_ID]} is unsigned", hint="A person decides with: git mem review"
        )


def _unsettled(standing: ResolvedMemory) -> InvalidInputError:
    short = standing.id[:SHORT_ID]
    return InvalidInputError(
        f"Memory {short} has conflicting versions",
        hint=f'Read them with: git mem show {short}\nThen say which is true: git mem revise {short} "..."',
    )


def _now(workspace: Workspace, anchor: Anchor, verdict: Verdict) -> Anchor | None:
    """What to anchor in place of a piece of evidence, or None if its code cannot be found."""
    checkout, now = workspace.checkout, verdict.now
    if now is None or (now.symbol and not checkout.symbol(now.path, now.symbol)):
        return None
    lines = counterpart(checkout, anchor, now.path) if anchor.lines and not verdict.holds else now.lines
    return Anchor(now.path, now.symbol, lines, before=anchor.before) if lines or not anchor.lines else None


def _as_it_stands(workspace: Workspace, anchor: Anchor, verdict: Verdict) -> Anchor:
    """A retirement's evidence is the code as it is, even if absent, so that older code keeps the memory."""
    now = _now(workspace, anchor, verdict)
    found = capture(workspace.checkout, now) if now else Anchor(anchor.path, anchor.symbol, anchor.lines)
    return found._replace(before=anchor.before)


def _evidence(workspace: Workspace, standing: ResolvedMemory, *, required: bool = True) -> list[Anchor]:
    found = []
    for anchor, verdict in standing.checks.verdicts:
        if now := _now(workspace, anchor, verdict):
            found.append(now)
        elif required:
            raise _nothing_left(standing, anchor.spec, "--on ANCHOR")
    return found


def _reach(standing: ResolvedMemory, *, required: bool = True) -> list[Scope]:
    about = standing.checks.version.content.about
    found = [now._replace(samples=()) for now in standing.checks.about if now]
    lost = [reach for reach, now in zip(about, standing.checks.about, strict=True) if not now]
    if lost and required and (not found or standing.version.content.link):
        raise _nothing_left(standing, lost[0].spec, "--about PATH")
    return found


def _nothing_left(standing: ResolvedMemory, place: str, flag: str) -> InvalidInputError:
    short = standing.id[:SHORT_ID]
    return InvalidInputError(
        f"Memory {short} is tied to {place}, which cannot be found here",
        hint=f"Tie it to other code with: git mem revise {short} {flag}\nOr retire it with: git mem forget {short}",
    )
