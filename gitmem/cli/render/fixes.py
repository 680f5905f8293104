"""Which change a fix guards, as lines of text for people."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.util.text import SHORT_COMMIT, SHORT_ID, one_line

if TYPE_CHECKING:
    from gitmem import Cause, Memory

UNCLEAR = "It guards nothing yet, since it is unclear which commit made the fix"


def commit_line(cause: Cause) -> str:
    """Return the start of a commit's id, and its subject."""
    return one_line(f"{cause.commit[:SHORT_COMMIT]} {cause.subject}")


def guarded_changes(memory: Memory) -> list[str]:
    """Return each change that a fix guards, in words."""
    if memory.guarded and not memory.fix_commits:
        return ["the latest edit to that code when it was recorded"]
    return [commit_line(cause) for cause in memory.fix_commits]


def guard_advice(memory: Memory) -> Iterator[str]:
    """Yield what to do about a fix that guards nothing."""
    if memory.kind != "fix" or memory.guarded:
        return
    command = f"git mem revise {memory.id[:SHORT_ID]} --commit"
    if not memory.candidates:
        yield f"It guards no change. To name the commit of the fix: {command} REV"
        return
    yield f"{UNCLEAR}. Run one of:"
    for cause in memory.candidates:
        yield f"  {command} {cause.commit[:SHORT_COMMIT]}  # {one_line(cause.subject)}"
