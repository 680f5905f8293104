"""How far each session has been read, so that a model is not paid to read it again, and nothing is offered twice.

A session is known by a hash of what was said in it. So it is recognised when it has been moved, copied or resumed.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmem.cache.result_cache import key_of
from gitmem.learn.extract.delegate import Extractor
from gitmem.learn.transcripts.turns import Turn
from gitmem.results.history import Proposal
from gitmem.store.inbox import READ, Inbox


class AlreadyRead(NamedTuple):
    """How many of a session's turns have been read, and the ids of the proposals that they gave."""

    turns: int
    proposals: frozenset[str]


class ReadMarks:
    """What one extractor has read in this clone. Another one starts afresh, as a model does after the rules."""

    def __init__(self, inbox: Inbox, extractor: Extractor | None) -> None:
        self._inbox = inbox
        self._seed = key_of(extractor and list(extractor))
        self._marks = {name: ids for name, ids in inbox.items(READ).items() if isinstance(ids, list)}

    def of(self, turns: Sequence[Turn]) -> AlreadyRead:
        """Return how much of a session has been read."""
        read = 0
        proposals: set[str] = set()
        for count, mark in self._marks_along(turns):
            if mark in self._marks:
                read = count
                proposals.update(map(str, self._marks[mark]))
        return AlreadyRead(read, frozenset(proposals))

    def note(self, turns: Sequence[Turn], proposals: Sequence[Proposal]) -> None:
        """Note that a session has been read to its end, and what it gave."""
        for _, mark in list(self._marks_along(turns))[-1:]:
            self._marks[mark] = [*self._marks.get(mark, ()), *(proposal.id for proposal in proposals)]
            self._inbox.put(READ, mark, self._marks[mark])

    def _marks_along(self, turns: Sequence[Turn]) -> Iterator[tuple[int, str]]:
        """Yield the number of turns up to each message, and a hash of all the messages so far."""
        mark = self._seed
        for count, turn in enumerate(turns, 1):
            if turn.is_spoken:
                mark = key_of(mark, turn.role, turn.text)
                yield count, mark
