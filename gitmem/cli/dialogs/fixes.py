"""Saying which change a fix guards, and asking when that is unclear."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gitmem.cli.render.fixes import UNCLEAR, commit_line, guard_advice, guarded_changes
from gitmem.cli.terminal import inputs
from gitmem.cli.terminal.output import note, show_lines
from gitmem.model.vocabulary import Via

if TYPE_CHECKING:
    from gitmem import Memory
    from gitmem.backend import Backend


def settle(repo: Backend, memory: Memory, *, everywhere: bool, via: Via) -> None:
    """Say what a fix that was just written guards. If that is unclear, a person at a terminal chooses."""
    if memory.candidates and via == "human" and inputs.attended():
        commit = _ask(memory)
        if commit:
            memory = repo.revise(memory.id, commit=commit, everywhere=everywhere, via=via)
    for change in guarded_changes(memory):
        note(f"Guards {change}")
    for line in guard_advice(memory):
        note(line)


def _ask(memory: Memory) -> str | None:
    """Return the commit that the user picks among a fix's candidates, or None."""
    by_key = {str(number): cause for number, cause in enumerate(memory.candidates, 1)}
    show_lines([f"{UNCLEAR}. Which was it?", *(f"  {key}  {commit_line(cause)}" for key, cause in by_key.items())])
    key = inputs.choose({key: commit_line(cause).split()[0] for key, cause in by_key.items()} | {inputs.QUIT: "none"})
    return by_key[key].commit if key in by_key else None
