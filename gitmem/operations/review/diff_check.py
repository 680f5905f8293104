"""What a range of commits does to memory: `diff` for reviewers, and `check` for machines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitmem.anchors import fixes
from gitmem.code.checkout import Checkout
from gitmem.model.records import Anchor, MemoryId
from gitmem.operations import convert as present
from gitmem.operations.review import commit_range as ranges
from gitmem.operations.review.commit_range import Side
from gitmem.operations.workspace import Workspace
from gitmem.recall.path_lookup import PathLookup
from gitmem.results.history import Check, Diff
from gitmem.results.memory import Memory
from gitmem.state.resolver import MemoryResolver, ResolvedMemory

_GOVERNING = ("decision", "gotcha", "convention")


def diff(workspace: Workspace, typed: str | None) -> Diff:
    old, new = ranges.resolve(workspace, typed)
    # Strictly what each history holds: what landed on the default branch since is not this range's doing.
    everything = workspace.index.memories()
    pairs = zip(*(side.resolver(workspace, strict=True).resolve(everything) for side in (old, new)), strict=True)
    groups: dict[str, list[ResolvedMemory]] = {"added": [], "revised": [], "confirmed": [], "retired": []}
    previous: dict[str, str] = {}
    for before, after in pairs:
        if not after.private and (group := _what_happened(before, after)):
            groups[group].append(after)
            if group == "revised":
                previous[after.id] = before.version.content.text
    after_view = new.resolver(workspace)
    stale = _left_stale(workspace, old.resolver(workspace), after_view, ranges.changed_paths(workspace, old, new))
    shown = {name: _present(standings, new) for name, standings in groups.items()}
    return Diff(base=old.commit or "", stale=_present(stale, new), previous=previous, **shown)


def _what_happened(before: ResolvedMemory, after: ResolvedMemory) -> str | None:
    if not before.applies:
        return "added" if after.applies else None
    if not after.applies:
        return "retired" if after.state == "retired" else None
    if before.heads == after.heads:
        return None
    edited = (
        before.history.edits(before.version) != after.history.edits(after.version)
        or before.competing_versions != after.competing_versions
    )
    return "revised" if edited else "confirmed"


def check(workspace: Workspace, typed: str | None, *, staged: bool) -> Check:
    old, new = ranges.resolve(workspace, typed, only_staged=staged)
    before, after = old.resolver(workspace), new.resolver(workspace)
    changed = ranges.changed_paths(workspace, old, new)

    known = workspace.index.of_kind("fix")
    stale = _left_stale(workspace, before, after, changed)
    regressions = _undone(after, [*stale, *_without(after.resolve(known), stale)])
    # With no range and no commits to compare, the question can only be whether every fix still stands.
    if typed or staged or old.commit != new.commit:
        regressions = _without(regressions, _undone(before, before.resolve(known)))
    shown = _present(regressions, new)
    if not typed and not staged:  # What is staged may differ from both the commit and the work tree.
        index, head = ranges.staged(workspace), ranges.committed(workspace, "HEAD")
        undone = [_undone(view, view.resolve(known)) for view in (index.resolver(workspace), head.resolver(workspace))]
        only_staged = _without(undone[0], undone[1], regressions)
        regressions, shown = regressions + only_staged, shown + _present(only_staged, index)

    places = PathLookup(after, workspace.index)
    governing = [
        standing
        for standing in after.resolve(_concerning(places, changed))
        if standing.applies
        and standing.version.content.kind in _GOVERNING
        and _governs(places, standing, old.checkout, new.checkout, changed)
    ]
    return Check(
        base=old.commit or "",
        changed=tuple(changed),
        regressions=shown,
        stale=_present(_without(stale, regressions), new),
        governing=_present(governing, new),
    )


def _present(standings: Iterable[ResolvedMemory], side: Side) -> tuple[Memory, ...]:
    """This output goes to pull requests and CI logs, so private memories are left out."""
    ordered = sorted(standings, key=lambda standing: (standing.checks.specs, standing.history.versions[0].moment))
    return tuple(present.memory(standing, side.checkout) for standing in ordered if not standing.private)


def _without(standings: Iterable[ResolvedMemory], *others: Iterable[ResolvedMemory]) -> list[ResolvedMemory]:
    excluded = {standing.id for group in others for standing in group}
    return [standing for standing in standings if standing.id not in excluded]


def _undone(view: MemoryResolver, standings: Iterable[ResolvedMemory]) -> list[ResolvedMemory]:
    return [
        standing
        for standing in standings
        if standing.state == "stale"
        and standing.version.content.kind == "fix"
        and any(fixes.undone(view.verifier, *pair) for pair in standing.checks.verdicts)
    ]


def _concerning(places: PathLookup, paths: Iterable[str]) -> list[MemoryId]:
    return sorted({place.card.memory for path in paths for place in places.concerning(path)})


def _left_stale(
    workspace: Workspace, before: MemoryResolver, after: MemoryResolver, changed: Sequence[str]
) -> list[ResolvedMemory]:
    """What was true at the start, or was recorded on the way, and is not true at the end."""
    concerned = _concerning(PathLookup(before, workspace.index), changed)
    found = []
    for then, now in zip(before.resolve(concerned), after.resolve(concerned), strict=True):
        if now.state == "stale" and then.state != "stale":
            found.append(now)
        elif now.state == "elsewhere" and then.state == "fresh":
            # It landed after this branch began, so it applies here only while it holds. Merged, it is stale.
            finding = after.judge(then.version)
            if not finding.holds:
                found.append(then._replace(state="stale", checks=finding))
    return found


def _governs(
    places: PathLookup, standing: ResolvedMemory, old: Checkout, new: Checkout, changed: Sequence[str]
) -> bool:
    """Reach governs every file in it, but evidence only its own code, not the rest of its file."""
    finding = standing.checks
    if any(places.reaches(standing, path) for path in changed):
        return True
    return any(
        now.path in changed and (not verdict.holds if now.lines else _identity(old, now) != _identity(new, now))
        for now, verdict in zip(finding.anchors, finding.on, strict=True)
    )


def _identity(checkout: Checkout, anchor: Anchor) -> str | None:
    measured = checkout.symbol(anchor.path, anchor.symbol) if anchor.symbol else checkout.outline(anchor.path)
    return measured.fingerprint if measured else None if anchor.symbol else checkout.files.id(anchor.path)
