"""Decisions that the user makes by agreeing to what the agent suggested."""

from __future__ import annotations

import re

from gitmem.agents.extract import prose
from gitmem.agents.extract.prose import has, opens
from gitmem.results import Proposal

_YES = (
    r"y|yes|yeah|yea|yep|yup|ok|okay|k|sure|agreed?|i agree|(?:that |sounds? )?(?:good|right|fine|great|works)|fair"
    r"|(?:that )?makes sense|go (?:ahead|for it|with)|do (?:it|that)|let'?s (?:do|go)|lgtm|\+1|deal|approved|ship it"
)
_RESERVED = r"but|no|not|don'?t|instead|wait|actually|for now|later|think about"
_SUGGESTS = (
    r"(?i)\b(?:I(?:'d| would)? (?:recommend|suggest|propose|lean towards?|favou?r)(?: that)?(?: we)?"
    r"|I(?:'d| would)(?= (?:go|use|keep|put|store|pick|choose|make|move|stick)\b)|I think we should|we (?:should|could)"
    r"|my (?:recommendation|suggestion|preference)(?: is(?: to)?|:)|(?:it's|it is|it would be) (?:better|safer) to"
    r"|(?:a |the )(?:better|safer|cleaner) \w+ (?:is|would be)(?: to)?|(?:shall|should) (?:I|we)|how about"
    r"|(?:do you )?want me to) "
)
_WEIGHED = r"instead of|rather than|over|because|since|so that|so|avoids?|keeps|means|otherwise|that way"
_ORDINALS = {"first": "1", "former": "1", "a": "1", "second": "2", "latter": "2", "b": "2", "third": "3", "c": "3"}
_PICK = (
    r"(?i)(?:(?:let'?s |we'?ll )?(?:go with|do|use|take) )?(?:the |option |number |#)?"
    r"([123abc]|first|second|third|former|latter)(?: one| option)?(?=$|[,.!]| (?:please|pls|because|since|then|-))"
)
_OPTION = r"(?i)[-* ]{0,4}(?:option )?\(?([123abc])[.):]\**\s(.+)"


def agreed(suggestion: str, reply: str) -> Proposal | None:
    """The decision, in the agent's words. Leave to carry on ("shall I run the tests?") is none."""
    first = next(iter(prose.sentences(reply)), "")
    if first.endswith("?") or has(_RESERVED, prose.reasoned(first)[0]):
        return None
    body = prose.opening(first)[1]
    if (pick := re.match(_PICK, body)) and (option := _option(suggestion, pick[1].lower())):
        claim, why = prose.reasoned(option)
        why = prose.reasoned(body)[1] or why
        return _decision(f"Chosen: {claim}", why, option) if why or len(prose.clauses(claim)) > 1 else None
    if not opens(_YES, first):
        return None
    said = prose.sentences(suggestion)
    for sentence, following in zip(said, [*said[1:], ""], strict=False):
        if match := re.search(_SUGGESTS, sentence.replace("\u2019", "'")):
            claim, why = prose.reasoned(sentence[match.end() :].rstrip("?"))
            if not why and opens(r"it|that|this|they|otherwise", following) and not following.endswith("?"):
                why = following.rstrip(".")
            offer = sentence.endswith("?") and not has(r"instead of|rather than", claim)
            if not offer and (why or has(_WEIGHED, claim)) and prose.standalone(claim, None):
                thing = opens(r"an?|the|\w{2,}ing", claim) and not opens("bring", claim)
                return _decision(f"Decided on {claim}" if thing else claim, why, sentence)
    return None


def _option(suggestion: str, pick: str) -> str | None:
    for line in suggestion.splitlines():
        match = re.match(_OPTION, line[: prose.MAX_SENTENCE])
        if match and _ORDINALS.get(match[1].lower(), match[1]) == _ORDINALS.get(pick, pick):
            return match[2]
    return None


def _decision(claim: str, why: str | None, quotation: str) -> Proposal:
    return Proposal(text=prose.finished(claim), kind="decision", why=why, evidence=quotation)
