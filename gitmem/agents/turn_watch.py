"""Noting, at each event of a turn, what the request at its end will need."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from gitmem.agents.events import HookEvent
from gitmem.agents.turn_notes import TurnNotes, turn_notes
from gitmem.cache.result_cache import key_of
from gitmem.git.workfiles import WorkFiles, last_change
from gitmem.model.records import Anchor
from gitmem.operations.workspace import Workspace
from gitmem.state.resolved import ResolvedMemory

_MOST_FILES = 60  # That a prompt waits for.


def note(workspace: Workspace, event: HookEvent, files: Sequence[Anchor], stale: Sequence[ResolvedMemory]) -> None:
    """Note an event, given the files that it touched and the stale memories that it was answered with."""
    root = workspace.repo.root
    if event.parent_session:  # A subagent is not asked, and may outlast the tool call that began it.
        with turn_notes(workspace.repo.state_dir, event.parent_session) as notes:
            _note_edits(notes, root, event, files)
        return
    with turn_notes(workspace.repo.state_dir, event.session) as notes:
        if event.moment == "start" and not notes.began:
            notes.begin_turn(workspace.repo.head)
            stale = [*stale, *_stale_on(workspace, _uncommitted_with_memory(workspace))]
        elif event.moment == "prompt" and event.prompt.strip():  # Some clients send our own request as a prompt.
            _note_users_edits(notes, workspace)
            notes.begin_turn(workspace.repo.head)
            _note_prompt(notes, event.prompt)
        elif event.moment == "after-tool":
            notes.note_result(event)
            _note_edits(notes, root, event, files)
        notes.found_stale += [memory.version.id for memory in stale if not notes.has_edited(root, memory.checks.paths)]


def _note_edits(notes: TurnNotes, root: str, event: HookEvent, files: Sequence[Anchor]) -> None:
    if event.moment == "after-tool" and (event.writes or event.may_edit):
        notes.note_edits(root, [file.path for file in files if event.writes], anywhere=event.may_edit)


def _note_users_edits(notes: TurnNotes, workspace: Workspace) -> None:
    """Note what the user has made stale since the last turn, since the agent may go on to edit the same files."""
    root = workspace.repo.root
    with_memory = workspace.index.evidence_paths() if notes.last_event else ()
    changed = [path for path in with_memory if last_change(f"{root}/{path}") > notes.last_event]
    stale = _stale_on(workspace, _uncommitted_among(workspace, changed)[:_MOST_FILES])
    notes.found_stale += [memory.version.id for memory in stale if not notes.has_named(root, memory.checks.paths)]


def _note_prompt(notes: TurnNotes, prompt: str) -> None:
    from gitmem.learn import signs

    notes.just_asked = False
    if not notes.sign and signs.in_prompt(prompt):
        notes.note_sign("correction")


def _uncommitted_with_memory(workspace: Workspace) -> Sequence[str]:
    """Return the files with memory that differ from HEAD. Git is asked again once HEAD moves or one is written."""
    repo, cache = workspace.repo, workspace.checkout.cache
    paths = sorted(workspace.index.evidence_paths())
    key = key_of("uncommitted with memory", repo.root)
    stamp = key_of(repo.head, paths, [last_change(f"{repo.root}/{path}") for path in paths])
    found: Sequence[str] | None = cache.get(key, stamp)
    if found is None:
        found = _uncommitted_among(workspace, paths)
        cache.put(key, found, stamp)
    return found


def _uncommitted_among(workspace: Workspace, paths: Collection[str]) -> list[str]:
    files = workspace.checkout.files
    assert isinstance(files, WorkFiles)
    return sorted(files.edited_or_untracked(paths)) if paths else []


def _stale_on(workspace: Workspace, paths: Sequence[str]) -> list[ResolvedMemory]:
    """Return the stale memories of some uncommitted files. Later, nothing would tell who changed them."""
    memories = dict.fromkeys(row.index_row.memory for path in paths for row in workspace.index.locations_at(path))
    return [memory for memory in workspace.resolver().resolve(memories) if memory.state == "stale"]
