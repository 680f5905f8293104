"""Proposals from a transcript, by rules alone."""

from gitmem.agents.transcripts.turns import Transcript
from gitmem.results import Proposal


def propose(transcript: Transcript) -> list[Proposal]:
    raise NotImplementedError
