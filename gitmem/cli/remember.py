"""Commands that add memory."""

from __future__ import annotations

import click

from gitmem.cli import inputs, options, render
from gitmem.cli.output import json_option, note, repository, say, show, show_json
from gitmem.model.text import SHORT_ID, plural


@click.command()
@click.argument("text", required=False)
@options.content
@click.option("--pin", "pinned", is_flag=True, help="Serve it first, whatever the task.")
@click.option("--jsonl", metavar="FILE", help="Add one JSON object a line, all or none; - is stdin.")
@options.writer
@json_option
def add(
    text: str | None,
    kind: str | None,
    on: tuple[str, ...],
    about: tuple[str, ...],
    why: str | None,
    tags: tuple[str, ...],
    outcome: str | None,
    pinned: bool,
    jsonl: str | None,
    everywhere: bool,
    via: str,
    as_json: bool,
) -> None:
    """Remember something.

    TEXT may be - for stdin; without it, your editor opens. With neither --on nor --about, the files, folders
    and symbols that the text names are used.

    \b
      git mem add "Retries are safe only with an idempotency key" --on src/pay.py::Gateway.capture
    """
    repo = repository()
    if jsonl is not None:
        if text is not None or any((kind, on, about, why, tags, outcome, pinned)):
            raise click.UsageError("With --jsonl, the text and its options go in each line.")
        added = repo.add_jsonl(inputs.read_file(jsonl), everywhere=everywhere, via=via)
        if as_json:
            show_json(added)
        else:
            show(map(render.heading, added))
            note(f"Stored {plural(len({memory.id for memory in added}), 'memory')}")
        return

    with inputs.text(text) as given:
        memory = repo.add(
            given,
            kind=kind,
            on=on or None,
            about=about or None,
            why=why,
            tags=tags,
            pinned=pinned,
            outcome=outcome,
            everywhere=everywhere,
            via=via,
        )
    if as_json:
        show_json(memory)
        return
    show([render.heading(memory)])
    for remark in render.overlaps(memory):
        say("warning", remark)
    if memory.conflicts:
        say("hint", render.next_step(memory) or "")
    if len(repo.log(memory.id)) > 1:
        note("It was already known, and is now reinforced")
    elif not on and not about and (memory.on or memory.about):
        note(
            f"That code was read from the text. To choose other code: git mem revise {memory.id[:SHORT_ID]} --on ANCHOR"
        )
