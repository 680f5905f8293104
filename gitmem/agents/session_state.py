"""What an agent has been sent in one session, so that it is sent each thing once."""

import contextlib
import io
import os
import time
from collections.abc import Iterator
from typing import TextIO

from gitmem.model.codec import digest
from gitmem.util import locks, system

_FOLDER = "told"  # Other releases may be running in the same clone, and keep their sessions under this name.
_NAME_BYTES = 12
_KEPT_SECONDS = 14 * 24 * 60 * 60
_UNTIL_FREE = float("inf")  # The hook as a whole has a time limit.


@contextlib.contextmanager
def sent_memories(state_dir: str, session: str) -> Iterator[set[str]]:
    """Yield the keys of what a session was sent, and save the set afterwards."""
    with locked_file(state_dir, session) as file:
        sent = set(file.read().split())
        yield sent
        file.seek(0)
        file.write("\n".join(sorted(sent)))
        file.truncate()


@contextlib.contextmanager
def locked_file(state_dir: str, session: str) -> Iterator[TextIO]:
    """Yield a session's file, locked, since clients run hooks in parallel. Without a session's id, it keeps nothing."""
    descriptor = _open_state(state_dir, session)
    if descriptor is None:
        yield io.StringIO()
        return
    with open(descriptor, "r+", encoding="utf-8", errors="replace") as file:
        locks.acquire(descriptor, wait=_UNTIL_FREE)
        yield file


def _open_state(state_dir: str, session: str) -> int | None:
    """Return the descriptor of a session's file, or None if it can have none."""
    if not session:
        return None
    name = digest(f"{state_dir}\0{session}".encode(errors="replace"), _NAME_BYTES)
    spare_folder = system.user_temporary_path(f"gitmem-{_FOLDER}")  # A sandbox may have made .git read-only.
    for folder in (os.path.join(state_dir, _FOLDER), spare_folder):
        with contextlib.suppress(OSError):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            if not system.is_own_folder(folder):
                continue
            path = os.path.join(folder, name)
            if not os.path.exists(path):
                _drop_old_sessions(folder)
            return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    return None


def _drop_old_sessions(folder: str) -> None:
    """Delete the files of old sessions. This looks only once a day, since a busy clone has hundreds."""
    marker = os.path.join(folder, time.strftime("swept-%Y-%m-%d"))
    if os.path.exists(marker):
        return
    os.close(os.open(marker, os.O_CREAT, 0o600))
    for file in os.scandir(folder):
        with contextlib.suppress(OSError):
            if time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                os.unlink(file.path)
