"""The command group, and the one place where errors become messages and exit codes."""

from __future__ import annotations

import importlib
import io
import os
import sys

import click

from gitmem import GitmemError, __version__
from gitmem.cli.output import report, say

# Each command as MODULE.NAME in this package. Only the one that runs is imported.
_GROUPS = {
    "Set up": "setup.init agents.setup setup.uninstall setup.config doctor.doctor completion.completion",
    "Remember": "remember.add transfer.import_ entities.set_ entities.link",
    "Recall": "recall.context recall.search recall.list_ show.show map.map_ impact.impact browse.browse",
    "Keep true": "maintain.status review.review maintain.confirm maintain.revise maintain.merge maintain.forget "
    "purge.purge",
    "Share": "share.sync share.share share.log changes.diff changes.check transfer.export stats.stats",
    "Plumbing": "mcp.mcp setup.hook",
}
_PLACES = {place.partition(".")[2].rstrip("_"): place for places in _GROUPS.values() for place in places.split()}
# What other tools call these, which no likeness of spelling would suggest.
_MEANT = {
    "help": "-h",
    "version": "--version",
    "edit": "revise",
    **dict.fromkeys(("rm", "remove", "delete"), "forget"),
    **dict.fromkeys(("push", "pull", "fetch"), "sync"),
}


def _load(place: str) -> click.Command:
    module, _, name = place.partition(".")
    command: click.Command = getattr(importlib.import_module(f"gitmem.cli.{module}"), name)
    return command


def groups() -> dict[str, list[click.Command]]:
    return {title: list(map(_load, places.split())) for title, places in _GROUPS.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_PLACES)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in _MEANT and not ctx.resilient_parsing:
            ctx.fail(f"No such command {name!r}. Did you mean: git mem {_MEANT[name]}")
        # For an unknown name, click looks among all commands for one to suggest.
        for place in [_PLACES[name]] if name in _PLACES else _PLACES.values():
            self.add_command(_load(place))
        return super().get_command(ctx, name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in groups().items():
            with formatter.section(title):
                formatter.write_dl([(f"{command.name:<10}", command.get_short_help_str(80)) for command in commands])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="git mem %(version)s")
def cli() -> None:
    """Memory for coding agents that lives in git and knows when the code has moved on.

    Ids may be shortened to any unique prefix. Exit codes: 0 done, 1 refused or findings, 2 usage.
    """


def _report_usage(error: click.UsageError) -> None:
    """In the form of every other error. It points to -h, since git turns `git mem --help` into a man lookup."""
    say("error", error.format_message())
    if ctx := error.ctx:
        if ctx.command.name in ("add", "revise") and "extra argument" in error.message:
            say("hint", "Put the text in quotes")
        say("hint", f"{ctx.get_usage()}\nSee: {ctx.command_path} -h")
    else:
        say("hint", "See: git mem -h")


def run() -> int:
    """Run the command that was typed, and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return cli(prog_name="git mem", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.UsageError as error:
        _report_usage(error)
        return error.exit_code
    except click.Abort:
        say("error", "Interrupted")
    except GitmemError as error:
        report(error)
    except MemoryError as error:
        error.__traceback__ = None  # It holds on to all that was allocated.
        report(GitmemError("Ran out of memory", hint="Free some memory, or split the input"))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 1
