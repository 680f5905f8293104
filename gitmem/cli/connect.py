"""Opening the repository for a command, with its warnings and progress sent to the terminal."""

import click

from gitmem.backend import Backend
from gitmem.cli.terminal import output
from gitmem.cli.terminal.progress import Bar


def open_repository() -> Backend:
    """Return the repository around the current folder."""
    bar = Bar(print_warning=output.warn)
    # An error or an interrupt must not leave the bar on the screen and the cursor hidden.
    click.get_current_context().call_on_close(bar.close)
    return Backend(warn=bar.warn, progress=bar.callback())
