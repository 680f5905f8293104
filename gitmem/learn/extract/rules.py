"""Proposals from a transcript, by rules alone. A wrong proposal costs more than a missed one."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence

from gitmem.learn.extract import agreements, nearby, prose, repairs, statements
from gitmem.learn.extract.prose import has, opens
from gitmem.learn.extract.statements import Setting
from gitmem.learn.transcripts.turns import Transcript, Turn
from gitmem.model.credentials import SecretScanner
from gitmem.results.history import Proposal

_REJECTS = (
    r"no+(?=[,.!]|$| (?:no|we|use|don'?t|it|its|that|the|put|keep)\b)|nope|nah|wrong|stop|wait|ugh|not quite|again"
    r"|not like that|that'?s (?:wrong|not)|don'?t do that|why (?:did|are|would) you|i (?:already )?(?:told you|said)"
    r"|(?:that|this) (?:won'?t|wont|will not|can'?t) work|you keep|not (?!sure|yet|now|bad)\w+"
    r"|(?:please )?(?:revert|undo) (?:that|this|it)"
)
_ORDERS = (
    r"(?:(?:can|could) (?:you|u) |let'?s |now )?(?:add|build|create|implement|write|make|set up|generate|refactor"
    r"|update|change|convert|draft|clean)|(?:i|we) (?:need|want)"
)
_EXPLAINS = r"because|otherwise|it|its|it'?s|they|they'?re|that way|that'?s (?:how|why|what)|last time|the reason"


def propose(transcript: Transcript) -> list[Proposal]:
    """In the order of the session, each once."""
    turns = transcript.turns
    attempts = list(repairs.attempts(turns))
    # Backing a failed attempt out makes the command pass again, but repairs nothing.
    fixes = [
        (at, fix)
        for at, fix in repairs.fixes(turns)
        if not any(fix.evidence in tried.evidence or tried.evidence in fix.evidence for _, tried in attempts)
    ]
    found = sorted([*_stated(turns), *fixes, *attempts], key=lambda pair: pair[0])
    safe = (
        one
        for _, one in found
        if all(SecretScanner().find(text) is None for text in (one.text, one.why or "", one.evidence))
    )
    return list({frozenset(prose.content(proposal.text)): proposal for proposal in safe}.values())


def _stated(turns: Sequence[Turn]) -> Iterator[tuple[int, Proposal]]:
    for at, turn in enumerate(turns):
        if turn.role != "user":
            continue
        before = turns[at - 1] if at else None
        found = list(_in_message(turn.text, nearby.last_file(turns, at), answers=before is not None))
        agreed = before and before.role == "assistant" and agreements.agreed(before.text, turn.text)
        if agreed and not any(one.kind == "decision" for one in found):
            found = [agreed, *(one for one in found if one.evidence not in agreed.evidence)]
        for proposal in found:
            files = nearby.concerned(turns, at, proposal.text, proposal.kind)
            on, about = (files, ()) if proposal.kind == "fact" else ((), files)
            yield at, dataclasses.replace(proposal, on=on, about=about)


def _in_message(message: str, file: str | None, *, answers: bool) -> Iterator[Proposal]:
    said = prose.without_material(prose.sentences(message))
    corrects = answers and bool(said) and opens(_REJECTS, said[0])
    specifies, used = False, None
    previous = ""  # A plain statement, which the next sentence may point back to.
    for number, (sentence, following) in enumerate(zip(said, [*said[1:], ""], strict=False)):
        body = prose.opening(sentence)[1]
        explains = opens(_EXPLAINS, following) and len(following.split()) > 3 and not statements.is_aside(following)
        reason = following.rstrip(".!") if explains else None
        setting = Setting(explained=explains, corrects=corrects and number < 3, specifies=specifies)
        found = None
        if sentence != used and not statements.is_aside(body):
            found = _in_sentence(sentence, previous, None if previous else file, setting)
        if found:
            used = following if explains and not found.why else None
            yield dataclasses.replace(
                found, why=found.why or reason, evidence=found.evidence if found.evidence in message else sentence
            )
        specifies = specifies or (not corrects and not found and opens(_ORDERS, body))
        plain = not found and len(body.split()) > 3 and not statements.is_task(body) and not statements.is_aside(body)
        previous = sentence if plain and prose.standalone(body, None) else ""


def _in_sentence(sentence: str, previous: str, file: str | None, setting: Setting) -> Proposal | None:
    whole = prose.opening(sentence)[1]
    if opens(_ORDERS, whole) and not setting.corrects:
        setting = setting._replace(specifies=True)
    for part in prose.tails(sentence):
        lead, body = prose.opening(part)
        claim, why = prose.reasoned(body)
        # "Don't edit the schema, it's generated" gives its reason without a conjunction.
        remark = any(len(clause.split()) > 2 and has(statements.FINITE, clause) for clause in prose.clauses(claim)[1:])
        remark = remark or has(r"(?<=\w )(?:it'?s|it (?:is|was|\w+s)|they(?:'?re| are)) \w+", claim)
        explained = setting.explained or remark or bool(why)
        kind = not statements.is_aside(body) and statements.kind_of(lead, body, setting._replace(explained=explained))
        if not kind:
            continue
        text, evidence = prose.standalone(claim, file), part
        # What came before holds the antecedent of "never edit it", and the subject of a reason.
        if part != sentence and not statements.is_task(whole) and (wider := prose.standalone(whole, file)):
            text, why = prose.reasoned(wider)
            evidence = sentence
        elif not text and previous and part == sentence:
            text = f"{prose.finished(prose.opening(previous)[1])} {prose.finished(claim)}"
            evidence = f"{previous} {sentence}"
        if text and len(prose.content(text)) > 1:
            outcome = "failed" if kind == "attempt" else None
            return Proposal(text=prose.finished(text), kind=kind, why=why, outcome=outcome, evidence=evidence)
    return None
