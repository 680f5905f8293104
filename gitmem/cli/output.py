"""Writing to the terminal. Results go to stdout and everything else to stderr."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable

import click

from gitmem import GitmemError
from gitmem.backend import Backend
from gitmem.cli.progress import Bar, on_terminal
from gitmem.util.text import visible

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_LABELS = {"error": "red", "warning": "yellow", "hint": "cyan"}


def repository() -> Backend:
    bar = Bar()
    # An error or an interrupt must not leave the bar on the screen and the cursor hidden.
    context = click.get_current_context()
    context.call_on_close(bar.close)

    def warn(message: str) -> None:
        bar.close()
        say("warning", message)

    progress = bar if on_terminal() else None
    return Backend(warn=warn, progress=progress)


def paint(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """Click strips the colour again when the output is not a terminal."""
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour, bold=bold or None, dim=dim or None)


def say(label: str, message: str) -> None:
    for line in visible(message).split("\n"):
        click.echo(f"{paint(f'{label}:', _LABELS[label], bold=True)} {line}", err=True)


def report(error: GitmemError) -> None:
    say("error", error.message)
    if error.hint:
        say("hint", error.hint)


def note(message: str) -> None:
    """For a person, and not part of the result."""
    click.echo(visible(message), err=True)


def show(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        click.echo(text)


def show_json(value: object) -> None:
    # ASCII only, so that no control or invisible character in a memory reaches a terminal.
    click.echo(json.dumps(value, default=vars).replace("\x7f", "\\u007f"))
