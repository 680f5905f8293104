"""A progress bar on stderr, for work that turns out to be long."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

from gitmem.util.text import one_line

if TYPE_CHECKING:
    from rich.progress import Progress


def on_terminal() -> bool:
    return bool(sys.stderr and sys.stderr.isatty())


def announce(wait: str) -> None:
    """Name a wait for the network. A bar would be drawn over any question that git or ssh asks meanwhile."""
    if on_terminal():
        sys.stderr.write(f"{one_line(wait)}...\n")


class Bar:
    """A `Progress` callback for a terminal. The bar is erased when its work is done, and by `close`."""

    delay = 0.5  # Seconds of work before it shows. Quick commands never import rich.

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._shown: Progress | None = None

    def __call__(self, what: str, done: int, total: int) -> None:
        if done >= total:
            self.close()
        elif self._shown:
            self._shown.update(self._shown.task_ids[0], description=one_line(what), completed=done, total=total)
        elif time.monotonic() - self._start >= self.delay:
            self._open(one_line(what), done, total)

    def _open(self, what: str, done: int, total: int) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
        self._shown = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._shown.add_task(what, completed=done, total=total)
        self._shown.start()

    def close(self) -> None:
        if self._shown:
            self._shown.stop()
            self._shown = None
