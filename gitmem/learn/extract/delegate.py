"""Proposals from a transcript, through the user's own agent. Its answer is believed only as far as it quotes."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from gitmem.code.checkout import Checkout
from gitmem.errors import GitmemError
from gitmem.learn.extract import answers, headless, prompt
from gitmem.learn.transcripts.turns import Transcript
from gitmem.model.credentials import SecretScanner
from gitmem.results.history import Proposal
from gitmem.util.model_answers import array_in
from gitmem.util.text import one_line, plural

_MAX_PROPOSALS = 50  # In one answer.
_MAX_SHOWN = 120  # Characters of an answer that an error repeats.


class Extractor(NamedTuple):
    """The name of the user's agent, or else a shell command of theirs."""

    agent: str | None
    command: str | None


class UnusableAnswerError(GitmemError):
    """An extractor ran, but did not answer with a JSON array."""


def propose(
    transcript: Transcript,
    scanner: SecretScanner,
    extractor: Extractor,
    checkout: Checkout,
    warn: Callable[[str], None],
) -> list[Proposal]:
    """Return what an extractor finds in a transcript whose credentials have been masked."""
    parts, unread = prompt.parts_to_send(transcript.turns, scanner)
    if unread:
        warn(f"The session is long: {plural(unread, 'message')} went unread")
    lessons: list[answers.Lesson] = []
    unsupported = 0
    for turns in parts:
        items = _items_in(headless.ask(extractor.agent, extractor.command, prompt.about(turns)))
        supported = answers.supported_lessons(items[:_MAX_PROPOSALS], turns)
        lessons += supported
        unsupported += len(items) - len(supported)
    if unsupported:
        warn(f"Dropped {plural(unsupported, 'proposal')}: malformed, or not supported by the transcript")

    proposals = list(filter(None, (answers.with_deciding_lines(lesson, checkout) for lesson in lessons)))
    if len(proposals) < len(lessons):
        warn(f"Dropped {plural(len(lessons) - len(proposals), 'proposal')} about code that this checkout does not have")
    return proposals


def _items_in(answer: str) -> list[object]:
    items = array_in(answer)
    if items is None:
        raise UnusableAnswerError(
            f"The extractor's answer is not a valid JSON array: {one_line(answer, _MAX_SHOWN) or 'it is empty'}",
            hint="Try again, or use the built-in rules",
        )
    return items
