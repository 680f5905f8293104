"""What setting up a coding agent reports."""

from dataclasses import dataclass, field
from typing import Literal

# The first three are said of a settings file, and the last two of a file that holds exported memory.
FileAction = Literal["created", "changed", "deleted", "generated", "cleared"]
# How `ask-at-end` stands after `setup`. The last two are as the user or an earlier run left it.
Asking = Literal["turned on", "on", "off"]


@dataclass(frozen=True)
class Outcome:
    """What `git mem setup` did for one client, what it could not do, and what is left for the user."""

    agent: str
    changes: dict[str, FileAction] = field(default_factory=dict)  # By path from the root.
    problems: list[str] = field(default_factory=list)
    todo: list[str] = field(default_factory=list)
