"""Proposals from a transcript, through the user's own agent."""

from collections.abc import Callable

from gitmem.agents.transcripts.turns import Transcript
from gitmem.results import Proposal


def propose(
    transcript: Transcript, agent: str | None, command: str | None, warn: Callable[[str], None]
) -> list[Proposal]:
    raise NotImplementedError
