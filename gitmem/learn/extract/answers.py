"""Reading an extractor's answer, and keeping only what the transcript supports."""

from __future__ import annotations

import dataclasses
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from gitmem.clients.rows import objects, string
from gitmem.code.checkout import Checkout
from gitmem.learn.extract import nearby
from gitmem.learn.extract.prose import content_words, has, normalized, opens
from gitmem.learn.transcripts.turns import Turn
from gitmem.model.credentials import MASK
from gitmem.model.records import Anchor
from gitmem.model.vocabulary import KINDS, OUTCOMES
from gitmem.results.history import Proposal

# The shares of a proposal's words that the session must have.
_TEXT_SUPPORT = 0.6
_REASON_SUPPORT = 0.5
_KINDS_THAT_DESCRIBE_CODE = ("fact", "fix")

_NEGATION = (
    r"no|not|never|nor|\w+n't|(?:do|does|is|are|ca|wo|should)nt|cannot|avoid\w*|stop|without|instead|rather|only|over"
)


class QuotedCode(NamedTuple):
    """Adjacent lines of a file, as an extractor copied them from the transcript."""

    path: str
    code: str


class Lesson(NamedTuple):
    """A proposal, and the deciding lines that are still to be found in the checkout."""

    proposal: Proposal
    lines: list[QuotedCode]


def supported_lessons(items: Sequence[object], turns: Sequence[Turn]) -> list[Lesson]:
    """Return the items that are well formed, and quote a message of a session that has most of their words.

    A reason that nobody gave is dropped. A tool's output is no source, since anyone may have written it.
    """
    spoken = {position: normalized(turn.text) for position, turn in enumerate(turns) if turn.is_spoken}
    written = [turn.text for turn in turns if turn.role != "command" or turn.failed]
    known_words = content_words(" ".join([*written, *nearby.opened_files(turns), *(turn.command for turn in turns)]))
    lessons = []
    for item in items:
        proposal = _as_proposal(item)
        if proposal is None or MASK in f"{proposal.text}{proposal.why}":
            continue
        quotation = normalized(proposal.evidence)
        quoted = [position for position, said in spoken.items() if quotation and quotation in said]
        if not any(_agrees_with_turn(proposal, turns, position) for position in quoted):
            continue
        if not _has_share(content_words(proposal.text), known_words, _TEXT_SUPPORT):
            continue
        if not _has_share(content_words(proposal.why or ""), known_words, _REASON_SUPPORT):
            proposal = dataclasses.replace(proposal, why=None)
        lines = [QuotedCode(string(one, "path"), string(one, "code")) for one in objects(item, "lines")]
        lessons.append(Lesson(proposal, [one for one in lines if one.path and one.code.strip()]))
    return lessons


def with_deciding_lines(lesson: Lesson, checkout: Checkout) -> Proposal | None:
    """Return a lesson tied to where its lines stand now. None if it describes code of which nothing is left."""
    proposal = lesson.proposal
    found = [spec for spec in (_place_of(quoted, checkout) for quoted in lesson.lines) if spec]
    if found:
        return dataclasses.replace(proposal, on=tuple(found))
    if lesson.lines and proposal.kind in _KINDS_THAT_DESCRIBE_CODE:
        return None
    return dataclasses.replace(proposal, about=proposal.about or tuple(quoted.path for quoted in lesson.lines))


def _place_of(quoted: QuotedCode, checkout: Checkout) -> str | None:
    """Return the lines of a file that hold some code, whatever its spacing. If several places do, return the file."""
    if quoted.path not in checkout.files.paths:
        return None
    lines = [b"".join(line.split()) for line in checkout.lines_of(quoted.path)]
    code = b"".join(quoted.code.encode(errors="replace").split())
    whole = b"".join(lines)
    start = whole.find(code)
    if start < 0:
        return None
    if whole.find(code, start + 1) >= 0:
        return quoted.path
    line_ends = list(accumulate(map(len, lines)))
    first = bisect_right(line_ends, start) + 1
    last = bisect_right(line_ends, start + len(code) - 1) + 1
    return Anchor(quoted.path, lines=(first, last)).spec


def _as_proposal(item: object) -> Proposal | None:
    """Return an item as a proposal, or None if it is malformed. No field is taken that could revise or forget."""
    if not isinstance(item, dict):
        return None
    text = item.get("text")
    evidence = item.get("evidence")
    why = item.get("why") or ""
    kind = item.get("kind", "fact")
    if not (isinstance(text, str) and isinstance(evidence, str) and isinstance(why, str) and isinstance(kind, str)):
        return None
    kind = kind.strip(" .").lower()
    on = _as_paths(item.get("on"))
    about = _as_paths(item.get("about"))
    if kind not in KINDS or on is None or about is None:
        return None
    outcome = None
    if kind == "attempt":
        outcome = item["outcome"] if item.get("outcome") in OUTCOMES else "failed"
    text = " ".join(text.split())
    return Proposal(text=text, kind=kind, why=why or None, on=on, about=about, outcome=outcome, evidence=evidence)


def _as_paths(value: object) -> tuple[str, ...] | None:
    """Return the paths in a field that holds one, several or nothing. None if it holds anything else."""
    if isinstance(value, str):
        return (value,)
    if not value:
        return ()
    if isinstance(value, list) and all(isinstance(path, str) for path in value):
        return tuple(value)
    return None


def _agrees_with_turn(proposal: Proposal, turns: Sequence[Turn], position: int) -> bool:
    """Return whether the message that a proposal quotes is about the same thing, and is not turned into a ban."""
    said = turns[position].text
    if position and turns[position - 1].role == "assistant":  # "Yes, do that" leans on the turn before.
        said += f" {turns[position - 1].text}"
    if content_words(proposal.text).isdisjoint(content_words(said)):
        return False
    is_ban = proposal.kind == "convention" and opens("never|do not|don't", proposal.text)
    return not is_ban or has(_NEGATION, said)


def _has_share(words: set[str], known_words: set[str], share: float) -> bool:
    return len(words & known_words) >= share * len(words)
