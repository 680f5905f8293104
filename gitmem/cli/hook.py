"""`git mem hook NAME`. Whatever goes wrong, it prints at most a line and exits 0, within a bounded time."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import closing

from gitmem import hook_backend
from gitmem.errors import GitmemError
from gitmem.util import system
from gitmem.util.text import SHORT_ID, one_line, plural

AGENTS = ("claude", "codex", "gemini", "copilot", "opencode", "cursor", "windsurf")
NAMES = ("pre-push", "post-merge", "post-rewrite", "post-commit", *AGENTS)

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
    from gitmem.util.limits import EVENT

    given = EVENT.read(sys.stdin.buffer, "The input") if sys.stdin and not sys.stdin.isatty() else b""
    if answer := hook_backend.answer_agent(name, args, given):
        sys.stdout.write(f"{answer}\n")
        sys.stdout.flush()


def _run(name: str, args: Sequence[str]) -> None:
    from gitmem.cli.progress import Bar, on_terminal

    reads = name in ("pre-push", "post-rewrite") and sys.stdin and not sys.stdin.isatty()
    given = sys.stdin.buffer.read().decode(errors="surrogateescape") if reads else ""
    if name == "pre-push" and len(args) < 2:
        raise GitmemError('it needs the remote and its URL, which git passes as "$@"')

    def allow_seconds(seconds: int) -> None:
        system.interrupt_after(_LOCAL_SECONDS + seconds, _expire)

    def warn(message: str) -> None:
        bar.close()
        _say(message)

    with closing(Bar()) as bar:
        progress = bar if on_terminal() else None
        stale = hook_backend.run_git_hook(name, args, given, warn=warn, progress=progress, allow_seconds=allow_seconds)
    if not stale:
        return
    _say(f"{plural(len(stale), 'memory')} went stale:")
    for memory in stale[:_SHOWN]:
        sys.stderr.write(f"  {memory.id[:SHORT_ID]}  {one_line(memory.cause)}  {one_line(memory.summary, 70)}\n")
    if len(stale) > _SHOWN:
        sys.stderr.write(f"  and {len(stale) - _SHOWN} more\n")
    _say("Go through them with: git mem review")
