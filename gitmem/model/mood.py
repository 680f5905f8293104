"""Telling a rule from a fact by its wording: "Keep commits small" says what to do, and no code can make it false."""

import re

from gitmem.model.records import Content

_ORDERS = (
    "add always ask avoid be check choose comment commit consider create document don't ensure favor favour follow "
    "include keep leave make name never no open please prefer put read remember report respond review run stick "
    "test treat try update use verify wrap write"
)
# A verb followed by one of these is the subject of a fact, as in "Review is done by two people".
_AFTER_A_NOUN = r"(?:is|are|was|were|has|have|takes?|runs?|uses?|happens?|lives?)\b"
_LEAD_IN = r"(?:(?:important|note|rule)\W+|(?:when|before|after|if|for|in)\b[^,.;]{0,80}, )?"
_BEGINS_WITH_AN_ORDER = rf"(?i)[^\w`]*{_LEAD_IN}(?:only )?(?:do not|{'|'.join(_ORDERS.split())})\s(?!{_AFTER_A_NOUN})"
_OBLIGES = r"(?i)\b(?:should|shall|must)\b|^\W*we (?:always|never|prefer|don't|do not|use|avoid)\b"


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
    plain = text[:400].replace("\u2019", "'")
    return bool(re.match(_BEGINS_WITH_AN_ORDER, plain) or re.search(_OBLIGES, plain))
