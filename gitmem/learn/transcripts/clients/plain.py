"""A conversation as text, in which a label such as `User:` starts each turn."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from gitmem.learn.transcripts import injected
from gitmem.learn.transcripts.recorder import MAX_SPEECH, Recorder

_ROLES = {
    "user": "user|human|me|you|developer|dev",
    "assistant": "assistant|ai|agent|bot|model|claude|claude code|codex|gemini|copilot|github copilot|cursor|chatgpt",
    "other": "system|tool|tool result|tool output",
}
_NAME = "|".join(f"(?P<{role}>{names})" for role, names in _ROLES.items())
# As in "User:", "**User:**", "[10:02] User (Ann):", "[user]", and "## User" on a line of its own.
_LABEL = re.compile(
    rf"(?i)(?:\[[\d:/ TZ.-]{{4,30}}\] ?)?(?P<mark>#{{1,4}} |[*_]{{1,3}}|\[)?(?:{_NAME})(?: said| ?\([^)]{{0,40}}\))?"
    r"(?:[*_\]]{0,3} ?[:\uff1a](?:[*_]{2})?|\]|(?(mark)[*_]{0,3}\s*$|(?!)))\s*"
)


def read(lines: Iterable[str], recorder: Recorder) -> None:
    for (_, role), group in groupby(_labelled(lines), key=lambda pair: pair[0]):
        for text in passages(line for _, line in group):
            recorder.say(role, text)


def _labelled(lines: Iterable[str]) -> Iterator[tuple[tuple[int, str], str]]:
    """Injected blocks go first, since a label inside one starts no turn."""
    turn = (0, "user")
    for line in injected.untagged(lines):
        if label := _LABEL.match(line):
            turn, line = (turn[0] + 1, next(role for role in _ROLES if label[role])), line[label.end() :]
        yield turn, line


def passages(lines: Iterable[str]) -> Iterator[str]:
    """Lines joined, and parted before they outgrow a turn; where possible, not within an indented block."""
    held: list[str] = []
    size = 0
    for line in lines:
        if size > (MAX_SPEECH * 0.9 if line[:1].isspace() else MAX_SPEECH / 2):
            yield "\n".join(held)
            held, size = [], 0
        held.append(line)
        size += len(line) + 1
    yield "\n".join(held)
