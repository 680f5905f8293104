"""What a range of commits does to memory, as lines of text for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gitmem.cli.render.explanation import explanation
from gitmem.cli.render.fixes import commit_line
from gitmem.cli.render.guards import forbidden, violation_lines
from gitmem.cli.render.memories import explained_list, heading, memory_list, section_title, summary_line
from gitmem.cli.terminal.output import paint
from gitmem.util.text import SHORT_COMMIT, SHORT_ID, one_line, plural, summary

if TYPE_CHECKING:
    from gitmem import Check, Diff, Memory

REVISED = "Revised"
MADE_STALE = "Made stale"


def diff_sections(diff: Diff) -> dict[str, Sequence[Memory]]:
    """Return the memories of a diff by the title of their section, without the empty sections."""
    sections = {
        "Added": diff.added,
        REVISED: diff.revised,
        "Confirmed": diff.confirmed,
        "Retired": diff.retired,
        MADE_STALE: diff.stale,
    }
    return {title: memories for title, memories in sections.items() if memories}


def earlier_summary(diff: Diff, revised: Memory) -> str | None:
    """Return what a revised memory said before, or None if the revision left its text alone."""
    earlier = diff.previous[revised.id]
    if earlier == revised.text:
        return None
    return summary(revised.kind, earlier)


def earlier_guards(diff: Diff, memory: Memory) -> list[str]:
    """Return the guards that a memory had before, and has no longer or in another form."""
    return [forbidden(guard) for guard in diff.previous_guards.get(memory.id, ()) if guard not in memory.guards]


def diff_lines(diff: Diff) -> Iterator[str]:
    """Yield the output of `diff`."""
    sections = diff_sections(diff)
    if not sections:
        yield f"No change to memory since {diff.base[:SHORT_COMMIT]}"
    for index, (title, memories) in enumerate(sections.items()):
        if index > 0:
            yield ""
        yield section_title(title)
        if title == MADE_STALE:
            yield from explained_list(memories)
            continue
        for memory in memories:
            yield from memory_list([memory])
            earlier = earlier_summary(diff, memory) if title == REVISED else None
            if earlier:
                yield paint(f"  was: {earlier}", dim=True)
            for guard in earlier_guards(diff, memory):
                yield paint(f"  forbade {guard}", dim=True)


def check_lines(check: Check) -> Iterator[str]:
    """Yield the findings of `check`, with the most serious last, where the reader's eye is."""
    if check.governing:
        yield section_title("The changed code is governed by")
        for memory in check.governing:
            yield heading(memory)
            yield summary_line(memory)
            if memory.why:
                yield f"    Why: {one_line(memory.why)}"
        yield ""
    if check.stale:
        yield paint("Left stale:", "yellow", bold=True)
        yield from explained_list(check.stale)
        yield "Confirm, revise or forget them with: git mem review"
        yield ""
    yield from violation_lines(check.violations)
    for memory in check.regressions:
        yield paint("This change undoes a fix:", "red", bold=True)
        yield heading(memory)
        yield summary_line(memory)
        for cause in memory.fix_commits:
            yield f"    Fixed in: {commit_line(cause)}"
        yield from explanation(memory)
        yield f"Restore the fix. If it is meant to go: git mem forget {memory.id[:SHORT_ID]}"
        yield ""


def check_totals(check: Check) -> str:
    """Return the closing line of `check`: "3 files changed: no fix undone, 1 memory left stale"."""
    if not check.regressions:
        fixes = "no fix"
    elif len(check.regressions) == 1:
        fixes = "1 fix"
    else:
        fixes = f"{len(check.regressions)} fixes"
    files = plural(len(check.changed), "file")
    violations = f", {plural(len(check.violations), 'new violation')}" if check.violations else ""
    return f"{files} changed: {fixes} undone, {plural(len(check.stale), 'memory')} left stale{violations}"
