"""A conversation as text, in which a label such as `User:` starts each turn."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from gitmem.clients.transcripts import Recorder
from gitmem.learn.transcripts import formats, injected

_LabelRole = Literal["user", "assistant", "other"]


def _assistant_names() -> list[str]:
    names = ["assistant", "ai", "agent", "bot", "model", "chatgpt"]
    for transcripts in formats.BY_CLIENT.values():
        names += map(re.escape, transcripts.speaker_labels)
    return names


_NAMES: dict[_LabelRole, list[str]] = {
    "user": ["user", "human", "me", "you", "developer", "dev"],
    "assistant": _assistant_names(),
    "other": ["system", "tool", "tool result", "tool output"],
}

# A label is as in "User:", "**User:**", "[10:02] User (Ann):", "[user]", or "## User" on a line of its own.
_TIME = r"\[[\d:/ TZ.-]{4,30}\] ?"
_MARKUP = r"(?P<markup>#{1,4} (?:[^\w\s]{1,5} )?|[*_]{1,3}|\[)"  # A heading may have an emoji.
_SPEAKER = "|".join(f"(?P<{role}>{'|'.join(names)})" for role, names in _NAMES.items())
_ASIDE = r" said| ?\([^)]{0,200}\)"
_COLON = r"[*_\]]{0,3} ?[:\uff1a](?:[*_]{2})?"
_END_OF_HEADING = r"(?(markup)[*_]{0,3}\s*$|(?!))"  # Without markup, a name alone on its line is no label.
_LABEL = re.compile(rf"(?i)(?:{_TIME})?{_MARKUP}?(?:{_SPEAKER})(?:{_ASIDE})?(?:{_COLON}|\]|{_END_OF_HEADING})\s*")
_NAMELESS_LABEL = re.compile(r"_\*{4}_\s*$")  # SpecStory has this above the agent's later steps.

# Text that holds a conversation, but marks its speakers in a way that cannot be relied on.
_UNRELIABLE = {
    "a copy of an agent's screen, as /export writes it": r"(?m)^(?:[\u23fa\u25cf\u2726\u203a] \S| {2}\u23bf )",
    "a web page": r"(?i)\A\s*<(?:!doctype|html)",
    "a conversation with a speaker that gitmem does not know": r"(?m)^(?:Q|A|Question|Answer|Prompt|Response): ",
}


class _LabelledLine(NamedTuple):
    turn_number: int
    role: _LabelRole
    text: str


def has_labels(head: str) -> bool:
    """Return whether any line near the start of a text names its speaker."""
    return any(line.turn_number for line in _labelled(head.split("\n")))


def unreadable_form(head: str) -> str | None:
    """Return what a text is, given its start, if the agent's words in it could be taken for the user's."""
    lines = [line for line in _labelled(head.split("\n")) if line.text.strip()]
    if any(line.role == "assistant" for line in lines):
        return None
    for form, pattern in _UNRELIABLE.items():
        if re.search(pattern, head):
            return form
    users_turns = [line.turn_number for line in lines if line.turn_number and line.role == "user"]
    if len(users_turns) > len(set(users_turns)):
        return "a conversation in which nothing shows where the user stops and the agent begins"
    return None


def read(lines: Iterable[str], recorder: Recorder, *, is_labelled: bool) -> None:
    """Record each turn. What stands before the first label is nobody's, and a text with no labels is the user's."""
    for (number, role), turn in groupby(_labelled(lines), key=attrgetter("turn_number", "role")):
        if number or not is_labelled:
            recorder.say_lines(role, (line.text for line in turn))


def _labelled(lines: Iterable[str]) -> Iterator[_LabelledLine]:
    """Yield each line with its turn. Injected blocks are dropped first, since a label inside one starts no turn."""
    turn_number = 0
    role: _LabelRole = "user"
    for line in injected.untagged(lines):
        label = _LABEL.match(line)
        if label:
            turn_number += 1
            role = next(candidate for candidate in _NAMES if label[candidate])
            line = line[label.end() :]
        elif _NAMELESS_LABEL.match(line):
            turn_number += 1
            role = "assistant"
            line = ""
        yield _LabelledLine(turn_number, role, line)
