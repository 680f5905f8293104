"""Whether memory is helping, as a table with a label in front of each topic."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from gitmem.cli.render.memories import NO_MEMORY_YET, short_id
from gitmem.cli.terminal.output import paint
from gitmem.util.text import one_line, plural, summary, timestamp

if TYPE_CHECKING:
    from gitmem import Memory, Stats

_LABEL_WIDTH = 9
_SUMMARY_WIDTH = 70
_MEMORIES_SHOWN = 3
_TIME_TO_CALL_UNUSED = timedelta(days=14)  # In a newer clone, most memory has only not had its turn yet.


def stats_lines(stats: Stats, since: str | None) -> Iterator[str]:
    """Yield the output of `stats`. `since` is the period as the user typed it."""
    if not stats.memories and not stats.recorded_since:
        yield NO_MEMORY_YET
        return
    if stats.recorded_since is None:
        yield "No use of memory has been recorded in this clone. If no agent is set up yet, run: git mem setup"
        yield from _stale(stats)
        return
    first_day, _, _ = stats.recorded_since.partition("T")
    if since:
        yield f"In this clone since {one_line(since)} (use is known from {first_day})"
    else:
        yield f"In this clone since {first_day}"
    yield from _served(stats)
    yield from _asked(stats)
    yield from _opened_and_caught(stats)
    yield from _stale(stats)
    if stats.recorded_since <= timestamp(datetime.now(UTC) - _TIME_TO_CALL_UNUSED):
        yield from _unused(stats, first_day)


def _served(stats: Stats) -> Iterator[str]:
    answers = sum(stats.answers.values())
    if answers:
        ways = ", ".join(f"{count:,} {way}" for way, count in stats.answers.items() if count)
        amount = f"{plural(stats.served, 'memory')} in {plural(answers, 'answer')} ({ways})"
        yield _row("Served", f"{amount}, about {plural(stats.tokens, 'token')} in all")
    else:
        yield _row("Served", "nothing")
    if stats.code_tokens:
        sizes = f"{stats.memory_tokens:,} tokens of that memory describe {stats.code_tokens:,} tokens of code"
        yield _continued(f"{sizes} (a size, not a saving)")


def _asked(stats: Stats) -> Iterator[str]:
    if any(stats.requests.values()):
        about = f"{stats.requests['stale']:,} about stale memories and {stats.requests['lesson']:,} for lessons"
        yield _row("Asked", f"at the ends of turns, {about}, about {plural(stats.request_tokens, 'token')} in all")


def _opened_and_caught(stats: Stats) -> Iterator[str]:
    if stats.opened:
        yield _row("Opened", plural(stats.opened, "memory"))
    else:
        yield _row("Opened", "nothing")
    if stats.regressions:
        yield _row("Caught", plural(len(stats.regressions), "regression"))
        yield from _first_few(stats.regressions)
    else:
        yield _row("Caught", "no regression")
    if stats.violated:
        stopped = f", and stopped {plural(stats.commands_stopped, 'command')}" if stats.commands_stopped else ""
        yield _row("Guards", f"caught violations of {plural(len(stats.violated), 'rule')}{stopped}")
        yield from _first_few(stats.violated)


def _stale(stats: Stats) -> Iterator[str]:
    if not stats.stale:
        yield _row("Stale", "nothing")
        return
    stale_since = list(stats.stale.values())
    times = [since for since in stale_since if since and since != "uncommitted"]
    uncommitted = stale_since.count("uncommitted")
    unknown = stale_since.count(None)
    parts = []
    if times:
        parts.append(f"{len(times):,} for {_ages(times)}")
    if uncommitted:
        parts.append(f"{uncommitted:,} by uncommitted changes")
    if unknown:
        parts.append(f"{unknown:,} for an unknown time")
    yield _row("Stale", f"{_share(len(stale_since), stats.memories)}: {', '.join(parts)}")
    yield _continued("Go through them with: git mem review")


def _unused(stats: Stats, first_day: str) -> Iterator[str]:
    if not stats.unused:
        yield _row("Unused", "nothing")
        return
    share = _share(len(stats.unused), stats.memories)
    yield _row("Unused", f"{share} never served or opened here since {first_day}, oldest first")
    yield from _first_few(stats.unused)
    yield _continued("Others may use them. Retire one that nobody needs with: git mem forget ID")


def _ages(times: Sequence[str]) -> str:
    """Return how long ago some times are, given the oldest first: "up to 9 days (median 2 days)"."""
    longest = _age(times[0])
    median = _age(times[len(times) // 2])
    shortest = _age(times[-1])
    if shortest == longest:
        return longest
    if median == longest:
        return f"up to {longest}"
    return f"up to {longest} (median {median})"


def _age(time: str) -> str:
    days = (datetime.now(UTC) - datetime.fromisoformat(time)).days
    if days < 1:
        return "under a day"
    return plural(days, "day")


def _share(count: int, total: int) -> str:
    """Return "3 of 40 memories (8%)". Rounding never makes some look like none, or like all."""
    percent = round(100 * count / total)
    if percent == 0:
        rounded = "under 1%"
    elif percent == 100 and count < total:
        rounded = "over 99%"
    else:
        rounded = f"{percent}%"
    return f"{count:,} of {plural(total, 'memory')} ({rounded})"


def _first_few(memories: Sequence[Memory]) -> Iterator[str]:
    for memory in memories[:_MEMORIES_SHOWN]:
        text = one_line(summary(memory.kind, memory.text), _SUMMARY_WIDTH)
        yield _continued(f"  {short_id(memory.id)}  {text}")
    if len(memories) > _MEMORIES_SHOWN:
        yield _continued(f"  and {len(memories) - _MEMORIES_SHOWN:,} more, which --json lists")


def _row(label: str, text: str) -> str:
    """Return the first line of a topic."""
    return paint(f"{label}:".ljust(_LABEL_WIDTH), bold=True) + text


def _continued(text: str) -> str:
    """Return a further line of a topic."""
    return " " * _LABEL_WIDTH + text
