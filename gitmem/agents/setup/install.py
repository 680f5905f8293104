"""Setting clients up, taking that back, and saying how each stands."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gitmem import clients
from gitmem.agents.setup.files import FILE_ERRORS, Presence, SettingsFiles, presence
from gitmem.clients.settings import Edit, JsonEdit, TomlServerEdit
from gitmem.clients.spec import ClientSetup
from gitmem.errors import GitmemError, NotFoundError
from gitmem.operations.workspace import Workspace
from gitmem.results.agents import FileAction, Outcome
from gitmem.results.clone import Finding
from gitmem.transfer import rule_files

_NOT_SET_UP = "not set up"
_NOT_ON_PATH = "git-mem is not on PATH, so hooks do nothing and the MCP server cannot start"
_PUT_ON_PATH = "Put git-mem on the PATH that the agent starts with"


class ClientState(NamedTuple):
    """How the setup of one client stands."""

    name: str
    problem: str | None
    fix: str


def apply(workspace: Workspace, names: Sequence[str], *, remove: bool, dry_run: bool) -> list[Outcome]:
    """Set up the named clients, or with `remove` undo that, and return what was done for each.

    With no names, set up the clients in use, or remove from all. One bad file does not stop the others.
    """
    root = Path(workspace.repo.root).resolve()
    if names:
        chosen = list(dict.fromkeys(names))
    elif remove:
        chosen = list(clients.NAMES)
    else:
        chosen = _clients_in_use(root)
    if not chosen:
        raise NotFoundError(
            "No coding agent was found in this project or on PATH",
            hint=f"Name one: git mem setup {'|'.join(clients.NAMES)}",
        )
    outcomes = [_apply_to_client(workspace, root, name, remove=remove, dry_run=dry_run) for name in chosen]
    if remove and not names:
        return [outcome for outcome in outcomes if outcome.changes or outcome.problems]
    return outcomes


def states(root: str) -> list[ClientState]:
    """Return the state of each client in use that has settings. Exported files are not looked at."""
    folder = Path(root).resolve()
    found = []
    for name in _clients_in_use(folder):
        edits = clients.load(name).setup.edits(str(folder))
        if edits:
            found.append(_state(folder, name, edits))
    return found


def any_has_hooks(root: str) -> bool:
    """Return whether the settings of any client that has hooks hold something of ours."""
    return any(state.name in clients.WITH_HOOKS and state.problem != _NOT_SET_UP for state in states(root))


def findings(root: str) -> list[Finding]:
    """Return the problems in the clients' settings, for `doctor`. Project files are not ours to mend.

    A client that is installed but was never set up is the user's choice, and no problem.
    """
    return [
        Finding(area="agents", problem=f"{name}: {problem}", fix=fix, fixed=False)
        for name, problem, fix in states(root)
        if problem not in (None, _NOT_SET_UP)
    ]


def _clients_in_use(root: Path) -> list[str]:
    return [name for name, client in clients.load_all().items() if _is_in_use(root, client.setup)]


def _is_in_use(root: Path, setup: ClientSetup) -> bool:
    if any((root / sign).exists() for sign in setup.signs):
        return True
    return any(shutil.which(program) for program in setup.programs)


def _apply_to_client(workspace: Workspace, root: Path, name: str, *, remove: bool, dry_run: bool) -> Outcome:
    setup = clients.load(name).setup
    edits = setup.edits(str(root))
    outcome = Outcome(name)

    files = SettingsFiles(root, workspace.repo.git_dir, dry_run=dry_run)
    change = files.remove if remove else files.add
    for edit in edits:
        try:
            action = change(edit)
        except FILE_ERRORS as error:
            outcome.problems.append(f"{edit.path} was left alone: {_cause(error)}")
            continue
        if action:
            outcome.changes[edit.path] = action

    if setup.export:
        export_action: FileAction = "cleared" if remove else "generated"
        try:
            for path in rule_files.write(workspace, setup.export, remove=remove, dry_run=dry_run):
                outcome.changes[path] = export_action
        except GitmemError as error:
            outcome.problems.append(error.message)

    if not remove:
        outcome.todo.extend(_todo(name, setup, edits))
    return outcome


def _todo(name: str, setup: ClientSetup, edits: Sequence[Edit]) -> list[str]:
    """Return what the user has to do once a client is set up."""
    todo = list(setup.todo)
    if setup.export:
        todo.append(f"The generated file does not follow memory by itself. Refresh it with: git mem setup {name}")
    if _lacks_program(edits):
        todo.append(f"{_NOT_ON_PATH}. {_PUT_ON_PATH}")
    return todo


def _state(root: Path, name: str, edits: Sequence[Edit]) -> ClientState:
    set_up = f"git mem setup {name}"
    presences: dict[str, Presence] = {}
    for edit in edits:
        try:
            presences[edit.path] = presence(root, edit)
        except FILE_ERRORS as error:
            return ClientState(name, f"{edit.path} cannot be used: {_cause(error)}", f"Mend it, then run: {set_up}")
    if all(amount == "none" for amount in presences.values()):
        return ClientState(name, _NOT_SET_UP, set_up)
    incomplete = [path for path, amount in presences.items() if amount != "all"]
    if incomplete:
        return ClientState(name, f"incomplete in {', '.join(incomplete)}", set_up)
    if _lacks_program(edits):
        return ClientState(name, _NOT_ON_PATH, _PUT_ON_PATH)
    return ClientState(name, None, set_up)


def _lacks_program(edits: Sequence[Edit]) -> bool:
    """Return whether the edits have the client run git-mem, which is not on PATH."""
    runs_gitmem = any(isinstance(edit, JsonEdit | TomlServerEdit) for edit in edits)
    return runs_gitmem and not shutil.which("git-mem")


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if isinstance(error, GitmemError):
        return error.message
    return str(error)
