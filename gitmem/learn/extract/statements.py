"""Whether a user's sentence holds beyond the task at hand, judged by its grammar.

A task is an imperative about something definite ("rename the helper"). What lasts is generic: it has a habitual
"we", a bare plural, a quantifier, a prohibition, or a choice with its alternative or reason.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmem.learn.extract.prose import clauses, has, opens

_QUESTION = (
    r"why|what|whats|how|which|who|(?:where|when) (?:is|are|do|does|did|should)|any (?:idea|reason|chance)"
    r"|(?:can|could|would|will|should|shall|do|does|did|is|are|was|were|have|has|isn'?t|aren'?t|shouldn'?t|don'?t)"
    r" (?:you|u|we|i|it|this|that|there|the(?= \w+ \w+))"
)
_PASSING = (
    r"for now|yet|right now|today|tonight|tomorrow|this time|for the moment|at the moment|temporarily|just this once"
    r"|(?:in|for) this (?:pr|commit|session|task|one|change|ticket|case|branch|run|pass|diff)|(?:until|till|while) i"
    r"|this (?:week|morning|afternoon)|later|never ?mind|no (?:worries|rush|need|idea|problem)|for (?:the|a) demo"
    r"|(?:on|by|until|before) (?:mon|tues|wednes|thurs|fri)day|next week|idk|dunno|says|just th(?:at|is|e) \w+"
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
    r"must|mustn'?t|should|shouldn'?t|ha(?:s|ve) to|needs?|requires?|may|(?:is|are) (?:not |n't )?"
    r"(?:allowed|required|banned|forbidden|mandatory|off[ -]limits)"
)
_PLACED = (
    r"(?:go|goes|lives?|belongs?|stays?|sits?|comes?) "
    r"(?:from|in|into|under|next to|beside|alongside|through|via|behind|with|on)"
    r"|(?:is|are|gets?) (?:always |never |all |only )?(?:stored|kept|named|prefixed|written|handled|done|managed"
    r"|defined|pinned|squashed|owned|in (?:utc|cents)|\w+[_-]?case|append[ -]only|immutable|read[ -]only)"
    r"|(?:are|is) (?:always|never)|(?:uses?|follows?|returns?|starts? with|ends? (?:with|in)|gets?)(?= \S)"
)
_HAZARD = (
    r"careful|beware|watch out|dangerous|fragile|footgun|gotcha|silently|vendored"
    r"|(?:is|are|it'?s|that'?s|they'?re) (?:auto-?)?generated"
    r"|(?:gets?|be|is|are) (?:overwritten|regenerated|wiped|clobbered)"
    r"|(?:not|isn'?t|aren'?t) (?:\w+[ -])?"
    r"(?:safe|idempotent|reentrant|atomic)|(?:will|\w+'ll|would|can) (?:\w+ )?(?:break|corrupt|deadlock|wipe|crash|hang"
    r"|lock|fail|drop|take down)|rate[ -]limit(?:s|ed)|(?:only works|works only)|deprecated|(?:hits|points at) prod\w*"
)
_HARM = r"breaks?|fails?|hangs?|crash(?:es)?|corrupts?|deadlocks?|wipes?|dies|blows? up|chokes?|loses?|times? out"
_CHOSEN = (
    r"(?:we|i|team)(?:'ve| have| has)? (?:already |all )?(?:decided|chose|agreed|settled|picked|opted|went with"
    r"|standardi[sz]ed|(?:switched|moved|migrated) (?:to|from|off|away)|dropped)|decided|(?:the )?decision is"
    r"|(?:we'?re|we are) (?:not )?(?:going with|sticking|staying|standardi[sz]ing|dropping|keeping|moving (?:to|off))"
    r"|(?:we'?re|we are) not (?:going to|gonna|\w+ing)|we won'?t"
)
_CHOOSING = (
    r"(?:let'?s|we'?ll|we will|we should|we'?re (?:going to|gonna)|i'?d rather|i want to) (?:just |not )?"
    r"(?:go|use|keep|stick|stay|do|switch|store|drop|put)|go(?:ing)? with|stick(?:ing)? (?:with|to)"
    r"|stay(?:ing)? (?:on|with)|switch(?:ing)? to|we'?re (?:using|doing)|i prefer|\S+ it is"
)
_PAST = r"was|were|did|didn'?t|had|got|saw|broke|went|ran|said|thought|meant|just \w+ed"
_PLAN = r"need|want|should|can|could|might|may|will|are|have(?! a (?:rule|policy))|still|now|just|gotta|\w+[^e]ed|good"
FINITE = (
    r"it'?s|they'?re|we|(?:it|they|that) \w+|is|are|isn'?t|aren'?t|has|can'?t|won'?t|will|do(?:es)?n'?t"
    r"|(?<=\w )\w+[^\Ws]s(?= )|too \w+|\w+er to"
)
_TASTE = (
    r"too (?:big|small|\w+ht|strong|dark|wide|long|short)|a (?:bit|little)|looks?"
    r"|nicer|prettier|red(?=,)|blue|\d+(?:px|rem|em)"
)
_WHENEVER = r"(?:when(?:ever)?|any ?time|every ?time|each time|before|after|if) (?:you|u|we|\w+ing)"
_EVERY = (
    r"(?:for|on|with|to|in) (?:any|every new|all new|new \w+s|anything)|for every\w*"
    r"|(?:before|after|with) (?:every|each|any)"
)
_REPORT = (
    r"(?:figure|find) out|find the|look into|(?:take|have) a look|investigate|debug|fix (?:it|that|this)|can (?:you|u)"
    r"|(?:when|if) i|the (?:bug|problem|issue|error) is|no clue|my (?:file|machine|laptop)|if you click|add one"
)
_ON_SCREEN = r"see|shows?|display\w*|appears?|clicks?|buttons?|modal|screen|dropdown"
_LIMIT = (
    r"(?:\d\w*|an?|hard) (?:\w+ )?(?:limit|cap|quota)|cap(?:s|ped) (?:\w+ )?at|only (?:supports|accepts|allows|runs)"
    r"|(?:do(?:es)?n'?t|does not|won'?t) (?:support|allow|accept)|rejects|(?:is|are) (?:frozen|pinned|shared|legacy)"
    r"|can'?t (?:be )?(?:change|rename|remove|upgrade)d?|(?:don'?t|never) gets? \w+ed|(?:relies|rely|depends?) on"
    r"|nobody \w+s|(?:is|are|thats|that's) (?:banned|forbidden|not allowed)"
)
_SO = r"so (?:\S+ ){0,4}(?:no|not|never|always|don'?t|can'?t|cannot|must|ha(?:s|ve) to|needs?|avoid|stick|only)"
_COMPLAINT = (
    r"wrong|broken|failing|fails|red|missing|fine|good|ok|same|again|now"
    r"|still (?:is|has|\w+n'?t)|off|typo|done|should|is called|\w+ing$"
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
    if has(_REPORT, body) and not has(_UNIVERSAL, lead + " ".join(body.split()[:2])):
        return None
    if _warns(lead, body):
        return "gotcha"
    if _is_rule(body, head, setting):
        return "gotcha" if has(_HAZARD, body) else "convention"
    if marked and not has(_PAST, head) and (not is_task(head) or has(_STANDING, lead) or opens(_METHOD, head)):
        return "convention"
    if _constrains(body, head, setting):
        return "fact" if has(_CONTRAST, body) else "gotcha"
    told = has(r"fyi|btw|note|heads[ -]up|reminder|important|actually|so you know", lead) or setting.corrects
    return "fact" if told and _is_description(body, head) else None


def _decides(body: str, head: str, setting: Setting) -> bool:
    if opens(_CHOSEN, head):
        return not opens(r"\S+ (?:\S+ ){1,2}(?:done|finished|here|there|shipping|merging)", head)
    if opens(r"(?:i|we)(?:'?d| would) rather", head) and has("than", body):
        return not has(_TASTE, body)
    if opens(_CHOOSING, head) or has(r"it is[.!]?$", head):
        firm = opens(r"(?:let'?s |we'?ll )?(?:go(?:ing)? with|stick\w*)|we'?ll use", head) and has("for", head)
        return not has(_TASTE, body) and (setting.explained or firm or has(_CONTRAST, body))
    chooses = (
        opens(r"use|keep|leave|store|stay|pin|skip", head)
        and not has(rf"{_TASTE}|i|im|me", body)
        and not setting.specifies
    )
    return chooses and setting.explained and not has(_UNIVERSAL, head) and not setting.corrects


def _constrains(body: str, head: str, setting: Setting) -> bool:
    """A state of affairs that is given with its limit, its consequence, or what it is not."""
    if is_task(head) or opens(r"i|im|my|you|u|not|there", head) or has(_PAST, head):
        return False
    if has(rf"{_TASTE}|{_ON_SCREEN}|wrong|broken|fail\w*|should|(?:is|are) \w+ing", body):
        return False
    if has(rf"{_LIMIT}|{_SO}", body):
        return True
    contrasted = re.fullmatch(r"(?i)(.+?),? (?<!is )(?<!are )(?<!do )(?<!does )not (?!\w+ing\b|sure|yet).+", body)
    if not contrasted or setting.specifies or opens(_DEFINITE, head) or has(r"\d+|is$|are$|me|one", contrasted[1]):
        return False
    return has(rf"{FINITE}|^\w+s \w+", contrasted[1]) or (len(body.split()) == 3 and not has(_TASTE, body))


def _warns(lead: str, body: str) -> bool:
    if (is_task(body) or opens("i|im|my", body)) and not has(r"or|otherwise|before", body):
        return False
    if has(_PAST, clauses(body)[0]) or has("fix|please", body):
        return False
    conditional = has(r"if you|unless|without|or else|otherwise|or (?:it|the|you)", body) and has(_HARM, body)
    effect = re.match(
        r"(?i)if (?:you|u) (?!want|need|can|see|find|get|think|look|have|are).+ it(?:'ll| will| \w+s) ", body
    )
    flagged = has(r"careful|watch out|warning|be aware|heads[ -]up", lead) or has(_HAZARD, body)
    return conditional or bool(effect) or (flagged and (has(FINITE, body) or not opens(r"\w+ with the", body)))


def _is_rule(body: str, head: str, setting: Setting) -> bool:
    universal = has(_UNIVERSAL, body)
    if opens(_WHENEVER, body):  # "When you add a route, ..." recurs. "When you're done, ..." does not.
        recurs = has(rf"an?|any|anything|new|\w+ing|touch|change|edit|{_UNIVERSAL}", head)
        recurs = recurs and not has("it|me", " ".join(head.split()[:5]))
        return recurs and not has(r"done|finish\w*|chance|this|that|i|you (?:are|want|need|see|find|get|can)", head)
    if opens(r"(?:you (?:should |must )?|make sure (?:to|you) )?(?:always|alwasy|allways|never|nver)", head):
        return not opens(rf"you (?:always|never)|\w+ (?:{_PAST}|\w+[^e]ed|seen|heard|been|\w+[^s]s)", head)
    if opens(r"you (?:need to|have to|must|gotta)", head) and has(r"or|otherwise|before \w+ing", body):
        return True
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
        return not setting.specifies and not opens("read only", head)
    if opens(
        r"(?:it'?s|it is) (?:important|critical|essential) (?:that|to)|(?:make sure|ensure) (?:that )?(?:every|any)",
        head,
    ):
        return setting.explained or not setting.specifies
    if opens(r"no (?!longer|it|that|luck|change|errors?|output|dice|thanks|way|one|idea|i|the|you)\S+", head):
        scoped = setting.corrects or setting.explained or has(r"in|on|allowed|here", head)
        return universal or (scoped and not setting.specifies and not has(rf"{_PAST}|{FINITE}|the", head[3:]))
    if opens(rf"{_METHOD}|add|update|bump|make sure", head) and (is_task(head) or opens(_METHOD, head)):
        if has(_EVERY, head) or (
            opens(_METHOD, head) and has(r"^\w+(?: \S+){0,4},? (?<!that )(?:always|never)|always$|whenever", body)
        ):
            return True
        if re.fullmatch(r"(?i)use (?!the|th[ia]|an? )\S+(?: \S+)? for (?!the|th[ia])(?:\w+ )?\w+s[.!]?", head):
            return not setting.specifies
        rejects = setting.corrects or (has(_CONTRAST, body) and not setting.specifies)
        # "The design tokens, not raw values": the thing at hand is set against a whole class.
        against = re.search(r"(?i) (?:not|instead of|rather than) (.+)", body) if opens("use", head) else None
        named = bool(against and not setting.specifies and _general_object(f"use {against[1]}"))
        named = named or (opens(r"run \S+ (?:with|via|through|using)", head) and setting.explained)
        return opens(_METHOD, head) and not has(_TASTE, body) and (named or (rejects and _general_object(head)))
    return _is_generic(body, head, setting)


def _forbids(body: str, head: str, setting: Setting) -> bool:
    if has(rf"{_UNIVERSAL}|without \w+ing", body) and not opens(rf"(?:{_NOT}) \w+ (?:this|it|yet)", head):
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
    if not verb or is_task(head) or has(rf"{_TASTE}|{_ON_SCREEN}|^users|^customers|needs? \w+ing|too$", head):
        return False
    subject = head[: verb.start()]
    if len(subject.split()) > 8 or has(rf"{_PAST}|i|you|it|seems?|looks?|why|if|when", subject):
        return False
    firm = has(rf"{_UNIVERSAL}|banned|forbidden|off[ -]limits|allowed", body)
    firm = firm or (has(r"must|mustn'?t", head) and not setting.specifies)
    if opens(r"all|every|each|any|anything|everything|nothing|nobody|only|new|our|no", subject):
        return firm or not (has(r"the|these|those", subject) or (setting.specifies and opens("each", subject)))
    if opens("needs?", verb[1] or "") and has(r"needs? an?", head) and not (firm or setting.corrects):
        return False
    bound = (
        bool(verb[1])
        and verb[1] != "should"
        and (setting.explained or has(r"or \w+ \w+s?|before \w+", body))
        and not setting.specifies
    )
    if opens(_DEFINITE, subject):
        return (firm and bool(verb[1])) or bound or (setting.corrects and opens("the", subject) and not verb[1])
    stated = not verb[1] and not has(r"returns?|gets?|uses?", verb[0])
    habit = bool(re.fullmatch(_PLURAL, subject)) and not setting.specifies and not has(r"[45]\d\d|error", head)
    return (firm and bool(verb[1])) or bound or stated or habit or (setting.corrects and not has("should", head))


def _is_description(body: str, head: str) -> bool:
    """A present-tense statement about the project, as against a complaint about the last result."""
    if is_task(head) or opens(rf"{_METHOD}|{_NOT}|i|im|you|u|my|we|there|not", head):
        return False
    return len(body.split()) > 4 and has(FINITE, head) and not has(rf"{_PAST}|{_TASTE}|{_COMPLAINT}", head)
