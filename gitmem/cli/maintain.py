"""Commands that keep memory true."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

import click

from gitmem import Memory, Status
from gitmem.cli import inputs, options, render
from gitmem.cli.output import json_option, paint, repository, show, show_json
from gitmem.util.text import one_line, plural

_SHOWN = 10

ids_argument = click.argument("ids", nargs=-1, required=True, metavar="ID...")


def _report(memories: Sequence[Memory], as_json: bool) -> None:
    if as_json:
        show_json(memories)
    else:
        show(map(render.heading, memories))


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show what is stale, in conflict or unpublished."""
    found = repository().status()
    if as_json:
        show_json(found)
    else:
        show(_status_lines(found))


def _status_lines(found: Status) -> Iterator[str]:
    counts = ", ".join(f"{count:,} {state}" for state, count in found.counts.items() if count)
    yield f"Memory: {counts}" if counts else 'No memory yet. Add one with: git mem add "..."'
    for remote in found.remotes:
        name = one_line(remote.name)
        if remote.url is None:
            yield paint(f"The URL of {name} has changed. Share memory there with: git mem init --remote {name}", "red")
        if remote.unpublished:
            waiting = plural(remote.unpublished, "memory")
            yield f"Unpublished: {waiting}. Each goes to {name} with its branch, or now with: git mem sync"
        elif counts:
            yield f"All of it is published to {name}"
    yield from render.hooks(found.hooks)
    if found.unsigned:
        yield f"Held back as unsigned: changes to {plural(found.unsigned, 'memory')}. See: git mem review"
    if found.unreadable:
        yield paint(f"{plural(found.unreadable, 'record')} cannot be read, and had no effect", "red")
    for title, memories in (
        ("Stale", found.stale),
        ("In conflict", found.conflicts),
        ("Repeated", found.duplicates),
        ("Orphaned", found.orphans),
    ):
        if memories:
            yield from ("", paint(f"{title}:", bold=True), *render.brief(memories[:_SHOWN]))
            if len(memories) > _SHOWN:
                yield f"and {len(memories) - _SHOWN:,} more"
    if found.stale or found.conflicts or found.orphans:
        yield from ("", "Go through them with: git mem review")


@click.command()
@ids_argument
@options.writer
@json_option
def confirm(ids: tuple[str, ...], everywhere: bool, via: str, as_json: bool) -> None:
    """Declare memories true of the code as it is now.

    This also restores a retired memory, and adopts one whose branch is gone.
    """
    _report(repository().confirm(*ids, everywhere=everywhere, via=via), as_json)


@click.command()
@click.argument("memory_id", metavar="ID")
@click.argument("text", required=False)
@options.content
@click.option("--pin/--no-pin", "pinned", default=None, help="Whether to serve it first, whatever the task.")
@options.writer
@json_option
def revise(
    memory_id: str,
    text: str | None,
    kind: str | None,
    on: tuple[str, ...],
    about: tuple[str, ...],
    why: str | None,
    tags: tuple[str, ...],
    outcome: str | None,
    pinned: bool | None,
    everywhere: bool,
    via: str,
    as_json: bool,
) -> None:
    """Change a memory's text, or the code it is tied to.

    What you give replaces what was there, and the rest stays. TEXT may be - for stdin; with nothing given,
    your editor opens. The code as it is now becomes the evidence.
    """
    repo = repository()
    keeps_text = text is None and (any((kind, on, about, tags, outcome)) or why is not None or pinned is not None)
    current = repo.get(memory_id).text if text is None and not keeps_text else ""
    with nullcontext() if keeps_text else inputs.text(text, current) as given:
        memory = repo.revise(
            memory_id,
            given,
            kind=kind,
            on=on or None,
            about=about or None,
            why=why,
            tags=tags or None,
            pinned=pinned,
            outcome=outcome,
            everywhere=everywhere,
            via=via,
        )
    if as_json:
        show_json(memory)
    else:
        show([render.heading(memory)])


@click.command()
@click.argument("keep", metavar="ID")
@click.argument("others", nargs=-1, required=True, metavar="OTHER_ID...")
@options.writer
@json_option
def merge(keep: str, others: tuple[str, ...], everywhere: bool, via: str, as_json: bool) -> None:
    """Make one memory of several that say the same.

    The first keeps its text and takes over the reasons, tags and code of the others, which are retired.
    """
    memory = repository().merge(keep, *others, everywhere=everywhere, via=via)
    if as_json:
        show_json(memory)
    else:
        show([render.heading(memory)])


@click.command()
@ids_argument
@click.option("--why", metavar="TEXT", help="Why it no longer holds.")
@options.writer
@json_option
def forget(ids: tuple[str, ...], why: str | None, everywhere: bool, via: str, as_json: bool) -> None:
    """Retire memories, so that they are no longer served.

    Their history stays, and `git mem confirm` brings one back.
    """
    _report(repository().forget(*ids, why=why, everywhere=everywhere, via=via), as_json)
