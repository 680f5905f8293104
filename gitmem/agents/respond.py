"""Answering one event of a coding agent's session.

Many events need no answer, so the code that reads memory is imported only once one does.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from gitmem import clients
from gitmem.agents import background, events
from gitmem.agents.events import HookEvent
from gitmem.agents.visits import Visit, visits
from gitmem.clients.spec import CONTEXT_TAG, EXTRACTING, ClientSpec
from gitmem.errors import GitError, GitmemError, OutOfTime
from gitmem.git.repo import Repo
from gitmem.model.codec import digest
from gitmem.store import recent_files, sessions_seen
from gitmem.util import textfiles
from gitmem.util.progress import INDEXING

if TYPE_CHECKING:
    from gitmem.agents.what_to_recall import Skip
    from gitmem.operations.workspace import Workspace
    from gitmem.recall.pack import Packed
    from gitmem.state.resolved import ResolvedMemory

_LOCK_WAIT = 1  # Seconds.
_SECONDS_FOR_HISTORY = 1  # For finding out which branches were merged. Then the hook answers with what it has.
_MAX_BYTES = 9_000  # Clients cut or divert what exceeds about 10,000.
_STARTED = "started"  # Stands among a session's sent memories once its start has been answered.
_KEY_DIGITS = 16
_MAX_CHANGED = 60  # Files that one hook has time to parse.
_ADVICE = (
    "When you learn something that a later session should know (a decision and its reason, a hazard, a fix), record "
    "it: `git mem add '...' --kind KIND --on FILE:FIRST-LAST --via agent`, or the `remember` tool. Cite the deciding "
    "lines: the few that make the statement true, also where they are in a constant or a callee."
)
_DIRECTIONS = "For the work tree {root}, pass that path as `cwd` to gitmem's tools, and run `git mem` there.\n"
_REPAIR = "Your edit may be the cause. Confirm, revise or forget these now, while you know why the code changed.\n"
_MANY_CHANGED = "More files with memory changed than were checked. See all that went stale with: git mem status\n"


def respond(client: str, args: Sequence[str], payload: bytes) -> str:
    """Return what to print for a hook's arguments and stdin. Most of the time, that is nothing."""
    spec, event = _parse_event(client, args, payload)
    if not _needs_attention(event):
        return ""
    places = visits(event)  # Hooks in a user's own settings also fire outside repositories, where there are none.
    if event.moment == "end":
        if len(places) == 1 and (repo := _open_repository(places[0])):
            _queue_transcript(repo, places[0].event)
        return ""
    text = ""
    for answered, visit in enumerate(places):
        repo = _open_repository(visit)
        if repo is None or background.is_running(repo, "indexing"):
            continue
        if visit.tree and visit.is_where_it_works:
            sessions_seen.note(visit.tree, event.session)
        room = (_MAX_BYTES - len(text.encode())) // (len(places) - answered)
        text += _run_or_finish_later(repo, partial(_recall, spec, visit, room, text))
    if not text:
        return ""
    return json.dumps(spec.hooks.reply(event.name, f"<{CONTEXT_TAG}>\n{text}</{CONTEXT_TAG}>"))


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
        return bool(event.paths or event.found or event.output.strip())
    return True


def _open_repository(visit: Visit) -> Repo | None:
    try:
        return Repo(visit.folder)
    except GitError:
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


def _run_or_finish_later(repo: Repo, operation: Callable[[Workspace], str]) -> str:
    """Return an operation's result. What the hook has no time to index or to settle is finished in the background."""
    from gitmem.operations.workspace import run_in_workspace

    repo.load()
    unfinished: background.Job | None = None

    def watch(stage: str, done: int, total: int) -> None:
        nonlocal unfinished
        if stage == INDEXING:
            unfinished = "indexing" if done < total else None

    def impatiently(workspace: Workspace) -> str:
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


def _recall(spec: ClientSpec, visit: Visit, room: int, said: str, workspace: Workspace) -> str:
    """Return the Markdown for an event, and note what it holds for the session and for the usage figures.

    It takes at most `room` bytes, and follows what was `said` for other work trees.
    """
    from gitmem.agents.session_state import sent_memories
    from gitmem.recall.tokens import estimate

    event = visit.event
    with sent_memories(workspace.repo.state_dir, event.session) as sent:
        builder = _ContextBuilder(workspace, spec, visit, sent, room)
        text = builder.build()
    if _ADVICE in said:
        text = text.replace(f"\n{_ADVICE}\n", "")
    # Compacting the usage log reads all of it, which no prompt or tool call should wait for.
    workspace.usage.note("hook", builder.memory_ids, estimate(text), compact=event.moment == "start")
    return text


class _ContextBuilder:
    """Puts together what an agent is given at one event, without what it knows already."""

    def __init__(self, workspace: Workspace, spec: ClientSpec, visit: Visit, sent: set[str], room: int) -> None:
        from gitmem.agents.loaded_rules import LoadedRules
        from gitmem.agents.what_to_recall import Recaller

        self._visit = visit
        self._event = event = visit.event
        self._room = room
        self._sent = sent
        self._workspace = workspace
        self._recaller = Recaller(workspace)
        self._budget = workspace.settings.number("budget")
        self._files = self._recaller.files_among(event.paths)
        recent_files.note(workspace.repo.git_dir, [file.path for file in self._files])
        opened = [file.path for file in self._files if event.opens_files]
        self._loaded = LoadedRules(spec.rules, workspace.checkout, opened)
        self._parts: list[str] = []
        self.memory_ids: list[str] = []

    def build(self) -> str:
        """Return the Markdown, and add its memories to those that the session has been sent."""
        event = self._event
        if event.restarted:
            self._sent.clear()
        opens_session = self._opens_session()
        directions = self._directions()
        self._room -= len(directions.encode())
        if opens_session:
            self._open_session()
        if event.moment == "prompt":
            self._add(partial(self._recaller.for_prompt, event.prompt), self._budget // 2)
        if opens_session:
            self._add_rules()
        if event.output.strip():
            self._add(partial(self._recaller.for_output, event.output), self._budget // 4)
        self._add_changes()
        if self._files:
            self._add_files()
        if event.found:
            self._add(partial(self._recaller.for_found, event.found), self._budget // 4)
        if directions and (self._parts or self._is_news_where_it_works()):
            self._sent.add(self._tree_key)
            self._parts.insert(0, directions)
        return "".join(self._parts)

    def _directions(self) -> str:
        """Return the line that names the work tree, unless there is no other that the agent could mean."""
        tree = self._visit.tree
        if tree is None or (self._visit.is_at_cwd and (self._tree_key in self._sent or not tree.has_neighbours)):
            return ""
        from gitmem.util.markdown import code

        return _DIRECTIONS.format(root=code(tree.root))

    def _is_news_where_it_works(self) -> bool:
        is_news = self._tree_key not in self._sent and self._event.moment != "compact"
        return is_news and self._visit.is_where_it_works and self._recaller.is_in_use()

    @property
    def _tree_key(self) -> str:
        """What stands among a session's sent memories once it has been told of this work tree."""
        return f"tree-{digest(os.fsencode(self._recaller.root), _KEY_DIGITS // 2)}"

    def _opens_session(self) -> bool:
        """Where a start went unheard, or compaction cannot be answered, the next prompt makes up for it."""
        if _STARTED in self._sent:
            return False
        if self._event.moment == "prompt" or self._is_first_visit():
            return bool(self._event.session)
        return self._event.moment == "start"

    def _is_first_visit(self) -> bool:
        """Return whether a tool has reached into another repository than that in which the session began."""
        return bool(self._files) and not self._visit.is_at_cwd and not (self._visit.tree and self._visit.tree.is_linked)

    def _open_session(self) -> None:
        self._sent.add(_STARTED)
        self._recaller.fetch_if_due()
        self._parts += [f"{notice}\n" for notice in self._recaller.notices()]

    def _add_rules(self) -> None:
        budget = self._budget if self._event.moment == "start" else self._budget // 2
        self._add(partial(self._recaller.at_start, self._event.cwd or os.curdir), budget)
        if self._recaller.has_memory():
            self._parts.append(f"\n{_ADVICE}\n")

    def _add_changes(self) -> None:
        """Add the memories that a command made stale. What changed before the turn began is not the agent's doing."""
        from gitmem.agents import changed_files

        if self._event.moment in ("start", "prompt"):
            changed_files.note_look(self._workspace.repo.root, self._sent)
        elif self._event.may_edit:
            changed = changed_files.since_last_look(self._workspace, self._sent)
            if changed and self._add(partial(self._recaller.for_changes, changed[:_MAX_CHANGED]), self._budget // 2):
                self._parts.append(_REPAIR)
            if len(changed) > _MAX_CHANGED:
                self._parts.append(_MANY_CHANGED)

    def _add_files(self) -> None:
        parts = self._recaller.parts_among(self._event.parts)
        read_in_part = {part.path for part in parts}
        focus = parts + [file for file in self._files if file.path not in read_in_part]
        packed = self._add(partial(self._recaller.for_files, focus), self._budget // 2)
        has_edited = self._event.writes and self._event.moment == "after-tool"
        if has_edited and packed and packed.recheck:
            self._parts.append(_REPAIR)

    def _add(self, recall: Callable[[int, Skip], Packed], budget: int) -> Packed | None:
        """Add what is recalled within a budget of tokens. Return it, or None if there was nothing new."""
        from gitmem.recall.markdown import TITLE

        packed = self._recall_what_fits(recall, budget)
        memories = [*packed.served, *packed.recheck]
        if not memories:
            return None
        self._sent.update(map(_sent_key, memories))
        self.memory_ids += [memory.id for memory in memories]
        text = packed.text
        if any(part.startswith(TITLE) for part in self._parts):
            text = text.removeprefix(TITLE)  # The title says that this is quoted data, and once is enough for that.
        self._parts.append(text)
        return packed

    def _recall_what_fits(self, recall: Callable[[int, Skip], Packed], budget: int) -> Packed:
        """Return what is recalled, with the budget lowered until the whole reply stays within its room."""
        reserved = "".join([*self._parts, _ADVICE, _REPAIR, _MANY_CHANGED])
        room = max(self._room - len(reserved.encode()), 0)
        while True:
            packed = recall(budget, self._is_known)
            size = len(packed.text.encode())
            if size <= room:
                return packed
            budget = min(packed.tokens * room // size, budget - 1)

    def _is_known(self, memory: ResolvedMemory) -> bool:
        """Return whether the agent has a memory already. A stale or disputed rule is news even if it has read it."""
        if _sent_key(memory) in self._sent:
            return True
        return memory.state == "fresh" and not memory.competing_versions and self._loaded.has(memory.text)


def _sent_key(memory: ResolvedMemory) -> str:
    """Return what stands for a sent memory. It changes with the text or the state, so those are sent again."""
    wording = memory.history.wording(memory.version)
    return f"{wording.id[:_KEY_DIGITS]}-{memory.state}"
