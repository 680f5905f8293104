"""Opening a file in a graphical browser. `webbrowser` would fall back on a text browser, and wait for it."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from gitmem.util import process, system

_TEXT_BROWSERS = ("browsh", "elinks", "links", "links2", "lynx", "w3m", "www-browser")
_PATIENCE = 1.0  # Seconds. A program that has not failed by then is taken to be the browser itself.


def launch(path: str) -> bool:
    """Open a file in the first browser that starts, and return whether one did."""
    if not system.has_display():
        return False
    # xdg-open reads BROWSER too, and would start a text browser that is named there.
    environment = {name: value for name, value in os.environ.items() if name != "BROWSER"}
    commands = _commands(Path(path).as_uri())
    return any(process.start_in_background(command, env=environment, patience=_PATIENCE) for command in commands)


def _commands(url: str) -> Iterator[list[str]]:
    """Yield the commands to try: each graphical browser in $BROWSER, and then the system's own."""
    for choice in os.environ.get("BROWSER", "").split(os.pathsep):
        try:
            words = shlex.split(choice)
        except ValueError:
            continue
        if not words or os.path.basename(words[0]) in _TEXT_BROWSERS:
            continue
        if "%s" in choice:
            yield [word.replace("%s", url) for word in words]
        else:
            yield [*words, url]
    yield system.open_command(url)
