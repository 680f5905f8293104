"""Commands that compare two points of history."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

import click

from gitmem import Check, Diff
from gitmem.cli import forge, render
from gitmem.cli.output import json_option, paint, repository, show, show_json
from gitmem.util.text import SHORT_ID, one_line, plural, summary

range_argument = click.argument("commits", metavar="[RANGE]", required=False)


@click.command()
@range_argument
@click.option(
    "--format", "form", type=click.Choice(["text", "markdown", "json"]), default="text", help="How to print it."
)
@json_option
def diff(commits: str | None, form: str, as_json: bool) -> None:
    """Show what a branch does to memory.

    Lists the memories that it adds, revises, confirms, retires and makes stale. RANGE is A..B, from their merge
    base to B, or just A, to the work tree. Without it, A is the default branch.

    \b
      git mem diff origin/main..HEAD --format markdown
    """
    found = repository().diff(commits)
    if as_json or form == "json":
        show_json(found)
    else:
        show(forge.markdown(found) if form == "markdown" else _diff_lines(found))


def _diff_lines(found: Diff) -> Iterator[str]:
    groups = forge.groups(found)
    for number, (title, memories) in enumerate(groups.items()):
        yield from [""] * bool(number)
        yield paint(f"{title}:", bold=True)
        for memory in memories:
            yield from render.brief([memory])
            if title == "Revised" and found.previous[memory.id] != memory.text:
                yield paint(f"  was: {summary(memory.kind, found.previous[memory.id])}", dim=True)
    if not groups:
        yield f"No change to memory since {found.base[:10]}"


@click.command()
@range_argument
@click.option("--staged", is_flag=True, help="Check what is staged, against HEAD unless a start is given.")
@click.option("--strict", is_flag=True, help="Also fail when the change leaves a memory stale.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "github", "json"]),
    help="How to print it: text, or annotations when run by GitHub Actions.",
)
@json_option
def check(commits: str | None, staged: bool, strict: bool, form: str | None, as_json: bool) -> None:
    """Fail if a change undoes a remembered fix.

    Also lists the decisions, gotchas and conventions that govern the changed code, and warns of the memories that
    it leaves stale. RANGE is as for `diff`; without it, staged and unstaged changes count too.
    """
    found = repository().check(commits, staged=staged)
    form = "json" if as_json else form or ("github" if os.environ.get("GITHUB_ACTIONS") == "true" else "text")
    if form == "json":
        show_json(found)
    else:
        show([*(forge.github(found, strict) if form == "github" else _check_lines(found)), _verdict(found)])
    if found.regressions or (strict and found.stale):
        sys.exit(1)


def _check_lines(found: Check) -> Iterator[str]:
    if found.governing:
        yield paint("The changed code is governed by:", bold=True)
        for memory in found.governing:
            yield from (render.heading(memory), f"    {summary(memory.kind, memory.text)}")
            yield from [f"    Why: {one_line(memory.why or '')}"] * bool(memory.why)
        yield ""
    if found.stale:
        yield from (paint("Left stale:", "yellow", bold=True), *render.brief(found.stale))
        yield from ("Confirm, revise or forget them with: git mem review", "")
    for memory in found.regressions:
        yield paint("This change undoes a fix:", "red", bold=True)
        yield from (render.heading(memory), f"    {summary(memory.kind, memory.text)}", *render.diffs(memory))
        yield from (f"Restore the fix. If it is meant to go: git mem forget {memory.id[:SHORT_ID]}", "")


def _verdict(found: Check) -> str:
    count = len(found.regressions)
    undone = "no fix undone" if not count else f"{count} {'fix' if count == 1 else 'fixes'} undone"
    return f"{plural(len(found.changed), 'file')} changed: {undone}, {plural(len(found.stale), 'memory')} left stale"
