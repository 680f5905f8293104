"""What last went wrong with each remote, kept for `doctor` and `check` until the same step succeeds."""

import contextlib
import os
from typing import Literal

from gitmem.git.repo import Repo
from gitmem.model.codec import digest
from gitmem.store.inbox import FAILURES, Inbox

Step = Literal["fetch", "push"]

_NAME_BYTES = 8


class Failures:
    """The failures of one remote's memory ref. A clone that cannot be written keeps none."""

    def __init__(self, repo: Repo, remote: str, ref: str) -> None:
        self._inbox = Inbox(repo.state_dir)
        self._key = digest(os.fsencode(f"{remote} {ref}"), _NAME_BYTES)

    def note(self, step: Step, reason: str) -> None:
        with contextlib.suppress(OSError):
            self._inbox.put(FAILURES, f"{step}-{self._key}", reason)

    def clear(self, step: Step) -> None:
        with contextlib.suppress(OSError):
            self._inbox.remove(FAILURES, f"{step}-{self._key}")

    def reason(self, step: Step) -> str | None:
        """Return why a step failed, or None if it has worked since."""
        reason = self._inbox.items(FAILURES).get(f"{step}-{self._key}")
        return None if reason is None else str(reason)
