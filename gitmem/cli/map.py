"""The command that outlines the code."""

from __future__ import annotations

import gc

import click

from gitmem.cli import options
from gitmem.cli.output import json_option, note, repository, show_json


@click.command("map")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--budget", type=options.count, metavar="TOKENS", help="The most to use; as for context.")
@json_option
def map_(paths: tuple[str, ...], budget: int | None, as_json: bool) -> None:
    """Outline the most used code, and mark where memory exists.

    With a PATH (a file, folder, glob or FILE::SYMBOL), it shows that code first, then what it uses and what uses
    it. Tests, vendored and generated files come last unless named. It also names the central modules that have
    no memory.

    \b
      git mem map src/billing --budget 1000
    """
    gc.disable()  # The graph is a mass of live objects, and collecting among them is a fifth of a first run.
    found = repository().map(paths, budget=budget)
    if as_json:
        show_json(found)
    elif found.text:
        click.echo(found.text, nl=False)
    else:
        note("Nothing fits in that budget" if found.omitted else "No definitions were found")
