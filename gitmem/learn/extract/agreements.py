"""Decisions that the user makes by agreeing to what the agent suggested, or by answering its question."""

from __future__ import annotations

import re

from gitmem.learn.extract import prose, statements
from gitmem.learn.extract.prose import has, opens
from gitmem.results.history import Proposal

_YES = (
    r"y|ya|yes|yeah|yea|yep|yup|ok|okay|k|sure|agreed?|i agree|(?:that |sounds? )?(?:good|right|fine|great|works)|fair"
    r"|(?:that )?makes sense|go (?:ahead|for it|with)|do (?:it|that)|let'?s (?:do|go)|lgtm|\+1|deal|approved|perfect"
)
_RESERVED = r"but|no|not|don'?t|instead|wait|actually|think about|what|how|why"
_SUGGESTS = (
    r"(?i)\b(?:I(?:'d| would)? (?:recommend|suggest|propose|prefer|lean towards?|favou?r)(?: that)?(?: we)?"
    r"|I(?:'d| would)(?= (?:go|use|keep|put|store|pick|choose|make|move|stick|rather)\b)|I think we should|we should"
    r"|my (?:recommendation|suggestion|preference)(?: is(?: to)?|:)|(?:it's|it is|it would be) (?:better|safer) to"
    r"|(?:a |the )(?:better|safer|cleaner) \w+ (?:is|would be)(?: to)?|how about) "
)
_OFFERS = r"(?i)\b(?:(?:I|we) (?:could|can)|(?:shall|should) (?:I|we)|(?:do you )?want me to) "
_FAVOURS = r"(?:is|would be) (?:the |a )?(?:better|best|safer|simpler|right)|fits better|makes more sense"
_ALTERNATIVE = r"instead(?: of)?|rather than|over"
_CHORE = (
    r"also|too|(?:re)?start\w*|(?:re)?run\w*|commit\w*|push\w*|rebas\w+|check\w*|look\w*|wait\w*|readme|changelog"
    r"|add\w* (?:an? |some )?(?:\w+ )?tests?|clean\w* up|first"
)
_ORDINALS = {"first": "1", "former": "1", "a": "1", "second": "2", "latter": "2", "b": "2", "third": "3", "c": "3"}
_PICK = (
    r"(?i)(?:(?:let'?s |we'?ll )?(?:go with|do|use|take) )?(?:the |option |number |#)?"
    r"([123abc]|first|second|third|former|latter)(?: one| option)?(?=$|[,.!]| (?:please|pls|because|since|then|-))"
)
_OPTION = r"(?im)(?:^[-* ]{0,4}(?:option )?|\(|\boption )([123abc])[.):]\**\s((?:(?! \([123abc]\)|\. [A-Z]).){1,400})"


def agreed(suggestion: str, reply: str) -> Proposal | None:
    """The decision, mostly in the agent's words. Leave to carry on ("shall I run the tests?") is none."""
    said, answer = prose.sentences(suggestion), prose.sentences(reply)
    if not said or not answer or statements.is_aside(answer[0]):
        return None
    body = prose.opening(answer[0])[1]
    if pick := re.match(_PICK, body):
        return _picked(suggestion, pick[1].lower(), _reason(body, "".join(answer[1:2]))[1])
    if opens(_YES, answer[0]) and not has(_RESERVED, prose.clauses(prose.reasoned(answer[0])[0])[0]):
        found = (_suggested(sentence, following) for sentence, following in zip(said, [*said[1:], ""], strict=True))
        return None if has("but|instead", answer[0]) else next(filter(None, found), None)
    return _answered(said[-1], answer)


def _reason(sentence: str, following: str) -> tuple[str, str | None]:
    """After a choice, whatever is asserted next is its reason."""
    claim, why = prose.reasoned(sentence)
    parts = re.split(r": |, (?=(?:which|so|as) )| [-\u2013\u2014] ", claim, maxsplit=1)
    if not why and len(parts) > 1:
        claim, why = parts[0], re.sub(r"^which ", "it ", parts[1]).rstrip(".")
    asserts = has(statements.FINITE, following) and not statements.is_aside(following)
    if not why and asserts and not statements.is_task(following) and not opens("i|want|ok", following):
        why = following.rstrip(".")
    return claim, why


def _suggested(sentence: str, following: str) -> Proposal | None:
    plain = sentence.replace("\u2019", "'").rstrip("?")
    match = re.search(_SUGGESTS, plain) or (re.search(_OFFERS, plain) if has(_ALTERNATIVE, plain) else None)
    if not match and not has(_FAVOURS, plain):
        return None
    claim, why = _reason(plain[match.end() :] if match else plain, following)
    if has(_CHORE, claim) or not (why or has(_ALTERNATIVE, plain)) or not prose.standalone(claim, None):
        return None
    if match and opens(_ALTERNATIVE, plain):
        claim += f", {plain[0].lower()}{plain[1 : match.start()]}".rstrip(", ")
    thing = match and (opens(r"an?|the|(?!bring)\w{2,}ing", claim) or not claim[:1].islower())
    return _decision(f"Decided on {claim}" if thing else claim, why, sentence)


def _picked(suggestion: str, pick: str, why: str | None) -> Proposal | None:
    for match in re.finditer(_OPTION, suggestion):
        if _ORDINALS.get(match[1].lower(), match[1]) == _ORDINALS.get(pick, pick):
            claim, given = _reason(match[2], "")
            why = why or given or prose.reasoned(suggestion[match.end() :][: prose.MAX_SENTENCE].partition("\n")[0])[1]
            return _decision(f"Chosen: {claim}", why, match[2]) if why and not has(_CHORE, claim) else None
    return None


def _answered(question: str, answer: list[str]) -> Proposal | None:
    """One side of "this or that?", with a reason. The question is kept, since the answer says little without it."""
    choice, why = _reason(prose.opening(answer[0])[1].replace(", ", ": ", 1), "".join(answer[1:2]))
    if not question.endswith("?") or not has("or", question) or has(_CHORE, question) or not why:
        return None
    if not prose.content(choice) & prose.content(question) or statements.is_aside(why):
        return None
    return _decision(f"{question} {prose.finished(choice)}", why, answer[0])


def _decision(claim: str, why: str | None, quotation: str) -> Proposal:
    return Proposal(text=prose.finished(claim), kind="decision", why=why, evidence=quotation)
