"""Whether a user's sentence holds beyond the task at hand, and as which kind of memory.

Most of what sounds like a rule in a session is a requirement or a bug report. So only a few forms count, in which
people lay down a rule in so many words. Throughout, `claim` is a sentence without its interjections and its reason.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmem.learn.extract.prose import first_clause, has, opens
from gitmem.model.vocabulary import StatementKind

# Verbs that say how to work, as against what a program is to do.
_METHOD = (
    r"use|prefer|put|keep|import|raise|throw|log|store|name|wrap|run|write|edit|touch|modify|commit|push|force[ -]push"
    r"|rebase|squash|merge|amend|deploy|mock|expose|hard-?code|pin|bump|install|regenerate|go through|rely|depend"
)
_PROGRAMS_DUTY = r"show|display|print|output|return|exit|render|open|ask|prompt|redirect|fall|default|start|fail"
_NO_ORDER = r"\w+[^e]ed|\w+[^s]s|\w{2,}[^r]ing|seen?|saw|heard|been|had|was|got|get|did|thought|the|an?|on|in|\d+"
_AT_HAND = r"the|this|that|these|those|it|its|them|my|your|an?|option|both|one|any\w*|\d\w*"
_DO_NOT = r"don'?t|do not|avoid|stop(?= \w+ing)"
_CONTRAST = r"not|never|instead of|rather than|over"
_AS_A_HABIT = (
    r"by hand|manually|directly|in (?:\w+ )?(?:tests|commits|commit messages|production)|(?:to|on) (?:main|master)"
)
_FOR_GOOD = r"from now on|going forward|as a rule|(?:in|across|throughout) (?:this|our) (?:repo\w*|project|code ?base)"
_WHEREVER = r"wherever (?:we can|possible)"
_WHENEVER = r"(?:whenever|every time|any ?time) you (?:add|change|touch|edit|modify) [^,]+, \w+"
_ON_PURPOSE = r"on purpose|by design|is (?:intentional|deliberate)"
_REMINDER = r"remember(?! to)|in mind"
_HAS_ITS_PLACE = r"(?:\w+ ){0,2}\w+s (?:live|go|belong) (?:in|under|next to) \S+"
_CHOSEN = r"we(?:'ve| have)? (?:decided|chose|agreed|settled on|standardi[sz]ed on)|we(?:'re| are) sticking with"
_CHOOSING = rf"let'?s (?:go|stick) with (?!(?:{_AT_HAND})\b)\S+"
_TRIED = r"we(?:'ve| have)? (?:already |once )?tried .*\b(?:before|ago|last (?:year|quarter|month))\b.* (?:and|but)"
_TOOL = r"`?(?:npm|npx|pnpm|yarn|bun|pip|uv|poetry|conda|pytest|unittest|jest|vitest|maven|gradle|docker|podman)\b`?"
_NOT_OURS_TO_EDIT = r"(?:the |any )?(?:(?:auto-?)?generated|vendored) (?:files|code)"
_GENERATED = r"\S*[./]\S+ (?:is|are) (?:auto-?)?(?:generated|vendored)"
_WARNING = r"careful|watch out|be aware|heads[ -]up"
_HAZARD = r"(?:is|are) (?:shared|frozen|generated)|wipes|corrupts?|overwrites|(?:not|isn'?t) \w+[ -]safe|real \w+s"

# Words that tie a sentence to the moment or the speaker, or mark it as a guess or a report.
_FLEETING = (
    r"now(?<!from now)|yet|today|tonight|tomorrow|this time|for the moment|temporarily|later|never ?mind|again|still"
    r"|(?:in|for|on) this (?!repo|project|code)\w+|maybe|perhaps|probably|not sure|i think|i guess|seems?|i|i'm|me|my"
    r"|above|below|as well|too|(?:step|phase|task|option|line) \d+|currently|for some reason"
)


class Surroundings(NamedTuple):
    """What the rest of a message says about one of its sentences."""

    interjections: str
    explained: bool  # The sentence comes with a reason.
    corrects: bool  # The message rejects what the agent did.
    in_a_task: bool  # The message orders work or reports a bug, and its requirements sound like rules.


def kind_of(claim: str, around: Surroundings) -> StatementKind | None:
    """Return the kind of memory that a claim states, or None if it may not last."""
    if has(_FLEETING, claim):
        return None
    if has(_FOR_GOOD, f"{around.interjections} {claim}") and _says_how(claim):
        return "convention"
    if _is_team_habit(claim, around) or opens(_WHENEVER, claim):
        return "convention"
    if opens(rf"(?:never|don'?t|do not) (?:edit|touch|modify) {_NOT_OURS_TO_EDIT}", claim):
        return "convention"
    if has(_WHEREVER, claim) and opens("we (?:should )?(?:use|be using|prefer)", claim):
        return "convention"
    if has(_ON_PURPOSE, claim) and not has("not|if|whether|unless|or|you", claim):
        return "decision"
    if has(_REMINDER, around.interjections) and _describes(claim):
        return "gotcha"
    if opens(_GENERATED, claim) or (has(_WARNING, around.interjections) and has(_HAZARD, claim)):
        return "gotcha"
    if opens(_TRIED, claim):
        return "attempt"
    if around.explained and opens(_CHOSEN, claim):
        return "decision"
    if around.in_a_task:
        is_reasoned_rule = around.explained and opens(rf"(?:always|never) (?:{_METHOD})", claim)
        return "convention" if is_reasoned_rule else None
    if around.explained and opens(_CHOOSING, claim):
        return "decision"
    if _is_standing_order(claim) or _forbids(claim, around) or _corrects_a_habit(claim, around):
        return "convention"
    if _prefers_a_tool(claim):
        return "convention"
    return None


def _describes(claim: str) -> bool:
    """Return whether a claim says how things are, and asks for nothing."""
    return has("is|are|has|have|uses?|runs?", claim) and not has(
        r"you\w*|should|needs?|wants?|to be|just|\w+ing to", claim
    )


def _says_how(claim: str) -> bool:
    """Return whether a claim says how to work. In "find the bug in this repo", the repository is only the place."""
    rest = re.sub(rf"(?i)^(?:{_FOR_GOOD}),? ", "", claim)
    if opens(r"(?:run|write|edit|commit|push|merge|install|bump|deploy)", rest) and has(r"repo\w*|project", claim):
        return False
    if rest != claim and opens(r"(?:\w+ ){0,2}\w+s are (?:always |never )?(?:stored|kept|named|wrapped|written)", rest):
        return True
    return opens(rf"(?:we )?(?:always |never |only |(?:{_DO_NOT}) )?(?:{_METHOD})|avoid|{_HAS_ITS_PLACE}", rest)


def _is_team_habit(claim: str, around: Surroundings) -> bool:
    """Return whether a claim is like "we never use floats". "We never log the error" reports a bug."""
    general_object = rf"(?!(?:{_AT_HAND})\b)\S+"
    if opens(rf"we (?:always|never|don'?t ever) (?:{_METHOD}) {general_object}", claim):
        return around.explained or not around.in_a_task or has("remember", around.interjections)
    we_use = r"we (?:only |don'?t |do not )?(?:use|prefer|allow)|(?:this|our) (?:repo\w*|project|code ?base) uses"
    if around.in_a_task or not opens(rf"(?:{we_use}) {general_object}", claim):
        return False
    return around.explained or around.corrects or has(rf"{_CONTRAST}|here|don'?t", claim)


def _is_standing_order(claim: str) -> bool:
    """Return whether a claim is like "never log request bodies". "Always fails" and "never saw that" are reports."""
    order = re.match(r"(?i)(?:you (?:should|must) )?(?:always|never(?: ever)?|(?:don'?t|do not) ever) (.+ .+)", claim)
    return order is not None and not opens(f"{_NO_ORDER}|{_PROGRAMS_DUTY}", order[1])


def _forbids(claim: str, around: Surroundings) -> bool:
    """Return whether a "don't" holds beyond the task: it names a habit, or a whole class of things and a reason."""
    order = re.match(rf"(?i)(?:(?:don'?t|do not) (?:{_METHOD})|avoid|stop using) (?P<object>.+)", first_clause(claim))
    if order is None:
        return False
    if has(_AS_A_HABIT, order["object"]):
        return True
    if around.explained and re.fullmatch(r"\S+[./]\w\S*", order["object"]) and has("edit", claim):  # A file.
        return True
    only_bounds_the_task = has(r"touch|modify|edit|commit|push|run|merge|deploy", first_clause(claim))
    return around.explained and not only_bounds_the_task and not opens(_AT_HAND, order["object"])


def _prefers_a_tool(claim: str) -> bool:
    """Return whether a claim is like "use pnpm, not npm". A project chooses such tools once, so it needs no reason."""
    one_then_the_other = rf"use {_TOOL},? (?:{_CONTRAST}) {_TOOL}"
    the_other_way_round = rf"(?:don'?t use|do not use|stop using) {_TOOL}[,;] (?:we )?use {_TOOL}"
    return opens(f"{one_then_the_other}|{the_other_way_round}", claim)


def _corrects_a_habit(claim: str, around: Surroundings) -> bool:
    """Return whether a claim is like "no, use httpx, not requests", or "no, fixtures go in conftest.py"."""
    if around.corrects and opens(_HAS_ITS_PLACE, claim):
        return True
    name = rf"(?!(?:{_AT_HAND})\b)\S+"
    sets_one_against_another = opens(rf"use {name}(?: \S+){{0,3}},? (?:{_CONTRAST}) {name}", claim)
    return sets_one_against_another and (around.corrects or around.explained)
