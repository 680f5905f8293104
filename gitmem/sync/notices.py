"""What the user must be told after a rewrite of memory's history.

It waits in the inbox, because the command that finds the rewrite may be an agent's hook, whose warnings nobody sees.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping

from gitmem.cache.index import Index
from gitmem.model.records import MemoryId, RecordId
from gitmem.store.inbox import ALTERED, DECIDED, RESTORED, Inbox
from gitmem.store.layout import LOCAL_REF
from gitmem.util.text import SHORT_ID, plural

_IDS_SHOWN = 10


class Notices:
    """Restorations that are still to be told, and the memories that a rewrite altered.

    Someone who rewrites a record's bytes is usually removing a secret, which the restored record holds again.
    So its memory is not published, and is mentioned by every command, until it is purged or confirmed.
    """

    def __init__(self, state_dir: str, index: Index) -> None:
        self._inbox = Inbox(state_dir)
        self._index = index

    def note_restored(self, name: str, count: int) -> None:
        """Note that so many records were restored. Noting it again under the same name changes nothing."""
        self._inbox.put(RESTORED, name, count)

    def note_altered(self, source: str, records: Mapping[RecordId, MemoryId | None]) -> None:
        """Note those of these records that a source has with other bytes, unless the user chose to keep them."""
        altered = self._index.altered_in(source) & records.keys()
        if altered:
            for record in altered.difference(self._inbox.names(DECIDED)):
                if records[record]:
                    self._inbox.put(ALTERED, record, records[record])

    def altered(self) -> list[MemoryId]:
        """Return the altered memories that are neither purged nor confirmed."""
        noted = {memory for memory in self._inbox.items(ALTERED).values() if isinstance(memory, str)}
        return [found for memory in sorted(noted) for found in self._index.memories(memory)]

    def keep(self, memory: MemoryId) -> None:
        """Note that the user wants a memory as it was before the rewrite."""
        for record, noted in self._inbox.items(ALTERED).items():
            if noted == memory:
                self._inbox.put(DECIDED, record)
                self._inbox.remove(ALTERED, record)

    def tell(self, warn: Callable[[str], None]) -> None:
        """Give the warnings that are due. A restoration is told only once."""
        for name, count in self._inbox.items(RESTORED).items():
            warn(
                f"Restored {plural(count, 'record')} that {LOCAL_REF} had lost, as by a forced fetch or a rewrite of "
                "history. To erase a memory for good, use: git mem purge"
            )
            with contextlib.suppress(OSError):  # The clone may be read-only.
                self._inbox.remove(RESTORED, name)
        altered = self.altered()
        if altered:
            ids = " ".join(memory[:SHORT_ID] for memory in altered[:_IDS_SHOWN])
            warn(
                f"A rewrite of history altered {plural(len(altered), 'memory')}, perhaps to remove a secret. "
                "This clone has the original text, and does not publish it. "
                f"Keep it with `git mem confirm`, or erase it with: git mem purge {ids}"
            )
