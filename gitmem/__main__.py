"""The `git-mem` program."""

import sys


def main() -> None:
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
