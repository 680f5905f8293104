"""Commands that bring memory in from files, and take it out."""

from __future__ import annotations

import click

from gitmem.cli.output import note, repository, show
from gitmem.library.repository import run

_CLIENTS = ("agents", "claude", "gemini", "copilot", "cursor", "windsurf", "aider")


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", *_CLIENTS]),
    default="jsonl",
    help="Every record as JSON lines, the default; or fresh memory for an agent.",
)
@click.option("--write", is_flag=True, help="Put it in that agent's rule files, and list those that changed.")
@click.option("--remove", is_flag=True, help="Take it out of those files again.")
@click.option("--budget", type=click.IntRange(1), metavar="TOKENS", help="The most that an agent is given.")
@click.option("--unpublished", is_flag=True, help="Only the records that the remote lacked when last fetched.")
def export(form: str, write: bool, remove: bool, budget: int | None, unpublished: bool) -> None:
    """Write memory out, as records or as an agent's rules.

    The JSON lines are lossless, and `git mem import` reads them. Private memories are never exported.

    \b
      git mem export --format agents --write
    """
    from gitmem.agents import export as rule_files
    from gitmem.library import exporting

    if form == "jsonl" and (write or remove or budget):
        raise click.UsageError(f"--write, --remove and --budget need a --format for an agent: {', '.join(_CLIENTS)}.")
    if form != "jsonl" and unpublished:
        raise click.UsageError("--unpublished goes with --format jsonl.")
    repo = repository()
    if form == "jsonl":
        show(run(repo, lambda workspace: exporting.records(workspace, unpublished=unpublished)))
    elif not (write or remove):
        click.echo(run(repo, lambda workspace: rule_files.render(workspace, form, budget)), nl=False)
    elif changed := run(repo, lambda workspace: rule_files.write(workspace, form, remove=remove, budget=budget)):
        show(changed)
    else:
        note("No file had to change")
