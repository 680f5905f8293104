"""The one way in: every record is made, checked against the policy, validated and stored here."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal

from gitmem.branches.observations import BranchObservation
from gitmem.errors import GitmemError
from gitmem.model import validate
from gitmem.model.records import Content, MemoryId, Record, Source, Version
from gitmem.model.sealing import Sealed, seal, texts_of, with_signature
from gitmem.model.vocabulary import VIAS, RecordType
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import policy
from gitmem.operations.write.policy import Author
from gitmem.state.origin import OriginBuilder
from gitmem.state.resolved import ResolvedMemory
from gitmem.store import layout
from gitmem.util.text import timestamp

_PERSON = Author()


class Writer:
    """Collects the records of one write. Get one from `writing`."""

    def __init__(self, workspace: Workspace, author: Author) -> None:
        self._workspace = workspace
        self._author = author
        self._via = validate.check_choice("via", author.via, VIAS)
        self._scanner = workspace.settings.secret_scanner
        self.records: list[Sealed] = []

    def add(
        self,
        content: Content,
        *,
        created: str | None = None,
        private: bool = False,
        sources: tuple[Source, ...] | None = None,
    ) -> MemoryId:
        """Start a new memory, and return its id."""
        policy.check_new(self._author, content)
        return self._version(self._new_record("add", created)._replace(private=private, sources=sources), content)

    def change(
        self,
        action: Literal["revise", "confirm", "retire"],
        memory: ResolvedMemory,
        content: Content,
        *,
        reason: str | None = None,
        parents: Sequence[Version] | None = None,
        sources: tuple[Source, ...] | None = None,
    ) -> MemoryId:
        """Give a memory a new version, and return its id. It replaces all the heads, unless `parents` names fewer."""
        policy.check_change(self._author, action, memory, content)
        content = content._replace(guards=policy.guards_after(self._author, memory, content))
        parent_ids = tuple(sorted(parent.id for parent in parents or memory.heads))
        record = self._new_record(action)._replace(sources=sources)
        record = record._replace(memory=memory.id, parents=parent_ids, private=memory.private, reason=reason)
        record = record._replace(corrects=action != "confirm" and memory.state == "fresh" and bool(memory.content.on))
        return self._version(record, content)

    def observation(self, observation: BranchObservation) -> None:
        record = self._new_record(observation.type)
        self._seal(record._replace(origin=observation.origin, covers=observation.covers, undoing=observation.undoing))

    def tombstone(self, memory: MemoryId, reason: str | None) -> None:
        self._seal(self._new_record("erase")._replace(memory=memory, reason=reason))

    def _version(self, record: Record, content: Content) -> MemoryId:
        if record.via == "import" and record.sources is None:  # Only the first release leaves them out.
            record = record._replace(sources=())
        # Sealing scans for credentials too, but by then the origin may have stored the blob of a changed file.
        self._scanner.check(texts_of((content, record.reason)))
        content, origin = self._origins.build(content, everywhere=self._author.everywhere)
        memory = self._seal(record._replace(content=content, origin=origin)).record.memory
        assert memory
        return memory

    def _seal(self, record: Record) -> Sealed:
        sealed = seal(record, self._scanner)
        self.records.append(sealed)
        return sealed

    def _new_record(self, record_type: RecordType, created: str | None = None) -> Record:
        # The nonce begins with the microsecond, which lists the records of one second in the order they were made.
        now = datetime.now(UTC)
        nonce = f"{now.microsecond:05x}{os.urandom(6).hex()}"
        return Record(record_type, self._name_and_email, created or timestamp(now), nonce=nonce, via=self._via)

    @cached_property
    def _name_and_email(self) -> str:
        without_time = self._workspace.repo.identity("author").rsplit(" ", 2)[0]
        return os.fsencode(without_time).decode(errors="replace")

    @cached_property
    def _origins(self) -> OriginBuilder:
        workspace = self._workspace
        return OriginBuilder(workspace.checkout, workspace.tracker.finder)

    def finished(self) -> list[Sealed]:
        """Return the records, signed if the settings ask for that. Private ones have nobody to convince."""
        settings = self._workspace.settings
        shared = [sealed for sealed in self.records if not sealed.record.private]
        private = [sealed for sealed in self.records if sealed.record.private]
        if not shared or not (settings.enabled("sign") or settings.name("signers")):
            return self.records
        from gitmem.git.signing import sign

        signatures = sign(self._workspace.repo, [sealed.raw for sealed in shared])
        signed = [with_signature(sealed, signature) for sealed, signature in zip(shared, signatures, strict=True)]
        trust = self._workspace.store.trust
        if trust and not trust.accepts(signed[0].raw):
            raise GitmemError(
                f"Only signed memory counts here, and your key is not allowed for {self._name_and_email}",
                hint=f"Have it added to {settings.name('signers')}, or keep this to yourself with: --private",
            )
        return signed + private


@contextmanager
def writing(workspace: Workspace, author: Author = _PERSON) -> Iterator[Writer]:
    """Hold the store lock, then store all that was written in one commit. After an error, store nothing."""
    with workspace.store.writing():
        writer = Writer(workspace, author)
        yield writer
        workspace.store.append(writer.finished(), layout.subject("add", len(writer.records)))
