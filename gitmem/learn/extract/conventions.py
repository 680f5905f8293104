"""Whether a user's sentence lays down how things are always done. How it opens decides which test it has to pass.

Throughout, `body` is a sentence without its interjections, and `head` is the first clause of the body.
"""

from __future__ import annotations

import re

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
from gitmem.learn.extract.prose import first_words, has, opens, word_count

_MAX_SUBJECT_WORDS = 8
_OCCASION_WORDS = 5  # Enough to reach the object of "when you ...".

# The openings, in the order in which they are tried.
_WHENEVER = r"(?:when(?:ever)?|any ?time|every ?time|each time|before|after|if) (?:you|u|we|\w+ing)"
_ALWAYS = r"(?:you (?:should |must )?|make sure (?:to|you) )?(?:always|alwasy|allways|never|nver)"
_YOU_MUST = r"you (?:need to|have to|must|gotta)"
_WE = r"(?i)(?:(?:here|(?:in|for|on) \S+(?: \S+){0,2}),? )?we\b ?(?P<predicate>.*)"  # Also "In this repo, we ...".
_I_PREFER = r"i (?:always |really |much )?(?:prefer|want|like|hate|expect|(?:don'?t|never) (?:ever )?(?:want|like))"
_ONLY = r"(?:only use|use only|prefer|favou?r) (?!the|this|that)\S+|\S+(?: \S+)? only(?=[,.]|$| in| here| for)"
_IT_IS_IMPORTANT = (
    r"(?:it'?s|it is) (?:important|critical|essential) (?:that|to)|(?:make sure|ensure) (?:that )?(?:every|any)"
)
_NO_SUCH_THING = r"no (?!longer|it|that|luck|change|errors?|output|dice|thanks|way|one|idea|i|the|you)\S+"

_EVERY = (
    r"(?:for|on|with|to|in) (?:any|every new|all new|new \w+s|anything)|for every\w*"
    r"|(?:before|after|with) (?:every|each|any)"
)
# After "we", these begin a plan, an observation or a want, and not a habit.
_NO_HABIT = (
    r"need|want|should|can|could|might|may|will|are|have(?! a (?:rule|policy))|still|now|just|gotta|\w+[^e]ed|good"
    rf"|{PAST_VERB}|'re|'ve|'ll|'d|get|see|keep \w+ing|(?:don'?t|do not) (?:need|know|have|want|care)"
)
# After "don't", these are about the conversation and not about the code.
_CONVERSATION_VERB = (
    r"worry|bother|forget|know|care|think|see|understand|get|like|mind|need|want|explain|ask|apologi[sz]e|wait"
)
_MANNER_OR_PLACE = r"directly|by hand|manually|(?:in|from|inside) (?:\w+ )?(?!this)\w+[^\Ws]s|(?:to|on) (?:main|master)"
_DUTY = (
    r"must|mustn'?t|should|shouldn'?t|ha(?:s|ve) to|needs?|requires?|may|(?:is|are) (?:not |n't )?"
    r"(?:allowed|required|banned|forbidden|mandatory|off[ -]limits)"
)
# Where things go, and how they are kept.
_HABIT = (
    r"(?:go|goes|lives?|belongs?|stays?|sits?|comes?) "
    r"(?:from|in|into|under|next to|beside|alongside|through|via|behind|with|on)"
    r"|(?:is|are|gets?) (?:always |never |all |only )?(?:stored|kept|named|prefixed|written|handled|done|managed"
    r"|defined|pinned|squashed|owned|in (?:utc|cents)|\w+[_-]?case|append[ -]only|immutable|read[ -]only)"
    r"|(?:are|is) (?:always|never)|(?:uses?|follows?|returns?|starts? with|ends? (?:with|in)|gets?)(?= \S)"
)
_GENERIC_VERB = rf"(?i) (?:always |never |only |all )?(?:(?P<duty>{_DUTY})|{_HABIT})(?![\w/-])"
_QUANTIFIER = r"all|every|each|any|anything|everything|nothing|nobody|only|new|our|no"
# Up to four words, of which the last ends in -s, though not as "class" or "status" does.
_PLURAL = r"(?:[\w/.`*-]+ ){0,3}[\w/.`*-]*[^\Wsu]s`?"


def is_convention(body: str, head: str, around: Surroundings) -> bool:
    """Return whether a sentence is a rule for all later work."""
    if opens(_WHENEVER, body):
        return _recurs(head)
    if opens(_ALWAYS, head):
        # "You always forget" is a complaint, and "never saw that" is a report.
        return not opens(rf"you (?:always|never)|\w+ (?:{PAST_VERB}|\w+[^e]ed|seen|heard|been|\w+[^s]s)", head)
    if opens(_YOU_MUST, head) and has(r"or|otherwise|before \w+ing", body):
        return True
    if opens(DO_NOT, head):
        return _forbids(body, head, around)
    we = re.match(_WE, body)
    if we:
        return _is_team_habit(we["predicate"], head, around)
    if opens(_I_PREFER, head):
        return _is_general_preference(head, around)
    if opens(_ONLY, head):
        return not around.orders_work and not opens("read only", head)
    if opens(_IT_IS_IMPORTANT, head):
        return around.explained or not around.orders_work
    if opens(_NO_SUCH_THING, head):
        return _bans(body, head, around)
    if opens(METHOD_VERB, head):
        return has(_EVERY, head) or _prescribes_method(body, head, around)
    if opens("add|update|bump|make sure", head) and is_task(head):
        return has(_EVERY, head)
    return _is_generic(body, head, around)


def _recurs(head: str) -> bool:
    """Return whether an occasion comes again. "When you add a route" does, and "when you're done" does not."""
    if has("it|me", first_words(head, _OCCASION_WORDS)):
        return False
    if has(r"done|finish\w*|chance|this|that|i|you (?:are|want|need|see|find|get|can)", head):
        return False
    return has(rf"an?|any|anything|new|\w+ing|touch|change|edit|{UNIVERSAL}", head)


def _forbids(body: str, head: str, around: Surroundings) -> bool:
    """Return whether a sentence that opens like "don't" holds beyond the task."""
    about_this_one = opens(rf"(?:{DO_NOT}) \w+ (?:this|it|yet)", head)
    if has(rf"{UNIVERSAL}|without \w+ing", body) and not about_this_one:
        return True
    if opens(rf"(?:{DO_NOT}) (?:{_CONVERSATION_VERB})", head):
        return False
    if has(r"else|anything|any (?:other|more|files|code|changes)", head):  # It only bounds the task.
        return False
    if has(r"i|im|i'(?:ll|m)|me|someone|working on", body):  # The reason is the speaker's own plans.
        return False
    action = re.sub(rf"(?i)^(?:{DO_NOT}) ", "", head)
    verb_words = 0 if opens("avoid", head) else 1  # In "avoid mocks", the verb went with the prohibition.
    has_object = word_count(action) > verb_words
    if has_object and around.explained and not has(TASTE, body):
        return True
    may_bound_task = opens(r"touch|change|modify|break|run|commit|push|add|remove|delete", action)
    return _has_general_object(action, strict=around.orders_work or (may_bound_task and not around.corrects))


def _has_general_object(order: str, *, strict: bool = False) -> bool:
    """Return whether an order is about a class of things ("mocks", "the database in tests"), not one thing at hand.

    With `strict`, only a manner or a place makes it general.
    """
    after_verb = order.partition(" ")[2]
    if has(_MANNER_OR_PLACE, after_verb):
        return not has(r"these|those", after_verb)
    if strict or not after_verb:
        return False
    return not opens(rf"{DEFINITE}|an?|\d\w*|both|more|less", after_verb)


def _is_team_habit(predicate: str, head: str, around: Surroundings) -> bool:
    """Return whether what follows "we" is what the team does as a rule."""
    if around.corrects and opens(r"(?:already )?have an?", predicate):  # "No, we have a helper for that".
        return True
    if has(UNIVERSAL, head) and not has(PAST_VERB, head):
        return True
    return not opens(_NO_HABIT, predicate)


def _is_general_preference(head: str, around: Surroundings) -> bool:
    """Return whether a wish is like "I prefer small commits", and not like "I want the button here"."""
    if has(f"{UNIVERSAL}|{_EVERY}", head):
        return True
    return not around.orders_work and not has(r"the|this|that|it|to(?! see)|an?|how|what|you", head)


def _bans(body: str, head: str, around: Surroundings) -> bool:
    """Return whether a sentence that opens with "no" is a ban, as "no mocks in unit tests" is."""
    if has(UNIVERSAL, body):
        return True
    banned = head[len("no ") :]
    if around.orders_work or has(f"{PAST_VERB}|{FINITE_VERB}|the", banned):
        return False
    return around.corrects or around.explained or has(r"in|on|allowed|here", head)


def _prescribes_method(body: str, head: str, around: Surroundings) -> bool:
    """Return whether an order that opens with a verb such as "use" or "put" holds beyond the task."""
    if has(r"^\w+(?: \S+){0,4},? (?<!that )(?:always|never)|always$|whenever", body):  # "Use cents, never floats".
        return True
    use_it_for_plural = r"(?i)use (?!the|th[ia]|an? )\S+(?: \S+)? for (?!the|th[ia])(?:\w+ )?\w+s[.!]?"
    if re.fullmatch(use_it_for_plural, head):  # "Use pathlib for paths".
        return not around.orders_work
    if has(TASTE, body):
        return False
    if opens("use", head) and not around.orders_work and _rejects_whole_class(body):
        return True
    if around.explained and opens(r"run \S+ (?:with|via|through|using)", head):
        return True
    rejects_another = around.corrects or (has(CONTRAST, body) and not around.orders_work)
    return rejects_another and _has_general_object(head)


def _rejects_whole_class(body: str) -> bool:
    """Return whether the thing at hand is set against a class, as in "use the design tokens, not raw values"."""
    contrast = re.search(r"(?i) (?:not|instead of|rather than) (?P<rejected>.+)", body)
    return contrast is not None and _has_general_object(f"use {contrast['rejected']}")


def _is_generic(body: str, head: str, around: Surroundings) -> bool:
    """Return whether a duty or habit has a whole class as its subject: "handlers must ...", "all dates are ..."."""
    verb = re.search(_GENERIC_VERB, head)
    if not verb or is_task(head) or has(rf"{TASTE}|{ON_SCREEN}|^users|^customers|needs? \w+ing|too$", head):
        return False
    subject = head[: verb.start()]
    if word_count(subject) > _MAX_SUBJECT_WORDS or has(rf"{PAST_VERB}|i|you|it|seems?|looks?|why|if|when", subject):
        return False

    firm = _is_firm(body, head, around)
    if opens(_QUANTIFIER, subject):
        at_hand = has(r"the|these|those", subject) or (around.orders_work and opens("each", subject))
        return firm or not at_hand

    duty = verb["duty"]
    if duty:
        asks_for_something = opens("needs?", duty) and has(r"needs? an?", head)  # "The form needs a title".
        if asks_for_something and not (firm or around.corrects):
            return False
        if firm or _is_justified_duty(duty, body, around):
            return True
    if opens(DEFINITE, subject):
        return not duty and around.corrects and opens("the", subject)
    if not duty and not has(r"returns?|gets?|uses?", verb[0]):  # Bug reports have these verbs too.
        return True
    if re.fullmatch(_PLURAL, subject) and not around.orders_work and not has(r"[45]\d\d|error", head):
        return True
    return around.corrects and not has("should", head)


def _is_firm(body: str, head: str, around: Surroundings) -> bool:
    """Return whether a sentence allows no exception. When work is being ordered, "must" is only a requirement."""
    if has(rf"{UNIVERSAL}|banned|forbidden|off[ -]limits|allowed", body):
        return True
    return has(r"must|mustn'?t", head) and not around.orders_work


def _is_justified_duty(duty: str, body: str, around: Surroundings) -> bool:
    """Return whether a duty stronger than "should" comes with its reason, its consequence or its moment."""
    if duty == "should" or around.orders_work:
        return False
    return around.explained or has(r"or \w+ \w+s?|before \w+", body)
