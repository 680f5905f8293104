"""Setting clients up, taking that back, and saying how each stands."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from pathlib import Path

from gitmem.agents.setup.clients import Client, clients
from gitmem.agents.setup.files import Files, compare
from gitmem.errors import GitmemError, NotFoundError
from gitmem.operations.workspace import Workspace
from gitmem.results.agents import Outcome
from gitmem.transfer import rule_files as export

_NOT_ON_PATH = "git-mem is not on PATH, so hooks do nothing and the MCP server cannot start"
_PUT_ON_PATH = "Put git-mem on the PATH that the agent starts with"


def _in_use(root: Path, client: Client) -> bool:
    return any((root / sign).exists() for sign in client.signs.split()) or any(
        map(shutil.which, client.programs.split())
    )


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def apply(workspace: Workspace, names: Sequence[str], *, remove: bool, dry_run: bool) -> list[Outcome]:
    """With no names, set up the clients in use, or remove from all. One bad file does not stop the others."""
    root = Path(workspace.repo.root).resolve()
    known = clients(root)
    chosen = dict.fromkeys(names or (name for name, client in known.items() if remove or _in_use(root, client)))
    if not chosen:
        raise NotFoundError(
            "No coding agent was found in this project or on PATH", hint=f"Name one: git mem setup {'|'.join(known)}"
        )
    files = Files(root, workspace.repo.git_dir, dry_run=dry_run)
    outcomes = []
    for name in chosen:
        client, outcome = known[name], Outcome(name)
        for edit in client.edits:
            try:
                if action := (files.remove if remove else files.add)(edit):
                    outcome.changes[edit.path] = action
            except (ValueError, OSError) as error:
                outcome.problems.append(f"{edit.path} was left alone: {_cause(error)}")
        if client.export:
            try:
                changed = export.write(workspace, client.export, remove=remove, dry_run=dry_run)
                outcome.changes.update(dict.fromkeys(changed, "cleared" if remove else "generated"))
            except GitmemError as error:
                outcome.problems.append(error.message)
        if not remove:
            outcome.todo.extend(client.todo)
            if client.runs_gitmem and not shutil.which("git-mem"):
                outcome.todo.append(f"{_NOT_ON_PATH}. {_PUT_ON_PATH}")
        if names or not remove or outcome.changes or outcome.problems:
            outcomes.append(outcome)
    return outcomes


def states(root: str) -> list[tuple[str, str | None, str]]:
    """Each client that is in use, its problem if it has one, and the fix. Generated files are not looked at."""
    folder = Path(root).resolve()
    in_use = {name: client for name, client in clients(folder).items() if client.edits and _in_use(folder, client)}
    return [(name, *_state(folder, name, client)) for name, client in in_use.items()]


def _state(root: Path, name: str, client: Client) -> tuple[str | None, str]:
    fix = f"git mem setup {name}"
    held = {}
    for edit in client.edits:
        try:
            held[edit.path] = compare(root, edit)
        except (ValueError, OSError) as error:
            return f"{edit.path} cannot be used: {_cause(error)}", f"Mend it, then run: {fix}"
    if not any(some for some, _ in held.values()):
        return "not set up", fix
    if lacking := [path for path, (_, whole) in held.items() if not whole]:
        return f"incomplete in {', '.join(lacking)}", fix
    return (_NOT_ON_PATH, _PUT_ON_PATH) if client.runs_gitmem and not shutil.which("git-mem") else (None, fix)
