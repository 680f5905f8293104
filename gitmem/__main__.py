"""The `git-mem` program. It imports the rest of gitmem only once that has been made quick."""

from __future__ import annotations

import contextlib
import gc
import os
import signal
import sys

from gitmem import importer
from gitmem.errors import GitError
from gitmem.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from gitmem.git.process import Git


def main() -> None:
    # Most runs are over in a moment, and looking for cycles among all that they import would only slow them.
    gc.set_threshold(200_000)
    importer.install()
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

    code = run(ahead)
    if ahead and not code:
        _leave()
    sys.exit(code)


def _leave() -> None:
    """All that was opened has been closed, and taking the interpreter apart would only keep git or an agent waiting."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with contextlib.suppress(OSError):
            stream.flush()
    os._exit(0)


def _start_git(args: list[str]) -> Git | None:
    """For the commands that agents wait for, git works while click is imported."""
    from gitmem.git.repo import OPENING, UNTRACKED, approach

    with contextlib.suppress(GitError, OSError):  # The command will report it.
        if args[:1] in (["context"], ["search"]):
            return approach(None, *OPENING)
        if args[:1] == ["add"] and any("::" in arg for arg in args):
            return approach(None, UNTRACKED)  # Not the refs, which may move while it waits for its text.
    return None


if __name__ == "__main__":
    main()
