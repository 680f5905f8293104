"""Noting, at each event of a turn, what the request at its end will need."""

from __future__ import annotations

from collections.abc import Sequence

from gitmem.agents.events import HookEvent
from gitmem.agents.turn_notes import TurnNotes, turn_notes
from gitmem.git.workfiles import WorkFiles
from gitmem.model.records import Anchor
from gitmem.operations.workspace import Workspace
from gitmem.state.resolved import ResolvedMemory


def note(workspace: Workspace, event: HookEvent, files: Sequence[Anchor], stale: Sequence[ResolvedMemory]) -> None:
    """Note an event, given the files that it touched and the stale memories that it was answered with."""
    root = workspace.repo.root
    with turn_notes(workspace.repo.state_dir, event.session) as notes:
        if event.moment == "start" and not notes.began:
            notes.begin_turn(workspace.repo.head)
            stale = [*stale, *_stale_by_uncommitted_work(workspace)]
        elif event.moment == "prompt" and event.prompt.strip():  # Some clients send our own request as a prompt.
            notes.begin_turn(workspace.repo.head)
            _note_prompt(notes, event.prompt)
        elif event.moment == "after-tool":
            notes.note_result(event)
            if event.writes or event.may_edit:
                notes.note_edits(root, [file.path for file in files if event.writes], anywhere=event.may_edit)
        notes.found_stale += [memory.version.id for memory in stale if not notes.has_edited(root, memory.checks.paths)]


def _note_prompt(notes: TurnNotes, prompt: str) -> None:
    from gitmem.learn import signs

    notes.just_asked = False
    if not notes.sign and signs.in_prompt(prompt):
        notes.note_sign("correction")


def _stale_by_uncommitted_work(workspace: Workspace) -> list[ResolvedMemory]:
    """Return what is stale because of edits from before the session, which could not be told from its own later."""
    files = workspace.checkout.files
    assert isinstance(files, WorkFiles)
    edited = [path for path in files.uncommitted if workspace.index.locations_at(path)]
    memories = dict.fromkeys(row.index_row.memory for path in edited for row in workspace.index.locations_at(path))
    return [memory for memory in workspace.resolver().resolve(memories) if memory.state == "stale"]
