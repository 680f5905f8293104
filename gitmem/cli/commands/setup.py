"""The commands that set a clone up, and check it."""

from __future__ import annotations

import sys

import click

from gitmem import clients
from gitmem.cli import manual, options
from gitmem.cli.connect import open_repository
from gitmem.cli.dialogs.first_steps import FirstSteps, remove_agents
from gitmem.cli.render.setup import (
    finding_lines,
    init_lines,
    setting_line,
    setting_value,
    uninstall_lines,
)
from gitmem.cli.terminal.output import note, show_json, show_result
from gitmem.cli.terminal.progress import announce


@click.command()
@options.remote
@click.option(
    "--branch", is_flag=True, help="Carry memory on the branch gitmem/notes, for a host that takes only branches."
)
@click.option("--separate", is_flag=True, help="The remote is for memory alone; keep memory out of every other push.")
@click.option("--no-hooks", is_flag=True, help="Install no git hooks; publish with `git mem sync` instead.")
@options.as_json
def init(remote: str | None, branch: bool, separate: bool, no_hooks: bool, as_json: bool) -> None:
    """Make `git push` and `git pull` carry memory.

    Run it once in each clone. It adds a fetch refspec and git hooks, keeps the hooks you have, and fetches the
    team's memory. It changes nothing in the work tree, and is harmless to repeat.
    """
    repo = open_repository()
    announce("Setting up")
    result = manual.with_link(repo.init(remote=remote, hooks=not no_hooks, branch=branch, separate=separate))
    show_result(result, init_lines(result), as_json=as_json)


_SETUP_HELP = f"""Set this clone and your coding agents up, in one go.

It does `init` if that has not been done, and adds hooks and the MCP server to the agents' settings in the project,
keeping all else in them. It reports the dead lines of your rule files, and proposes the best explained fixes from
history. It asks nothing, and is harmless to repeat.

It turns on the setting `ask-at-end`, which spends your agent's tokens, unless you have turned that off.

AGENT is {options.one_of(clients.NAMES)}; by default, those in use.
"""


@click.command(help=_SETUP_HELP)
@click.argument("agents", nargs=-1, type=click.Choice(clients.NAMES, case_sensitive=False), metavar="[AGENT...]")
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
@click.option("--remove", is_flag=True, help="Take out what setup added for agents. `uninstall` undoes `init`.")
@options.as_json
def setup(agents: tuple[str, ...], dry_run: bool, remove: bool, as_json: bool) -> None:
    """Take the first steps in a clone, or take our hooks and MCP server out of the agents' settings."""
    repo = open_repository()
    if remove:
        outcomes = remove_agents(repo, agents, dry_run=dry_run, quiet=as_json)
    else:
        outcomes = FirstSteps(repo, dry_run=dry_run, aside=as_json).take(agents)
        if not outcomes:
            sys.exit(1)
    if as_json:
        show_json(outcomes)
    elif dry_run:
        note("This was a dry run: nothing was written")
    if any(outcome.problems for outcome in outcomes):
        sys.exit(1)


@click.command()
@options.as_json
def uninstall(as_json: bool) -> None:
    """Restore hooks and config as they were, and keep the memory."""
    result = open_repository().uninstall()
    show_result(result, uninstall_lines(result), as_json=as_json)


@click.command()
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--team", is_flag=True, help="Write to the tracked .gitmem.toml, not to this clone's git config.")
@click.option("--unset", is_flag=True, help="Remove the setting.")
@options.as_json
def config(key: str | None, value: str | None, team: bool, unset: bool, as_json: bool) -> None:
    """List, read or change settings.

    A value in git config (gitmem.KEY) wins over the team's in .gitmem.toml.
    """
    if unset and (key is None or value is not None):
        raise click.UsageError("--unset takes a KEY and no VALUE.")
    repo = open_repository()
    if key is None:
        settings = repo.settings()
        show_result(settings, map(setting_line, settings), as_json=as_json)
    elif value is None and not unset:
        [setting] = repo.settings(key)
        show_result(setting, [setting_value(setting)], as_json=as_json)
    else:
        setting = repo.configure(key, value, team=team)
        show_result(setting, [setting_line(setting)], as_json=as_json)
        if team and setting.source == "git":
            note(f"In this clone, your own setting wins. Remove it with: git mem config --unset {key}")


@click.command()
@click.option("--fix", is_flag=True, help="Apply the fixes that lose nothing and share nothing new.")
@options.as_json
def doctor(fix: bool, as_json: bool) -> None:
    """Check hooks, refspecs, agent settings, records and the cache.

    Each finding comes with its fix. It exits 1 while any is left.
    """
    findings = open_repository().doctor(fix=fix)
    show_result(findings, finding_lines(findings), as_json=as_json)
    if not all(finding.fixed for finding in findings):
        sys.exit(1)
