"""Telling a rule from a fact by its wording: "Keep commits small" says what to do, and no code can make it false."""

import re

from gitmem.model.records import Content

_VERBS = (
    "add ask avoid be check choose comment commit consider create document ensure favor favour follow include keep "
    "leave make name open prefer put read remember report respond review run stick test treat try update use verify "
    "wrap write"
)
# A verb followed by one of these is in the subject of a fact: "Review is done by two people", "Open files are closed".
_AFTER_A_NOUN = r"(?:is|are|was|were|has|have|takes?|runs?|uses?|happens?|lives?|\w+s (?:are|were|have))\b"
_LEAD_IN = r"(?:(?:important|note|rule)\W+|(?:when|before|after|if|for|in)\b[^,.;]{0,80}, )?"
_IMPERATIVE = rf"(?:always|never|don't|do not|please)\s|(?:only )?(?:{'|'.join(_VERBS.split())})\s(?!{_AFTER_A_NOUN})"
NO_SUCH_THING = r"no\s(?![^.;]*\b(?:is|are|was|were|has|have|can|will)\b)"  # "No tabs", but not "No request is sent".
_CUSTOM = r"we (?:always|never|prefer|don't|do not|use|avoid)\b"
_BEGINS_WITH_AN_ORDER = rf"(?i)[^\w`]*{_LEAD_IN}(?:{_IMPERATIVE}|{NO_SUCH_THING}|{_CUSTOM})"
_OBLIGES = r"(?i)\b(?:should|shall|must)\b"
_QUALIFIES = (
    r"(?i)\W*(?:but|except|unless|however|only (?:if|when)|(?:the )?(?:one |only )?exceptions? (?:is|are)"
    r"|only (?:in|for|on)(?=(?: \S+){1,3}\s*$)"  # "Only in Makefiles", but not "Only in CI are slow tests run".
    r"|exception(?=\W*:)|(?:this|that)(?: rule)? (?:only applies|applies only|does not apply|(?:is )?no longer))\b"
)


def qualifies(sentence: str) -> bool:
    """Return whether a sentence takes back some of the one before it, as "Unless it is a hotfix" does."""
    return re.match(_QUALIFIES, sentence) is not None


def is_rule(kind: str, text: str) -> bool:
    """Return whether a memory says what to do. A convention or a decision does, and so does any text that orders."""
    return kind in ("convention", "decision") or gives_an_order(text)


def is_standing(content: Content) -> bool:
    """Return whether a memory holds whatever the task: it is pinned, or a rule or a property of the whole project."""
    if content.pinned:
        return True
    return content.project_wide and (content.kind == "property" or is_rule(content.kind, content.text))


def gives_an_order(text: str) -> bool:
    """Return whether an English text begins with an imperative, or says what must be."""
    return begins_with_an_order(text) or re.search(_OBLIGES, text[:400]) is not None


def begins_with_an_order(text: str) -> bool:
    """Return whether an English text can be nothing but a rule. "Names must not have a dot" may describe code."""
    return re.match(_BEGINS_WITH_AN_ORDER, text[:400].replace("\u2019", "'")) is not None
