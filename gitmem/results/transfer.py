"""What an import added, and what it left out."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from gitmem.errors import GitmemError
from gitmem.results.history import Proposal


@dataclass(frozen=True, kw_only=True)
class Added:
    """A memory that was made from a line of a file. `id` is None in a dry run."""

    file: str
    line: int
    id: str | None
    kind: str
    text: str
    why: str | None
    on: tuple[str, ...]
    about: tuple[str, ...]
    tags: tuple[str, ...]
    private: bool


@dataclass(frozen=True)
class Gone:
    """A line that was left out because it cites `name`, a file, symbol or version that no longer exists."""

    file: str
    line: int
    name: str
    now: str | None = None  # Of a version: what the project has instead, as in "go.mod has 1.24".


@dataclass(frozen=True)
class Skipped:
    """A line that was refused. Its text is not repeated here, since it may hold a credential."""

    file: str
    line: int
    reason: str


@dataclass
class Report:
    """The outcome of one import.

    `records` counts the exported records that were new, and `known` the rules and records that were not.
    `revised` has the memories that were brought up to date with their files.
    """

    files: list[str] = field(default_factory=list)
    added: list[Added] = field(default_factory=list)
    records: int = 0
    known: int = 0
    gone: list[Gone] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    revised: list[Added] = field(default_factory=list)

    @contextlib.contextmanager
    def skipping(self, file: str, line: int) -> Iterator[None]:
        """Note a GitmemError from the block as a skipped line, so that the import goes on."""
        try:
            yield
        except GitmemError as error:
            self.skipped.append(Skipped(file, line, error.message))
