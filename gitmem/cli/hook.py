"""`git mem hook NAME`. Whatever goes wrong, it prints at most a line and exits 0, within a bounded time."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import closing

from gitmem.errors import GitmemError
from gitmem.util import system
from gitmem.util.text import SHORT_ID, one_line, plural, summary

AGENTS = ("claude", "codex", "gemini", "copilot", "opencode", "cursor", "windsurf")
NAMES = ("pre-push", "post-merge", "post-rewrite", "post-commit", *AGENTS)

_LOCK_WAIT = 3
_LOCAL_SECONDS = 15  # For all that is not waiting for the remote.
_AGENT_SECONDS = 8  # Within the timeout that `setup` gives the clients.
_SHOWN = 5


class _OutOfTime(BaseException):
    """Not an Exception, so that nothing on the way up mistakes it for its own failure."""


def _expire() -> None:
    raise _OutOfTime


def _say(message: str) -> None:
    sys.stderr.write(f"gitmem: {one_line(message)}\n")


def run(name: str, args: Sequence[str]) -> None:
    system.interrupt_after(_AGENT_SECONDS if name in AGENTS else _LOCAL_SECONDS, _expire)
    try:
        (_run_for_agent if name in AGENTS else _run)(name, args)
    except _OutOfTime:
        _say(f"The {name} hook ran out of time. Catch up with: git mem sync")
    except GitmemError as error:
        _say(f"The {name} hook was skipped: {error.message}")
    except Exception as error:
        _say(f"The {name} hook failed: {error!r}. See whether this works: git mem status")
    finally:
        system.cancel_interrupt()


def _run_for_agent(name: str, args: Sequence[str]) -> None:
    from gitmem.agents.respond import respond
    from gitmem.util.limits import EVENT

    given = EVENT.read(sys.stdin.buffer, "The input") if sys.stdin and not sys.stdin.isatty() else b""
    if answer := respond(name, args, given):
        sys.stdout.write(f"{answer}\n")
        sys.stdout.flush()


def _run(name: str, args: Sequence[str]) -> None:
    from gitmem.cli.progress import Bar, on_terminal
    from gitmem.git.repo import Repo
    from gitmem.operations.clone import git_hooks as githooks
    from gitmem.operations.workspace import Workspace, run_in_workspace

    repo = Repo()
    reads = name in ("pre-push", "post-rewrite") and sys.stdin and not sys.stdin.isatty()
    given = sys.stdin.buffer.read().decode(errors="surrogateescape") if reads else ""
    if name == "pre-push" and len(args) < 2:
        raise GitmemError('it needs the remote and its URL, which git passes as "$@"')

    def act(workspace: Workspace) -> None:
        system.interrupt_after(_LOCAL_SECONDS + workspace.settings.number("timeout"), _expire)
        if name == "pre-push":
            githooks.pre_push(workspace, args[0], args[1], given)
        elif stale := githooks.after_update(workspace, name, args, given):
            _say(f"{plural(len(stale), 'memory')} went stale:")
            for standing in stale[:_SHOWN]:
                content = standing.version.content
                changed = (anchor.spec for anchor, verdict in standing.checks.verdicts if not verdict.holds)
                culprit = next(changed, standing.checks.specs[-1])
                said = one_line(summary(content.kind, content.text), 70)
                sys.stderr.write(f"  {standing.id[:SHORT_ID]}  {one_line(culprit)}  {said}\n")
            if len(stale) > _SHOWN:
                sys.stderr.write(f"  and {len(stale) - _SHOWN} more\n")
            _say("Go through them with: git mem review")

    def warn(message: str) -> None:
        bar.close()
        _say(message)

    if githooks.has_work(repo, name, args):
        with closing(Bar()) as bar:
            run_in_workspace(repo, warn, _LOCK_WAIT, act, bar if on_terminal() else None)
