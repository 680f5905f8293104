"""The one way in: every record is made, validated and stored here."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property

from gitmem.branches.publish import BranchObservation
from gitmem.errors import GitmemError
from gitmem.model.records import Content, MemoryId, Record, Version
from gitmem.model.sealing import Sealed, seal, texts_of, with_signature
from gitmem.operations.workspace import Workspace
from gitmem.state.origin import OriginBuilder
from gitmem.util.text import plural, timestamp


class Writer:
    def __init__(self, workspace: Workspace, via: str, everywhere: bool) -> None:
        self._workspace = workspace
        self._via = via
        self._screen = workspace.settings.secret_scanner
        self._everywhere = everywhere
        self.records: list[Sealed] = []

    @cached_property
    def _author(self) -> str:
        return os.fsencode(self._workspace.repo.identity("author").rsplit(" ", 2)[0]).decode(errors="replace")

    @cached_property
    def _workplace(self) -> OriginBuilder:
        placer = self._workspace.tracker
        return OriginBuilder(self._workspace.checkout, placer.branches, placer.witnesses)

    def _record(self, kind: str, created: str | None = None) -> Record:
        # The nonce begins with the microsecond, which lists the records of one second in the order they were made.
        now = datetime.now(UTC)
        nonce = f"{now.microsecond:05x}{os.urandom(6).hex()}"
        return Record(kind, self._author, created or timestamp(now), nonce=nonce, via=self._via)

    def version(
        self,
        kind: str,
        content: Content,
        parents: Sequence[Version] = (),
        *,
        created: str | None = None,
        reason: str | None = None,
        private: bool = False,
    ) -> MemoryId:
        """Add a memory, or a version of the one that the parents belong to."""
        record = self._record(kind, created)._replace(private=parents[0].record.private if parents else private)
        self._screen.check(
            texts_of((content, reason))
        )  # Ahead of sealing, as placing may store the blob of a changed file.
        content, origin = self._workplace.place(content, everywhere=self._everywhere)
        memory = parents[0].record.memory if parents else None
        ids = tuple(sorted(parent.id for parent in parents))
        sealed = seal(
            record._replace(memory=memory, parents=ids, content=content, origin=origin, reason=reason), self._screen
        )
        self.records.append(sealed)
        assert sealed.record.memory
        return sealed.record.memory

    def observation(self, sighting: BranchObservation) -> None:
        self.records.append(
            seal(self._record(sighting.type)._replace(origin=sighting.origin, covers=sighting.covers), self._screen)
        )

    def tombstone(self, memory: MemoryId, reason: str | None) -> None:
        self.records.append(seal(self._record("erase")._replace(memory=memory, reason=reason), self._screen))

    def finished(self) -> list[Sealed]:
        """The records, signed if that is asked for. Private ones have nobody to convince."""
        settings = self._workspace.settings
        shared = [sealed for sealed in self.records if not sealed.record.private]
        if not shared or not (settings.lookup("sign")[0] or settings.name("signers")):
            return self.records
        from gitmem.git.signing import sign

        signed = list(map(with_signature, shared, sign(self._workspace.repo, [sealed.raw for sealed in shared])))
        trust = self._workspace.store.trust
        if trust and not trust.accepts(signed[0].raw):
            raise GitmemError(
                f"Only signed memory counts here, and your key is not allowed for {self._author}",
                hint=f"Have it added to {settings.name('signers')}, or keep this to yourself with: --private",
            )
        return signed + [sealed for sealed in self.records if sealed.record.private]


@contextmanager
def writing(workspace: Workspace, via: str = "human", *, everywhere: bool = False) -> Iterator[Writer]:
    """Hold the store lock, then store all that was written in one commit; or nothing, after an error."""
    with workspace.store.writing():
        writer = Writer(workspace, via, everywhere)
        yield writer
        # The message holds no text of any memory, so that erasing one need not look at messages.
        workspace.store.append(writer.finished(), f"Add {plural(len(writer.records), 'record')}")
