"""`git mem hook NAME`. Whatever goes wrong, it prints at most a line and exits 0, within a bounded time.

Hooks run inside other people's commands, so this module must stay quick to import, and must not import click.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import closing

from gitmem import clients, hook_backend
from gitmem.cli.terminal import stdout
from gitmem.errors import GitmemError, OutOfTime
from gitmem.util import system
from gitmem.util.text import SHORT_ID, one_line, plural

NAMES = (*hook_backend.GIT_HOOKS, *clients.WITH_HOOKS)

_HOOKS_WITH_INPUT = ("pre-push", "post-rewrite")  # git writes the refs or commits concerned to their stdin.
_LOCAL_SECONDS = 15  # For all that is not waiting for the remote.
_AGENT_SECONDS = 8  # Within the timeout that `setup` gives the clients.
_MEMORIES_SHOWN = 5
_SUMMARY_WIDTH = 70


def run(name: str, args: Sequence[str]) -> None:
    """Run the hook of git or of an agent that has this name, and turn any failure into one line on stderr."""
    try:
        if name in clients.WITH_HOOKS:
            _run_agent_hook(name, args)
        else:
            _run_git_hook(name, args)
    except (OutOfTime, Exception) as error:
        _say(_problem(name, error))
    finally:
        system.cancel_interrupt()


def _problem(name: str, error: BaseException) -> str:
    if isinstance(error, OutOfTime):
        return f"The {name} hook ran out of time. Catch up with: git mem sync"
    if isinstance(error, GitmemError):
        return f"The {name} hook was skipped: {error.message}"
    return f"The {name} hook failed: {error!r}. See whether this works: git mem status"


def _run_agent_hook(client: str, args: Sequence[str]) -> None:
    """Read the agent's event from stdin, and print the answer if there is one."""
    from gitmem.util.limits import EVENT

    _limit_time(_AGENT_SECONDS)
    payload = b""
    if _stdin_is_redirected():
        payload = EVENT.read(sys.stdin.buffer, "The input")
    try:
        answer = hook_backend.answer_agent(client, args, payload)
    except (OutOfTime, Exception) as error:
        _print_answer(hook_backend.report_to_agent(client, payload, one_line(_problem(client, error))))
        raise
    _print_answer(answer)


def _print_answer(answer: str) -> None:
    if not answer:
        return
    try:
        sys.stdout.write(f"{answer}\n")
        sys.stdout.flush()
    except OSError as error:
        stdout.discard()
        _say(str(stdout.StdoutError(error)))


def _run_git_hook(name: str, args: Sequence[str]) -> None:
    """Publish memory or catch up, and list the memories that went stale."""
    from gitmem.cli.terminal.progress import Bar

    _limit_time(_LOCAL_SECONDS)
    stdin = ""
    if name in _HOOKS_WITH_INPUT and _stdin_is_redirected():
        stdin = sys.stdin.buffer.read().decode(errors="surrogateescape")
    if name == "pre-push" and len(args) < 2:
        raise GitmemError('it needs the remote and its URL, which git passes as "$@"')

    def allow_seconds(for_remote: int) -> None:
        _limit_time(_LOCAL_SECONDS + for_remote)

    with closing(Bar(print_warning=_say)) as bar:
        went_stale = hook_backend.run_git_hook(
            name, args, stdin, warn=bar.warn, progress=bar.callback(), allow_seconds=allow_seconds
        )
    if went_stale:
        _report_stale(went_stale)


def _report_stale(memories: Sequence[hook_backend.WentStale]) -> None:
    _say(f"{plural(len(memories), 'memory')} went stale:")
    for memory in memories[:_MEMORIES_SHOWN]:
        summary = one_line(memory.summary, _SUMMARY_WIDTH)
        sys.stderr.write(f"  {memory.id[:SHORT_ID]}  {one_line(memory.cause)}  {summary}\n")
    if len(memories) > _MEMORIES_SHOWN:
        sys.stderr.write(f"  and {len(memories) - _MEMORIES_SHOWN} more\n")
    _say("Go through them with: git mem review")


def _limit_time(seconds: int) -> None:
    """Give the hook this long from now, in place of any earlier limit."""

    def expire() -> None:
        raise OutOfTime

    system.interrupt_after(seconds, expire)


def _stdin_is_redirected() -> bool:
    """Return whether stdin can be read without waiting for a person to type."""
    return bool(sys.stdin) and not sys.stdin.isatty()


def _say(message: str) -> None:
    """Print a line with our name on it, since it appears among the output of another program."""
    sys.stderr.write(f"gitmem: {one_line(message)}\n")
