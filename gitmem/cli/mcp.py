"""The command that serves memory to agents."""

from __future__ import annotations

import os

import click

from gitmem.cli import inputs
from gitmem.cli.output import note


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
    build(os.environ.get("GITMEM_OUTBOX") or None).run()
