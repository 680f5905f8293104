"""Answering one event of a coding agent's session."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from functools import partial

from gitmem.agents import background_index as catchup
from gitmem.agents import events
from gitmem.errors import GitError
from gitmem.git.repo import Repo
from gitmem.util.progress import INDEXING

# Set while an agent runs as our extractor, which is no session of the user's.
GUARD = "GITMEM_EXTRACTING"

_LOCK_WAIT = 1


def respond(client: str, args: Sequence[str], given: bytes) -> str:
    """What to print for a hook's arguments and stdin; nothing, most of the time."""
    payload = json.loads(given.decode(errors="replace").removeprefix("\ufeff")) if given.strip() else {}
    event = events.parse(payload if isinstance(payload, dict) else {}, args[0] if args else None)
    idle = event.moment and event.moment.endswith("tool") and not event.paths and not event.output.strip()
    if event.moment is None or idle or os.environ.get(GUARD):
        return ""
    from gitmem.agents.turn import build_hook_reply
    from gitmem.operations.workspace import run_in_workspace

    try:
        repo = Repo(event.cwd if event.cwd and os.path.isdir(event.cwd) else None)
    except GitError:
        return ""  # Hooks in a user's own settings also fire outside repositories.
    if event.moment != "end" and catchup.running(repo):
        return ""
    unfinished: dict[str, bool] = {}

    def watch(what: str, done: int, total: int) -> None:
        unfinished[what] = done < total

    try:
        text = run_in_workspace(repo, lambda _: None, _LOCK_WAIT, partial(build_hook_reply, client, event), watch)
    finally:
        if unfinished.get(INDEXING):
            catchup.start(repo)
    return events.answer(client, event, text) if text else ""
