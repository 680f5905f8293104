"""Whether a user's sentence holds beyond the task at hand, and as which kind of memory, judged by its grammar.

A task is an imperative about something definite ("rename the helper"). What lasts is generic: it has a habitual
"we", a bare plural, a quantifier, a prohibition, or a choice with its alternative or reason.

Throughout, `body` is a sentence without its interjections, and `head` is the first clause of the body.
"""

from __future__ import annotations

import re

from gitmem.learn.extract.conventions import is_convention
from gitmem.learn.extract.grammar import (
    CONTRAST,
    DEFINITE,
    DO_NOT,
    FINITE_VERB,
    METHOD_VERB,
    ON_SCREEN,
    PAST_VERB,
    TASTE,
    UNIVERSAL,
    Surroundings,
    is_task,
)
from gitmem.learn.extract.prose import first_clause, first_words, has, opens, word_count
from gitmem.model.vocabulary import StatementKind

_MIN_ATTEMPT_WORDS = 8
_MIN_FACT_WORDS = 5
_BARE_CONTRAST_WORDS = 3  # "Cents, not dollars".

_TRIED = r"(?:we|i|someone|they)(?:'ve| have)? (?:already |once )?tried|tried \S+(?: \S+){0,4} before"
_BEFORE_THIS_SESSION = r"we|before|once|ago|last (?:year|month|quarter|sprint|time)"
# A choice that has been made, and one that is being made.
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
_BUG_REPORT = (
    r"(?:figure|find) out|find the|look into|(?:take|have) a look|investigate|debug|fix (?:it|that|this)|can (?:you|u)"
    r"|(?:when|if) i|the (?:bug|problem|issue|error) is|no clue|my (?:file|machine|laptop)|if you click|add one"
)
_HAZARD = (
    r"careful|beware|watch out|dangerous|fragile|footgun|gotcha|silently|vendored"
    r"|(?:is|are|it'?s|that'?s|they'?re) (?:auto-?)?generated"
    r"|(?:gets?|be|is|are) (?:overwritten|regenerated|wiped|clobbered)"
    r"|(?:not|isn'?t|aren'?t) (?:\w+[ -])?(?:safe|idempotent|reentrant|atomic)"
    r"|(?:will|\w+'ll|would|can) (?:\w+ )?(?:break|corrupt|deadlock|wipe|crash|hang|lock|fail|drop|take down)"
    r"|rate[ -]limit(?:s|ed)|(?:only works|works only)|deprecated|(?:hits|points at) prod\w*"
)
_HARM = r"breaks?|fails?|hangs?|crash(?:es)?|corrupts?|deadlocks?|wipes?|dies|blows? up|chokes?|loses?|times? out"
# "If you skip the migration it'll ...", but not "if you want ...".
_IF_YOU_THEN_IT = r"(?i)if (?:you|u) (?!want|need|can|see|find|get|think|look|have|are).+ it(?:'ll| will| \w+s) "
# Words by which the user says that something is meant to last.
_LASTING = (
    r"from now on|going forward|in (?:the )?future|future reference|next time|as a rule|in general|for the record"
    r"|(?:in|across|throughout|for) (?:this|the|our) (?:whole |entire )?(?:repo|repository|project|code ?base|team)"
    r"|(?:around|round) here|(?:our|the|house|team|company|by) (?:convention|policy|rule|style|standard)|rule(?=:)"
    r"|remember(?! to| when| what)|keep in mind|i (?:already )?told you|on purpose|by design|intentional(?:ly)?"
    r"|deliberate(?:ly)?|source of truth|no exceptions"
)
_LIMIT = (
    r"(?:\d\w*|an?|hard) (?:\w+ )?(?:limit|cap|quota)|cap(?:s|ped) (?:\w+ )?at|only (?:supports|accepts|allows|runs)"
    r"|(?:do(?:es)?n'?t|does not|won'?t) (?:support|allow|accept)|rejects|(?:is|are) (?:frozen|pinned|shared|legacy)"
    r"|can'?t (?:be )?(?:change|rename|remove|upgrade)d?|(?:don'?t|never) gets? \w+ed|(?:relies|rely|depends?) on"
    r"|nobody \w+s|(?:is|are|thats|that's) (?:banned|forbidden|not allowed)"
)
# "..., so we can't ...".
_CONSEQUENCE = (
    r"so (?:\S+ ){0,4}(?:no|not|never|always|don'?t|can'?t|cannot|must|ha(?:s|ve) to|needs?|avoid|stick|only)"
)
# "Amounts are cents, not dollars", where "not" negates no verb.
_THIS_NOT_THAT = r"(?i)(?P<affirmed>.+?),? (?<!is )(?<!are )(?<!do )(?<!does )not (?!\w+ing\b|sure|yet).+"
_INFORMING = r"fyi|btw|note|heads[ -]up|reminder|important|actually|so you know"
_COMPLAINT = (
    r"wrong|broken|failing|fails|red|missing|fine|good|ok|same|again|now"
    r"|still (?:is|has|\w+n'?t)|off|typo|done|should|is called|\w+ing$"
)


def kind_of(interjections: str, body: str, around: Surroundings) -> StatementKind | None:
    """Return the kind of memory that a sentence states, or None if it does not last. The first test to pass decides."""
    head = first_clause(body)
    if has(_TRIED, head):
        return "attempt" if _recounts_attempt(body) else None
    if _decides(body, head, around):
        return "decision"
    if has(_BUG_REPORT, body) and not has(UNIVERSAL, interjections + first_words(body, 2)):
        return None
    if _warns(interjections, body, head):
        return "gotcha"
    if is_convention(body, head, around):
        return "gotcha" if has(_HAZARD, body) else "convention"
    if _is_marked_as_lasting(interjections, body, head):
        return "convention"
    if _constrains(body, head, around):
        return "fact" if has(CONTRAST, body) else "gotcha"
    informs = has(_INFORMING, interjections) or around.corrects
    if informs and _is_description(body, head):
        return "fact"
    return None


def _recounts_attempt(body: str) -> bool:
    """Return whether what was tried lies before this session, and is told at some length."""
    return has(_BEFORE_THIS_SESSION, body) and word_count(body) >= _MIN_ATTEMPT_WORDS


def _decides(body: str, head: str, around: Surroundings) -> bool:
    """Return whether a sentence reports a choice, or makes one with its reason, alternative or purpose."""
    if opens(_CHOSEN, head):
        is_progress_report = opens(r"\S+ (?:\S+ ){1,2}(?:done|finished|here|there|shipping|merging)", head)
        return not is_progress_report
    if has(TASTE, body):
        return False
    if opens(r"(?:i|we)(?:'?d| would) rather", head) and has("than", body):
        return True
    if opens(_CHOOSING, head) or has(r"it is[.!]?$", head):
        has_purpose = opens(r"(?:let'?s |we'?ll )?(?:go(?:ing)? with|stick\w*)|we'?ll use", head) and has("for", head)
        return around.explained or has_purpose or has(CONTRAST, body)
    # What is left is a bare order with a reason: "Use SQLite, since there is one writer".
    if not around.explained or around.orders_work or around.corrects:
        return False
    return opens(r"use|keep|leave|store|stay|pin|skip", head) and not has("i|im|me", body) and not has(UNIVERSAL, head)


def _warns(interjections: str, body: str, head: str) -> bool:
    """Return whether a sentence names a hazard, or the harm that some action does."""
    about_the_moment = is_task(body) or opens("i|im|my", body)
    if about_the_moment and not has(r"or|otherwise|before", body):
        return False
    if has(PAST_VERB, head) or has("fix|please", body):
        return False
    if has(r"if you|unless|without|or else|otherwise|or (?:it|the|you)", body) and has(_HARM, body):
        return True
    if re.match(_IF_YOU_THEN_IT, body):
        return True
    flagged = has(r"careful|watch out|warning|be aware|heads[ -]up", interjections) or has(_HAZARD, body)
    names_no_danger = opens(r"\w+ with the", body) and not has(FINITE_VERB, body)  # "Careful with the merge".
    return flagged and not names_no_danger


def _is_marked_as_lasting(interjections: str, body: str, head: str) -> bool:
    """Return whether the user says that a sentence is to last. In an order, "in this repo" may only say where."""
    if not has(_LASTING, f"{interjections} {body}") or has(PAST_VERB, head):
        return False
    return not is_task(head) or has(_LASTING, interjections) or opens(METHOD_VERB, head)


def _constrains(body: str, head: str, around: Surroundings) -> bool:
    """Return whether a state of affairs is given with its limit, its consequence, or what it is not."""
    if is_task(head) or opens(r"i|im|my|you|u|not|there", head) or has(PAST_VERB, head):
        return False
    if has(rf"{TASTE}|{ON_SCREEN}|wrong|broken|fail\w*|should|(?:is|are) \w+ing", body):
        return False
    if has(f"{_LIMIT}|{_CONSEQUENCE}", body):
        return True
    contrast = re.fullmatch(_THIS_NOT_THAT, body)
    if not contrast or around.orders_work or opens(DEFINITE, head):
        return False
    affirmed = contrast["affirmed"]
    if has(r"\d+|is$|are$|me|one", affirmed):
        return False
    return has(rf"{FINITE_VERB}|^\w+s \w+", affirmed) or word_count(body) == _BARE_CONTRAST_WORDS


def _is_description(body: str, head: str) -> bool:
    """Return whether a sentence describes the project in the present tense, and is no complaint about a result."""
    if is_task(head) or opens(rf"{METHOD_VERB}|{DO_NOT}|i|im|you|u|my|we|there|not", head):
        return False
    if has(f"{PAST_VERB}|{TASTE}|{_COMPLAINT}", head):
        return False
    return word_count(body) >= _MIN_FACT_WORDS and has(FINITE_VERB, head)
