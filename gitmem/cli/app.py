"""The command group, and the one place where errors become messages and exit codes."""

from __future__ import annotations

import importlib
import io
import sys
from collections.abc import Mapping
from typing import NamedTuple

import click

from gitmem import GitmemError, __version__
from gitmem.cli.terminal import stdout
from gitmem.cli.terminal.output import report, say


class _Section(NamedTuple):
    """A section of the help, and the module in `commands/` that defines its commands."""

    title: str
    module: str
    commands: tuple[str, ...]


_SECTIONS = (
    _Section("Set up", "setup", ("init", "setup", "uninstall", "config", "doctor")),
    _Section("Remember", "remember", ("add", "import")),
    _Section("Learn", "learn", ("learn",)),
    _Section("Recall", "recall", ("context", "search", "list", "show", "map", "impact", "browse")),
    _Section("Keep true", "keep_true", ("status", "review", "confirm", "revise", "forget", "purge")),
    _Section("Share", "share", ("sync", "log", "diff", "check", "export", "stats")),
    _Section("More", "more", ("set", "link", "merge", "share", "completion", "mcp", "hook")),
)

# The help leads with these, and only names the others.
_EVERYDAY = ("setup", "add", "context", "review", "status")
_EPILOG = """`git mem COMMAND -h` prints the help of one command.

Ids may be shortened to any unique prefix. Exit codes: 0 done, 1 refused or findings, 2 usage.
"""

# What other tools call our commands, which no likeness of spelling would suggest.
_SYNONYMS = {
    "help": "-h",
    "version": "--version",
    "edit": "revise",
    "rm": "forget",
    "remove": "forget",
    "delete": "forget",
    "push": "sync",
    "pull": "sync",
    "fetch": "sync",
}

_SUMMARY_WIDTH = 80
_FAILED = 1  # The exit code.


def groups() -> dict[str, list[click.Command]]:
    """Return all commands by the title of their section, in the order of the help."""
    return {section.title: _load(section) for section in _SECTIONS}


def _load(section: _Section) -> list[click.Command]:
    """Import a section's module, and return its commands."""
    module = importlib.import_module(f"gitmem.cli.commands.{section.module}")
    defined = {value.name: value for value in vars(module).values() if isinstance(value, click.Command)}
    return [defined[name] for name in section.commands]


class _LazyGroup(click.Group):
    """A group that imports only the section of the command that runs, and whose help leads with a few."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names: list[str] = []
        for section in _SECTIONS:
            names.extend(section.commands)
        return names

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in _SYNONYMS and not ctx.resilient_parsing:
            ctx.fail(f"No such command {name!r}. Did you mean: git mem {_SYNONYMS[name]}")
        matching = [section for section in _SECTIONS if name in section.commands]
        # For an unknown name, click looks among all commands for one to suggest.
        for section in matching or _SECTIONS:
            for command in _load(section):
                self.add_command(command)
        return super().get_command(ctx, name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        commands = {command.name: command for section in groups().values() for command in section}
        with formatter.section("Everyday commands"):
            formatter.write_dl([(name, commands[name].get_short_help_str(_SUMMARY_WIDTH)) for name in _EVERYDAY])
        with formatter.section("Other commands"):
            formatter.write_dl([(section.title, ", ".join(_others(section, commands))) for section in _SECTIONS])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Put the commands before the options, which click has the other way round."""
        self.format_commands(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)


def _others(section: _Section, commands: Mapping[str | None, click.Command]) -> list[str]:
    """Return the names of a section's commands that the help lists briefly."""
    return [name for name in section.commands if name not in _EVERYDAY and not commands[name].hidden]


@click.group(
    cls=_LazyGroup, epilog=_EPILOG, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, message="git mem %(version)s")
def cli() -> None:
    """Memory for coding agents that lives in git and knows when the code has moved on."""


def run() -> int:
    """Run the command that was typed, and return its exit code."""
    stdout.watch()
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(errors="backslashreplace")
    try:
        try:
            return _run_command()
        finally:
            stdout.flush()
    except BrokenPipeError:  # The reader has seen enough, as in `git mem list | head`.
        stdout.discard()
    except stdout.StdoutError as error:
        stdout.discard()
        say("error", str(error))
    return _FAILED


def _run_command() -> int:
    """Have click run the command, report what went wrong, and return the exit code."""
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
    return _FAILED


def _report_usage(error: click.UsageError) -> None:
    """Print a usage error in the form of every other. It points to -h, since git turns --help into a man lookup."""
    say("error", error.format_message())
    ctx = error.ctx
    if ctx is None:
        say("hint", "See: git mem -h")
        return
    if ctx.command.name in ("add", "revise") and "extra argument" in error.message:
        say("hint", "Put the text in quotes")
    say("hint", f"{ctx.get_usage()}\nSee: {ctx.command_path} -h")
