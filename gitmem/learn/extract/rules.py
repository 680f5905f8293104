"""Proposals from a transcript, by rules alone. A wrong proposal costs more than a missed one."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence

from gitmem.learn.extract import agreements, messages, nearby, prose, repairs
from gitmem.learn.transcripts.turns import Transcript, Turn
from gitmem.model.credentials import SecretScanner
from gitmem.results.history import Proposal


def propose(transcript: Transcript, scanner: SecretScanner) -> list[Proposal]:
    """Return what a session taught, in its order and each thing once. A statement with a credential is left out."""
    turns = transcript.turns
    attempts = list(repairs.attempts(turns))
    tried = [attempt for _, attempt in attempts]
    fixes = [(position, fix) for position, fix in repairs.fixes(turns) if not _backs_out(fix, tried)]
    positioned = [*_stated_by_user(turns), *fixes, *attempts]

    by_wording: dict[frozenset[str], Proposal] = {}
    for _, proposal in sorted(positioned, key=lambda pair: pair[0]):
        if not _holds_credential(proposal, scanner):
            by_wording[frozenset(prose.content_words(proposal.text))] = proposal
    return list(by_wording.values())


def _backs_out(fix: Proposal, attempts: Sequence[Proposal]) -> bool:
    """Return whether a fix only undoes a failed attempt. That makes the command pass again, but repairs nothing."""
    return any(fix.evidence in attempt.evidence or attempt.evidence in fix.evidence for attempt in attempts)


def _holds_credential(proposal: Proposal, scanner: SecretScanner) -> bool:
    return any(scanner.find(text) for text in (proposal.text, proposal.why or "", proposal.evidence))


def _stated_by_user(turns: Sequence[Turn]) -> Iterator[tuple[int, Proposal]]:
    """Yield what the user stated or agreed to, tied to the files around it, each with the position of its turn."""
    for position, turn in enumerate(turns):
        if turn.role != "user":
            continue
        for proposal in _in_user_turn(turns, position):
            paths = nearby.paths_concerned(turns, position, proposal.text, proposal.kind)
            if proposal.kind == "fact":
                yield position, dataclasses.replace(proposal, on=paths)
            else:
                yield position, dataclasses.replace(proposal, about=paths)


def _in_user_turn(turns: Sequence[Turn], position: int) -> list[Proposal]:
    """Return a turn's statements, and what it agrees to unless it states a decision in its own words."""
    message = turns[position].text
    is_reply = position > 0
    stated = list(messages.statements_in(message, nearby.last_file(turns, position), is_reply=is_reply))
    if not is_reply or any(proposal.kind == "decision" for proposal in stated):
        return stated
    previous = turns[position - 1]
    if previous.role != "assistant":
        return stated
    agreed = agreements.agreed_decision(previous.text, message)
    if agreed is None:
        return stated
    others = [proposal for proposal in stated if proposal.evidence not in agreed.evidence]
    return [agreed, *others]
