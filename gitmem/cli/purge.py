"""Erasing memory, and telling the user what erasure cannot do."""

from __future__ import annotations

import click

from gitmem import GitmemError
from gitmem.cli import inputs, render
from gitmem.cli.maintain import ids_argument
from gitmem.cli.output import json_option, note, repository, show, show_json
from gitmem.cli.progress import announce
from gitmem.util.text import one_line, plural

_BEYOND_REACH = """\
Other clones erase it at their first push, or `git mem` command, after a fetch.
This cannot reach:
  - clones that never do, forks, backups and exported files
  - what an agent was already told
  - unreferenced objects in each clone, until: git gc --prune=now
  - unreferenced objects on the host, which may serve them by id until pruned
If it held a key or a password, that has leaked: rotate it now."""


@click.command()
@ids_argument
@click.option("--why", metavar="TEXT", help="The reason, which stays in the log for all to see.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@json_option
def purge(ids: tuple[str, ...], why: str | None, yes: bool, as_json: bool) -> None:
    """Erase memories and all their revisions, everywhere.

    This rewrites the history of the memory ref, here and at once on the remote, and cannot be undone. The log keeps
    only the id and who purged it. To stop serving a memory but keep its history, use `forget`.
    """
    repo = repository()
    memories = [repo.get(one) for one in ids]
    shared = not all(memory.private for memory in memories)
    if not yes:
        if not inputs.interactive():
            raise GitmemError("Purging cannot be undone, and there is no terminal to ask on", hint="Add: --yes")
        for line in render.brief(memories):
            click.echo(line, err=True)
        if not _agreed("Erase this for good, for everyone?" if shared else "Erase this for good?"):
            raise GitmemError("Nothing was erased")
    announce("Erasing")
    done = repo.purge(*ids, why=why)
    if as_json:
        show_json(done)
    else:
        places = " and ".join(["this clone", *map(one_line, done.remotes)])
        show([f"Erased {plural(len(done.ids), 'memory')} ({plural(done.records, 'record')}) from {places}"])
    if shared:
        note(_BEYOND_REACH)


def _agreed(question: str) -> bool:
    try:
        return click.confirm(question, err=True)
    except click.Abort:
        click.echo(err=True)
        return False
