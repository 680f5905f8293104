"""A memory, or a change to one, as it is given: before it is checked, and its code is looked up."""

from collections.abc import Sequence
from typing import NamedTuple


class Forbidden(NamedTuple):
    """Guards as they are given. Each pattern has the example at its position. None means that none were given."""

    patterns: Sequence[str] | None = None
    examples: Sequence[str] | None = None
    commands: Sequence[str] | None = None
    unconfirmed: bool = False  # An agent wrote them, whoever stores them now.

    @property
    def is_given(self) -> bool:
        return (self.patterns, self.examples, self.commands) != (None, None, None)


class Draft(NamedTuple):
    """Nothing in it is checked yet. With `on` and `about` both None, they are read from the text."""

    text: str
    kind: str | None = None
    on: Sequence[str] | None = None
    about: Sequence[str] | None = None
    why: str | None = None
    tags: Sequence[str] = ()
    pinned: bool = False
    outcome: str | None = None
    created: str | None = None
    source: str | None = None  # Where it came from, for error messages.
    commit: str | None = None  # The revision that made a fix. Without `on`, what it changed is the evidence.
    forbidden: Forbidden = Forbidden()


class Revision(NamedTuple):
    """A change to a memory, as it is given. Whatever is None stays as it is."""

    text: str | None = None
    kind: str | None = None
    on: Sequence[str] | None = None
    about: Sequence[str] | None = None
    why: str | None = None
    tags: Sequence[str] | None = None
    pinned: bool | None = None
    outcome: str | None = None
    commit: str | None = None
    forbidden: Forbidden = Forbidden()
