"""Answering the hook before a shell command, and the same after it where a client has no such hook."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from gitmem.agents.events import HookEvent
from gitmem.clients.spec import ClientSpec
from gitmem.model.codec import digest
from gitmem.operations.review import command_rules
from gitmem.operations.workspace import Workspace

if TYPE_CHECKING:
    from gitmem.state.resolved import ResolvedMemory

_KEY_BYTES = 6
_MOST_RULES = 4


class Notice(NamedTuple):
    text: str = ""
    stops: bool = False


def notice(workspace: Workspace, spec: ClientSpec, event: HookEvent, sent: set[str]) -> Notice:
    """Return what to say of an event's command, and whether to stop it. What was said before it is not said after."""
    is_before = event.moment == "before-tool"
    key = f"command-{digest(event.command.encode(errors='replace'), _KEY_BYTES)}"
    if not is_before and key in sent:
        sent.discard(key)
        return Notice()
    found = command_rules.for_line(workspace, event.command, event.command_folder or os.curdir)
    naming = [memory for memory in found.naming if f"named-{memory.short_id}" not in sent]
    if not (found.forbidding or naming):
        return Notice()
    from gitmem.agents import guard_notices

    enforced = [(memory, guard) for memory, guard in found.forbidding if memory.enforces(guard)]
    stops = bool(is_before and enforced and spec.hooks.deny)
    if is_before and not stops and not spec.hooks.takes_context_before_tool:
        return Notice()
    if is_before:
        sent.add(key)

    text = ""
    if found.forbidding:
        told = (enforced if stops else found.forbidding)[:_MOST_RULES]
        workspace.usage.note("stopped" if stops else "violation", [memory.id for memory, _ in told], compact=False)
        opening = guard_notices.STOPPED if stops else guard_notices.ABOUT_TO_RUN if is_before else guard_notices.HAS_RUN
        text = opening + "".join(guard_notices.rule(memory, guard) for memory, guard in told)
    naming = _not_loaded(workspace, spec, naming)[:_MOST_RULES] if naming and not stops else []
    if naming:
        sent.update(f"named-{memory.short_id}" for memory in naming)
        workspace.usage.note("hook", [memory.id for memory in naming], compact=False)
        text += guard_notices.NAMES_THE_COMMAND + "".join(map(guard_notices.rule, naming))
    return Notice(text, stops)


def _not_loaded(workspace: Workspace, spec: ClientSpec, memories: list[ResolvedMemory]) -> list[ResolvedMemory]:
    """Return the memories that the client does not have from its rule files."""
    from gitmem.agents.loaded_rules import LoadedRules

    loaded = LoadedRules(spec.rules, workspace.checkout, [])
    return [memory for memory in memories if not loaded.has(memory.text)]
