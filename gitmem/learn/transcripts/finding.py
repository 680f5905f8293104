"""Finding the newest session that any client held in a worktree."""

import os
import re
from typing import NamedTuple

from gitmem.clients.transcripts import FoundSession, head_of
from gitmem.learn.transcripts import formats


class _DatedSession(NamedTuple):
    updated: float
    session: FoundSession
    subagent_pattern: str | None


def latest(root: str) -> str | None:
    """Return the source, as `reading.read` takes it, of the newest session that was held in this worktree."""
    root = os.path.realpath(root)
    newest_first = sorted(_all_sessions(root), key=lambda dated: (dated.updated, dated.session.source), reverse=True)
    for _, session, subagent_pattern in newest_first:
        if _is_in_worktree(session.folder(), root) and not _is_subagents(session, subagent_pattern):
            return session.source
    return None


def _all_sessions(root: str) -> list[_DatedSession]:
    dated = []
    for transcripts in formats.BY_CLIENT.values():
        for session in transcripts.find(root):
            updated = _time_of(session)
            if updated is not None:
                dated.append(_DatedSession(updated, session, transcripts.subagent_pattern))
    return dated


def _time_of(session: FoundSession) -> float | None:
    """Return when a session was last written to, or None if its file is missing or empty."""
    if session.updated is not None:
        return session.updated
    try:
        if os.path.isfile(session.source) and os.path.getsize(session.source):
            return os.path.getmtime(session.source)
    except OSError:
        pass
    return None


def _is_subagents(session: FoundSession, pattern: str | None) -> bool:
    if pattern is None:
        return False
    first_line, _, _ = head_of(session.source).partition("\n")
    return re.search(pattern, first_line) is not None


def _is_in_worktree(folder: str, root: str) -> bool:
    """Return whether a folder belongs to this worktree.

    Another worktree may lie inside this one, and a folder that is gone may have been one.
    """
    if not os.path.isabs(folder) or not os.path.isdir(folder):
        return False
    folder = os.path.realpath(folder)
    while folder != root:
        parent = os.path.dirname(folder)
        if parent == folder or os.path.lexists(os.path.join(folder, ".git")):
            return False
        folder = parent
    return True
