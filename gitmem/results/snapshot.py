"""All memory of a checkout at one moment, for reading away from the repository. Not public API."""

from typing import NamedTuple

from gitmem.model.records import Content, Scope
from gitmem.results.memory import Event, Memory


class HistoryStep(NamedTuple):
    """One version of a memory, beside what it replaced."""

    event: Event
    content: Content
    before: Content | None  # That of its parent.
    in_force: bool


class MemoryWithHistory(NamedTuple):
    memory: Memory
    places: tuple[Scope, ...]  # Where its evidence and its scopes are now, or last were.
    history: tuple[HistoryStep, ...]  # Parents first.


class Snapshot(NamedTuple):
    name: str
    branch: str | None
    commit: str | None
    taken: str
    private: bool
    memories: list[MemoryWithHistory]  # Newest first.
    files: list[str]
    globs: dict[str, list[str]]  # The files that each glob of a memory matches.
