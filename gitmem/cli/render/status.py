"""The state of a clone, as lines of text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gitmem.cli.render.memories import NO_MEMORY_YET, memory_section
from gitmem.cli.terminal.output import paint
from gitmem.util.text import one_line, plural, visible

if TYPE_CHECKING:
    from gitmem import Hook, Memory, Remote, Status

_MEMORIES_SHOWN = 10  # In each section.
_HOOK_PROBLEMS = {"replaced": "Another tool replaced our hook", "missing": "Hook not installed"}


def status_lines(status: Status) -> Iterator[str]:
    """Yield the output of `status`."""
    counts = [f"{count:,} {state}" for state, count in status.counts.items() if count]
    if counts:
        yield f"Memory: {', '.join(counts)}"
    else:
        yield NO_MEMORY_YET
    if status.unchecked:
        yield f"Unchecked: {plural(status.unchecked, 'fresh fact')} with no evidence. See: git mem list --unchecked"
    if status.proposals:
        yield f"Waiting: {plural(status.proposals, 'proposal')}. See: git mem review"
    for remote in status.remotes:
        yield from _remote_lines(remote, has_memory=bool(counts), is_fork=bool(status.upstreams))
    for upstream in status.upstreams:
        yield f"Memory is also read from {one_line(upstream)}, and none is sent there. Fetch it with: git mem sync"
    yield from hook_problems(status.hooks)
    if status.unsigned:
        yield f"Held back as unsigned: changes to {plural(status.unsigned, 'memory')}. See: git mem review"
    if status.unreadable:
        yield paint(f"{plural(status.unreadable, 'record')} cannot be read, and had no effect", "red")
    yield from _first_few("Stale", status.stale)
    yield from _first_few("In conflict", status.conflicts)
    yield from _first_few("Repeated", status.duplicates)
    yield from _first_few("Orphaned", status.orphans)
    if status.stale or status.conflicts or status.orphans:
        yield ""
        yield "Go through them with: git mem review"


def _remote_lines(remote: Remote, *, has_memory: bool, is_fork: bool) -> Iterator[str]:
    name = one_line(remote.name)
    if remote.url is None:
        yield paint(f"The URL of {name} has changed. Share memory there with: git mem init --remote {name}", "red")
    if remote.unpublished:
        waiting = plural(remote.unpublished, "memory")
        yield f"Unpublished: {waiting}. Each goes to {name} with its branch, or now with: git mem sync"
    elif has_memory:
        yield f"Your own is all published to {name}" if is_fork else f"All of it is published to {name}"


def _first_few(title: str, memories: Sequence[Memory]) -> Iterator[str]:
    yield from memory_section(title, memories[:_MEMORIES_SHOWN])
    if len(memories) > _MEMORIES_SHOWN:
        yield f"and {len(memories) - _MEMORIES_SHOWN:,} more"


def hook_problems(hooks: Sequence[Hook]) -> Iterator[str]:
    """Yield what is wrong with the git hooks, and how to mend it."""
    broken = [hook for hook in hooks if hook.fix]
    for state, problem in _HOOK_PROBLEMS.items():
        names = [hook.name for hook in broken if hook.state == state]
        if names:
            yield paint(f"{problem}: {', '.join(names)}. Mend that with: git mem init", "red")
    for hook in broken:
        if hook.state == "disabled":
            yield paint(f"The {hook.name} hook is turned off in git config. Turn it on with: {hook.fix}", "red")
    manual_fixes = [hook.fix for hook in hooks if hook.fix and hook.state == "manual"]
    if manual_fixes:
        yield "Hooks here are managed by another tool or shared, so they were left alone. To add gitmem, run:"
        for fix in manual_fixes:
            yield f"  {visible(fix)}"
