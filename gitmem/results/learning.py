"""What a run of `learn` comes to. Not public API."""

from __future__ import annotations

from dataclasses import dataclass

from gitmem.results.history import Proposal


@dataclass(frozen=True, kw_only=True)
class Learned:
    """The new proposals, and how many sessions were read."""

    proposals: tuple[Proposal, ...]
    earlier: tuple[Proposal, ...]  # Those that an earlier run offered, and that still wait.
    read: int
    read_before: int
    failed: int
    by_model: bool
