"""Matching proposals with labelled quotations."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from gitmem.learn.extract import rules
from gitmem.learn.transcripts.turns import Transcript, Turn
from gitmem.model.credentials import SecretScanner

HALVES = ("development", "independent")


class Outcome(NamedTuple):
    session: str
    proposals: list  # Each with whether it is worth keeping.
    labels: list  # Each with whether it was found.


def overlaps(evidence, quote):
    """Whether a run of words is common to both that makes up half of the shorter one, and is three words or all."""
    ours, theirs = sorted((re.findall(r"\w+", text.lower()) for text in (evidence, quote)), key=len)
    size = min(len(ours), max(3, (len(ours) + 1) // 2))
    runs = (" ".join(ours[at : at + size]) for at in range(len(ours) - size + 1))
    return size > 0 and any(f" {run} " in f" {' '.join(theirs)} " for run in runs)


def _turn(row):
    return Turn(
        row["role"],
        row.get("text") or "",
        tuple(row.get("paths") or ()),
        row.get("command") or "",
        bool(row.get("failed")),
    )


def outcomes(half):
    for path in sorted((Path(__file__).parent / half).glob("*.json")):
        session = json.loads(path.read_bytes())
        found = rules.propose(Transcript("labelled", list(map(_turn, session["turns"]))), SecretScanner())
        keep = session["keep"]
        yield Outcome(
            path.stem,
            [(one, any(overlaps(one.evidence, label["quote"]) for label in keep)) for one in found],
            [(label, any(overlaps(one.evidence, label["quote"]) for one in found)) for label in keep],
        )


def worth_keeping(results):
    return [good for result in results for _, good in result.proposals]


def found_of_users(results):
    return [found for result in results for label, found in result.labels if label.get("from_user")]
