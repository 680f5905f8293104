"""Since when memories have been stale, by the history of the branch that is checked out.

A commit is known by its age in a `Timeline`: HEAD has age 0, its parent age 1, and so on.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, datetime

from gitmem.anchors import citations
from gitmem.anchors.verify import Verifier
from gitmem.code.checkout import Checkout
from gitmem.code.languages import language_of
from gitmem.git.files import StoredFiles
from gitmem.git.timeline import Timeline
from gitmem.model.records import Anchor, Citation, MemoryId, Origin, Scope
from gitmem.state.resolved import AnchorChecks, ResolvedMemory
from gitmem.state.resolver import MemoryResolver
from gitmem.util.paths import is_within
from gitmem.util.progress import Progress, tracked
from gitmem.util.text import timestamp

UNCOMMITTED = "uncommitted"
_WORK_TREE = -1  # The age of uncommitted changes: younger than any commit.

Age = int | None  # None when the history at hand does not tell.


def stale_since(
    resolver: MemoryResolver, stale: Sequence[ResolvedMemory], progress: Progress | None
) -> dict[MemoryId, str | None]:
    """Return for each memory a time, or `UNCOMMITTED`, or None when no commit at hand shows the change."""
    if resolver.head is None or not stale:
        return dict.fromkeys((memory.id for memory in stale), UNCOMMITTED)
    search = _Search(resolver, resolver.head)
    versions = (version for memory in stale for version in memory.history.confirmed(memory.version))
    search.timeline.read(max(search.age_of(version.record.origin) for version in versions), progress)
    return {memory.id: search.time_of(memory) for memory in tracked(progress, "Dating stale memories", stale)}


def _earliest(ages: Sequence[Age]) -> Age:
    """Return the age of the first of some events, if all are known."""
    known = [age for age in ages if age is not None]
    return max(known) if known and len(known) == len(ages) else None


def _latest(ages: Sequence[Age]) -> Age:
    """Return the age of the last of some events, if all are known."""
    known = [age for age in ages if age is not None]
    return min(known) if known and len(known) == len(ages) else None


class _Search:
    """Looks through the timeline for the commits that broke things."""

    def __init__(self, resolver: MemoryResolver, head: str) -> None:
        self._resolver = resolver
        self._now = resolver.checkout
        self._head = StoredFiles(self._now.files.repo, self._now.files.objects, head)
        self.timeline = Timeline(self._now.files.repo, self._head)

    def age_of(self, origin: Origin) -> int:
        """Return how far back a record was made, or its branch left this one, or else how far the timeline goes."""
        ages = self.timeline.ages
        for commit in (origin.commit, origin.base):
            if commit in ages:
                return ages[commit]
        return len(ages) - 1

    def time_of(self, memory: ResolvedMemory) -> str | None:
        """Return when a memory went stale."""
        versions = memory.history.confirmed(memory.version)
        own, *confirmed = (self._version_broke(self._resolver.check(version)) for version in versions)
        # It was fresh for as long as the code of any version that it confirms stood.
        age = _latest([own, *(age for age in confirmed if age is not None)])
        if age is None:
            return None
        if age == _WORK_TREE:
            return UNCOMMITTED
        try:
            committed = timestamp(datetime.fromtimestamp(self.timeline.times[age], UTC))
        except (OverflowError, OSError, ValueError):
            return None
        # A pull may bring a commit that is older than the memory, which was true when it was recorded.
        return max(committed, memory.version.record.created)

    def _version_broke(self, checks: AnchorChecks) -> Age:
        content, origin = checks.version.content, checks.version.record.origin
        changed = [(anchor, verdict) for anchor, verdict in checks.verdicts if not verdict.holds]
        ages = [self._evidence_broke(anchor, verdict.now, origin) for anchor, verdict in changed]
        if not changed:  # Evidence that has changed tells more exactly.
            gone = [citation for citation in content.cites or () if citation.word in checks.missing]
            ages += [self._citation_vanished(citation, origin) for citation in gone]
        lost = checks.lost_scopes
        if lost and content.link:  # A relation breaks with the first of its ends.
            ages.append(_earliest([self._scope_vanished(scope, origin) for scope in lost]))
        elif lost and len(lost) == len(content.about):  # Any other memory breaks with the last of its scopes.
            ages.append(_latest([self._scope_vanished(scope, origin) for scope in lost]))
        return _earliest(ages)

    def _at(self, age: int, paths: Iterable[str]) -> Verifier:
        """Return a verifier that sees just these files, as the commit of this age had them."""
        return Verifier(Checkout(self.timeline.files(age, paths), self._now.reader, self._now.cache))

    def _last_break(self, paths: Collection[str], holds: Callable[[Verifier], bool | None], origin: Origin) -> Age:
        """Return the age of the latest change to the files before which something held.

        Every change is tried, youngest first, since one may have been undone and made again.
        `holds` returns None when it cannot tell.
        """
        changes = [age for age in self.timeline.changes(paths) if age < self.age_of(origin)]
        if holds(self._at(0, paths)) or (not changes and origin.uncommitted):
            edited = any(self._now.files.differs(self._head, path) for path in paths)
            return _WORK_TREE if edited else None
        for age in changes:
            held_before = holds(self._at(age + 1, paths))
            if held_before is None:
                return None
            if held_before:
                return age
        return None

    def _evidence_broke(self, anchor: Anchor, now: Anchor | None, origin: Origin) -> Age:
        paths = {anchor.path, (now or anchor).path}

        def holds(then: Verifier) -> bool | None:
            if then.holds_in_place(anchor):
                return True
            verdicts = [then.in_file(anchor, path) for path in paths if anchor.blob]
            if any(verdict and verdict.holds for verdict in verdicts):
                return True
            if any(verdict and verdict.state == "unverifiable" for verdict in verdicts):
                return None
            return False

        while True:
            age = self._last_break(paths, holds, origin)
            moved_to = None if age is None else self._moved_to(anchor, paths, age)
            if moved_to is None:
                return age
            paths.add(moved_to)  # A commit that only moved the code did not break it. Go on in its new file.

    def _moved_to(self, anchor: Anchor, known: Collection[str], age: int) -> str | None:
        """Return the file to which a commit took the code unchanged, if it left the known files."""
        if anchor.blob is None or any(self._at(age, known).in_file(anchor, path) for path in known):
            return None
        touched = self.timeline.touched.get(age, [])
        before, after = self._at(age + 1, touched), self._at(age, touched)
        for path in touched:
            if path not in known and path not in anchor.twins and _may_have_arrived(anchor, path, before, after):
                verdict = after.in_file(anchor, path)
                if verdict and verdict.holds:
                    return path
        return None

    def _citation_vanished(self, citation: Citation, origin: Origin) -> Age:
        paths = [path for path in self.timeline.paths if is_within(path, citation.path)] or [citation.path]
        return self._last_break(paths, lambda then: citations.holds_in_place(then.checkout, citation), origin)

    def _scope_vanished(self, scope: Scope, origin: Origin) -> Age:
        if scope.form == "glob":
            paths = list(self._now.matching(scope.path, self.timeline.paths))
        elif scope.form == "folder":
            paths = [path for path in self.timeline.paths if path.startswith(f"{scope.path}/")]
        else:
            paths = [scope.path]
        age = self._last_break(paths, lambda then: then.exists(scope), origin)
        if age is None or scope.form == "glob":
            return age
        # A scope that moved was followed, and was lost at some later time that is not known.
        moved = any(self._moved_to(sample, paths, age) for sample in scope.samples)
        return None if moved else age


def _may_have_arrived(anchor: Anchor, path: str, before: Verifier, after: Verifier) -> bool:
    """Return whether a file is worth parsing: it holds the symbol's name, or for other evidence, it is new."""
    if not anchor.symbol:
        return before.checkout.files.id(path) is None
    if not path.endswith(language_of(anchor.path).related_endings):
        return False
    file = after.checkout.files.read(path)
    return file is not None and os.fsencode(anchor.symbol.rpartition(".")[2]) in (file.data or b"")
