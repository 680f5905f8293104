"""What a reader needs to judge a sentence whose evidence no longer holds. It is cached by content and commit."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from gitmem.anchors.verify import Verdict, Verifier
from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.git.files import StoredFiles
from gitmem.git.workfiles import WorkFiles
from gitmem.model.records import Anchor, Origin

_ROOM = (12, 8, 6)  # The lines of diff for each piece of evidence, when a memory has one, two, or more to explain.
_SIZE_OF_HISTORY = 8_000  # Asking git for the causes takes about as long as explaining a file of so many bytes.
_EDITS_ALWAYS_EXPLAINED = 2


class PresentLine(NamedTuple):
    path: str
    number: int
    text: str


class Commit(NamedTuple):
    id: str
    subject: str
    weight: int  # How many of the lines that bear on the sentence it changed.


class Explanation(NamedTuple):
    """Any part may be empty: the old code or its history may not be in this clone, and code may not be text."""

    short_diff: str | None = None
    left_out: int = 0  # The changed lines that the short diff lacks.
    present: Sequence[PresentLine] = ()  # The lines as they are now, those that matter most first.
    dropped: str | None = None  # The best line of a change that only removed code.
    causes: Sequence[Commit] = ()  # Oldest first.
    uncommitted: bool = False
    went_to: Sequence[str] = ()  # Where removed code seems to be.
    has_history: bool = False  # There was time to look for the causes, and git could read them.


class Question(NamedTuple):
    """One piece of evidence that no longer holds, with the sentence that it stood for."""

    anchor: Anchor
    now: Anchor | None
    sentence: str
    origin: Origin
    room: int
    tip: str | None  # The commit that the checkout is, or stands on.


class Effort:
    """What may be spent on the explanations of one answer, where someone is waiting for it."""

    def __init__(self, seconds: float, size: float = math.inf) -> None:
        self.deadline = time.monotonic() + seconds  # No more history is read after it.
        self._size_left = size  # In bytes of the files that are explained.
        self._edits_left = _EDITS_ALWAYS_EXPLAINED

    def allows(self, checkout: Checkout, anchor: Anchor, place: Anchor) -> bool:
        """Return whether one more explanation may be worked out, and count it. A change under way comes first."""
        size = _SIZE_OF_HISTORY + len(checkout.bytes_of(place.path))
        if size <= self._size_left:
            self._size_left -= size
            return True
        files, head = checkout.files, checkout.files.repo.head
        if self._edits_left and head and isinstance(files, WorkFiles) and anchor.path in files.edited:
            held = Verifier(checkout.at(head)).holds_in_place(anchor)
            self._edits_left -= held
            return held
        return False


def explain(
    checkout: Checkout,
    anchor: Anchor,
    verdict: Verdict,
    sentence: str,
    origin: Origin,
    *,
    among: int = 1,
    effort: Effort | None = None,
) -> Explanation:
    """Return what changed in a piece of evidence, who did it, and what is there now.

    `among` is how many pieces of the same memory have changed. The more they are, the less is shown of each.
    Once the `effort` is spent, the answer has no causes, or has only the lines as they are now.
    """
    checkout = checkout.without_dropped([anchor.path], origin.commit)
    files, cache = checkout.files, checkout.cache
    tip = (files.commit if isinstance(files, StoredFiles) else None) or files.repo.head
    question = Question(anchor, verdict.now, sentence, origin, _ROOM[min(among, len(_ROOM)) - 1], tip)
    key = key_of("explanation", anchor, sentence, origin.commit, question.room, files.repo.git_dir)
    place = verdict.now or anchor
    stamp = key_of(tip, files.repo.shallow, place.spec, files.id(place.path), files.objects.filters.stamp)
    cached = cache.get(key, stamp)
    if cached:
        explanation = _from_cache(cached[0])
        if cached[1] == _other_files_stamp(checkout, explanation):
            return explanation

    if effort and not effort.allows(checkout, anchor, place):
        from gitmem.anchors.glance import glance

        return glance(checkout, anchor, verdict.now, sentence)

    from gitmem.anchors.explain import work_out

    explanation = work_out(checkout, question, verdict, effort.deadline if effort else None)
    if explanation.has_history:
        cache.put(key, [_for_cache(explanation), _other_files_stamp(checkout, explanation)], stamp)
    return explanation


def _other_files_stamp(checkout: Checkout, explanation: Explanation) -> str:
    """Return a stamp of the files that are quoted. While a change is under way, code may yet arrive in any file."""
    if explanation.uncommitted and (explanation.dropped or explanation.went_to or not explanation.present):
        return checkout.stamp
    return key_of([checkout.files.id(line.path) for line in explanation.present])


def _for_cache(explanation: Explanation) -> list[object]:
    present = [list(line) for line in explanation.present]
    causes = [list(commit) for commit in explanation.causes]
    return list((explanation._asdict() | {"present": present, "causes": causes}).values())


def _from_cache(row: Sequence[Any]) -> Explanation:
    flat = Explanation._make(row)
    return flat._replace(
        present=list(map(PresentLine._make, flat.present)), causes=list(map(Commit._make, flat.causes))
    )
