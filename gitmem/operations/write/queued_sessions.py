"""The sessions that have ended and wait to be learned from.

Clients allow a hook about a second at the end of a session, so it only notes where the transcript is.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gitmem.cache.result_cache import key_of
from gitmem.git.repo import Repo
from gitmem.store.inbox import SESSIONS, Inbox

if TYPE_CHECKING:
    from gitmem.operations.workspace import Workspace


def add(repo: Repo, transcript: str) -> None:
    """Queue a transcript. This takes no workspace, since opening one may have to build the whole index."""
    Inbox(repo.state_dir).put(SESSIONS, key_of(transcript), {"transcript": transcript, "root": repo.root})


def transcripts(workspace: Workspace) -> list[str]:
    """Return the paths of the transcripts that wait for this worktree."""
    items = workspace.inbox.items(SESSIONS).values()
    return [item["transcript"] for item in items if isinstance(item, dict) and workspace.owns(item["root"])]


def remove(workspace: Workspace, transcript: str) -> None:
    workspace.inbox.remove(SESSIONS, key_of(transcript))
