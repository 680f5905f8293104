"""What settling the review queue in one go comes to. Not public API, but for the JSON of `review --answers`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

StepAction = Literal["confirm", "revise", "forget", "accept", "reject", "wait"]


@dataclass(frozen=True, kw_only=True)
class Step:
    """What is done with one memory or proposal. `was` is its text, and `text` the new one."""

    id: str
    action: StepAction
    was: str
    text: str | None = None
    on: tuple[str, ...] = ()
    why: str | None = None
    forbids: tuple[str, ...] = ()  # The patterns and commands of new guards.


@dataclass(frozen=True, kw_only=True)
class Questions:
    """The prompts for a model, each with the ids that it asks about."""

    prompts: tuple[tuple[str, tuple[str, ...]], ...]
    left_out: int  # How many more there are than were asked about.
    for_a_person: int
