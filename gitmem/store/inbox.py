"""What waits in this clone for its owner: proposals, verdicts on earlier ones, and sessions to learn from.

Each is one small file under .git, where no push can reach it, and which is written whole or not at all.
"""

from __future__ import annotations

import contextlib
import json
import os
from typing import Any

PROPOSALS = "proposals"
DECIDED = "decided"
SESSIONS = "sessions"


class Inbox:
    def __init__(self, state_dir: str) -> None:
        self._root = os.path.join(state_dir, "inbox")

    def names(self, tray: str) -> list[str]:
        try:
            return sorted(name for name in os.listdir(os.path.join(self._root, tray)) if "." not in name)
        except OSError:
            return []

    def items(self, tray: str) -> dict[str, Any]:
        found = {}
        for name in self.names(tray):
            with contextlib.suppress(OSError, ValueError), open(os.path.join(self._root, tray, name)) as file:
                found[name] = json.load(file)
        return found

    def put(self, tray: str, name: str, item: object = None) -> None:
        os.makedirs(self._root, mode=0o700, exist_ok=True)
        os.makedirs(os.path.join(self._root, tray), exist_ok=True)
        path = os.path.join(self._root, tray, name)
        with open(draft := f"{path}.{os.urandom(4).hex()}", "w") as file:
            json.dump(item, file)
        os.replace(draft, path)

    def remove(self, tray: str, name: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(os.path.join(self._root, tray, name))
