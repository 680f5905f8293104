"""The command that opens one memory or entity."""

from __future__ import annotations

import click

from gitmem import Entity
from gitmem.cli import entities, output, render
from gitmem.cli.output import json_option, repository, show_json


@click.command()
@click.argument("name", metavar="ID|ENTITY")
@json_option
def show(name: str, as_json: bool) -> None:
    """Show a memory, or all that is known of an entity.

    A memory comes with its history and the diff that made it stale. For a folder, file or symbol, one card has
    its facts, notes, properties, relations and dependents.
    """
    repo = repository()
    memory = repo.show(name)
    if as_json:
        show_json(memory)
        return
    if isinstance(memory, Entity):
        output.show(entities.card(memory))
        return
    output.show(render.card(memory))
    if len(events := repo.log(memory.id)) > 1:
        output.show(["", "History:", *render.events(events, texts=False)])
    if step := render.next_step(memory):
        output.show(["", step])
