"""Options and arguments that several commands share. Each is a decorator for a command."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

import click

from gitmem.model.vocabulary import KINDS, OUTCOMES, VIAS

F = TypeVar("F", bound=Callable[..., None])

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
ids = click.argument("ids", nargs=-1, required=True, metavar="ID...")
paths = click.option(
    "--path", "paths", multiple=True, metavar="PATH", help="A file, folder or FILE:FIRST-LAST being worked on."
)
remote = click.option("--remote", metavar="NAME", help="The remote that carries memory; origin by default.")
everywhere = click.option("--everywhere", is_flag=True, help="Apply on every branch now, not once this work is merged.")
via = click.option("--via", type=click.Choice(VIAS), default="human", help="Who is writing; human by default.")


def content(command: F) -> F:
    """Add the options for what a memory holds besides its text."""
    in_order_of_help = [
        click.option(
            "--kind", type=click.Choice(KINDS), help="What sort of memory it is; a new one is a fact by default."
        ),
        click.option(
            "--on",
            multiple=True,
            metavar="ANCHOR",
            help="Evidence: FILE, FILE::SYMBOL or FILE:FIRST-LAST. The memory goes stale when this code changes.",
        ),
        click.option(
            "--about",
            multiple=True,
            metavar="PATH",
            help="Scope: a file, folder or glob where it applies, or the root for all. Edits do not make it stale.",
        ),
        click.option("--why", metavar="TEXT", help="The reason behind it."),
        click.option("--tag", "tags", multiple=True, metavar="TAG", help="A label to search by."),
        click.option("--outcome", type=click.Choice(OUTCOMES), help="How an attempt ended."),
        click.option(
            "--commit", metavar="REV", help="The commit that made a fix. Without --on, what it changed is the evidence."
        ),
        click.option(
            "--forbid", multiple=True, metavar="PATTERN", help="Code that must not be added, as an ast-grep pattern."
        ),
        click.option("--example", multiple=True, metavar="CODE", help="Code that it matches; one for each --forbid."),
        click.option(
            "--forbid-command", multiple=True, metavar="WORDS", help="The start of a command that agents must not run."
        ),
    ]
    for add_option in reversed(in_order_of_help):  # Decorators apply from the bottom up.
        command = add_option(command)
    return command


def count(value: str | int) -> int:
    """Return a whole number above 0. As a type, unlike click's IntRange, it keeps "x>=1" out of help and errors."""
    with suppress(ValueError):
        number = int(value)
        if number > 0:
            return number
    raise click.BadParameter(f"{value!r} is not a whole number above 0.")


def one_of(names: Sequence[str]) -> str:
    """Return choices as the help lists them: "a, b or c"."""
    *others, last = names
    return f"{', '.join(others)} or {last}"
