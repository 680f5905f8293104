"""Proposals from a transcript, by rules alone. A wrong proposal costs more than a missed one."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence

from gitmem.agents.extract import agreements, nearby, prose, repairs, statements
from gitmem.agents.extract.prose import has, opens
from gitmem.agents.transcripts.turns import Transcript, Turn
from gitmem.results import Proposal

_REJECTS = (
    r"no+(?=[,.!]|$| (?:no|we|use|don'?t|it|its|that|the|put|keep)\b)|nope|nah|wrong|stop|wait|ugh|not quite|again"
    r"|not like that|that'?s (?:wrong|not)|don'?t do that|why (?:did|are|would) you|i (?:already )?(?:told you|said)"
    r"|(?:please )?(?:revert|undo) (?:that|this|it)"
)
_EXPLAINS = r"because|otherwise|it|its|it'?s|they|they'?re|that way|that'?s (?:how|why|what)|last time|the reason"


def propose(transcript: Transcript) -> list[Proposal]:
    """In the order of the session, each once."""
    turns = transcript.turns
    found = sorted([*_stated(turns), *repairs.fixes(turns), *repairs.attempts(turns)], key=lambda pair: pair[0])
    return list({frozenset(prose.content(proposal.text)): proposal for _, proposal in found}.values())


def _stated(turns: Sequence[Turn]) -> Iterator[tuple[int, Proposal]]:
    for at, turn in enumerate(turns):
        if turn.role != "user":
            continue
        before = turns[at - 1] if at else None
        found = list(_in_message(turn.text, nearby.last_file(turns, at), answers=before is not None))
        if before and before.role == "assistant" and not any(proposal.kind == "decision" for proposal in found):
            found += filter(None, [agreements.agreed(before.text, turn.text)])
        for proposal in found:
            files = nearby.concerned(turns, at, proposal.text, proposal.kind)
            on, about = (files, ()) if proposal.kind == "fact" else ((), files)
            yield at, dataclasses.replace(proposal, on=on, about=about)


def _in_message(message: str, file: str | None, *, answers: bool) -> Iterator[Proposal]:
    said = prose.sentences(message)
    corrects = answers and bool(said) and opens(_REJECTS, said[0])
    used = None
    for number, (sentence, following) in enumerate(zip(said, [*said[1:], ""], strict=False)):
        if sentence == used or statements.is_aside(prose.opening(sentence)[1]):
            continue
        explains = opens(_EXPLAINS, following) and len(following.split()) > 3 and not statements.is_aside(following)
        reason = following.rstrip(".!") if explains else None
        for part in prose.tails(sentence):
            if proposal := _statement(part, reason, file, corrects=corrects and number < 2):
                if reason and proposal.why == reason:
                    used = following
                yield dataclasses.replace(proposal, evidence=part)
                break


def _statement(part: str, reason: str | None, file: str | None, *, corrects: bool) -> Proposal | None:
    lead, body = prose.opening(part)
    claim, why = prose.reasoned(body)
    text = prose.standalone(claim, file)
    if not text or len(prose.content(text)) < 2 or statements.is_aside(body):
        return None
    # "Don't edit the schema, it's generated" gives its reason without a conjunction.
    remark = any(len(clause.split()) > 2 and has(statements.FINITE, clause) for clause in prose.clauses(claim)[1:])
    kind = statements.kind_of(lead, body, explained=bool(why or reason or remark), corrects=corrects)
    if kind is None:
        return None
    outcome = "failed" if kind == "attempt" else None
    return Proposal(text=prose.finished(text), kind=kind, why=why or reason, outcome=outcome)
