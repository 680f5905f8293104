"""The memories that forbid a shell command, or merely name it."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from gitmem.git import worktrees
from gitmem.model import commands
from gitmem.model.records import PROJECT, Guard
from gitmem.operations.workspace import Workspace
from gitmem.util import paths

if TYPE_CHECKING:
    from gitmem.state.resolved import ResolvedMemory


class CommandRules(NamedTuple):
    forbidding: list[tuple[ResolvedMemory, Guard]]
    naming: list[ResolvedMemory]


def for_line(workspace: Workspace, line: str, cwd: str) -> CommandRules:
    """Return the memories on a shell line that begins in a folder. It is parsed only if it has a memory's words."""
    bare = re.sub(r"""['"\\]""", "", line)
    programs = {commands.program_name(word) for word in re.findall(r"[^\s;&|()`{}<>]+", bare)}
    rows = workspace.index.on_commands(programs)
    suspects = [memory for memory, text in rows if all(word in bare for word in commands.split_words(text)[1:])]
    found = CommandRules([], [])
    if not suspects:
        return found
    from gitmem.guards.commands import simple_commands

    parsed = list(simple_commands(line, cwd))
    for memory in workspace.resolver().resolve(dict.fromkeys(suspects)):
        if not memory.applies:
            continue

        def is_run(text: str, memory: ResolvedMemory = memory) -> bool:
            words = commands.split_words(text)
            folders = {one.folder for one in parsed if words and one.begins_with(words)}
            return any(_reaches(memory, folder, cwd, workspace.repo.root) for folder in folders)

        broken = [guard for guard in memory.guards if guard.kind == "command" and is_run(guard.text)]
        if broken:
            found.forbidding.append((memory, max(broken, key=memory.enforces)))
        elif memory.state == "fresh" and any(map(is_run, commands.named_in(memory.content))):
            found.naming.append(memory)
    return found


def _reaches(memory: ResolvedMemory, runs_in: str | None, cwd: str, root: str) -> bool:
    """Return whether a command runs in or above a memory's folders. A rule about `web/` does not hold in `api/`.

    A command whose folder only the shell can tell, as after `cd "$DIR"`, may run anywhere.
    """
    folder = paths.relative(os.path.realpath(runs_in or cwd), root)
    if paths.is_within(folder, os.pardir):
        if paths.is_within(paths.relative(os.path.realpath(cwd), root), os.pardir):
            return False  # The agent only names a file of this repository.
        if runs_in and os.path.isdir(runs_in) and worktrees.around(runs_in):
            return False  # Another work tree has its own rules.
    scopes = memory.checks.scopes
    if runs_in is None or memory.content.inferred or not scopes or any(scope.form != "folder" for scope in scopes):
        return True
    return folder == PROJECT or any(
        paths.is_within(folder, one.path) or paths.is_within(one.path, folder) for one in scopes
    )
