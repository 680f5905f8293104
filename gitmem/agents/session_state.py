"""What an agent has been told in one session, so that it is told each thing once."""

from __future__ import annotations

import contextlib
import fcntl
import os
import stat
import time
from collections.abc import Iterator

from gitmem.model.codec import digest

_KEPT_SECONDS = 14 * 86_400


@contextlib.contextmanager
def sent_memories(state_dir: str, session: str) -> Iterator[set[str]]:
    """The set is saved afterwards. It is locked meanwhile, since clients run hooks in parallel."""
    descriptor = _open(state_dir, session) if session else None
    if descriptor is None:
        yield set()
        return
    with open(descriptor, "r+", errors="replace") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        said = set(file.read().split())
        yield said
        file.seek(0)
        file.write("\n".join(sorted(said)))
        file.truncate()


def _open(state_dir: str, session: str) -> int | None:
    name = digest(f"{state_dir}\0{session}".encode(errors="replace"), 12)
    # A sandbox may have made .git read-only.
    spare = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"gitmem-told-{os.getuid()}")
    for folder in (os.path.join(state_dir, "told"), spare):
        with contextlib.suppress(OSError):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            found = os.lstat(folder)
            if found.st_uid == os.getuid() and stat.S_ISDIR(found.st_mode):
                if not os.path.exists(path := os.path.join(folder, name)):
                    _drop_old(folder)
                return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    return None


def _drop_old(folder: str) -> None:
    """Once a day, since a busy clone has hundreds."""
    mark = os.path.join(folder, time.strftime("swept-%Y-%m-%d"))
    if os.path.exists(mark):
        return
    os.close(os.open(mark, os.O_CREAT, 0o600))
    for entry in os.scandir(folder):
        with contextlib.suppress(OSError):
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                os.unlink(entry.path)
