"""Commands that bring memory in from files, and take it out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from gitmem.backend import read_import
from gitmem.cli import inputs, options, proposals
from gitmem.cli.output import json_option, note, paint, repository, show, show_json
from gitmem.util.text import SHORT_ID, one_line, plural

if TYPE_CHECKING:
    from gitmem.results.transfer import Report

_CLIENTS = ("agents", "claude", "gemini", "copilot", "cursor", "windsurf", "aider")


@click.command("import")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(allow_dash=True))
@click.option("--history", is_flag=True, help="Also propose memories from reverts and fix commits.")
@click.option("--dry-run", is_flag=True, help="Only show what would be stored.")
@json_option
def import_(files: tuple[str, ...], history: bool, dry_run: bool, as_json: bool) -> None:
    """Bring in rule files, decision records and exported memory.

    With no FILE, it finds what the repository has. Lines that cite code which no longer exists are reported, and
    not stored. What git does not share becomes private memory. Importing again changes nothing.
    """
    given = [(name, inputs.read_file(name, read_import)) for name in files]
    report = repository().import_files(given, history=history, dry_run=dry_run)
    if as_json:
        show_json(report)
        return
    show(_lines(report))
    note(_summary(report, dry_run) if report.files else "No rule files or decision records were found")
    if history:
        waiting = ". Decide with: git mem review" if report.proposals and not dry_run else ""
        note(f"{plural(len(report.proposals), 'proposal')} from history{waiting}")


def _lines(report: Report) -> Iterator[str]:
    for added in report.added:
        label = f"{added.kind}{' (private)' * added.private}"
        yield f"{paint((added.id or 'new')[:SHORT_ID], 'yellow')}  {label}  {one_line(added.text, 100)}"
    for gone in report.gone:
        yield f"{one_line(gone.file)}:{gone.line}: {paint(one_line(gone.name), 'red')} no longer exists"
    for skipped in report.skipped:
        yield f"{one_line(skipped.file)}:{skipped.line}: skipped: {one_line(skipped.reason)}"
    for proposal in report.proposals:
        yield from proposals.lines(proposal)


def _summary(report: Report, dry_run: bool) -> str:
    stored = [plural(len(report.added), "memory")] if report.added or not report.records else []
    stored += [plural(report.records, "record")] if report.records else []
    counts = {
        "already known": report.known,
        "left out for citing code that is gone": len({(gone.file, gone.line) for gone in report.gone}),
        "skipped": len(report.skipped),
    }
    rest = "".join(f"; {count:,} {what}" for what, count in counts.items() if count)
    verb = "Would store" if dry_run else "Stored"
    return f"{verb} {' and '.join(stored)} from {plural(len(report.files), 'file')}{rest}"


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
@click.option("--budget", type=options.count, metavar="TOKENS", help="The most that an agent is given.")
@click.option("--unpublished", is_flag=True, help="Only the records that the remote lacked when last fetched.")
def export(form: str, write: bool, remove: bool, budget: int | None, unpublished: bool) -> None:
    """Write memory out, as records or as an agent's rules.

    The JSON lines are lossless, and `git mem import` reads them. Private memories are never exported.

    \b
      git mem export --format agents --write
    """
    if form == "jsonl" and (write or remove or budget):
        raise click.UsageError(f"--write, --remove and --budget need a --format for an agent: {', '.join(_CLIENTS)}.")
    if form != "jsonl" and unpublished:
        raise click.UsageError("--unpublished goes with --format jsonl.")
    repo = repository()
    if form == "jsonl":
        records = repo.export_records(unpublished=unpublished)
        show(records) if records else note("There is nothing to export")
    elif not (write or remove):
        click.echo(repo.render_rules(form, budget=budget), nl=False)
    elif changed := repo.write_rules(form, remove=remove, budget=budget):
        show(changed)
    else:
        note("No file had to change")
