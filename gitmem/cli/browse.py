"""The command that shows memory in a browser."""

from __future__ import annotations

import click

from gitmem.cli.output import json_option, note, repository, show, show_json
from gitmem.util.text import visible


@click.command()
@click.option(
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True),
    help="Write the page there, or to stdout for -. By default it goes under .git/gitmem.",
)
@click.option("--private", is_flag=True, help="Include your private memories.")
@click.option("--no-open", is_flag=True, help="Only write the page.")
@json_option
def browse(output: str | None, private: bool, no_open: bool, as_json: bool) -> None:
    """Look through memory in a browser.

    It writes one HTML page that needs no server or network, prints its path and opens it. The page has search, the
    folder tree, relations, and each memory's history, with the diff of the code behind a stale one.

    \b
      git mem browse --output memory.html --no-open
    """
    from gitmem.browse import files, launch, page

    if output == "-" and as_json:
        raise click.UsageError("--json does not go with --output -.")
    repo = repository()
    taken, state_dir = repo.snapshot(private=private), repo.state_dir
    html = page.render(taken)
    if output == "-":
        click.echo(html.encode(), nl=False)
        return
    path = files.keep(html, state_dir) if output is None else files.write(html, output, private=private)
    opened = not no_open and launch.launch(path)
    if as_json:
        show_json({"path": path, "memories": len(taken.memories), "opened": opened})
        return
    show([visible(path)])
    if not (opened or no_open):
        note("No graphical browser could be started. Open that file in one")
