"""What the headings above a rule add to it: its subject, its condition or its negation."""

import re
from collections.abc import Sequence

from gitmem.anchors.rule_text import is_negative
from gitmem.transfer.imported import Heading

# Under a heading such as "When you release" or "Every handler must:", a rule alone would say too much.
_CONDITION = (
    r"(?i)^\W*(?:when|whenever|before|after|if|unless|to|for|in|on|while|during|only|ask)\b"
    r"|\b(?:must|should|first|only)\W*$"
)
# A heading made of these alone says nothing about its rules.
_EMPTY_WORDS = frozenset(
    (  # noqa: SIM905
        "a about additional agent agents ai an and architecture basic best claude code codebase coding common "
        "components concepts context contributing convention conventions core critical details dev developer "
        "development essential general guidance guide guideline guidelines high important information instructions "
        "introduction key level main md misc miscellaneous note notes of other overview patterns points practices "
        "principles project quick reference repo repository rule rules standards style summary the tips to"
    ).split()
)
_NUMBER_OR_MARKS = r"^\d+(?:\.\d+)*[.)]\s+|\*\*|\s*\{#[\w-]+\}|[\s:\uff1a*]+$"
_MOST_SUBJECTS = 3


def negate(headings: Sequence[Heading]) -> bool:
    """Return whether a rule under these headings tells what not to do."""
    return any(is_negative(heading.text) for heading in headings)


def is_condition(text: str) -> bool:
    return re.search(_CONDITION, text) is not None


def bearing(headings: Sequence[Heading]) -> tuple[Heading, ...]:
    """Return the headings that a rule needs, outermost first: the nearest subjects, and any condition or negation."""
    tidy = [heading._replace(text=" ".join(re.sub(_NUMBER_OR_MARKS, "", heading.text).split())) for heading in headings]
    telling = [heading for heading in tidy if not _EMPTY_WORDS.issuperset(re.findall(r"\w+", heading.text.lower()))]
    nearest = telling[-_MOST_SUBJECTS:]
    return tuple(one for one in telling if one in nearest or is_negative(one.text) or is_condition(one.text))


def before(headings: Sequence[Heading], rule: str) -> str:
    """Return a rule with its headings in front, as in "Things to avoid: Testing: Mock the database"."""
    if not headings:
        return rule
    begins_with_a_block = re.match(r"(?:[-*+]|\d+[.)])\s|```|~~~|\|", rule)
    lead = ": ".join(dict.fromkeys(heading.text.rstrip(".") for heading in headings))
    return f"{lead}:\n{rule}" if begins_with_a_block else f"{lead}: {rule}"
