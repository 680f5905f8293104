"""Whether memory is helping, by what this clone has noted and what its history shows."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from datetime import datetime

from gitmem.anchors import diff
from gitmem.model.records import Anchor
from gitmem.operations import convert
from gitmem.operations.read.listing import parse_since
from gitmem.operations.workspace import Workspace
from gitmem.recall import markdown
from gitmem.recall.tokens import estimate
from gitmem.results.clone import Stats
from gitmem.state.resolved import ResolvedMemory, oldest_first
from gitmem.state.stale_since import UNCOMMITTED, stale_since
from gitmem.store import usagelog
from gitmem.store.usage import ID_DIGITS
from gitmem.store.usagelog import Use
from gitmem.util.progress import tracked

_WAYS_OF_SERVING = ("hook", "context", "search", "impact")
_REQUESTS = {"stale": "ask-stale", "lesson": "ask-lesson"}  # Each with its name in the log.


def stats(workspace: Workspace, since: datetime | str | None) -> Stats:
    """Return how memory has been used in this clone, `since` a time if given, and what is stale or unused now."""
    start = "" if since is None else parse_since(since)
    log = usagelog.read(workspace.usage.log_path)
    period = [use for use in log if use.at >= start]
    resolver = workspace.resolver()
    everything = oldest_first(resolver.resolve(workspace.index.memories()))
    current = [memory for memory in everything if memory.applies]

    served = _used(everything, period, _WAYS_OF_SERVING)
    with_evidence = [memory for memory in served if memory.state == "fresh" and memory.content.on]
    ever_used = {short_id for use in log for short_id in use.ids}
    unused = [memory for memory in current if memory.id[:ID_DIGITS] not in ever_used]
    stale = stale_since(resolver, [memory for memory in current if memory.state == "stale"], workspace.progress)
    return Stats(
        recorded_since=min((use.at for use in log), default=None),
        answers={way: sum(use.times for use in period if use.use == way) for way in _WAYS_OF_SERVING},
        tokens=sum(use.tokens for use in period if use.use in _WAYS_OF_SERVING),
        served=len(served),
        opened=len(_used(everything, period, ["show"])),
        memory_tokens=sum(estimate(markdown.item(memory)) for memory in with_evidence),
        code_tokens=_code_tokens(workspace, with_evidence),
        regressions=tuple(convert.memories(_used(everything, period, ["regression"]))),
        memories=len(current),
        stale={memory: stale[memory] for memory in sorted(stale, key=lambda memory: _longest_first(stale[memory]))},
        requests={about: sum(use.times for use in period if use.use == name) for about, name in _REQUESTS.items()},
        violated=tuple(convert.memories(_used(everything, period, ["violation", "stopped"]))),
        commands_stopped=sum(use.times for use in period if use.use == "stopped"),
        request_tokens=sum(use.tokens for use in period if use.use in _REQUESTS.values()),
        unused=tuple(convert.memories(unused)),
    )


def _used(memories: Sequence[ResolvedMemory], uses: Iterable[Use], ways: Container[str]) -> list[ResolvedMemory]:
    """Return the memories that were used in any of these ways. The log may also name some that have been purged."""
    ids = {short_id for use in uses if use.use in ways for short_id in use.ids}
    return [memory for memory in memories if memory.id[:ID_DIGITS] in ids]


def _longest_first(since: str | None) -> tuple[bool, bool, str]:
    """Return a key that sorts times first, then uncommitted changes, then what is unknown."""
    return since is None, since == UNCOMMITTED, since or ""


def _code_tokens(workspace: Workspace, memories: Sequence[ResolvedMemory]) -> int:
    """Return the size of the memories' evidence. A line counts once, however many memories rest on it."""
    by_file: dict[str, list[Anchor]] = {}
    for memory in memories:
        for anchor in memory.checks.anchors:
            by_file.setdefault(anchor.path, []).append(anchor)
    checkout = workspace.checkout
    total = 0
    for path, anchors in tracked(workspace.progress, "Measuring code", by_file.items()):
        file = checkout.files.read(path)
        if file:
            lines = {line for anchor in anchors for line in diff.excerpt(checkout, anchor, file) or ()}
            total += estimate("".join(f"{line.text}\n" for line in sorted(lines)))
    return total
