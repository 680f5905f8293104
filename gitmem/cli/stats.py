"""The command that tells whether memory is helping."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import click

from gitmem import Memory, Stats
from gitmem.cli import render
from gitmem.cli.output import json_option, paint, repository, show, show_json
from gitmem.util.text import one_line, plural, summary

_SHOWN = 3


@click.command()
@click.option("--since", metavar="TIME", help='Count only use since a date, or a span such as "2 weeks ago".')
@json_option
def stats(since: str | None, as_json: bool) -> None:
    """Show whether memory is helping in this clone.

    Counts what was served and opened and the undone fixes that `check` caught, and shows what is stale, for how
    long, and what has never been used. The counts never leave this clone.
    """
    found = repository().stats(since=since)
    if as_json:
        show_json(found)
    elif found.memories or found.recorded_since:
        show([*_use(found, since), *_stale(found), *_unused(found)])
    else:
        show(['No memory yet. Add one with: git mem add "..."'])


def _row(label: str, text: str) -> str:
    return f"{paint(f'{label}:'.ljust(9), bold=True) if label else ' ' * 9}{text}"


def _share(count: int, total: int) -> str:
    percent = round(100 * count / total)
    rounded = "under 1%" if percent == 0 else "over 99%" if percent == 100 and count < total else f"{percent}%"
    return f"{count:,} of {plural(total, 'memory')} ({rounded})"


def _some(memories: Sequence[Memory]) -> Iterator[str]:
    for memory in memories[:_SHOWN]:
        yield _row("", f"  {render.short(memory.id)}  {one_line(summary(memory.kind, memory.text), 70)}")
    if len(memories) > _SHOWN:
        yield _row("", f"  and {len(memories) - _SHOWN:,} more, which --json lists")


def _use(found: Stats, since: str | None) -> Iterator[str]:
    if found.recorded_since is None:
        yield "No use of memory has been recorded in this clone. Have it reach your agents with: git mem setup"
        return
    began = found.recorded_since[:10]
    yield (
        f"In this clone since {one_line(since)} (use is known from {began})"
        if since
        else f"In this clone since {began}"
    )
    if answers := sum(found.answers.values()):
        ways = ", ".join(f"{count:,} {way}" for way, count in found.answers.items() if count)
        amount = f"{plural(found.served, 'memory')} in {plural(answers, 'answer')} ({ways})"
        yield _row("Served", f"{amount}, about {plural(found.tokens, 'token')} in all")
    else:
        yield _row("Served", "nothing")
    if found.code_tokens:
        sizes = f"{found.memory_tokens:,} tokens of that memory describe {found.code_tokens:,} tokens of code"
        yield _row("", f"{sizes} (a size, not a saving)")
    yield _row("Opened", plural(found.opened, "memory") if found.opened else "nothing")
    caught = len(found.regressions)
    yield _row("Caught", plural(caught, "regression") if caught else "no regression")
    yield from _some(found.regressions)


def _age(time: str) -> str:
    days = (datetime.now(UTC) - datetime.fromisoformat(time)).days
    return f"{days:,} days" if days > 1 else "1 day" if days == 1 else "under a day"


def _stale(found: Stats) -> Iterator[str]:
    if not found.stale:
        yield _row("Stale", "nothing")
        return
    values = list(found.stale.values())
    times = [value for value in values if value and value != "uncommitted"]
    parts = []
    if times:
        longest, median = _age(times[0]), _age(times[len(times) // 2])
        spread = f"up to {longest} (median {median})" if median != longest else f"up to {longest}"
        parts.append(f"{len(times):,} for {longest if _age(times[-1]) == longest else spread}")
    for value, words in (("uncommitted", "by uncommitted changes"), (None, "for an unknown time")):
        parts += [f"{values.count(value):,} {words}"] * (value in values)
    yield _row("Stale", f"{_share(len(values), found.memories)}: {', '.join(parts)}")
    yield _row("", "Go through them with: git mem review")


def _unused(found: Stats) -> Iterator[str]:
    if found.recorded_since and found.unused:
        share = _share(len(found.unused), found.memories)
        yield _row("Unused", f"{share} never served or opened here since {found.recorded_since[:10]}, oldest first")
        yield from _some(found.unused)
        yield _row("", "Others may use them. Retire one that nobody needs with: git mem forget ID")
    elif found.recorded_since:
        yield _row("Unused", "nothing")
