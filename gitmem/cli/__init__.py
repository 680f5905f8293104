"""The command line.

- `app.py` finds the command that was typed, and turns errors into messages and exit codes.
- `commands/` has a file for each section of the help. A command checks its arguments, calls the backend and prints.
- `render/` turns results into lines of text, and `terminal/` reads and writes the terminal.
- `dialogs/` has the walks that ask for one key at a time.
- `hook.py` runs the hooks of git and of agents, without loading any of the commands.
"""
