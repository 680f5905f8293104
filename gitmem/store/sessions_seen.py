"""In which work tree each agent's session was last seen by its hooks. An MCP server is told of no session at all.

A work tree has one empty file for each session, whose time is that of the last event. It is only a hint, so failing
to write it is no error.
"""

import contextlib
import os
import time
from collections.abc import Iterable

from gitmem.git.worktrees import WorkTree
from gitmem.model.codec import digest

_FOLDER = "gitmem-seen"
_SECONDS_KEPT = 12 * 60 * 60
_SECONDS_TO_GO_QUIET = 5 * 60  # A session that has been silent so much longer than another is not the one calling.


def note(tree: WorkTree, session: str) -> None:
    """Note that a session is at work in a work tree now."""
    folder = os.path.join(tree.git_dir, _FOLDER)
    path = os.path.join(folder, digest(session.encode(errors="replace"), 8))
    with contextlib.suppress(OSError):
        if not os.path.exists(path):
            os.makedirs(folder, exist_ok=True)
            for name, seen in _times(tree).items():
                if seen < time.time() - _SECONDS_KEPT:
                    os.unlink(os.path.join(folder, name))
        with open(path, "wb"):
            os.utime(path, (time.time(), time.time()))  # The disk's own clock is too coarse to order two events.


def active(trees: Iterable[WorkTree], *more: tuple[float, WorkTree]) -> list[WorkTree]:
    """Return those of the work trees in which sessions are at work, the most recent first.

    `more` has further sessions, each as a time and a work tree.
    """
    latest: dict[str, tuple[float, WorkTree]] = {}
    for tree in trees:
        for session, seen in _times(tree).items():
            latest[session] = max(latest.get(session, (0, tree)), (seen, tree))
    newest_first = sorted([*latest.values(), *more], reverse=True)
    since = max(time.time() - _SECONDS_KEPT, newest_first[0][0] - _SECONDS_TO_GO_QUIET) if newest_first else 0
    return list(dict.fromkeys(tree for seen, tree in newest_first if seen >= since))


def _times(tree: WorkTree) -> dict[str, float]:
    try:
        return {file.name: file.stat().st_mtime for file in os.scandir(os.path.join(tree.git_dir, _FOLDER))}
    except OSError:
        return {}
