"""Signs that a session has taught something, which make it worth asking the agent to record a lesson.

A sign only prompts a question, so these tests are looser than those for a proposal. A hook runs them on every prompt.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from gitmem.learn.extract import prose, typed
from gitmem.learn.extract.prose import has, opens

if TYPE_CHECKING:
    from gitmem.learn.transcripts.turns import Turn

Sign = Literal["correction", "repair", "given-up"]

_MIN_WORDS = 4  # A bare "no" or "no, thanks" answers a question, and teaches nothing.
_SHORT_RULE = r"(?:no,? use|(?:always|never) use) (?!(?:it|that|this|both)\b)\w+"

# How a message opens that rejects what the agent did.
_REJECTS = (
    r"no+(?=[,.!]| ?[\u2013\u2014]| -| (?:no|we|i|use|don'?t|do|it|its|that|the|put|keep|remove|revert)\b)"
    r"|nope|nah|wrong|stop|not quite"
    r"|not like that|don'?t|do not|why (?:did|are|would) you|you keep|(?:please )?(?:revert|undo)"
)
_CORRECTS = (
    r"(?:that|this|it|part)(?:'?s| is) (?:wrong|incorrect|not (?:right|correct|true|how|what))|i (?:already )?told you"
    r"|you (?:forgot|broke|shouldn'?t|should not|should have|can'?t|must)|(?:that|this) (?:won'?t|will not) work"
)
_STATES_A_RULE = (
    r"(?:^|(?<=[,;:] )|(?:we|you|should|must|please|pls|also|and|but|so|to) )(?:always|never)|from now on|going forward"
    r"|in (?:the )?future,|next time|(?<!i )(?<!n't )remember|(?:keep|have|bear) in mind|on purpose|by design"
    r"|we (?:don'?t|do not) (?:use|want|allow|support|do)|we (?:use|prefer|decided|chose|agreed|tried|only use)"
    r"|(?:don'?t|do not) (?:ever|use|edit|touch)|our (?:convention|policy|rule|style)|wherever (?:we can|possible)"
    r"|in this (?:repo|repository|project|code ?base),? we|i(?:'d| would)? (?:\w+ly )?prefer \w+ \w+|must(?: not|n'?t)"
    r"|(?:be )?careful|watch out|heads[ -]up"
    r"|^(?:actually,? |please )?use \S+(?: \S+){0,4},? (?:not|instead of|rather than)"
    r"|^(?:whenever|every time) you|is (?:intentional|deliberate)|^in this (?:repo|project|code ?base)|^fyi"
    r"|^(?:this|our) (?:repo|repository|project|code ?base) uses|^i said"
    r"|as a rule|^avoid|^stop \w+ing|by hand|^\w+s (?:live|go|belong) (?:in|under)|(?:is|it'?s) (?:auto-?)?generated"
)
_FOR_THE_MOMENT = r"for now|right now|this time|yet|never ?mind|worry|(?:is|that'?s|it'?s) (?:fine|ok|okay|good)"
_GIVES_UP = (
    r"did(?:n'?t| not) (?:work|help)|made (?:no difference|\w+ (?:worse|slower))|had no effect|dead end"
    r"|(?:try|take|use|need) (?:a different|another) approach|(?:approach|that|this) (?:won'?t|will not) work"
    r"|(?:let me|i'?ll|i will) (?:revert|roll back|back out|undo)|i(?:'ve| have)? (?:reverted|rolled back|backed out)"
)


def of_a_lesson(turns: Sequence[Turn]) -> Sign | None:
    """Return the strongest sign that some turns hold a lesson, or None if they show none."""
    from gitmem.learn.extract import commands

    if any(turn.role == "user" and in_prompt(turn.text) for turn in turns):
        return "correction"
    if _gives_up(turns):
        return "given-up"
    if any(commands.repairs(turns)):
        return "repair"
    return None


def in_prompt(text: str) -> bool:
    """Return whether a prompt corrects the agent or states a rule. Questions and pasted text do neither."""
    sentences = typed.sentences(text)
    if sum(map(prose.word_count, sentences)) < _MIN_WORDS and not opens(_SHORT_RULE, text):
        return False
    if opens(_REJECTS, sentences[0]) and not has(_FOR_THE_MOMENT, sentences[0]):
        return True
    statements = [one for one in sentences if not one.endswith("?") and not has(_FOR_THE_MOMENT, one)]
    return any(has(f"{_CORRECTS}|{_STATES_A_RULE}", statement) for statement in statements)


def _gives_up(turns: Sequence[Turn]) -> bool:
    """Return whether the agent, having edited something, says that it was in vain."""
    has_edited = False
    for turn in turns:
        has_edited = has_edited or turn.role == "edit"
        if has_edited and turn.role == "assistant":
            statements = [sentence for sentence in prose.sentences(turn.text) if not sentence.endswith("?")]
            if any(has(_GIVES_UP, statement) for statement in statements):
                return True
    return False
