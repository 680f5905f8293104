"""The command that shows what depends on a piece of code."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

import click

from gitmem import Impact
from gitmem.cli import render
from gitmem.cli.output import json_option, paint, repository, show, show_json
from gitmem.util.text import one_line

_SHOWN = 40  # Lines under one heading.


@click.command()
@click.argument("anchor")
@json_option
def impact(anchor: str, as_json: bool) -> None:
    """Show what a change to some code would touch.

    Lists its callers, the files that only import its module, the tests that reach it, and the memories on it and on
    its callers. ANCHOR is a file, FILE::SYMBOL, or a symbol that has no namesake.

    \b
      git mem impact src/ledger.py::post
    """
    found = repository().impact(anchor)
    if as_json:
        show_json(found)
    else:
        show(_describe(found))


def _describe(found: Impact) -> Iterator[str]:
    callers = []
    for (path, symbol, confidence), sites in groupby(found.callers, lambda c: (c.path, c.symbol, c.confidence)):
        first, *more = (str(site.line) for site in sites)
        notes = [f"also line{'s' * (len(more) > 1)} {', '.join(more)}"] * bool(more)
        notes += ["matched by name only"] * (confidence == "low")
        aside = paint(f"  ({'; '.join(notes)})", dim=True) if notes else ""
        callers.append(f"{one_line(path)}:{first}  {one_line(symbol or 'top level')}{aside}")
    yield from _section("Callers", callers) if callers else ["No callers found"]
    for title, paths in (("Only import the module", found.importers), ("Tests", found.tests)):
        if paths:
            yield from ("", *_section(title, [one_line(path) for path in paths]))
    if found.memories:
        yield from ("", paint("Memories:", bold=True), *render.brief(found.memories))


def _section(title: str, lines: list[str]) -> Iterator[str]:
    yield paint(f"{title}:", bold=True)
    yield from (f"    {line}" for line in lines[:_SHOWN])
    if len(lines) > _SHOWN:
        yield f"    and {len(lines) - _SHOWN} more, which --json lists"
