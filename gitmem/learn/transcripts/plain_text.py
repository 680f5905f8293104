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
_MARKUP = r"(?P<markup>#{1,4} |[*_]{1,3}|\[)"
_SPEAKER = "|".join(f"(?P<{role}>{'|'.join(names)})" for role, names in _NAMES.items())
_ASIDE = r" said| ?\([^)]{0,40}\)"
_COLON = r"[*_\]]{0,3} ?[:\uff1a](?:[*_]{2})?"
_END_OF_HEADING = r"(?(markup)[*_]{0,3}\s*$|(?!))"  # Without markup, a name alone on its line is no label.
_LABEL = re.compile(rf"(?i)(?:{_TIME})?{_MARKUP}?(?:{_SPEAKER})(?:{_ASIDE})?(?:{_COLON}|\]|{_END_OF_HEADING})\s*")


class _LabelledLine(NamedTuple):
    turn_number: int
    role: _LabelRole
    text: str


def read(lines: Iterable[str], recorder: Recorder) -> None:
    """Record each turn. What stands before the first label is the user's."""
    for (_, role), turn in groupby(_labelled(lines), key=attrgetter("turn_number", "role")):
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
        yield _LabelledLine(turn_number, role, line)
