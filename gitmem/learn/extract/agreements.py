"""Decisions that the user makes by agreeing to what the agent suggested, or by answering its question."""

from __future__ import annotations

import re

from gitmem.learn.extract import prose
from gitmem.learn.extract.grammar import FINITE_VERB, is_aside, is_task
from gitmem.learn.extract.prose import Reasoned, has, opens
from gitmem.results.history import Proposal

_YES = (
    r"y|ya|yes|yeah|yea|yep|yup|ok|okay|k|sure|agreed?|i agree|(?:that |sounds? )?(?:good|right|fine|great|works)|fair"
    r"|(?:that )?makes sense|go (?:ahead|for it|with)|do (?:it|that)|let'?s (?:do|go)|lgtm|\+1|deal|approved|perfect"
)
_RESERVATION = r"but|no|not|don'?t|instead|wait|actually|think about|what|how|why"
# What stands before the agent's suggestion. An offer counts as one only when it names an alternative.
_SUGGESTS = (
    r"(?i)\b(?:I(?:'d| would)? (?:recommend|suggest|propose|prefer|lean towards?|favou?r)(?: that)?(?: we)?"
    r"|I(?:'d| would)(?= (?:go|use|keep|put|store|pick|choose|make|move|stick|rather)\b)|I think we should|we should"
    r"|my (?:recommendation|suggestion|preference)(?: is(?: to)?|:)|(?:it's|it is|it would be) (?:better|safer) to"
    r"|(?:a |the )(?:better|safer|cleaner) \w+ (?:is|would be)(?: to)?|how about) "
)
_OFFERS = r"(?i)\b(?:(?:I|we) (?:could|can)|(?:shall|should) (?:I|we)|(?:do you )?want me to) "
_FAVOURS = r"(?:is|would be) (?:the |a )?(?:better|best|safer|simpler|right)|fits better|makes more sense"
_ALTERNATIVE = r"instead(?: of)?|rather than|over"
# Leave to do one of these is no decision.
_CHORE = (
    r"also|too|(?:re)?start\w*|(?:re)?run\w*|commit\w*|push\w*|rebas\w+|check\w*|look\w*|wait\w*|readme|changelog"
    r"|add\w* (?:an? |some )?(?:\w+ )?tests?|clean\w* up|first"
)
# A reply such as "let's go with option 2" or "the latter, because ...".
_PICK = (
    r"(?i)(?:(?:let'?s |we'?ll )?(?:go with|do|use|take) )?(?:the |option |number |#)?"
    r"(?P<label>[123abc]|first|second|third|former|latter)(?: one| option)?"
    r"(?=$|[,.!]| (?:please|pls|because|since|then|-))"
)
# One of the agent's options, labelled "1.", "(b)" or "Option 3:". It runs to the next label, sentence or line.
_OPTION = (
    r"(?im)(?:^[-* ]{0,4}(?:option )?|\(|\boption )(?P<label>[123abc])[.):]\**\s"
    r"(?P<text>(?:(?! \([123abc]\)|\. [A-Z]).){1,400})"
)
_NUMBERS = {"first": "1", "former": "1", "a": "1", "second": "2", "latter": "2", "b": "2", "third": "3", "c": "3"}
# A colon, a dash, or a comma before "which", "so" or "as".
_BEFORE_REMARK = r": |, (?=(?:which|so|as) )| [-\u2013\u2014] "


def agreed_decision(agent_message: str, reply: str) -> Proposal | None:
    """Return the decision that a reply makes, mostly in the agent's words.

    Leave to carry on ("shall I run the tests?") is none.
    """
    asked = prose.sentences(agent_message)
    answered = prose.sentences(reply)
    if not asked or not answered:
        return None
    answer, following = next(prose.with_following(answered))
    if is_aside(answer):
        return None

    body = prose.split_opening(answer).body
    pick = re.match(_PICK, body)
    if pick:
        return _picked_option(agent_message, pick["label"], _choice_and_reason(body, following).why)
    if not _says_yes(answer):
        return _answered_question(asked[-1], answer, following)
    if has("but|instead", answer):
        return None
    suggestions = (_suggestion(sentence, after) for sentence, after in prose.with_following(asked))
    return next(filter(None, suggestions), None)


def _says_yes(answer: str) -> bool:
    head = prose.first_clause(prose.split_reason(answer).claim)
    return opens(_YES, answer) and not has(_RESERVATION, head)


def _choice_and_reason(sentence: str, following: str) -> Reasoned:
    """Return a choice with its reason, which is whatever is asserted next, even without a "because"."""
    claim, why = prose.split_reason(sentence)
    if not why and re.search(_BEFORE_REMARK, claim):
        claim, remark = re.split(_BEFORE_REMARK, claim, maxsplit=1)
        why = re.sub(r"^which ", "it ", remark).rstrip(".")
    if not why and _is_assertion(following):
        why = following.rstrip(".")
    return Reasoned(claim, why)


def _is_assertion(sentence: str) -> bool:
    if is_aside(sentence) or is_task(sentence) or opens("i|want|ok", sentence):
        return False
    return has(FINITE_VERB, sentence)


def _suggestion(sentence: str, following: str) -> Proposal | None:
    """Return the decision that one of the agent's sentences suggests, if it gives a reason or an alternative."""
    plain = sentence.replace("\u2019", "'").rstrip("?")
    has_alternative = has(_ALTERNATIVE, plain)
    lead_in = re.search(_SUGGESTS, plain)
    if not lead_in and has_alternative:
        lead_in = re.search(_OFFERS, plain)
    if not lead_in and not has(_FAVOURS, plain):
        return None

    suggested = plain[lead_in.end() :] if lead_in else plain
    claim, why = _choice_and_reason(suggested, following)
    if has(_CHORE, claim) or not (why or has_alternative) or not prose.stands_alone(claim):
        return None
    if not lead_in:
        return _decision(claim, why, sentence)

    if opens(_ALTERNATIVE, plain):  # "Instead of polling, we could use a queue": the alternative goes last.
        alternative = plain[0].lower() + plain[1 : lead_in.start()]
        claim += f", {alternative}".rstrip(", ")
    is_noun_phrase = opens(r"an?|the|(?!bring)\w{2,}ing", claim) or not claim[:1].islower()
    if is_noun_phrase:
        claim = f"Decided on {claim}"
    return _decision(claim, why, sentence)


def _picked_option(agent_message: str, label: str, users_reason: str | None) -> Proposal | None:
    """Return the option with this label as a decision, if the user or the agent gave a reason for it."""
    for option in re.finditer(_OPTION, agent_message):
        if _number(option["label"]) != _number(label):
            continue
        claim, agents_reason = _choice_and_reason(option["text"], "")
        rest_of_line = agent_message[option.end() : option.end() + prose.MAX_SENTENCE].partition("\n")[0]
        why = users_reason or agents_reason or prose.split_reason(rest_of_line).why
        if not why or has(_CHORE, claim):
            return None
        return _decision(f"Chosen: {claim}", why, option["text"])
    return None


def _number(label: str) -> str:
    """Return "2" for "2", "B", "second" and "latter"."""
    return _NUMBERS.get(label.lower(), label)


def _answered_question(question: str, answer: str, following: str) -> Proposal | None:
    """Return the decision when an answer takes one side of "this or that?", with a reason.

    The question is kept, since the answer says little without it.
    """
    if not question.endswith("?") or not has("or", question) or has(_CHORE, question):
        return None
    # In "Postgres, we need joins", the first comma does the work of a colon.
    body = prose.split_opening(answer).body.replace(", ", ": ", 1)
    choice, why = _choice_and_reason(body, following)
    if not why or is_aside(why):
        return None
    if prose.content_words(choice).isdisjoint(prose.content_words(question)):
        return None
    return _decision(f"{question} {prose.as_sentence(choice)}", why, answer)


def _decision(claim: str, why: str | None, quotation: str) -> Proposal:
    return Proposal(text=prose.as_sentence(claim), kind="decision", why=why, evidence=quotation)
