"""The command that connects coding agents."""

from __future__ import annotations

import click

from gitmem.cli.hook import AGENTS
from gitmem.cli.output import json_option, note, paint, repository, say, show, show_json
from gitmem.util.text import one_line


@click.command()
@click.argument("agents", nargs=-1, type=click.Choice([*AGENTS, "aider", "devin"], False), metavar="[AGENT...]")
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
@click.option("--remove", is_flag=True, help="Take out what setup added.")
@json_option
def setup(agents: tuple[str, ...], dry_run: bool, remove: bool, as_json: bool) -> None:
    """Have coding agents recall and learn without being asked.

    AGENT is claude, codex, gemini, copilot, opencode, cursor, windsurf, aider or devin; by default, those in use. It
    adds hooks and the MCP server to the project's settings, keeps all else in them, and is harmless to repeat.
    """
    outcomes = repository().setup_agents(agents, remove=remove, dry_run=dry_run)
    if as_json:
        show_json(outcomes)
    else:
        unchanged = "Nothing to remove" if remove else "Already set up"
        for outcome in outcomes:
            lines = [f"{action} {one_line(path)}" for path, action in outcome.changes.items()]
            lines = lines or ([] if outcome.problems else [unchanged])
            lines += [f"{paint('to do:', 'cyan')} {step}" for step in outcome.todo]
            show([paint(outcome.agent, bold=True), *(f"  {line}" for line in lines)])
            for problem in outcome.problems:
                say("error", one_line(problem))
        show([] if outcomes else [unchanged])
        if dry_run:
            note("This was a dry run: nothing was written")
    if any(outcome.problems for outcome in outcomes):
        raise SystemExit(1)
