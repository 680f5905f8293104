"""The commands for working with a team."""

from __future__ import annotations

import os
import sys
from typing import Literal, get_args

import click

from gitmem import clients
from gitmem.cli import options
from gitmem.cli.connect import open_repository
from gitmem.cli.render import forge
from gitmem.cli.render.changes import check_lines, check_totals, diff_lines
from gitmem.cli.render.explanation import MOST_EXPLAINED
from gitmem.cli.render.memories import event_list
from gitmem.cli.render.stats import stats_lines
from gitmem.cli.terminal.output import note, show_json, show_lines, show_result, show_text
from gitmem.cli.terminal.progress import announce
from gitmem.util.text import one_line, plural

_DiffFormat = Literal["text", "markdown", "json"]
_CheckFormat = Literal["text", "github", "json"]

_range_argument = click.argument("commits", metavar="[RANGE]", required=False)


@click.command()
@options.remote
@click.option("--from", "fork", metavar="URL", help="Only take the memory of a fork's merged work, as proposals.")
@options.as_json
def sync(remote: str | None, fork: str | None, as_json: bool) -> None:
    """Fetch and publish all memory now, without any code.

    Unlike `git push`, this also sends the memory of branches that were never pushed.
    """
    repo = open_repository()
    announce("Contacting the remote")
    synced = repo.sync(remote=remote, fork=fork)
    name = one_line(synced.remote)
    if synced.proposals:
        line = f"{plural(synced.proposals, 'proposal')} from {name}. Decide with: git mem review"
    elif fork is not None:
        line = f"Nothing new to propose from {name}"
    elif synced.received or synced.sent:
        line = f"Synced with {name}: {plural(synced.received, 'record')} received, {synced.sent:,} sent"
    else:
        line = f"Up to date with {name}"
    show_result(synced, [line], as_json=as_json)


@click.command()
@click.argument("memory_id", metavar="[ID]", required=False)
@click.option("--since", metavar="TIME", help='A date, or a span such as "2 weeks ago".')
@click.option("--author", metavar="TEXT", help="Part of a name or an email address.")
@options.as_json
def log(memory_id: str | None, since: str | None, author: str | None, as_json: bool) -> None:
    """Show who recorded what, newest first."""
    events = open_repository().log(memory_id, since=since, author=author)
    if_none = "No record matches" if since or author else "Nothing was recorded"
    show_result(events, event_list(events), as_json=as_json, if_none=if_none)


@click.command()
@_range_argument
@click.option("--format", "form", type=click.Choice(get_args(_DiffFormat)), default="text", help="How to print it.")
@options.as_json
def diff(commits: str | None, form: _DiffFormat, as_json: bool) -> None:
    """Show what a branch does to memory.

    Lists the memories that it adds, revises, confirms, retires and makes stale. RANGE is A..B, from their merge
    base to B, or just A, to the work tree. Without it, A is the default branch.

    \b
      git mem diff origin/main..HEAD --format markdown
    """
    result = open_repository().diff(commits)
    if as_json or form == "json":
        show_json(result)
    elif form == "markdown":
        show_lines(forge.markdown(result))
    else:
        show_lines(diff_lines(result))


@click.command()
@_range_argument
@click.option("--staged", is_flag=True, help="Check what is staged, against HEAD unless a start is given.")
@click.option("--strict", is_flag=True, help="Also fail when the change leaves a memory stale.")
@click.option("--no-fetch", is_flag=True, help="Go by the memory that is here, even in CI or after a failed fetch.")
@click.option(
    "--format",
    "form",
    type=click.Choice(get_args(_CheckFormat)),
    help="How to print it: text, or annotations when run by GitHub Actions.",
)
@options.as_json
def check(
    commits: str | None, staged: bool, strict: bool, no_fetch: bool, form: _CheckFormat | None, as_json: bool
) -> None:
    """Fail if a change undoes a remembered fix, or adds code that a rule forbids.

    Also lists the decisions, gotchas and conventions that govern the changed code, and warns of the memories that
    it leaves stale. RANGE is as for `diff`; without it, staged and unstaged changes count too.
    In CI it fetches memory first, and fails if it cannot.
    """
    if form is None and os.environ.get("GITHUB_ACTIONS") == "true":
        form = "github"
    most_shown = None if as_json or form in ("json", "github") else MOST_EXPLAINED
    result = open_repository().check_briefly(commits, staged=staged, fetch=not no_fetch, most_shown=most_shown)
    if as_json or form == "json":
        show_json(result)
    elif form == "github":
        show_lines([*forge.github_annotations(result, strict=strict), check_totals(result)])
    else:
        show_lines([*check_lines(result), check_totals(result)])
    if result.regressions or any(violation.enforced for violation in result.violations) or (strict and result.stale):
        sys.exit(1)


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", *clients.EXPORT_FORMATS]),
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
        formats = ", ".join(clients.EXPORT_FORMATS)
        raise click.UsageError(f"--write, --remove and --budget need a --format for an agent: {formats}.")
    if form != "jsonl" and unpublished:
        raise click.UsageError("--unpublished goes with --format jsonl.")
    repo = open_repository()
    if form == "jsonl":
        _show_or_note(repo.export_records(unpublished=unpublished), "There is nothing to export")
    elif write or remove:
        _show_or_note(repo.write_rules(form, remove=remove, budget=budget), "No file had to change")
    else:
        show_text(repo.render_rules(form, budget=budget))


def _show_or_note(lines: list[str], if_none: str) -> None:
    if lines:
        show_lines(lines)
    else:
        note(if_none)


@click.command()
@click.option("--since", metavar="TIME", help='Count only use since a date, or a span such as "2 weeks ago".')
@options.as_json
def stats(since: str | None, as_json: bool) -> None:
    """Show whether memory is helping in this clone.

    Counts what was served and opened and the undone fixes that `check` caught, and shows what is stale, for how
    long, and what has never been used. The counts never leave this clone.
    """
    result = open_repository().stats(since=since)
    show_result(result, stats_lines(result, since), as_json=as_json)
