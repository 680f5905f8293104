"""Commands that describe the project's folders, files and symbols."""

from __future__ import annotations

import json
from collections.abc import Iterator

import click

from gitmem import Entity
from gitmem.cli import options, render
from gitmem.cli.output import json_option, paint, repository, show, show_json
from gitmem.util.text import one_line

_DEPENDENTS_SHOWN = 20


@click.command("set")
@click.argument("entity")
@click.argument("pairs", nargs=-1, required=True, metavar="KEY=VALUE...")
@options.writer
@json_option
def set_(entity: str, pairs: tuple[str, ...], everywhere: bool, via: str, as_json: bool) -> None:
    """Set properties of a folder, file or symbol.

    What is inside ENTITY inherits them, and the root stands for the whole project. A VALUE is a number, true or
    false, a [list, of, items], or else a string; KEY= removes the property.

    \b
      git mem set src/billing owner=payments tier=1 reviewers=[ana,raj]
    """
    memories = repository().set(entity, pairs, everywhere=everywhere, via=via)
    if as_json:
        show_json(memories)
    else:
        show(render.brief(memories))


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("kind", metavar="TYPE")
@click.argument("target", metavar="TO")
@click.option("--why", metavar="TEXT", help="The reason behind it.")
@options.writer
@json_option
def link(source: str, kind: str, target: str, why: str | None, everywhere: bool, via: str, as_json: bool) -> None:
    """Relate two entities or memories.

    FROM and TO are each a folder, a file, a symbol or a memory's id. TYPE is any word, such as governs,
    depends-on, caused or recurred-in. Working on one end then recalls what is known of the other.

    \b
      git mem link src/report.py depends-on db/schema.sql
    """
    memory = repository().link(source, kind, target, why=why, everywhere=everywhere, via=via)
    if as_json:
        show_json(memory)
    else:
        show(render.brief([memory]))


def card(entity: Entity) -> Iterator[str]:
    yield f"{paint(one_line(entity.entity), bold=True)}  {entity.form}"
    if entity.properties:
        yield from ("", paint("Properties:", bold=True))
    for found in entity.properties:
        inherited = f"  (from {one_line(found.source)})" if found.source != entity.entity else ""
        flag = paint("  [conflict]", "red") if found.memory.conflicts else ""
        value = one_line(json.dumps(found.value, ensure_ascii=False))
        yield f"{render.short(found.memory.id)}  {found.key} = {value}{paint(inherited, dim=True)}{flag}"
    for title, memories in (("Facts", entity.facts), ("Notes", entity.notes), ("Relations", entity.relations)):
        if memories:
            yield from ("", paint(f"{title}:", bold=True), *render.brief(memories))
    if entity.dependents:
        yield from ("", paint("Dependents:", bold=True))
        yield from (f"    {one_line(name)}" for name in entity.dependents[:_DEPENDENTS_SHOWN])
        if len(entity.dependents) > _DEPENDENTS_SHOWN:
            yield f"    and {len(entity.dependents) - _DEPENDENTS_SHOWN} more"
    if not (entity.properties or entity.facts or entity.notes or entity.relations):
        yield from ("", "Nothing is remembered of it yet")
