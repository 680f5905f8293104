"""The `git-mem` program."""

import gc
import signal
import sys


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
            return

    from gitmem.cli.app import run

    run()


if __name__ == "__main__":
    main()
