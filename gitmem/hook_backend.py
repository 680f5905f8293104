"""All that `git mem hook` may ask of the library.

It stands apart from `backend.py` because hooks run on every prompt and every push, and many of those calls
have nothing to do. Each function imports only as much as its event needs.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gitmem.util.progress import Progress

GIT_HOOKS = ("pre-push", "post-merge", "post-rewrite", "post-commit")

_LOCK_WAIT = 3  # Seconds.


class WentStale(NamedTuple):
    """A memory that a merge or a rebase has made stale."""

    id: str
    cause: str  # The code that changed or is gone.
    summary: str


def answer_agent(client: str, args: Sequence[str], payload: bytes) -> str:
    """Return what to print for one event of an agent's session. Most of the time, that is nothing."""
    from gitmem.agents.respond import respond
    from gitmem.git import prompts

    prompts.forbid()  # Even a read may reach a remote, in a partial clone or through a filter.
    return respond(client, args, payload)


def report_to_agent(client: str, payload: bytes, problem: str) -> str:
    """Return what to print when an event could not be answered, for a client that hides stderr. Else it is nothing."""
    from gitmem.agents import failures

    return failures.reply(client, payload, problem)


def run_git_hook(
    name: str,
    args: Sequence[str],
    stdin: str,
    *,
    warn: Callable[[str], None],
    progress: Progress | None,
    allow_seconds: Callable[[int], None],
) -> list[WentStale]:
    """Publish before a push, or catch up after a merge or a rebase. Return the memories that went stale.

    `allow_seconds` is told how long the user's settings let the hook wait for the remote.
    """
    from gitmem.git.repo import Repo
    from gitmem.operations.clone import git_hooks
    from gitmem.operations.workspace import Workspace, run_in_workspace
    from gitmem.store.lock import TURN_WAIT, turn_to_publish
    from gitmem.util.text import summary

    repo = Repo()
    repo.load()
    if not git_hooks.has_work(repo, name, args):
        return []

    def run(workspace: Workspace) -> list[WentStale]:
        allow_seconds(workspace.settings.number("timeout"))
        if name == "pre-push":
            git_hooks.pre_push(workspace, args[0], args[1], stdin)
            return []
        return [
            WentStale(stale.id, stale.checks.first_cause, summary(stale.content.kind, stale.content.text))
            for stale in git_hooks.after_update(workspace, name, args, stdin)
        ]

    if name != "pre-push":
        return run_in_workspace(repo, warn, _LOCK_WAIT, run, progress)
    allow_seconds(TURN_WAIT)  # The time for the remote begins only with this push's turn.
    with turn_to_publish(repo.state_dir) as waited:
        allow_seconds(0)
        if waited:
            repo.reload_refs()
        return run_in_workspace(repo, warn, _LOCK_WAIT, run, progress)
