"""Working out, for each memory, which version applies to a checkout and whether it is still true."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from itertools import islice

from gitmem.anchors.verify import Verifier
from gitmem.branches.placement import BranchTracker
from gitmem.branches.rules import MergeStatus, Rules, Undone
from gitmem.cache.index import Index
from gitmem.code.checkout import Checkout
from gitmem.git.history import message
from gitmem.git.workfiles import WorkFiles
from gitmem.model.history import VersionHistory
from gitmem.model.records import Commit, MemoryId, Version
from gitmem.model.vocabulary import COMPATIBLE, State
from gitmem.state.resolved import AnchorChecks, ResolvedMemory, UndoneWork
from gitmem.state.rule_sources import RuleFiles, sources_of
from gitmem.util.progress import Progress, tracked
from gitmem.util.text import SHORT_ID

_MAX_BATCH = 5_000
_REPORTED_FROM = 100  # Fewer memories are a step of some other work, and not worth a progress bar.


class MemoryResolver:
    """Resolves memories in one checkout: some files, the commit that they stand on, and the branch that is at it.

    With `strict`, a record applies only if its work is in this history, wherever else it has landed.
    """

    def __init__(
        self,
        checkout: Checkout,
        head: str | None,
        branch: str | None,
        tracker: BranchTracker,
        index: Index,
        progress: Progress | None,
        *,
        strict: bool = False,
    ) -> None:
        self.checkout = checkout
        self.head = head
        self.verifier = Verifier(checkout)
        self._rule_files = RuleFiles(checkout)
        self._branch = branch
        self._strict = strict
        self._tracker = tracker
        self._index = index
        self._progress = progress
        self._statuses: dict[str, MergeStatus] = {}  # By the key of the origin.
        self._resolved: dict[MemoryId, ResolvedMemory] = {}

    def resolve(self, memories: Collection[MemoryId]) -> Iterator[ResolvedMemory]:
        """Yield the memories in the order asked. Purged ones are left out."""
        progress = self._progress if len(memories) >= _REPORTED_FROM else None
        steps = tracked(progress, "Checking memories", memories)
        for _, resolved in zip(steps, self.resolve_each(memories, _MAX_BATCH), strict=True):
            if resolved:
                yield resolved

    def resolve_each(self, memories: Iterable[MemoryId], batch: int) -> Iterator[ResolvedMemory | None]:
        """Yield each memory. Whoever needs only the first few pays only for those.

        None stands for a purged one, and for one that a hook had no time to settle.

        Records are loaded `batch` at a time at first, and in larger batches as it turns out that more are needed.
        """
        waiting = iter(memories)
        while chunk := list(islice(waiting, batch)):
            batch = min(batch * 5 // 4, _MAX_BATCH)
            histories = self._index.histories(memory for memory in chunk if memory not in self._resolved)
            self._load_statuses(histories.values())
            for memory in chunk:
                if memory in histories and memory not in self._resolved and self._is_placed(histories[memory]):
                    # It is noted before its ends are resolved, since a fetched relation may lead back to itself.
                    self._resolved[memory] = self._resolve_one(memory, histories[memory])
                    self._resolved[memory] = self._with_broken_ends(self._resolved[memory])
                yield self._resolved.get(memory)

    def _load_statuses(self, histories: Iterable[VersionHistory]) -> None:
        versions = (version for history in histories for version in history.versions)
        origins = {
            version.origin_key: version.record.origin
            for version in versions
            if version.origin_key not in self._statuses
        }
        self._statuses |= self._tracker.statuses(origins, self.head, self._branch)

    def _is_placed(self, history: VersionHistory) -> bool:
        """Return whether the work of every version was found. If not, there is no telling which text is in force."""
        return all(version.origin_key in self._statuses for version in history.versions)

    def check(self, version: Version) -> AnchorChecks:
        """Return what became of a version's evidence and scopes here, whether or not the version applies."""
        since = version.record.origin.commit
        content = version.content
        on = tuple(self.verifier.evidence(anchor, since) for anchor in content.on)
        about = tuple(self.verifier.scope(scope, since) for scope in content.about)
        purged = tuple(end[:SHORT_ID] for end in self._index.purged_ends(version))
        return AnchorChecks(version, on, about, self.verifier.missing(content, on) + purged)

    # One memory

    def _resolve_one(self, memory: MemoryId, history: VersionHistory) -> ResolvedMemory:
        unsigned = history.unanswered
        if not history.trusted:
            return ResolvedMemory(memory, "elsewhere", history, unsigned, unsigned[-1], self.check(unsigned[-1]))
        resolved = self._as_its_rule_file_has_it(self._resolve_trusted(memory, history))
        if not unsigned:
            return resolved
        # Add the unsigned versions to the heads. The next signed write then lists them as its parents, and they
        # leave the review queue.
        return resolved._replace(heads=resolved.heads + unsigned)

    def _as_its_rule_file_has_it(self, memory: ResolvedMemory) -> ResolvedMemory:
        """Return an imported rule in the latest wording that its file has here, or else as withdrawn."""
        history = memory.history
        if not memory.applies or not memory.sources:
            return memory
        rivals = [version for version in memory.competing_versions if not self._is_from_a_file(history, version)]
        if rivals:  # Someone has changed it, and that is for a person to settle.
            return memory
        if not self._rule_files.have_dropped(history, memory.version):
            return _with_files_as_reach(memory._replace(competing_versions=()))
        # Another import may have met the file as it is here: on another branch, or before an edit that was undone.
        for version in reversed(history.trusted):
            is_candidate = version.record.type != "retire" and sources_of(history, version)
            if is_candidate and not self._rule_files.have_dropped(history, version):
                checks = self.check(version)
                state: State = "fresh" if checks.holds else "stale"
                return memory._replace(state=state, version=version, checks=checks, competing_versions=())
        return memory._replace(state="retired", withdrawn=True, competing_versions=())

    @staticmethod
    def _is_from_a_file(history: VersionHistory, version: Version) -> bool:
        return version.record.via == "import" and bool(sources_of(history, version))

    def _resolve_trusted(self, memory: MemoryId, history: VersionHistory) -> ResolvedMemory:
        rules = Rules(history, self._statuses, self, strict=self._strict)
        heads = history.heads(rules.applies)
        if heads:
            return self._from_heads(memory, history, heads, rules, orphan=False)

        orphan = rules.is_orphan
        heads = rules.orphan_heads() if orphan else []
        if heads:
            return self._from_heads(memory, history, heads, rules, orphan=True)

        latest = history.heads()
        state: State = "retired" if all(head.record.type == "retire" for head in latest) else "elsewhere"
        return ResolvedMemory(memory, state, history, latest, latest[-1], self.check(latest[-1]), orphan=orphan)

    def _from_heads(
        self, memory: MemoryId, history: VersionHistory, heads: list[Version], rules: Rules, *, orphan: bool
    ) -> ResolvedMemory:
        """Resolve a memory from its latest versions that apply. There are several if clones edited it independently."""
        contenders = history.contenders(heads)
        statements = [head for head in contenders if head.record.type != "retire"]
        if not statements:
            return ResolvedMemory(memory, "retired", history, heads, contenders[-1], self.check(contenders[-1]))

        in_force = statements[-1]
        agreeing = [head for head in statements if history.agree(head, in_force)]
        competing = [head for head in contenders if head not in agreeing]
        undone = rules.undone(in_force) if all(map(rules.undone, agreeing)) else None
        if undone:
            checks = self.check(in_force)._replace(undone=self._described(undone))
            return ResolvedMemory(memory, "stale", history, heads, in_force, checks, competing, orphan)
        # A confirmation adds code for which the statement is true. If that change is undone, the earlier code counts.
        for head in reversed(agreeing):
            for version in history.confirmed(head):
                if head.content.on and not version.content.on:  # It had no evidence, and would hold for ever.
                    continue
                checks = self.check(version)
                if checks.holds:
                    return ResolvedMemory(memory, "fresh", history, heads, in_force, checks, competing, orphan)
        return ResolvedMemory(memory, "stale", history, heads, in_force, self.check(in_force), competing, orphan)

    def _with_broken_ends(self, memory: ResolvedMemory) -> ResolvedMemory:
        """Return a relation as stale if an end is gone or forgotten, with that end among what is missing."""
        link = memory.content.link
        if link is None or not memory.applies:
            return memory
        forgotten = [end.short_id for end in self.resolve(link.needed_memories) if end.state == "retired"]
        if forgotten and link.type == COMPATIBLE:  # The conflict is over, so nobody need look at it.
            return memory._replace(state="retired")
        broken = (*memory.checks.missing, *forgotten, *(scope.spec for scope in memory.checks.lost_scopes))
        return memory._replace(state="stale", checks=memory.checks._replace(missing=broken)) if broken else memory

    def _described(self, undone: Undone) -> UndoneWork:
        if undone.how == "dropped" or undone.commit is None:
            return UndoneWork(undone.how)
        subject, _, _ = message(self.checkout.files.objects, undone.commit).partition("\n")
        return UndoneWork(undone.how, Commit(undone.commit, subject))

    # What the branch rules ask of the code. `rules.CodeAnswers` describes each.

    def evidence_holds(self, version: Version) -> bool:
        return self.check(version).evidence_holds

    def is_fresh(self, version: Version) -> bool:
        return self.check(version).holds

    def was_made_after(self, version: Version, undone: Undone) -> bool:
        status, origin = self._statuses[version.origin_key], version.record.origin
        ancestry = self._tracker.branches.ancestry
        if status.undone or not (origin.commit and undone.commit):
            return False
        if undone.how == "dropped" and not self.checkout.files.repo.shallow:
            return not status.perhaps_in_history  # One from before was made at a commit that went with the work.
        if ancestry.history(origin.commit) and ancestry.history(undone.commit):  # This clone has both.
            return bool(ancestry.contained_so_far([undone.commit], origin.commit))
        return datetime.fromisoformat(version.record.created).timestamp() >= undone.time

    def own_code_is_here(self, version: Version) -> bool:
        written = [anchor for anchor in version.content.on if anchor.new]
        # That some code is absent proves nothing: it is also absent from every branch that never had it.
        any_exists = any(anchor.blob for anchor in written)
        return any_exists and all(self.verifier.holds_in_place(anchor) for anchor in written)

    def work_is_uncommitted_here(self, version: Version, status: MergeStatus) -> bool:
        files, origin = self.checkout.files, version.record.origin
        if not isinstance(files, WorkFiles):
            return False
        # 4a. The reflog says that the evidence was written in this worktree, and has not been committed since.
        paths = list(origin.uncommitted) if status.left_uncommitted else []
        # 4b. The files have just the content that the whole work gave them. Its signature is always the first.
        # At a branch's start, though, that may be of a stray edit, which would take the record to every branch.
        if origin.witnesses and (origin.uncommitted or not origin.start):
            changes = origin.witnesses[0].changes
            if all(files.id(change.path) == change.blob for change in changes):
                paths += [change.path for change in changes]
        if not paths or self.head is None:
            return bool(paths)
        committed = self.checkout.at(self.head).files
        return any(files.differs(committed, path) for path in paths)


def _with_files_as_reach(memory: ResolvedMemory) -> ResolvedMemory:
    """Return a rule as fresh despite edits to the files that it mentions. The first release took those for evidence."""
    record = memory.version.record
    if memory.state != "stale" or record.via != "import" or record.sources is not None:
        return memory
    on = tuple(
        verdict._replace(state="fresh") if verdict.state == "changed" and anchor.spec == anchor.path else verdict
        for anchor, verdict in memory.checks.verdicts
    )
    checks = memory.checks._replace(on=on)
    return memory._replace(state="fresh", checks=checks) if checks.holds else memory
