"""What an agent is told when its command is forbidden, or its edit breaks a rule or undoes a fix."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from gitmem.git.workfiles import WorkFiles
from gitmem.model.codec import digest
from gitmem.model.records import Guard
from gitmem.operations.workspace import Workspace
from gitmem.state.resolved import ResolvedMemory
from gitmem.util.markdown import code, quote
from gitmem.util.text import one_line, summary

if TYPE_CHECKING:
    from gitmem.operations.review.violations import Found

_SECONDS_FOR_A_PATTERN = 0.5
_MOST_RULES = 4
_MOST_PLACES = 4  # For each rule.
_TEXT_WIDTH = 400
_CODE_WIDTH = 160
_KEY_BYTES = 6

STOPPED = "gitmem stopped this command, since a rule of this project forbids it. Follow the rule, or ask the user.\n"
ABOUT_TO_RUN = "This command goes against a rule of this project.\n"
HAS_RUN = "That command went against a rule of this project. Undo its effects if that is safe, or tell the user.\n"
NAMES_THE_COMMAND = "These notes of the project name this command.\n"
_BREAKS = "Your edit breaks a rule of this project. Correct it now.\n"
_EXCEPTION = "If the user wants an exception, put `gitmem: allow {id}` in a comment on that line or above it.\n"
_UNDOES = "Your edit undoes a remembered fix, so `git mem check` will fail. Restore it, or tell the user why not.\n"


def rule(memory: ResolvedMemory, guard: Guard | None = None) -> str:
    """Return a memory and its reason as a list item."""
    text = f"- [{memory.short_id}] {memory.content.kind}"
    if guard:
        text += f" that forbids {code(one_line(guard.text, _CODE_WIDTH))}"
        text += "" if memory.enforces(guard) else " (no person has confirmed this, so it only warns)"
    text += "\n" + quote(one_line(summary(memory.content.kind, memory.text), _TEXT_WIDTH))
    if memory.content.why:
        text += quote(f"Why: {one_line(memory.content.why, _TEXT_WIDTH)}")
    return text


def after_edit(workspace: Workspace, paths: Sequence[str], sent: set[str]) -> str:
    """Return what to say, once, of the rules that these files break anew and of the fixes that they undo."""
    text = ""
    if workspace.index.forbidden_patterns():
        text += _of_violations(workspace, paths, sent)
    return text + _of_undone_fixes(workspace, paths, sent)


def _of_violations(workspace: Workspace, paths: Sequence[str], sent: set[str]) -> str:
    from gitmem.operations.review.violations import Scanner

    checkout, head = workspace.checkout, workspace.repo.head
    files = checkout.files
    assert isinstance(files, WorkFiles)
    not_ignored = [path for path in paths if not checkout.is_ignored(path)]
    warnings: list[str] = []
    scanner = Scanner(workspace, _SECONDS_FOR_A_PATTERN, warnings.append)
    found = scanner.added_by_uncommitted(
        checkout.at(head) if head else None, workspace.resolver(), not_ignored, lambda: files.uncommitted
    )

    keyed = dict(zip(_keys(found), found, strict=True))
    news = sorted((one for key, one in keyed.items() if key not in sent), key=lambda one: one.memory.id)
    # What has been corrected is news again if it comes back.
    sent -= {key for key in sent if key.startswith(tuple(map(_key_of_file, paths)))}
    sent.update(keyed)
    unsaid = [warning for warning in warnings if _key("warning", warning) not in sent]
    sent.update(_key("warning", warning) for warning in unsaid)

    text = "".join(f"{code(warning)}\n" for warning in unsaid[:_MOST_RULES])
    if not news:
        return text
    workspace.usage.note("violation", [one.memory.id for one in news], compact=False)
    groups = [list(group) for _, group in groupby(news, key=lambda one: one.memory.id)]
    text += _BREAKS + "".join(_violations_of_one_rule(group) for group in groups[:_MOST_RULES])
    if len(groups) > _MOST_RULES or any(len(group) > _MOST_PLACES for group in groups):
        text += "There are more. See all with: git mem check\n"
    return text + _EXCEPTION.format(id=news[0].memory.short_id)


def _violations_of_one_rule(found: Sequence[Found]) -> str:
    text = rule(found[0].memory, found[0].guard)
    for one in found[:_MOST_PLACES]:
        place = one.sighting.place
        text += f"  At {code(f'{place.path}:{place.line}')}:\n"
        text += f"  {quote(one.code)}"
    return text


def _keys(found: Sequence[Found]) -> Iterator[str]:
    """Yield what stands for each violation among what a session was sent. It outlasts a shift of lines."""
    seen: list[tuple[str, ...]] = []
    for one in found:
        yield _key(_key_of_file(one.sighting.place.path), *one.likeness, str(seen.count(one.likeness)))
        seen.append(one.likeness)


def _key_of_file(path: str) -> str:
    return _key("broke", path)


def _key(prefix: str, *parts: str) -> str:
    return f"{prefix}-{digest(os.fsencode(chr(0).join(parts)), _KEY_BYTES)}"


def _of_undone_fixes(workspace: Workspace, paths: Sequence[str], sent: set[str]) -> str:
    rows = (location.index_row for path in paths for location in workspace.index.locations_at(path))
    resolver = workspace.resolver()
    fixes = list(resolver.resolve(dict.fromkeys(row.memory for row in rows if row.kind == "fix")))
    sent -= {f"undone-{fix.short_id}" for fix in fixes if fix.state == "fresh"}
    stale = [fix for fix in fixes if fix.state == "stale" and f"undone-{fix.short_id}" not in sent]
    if not stale:
        return ""
    from gitmem.operations.review.undone_fixes import by_uncommitted

    undone = by_uncommitted(workspace, resolver, stale)
    sent.update(f"undone-{fix.short_id}" for fix in undone)
    workspace.usage.note("regression", [fix.id for fix in undone], compact=False)
    items = [rule(fix) + _where_it_was_fixed(workspace, fix) for fix in undone[:_MOST_RULES]]
    return _UNDOES + "".join(items) if items else ""


def _where_it_was_fixed(workspace: Workspace, fix: ResolvedMemory) -> str:
    anchor = next((verdict.now or anchor for anchor, verdict in fix.checks.verdicts if not verdict.holds), None)
    if anchor is None:
        return ""
    symbol = workspace.checkout.symbol(anchor.path, anchor.symbol) if anchor.symbol else None
    return f"  At {code(f'{anchor.path}:{symbol.spans[0][0]}' if symbol else anchor.spec)}\n"
