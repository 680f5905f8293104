"""The commands that people need less often, and those that other programs run."""

from __future__ import annotations

import os
import sys

import click

from gitmem import clients
from gitmem.cli import options
from gitmem.cli.completion import answer
from gitmem.cli.completion_scripts import SCRIPTS
from gitmem.cli.connect import open_repository
from gitmem.cli.hook import NAMES as HOOK_NAMES
from gitmem.cli.hook import run as run_hook
from gitmem.cli.render.memories import heading, headings, memory_list
from gitmem.cli.terminal import inputs
from gitmem.cli.terminal.output import note, show_lines, show_result
from gitmem.cli.terminal.stdout import StdoutError
from gitmem.hook_backend import GIT_HOOKS
from gitmem.model.vocabulary import Via


@click.command("set")
@click.argument("entity")
@click.argument("pairs", nargs=-1, required=True, metavar="KEY=VALUE...")
@options.everywhere
@options.via
@options.as_json
def set_(entity: str, pairs: tuple[str, ...], everywhere: bool, via: Via, as_json: bool) -> None:
    """Set properties of a folder, file or symbol.

    What is inside ENTITY inherits them, and the root stands for the whole project. A VALUE is a number, true or
    false, a [list, of, items], or else a string; KEY= removes the property.

    \b
      git mem set src/billing owner=payments tier=1 reviewers=[ana,raj]
    """
    memories = open_repository().set(entity, pairs, everywhere=everywhere, via=via)
    show_result(memories, memory_list(memories), as_json=as_json)


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("relation", metavar="TYPE")
@click.argument("target", metavar="TO")
@click.option("--why", metavar="TEXT", help="The reason behind it.")
@options.everywhere
@options.via
@options.as_json
def link(source: str, relation: str, target: str, why: str | None, everywhere: bool, via: Via, as_json: bool) -> None:
    """Relate two entities or memories.

    FROM and TO are each a folder, a file, a symbol or a memory's id. TYPE is any word, such as governs,
    depends-on, caused or recurred-in. Working on one end then recalls what is known of the other.

    \b
      git mem link src/report.py depends-on db/schema.sql
    """
    memory = open_repository().link(source, relation, target, why=why, everywhere=everywhere, via=via)
    show_result(memory, memory_list([memory]), as_json=as_json)


@click.command()
@click.argument("keep", metavar="ID")
@click.argument("others", nargs=-1, required=True, metavar="OTHER_ID...")
@options.everywhere
@options.via
@options.as_json
def merge(keep: str, others: tuple[str, ...], everywhere: bool, via: Via, as_json: bool) -> None:
    """Make one memory of several that say the same.

    The first keeps its text and takes over the reasons, tags and code of the others, which are retired.
    """
    memory = open_repository().merge(keep, *others, everywhere=everywhere, via=via)
    show_result(memory, [heading(memory)], as_json=as_json)


@click.command()
@options.ids
@options.everywhere
@options.as_json
def share(ids: tuple[str, ...], everywhere: bool, as_json: bool) -> None:
    """Make private memories the team's.

    Each becomes a new memory that goes out with your next push. Its earlier wordings stay private.
    """
    memories = open_repository().share(*ids, everywhere=everywhere)
    show_result(memories, headings(memories), as_json=as_json)
    if not as_json:
        note("What is shared has a new id, and goes out with your next push")


@click.command()
@click.argument("shell", type=click.Choice(list(SCRIPTS)))
@click.option("--answer", "is_question", is_flag=True, hidden=True)
@click.pass_context
def completion(ctx: click.Context, shell: str, is_question: bool) -> None:
    """Print a script that completes commands, options and ids.

    It serves both `git mem` and `git-mem`. Load it from ~/.bashrc, from ~/.zshrc after compinit, or from fish's
    config.fish:

    \b
      eval "$(git mem completion bash)"
      eval "$(git mem completion zsh)"
      git mem completion fish | source
    """
    if is_question:
        show_lines(answer(ctx.find_root(), sys.stdin.buffer.read()))
    else:
        show_lines([SCRIPTS[shell].strip()])


@click.command()
def mcp() -> None:
    """Serve memory to an agent over the Model Context Protocol.

    The agent's client starts this, and talks to it on stdin and stdout; `git mem setup` arranges that. Its writes
    are marked as an agent's. It cannot pin, and its changes to pinned memories wait in `git mem review`. With
    GITMEM_OUTBOX set, new memories are appended to that file instead of being stored.
    """
    from gitmem.mcp.server import build

    if inputs.interactive():
        note("Waiting for an agent's client on stdin; Ctrl-D ends it. To connect one: git mem setup")
    server = build(os.environ.get("GITMEM_OUTBOX") or None)
    try:
        server.run()
    except* OSError as failures:
        # The SDK opens stdout anew, and writes to it in a task of its own. A tool's errors never get this far.
        raise StdoutError(_first_cause(failures)) from None


def _first_cause(error: OSError | ExceptionGroup[OSError]) -> OSError:
    """Return the first error in nested groups of them."""
    if isinstance(error, OSError):
        return error
    return _first_cause(error.exceptions[0])


_HOOK_HELP = f"""Do the work of a git hook or of an agent's hook. It never fails.

NAME is {options.one_of(GIT_HOOKS)}; or {options.one_of(clients.WITH_HOOKS)}. Pass on the hook's own arguments and
stdin.
"""


@click.command(help=_HOOK_HELP, context_settings={"ignore_unknown_options": True})
@click.argument("name", type=click.Choice(HOOK_NAMES), metavar="NAME")
@click.argument("args", nargs=-1, metavar="[ARG...]")
def hook(name: str, args: tuple[str, ...]) -> None:
    """Run a hook. `gitmem.__main__` runs most without click, so this mainly serves the help and usage errors."""
    run_hook(name, args)
