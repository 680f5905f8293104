"""Keeping memories true: confirming, revising and forgetting."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from gitmem.errors import InvalidInputError
from gitmem.freshness.capture import capture
from gitmem.freshness.explain import counterpart
from gitmem.freshness.verify import Verdict
from gitmem.freshness.view import Standing
from gitmem.library.remember import Locator, tidy
from gitmem.library.workspace import Workspace
from gitmem.library.writer import writing
from gitmem.model import validate
from gitmem.model.records import KINDS, Anchor, Reach
from gitmem.model.text import SHORT_ID


def confirm(workspace: Workspace, ids: Sequence[str], *, via: str, everywhere: bool) -> list[Standing]:
    locator = Locator(workspace)
    with writing(workspace, via, everywhere=everywhere) as writer:
        standings = _find_all(workspace, ids)
        for standing in standings:
            if standing.rivals:
                raise _unsettled(standing)
            content = locator.tie(standing.entry.content, _evidence(workspace, standing), _reach(standing))
            writer.version("confirm", content, standing.heads)
    return list(workspace.view().resolve(standing.id for standing in standings))


def revise(
    workspace: Workspace,
    prefix: str,
    changes: Mapping[str, Any],
    on: Sequence[str] | None,
    about: Sequence[str] | None,
    *,
    via: str,
    everywhere: bool,
) -> Standing:
    """`changes` holds new values for fields of the content."""
    if not changes and on is None and about is None:
        raise InvalidInputError("Nothing to revise", hint=f'Give the new text: git mem revise {prefix} "..."')
    if "kind" in changes:
        validate.check_choice("kind", changes["kind"], KINDS)
    locator = Locator(workspace)
    with writing(workspace, via, everywhere=everywhere) as writer:
        standing = workspace.find(workspace.view(), prefix)
        if standing.rivals and "text" not in changes:
            raise _unsettled(standing)
        old = standing.entry.content
        keeps_outcome = changes.get("kind", old.kind) == "attempt"
        content = tidy(old._replace(**{"outcome": old.outcome if keeps_outcome else None, **changes}))
        anchors, places = locator.typed(on or (), about or ())
        # Each flag replaces its own kind of tie and keeps what is left of the other. `--about .` frees it of all.
        if on is None and (about is None or places or not about):
            anchors = _evidence(workspace, standing, required=about is None)
        if about is None:
            places = _reach(standing, required=on is None)
        writer.version("revise", locator.tie(content, anchors, places), standing.heads)
    return next(workspace.view().resolve([standing.id]))


def forget(
    workspace: Workspace, ids: Sequence[str], reason: str | None, *, via: str, everywhere: bool
) -> list[Standing]:
    with writing(workspace, via, everywhere=everywhere) as writer:
        standings = _find_all(workspace, ids)
        for standing in standings:
            if standing.state != "retired" or everywhere:
                content = standing.entry.content
                evidence = tuple(_as_it_stands(workspace, *pair) for pair in standing.finding.verdicts)
                writer.version("retire", content._replace(on=evidence), standing.heads, reason=reason)
    return list(workspace.view().resolve(standing.id for standing in standings))


def _find_all(workspace: Workspace, prefixes: Sequence[str]) -> list[Standing]:
    return list(workspace.view().resolve(dict.fromkeys(map(workspace.identify, prefixes))))


def _unsettled(standing: Standing) -> InvalidInputError:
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


def _evidence(workspace: Workspace, standing: Standing, *, required: bool = True) -> list[Anchor]:
    found = []
    for anchor, verdict in standing.finding.verdicts:
        if now := _now(workspace, anchor, verdict):
            found.append(now)
        elif required:
            raise _nothing_left(standing, anchor.spec, "--on ANCHOR")
    return found


def _reach(standing: Standing, *, required: bool = True) -> list[Reach]:
    about = standing.finding.entry.content.about
    found = [Reach(now, reach.form) for reach, now in zip(about, standing.finding.about, strict=True) if now]
    if about and required and not found:
        raise _nothing_left(standing, about[0].path, "--about PATH")
    return found


def _nothing_left(standing: Standing, place: str, flag: str) -> InvalidInputError:
    short = standing.id[:SHORT_ID]
    return InvalidInputError(
        f"Memory {short} is tied to {place}, which cannot be found here",
        hint=f"Tie it to other code with: git mem revise {short} {flag}\nOr retire it with: git mem forget {short}",
    )
