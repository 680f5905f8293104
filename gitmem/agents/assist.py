"""What to tell an agent at each moment of its session, without being asked."""

from __future__ import annotations

import contextlib
import os
import re
import time
from collections.abc import Callable, Sequence

from gitmem.anchors import parse as targets
from gitmem.errors import GitmemError
from gitmem.model.records import PROJECT, Anchor
from gitmem.operations.read import search as reading
from gitmem.operations.workspace import Workspace
from gitmem.recall.pack import Packed, pack
from gitmem.recall.rank import Ranking, Signal
from gitmem.state.resolver import ResolvedMemory
from gitmem.store.inbox import PROPOSALS, SESSIONS
from gitmem.sync import remotes
from gitmem.util.text import plural

_FETCH_EVERY = 600  # Seconds.
_FETCH_WAIT = 3
_MAX_PATHS = 20
_MAX_TASK = 8_000  # Characters; a prompt may hold a whole pasted file.

Skip = Callable[[ResolvedMemory], bool]


def catch_up(workspace: Workspace) -> None:
    """Fetch memory, if that has not been tried for a while and the remote answers quickly."""
    marker = os.path.join(workspace.repo.state_dir, "fetched")
    with contextlib.suppress(OSError):
        if 0 <= time.time() - os.stat(marker).st_mtime < _FETCH_EVERY:
            return
    deadline = time.monotonic() + min(_FETCH_WAIT, workspace.settings.number("timeout"))
    for remote in remotes.sharing(workspace.repo):
        from gitmem.operations.clone import remote as share

        with contextlib.suppress(OSError, GitmemError):
            with open(marker, "w"):
                pass
            share.fetch(workspace, remote, max(0.1, deadline - time.monotonic()))


def notices(workspace: Workspace) -> list[str]:
    """What the agent should pass on to its user."""
    repo, found = workspace.repo, []
    if repo.remotes and not remotes.sharing(repo):
        found.append("This clone has not run `git mem init`, so it neither gets nor shares the team's memory.")
    counts = {"proposal": workspace.inbox.names(PROPOSALS), "earlier session": workspace.inbox.names(SESSIONS)}
    if waiting := [plural(len(names), noun) for noun, names in counts.items() if names]:
        found.append(f"Waiting for the user's `git mem review`: {' and '.join(waiting)}.")
    return found


def at_start(workspace: Workspace, budget: int, skip: Skip) -> Packed:
    """Project-wide and pinned memory, and that of the tracked files which this branch has changed."""
    changed = list(map(Anchor, reading.changed_on_branch(workspace, untracked=False)))
    return pack(reading.ranking(workspace, "", changed, pinned_or_global=True), budget, focused=False, skip=skip)


def for_prompt(workspace: Workspace, prompt: str, budget: int, skip: Skip) -> Packed:
    task = prompt if len(prompt) <= _MAX_TASK else f"{prompt[: _MAX_TASK // 2]} {prompt[-_MAX_TASK // 2 :]}"
    # Words alone: loading a model would hold every prompt up.
    named = in_repository(workspace, re.findall(r"[\w.-]*[\w-][./][\w./-]*\w", task))
    return pack(reading.ranking(workspace, task, named, by_meaning=False), budget, focused=False, skip=skip)


def for_files(workspace: Workspace, files: Sequence[Anchor], budget: int, skip: Skip) -> Packed:
    return pack(reading.ranking(workspace, "", files), budget, focused=False, skip=skip, recheck_share=1)


def for_output(workspace: Workspace, output: str, budget: int, skip: Skip) -> Packed:
    """The fixes, gotchas and attempts that quote an error in a command's output."""
    from gitmem.recall import errors

    view, index = workspace.resolver(), workspace.index
    ranking = Ranking(view, index, "", (), {})
    for card, strength in errors.remembered(view, index, output):
        ranking.add(card, "error", Signal(strength, "quotes this error"))
    return pack(ranking, budget, focused=False, skip=skip, recheck_share=1)


def in_repository(workspace: Workspace, typed: Sequence[str]) -> list[Anchor]:
    """Those of the paths that are files of this work tree, or that memory knows as such."""
    files, found = workspace.checkout.files, {}
    for one in dict.fromkeys(typed):
        with contextlib.suppress(GitmemError):
            path = targets.root_path(workspace.repo, one)
            if path != PROJECT and (
                files.is_file(path) or (files.is_missing(path) and workspace.index.places_at(path))
            ):
                found[path] = Anchor(path)
    return list(found.values())[:_MAX_PATHS]
