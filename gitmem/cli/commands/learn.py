"""The command that learns from sessions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from gitmem.cli import options
from gitmem.cli.connect import open_repository
from gitmem.cli.dialogs import proposals as proposal_dialog
from gitmem.cli.render.proposals import proposal_list
from gitmem.cli.terminal.output import note, show_result
from gitmem.util.text import plural

if TYPE_CHECKING:
    from gitmem.results.learning import Learned


@click.command()
@click.argument("paths", nargs=-1, metavar="[FILE | FOLDER]...", type=click.Path(allow_dash=True, readable=False))
@click.option("--all", "everything", is_flag=True, help="Read every past session of this repository and its worktrees.")
@click.option("--with", "agent", metavar="AGENT", help="Have this agent of yours read them, or your `extractor`.")
@click.option("--dry-run", is_flag=True, help="Only show the proposals.")
@click.option("--yes", is_flag=True, help="Accept the proposals without asking.")
@click.option("--private", is_flag=True, help="Keep what is accepted in this clone, for you alone.")
@options.everywhere
@options.as_json
def learn(
    paths: tuple[str, ...],
    everything: bool,
    agent: str | None,
    dry_run: bool,
    yes: bool,
    private: bool,
    everywhere: bool,
    as_json: bool,
) -> None:
    """Propose memories from your sessions with coding agents.

    With no FILE, it reads the sessions that have ended since the last time, and the latest. FILE may be - for stdin.
    Without --with, no model is called, and only plainly stated rules and explained fixes are found.

    \b
      git mem learn --all --with claude
    """
    if dry_run and yes:
        raise click.UsageError("--dry-run stores nothing, so it does not go with --yes.")
    repo = open_repository()
    learned = repo.learn_from_many(paths, agent, everything=everything, dry_run=dry_run)
    if not as_json:
        note(_totals(learned))
    # A run that names no session stands for all that waits, and --yes answers what an earlier run left open.
    takes_earlier = yes or not (paths or everything)
    offered = [*learned.earlier, *learned.proposals] if takes_earlier else list(learned.proposals)
    if dry_run:
        show_result(offered, proposal_list(offered), as_json=as_json)
    elif offered or as_json:
        proposal_dialog.offer(repo, offered, yes=yes, private=private, everywhere=everywhere, as_json=as_json)
    if not as_json and not offered:
        _advise(learned, everything=everything)
    if learned.failed:
        raise click.exceptions.Exit(1)


def _totals(learned: Learned) -> str:
    if not (learned.read or learned.read_before or learned.failed):
        return "No agent's session was found here"
    before = f" ({learned.read_before:,} more had been read before)" if learned.read_before else ""
    found = plural(len(learned.proposals), "new proposal") if learned.proposals else "nothing new seems worth keeping"
    return f"Read {plural(learned.read, 'session')}{before}: {found}"


def _advise(learned: Learned, *, everything: bool) -> None:
    """Print the next step after a run that offered nothing."""
    if learned.earlier:
        note(f"{plural(len(learned.earlier), 'proposal')} from before still waiting. Decide with: git mem review")
    elif learned.read and not learned.by_model:
        note("Your agent finds lessons that the built-in rules cannot. Add: --with claude, or another agent's name")
    elif not (learned.read or learned.read_before or learned.failed):
        other_way = "" if everything else ", or look in all worktrees: git mem learn --all"
        note(f"Name a transcript or a folder: git mem learn FILE{other_way}")
