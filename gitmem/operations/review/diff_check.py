"""What a range of commits does to memory: `diff` for reviewers, and `check` for machines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from gitmem.code.checkout import Checkout
from gitmem.git.workfiles import WorkFiles
from gitmem.model.records import Anchor
from gitmem.operations import convert
from gitmem.operations.review import commit_range, undone_fixes
from gitmem.operations.review.commit_range import Side
from gitmem.operations.review.staleness import memories_concerning, newly_stale
from gitmem.operations.workspace import Workspace
from gitmem.recall.path_lookup import PathLookup
from gitmem.results.history import Check, Diff
from gitmem.results.memory import Guard, Memory, Violation
from gitmem.state.resolved import ResolvedMemory, worst_first
from gitmem.state.resolver import MemoryResolver

_Happening = Literal["added", "revised", "confirmed", "retired"]
_GOVERNING_KINDS = ("decision", "gotcha", "convention")


def diff(workspace: Workspace, typed: str | None) -> Diff:
    """Return the memories that a range adds, revises, confirms, retires and makes stale."""
    old, new = commit_range.sides(workspace, typed)
    # Strictly what each history holds. What has landed on the default branch since is not this range's doing.
    ids = workspace.index.memories()
    at_start = old.resolver(workspace, strict=True).resolve(ids)
    at_end = new.resolver(workspace, strict=True).resolve(ids)
    groups: dict[_Happening, list[ResolvedMemory]] = {happening: [] for happening in get_args(_Happening)}
    previous: dict[str, str] = {}
    previous_guards: dict[str, tuple[Guard, ...]] = {}
    for before, after in zip(at_start, at_end, strict=True):
        happening = _what_happened(before, after)
        if happening and not after.private:
            groups[happening].append(after)
            if happening == "revised":
                previous[after.id] = before.content.text
            if happening in ("revised", "confirmed") and before.guards != after.guards:
                previous_guards[after.id] = convert.guards(before)

    changed = commit_range.changed_paths(old, new)
    stale = newly_stale(workspace, old.resolver(workspace), new.resolver(workspace), changed)
    return Diff(
        base=old.commit or "",
        added=_public(groups["added"], new),
        revised=_public(groups["revised"], new),
        confirmed=_public(groups["confirmed"], new),
        retired=_public(groups["retired"], new),
        stale=_public(stale, new),
        previous=previous,
        previous_guards=previous_guards,
    )


def _what_happened(before: ResolvedMemory, after: ResolvedMemory) -> _Happening | None:
    if not before.applies:
        return "added" if after.applies else None
    if not after.applies:
        return "retired" if after.state == "retired" else None
    if before.heads == after.heads:
        return None
    edited = before.history.edits(before.version) != after.history.edits(after.version)
    return "revised" if edited or list(before.competing_versions) != list(after.competing_versions) else "confirmed"


def check(workspace: Workspace, typed: str | None, *, staged: bool, most_shown: int | None = None) -> Check:
    """Return the fixes and rules that a range breaks, the memories that it leaves stale, and those on its code.

    With `most_shown`, only so many stale memories come with what changed in their code.
    """
    old, new = commit_range.sides(workspace, typed, only_staged=staged)
    before, after = old.resolver(workspace), new.resolver(workspace)
    changed = commit_range.changed_paths(old, new)
    stale = newly_stale(workspace, before, after, changed)

    regressions = _undone_fixes(workspace, after, first=stale)
    # A fix that was undone already is not this range's fault. But with no range and no commits to compare, the
    # question can only be whether every fix still stands.
    if typed or staged or old.commit != new.commit:
        regressions = _without(regressions, _undone_fixes(workspace, before))
    shown_regressions = _public(regressions, new)
    if not typed and not staged:  # What is staged may differ from both the commit and the work tree.
        index, head = commit_range.staged(workspace), commit_range.committed(workspace, "HEAD")
        in_head = _undone_fixes(workspace, head.resolver(workspace))
        only_staged = _without(_undone_fixes(workspace, index.resolver(workspace)), [*in_head, *regressions])
        regressions += only_staged
        shown_regressions += _public(only_staged, index)

    lookup = PathLookup(after, workspace.index)
    concerned = (memory for memory in after.resolve(memories_concerning(lookup, changed)) if memory.applies)
    governing = [
        memory
        for memory in concerned
        if memory.content.kind in _GOVERNING_KINDS and _is_touched(lookup, memory, old.checkout, new.checkout, changed)
    ]
    return Check(
        base=old.commit or "",
        changed=tuple(changed),
        regressions=shown_regressions,
        stale=_public(_without(stale, regressions), new, most_shown),
        governing=_public(governing, new),
        violations=_violations(workspace, old, new, changed, typed),
    )


def _violations(
    workspace: Workspace, old: Side, new: Side, changed: Sequence[str], typed: str | None
) -> tuple[Violation, ...]:
    """Return the forbidden code that a change adds. Private memories are left out, as in `_public`."""
    if not workspace.index.forbidden_patterns():
        return ()
    from gitmem.operations.review.violations import Scanner

    scanner, files = Scanner(workspace), new.checkout.files
    added = scanner.added if typed else scanner.added_by_uncommitted
    found = added(old.checkout, new.resolver(workspace), changed)
    # A file that was edited again after it was staged may have a violation only in the index.
    uncommitted = files.uncommitted if isinstance(files, WorkFiles) and not typed else {}
    if twice := [path for path, letters in uncommitted.items() if letters[0] in "AM" and letters[1] in "MD"]:
        index = commit_range.staged(workspace)
        known = {one.likeness for one in found}
        in_index = added(old.checkout, index.resolver(workspace), twice, lambda: changed)
        found += [one for one in in_index if one.likeness not in known]
    return tuple(convert.violation(one) for one in found if not one.memory.private)


def _undone_fixes(
    workspace: Workspace, resolver: MemoryResolver, first: Sequence[ResolvedMemory] = ()
) -> list[ResolvedMemory]:
    """Return the fixes whose code is back to what it was before. Memories in `first` are taken as they are given."""
    all_fixes = resolver.resolve(workspace.index.of_kind("fix"))
    return undone_fixes.among(resolver, [*first, *_without(all_fixes, first)])


def _is_touched(
    lookup: PathLookup, memory: ResolvedMemory, old: Checkout, new: Checkout, changed: Sequence[str]
) -> bool:
    """Return whether the change touches this memory.

    An `--about` path matches any changed file under it. An `--on` anchor matches only if the anchored code itself
    changed, and not just the rest of its file.
    """
    if any(lookup.scope_covers(memory, path) for path in changed):
        return True
    for anchor, verdict in zip(memory.checks.anchors, memory.checks.on, strict=True):
        if anchor.path not in changed:
            continue
        if anchor.lines and not verdict.holds:
            return True
        if not anchor.lines and _fingerprint(old, anchor) != _fingerprint(new, anchor):
            return True
    return False


def _fingerprint(checkout: Checkout, anchor: Anchor) -> str | None:
    """Return a hash of a symbol or a file as one checkout has it, or None if it is absent."""
    if anchor.symbol:
        symbol = checkout.symbol(anchor.path, anchor.symbol)
        return symbol.fingerprint if symbol else None
    outline = checkout.outline(anchor.path)
    return outline.fingerprint if outline else checkout.files.id(anchor.path)


def _public(memories: Iterable[ResolvedMemory], side: Side, most_shown: int | None = None) -> tuple[Memory, ...]:
    """Return memories sorted by their code, the contradicted first.

    This goes to pull requests and CI logs, so private ones are left out.
    """
    ordered = worst_first(sorted(memories, key=lambda memory: (memory.checks.specs, memory.first_recorded)))
    shared = [memory for memory in ordered if not memory.private]
    shown = shared[:most_shown]
    return (*convert.explained(side.checkout, shown, lines=True), *convert.memories(shared[len(shown) :]))


def _without(memories: Iterable[ResolvedMemory], others: Iterable[ResolvedMemory]) -> list[ResolvedMemory]:
    excluded = {memory.id for memory in others}
    return [memory for memory in memories if memory.id not in excluded]
