"""The `git-mem` program."""

import gc
import sys


def main() -> None:
    # Most runs are over in a moment. Looking for cycles among all that they import, on the way and again at
    # the end, would only slow them.
    gc.set_threshold(200_000)
    try:
        sys.exit(_run(sys.argv[1:]))
    except KeyboardInterrupt:  # While still importing.
        sys.exit(130)
    finally:
        gc.freeze()


def _run(args: list[str]) -> int:
    """Run the command that was typed, and return its exit code."""
    from gitmem.cli import hook
    from gitmem.util import parallel, system

    system.keep_exit_statuses()
    system.use_plain_streams()
    parallel.allow_workers()

    # Hooks run inside other people's commands, so they are dispatched before click is even imported.
    if len(args) >= 2 and args[0] == "hook" and args[1] in hook.NAMES:
        hook.run(args[1], args[2:])
        return 0

    from gitmem.cli import app

    return app.run()


if __name__ == "__main__":
    main()
