"""What a session's hooks note during a turn, for the request at its end. `upkeep.py` makes that request."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Iterable, Iterator
from typing import Any

from gitmem.agents.events import HookEvent
from gitmem.agents.session_state import locked_file
from gitmem.git.workfiles import now_for_files
from gitmem.model.codec import digest

_COMMAND_BYTES = 6
_MOST_FAILURES = 20


class TurnNotes:
    """The notes of one session in one repository. Times are in nanoseconds."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.began: int = stored.get("began", 0)  # When the present turn did.
        self.head: str | None = stored.get("head")  # Where HEAD was then.
        self.edits: dict[str, list[Any]] = stored.get("edits", {})  # The fields of `Edits`, by the work tree's root.
        self.failures: dict[str, bool] = stored.get("failures", {})  # Failed commands, and whether an edit followed.
        self.sign: str | None = stored.get("sign")  # Why there seems to be a lesson that was not asked for yet.
        self.sign_since: int = stored.get("sign_since", 0)  # The start of the turn that showed it.
        self.lesson_requests: list[int] = stored.get("lesson_requests", [])  # The time of each.
        self.asked: list[str] = stored.get("asked", [])  # Memories.
        self.found_stale: list[str] = stored.get("found_stale", [])  # Versions that were stale before any edit.
        self.just_asked: bool = stored.get("just_asked", False)  # The next end of a turn is that of our own request.

    def begin_turn(self, head: str | None) -> None:
        self.began, self.head = now_for_files(), head

    def note_edits(self, root: str, paths: Iterable[str], *, anywhere: bool) -> None:
        since, head, earlier, was_anywhere = self.edits.get(root, (self.began, self.head, [], False))
        self.edits[root] = [since, head, sorted({*earlier, *paths}), was_anywhere or anywhere]

    def has_edited(self, root: str, paths: Iterable[str]) -> bool:
        """Return whether the session may have changed any of these files since the last request."""
        *_, named, anywhere = self.edits.get(root, ([], False))
        return anywhere or any(path in named for path in paths)

    def note_result(self, event: HookEvent) -> None:
        """Follow a tool call, to notice a command that fails, and passes after an edit."""
        if event.writes and not event.failed:
            self.failures = dict.fromkeys(self.failures, True)
        elif event.command and event.may_edit:  # A search that finds nothing has not failed.
            command = digest(" ".join(event.command.split()).encode(errors="replace"), _COMMAND_BYTES)
            if event.failed:
                self.failures = dict([*self.failures.items(), (command, False)][-_MOST_FAILURES:])
            elif self.failures.pop(command, False):
                self.note_sign("repair")

    def note_sign(self, sign: str | None) -> None:
        if sign and not self.sign:
            self.sign, self.sign_since = sign, self.began or time.time_ns()


@contextlib.contextmanager
def turn_notes(state_dir: str, session: str) -> Iterator[TurnNotes]:
    """Yield a session's notes, and save them afterwards. Damaged ones are as good as none."""
    with locked_file(state_dir, session and f"{session}\0turn") as file:
        stored = {}
        with contextlib.suppress(ValueError):
            stored = json.load(file)
        notes = TurnNotes(stored if isinstance(stored, dict) else {})
        yield notes
        file.seek(0)
        json.dump(vars(notes), file)
        file.truncate()
