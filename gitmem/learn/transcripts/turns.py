"""A session, whichever client held it."""

from typing import Literal, NamedTuple

# Who spoke, or what a tool did.
TurnRole = Literal["user", "assistant", "read", "edit", "command"]


class Turn(NamedTuple):
    """What a person typed, what the agent said, or one use of a tool with its result.

    Nothing that a client or gitmem injected is in it: no rule files, reminders, summaries or hook context.
    """

    role: TurnRole
    text: str = ""  # For a command, the beginning and end of its output; for an edit, of the new text.
    paths: tuple[str, ...] = ()  # Files read or edited, relative to the root of the work tree.
    command: str = ""
    failed: bool = False

    @property
    def is_spoken(self) -> bool:
        """Whether it is a message, and not the use of a tool."""
        return self.role in ("user", "assistant")


class Transcript(NamedTuple):
    """The turns of one session, oldest first."""

    client: str  # Its name; or `text` for a plain conversation, and `unknown` for JSON in no known format.
    turns: list[Turn]
