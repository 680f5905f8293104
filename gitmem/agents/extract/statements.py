"""Whether a user's sentence holds beyond the task at hand, judged by its grammar.

A task is an imperative about something definite ("rename the helper"). What lasts is generic: it has a habitual
"we", a bare plural, a quantifier, a prohibition, or a choice with its alternative or reason.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmem.agents.extract.prose import clauses, has, opens

_QUESTION = (
    r"why|what|whats|how|which|who|(?:where|when) (?:is|are|do|does|did|should)|any (?:idea|reason|chance)"
    r"|(?:can|could|would|will|should|shall|do|does|did|is|are|was|were|have|has|isn'?t|aren'?t|shouldn'?t|don'?t)"
    r" (?:you|u|we|i|it|this|that|there|the(?= \w+ \w+))"
)
_PASSING = (
    r"for now|yet|right now|today|tonight|tomorrow|this time|for the moment|at the moment|temporarily|just this once"
    r"|(?:in|for) this (?:pr|commit|session|task|one|change|ticket|case|branch|run|pass|diff)|(?:until|till|while) i"
    r"|this (?:week|morning|afternoon)|later|never ?mind|no (?:worries|rush|need|idea|problem)|for (?:the|a) demo"
    r"|maybe|perhaps|not sure|wonder(?:ing)?|might want|i guess|haha|lol|brb|still (?:fail|broken|get|see|not|does)\w*"
)
_STANDING = (
    r"from now on|going forward|in (?:the )?future|future reference|next time|as a rule|in general|for the record"
    r"|(?:in|across|throughout|for) (?:this|the|our) (?:whole |entire )?(?:repo|repository|project|code ?base|team)"
    r"|(?:around|round) here|(?:our|the|house|team|company|by) (?:convention|policy|rule|style|standard)|rule(?=:)"
    r"|remember(?! to| when| what)|keep in mind|i (?:already )?told you|on purpose|by design|intentional(?:ly)?"
    r"|deliberate(?:ly)?|source of truth|no exceptions"
)
_UNIVERSAL = r"always|alwasy|allways|never|nver|ever|whenever|every ?time|anywhere|everywhere|anymore"
_NOT = r"don'?t|do not|dont'|avoid|stop(?= \w+ing)|quit(?= \w+ing)|no more|you (?:can'?t|cannot|shouldn'?t|mustn'?t)"
_CONTRAST = r"instead of|rather than|(?<!do )(?<!is )(?<!are )(?<!'s )(?<!does )not|over(?! to| the| there| here)"
_DEFINITE = r"the|this|that|these|those|it|its|them|my|your|i|im|you|u|he|she|they|there|thats|here|now|line"
_TASK = (
    r"add|fix|make|write|create|rename|move|remove|delete|update|change|run|show|check|look|find|read|open|try|go"
    r"|implement|refactor|explain|tell|give|list|print|revert|undo|commit|push|bump|set|replace|convert|see|help"
    r"|let|lets|build|start|finish|continue|do|get|take|send|draft|split|extract|clean|merge|rebase|install|generate"
)
_METHOD = r"use|prefer|put|keep|stick|call|import|raise|throw|return|log|store|name|wrap|pass|go through|run|write"
_CONDUCT = r"worry|bother|forget|know|care|think|see|understand|get|like|mind|need|want|explain|ask|apologi[sz]e|wait"
_DUTY = (
    r"must|mustn'?t|should|shouldn'?t|ha(?:s|ve) to|needs?|requires?|may not|(?:is|are) (?:not |n't )?"
    r"(?:allowed|required|banned|forbidden|mandatory|off[ -]limits)"
)
_PLACED = (
    r"(?:go|goes|lives?|belongs?|stays?|sits?|comes?) (?:from|in|into|under|next to|beside|alongside|through|via|behind|with|on)"
    r"|(?:is|are|gets?) (?:always |never |all |only )?(?:stored|kept|named|prefixed|written|handled|done|managed"
    r"|defined|pinned|squashed|owned|in (?:utc|cents)|\w+[_-]?case|append[ -]only|immutable|read[ -]only)"
    r"|(?:are|is) (?:always|never)|(?:uses?|follows?|returns?|starts? with|ends? (?:with|in)|gets?)(?= \S)"
)
_HAZARD = (
    r"careful|beware|watch out|dangerous|fragile|footgun|gotcha|silently|vendored"
    r"|(?:is|are|it'?s|that'?s|they'?re) (?:auto-?)?generated"
    r"|(?:gets?|be|is|are) (?:overwritten|regenerated|wiped|clobbered)|(?:not|isn'?t|aren'?t) (?:\w+[ -])?"
    r"(?:safe|idempotent|reentrant|atomic)|(?:will|\w+'ll|would|can) (?:\w+ )?(?:break|corrupt|deadlock|wipe|crash|hang"
    r"|lock|fail|drop|take down)|rate[ -]limit(?:s|ed)|(?:only works|works only)|deprecated|(?:hits|points at) prod\w*"
)
_HARM = r"breaks?|fails?|hangs?|crash(?:es)?|corrupts?|deadlocks?|wipes?|dies|blows? up|chokes?|loses?|times? out"
_CHOSEN = (
    r"(?:we|i|team)(?:'ve| have| has)? (?:already |all )?(?:decided|chose|agreed|settled|picked|opted|went with"
    r"|standardi[sz]ed|(?:switched|moved|migrated) (?:to|from|off|away)|dropped)|decided|decision is"
    r"|(?:we'?re|we are) (?:not )?(?:going with|sticking|staying|standardi[sz]ing|dropping|keeping|moving (?:to|off))"
    r"|(?:we'?re|we are) not (?:going to|gonna|\w+ing)|we won'?t"
)
_CHOOSING = (
    r"(?:let'?s|we'?ll|we will|we should|we'?re (?:going to|gonna)|i'?d rather|i want to) (?:just |not )?"
    r"(?:go|use|keep|stick|stay|do|switch|store|drop|put|make|have)|go(?:ing)? with|stick(?:ing)? (?:with|to)"
    r"|stay(?:ing)? (?:on|with)|switch(?:ing)? to|we'?re using|i prefer|\S+ it is"
)
_PAST = r"was|were|did|didn'?t|had|got|saw|broke|went|ran|said|thought|meant|just \w+ed"
_PLAN = r"need|want|should|can|could|might|may|will|are|have(?! a (?:rule|policy))|still|now|just|gotta|\w+[^e]ed|good"
FINITE = (
    r"it'?s|they'?re|we|(?:it|they|that) \w+|is|are|isn'?t|aren'?t|has|can'?t|won'?t|will|do(?:es)?n'?t"
    r"|(?<=\w )\w+[^\Ws]s(?= )|too \w+|\w+er to"
)
_TASTE = r"too (?:big|small|\w+ht|strong|dark|wide|long|short)|a (?:bit|little)|looks?|nicer|prettier|\d+(?:px|rem|em)"
_WHENEVER = r"(?:when(?:ever)?|any ?time|every ?time|each time|before|after|if) (?:you|u|we|\w+ing)"
_EVERY = (
    r"(?:for|on|with|to|in) (?:any|every new|all new|new \w+s|anything)|for every\w*"
    r"|(?:before|after|with) (?:every|each|any)"
)
_PLURAL = r"(?:[\w/.`*-]+ ){0,3}[\w/.`*-]*[^\Wsu]s`?"


class Setting(NamedTuple):
    """What surrounds a sentence."""

    explained: bool  # It comes with a reason.
    corrects: bool  # Its message rejects what the agent did.
    specifies: bool  # Its message orders a piece of work, whose requirements sound like rules.


def is_aside(sentence: str) -> bool:
    """A question, a guess, chat, or something that holds only for the moment."""
    return sentence.rstrip("!. ").endswith("?") or opens(_QUESTION, sentence) or has(_PASSING, sentence)


def is_task(sentence: str) -> bool:
    """An order. Many such verbs are nouns too: "commit messages are ..."."""
    noun = re.match(
        r"(?i)\w+ (?!this|its)(?:\w+ )?\w+s (?:are|go|must|should\w*|need|have|use|live|follow|start)\b", sentence
    )
    return opens(rf"{_TASK}|(?:can|could) (?:you|u)|(?:i|we) (?:need|want) (?:an?|to|you)", sentence) and not noun


def kind_of(lead: str, body: str, setting: Setting) -> str | None:
    """`lead` is the interjections before `body`."""
    head = clauses(body)[0]
    marked = has(_STANDING, f"{lead} {body}")
    if has(r"(?:we|i|someone|they)(?:'ve| have)? (?:already |once )?tried|tried \S+(?: \S+){0,4} before", head):
        past = has(r"we|before|once|ago|last (?:year|month|quarter|sprint|time)", body)
        return "attempt" if past and len(body.split()) > 7 else None
    if _decides(body, head, setting):
        return "decision"
    if _warns(lead, body):
        return "gotcha"
    if _is_rule(body, head, setting):
        return "gotcha" if has(_HAZARD, body) else "convention"
    if marked and not has(_PAST, head) and (not is_task(head) or has(_STANDING, lead) or opens(_METHOD, head)):
        return "convention"
    told = has(r"fyi|btw|note|heads[ -]up|reminder|important|actually|so you know", lead) or setting.corrects
    return "fact" if told and _is_description(body, head) else None


def _decides(body: str, head: str, setting: Setting) -> bool:
    if opens(_CHOSEN, head):
        return not opens(r"\S+ (?:\S+ ){1,2}(?:done|finished|here|there|shipping|merging)", head)
    if opens(_CHOOSING, head) or has(r"it is[.!]?$", head):
        firm = opens(r"(?:let'?s |we'?ll )?(?:go(?:ing)? with|stick\w*)|we'?ll use", head) and has("for", head)
        return not has(_TASTE, body) and (setting.explained or firm or has(_CONTRAST, body))
    chooses = (
        opens(r"use|keep|leave|store|stay|pin|skip", head)
        and not has(rf"{_TASTE}|i|im|me", body)
        and not setting.specifies
    )
    return chooses and setting.explained and not has(_UNIVERSAL, head) and not setting.corrects


def _warns(lead: str, body: str) -> bool:
    if (is_task(body) or opens("i|im|my", body)) and not has(r"or|otherwise|before", body):
        return False
    if has(_PAST, clauses(body)[0]) or has(r"(?:when|if) i|fix|please|can you|find out|figure out", body):
        return False
    conditional = has(r"if you|unless|without|or else|otherwise|or (?:it|the|you)", body) and has(_HARM, body)
    return conditional or has(_HAZARD, body) or has(r"careful|watch out|warning|be aware|heads[ -]up", lead)


def _is_rule(body: str, head: str, setting: Setting) -> bool:
    universal = has(_UNIVERSAL, body)
    if opens(_WHENEVER, body):  # "When you add a route, ..." recurs. "When you're done, ..." does not.
        recurs = has(rf"an?|any|anything|new|\w+ing|touch|change|edit|{_UNIVERSAL}", head)
        return recurs and not has(r"done|finish\w*|chance|this|that|i|you (?:are|want|need|see|find|get|can)", head)
    if opens(r"(?:you (?:should |must )?|make sure (?:to|you) )?(?:always|alwasy|allways|never|nver)", head):
        return not opens(rf"you (?:always|never)|\w+ (?:{_PAST}|\w+[^e]ed|seen|heard|been|\w+[^s]s)", head)
    if opens(_NOT, head):
        return _forbids(body, head, setting)
    if match := re.match(r"(?i)(?:(?:here|(?:in|for|on) \S+(?: \S+){0,2}),? )?we\b ?(.*)", body):
        unsaid = rf"{_PLAN}|{_PAST}|'re|'ve|'ll|'d|get|see|keep \w+ing|(?:don'?t|do not) (?:need|know|have|want|care)"
        lacks = opens(r"(?:already )?have an?", match[1]) and setting.corrects
        return lacks or not opens(unsaid, match[1]) or (has(_UNIVERSAL, head) and not has(_PAST, head))
    if opens(
        r"i (?:always |really |much )?(?:prefer|want|like|hate|expect|(?:don'?t|never) (?:ever )?(?:want|like))", head
    ):
        general = not has(r"the|this|that|it|to(?! see)|an?|how|what|you", head) and not setting.specifies
        return general or has(rf"{_UNIVERSAL}|{_EVERY}", head)
    if opens(
        r"(?:only use|use only|prefer|favou?r) (?!the|this|that)\S+|\S+(?: \S+)? only(?=[,.]|$| in| here| for)", head
    ):
        return not setting.specifies
    if opens(r"no (?!longer|it|that|luck|change|errors?|output|dice|thanks|way|one|idea|i|the|you)\S+", head):
        scoped = setting.corrects or setting.explained or has(r"in|on|allowed|here", head)
        return universal or (scoped and not setting.specifies and not has(rf"{_PAST}|{FINITE}|the", head[3:]))
    if opens(rf"{_METHOD}|add|update|bump|make sure", head) and (is_task(head) or opens(_METHOD, head)):
        if has(_EVERY, head) or (opens(_METHOD, head) and has(r"(?<!that )(?:always|never)|whenever", body)):
            return True
        rejects = setting.corrects or (has(_CONTRAST, body) and not setting.specifies)
        named = opens(r"\w+ (?:the|our)", head) and setting.corrects and has(_CONTRAST, body) and setting.explained
        return opens(_METHOD, head) and not has(_TASTE, body) and (named or (rejects and _general_object(head)))
    return _is_generic(body, head, setting)


def _forbids(body: str, head: str, setting: Setting) -> bool:
    if has(_UNIVERSAL, body):
        return True
    if opens(rf"(?:{_NOT}) (?:{_CONDUCT})", head) or has(r"else|anything|any (?:other|more|files|code|changes)", head):
        return False
    if has(r"i|im|i'(?:ll|m)|me|someone|working on", body):  # The reason is the speaker's own plans.
        return False
    order = re.sub(rf"(?i)^(?:{_NOT}) ", "", head)
    bounds = opens(r"touch|change|modify|break|run|commit|push|add|remove|delete", order)
    if len(order.split()) > (not opens("avoid", head)) and setting.explained and not has(_TASTE, body):
        return True
    return _general_object(order, habit=setting.specifies or (bounds and not setting.corrects))


def _general_object(order: str, *, habit: bool = False) -> bool:
    """Whether the verb's object is a class of things ("mocks", "the database in tests") or one thing at hand.

    With `habit`, only a manner or a place will do.
    """
    rest = order.partition(" ")[2]
    if has(r"directly|by hand|manually|(?:in|from|inside) (?:\w+ )?(?!this)\w+[^\Ws]s|(?:to|on) (?:main|master)", rest):
        return not has(r"these|those", rest)
    return bool(rest) and not habit and not opens(rf"{_DEFINITE}|an?|\d\w*|both|more|less", rest)


def _is_generic(body: str, head: str, setting: Setting) -> bool:
    """A duty or habit whose subject is a whole class: "handlers must ...", "all dates are stored ..."."""
    verb = re.search(rf"(?i) (?:always |never |only |all )?(?:({_DUTY})|{_PLACED})(?![\w/-])", head)
    if not verb or is_task(head) or has(_TASTE, head):
        return False
    subject = head[: verb.start()]
    if len(subject.split()) > 8 or has(rf"{_PAST}|i|you|it|seems?|looks?|why|if|when", subject):
        return False
    firm = has(rf"{_UNIVERSAL}|banned|forbidden|off[ -]limits|allowed", body)
    firm = firm or (has(r"must|mustn'?t", head) and not setting.specifies)
    if opens(r"all|every|each|any|anything|everything|nothing|nobody|only|new|our|no", subject):
        return firm or not (has(r"the|these|those", subject) or (setting.specifies and opens("each", subject)))
    bound = bool(verb[1]) and (setting.explained or has(r"or \w+ \w+s?|before \w+ing", body)) and not setting.specifies
    if opens(_DEFINITE, subject):
        return (firm and bool(verb[1])) or bound or (setting.corrects and opens("the", subject) and not verb[1])
    stated = not verb[1] and not has(r"returns?|gets?|uses?", verb[0])
    habit = bool(re.fullmatch(_PLURAL, subject)) and not setting.specifies and not has(r"[45]\d\d|error", head)
    return (firm and bool(verb[1])) or bound or stated or habit or (setting.corrects and not has("should", head))


def _is_description(body: str, head: str) -> bool:
    """A present-tense statement about the project, as against a complaint about the last result."""
    complaint = r"wrong|broken|failing|fails|red|missing|fine|good|ok|same|again|now|still (?:is|has|\w+n'?t)|off|typo|done|should|\w+ing$"
    if is_task(head) or opens(rf"{_METHOD}|{_NOT}|i|im|you|u|my|we|there|not", head):
        return False
    return len(body.split()) > 4 and has(FINITE, head) and not has(rf"{_PAST}|{_TASTE}|{complaint}", head)
