"""Proposals from a transcript, by rules alone. A wrong proposal costs more than a missed one."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence

from gitmem.learn.extract import messages, nearby, prose, repairs
from gitmem.learn.transcripts.turns import Transcript, Turn
from gitmem.model.credentials import SecretScanner
from gitmem.results.history import Proposal


def propose(transcript: Transcript, scanner: SecretScanner) -> list[Proposal]:
    """Return what a session taught, in its order and each thing once. A statement with a credential is left out."""
    turns = transcript.turns
    positioned = [*_stated_by_user(turns), *repairs.fixes(turns)]

    by_wording: dict[frozenset[str], Proposal] = {}
    for _, proposal in sorted(positioned, key=lambda pair: pair[0]):
        if not _holds_credential(proposal, scanner):
            by_wording[frozenset(prose.content_words(proposal.text))] = proposal
    return list(by_wording.values())


def _holds_credential(proposal: Proposal, scanner: SecretScanner) -> bool:
    return any(scanner.find(text) for text in (proposal.text, proposal.why or "", proposal.evidence))


def _stated_by_user(turns: Sequence[Turn]) -> Iterator[tuple[int, Proposal]]:
    """Yield what the user stated, tied to the files around it, each with the position of its turn."""
    for position, turn in enumerate(turns):
        if turn.role != "user":
            continue
        for proposal in messages.statements_in(turn.text, nearby.last_file(turns, position)):
            if not _repeats_the_agent(proposal, turns[:position]):
                about = nearby.paths_concerned(turns, position, proposal.text, proposal.kind)
                yield position, dataclasses.replace(proposal, about=about)


def _repeats_the_agent(proposal: Proposal, earlier: Sequence[Turn]) -> bool:
    """Return whether the user only pasted back what the agent had said or written."""
    quotation = prose.normalized(proposal.evidence)
    return any(quotation in prose.normalized(turn.text) for turn in earlier if turn.role != "user")
