"""Output for code hosts: Markdown for a pull request, and annotations for GitHub Actions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from gitmem import Check, Diff, Memory
from gitmem.cli import render
from gitmem.util.text import SHORT_ID, one_line, summary

_LISTED = 50  # In each group; a comment on a pull request is limited in size.


def groups(found: Diff) -> dict[str, Sequence[Memory]]:
    every = {
        "Added": found.added,
        "Revised": found.revised,
        "Confirmed": found.confirmed,
        "Retired": found.retired,
        "Made stale": found.stale,
    }
    return {title: memories for title, memories in every.items() if memories}


def _literal(text: str) -> str:
    """A code span: the one place where a host makes no link, mention or HTML of users' text."""
    line = one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def markdown(found: Diff) -> Iterator[str]:
    yield "## Memory"
    if not groups(found):
        yield from ("", "This change leaves memory as it is.")
    for title, memories in groups(found).items():
        yield from ("", f"### {title} ({len(memories)})", "")
        for memory in memories[:_LISTED]:
            yield f"- **{memory.kind}** `{memory.id[:SHORT_ID]}`: {_literal(summary(memory.kind, memory.text))}"
            details = [("Where", render.places(memory)), ("Why", memory.why)]
            if title == "Revised" and found.previous[memory.id] != memory.text:
                details.append(("Was", summary(memory.kind, found.previous[memory.id])))
            if title == "Made stale":
                details = [("Because", remark) for remark in render.remarks(memory)]
            yield from (f"  - {label}: {_literal(value)}" for label, value in details if value)
        if len(memories) > _LISTED:
            yield f"- and {len(memories) - _LISTED} more"


def github(found: Check, strict: bool) -> Iterator[str]:
    """Nothing else is printed beside them, since the runner obeys any line that looks like a command."""
    for memory in found.regressions:
        yield _annotation("error", "This undoes a remembered fix", memory, found.changed)
    for memory in found.stale:
        yield _annotation("error" if strict else "warning", "This leaves a memory stale", memory, found.changed)
    for memory in found.governing:
        yield _annotation("notice", f"A {memory.kind} governs this code", memory, found.changed)


def _annotation(level: str, title: str, memory: Memory, changed: Sequence[str]) -> str:
    located = sorted((e for e in memory.on if e.path), key=lambda e: (e.diff is None, e.path not in changed))
    reached = (path for path in changed for place in memory.about if f"{path}/".startswith(f"{place}/"))
    where = {"file": located[0].path, "line": located[0].line} if located else {"file": next(reached, None)}
    properties = ",".join(f"{key}={_escape(str(v), ':,')}" for key, v in {**where, "title": title}.items() if v)
    why = f" Why: {one_line(memory.why)}" if memory.why else ""
    message = f"{summary(memory.kind, memory.text)}{why} (git mem show {memory.id[:SHORT_ID]})"
    return f"::{level} {properties}::{_escape(message)}"


def _escape(text: str, more: str = "") -> str:
    return re.sub(f"[%\r\n{more}]", lambda match: f"%{ord(match[0]):02X}", text)
