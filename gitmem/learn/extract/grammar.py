"""What the rules for every kind of statement share: classes of words, and telling asides and tasks from the rest.

Each pattern is a choice of words or phrases, for `prose.has` and `prose.opens`.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmem.learn.extract.prose import has, opens

# Words that make a sentence hold every time. Common misspellings count.
UNIVERSAL = r"always|alwasy|allways|never|nver|ever|whenever|every ?time|anywhere|everywhere|anymore"
# How a prohibition opens.
DO_NOT = r"don'?t|do not|dont'|avoid|stop(?= \w+ing)|quit(?= \w+ing)|no more|you (?:can'?t|cannot|shouldn'?t|mustn'?t)"
# One thing is set against another: "cents, not floats", but not "it is not ready" or "over there".
CONTRAST = r"instead of|rather than|(?<!do )(?<!is )(?<!are )(?<!'s )(?<!does )not|over(?! to| the| there| here)"
# Words that point at one thing or person at hand.
DEFINITE = r"the|this|that|these|those|it|its|them|my|your|i|im|you|u|he|she|they|there|thats|here|now|line"
# Verbs that say how to work, as against what to work on.
METHOD_VERB = r"use|prefer|put|keep|stick|call|import|raise|throw|return|log|store|name|wrap|pass|go through|run|write"
PAST_VERB = r"was|were|did|didn'?t|had|got|saw|broke|went|ran|said|thought|meant|just \w+ed"
# Signs of a clause with a verb of its own. A word in -s between two others is taken for one.
FINITE_VERB = (
    r"it'?s|they'?re|we|(?:it|they|that) \w+|is|are|isn'?t|aren'?t|has|can'?t|won'?t|will|do(?:es)?n'?t"
    r"|(?<=\w )\w+[^\Ws]s(?= )|too \w+|\w+er to"
)
# Remarks on how a result looks, or on what a screen shows, are about the task at hand.
TASTE = (
    r"too (?:big|small|\w+ht|strong|dark|wide|long|short)|a (?:bit|little)|looks?"
    r"|nicer|prettier|red(?=,)|blue|\d+(?:px|rem|em)"
)
ON_SCREEN = r"see|shows?|display\w*|appears?|clicks?|buttons?|modal|screen|dropdown"

_QUESTION = (
    r"why|what|whats|how|which|who|(?:where|when) (?:is|are|do|does|did|should)|any (?:idea|reason|chance)"
    r"|(?:can|could|would|will|should|shall|do|does|did|is|are|was|were|have|has|isn'?t|aren'?t|shouldn'?t|don'?t)"
    r" (?:you|u|we|i|it|this|that|there|the(?= \w+ \w+))"
)
# Words that tie a sentence to the moment, or mark it as a guess or as chat.
_FLEETING = (
    r"for now|yet|right now|today|tonight|tomorrow|this time|for the moment|at the moment|temporarily|just this once"
    r"|(?:in|for) this (?:pr|commit|session|task|one|change|ticket|case|branch|run|pass|diff)|(?:until|till|while) i"
    r"|this (?:week|morning|afternoon)|later|never ?mind|no (?:worries|rush|need|idea|problem)|for (?:the|a) demo"
    r"|(?:on|by|until|before) (?:mon|tues|wednes|thurs|fri)day|next week|idk|dunno|says|just th(?:at|is|e) \w+"
    r"|maybe|perhaps|not sure|wonder(?:ing)?|might want|i guess|haha|lol|brb|still (?:fail|broken|get|see|not|does)\w*"
)
_TASK_VERB = (
    r"add|fix|make|write|create|rename|move|remove|delete|update|change|run|show|check|look|find|read|open|try|go"
    r"|implement|refactor|explain|tell|give|list|print|revert|undo|commit|push|bump|set|replace|convert|see|help"
    r"|let|lets|build|start|finish|continue|do|get|take|send|draft|split|extract|clean|merge|rebase|install|generate"
)
_REQUEST = r"(?:can|could) (?:you|u)|(?:i|we) (?:need|want) (?:an?|to|you)"
# Many task verbs are nouns too, as in "commit messages are ...".
_PLURAL_SUBJECT = r"(?i)\w+ (?!this|its)(?:\w+ )?\w+s (?:are|go|must|should\w*|need|have|use|live|follow|start)\b"


class Surroundings(NamedTuple):
    """What the rest of a message says about one of its sentences."""

    explained: bool  # The sentence comes with a reason.
    corrects: bool  # The message rejects what the agent did.
    orders_work: bool  # The message orders a piece of work, whose requirements sound like rules.


def is_aside(sentence: str) -> bool:
    """Return whether a sentence is a question, a guess, chat, or something that holds only for the moment."""
    return sentence.rstrip("!. ").endswith("?") or opens(_QUESTION, sentence) or has(_FLEETING, sentence)


def is_task(sentence: str) -> bool:
    """Return whether a sentence is an order or a request, such as "rename the helper"."""
    return opens(f"{_TASK_VERB}|{_REQUEST}", sentence) and not re.match(_PLURAL_SUBJECT, sentence)
