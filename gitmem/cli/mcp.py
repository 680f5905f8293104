"""The command that serves memory to agents."""

from __future__ import annotations

import os

import click


@click.command()
def mcp() -> None:
    """Serve memory to an agent over the Model Context Protocol.

    The agent's client starts this, and talks to it on stdin and stdout; `git mem setup` arranges that. Its writes
    are marked as an agent's. It cannot pin, and its changes to pinned memories wait in `git mem review`. With
    GITMEM_OUTBOX set, new memories are appended to that file instead of being stored.
    """
    from gitmem.mcp.server import build

    build(os.environ.get("GITMEM_OUTBOX") or None).run()
