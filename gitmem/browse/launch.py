"""Opening a file in a graphical browser. `webbrowser` would fall back on a text browser, and wait for it."""

from __future__ import annotations

import contextlib
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

_TEXT_BROWSERS = ("browsh", "elinks", "links", "links2", "lynx", "w3m", "www-browser")
_PATIENCE = 1.0  # Seconds. A program that has not failed by then is taken to be the browser itself.


def launch(path: str) -> bool:
    """Returns whether a browser was started."""
    return any(map(_start, _commands(Path(path).as_uri())))


def _commands(url: str) -> Iterator[list[str]]:
    mac = sys.platform == "darwin"
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY") or (mac and "SSH_TTY" not in os.environ)):
        return
    for choice in os.environ.get("BROWSER", "").split(os.pathsep):
        with contextlib.suppress(ValueError):
            words = shlex.split(choice)
            if words and os.path.basename(words[0]) not in _TEXT_BROWSERS:
                yield [word.replace("%s", url) for word in words] if "%s" in choice else [*words, url]
    yield ["open" if mac else "xdg-open", url]


def _start(command: list[str]) -> bool:
    # With no terminal and none of our pipes, it can neither take over the screen nor keep a caller waiting.
    nowhere = subprocess.DEVNULL
    environment = {name: value for name, value in os.environ.items() if name != "BROWSER"}  # xdg-open reads it too.
    try:
        process = subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=environment, start_new_session=True
        )
        return process.wait(_PATIENCE) == 0
    except subprocess.TimeoutExpired:
        return True
    except OSError:
        return False
