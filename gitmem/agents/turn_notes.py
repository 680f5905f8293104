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
from gitmem.operations.review.edits import Edits

_COMMAND_BYTES = 6
_MOST_FAILURES = 20


class TurnNotes:
    """The notes of one session in one repository. Times are in nanoseconds."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.began: int = stored.get("began", 0)  # When the present turn did.
        self.head: str | None = stored.get("head")  # Where HEAD was then.
        self.last_event: int = stored.get("last_event", 0)  # What changes from then to a prompt is the user's doing.
        self.edits = {root: Edits(*fields) for root, fields in stored.get("edits", {}).items()}  # By work tree.
        self.failures: dict[str, bool] = stored.get("failures", {})  # Failed commands, and whether a change followed.
        self.sign: str | None = stored.get("sign")  # Why there seems to be a lesson that was not asked for yet.
        self.sign_since: int = stored.get("sign_since", 0)  # The start of the turn that showed it.
        self.lesson_requests: list[int] = stored.get("lesson_requests", [])  # The time of each.
        self.asked: list[str] = stored.get("asked", [])  # Memories.
        self.found_stale: list[str] = stored.get("found_stale", [])  # Versions that were stale before any edit.
        self.just_asked: bool = stored.get("just_asked", False)  # The next end of a turn is that of our own request.

    def begin_turn(self, head: str | None) -> None:
        self.began, self.head = now_for_files(), head

    def note_edits(self, root: str, paths: Iterable[str], *, anywhere: bool) -> None:
        earlier = self.edits.get(root, Edits(self.began, self.head))
        self.edits[root] = earlier._replace(
            paths=sorted({*earlier.paths, *paths}), anywhere=earlier.anywhere or anywhere
        )

    def keep_only_named_edits(self) -> None:
        """Forget that commands were run, and so might have changed any file."""
        self.edits = {root: edits._replace(anywhere=False) for root, edits in self.edits.items() if edits.paths}

    def has_named(self, root: str, paths: Iterable[str]) -> bool:
        """Return whether an editing tool has named any of these files since the last request."""
        return root in self.edits and any(path in self.edits[root].paths for path in paths)

    def has_edited(self, root: str, paths: Iterable[str]) -> bool:
        """Return whether the session may have changed any of these files since the last request."""
        return root in self.edits and (self.edits[root].anywhere or self.has_named(root, paths))

    def note_result(self, event: HookEvent) -> None:
        """Follow a tool call, to notice a command that fails, and passes after an edit or another command."""
        if not (event.writes or (event.command and event.may_edit)):  # A search that finds nothing has not failed.
            return
        command = digest(" ".join(event.command.split()).encode(errors="replace"), _COMMAND_BYTES)
        if not event.failed:
            if self.failures.pop(command, False):
                self.note_sign("repair")
            self.failures = dict.fromkeys(self.failures, True)
        elif not event.writes:
            from gitmem.learn.extract.commands import is_slip

            if not is_slip(event.command, event.output):
                self.failures = dict([*self.failures.items(), (command, False)][-_MOST_FAILURES:])

    def note_sign(self, sign: str | None) -> None:
        if sign and not self.sign:
            self.sign, self.sign_since = sign, self.began or time.time_ns()


@contextlib.contextmanager
def turn_notes(state_dir: str, session: str) -> Iterator[TurnNotes]:
    """Yield a session's notes, and save them afterwards. Damaged ones are as good as none."""
    with locked_file(state_dir, session and f"{session}\0turn") as file:
        try:
            notes = TurnNotes(json.load(file))
        except (ValueError, TypeError, AttributeError):
            notes = TurnNotes({})
        yield notes
        notes.last_event = time.time_ns()
        file.seek(0)
        json.dump(vars(notes), file)
        file.truncate()
