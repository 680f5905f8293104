"""All memory of a checkout at one moment, for reading away from the repository. Not public API."""

from typing import NamedTuple

from gitmem.model.records import Content, Scope
from gitmem.results.history import Proposal
from gitmem.results.memory import Event, Memory


class HistoryStep(NamedTuple):
    """One version of a memory, beside what it replaced."""

    event: Event
    content: Content
    before: Content | None  # That of its parent.
    in_force: bool


class Quotation(NamedTuple):
    """One run of deciding lines, as it is now."""

    path: str
    first: int
    lines: tuple[str, ...]


class MemoryWithHistory(NamedTuple):
    memory: Memory
    places: tuple[Scope, ...]  # Where its evidence and its scopes are now, or last were.
    history: tuple[HistoryStep, ...]  # Parents first.
    deciding: tuple[Quotation, ...]  # Of the evidence that holds.
    applies_everywhere: bool  # It is a rule, a property or a pin of the whole project.
    stamp: str  # With it, an answer is refused once the memory or its code has changed.


class WaitingProposal(NamedTuple):
    proposal: Proposal
    places: tuple[Scope, ...]
    stamp: str


class Code(NamedTuple):
    """The names of a checkout's code."""

    files: list[str]
    globs: dict[str, list[str]]  # The files that each glob of a memory matches.
    symbols: dict[str, list[str]]  # Those of each file that was read, in their order there.
    central_files: list[str]  # The most used first.
    central_symbols: list[str]  # The same, as `FILE::SYMBOL`.


class Snapshot(NamedTuple):
    name: str
    work_tree: str  # A hash of its path.
    branch: str | None
    commit: str | None
    taken: str
    private: bool
    memories: list[MemoryWithHistory]  # Newest first.
    proposals: list[WaitingProposal]
    queue: list[str]  # The ids of the memories and proposals that need a look, worst first.
    code: Code
