"""Commands for working with a team."""

from __future__ import annotations

import click

from gitmem.cli import options, render
from gitmem.cli.output import json_option, note, repository, show, show_json
from gitmem.cli.progress import announce
from gitmem.util.text import one_line, plural


@click.command()
@options.remote
@json_option
def sync(remote: str | None, as_json: bool) -> None:
    """Fetch and publish all memory now, without any code.

    Unlike `git push`, this also sends the memory of branches that were never pushed.
    """
    repo = repository()
    announce("Contacting the remote")
    done = repo.sync(remote=remote)
    if as_json:
        show_json(done)
    elif done.received or done.sent:
        show([f"Synced with {one_line(done.remote)}: {plural(done.received, 'record')} received, {done.sent:,} sent"])
    else:
        show([f"Up to date with {one_line(done.remote)}"])


@click.command()
@click.argument("memory_id", metavar="[ID]", required=False)
@click.option("--since", metavar="TIME", help='A date, or a span such as "2 weeks ago".')
@click.option("--author", metavar="TEXT", help="Part of a name or an email address.")
@json_option
def log(memory_id: str | None, since: str | None, author: str | None, as_json: bool) -> None:
    """Show who recorded what, newest first."""
    events = repository().log(memory_id, since=since, author=author)
    if as_json:
        show_json(events)
    elif events:
        show(render.events(events))
    else:
        note("No record matches" if since or author else "Nothing was recorded")


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option("--everywhere", is_flag=True, help="Apply on every branch now, not once this work is merged.")
@json_option
def share(ids: tuple[str, ...], everywhere: bool, as_json: bool) -> None:
    """Make private memories the team's.

    Each becomes a new memory that goes out with your next push. Its earlier wordings stay private.
    """
    memories = repository().share(*ids, everywhere=everywhere)
    if as_json:
        show_json(memories)
    else:
        show(map(render.heading, memories))
        note("What is shared has a new id, and goes out with your next push")
