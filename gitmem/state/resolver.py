"""Memories as they stand in one checkout: which version applies, and whether it is still true."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from gitmem.anchors.verify import Verdict, Verifier
from gitmem.branches.placement import BranchTracker, MergeStatus
from gitmem.cache.index import Index
from gitmem.code.checkout import Checkout
from gitmem.git.workfiles import WorkFiles
from gitmem.model.history import VersionHistory
from gitmem.model.records import Anchor, Content, MemoryId, Scope, Version
from gitmem.util.progress import Progress, tracked
from gitmem.util.text import SHORT_ID

_MAX_BATCH = 5_000
_TRACKED_FROM = 100  # Fewer memories are a step of some other work, and not worth a report.


class AnchorChecks(NamedTuple):
    """One version's evidence and reach, judged."""

    version: Version
    on: tuple[Verdict, ...]
    about: tuple[Scope | None, ...]  # Where each place is now.

    @property
    def holds(self) -> bool:
        # A relation needs both of its ends; any other memory needs only somewhere left to apply.
        placed = all(self.about) if self.version.content.link else not self.about or any(self.about)
        return placed and all(verdict.holds for verdict in self.on)

    @property
    def first_cause(self) -> str:
        """The first piece of evidence that no longer holds, or else the scope that is gone."""
        changed = (anchor.spec for anchor, verdict in self.verdicts if not verdict.holds)
        return next(changed, self.specs[-1])

    @property
    def verdicts(self) -> list[tuple[Anchor, Verdict]]:
        return list(zip(self.version.content.on, self.on, strict=True))

    @property
    def anchors(self) -> list[Anchor]:
        """Where its evidence is now, or last was."""
        return [verdict.now or anchor for anchor, verdict in self.verdicts]

    @property
    def scopes(self) -> list[Scope]:
        """The same for its reach."""
        return [now or reach for reach, now in zip(self.version.content.about, self.about, strict=True)]

    @property
    def places(self) -> list[str]:
        return [reach.spec for reach in self.scopes]

    @property
    def paths(self) -> list[str]:
        return [anchor.path for anchor in self.anchors] + [reach.path for reach in self.scopes]

    @property
    def specs(self) -> list[str]:
        return [anchor.spec for anchor in self.anchors] + self.places

    @property
    def subjects(self) -> tuple[str, ...]:
        """As `Content.subjects`, for where the code is now."""
        return Content("", on=tuple(self.anchors), about=tuple(self.scopes)).subjects

    @property
    def moves(self) -> list[tuple[str, str]]:
        """The recorded and the present path of whatever has moved."""
        content = self.version.content
        recorded = [anchor.path for anchor in content.on] + [reach.path for reach in content.about]
        return [(old, now) for old, now in zip(recorded, self.paths, strict=True) if old != now]


class ResolvedMemory(NamedTuple):
    id: MemoryId
    state: str
    history: VersionHistory
    heads: list[Version]  # What a new version must name as its parents.
    version: Version  # The version that speaks for the memory.
    checks: AnchorChecks
    competing_versions: list[Version]
    orphan: bool  # Its branch is gone, and is not known to have been merged.
    # Other memories on the same code, once `Comparer` has looked: those that contradict it, and why,
    contradictions: tuple[tuple[str, ResolvedMemory], ...] = ()
    duplicates: tuple[ResolvedMemory, ...] = ()  # and those that say the same.

    @property
    def content(self) -> Content:
        """What the version in force says."""
        return self.version.content

    @property
    def text(self) -> str:
        """A relation is worded by where its ends are now."""
        link = self.version.content.link
        return link.describe(self.checks.places, SHORT_ID) if link else self.version.content.text

    @property
    def private(self) -> bool:
        return self.version.record.private

    @property
    def applies(self) -> bool:
        return self.state in ("fresh", "stale")


class MemoryResolver:
    """With `strict`, a record applies only if its work is in this history, wherever else it has landed."""

    def __init__(
        self,
        checkout: Checkout,
        head: str | None,
        branch: str | None,
        placer: BranchTracker,
        index: Index,
        progress: Progress | None,
        *,
        strict: bool = False,
    ) -> None:
        self.checkout = checkout
        self.head = head
        self.verifier = Verifier(checkout)
        self._branch = branch
        self._strict = strict
        self._placer = placer
        self._index = index
        self._progress = progress
        self._placements: dict[str, MergeStatus] = {}
        self._standings: dict[MemoryId, ResolvedMemory] = {}

    def resolve(self, memories: Collection[MemoryId]) -> Iterator[ResolvedMemory]:
        steps = tracked(self._progress if len(memories) >= _TRACKED_FROM else None, "Checking memories", memories)
        return (found for _, found in zip(steps, self.resolve_each(memories, _MAX_BATCH), strict=True) if found)

    def resolve_each(self, memories: Iterable[MemoryId], batch: int) -> Iterator[ResolvedMemory | None]:
        """In order, and lazily, so that who needs only the best pays only for those. None for an erased memory."""
        waiting = iter(memories)
        while chunk := list(islice(waiting, batch)):
            batch = min(batch * 5 // 4, _MAX_BATCH)
            unknown = [memory for memory in chunk if memory not in self._standings]
            lineages = self._index.histories(unknown)
            entries = (entry for lineage in lineages.values() for entry in lineage.versions)
            origins = {entry.work: entry.record.origin for entry in entries if entry.work not in self._placements}
            self._placements |= self._placer.place(origins, self.head, self._branch)
            for memory in chunk:
                if memory in lineages and memory not in self._standings:
                    self._standings[memory] = self._stand(memory, lineages[memory])
                yield self._standings.get(memory)

    def _stand(self, memory: MemoryId, lineage: VersionHistory) -> ResolvedMemory:
        waiting = lineage.unanswered
        if not lineage.trusted:
            return ResolvedMemory(
                memory, "elsewhere", lineage, waiting, waiting[-1], self.judge(waiting[-1]), [], False
            )
        standing = self._fold(memory, lineage)
        # Whatever a trusted user says next is also their answer to what is waiting.
        return standing._replace(heads=standing.heads + waiting) if waiting else standing

    def _fold(self, memory: MemoryId, lineage: VersionHistory) -> ResolvedMemory:
        heads = lineage.heads(lambda entry: self._applies(entry) and not self._undone(lineage, entry))
        orphan = False
        if not heads:
            latest = lineage.heads()
            orphan = not any(
                place.live or place.landed for place in (self._placements[e.work] for e in lineage.trusted)
            )
            heads = (
                lineage.heads(lambda entry: self._orphan_holds(lineage, entry)) if orphan and not self._strict else []
            )
            if not heads:
                entry = latest[-1]
                state = "retired" if all(head.record.type == "retire" for head in latest) else "elsewhere"
                return ResolvedMemory(memory, state, lineage, latest, entry, self.judge(entry), [], orphan)

        contenders = lineage.contenders(heads)
        live = [head for head in contenders if head.record.type != "retire"]
        if not live:
            return ResolvedMemory(
                memory, "retired", lineage, heads, contenders[-1], self.judge(contenders[-1]), [], False
            )
        entry = live[-1]
        agreeing = [head for head in live if lineage.agree(head, entry)]
        rivals = [head for head in contenders if head not in agreeing]
        # A confirmation adds code for which the statement is true; undo the change, and the earlier code counts.
        versions = (version for head in reversed(agreeing) for version in lineage.confirmed(head))
        finding = next((found for found in map(self.judge, versions) if found.holds), None)
        state = "fresh" if finding else "stale"
        return ResolvedMemory(memory, state, lineage, heads, entry, finding or self.judge(entry), rivals, orphan)

    def judge(self, entry: Version) -> AnchorChecks:
        since, content = entry.record.origin.commit, entry.content
        return AnchorChecks(
            entry,
            tuple(self.verifier.evidence(anchor, since) for anchor in content.on),
            tuple(self.verifier.scope(reach, since) for reach in content.about),
        )

    def _applies(self, entry: Version) -> bool:
        placement = self._placements[entry.work]
        if placement.here or self._in_work_tree(entry, placement):
            return True
        # Code that the work itself wrote proves that the work is here, as a landing proves it was accepted.
        written = [anchor for anchor in entry.content.on if anchor.new]
        proven = bool(written) and all(map(self.verifier.stands, written)) and any(anchor.blob for anchor in written)
        retirement = entry.record.type == "retire"
        return (proven or (placement.landed and not self._strict)) and self._matches(self.judge(entry), retirement)

    def _undone(self, lineage: VersionHistory, entry: Version) -> bool:
        """Whether a version spoke of uncommitted code that has since been stashed, discarded or reverted."""
        if not entry.record.origin.uncommitted or entry.record.type not in ("revise", "retire"):
            return False
        earlier = (version for parent in lineage.parents(entry) for version in lineage.confirmed(parent))
        changed = not all(verdict.holds for verdict in self.judge(entry).on)
        return changed and any(version.content.on and self.judge(version).holds for version in earlier)

    @staticmethod
    def _matches(finding: AnchorChecks, retirement: bool) -> bool:
        # A memory is often forgotten because its place is gone, so there only the evidence must match.
        return all(verdict.holds for verdict in finding.on) if retirement else finding.holds

    def _in_work_tree(self, entry: Version, placement: MergeStatus) -> bool:
        """Whether the work is here as uncommitted changes."""
        files, origin = self.checkout.files, entry.record.origin
        if not isinstance(files, WorkFiles):
            return False
        paths = list(origin.uncommitted) if placement.pending_here else []
        # On a new branch, a stray edit that has nothing to do with the record would follow it everywhere.
        if origin.witnesses and (origin.uncommitted or not origin.start):
            changes = origin.witnesses[0].changes
            paths += [c.path for c in changes] if all(files.id(c.path) == c.blob for c in changes) else []
        if not paths or self.head is None:
            return bool(paths)
        return any(files.differs(self.checkout.at(self.head).files, path) for path in paths)

    def _orphan_holds(self, lineage: VersionHistory, entry: Version) -> bool:
        if lineage.edits(entry) or any(other.record.type == "retire" for other in lineage.heads()):
            return False
        return entry.content.kind == "attempt" or (bool(entry.content.on) and self.judge(entry).holds)
