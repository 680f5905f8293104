"""Writing to the terminal. Results go to stdout and everything else to stderr."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import Literal

import click

from gitmem import GitmemError
from gitmem.util.text import visible

Label = Literal["error", "warning", "hint"]

_LABEL_COLOURS: dict[Label, str] = {"error": "red", "warning": "yellow", "hint": "cyan"}


def paint(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """Return text in colour, unless NO_COLOR is set. Click strips it again when the output is not a terminal."""
    if os.environ.get("NO_COLOR"):
        return text
    # To click, False means "switch it off", and None "leave it".
    return click.style(text, fg=colour, bold=bold or None, dim=dim or None)


# On stderr


def say(label: Label, message: str) -> None:
    """Print a message with the label in front of each of its lines."""
    prefix = paint(f"{label}:", _LABEL_COLOURS[label], bold=True)
    for line in visible(message).split("\n"):
        click.echo(f"{prefix} {line}", err=True)


def warn(message: str) -> None:
    """Print a warning."""
    say("warning", message)


def report(error: GitmemError) -> None:
    """Print an error and its hint."""
    say("error", error.message)
    if error.hint:
        say("hint", error.hint)


def note(message: str) -> None:
    """Print a remark that is meant for a person, and is not part of the result."""
    click.echo(visible(message), err=True)


# On stdout


def show_lines(lines: Iterable[str], *, aside: bool = False) -> None:
    """Print lines, or nothing at all if there are none. With `aside` they go to stderr, to keep clear of JSON."""
    text = "\n".join(lines)
    if text:
        click.echo(text, err=aside)


def show_text(text: str | bytes) -> None:
    """Print text as it is, with no newline added."""
    click.echo(text, nl=False)


def show_json(value: object) -> None:
    """Print a result as one line of JSON. The fields of a result class become the keys."""
    # ASCII only, so that no control or invisible character in a memory reaches a terminal.
    click.echo(json.dumps(value, default=vars).replace("\x7f", "\\u007f"))


def show_result(result: object, lines: Iterable[str], *, as_json: bool, if_none: str | None = None) -> None:
    """Print a result as JSON or as its lines. An empty list gets the note `if_none` in place of lines."""
    if as_json:
        show_json(result)
    elif if_none and not result:
        note(if_none)
    else:
        show_lines(lines)
