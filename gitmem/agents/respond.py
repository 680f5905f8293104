"""Answering one event of a coding agent's session.

Many events need no answer, so the code that reads memory is imported only once one does.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from gitmem import clients
from gitmem.agents import background, events
from gitmem.agents.events import HookEvent
from gitmem.agents.visits import Visit, visits
from gitmem.clients.spec import CONTEXT_TAG, EXTRACTING, ONLY_GUARDS, ClientSpec
from gitmem.errors import GitError, GitmemError, OutOfTime
from gitmem.git.repo import Repo
from gitmem.store import sessions_seen
from gitmem.util import textfiles
from gitmem.util.progress import INDEXING

if TYPE_CHECKING:
    from gitmem.operations.workspace import Workspace

T = TypeVar("T")

_LOCK_WAIT = 1  # Seconds.
_SECONDS_FOR_HISTORY = 1  # For finding out which branches were merged. Then the hook answers with what it has.
_MAX_BYTES = 9_000  # Clients cut or divert what exceeds about 10,000.


def respond(client: str, args: Sequence[str], payload: bytes) -> str:
    """Return what to print for a hook's arguments and stdin. Most of the time, that is nothing."""
    spec, event = _parse_event(client, args, payload)
    if not _needs_attention(event) or (ONLY_GUARDS in args and not event.command):
        return ""
    places = visits(event)  # Hooks in a user's own settings also fire outside repositories, where there are none.
    if event.moment in ("turn-end", "end"):
        return _at_an_end(spec, event, places)
    text = ""
    for answered, visit in enumerate(places):
        repo = _open_repository(visit)
        if repo is None or background.is_running(repo, "indexing"):
            continue
        if visit.tree and visit.is_where_it_works:
            sessions_seen.note(visit.tree, event.session)
        room = 0 if ONLY_GUARDS in args else (_MAX_BYTES - len(text.encode())) // (len(places) - answered)
        answer, stops = _run_or_finish_later(repo, partial(_answer, spec, visit, room, text))
        if stops and spec.hooks.deny:
            return json.dumps(spec.hooks.deny(event.name, _tagged(answer)))
        text += answer
    if not text:
        return ""
    return json.dumps(spec.hooks.reply(event.name, _tagged(text)))


def _answer(spec: ClientSpec, visit: Visit, room: int, said: str, workspace: Workspace) -> tuple[str, bool]:
    """Return the text for one work tree, and whether to stop the command. Memory gets `room` bytes, with the guards."""
    from gitmem.agents.session_state import sent_memories

    event = visit.event
    with sent_memories(workspace.repo.state_dir, event.session) as sent:
        text, stops = "", False
        if event.command and workspace.index.watches_commands():
            from gitmem.agents import before_command

            text, stops = before_command.notice(workspace, spec, event, sent)
        if stops or not room or (event.moment == "before-tool" and not _names_a_file(event)):
            return text, stops
        from gitmem.agents.context_builder import recall

        return text + recall(workspace, spec, visit, sent, room - len(text.encode()), said), False


def _names_a_file(event: HookEvent) -> bool:
    return not event.command or any(os.path.isfile(os.path.join(event.cwd or "", path)) for path in event.paths)


def _tagged(text: str) -> str:
    return f"<{CONTEXT_TAG}>\n{text}</{CONTEXT_TAG}>"


def _at_an_end(spec: ClientSpec, event: HookEvent, places: Sequence[Visit]) -> str:
    """Queue the session to be learned from. At the end of a turn, return the request for upkeep, if one is due."""
    repos = [repo for repo in map(_open_repository, places) if repo]
    if repos and (len(places) == 1 or places[0].is_at_cwd):
        _queue_transcript(repos[0], event)
    if event.moment == "end" or not (spec.hooks.go_on and event.session):
        return ""
    from gitmem.operations.settings import Settings

    asking = [repo for repo in repos if Settings(repo).enabled("ask-at-end")]
    if not asking:
        return ""
    from gitmem.agents import upkeep

    # A transcript is one for all repositories, and so is its lesson.
    text = upkeep.request(asking[0], event, _run_or_finish_later)
    text += "".join(upkeep.request(repo, event._replace(transcript=None), _run_or_finish_later) for repo in asking[1:])
    return json.dumps(spec.hooks.go_on(event.name, _tagged(upkeep.framed(text)))) if text else ""


def _parse_event(client: str, args: Sequence[str], payload: bytes) -> tuple[ClientSpec, HookEvent]:
    fields = json.loads(textfiles.decode_leniently(payload)) if payload.strip() else {}
    if not isinstance(fields, dict):
        fields = {}
    spec = clients.load(client).for_payload(fields)
    return spec, events.parse(fields, args[0] if args else "", spec.hooks)


def _needs_attention(event: HookEvent) -> bool:
    if event.moment is None or os.environ.get(EXTRACTING):
        return False
    if event.moment in ("before-tool", "after-tool"):
        return bool(event.command or event.paths or event.found or event.may_edit or event.output.strip())
    return True


def _open_repository(visit: Visit) -> Repo | None:
    try:
        return Repo(visit.folder)
    except GitError:
        if visit.tree and visit.tree.uses_gitmem:  # Git refuses a repository that is there, as for its owner.
            raise
        return None


def _queue_transcript(repo: Repo, event: HookEvent) -> None:
    """Note where the transcript is. Clients allow about a second for this, which is too little to open a workspace."""
    if not event.transcript:
        return
    from gitmem.operations.write import queued_sessions

    try:
        queued_sessions.add(repo, event.transcript)
    except OSError as error:
        raise GitmemError(f"Cannot queue the session: {error}", hint="Check permissions and free space") from error


def _run_or_finish_later(repo: Repo, operation: Callable[[Workspace], T]) -> T:
    """Return an operation's result. What the hook has no time to index or to settle is finished in the background."""
    from gitmem.operations.workspace import run_in_workspace

    repo.load()
    unfinished: background.Job | None = None

    def watch(stage: str, done: int, total: int) -> None:
        nonlocal unfinished
        if stage == INDEXING:
            unfinished = "indexing" if done < total else None

    def impatiently(workspace: Workspace) -> T:
        nonlocal unfinished
        workspace.patience.seconds_left = _SECONDS_FOR_HISTORY / (10 if background.is_running(repo, "settling") else 1)
        try:
            return operation(workspace)
        except OutOfTime:
            workspace.patience.ran_out = True
            raise
        finally:
            if workspace.patience.ran_out:
                unfinished = unfinished or "settling"

    try:
        return run_in_workspace(repo, None, _LOCK_WAIT, impatiently, watch)
    finally:
        if unfinished:
            background.start(repo, unfinished)
