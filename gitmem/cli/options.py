"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import click

from gitmem.model.vocabulary import KINDS, OUTCOMES, VIAS

F = TypeVar("F", bound=Callable[..., None])


def count(value: str | int) -> int:
    """A type that, unlike click's IntRange, keeps "x>=1" out of the help and the errors."""
    with suppress(ValueError):
        if (number := int(value)) > 0:
            return number
    raise click.BadParameter(f"{value!r} is not a whole number above 0.")


def _all(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def content(command: F) -> F:
    return _all(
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
            help="Reach: a file, folder or glob where it applies, or the root for all. Edits do not make it stale.",
        ),
        click.option("--why", metavar="TEXT", help="The reason behind it."),
        click.option("--tag", "tags", multiple=True, metavar="TAG", help="A label to search by."),
        click.option("--outcome", type=click.Choice(OUTCOMES), help="How an attempt ended."),
    )(command)


def writer(command: F) -> F:
    return _all(
        click.option("--everywhere", is_flag=True, help="Apply on every branch now, not once this work is merged."),
        click.option("--via", type=click.Choice(VIAS), default="human", help="Who is writing; human by default."),
    )(command)


paths = click.option("--path", "paths", multiple=True, metavar="PATH", help="A file or folder being worked on.")
remote = click.option("--remote", metavar="NAME", help="The remote that carries memory; origin by default.")
