"""The lasting statements in one message of the user's, each made to stand alone and given its reason."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from gitmem.learn.extract import prose, statements
from gitmem.learn.extract.grammar import FINITE_VERB, Surroundings, is_aside, is_task
from gitmem.learn.extract.prose import has, opens, word_count
from gitmem.results.history import Proposal

_CORRECTING_SENTENCES = 3  # How far into a message its opening "no" reaches.
_MIN_SENTENCE_WORDS = 4  # For a sentence to explain another, or to be what another points back to.
_MIN_REMARK_WORDS = 3
_MIN_CONTENT_WORDS = 2

# How a message opens that rejects what the agent did.
_REJECTS = (
    r"no+(?=[,.!]|$| (?:no|we|use|don'?t|it|its|that|the|put|keep)\b)|nope|nah|wrong|stop|wait|ugh|not quite|again"
    r"|not like that|that'?s (?:wrong|not)|don'?t do that|why (?:did|are|would) you|i (?:already )?(?:told you|said)"
    r"|(?:that|this) (?:won'?t|wont|will not|can'?t) work|you keep|not (?!sure|yet|now|bad)\w+"
    r"|(?:please )?(?:revert|undo) (?:that|this|it)"
)
_ORDERS_WORK = (
    r"(?:(?:can|could) (?:you|u) |let'?s |now )?(?:add|build|create|implement|write|make|set up|generate|refactor"
    r"|update|change|convert|draft|clean)|(?:i|we) (?:need|want)"
)
# How a sentence opens that gives the reason for the one before it.
_EXPLAINS = r"because|otherwise|it|its|it'?s|they|they'?re|that way|that'?s (?:how|why|what)|last time|the reason"
# A second clause that no comma sets off: "don't edit the schema it's generated".
_RUN_ON_CLAUSE = r"(?<=\w )(?:it'?s|it (?:is|was|\w+s)|they(?:'?re| are)) \w+"


def statements_in(message: str, last_file: str | None, *, is_reply: bool) -> Iterator[Proposal]:
    """Yield a proposal for each sentence that lasts. `last_file` is what "that file" would mean."""
    sentences = prose.before_material(prose.sentences(message))
    corrects = is_reply and bool(sentences) and opens(_REJECTS, sentences[0])
    orders_work = False
    used_as_reason = None
    antecedent = ""  # The sentence before, if this one may point back to it.
    for number, (sentence, following) in enumerate(prose.with_following(sentences)):
        body = prose.split_opening(sentence).body
        explained = _explains(following)
        proposal = None
        if sentence != used_as_reason and not is_aside(body):
            around = Surroundings(explained, corrects and number < _CORRECTING_SENTENCES, orders_work)
            proposal = _statement_in(sentence, antecedent, last_file, around)
        if proposal is None:
            if not corrects and opens(_ORDERS_WORK, body):
                orders_work = True
            antecedent = sentence if _is_plain_statement(body) else ""
            continue

        antecedent = ""
        used_as_reason = None
        why = proposal.why or None
        if explained and not why:
            used_as_reason = following
            why = following.rstrip(".!")
        # Two sentences that were joined are no exact quotation if more than a space stood between them.
        evidence = proposal.evidence if proposal.evidence in message else sentence
        yield dataclasses.replace(proposal, why=why, evidence=evidence)


def _explains(sentence: str) -> bool:
    return opens(_EXPLAINS, sentence) and word_count(sentence) >= _MIN_SENTENCE_WORDS and not is_aside(sentence)


def _is_plain_statement(body: str) -> bool:
    if word_count(body) < _MIN_SENTENCE_WORDS or is_task(body) or is_aside(body):
        return False
    return prose.stands_alone(body)


def _statement_in(sentence: str, antecedent: str, last_file: str | None, around: Surroundings) -> Proposal | None:
    """Return a proposal for the sentence, or else for the longest tail of it that lasts and can stand alone."""
    file = None if antecedent else last_file  # After a plain statement, "it" points at that and not at a file.
    whole_body = prose.split_opening(sentence).body
    if opens(_ORDERS_WORK, whole_body) and not around.corrects:
        around = around._replace(orders_work=True)

    for part in prose.tails(sentence):
        interjections, body = prose.split_opening(part)
        if is_aside(body):
            continue
        claim, why = prose.split_reason(body)
        explained = around.explained or bool(why) or _has_remark(claim)
        kind = statements.kind_of(interjections, body, around._replace(explained=explained))
        if kind is None:
            continue

        text = prose.make_standalone(claim, file)
        evidence = part
        if part != sentence:
            # What came before a tail holds the antecedent of "never edit it", and the subject of a reason.
            whole = prose.make_standalone(whole_body, file)
            if whole and not is_task(whole_body):
                text, why = prose.split_reason(whole)
                evidence = sentence
        elif not text and antecedent:
            text = f"{prose.as_sentence(prose.split_opening(antecedent).body)} {prose.as_sentence(claim)}"
            evidence = f"{antecedent} {sentence}"
        if text and len(prose.content_words(text)) >= _MIN_CONTENT_WORDS:
            outcome = "failed" if kind == "attempt" else None
            return Proposal(text=prose.as_sentence(text), kind=kind, why=why, outcome=outcome, evidence=evidence)
    return None


def _has_remark(claim: str) -> bool:
    """Return whether a claim gives its reason without a conjunction: "Don't edit the schema, it's generated"."""
    for clause in prose.clauses(claim)[1:]:
        if word_count(clause) >= _MIN_REMARK_WORDS and has(FINITE_VERB, clause):
            return True
    return has(_RUN_ON_CLAUSE, claim)
