"""What waits in this clone for its owner: proposals, verdicts on them, sessions to learn from, marks and notices.

Each is one small JSON file under .git, where no push can reach it, and which is written whole or not at all.
"""

from __future__ import annotations

import contextlib
import json
import os
from typing import Any, Literal

from gitmem.util.textfiles import write_atomically

# Each tray is a folder.
Tray = Literal[
    "proposals", "lines", "read", "decided", "sessions", "imported", "restored", "altered", "failures", "asked"
]
PROPOSALS: Tray = "proposals"
LINES: Tray = "lines"
READ: Tray = "read"
DECIDED: Tray = "decided"
SESSIONS: Tray = "sessions"
IMPORTED: Tray = "imported"
RESTORED: Tray = "restored"
ALTERED: Tray = "altered"
FAILURES: Tray = "failures"
ASKED: Tray = "asked"


class Inbox:
    """Named items in trays. A name has no dot, which tells items from the drafts that a killed writer left."""

    def __init__(self, state_dir: str) -> None:
        self._root = os.path.join(state_dir, "inbox")

    def names(self, tray: Tray) -> list[str]:
        """Return the names of a tray's items, sorted."""
        try:
            return sorted(name for name in os.listdir(os.path.join(self._root, tray)) if "." not in name)
        except OSError:
            return []

    def items(self, tray: Tray) -> dict[str, Any]:
        """Return a tray's items by name, without those that cannot be read."""
        found = {}
        for name in self.names(tray):
            path = os.path.join(self._root, tray, name)
            with contextlib.suppress(OSError, ValueError), open(path, encoding="utf-8") as file:
                found[name] = json.load(file)
        return found

    def put(self, tray: Tray, name: str, item: object = None) -> None:
        """Add or replace an item."""
        os.makedirs(self._root, mode=0o700, exist_ok=True)  # On its own, since the mode goes to the last folder only.
        os.makedirs(os.path.join(self._root, tray), exist_ok=True)
        write_atomically(os.path.join(self._root, tray, name), json.dumps(item).encode())

    def remove(self, tray: Tray, name: str) -> None:
        """Remove an item, if it is there."""
        with contextlib.suppress(FileNotFoundError):
            os.unlink(os.path.join(self._root, tray, name))
