"""A progress bar on stderr, for work that turns out to be long."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from gitmem.util.text import one_line

if TYPE_CHECKING:
    import rich.progress

    from gitmem.util.progress import Progress


def _on_terminal() -> bool:
    return bool(sys.stderr) and sys.stderr.isatty()


def announce(wait: str) -> None:
    """Name a wait for the network. A bar would be drawn over any question that git or ssh asks meanwhile."""
    if _on_terminal():
        sys.stderr.write(f"{one_line(wait)}...\n")


class Bar:
    """A progress bar that makes way for warnings. It is erased when its work is done, and by `close`."""

    delay = 0.5  # Seconds of work before it shows. Quick commands never import rich.

    def __init__(self, *, print_warning: Callable[[str], None]) -> None:
        self._print_warning = print_warning
        self._start = time.monotonic()
        self._display: rich.progress.Progress | None = None

    def callback(self) -> Progress | None:
        """Return the `progress` argument for the library: None unless stderr is a terminal."""
        if _on_terminal():
            return self._update
        return None

    def warn(self, message: str) -> None:
        """Erase the bar and print a warning, which the bar would otherwise be drawn over."""
        self.close()
        self._print_warning(message)

    def close(self) -> None:
        """Erase the bar and show the cursor again. Further progress opens a new one."""
        if self._display:
            self._display.stop()
            self._display = None

    def _update(self, what: str, done: int, total: int) -> None:
        if done >= total:
            self.close()
        elif self._display:
            [task] = self._display.task_ids
            self._display.update(task, description=one_line(what), completed=done, total=total)
        elif time.monotonic() - self._start >= self.delay:
            self._open(one_line(what), done, total)

    def _open(self, what: str, done: int, total: int) -> None:
        import rich.console
        import rich.progress

        self._display = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.MofNCompleteColumn(),
            console=rich.console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._display.add_task(what, completed=done, total=total)
        self._display.start()
