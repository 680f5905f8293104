"""The `git-mem` program."""

import contextlib
import gc
import os
import signal
import sys

from gitmem.errors import GitError
from gitmem.git.process import Git
from gitmem.git.repo import OPENING, UNTRACKED, approach


def main() -> None:
    # Most runs are over in a moment, and looking for cycles among all that they import would only slow them.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If our caller ignores it, the exit status of git would be lost.
    try:
        _dispatch()
    except KeyboardInterrupt:  # While still importing.
        sys.exit(130)
    finally:
        gc.freeze()


def _dispatch() -> None:
    # Hooks run inside other people's commands, so they are dispatched before click is even imported.
    if sys.argv[1:2] == ["hook"]:
        from gitmem.cli import hook

        if sys.argv[2:3] and sys.argv[2] in hook.NAMES:
            hook.run(sys.argv[2], sys.argv[3:])
            _leave()

    ahead = _start_git(sys.argv[1:])
    from gitmem.cli.app import run

    run(ahead)


def _leave() -> None:
    """A hook has closed all that it opened, and taking the interpreter apart would only keep its caller waiting."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with contextlib.suppress(OSError):
            stream.flush()
    os._exit(0)


def _start_git(args: list[str]) -> Git | None:
    """For the commands that agents wait for, git works while click is imported."""
    with contextlib.suppress(GitError, OSError):  # The command will report it.
        if args[:1] in (["context"], ["search"]):
            return approach(None, *OPENING)
        if args[:1] == ["add"] and any("::" in arg for arg in args):
            return approach(None, UNTRACKED)  # Not the refs, which may move while it waits for its text.
    return None


if __name__ == "__main__":
    main()
