"""What hooks know of an agent's edits. It stands apart from `own_edits.py`, which is slow to import."""

from collections.abc import Collection
from typing import NamedTuple


class Edits(NamedTuple):
    """An agent's edits in one work tree."""

    since: int = 0  # When its turn began, in nanoseconds. It is 0 if no hook saw that.
    head: str | None = None  # Where HEAD was then.
    paths: Collection[str] = ()  # The files that its editing tools named.
    anywhere: bool = False  # It also ran something that may have changed any file.
