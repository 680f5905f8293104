"""The command group, and the one place where errors become messages and exit codes."""

from __future__ import annotations

import io
import os
import sys

import click

from gitmem import GitmemError, __version__
from gitmem.cli import agents, changes, completion, entities, maintain, purge, recall, remember, review, setup, share
from gitmem.cli.doctor import doctor
from gitmem.cli.impact import impact
from gitmem.cli.map import map_
from gitmem.cli.mcp import mcp
from gitmem.cli.output import report
from gitmem.cli.transfer import export, import_

GROUPS: dict[str, list[click.Command]] = {
    "Set up": [setup.init, agents.setup, setup.uninstall, setup.config, doctor, completion.completion],
    "Remember": [remember.add, import_, entities.set_, entities.link],
    "Recall": [recall.context, recall.search, recall.list_, recall.show, map_, impact],
    "Keep true": [
        maintain.status,
        review.review,
        maintain.confirm,
        maintain.revise,
        maintain.merge,
        maintain.forget,
        purge.purge,
    ],
    "Share": [share.sync, share.share, share.log, changes.diff, changes.check, export],
    "Plumbing": [mcp, setup.hook],
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{command.name:<10}", command.get_short_help_str(80)) for command in commands])


@click.group(
    cls=_Commands,
    commands=[command for commands in GROUPS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="git mem %(version)s")
def cli() -> None:
    """Memory for coding agents that lives in git and knows when the code has moved on.

    Ids may be shortened to any unique prefix. Exit codes: 0 done, 1 refused or findings, 2 usage.
    """


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="git mem")
    except GitmemError as error:
        report(error)
        sys.exit(1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
