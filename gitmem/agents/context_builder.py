"""Putting together the memory that an agent is given at one event."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial

from gitmem.agents import changed_files
from gitmem.agents.loaded_rules import LoadedRules
from gitmem.agents.visits import Visit
from gitmem.agents.what_to_recall import Recaller, Skip
from gitmem.clients.spec import ClientSpec
from gitmem.model.codec import digest
from gitmem.operations.workspace import Workspace
from gitmem.recall.markdown import TITLE
from gitmem.recall.pack import Packed
from gitmem.recall.tokens import estimate
from gitmem.state.resolved import ResolvedMemory
from gitmem.store import recent_files
from gitmem.util.markdown import code

_STARTED = "started"  # Stands among a session's sent memories once its start has been answered.
_KEY_DIGITS = 16
_MAX_CHANGED = 60  # Files that one hook has time to parse.
_MAX_GUARDED = 1_000  # Guards parse only the files that have their words.
_ADVICE = (
    "When you learn something that a later session should know (a decision and its reason, a hazard, a fix), record "
    "it: `git mem add '...' --kind KIND --on FILE:FIRST-LAST --via agent`, or the `remember` tool. Cite the deciding "
    "lines: the few that make the statement true, also where they are in a constant or a callee."
)
_DIRECTIONS = "For the work tree {root}, pass that path as `cwd` to gitmem's tools, and run `git mem` there.\n"
_REPAIR = "Your edit may be the cause. Confirm, revise or forget these now, while you know why the code changed.\n"
_MANY_CHANGED = "More files with memory changed than were checked. See all that went stale with: git mem status\n"


def recall(workspace: Workspace, spec: ClientSpec, visit: Visit, sent: set[str], room: int, said: str) -> str:
    """Return the Markdown for an event, and note what it holds for the session and for the usage figures.

    It takes at most `room` bytes, and follows what was `said` for other work trees.
    """
    event = visit.event
    builder = _ContextBuilder(workspace, spec, visit, sent, room)
    text = builder.build()
    if event.session and workspace.settings.enabled("ask-at-end"):
        from gitmem.agents import turn_watch

        turn_watch.note(workspace, event, builder.files, builder.stale)
    if _ADVICE in said:
        text = text.replace(f"\n{_ADVICE}\n", "")
    # Compacting the usage log reads all of it, which no prompt or tool call should wait for.
    workspace.usage.note("hook", builder.memory_ids, estimate(text), compact=event.moment == "start")
    return text


class _ContextBuilder:
    """Puts together what an agent is given at one event, without what it knows already."""

    def __init__(self, workspace: Workspace, spec: ClientSpec, visit: Visit, sent: set[str], room: int) -> None:
        self._visit = visit
        self._event = event = visit.event
        self._room = room
        self._sent = sent
        self._workspace = workspace
        self._recaller = Recaller(workspace)
        self._budget = workspace.settings.number("budget")
        self.files = self._recaller.files_among(event.paths)
        recent_files.note(workspace.repo.git_dir, [file.path for file in self.files])
        opened = [file.path for file in self.files if event.opens_files]
        self._loaded = LoadedRules(spec.rules, workspace.checkout, opened)
        self._parts: list[str] = []
        self.memory_ids: list[str] = []
        self.stale: list[ResolvedMemory] = []  # Those of them that are.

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
        if self.files:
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
        return bool(self.files) and not self._visit.is_at_cwd and not (self._visit.tree and self._visit.tree.is_linked)

    def _open_session(self) -> None:
        self._sent.add(_STARTED)
        self._recaller.fetch_if_due()
        self._parts += [f"{notice}\n" for notice in self._recaller.notices()]

    def _add_rules(self) -> None:
        budget = self._budget if self._event.moment == "start" else self._budget // 2
        self._add(partial(self._recaller.at_start, self._event.cwd or os.curdir), budget)
        self._parts.append(f"\n{_ADVICE}\n")

    def _add_changes(self) -> None:
        """Add the memories that a command made stale. What changed before the turn began is not the agent's doing."""
        if self._event.moment in ("start", "prompt"):
            changed_files.note_look(self._workspace.repo.root, self._sent)
        elif self._event.may_edit:
            changed, guarded = changed_files.since_last_look(self._workspace, self._sent)
            self._add_what_guards_say([*changed, *guarded])
            if changed and self._add(partial(self._recaller.for_changes, changed[:_MAX_CHANGED]), self._budget // 2):
                self._parts.append(_REPAIR)
            if len(changed) > _MAX_CHANGED:
                self._parts.append(_MANY_CHANGED)
        elif self._event.writes and self._event.moment == "after-tool":
            self._add_what_guards_say([file.path for file in self.files])

    def _add_what_guards_say(self, edited: list[str]) -> None:
        """Add the rules that some edited files break, and the fixes that they undo."""
        index, paths = self._workspace.index, list(dict.fromkeys(edited))[:_MAX_GUARDED]
        has_a_fix = any(row.index_row.kind == "fix" for path in paths for row in index.locations_at(path))
        if has_a_fix or (paths and index.forbidden_patterns()):
            from gitmem.agents import guard_notices

            self._parts += filter(None, [guard_notices.after_edit(self._workspace, paths, self._sent)])

    def _add_files(self) -> None:
        parts = self._recaller.parts_among(self._event.parts)
        read_in_part = {part.path for part in parts}
        focus = parts + [file for file in self.files if file.path not in read_in_part]
        packed = self._add(partial(self._recaller.for_files, focus), self._budget // 2)
        has_edited = self._event.writes and self._event.moment == "after-tool"
        if has_edited and packed and packed.recheck:
            self._parts.append(_REPAIR)

    def _add(self, recall: Callable[[int, Skip], Packed], budget: int) -> Packed | None:
        """Add what is recalled within a budget of tokens. Return it, or None if there was nothing new."""
        packed = self._recall_what_fits(recall, budget)
        memories = [*packed.served, *packed.recheck]
        if not memories:
            return None
        self._sent.update(map(_sent_key, memories))
        self.memory_ids += [memory.id for memory in memories]
        self.stale += packed.recheck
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
        """Return whether the agent has a memory already, or has no use for it."""
        if _sent_key(memory) in self._sent:
            return True
        return self._loaded.make_needless(memory)


def _sent_key(memory: ResolvedMemory) -> str:
    """Return what stands for a sent memory. It changes with the text or the state, so those are sent again."""
    wording = memory.history.wording(memory.version)
    return f"{wording.id[:_KEY_DIGITS]}-{memory.state}"
