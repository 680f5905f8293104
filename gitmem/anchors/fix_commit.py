"""Which change a fix is, when its author does not say."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import NamedTuple

from gitmem.anchors import fix_words
from gitmem.anchors.edits import Edit
from gitmem.anchors.fix_words import Changes
from gitmem.code.checkout import Checkout
from gitmem.git import history

# What a commit's score is multiplied by.
_FOR_A_FIX = 1.4
_FOR_A_CHORE = 0.4
_FOR_A_CREATION = 0.5  # It has every word of the code.

_CANDIDATES_NAMED = 5

# In a body, "Fixes #12" closes the issue of a feature just as well.
_FIX = r"(?i)\A.*\b(?:bug|hot)?fix(?:e[sd]|ing)?\b|\bfix(?:e[sd])?\b(?!:? \S*[#/]\d)"
_CHORE = (
    r"(?i)^(?:chore|style|docs?|ci|build|tests?|refactor)\b"
    r"|\b(?:(?:es)?lint\w*|ruff|flake8|pyupgrade|black|prettier|gofmt|rustfmt|clippy|pre-commit"
    r"|reformat\w*|formatting|format code|typos?|spelling|clean ?up|tidy"
    r"|typing|type (?:hints?|annotations?)|mypy|pyright|renam\w+|docs|docstrings?)\b"
)
_BLAME = r"\b(?:since|(?:introduced|caused|broken?|regress\w+) \w+) (?:commit )?\W?"  # It brought the bug.
_COMMIT_ID = rf"(?i)({_BLAME})?\b([0-9a-f]{{7,64}})\b"


class _Margin(NamedTuple):
    """By how much one score must beat another."""

    times: float
    plus: float

    def separates(self, score: float, other: float) -> bool:
        return score >= self.times * other + self.plus


_SLIGHT = _Margin(1.0, 0.2)  # Enough to speak against the latest commit, unless that calls itself a fix.
_CLEAR = _Margin(1.2, 0.3)  # Enough to choose an old commit that calls itself a fix.
_WIDE = _Margin(2.0, 0.5)  # Enough to choose any other, which may be the one that brought the bug.
_PLAIN = _Margin(4.0, 1.0)  # Enough to choose an old commit over a change that is not committed.


class Choice(NamedTuple):
    """The change that a fix is. If that is unclear, `edits` is empty and `candidates` has the likeliest commits."""

    edits: Sequence[Edit] = ()
    candidates: Sequence[str] = ()


def choose(
    checkout: Checkout, text: str, changes: Changes, recent: Collection[str], stands: Callable[[str], bool]
) -> Choice:
    """Return the change that a text describes.

    `recent` has the commits that were just made. If it is empty, only the text counts. `stands` tells whether a
    commit has not been undone, and is asked only of the likeliest, since it is slow.
    """
    commits = [commit for commit in changes if commit]
    if not commits:
        return Choice(changes.get(None, ()))

    # 1. The text names the commit.
    ids = tuple(digits.lower() for blame, digits in re.findall(_COMMIT_ID, text) if not blame)
    named = [commit for commit in commits if commit.startswith(ids) and stands(commit)]
    if len(named) == 1:
        return Choice(changes[named[0]])

    messages = {commit: history.message(checkout.files.objects, commit) for commit in commits}
    chores = {commit for commit in commits if _is_chore(messages[commit], text)}
    repairs = {commit for commit in commits if re.search(_FIX, messages[commit])} - chores
    creations = {commit for commit in commits if all(edit.old is None for edit in changes[commit])}
    scores = fix_words.scores(checkout, text, changes, messages)
    for group, factor in ((chores, _FOR_A_CHORE), (repairs, _FOR_A_FIX), (creations, _FOR_A_CREATION)):
        scores |= {commit: scores[commit] * factor for commit in group}
    in_order = sorted(commits, key=lambda commit: (-scores[commit], commit in chores, commit not in repairs))
    ranked = list(islice(filter(stands, in_order), _CANDIDATES_NAMED))
    if not ranked:
        return Choice(changes.get(None, ()))
    best, *others = ranked
    margin = _CLEAR if best in repairs else _WIDE
    is_clear = margin.separates(scores[best], scores[others[0]] if others else 0)

    # 2. A change that is not committed is the fix, unless the text is plainly about another.
    if None in changes:
        return Choice(changes[best if is_clear and _PLAIN.separates(scores[best], scores[None]) else None])

    # 3. So is the likeliest of those that were just committed, if no older one fits the text better.
    latest = next((commit for commit in in_order if commit in recent and commit not in chores and stands(commit)), None)
    if latest:
        against = _WIDE if latest in repairs else _SLIGHT
        if not against.separates(scores[best], scores[latest]):
            return Choice(changes[latest])

    # 4. The text fits one commit much better than any other.
    if is_clear:
        return Choice(changes[best])

    # 5. Only one commit changed the code. Or only one did more than tidy it, and something speaks for that one.
    edited = [commit for commit in ranked if commit not in creations]
    is_complete = len(ranked) < _CANDIDATES_NAMED
    serious = [commit for commit in edited if commit not in chores]
    if recent and is_complete and len(serious) == 1:
        [only] = serious
        is_likely = len(edited) == 1 or scores[only] > 0 or only in repairs
        if is_likely and not _SLIGHT.separates(scores[best], scores[only]):
            return Choice(changes[only])
    return Choice(candidates=ranked)


def _is_chore(message: str, text: str) -> bool:
    """Return whether a commit says that it only tidies up, in words that the fix's own text does not use."""
    subject, _, _ = message.partition("\n")
    return bool(fix_words.words(re.findall(_CHORE, subject)) - fix_words.words([text]))
