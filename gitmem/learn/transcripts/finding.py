"""Finding sessions: those that any client held in a worktree, and the transcripts in a folder."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmem.clients.transcripts import COMPRESSED, FoundSession, head_of
from gitmem.learn.transcripts import formats

_ENDINGS = (".jsonl", ".json", ".md", ".txt")


class Session(NamedTuple):
    """A transcript, and the worktree from whose root its paths start."""

    source: str  # As `reading.read` takes it.
    root: str


class _DatedSession(NamedTuple):
    updated: float
    session: FoundSession


def latest(root: str) -> str | None:
    """Return the source, as `reading.read` takes it, of the newest session that was held in this worktree."""
    root = os.path.realpath(root)
    for _, session in reversed(_dated_sessions(root)):
        folder = session.folder()
        # A folder that is gone may have been another worktree.
        if os.path.isdir(folder) and _is_in_worktree(folder, root) and not is_subagents(session.source):
            return session.source
    return None


def held_in(roots: Sequence[str]) -> list[Session]:
    """Return all the sessions that were held in some worktrees, or in folders that they once had, oldest first."""
    found: dict[str, tuple[float, Session]] = {}
    for root in map(os.path.realpath, roots):
        for updated, session in _dated_sessions(root):
            folder = session.folder()
            if _is_in_worktree(folder, root) and not is_subagents(session.source):
                # A folder that is gone was most likely a worktree, from which the session's paths start.
                found[session.source] = (updated, Session(session.source, root if os.path.isdir(folder) else folder))
    return [session for _, session in sorted(found.values())]


def in_folder(folder: str) -> Iterator[str]:
    """Yield the files at any depth in a folder that may be the transcripts of a user's sessions."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != ".git")
        for name in sorted(names):
            path = os.path.join(parent, name)
            if name.lower().removesuffix(COMPRESSED).endswith(_ENDINGS) and os.path.isfile(path):
                yield path


def is_subagents(source: str) -> bool:
    """Return whether a transcript is a subagent's, in which another agent speaks as the user."""
    if not os.path.isfile(source):  # Looking into a pipe would use up its start.
        return False
    first_line, _, _ = head_of(source).partition("\n")
    patterns = (transcripts.subagent_pattern for transcripts in formats.BY_CLIENT.values())
    return any(pattern and re.search(pattern, first_line) for pattern in patterns)


def _dated_sessions(root: str) -> list[_DatedSession]:
    """Return the sessions that may have been held in a worktree, oldest first."""
    dated = []
    for transcripts in formats.BY_CLIENT.values():
        for session in transcripts.find(root):
            updated = _time_of(session)
            if updated is not None:
                dated.append(_DatedSession(updated, session))
    return sorted(dated, key=lambda one: (one.updated, one.session.source))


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


def _is_in_worktree(folder: str, root: str) -> bool:
    """Return whether a folder belongs to this worktree, and not to another one that lies inside it."""
    if not os.path.isabs(folder):
        return False
    folder = os.path.realpath(folder)
    while folder != root:
        parent = os.path.dirname(folder)
        if parent == folder or os.path.lexists(os.path.join(folder, ".git")):
            return False
        folder = parent
    return True
