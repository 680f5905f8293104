"""When memories were last opened in this clone. It is no record: reading never changes what is shared."""

from __future__ import annotations

import contextlib
import os
import re

from gitmem.model.records import MemoryId
from gitmem.model.text import timestamp

_LINE = r"([0-9a-f]{64}) ([0-9]{4}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-5][0-9]Z)\n"
_MAX_BYTES = 256 * 1024


class Usage:
    def __init__(self, state_dir: str) -> None:
        self._path = os.path.join(state_dir, "opened")

    def opened(self) -> dict[MemoryId, str]:
        try:
            with open(self._path, errors="replace") as file:
                return dict(re.findall(_LINE, file.read()))
        except OSError:
            return {}

    def open(self, memory: MemoryId) -> None:
        """Best effort: reading works in a repository that cannot be written."""
        with contextlib.suppress(OSError):
            with open(self._path, "a") as file:
                file.write(f"{memory} {timestamp()}\n")
                full = file.tell() > _MAX_BYTES
            if full:
                latest = sorted(self.opened().items(), key=lambda item: item[1])[-1_500:]
                with open(self._path, "w") as file:
                    file.writelines(f"{key} {time}\n" for key, time in latest)
