"""What an agent is told at one event of its session."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from gitmem.agents import assist
from gitmem.agents.events import HookEvent
from gitmem.agents.loaded_rules import Loaded
from gitmem.agents.session_state import sent_memories
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import queued_sessions
from gitmem.recall import markdown
from gitmem.recall.pack import Packed
from gitmem.recall.tokens import estimate
from gitmem.state.resolver import ResolvedMemory

_MAX_BYTES = 9_000  # Clients cut or divert what exceeds about 10,000.
_STARTED = "started"
_ADVICE = (
    "When you learn something that a later session should know (a decision and its reason, a hazard, a fix), record "
    'it: `git mem add "..." --kind KIND --on FILE::SYMBOL --via agent`, or the `remember` tool.'
)
_REPAIR = "Your edit may be the cause. Confirm, revise or forget these now, while you know why the code changed.\n"


def build_hook_reply(client: str, event: HookEvent, workspace: Workspace) -> str:
    if event.moment == "end":
        if event.transcript:
            queued_sessions.add(workspace.repo, event.transcript)
        return ""
    with sent_memories(workspace.repo.state_dir, event.session) as said:
        turn = _Turn(workspace, client, event, said)
        text = turn.text()
    # Folding reads the log, which no prompt or tool call should wait for.
    workspace.usage.note("hook", turn.sent, estimate(text), fold=event.moment == "start")
    return text


class _Turn:
    def __init__(self, workspace: Workspace, client: str, event: HookEvent, said: set[str]) -> None:
        self._workspace = workspace
        self._event = event
        self._said = said
        self._files = assist.in_repository(workspace, event.paths)
        self._loaded = Loaded(client, workspace.repo.root, [file.path for file in self._files])
        self._parts: list[str] = []
        self.sent: list[str] = []

    def text(self) -> str:
        workspace, event, said = self._workspace, self._event, self._said
        budget = workspace.settings.number("budget")
        if event.restarted:
            said.clear()
        # Where a start went unheard, or compaction cannot be answered, the next prompt makes up for it.
        if _STARTED not in said and (event.moment == "start" or (event.moment == "prompt" and event.session)):
            said.add(_STARTED)
            assist.catch_up(workspace)
            self._parts += [f"{notice}\n" for notice in assist.notices(workspace)]
            if self._add(partial(assist.at_start, workspace), budget if event.moment == "start" else budget // 2):
                self._parts.append(f"\n{_ADVICE}\n")
        if event.moment == "prompt":
            self._add(partial(assist.for_prompt, workspace, event.prompt), budget // 2)
        if event.output.strip():
            self._add(partial(assist.for_output, workspace, event.output), budget // 4)
        if self._files:
            packed = self._add(partial(assist.for_files, workspace, self._files), budget // 2)
            if packed and packed.recheck and event.writes and event.moment == "after-tool":
                self._parts.append(_REPAIR)
        return "".join(self._parts)

    def _add(self, recall: Callable[[int, assist.Skip], Packed], budget: int) -> Packed | None:
        room = _MAX_BYTES - len("".join([*self._parts, _ADVICE, _REPAIR]).encode())
        packed = recall(budget, self._known)
        while (size := len(packed.text.encode())) > max(room, 0):
            budget = min(packed.tokens * max(room, 0) // size, budget - 1)
            packed = recall(budget, self._known)
        if not packed.served and not packed.recheck:
            return None
        self._said.update(map(_key, (*packed.served, *packed.recheck)))
        self.sent += [standing.id for standing in (*packed.served, *packed.recheck)]
        # The title says that this is quoted data, and once is enough for that.
        again = any(part.startswith(markdown.TITLE) for part in self._parts)
        self._parts.append(packed.text.removeprefix(markdown.TITLE) if again else packed.text)
        return packed

    def _known(self, standing: ResolvedMemory) -> bool:
        """A rule that has gone stale is news even to an agent that has read it."""
        plain = standing.state == "fresh" and not standing.competing_versions
        return _key(standing) in self._said or (plain and self._loaded.has(standing.text))


def _key(standing: ResolvedMemory) -> str:
    """A memory is said again when its text or its state has changed."""
    return f"{standing.history.wording(standing.version).id[:16]}-{standing.state}"
