"""Turning `ask-at-end` on and off with the agents' hooks. It spends the user's tokens, so only `setup` turns it on."""

from collections.abc import Sequence

from gitmem import clients
from gitmem.agents.setup import install
from gitmem.operations.workspace import Workspace
from gitmem.results.agents import Asking

_KEY = "ask-at-end"


def turn_on(workspace: Workspace, names: Sequence[str], *, dry_run: bool) -> Asking | None:
    """Turn it on unless the user has set it, and return how it stands. None if none of these clients has hooks."""
    if set(names).isdisjoint(clients.WITH_HOOKS):
        return None
    value, source = workspace.settings.lookup(_KEY)
    if source != "default":
        return "on" if value else "off"
    if not dry_run:
        workspace.settings.store(_KEY, True, team=False)
    return "turned on"


def take_back(workspace: Workspace) -> None:
    """Unset it in this clone once no client is set up. If the user has turned it off, that is kept for next time."""
    if workspace.settings.enabled(_KEY) and not install.any_has_hooks(workspace.repo.root):
        workspace.settings.store(_KEY, None, team=False)
