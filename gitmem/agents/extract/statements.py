"""Whether a user's sentence holds beyond the task at hand, judged by its grammar.

A task is an imperative about something definite ("rename the helper"). What lasts is generic: it has a habitual
"we", a bare plural, a quantifier, a prohibition, or a choice with its alternative or reason.
"""

from __future__ import annotations

import re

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
    r"(?:go|goes|lives?|belongs?|stays?|sits?) (?:in|into|under|next to|beside|alongside|through|via|behind|with|on)"
    r"|(?:is|are|gets?) (?:always |never |all |only )?(?:stored|kept|named|prefixed|written|handled|done|managed"
    r"|defined|pinned|squashed|owned|in (?:utc|cents)|\w+[_-]?case|append[ -]only|immutable|read[ -]only)"
    r"|(?:are|is) (?:always|never)|(?:uses?|follows?|returns?|starts? with|ends? (?:with|in)|gets?)(?= \S)"
)
_HAZARD = (
    r"careful|beware|watch out|dangerous|fragile|footgun|gotcha|silently|(?:is|are|'s) (?:auto-?)?generated|vendored"
    r"|(?:gets?|be|is|are) (?:overwritten|regenerated|wiped|clobbered)|(?:not|isn'?t|aren'?t) (?:\w+[ -])?"
    r"(?:safe|idempotent|reentrant|atomic)|(?:will|'ll|would|can) (?:\w+ )?(?:break|corrupt|deadlock|wipe|crash|hang"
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
_PLURAL = r"(?:[\w/.`*-]+ ){0,3}[\w/.`*-]*[^\Wsu]s`?"


def is_aside(sentence: str) -> bool:
    """A question, a guess, chat, or something that holds only for the moment."""
    return sentence.rstrip("!. ").endswith("?") or opens(_QUESTION, sentence) or has(_PASSING, sentence)


def kind_of(lead: str, body: str, *, explained: bool, corrects: bool) -> str | None:
    """`lead` is the interjections before `body`. `corrects` says that the message rejects what the agent did."""
    head = clauses(body)[0]
    marked = has(_STANDING, f"{lead} {body}")
    if has(r"(?:we|i|someone|they)(?:'ve| have)? (?:already |once )?tried|tried \S+(?: \S+){0,4} before", head):
        past = has(r"we|before|already|once|ago|last (?:year|month|quarter|sprint|time)", body)
        return "attempt" if past and len(body.split()) > 7 else None
    if opens(_CHOSEN, head):
        return "decision"
    if opens(_CHOOSING, head) or has(r"it is[.!]?$", head):
        firm = opens(r"(?:let'?s |we'?ll )?(?:go(?:ing)? with|stick\w*)|we'?ll use", head) and len(head.split()) > 5
        return "decision" if explained or marked or firm or has(_CONTRAST, body) else None
    if _warns(lead, body):
        return "gotcha"
    if _is_rule(body, head, explained=explained, corrects=corrects):
        return "gotcha" if has(rf"{_HAZARD}|{_HARM}", body) else "convention"
    if opens(_METHOD, head) and has(_CONTRAST, body) and (explained or corrects or _general_object(head)):
        return "decision" if explained and not corrects else "convention"
    if marked and not has(_PAST, head) and (not opens(_TASK, head) or has(_STANDING, lead)):
        return "convention"
    told = has(r"fyi|btw|note|heads[ -]up|reminder|important|actually", lead) or corrects
    return "fact" if told and _is_description(body, head) else None


def _warns(lead: str, body: str) -> bool:
    if opens(rf"{_TASK}|i|im|my", body) and not has(r"or|otherwise|before", body):
        return False
    if has(_PAST, clauses(body)[0]) or has(r"(?:when|if) i|fix|please|can you|find out|figure out", body):
        return False
    conditional = has(r"if you|unless|without|or else|otherwise|or (?:it|the|you)", body) and has(_HARM, body)
    return conditional or has(_HAZARD, body) or has(r"careful|watch out|warning|be aware", lead)


def _is_rule(body: str, head: str, *, explained: bool, corrects: bool) -> bool:
    scoped = re.match(
        r"(?i)(?:when(?:ever)?|any ?time|every ?time|each time|before|after|if) (?:you|u|we|\w+ing) ", body
    )
    if scoped:  # "When you add a route, ..." recurs. "When you're done, ..." does not.
        return has(r"an?|any|anything|new|\w+ing|" + _UNIVERSAL, head) and not has(r"done|finish\w*|chance|are", head)
    if opens(r"(?:you (?:should |must )?|make sure (?:to|you) )?(?:always|alwasy|allways|never|nver)", head):
        return not opens(rf"you (?:always|never)|\w+ (?:{_PAST}|\w+[^e]ed|seen|heard|been|\w+[^s]s)", head)
    if opens(_NOT, head):
        if opens(rf"(?:{_NOT}) (?:{_CONDUCT})", head) and not has(_UNIVERSAL, body):
            return False
        narrow = has(r"else|anything|any (?:other|more|files|code|changes)|other", head)
        return has(_UNIVERSAL, body) or (not narrow and (explained or _general_object(head, strict=not corrects)))
    if opens(r"(?:(?:here|in \S+(?: \S+)?|for \S+(?: \S+)?),? )?we", body):
        verb = re.split(r"(?i)\bwe\b", body, maxsplit=1)[1].strip()
        unsaid = rf"{_PLAN}|{_PAST}|'re|'ve|'ll|'d|get|see|keep \w+ing|(?:don'?t|do not) (?:need|know|have|want|care)"
        return not opens(unsaid, verb) or (has(_UNIVERSAL, head) and not has(_PAST, head))
    if opens(
        r"(?:only use|use only|prefer|i (?:always|prefer|(?:don'?t|never) (?:want|like))) (?!the|this|that)\S+", head
    ):
        return True
    if opens(r"no (?!longer|it|that|luck|change|errors?|output|dice|thanks|way|one|idea)\S+", head):
        return corrects or explained or has(rf"{_UNIVERSAL}|in|on|allowed|here", head)
    if opens(_METHOD, head):
        recurring = r"for (?:all|any|every|new|anything|everything)|(?:before|after) (?:every|each|any|\w+ing)"
        return has(rf"{_UNIVERSAL}|{recurring}", head) or (corrects and _general_object(head))
    return _is_generic(head, corrects=corrects)


def _general_object(head: str, *, strict: bool = False) -> bool:
    """Whether the verb's object is a class of things ("mocks", "the database in tests") or one thing at hand."""
    words = re.sub(rf"(?i)^(?:{_NOT}) ", "", head).split()[1:]
    rest = " ".join(words)
    if has(
        r"directly|by hand|manually|(?:in|from|inside|for) (?:\w+ )?(?!this)\w+[^\Ws]s|(?:to|on) (?:main|master)", rest
    ):
        return True
    one_file = strict and bool(re.match(r"\S+\.\w+$", rest))
    return bool(words) and not opens(_DEFINITE, rest) and not one_file


def _is_generic(head: str, *, corrects: bool) -> bool:
    """A duty or habit whose subject is a whole class: "handlers must ...", "all dates are stored ..."."""
    verb = re.search(rf"(?i) (?:always |never |only |all )?(?:({_DUTY})|{_PLACED})(?![\w/-])", head)
    if not verb or (opens(_TASK, head) and not opens(r"\w+ \w+s", head)):
        return False
    subject = head[: verb.start()]
    if len(subject.split()) > 8 or has(rf"{_PAST}|i|you|it|seems?|looks?|why|if|when", subject):
        return False
    if opens(r"all|every|each|any|anything|everything|nothing|nobody|only|new|our|no", subject):
        return not has(r"the|these|those", subject)
    firm = has(rf"{_UNIVERSAL}|must|mustn'?t|banned|forbidden|off[ -]limits|allowed", head)
    if opens(_DEFINITE, subject):
        return (firm and bool(verb[1])) or (corrects and opens("the", subject))
    stated = not verb[1] and not opens(r"returns?|gets?|uses?", verb[0].strip())
    return firm or corrects or stated or (bool(re.fullmatch(_PLURAL, subject)) and not has(r"\d{3}|error", head))


def _is_description(body: str, head: str) -> bool:
    """A present-tense statement about the project, as against a complaint about the last result."""
    complaint = r"wrong|broken|failing|fails|red|green|missing|fine|good|ok|same|again|now|still|off|typo|done|\w+ing$"
    if opens(rf"{_TASK}|{_METHOD}|{_NOT}|i|im|you|u|my|we|there|not", head) or has(rf"{_PAST}|{complaint}", head):
        return False
    return len(body.split()) > 4 and has(FINITE, head)
