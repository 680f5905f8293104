"""Reading an extractor's answer, and keeping only what the transcript supports."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence

from gitmem.errors import GitmemError
from gitmem.learn.extract import nearby
from gitmem.learn.extract.prose import content_words, has
from gitmem.learn.transcripts.turns import Turn
from gitmem.model.credentials import MASK
from gitmem.model.vocabulary import KINDS, OUTCOMES
from gitmem.results.history import Proposal
from gitmem.util.model_answers import array_in
from gitmem.util.text import one_line

_MAX_SHOWN = 120  # Characters of an answer that an error repeats.
# The shares of a proposal's words that the transcript must have.
_TEXT_SUPPORT = 0.6
_REASON_SUPPORT = 0.5

_NEGATION = (
    r"no|not|never|nor|\w+n't|(?:do|does|is|are|ca|wo|should)nt|cannot|avoid\w*|stop|without|instead|rather|only|over"
)


def items_in(answer: str) -> list[object]:
    """Return the JSON array in an answer."""
    items = array_in(answer)
    if items is not None:
        return items
    raise GitmemError(
        f"The extractor's answer is not a valid JSON array: {one_line(answer, _MAX_SHOWN) or 'it is empty'}",
        hint="Try again, or use the built-in rules",
    )


def supported_proposal(item: object, turns: Sequence[Turn]) -> Proposal | None:
    """Return an item as a proposal, if it is well formed and quotes a turn that says the same.

    A reason that nobody gave is dropped. A tool's output is no source, since anyone may have written it.
    """
    proposal = _as_proposal(item)
    if proposal is None or MASK in f"{proposal.text}{proposal.why}":
        return None
    quotation = _normalized(proposal.evidence)
    if not quotation:
        return None
    for position, turn in enumerate(turns):
        if turn.role in ("user", "assistant") and quotation in _normalized(turn.text):
            supported = _supported_by_turn(proposal, turns, position)
            if supported:
                return supported
    return None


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


def _normalized(text: str) -> str:
    """Return text without what models change when they quote: case, spacing, Markdown and quotation marks."""
    unmarked = re.sub(r"[`*\"'\u2018\u2019\u201c\u201d]", "", text)
    return " ".join(unmarked.casefold().split()).strip(" .")


def _supported_by_turn(proposal: Proposal, turns: Sequence[Turn], position: int) -> Proposal | None:
    """Return the proposal if the turn that it quotes has most of its words, and is not turned into its opposite."""
    # "Yes, do that" leans on the turn before, "that file" on a path, and a fix on its error.
    said = turns[position].text
    if position and turns[position - 1].role == "assistant":
        said += f" {turns[position - 1].text}"
    around = [*nearby.turns_before(turns, position), *nearby.turns_after(turns, position)]
    errors = [turn.text for turn in around if turn.failed and proposal.kind == "fix"]
    known_words = content_words(" ".join([said, *nearby.opened_files(around), *errors]))

    claimed_words = content_words(proposal.text)
    if claimed_words.isdisjoint(content_words(said)) or not _has_share(claimed_words, known_words, _TEXT_SUPPORT):
        return None
    if has("never|not|don't", proposal.text) and not has(_NEGATION, " ".join([said, *errors])):
        return None

    agents_words = content_words(" ".join(turn.text for turn in around if turn.role == "assistant"))
    if _has_share(content_words(proposal.why or ""), known_words | agents_words, _REASON_SUPPORT):
        return proposal
    return dataclasses.replace(proposal, why=None)


def _has_share(words: set[str], known_words: set[str], share: float) -> bool:
    return len(words & known_words) >= share * len(words)
