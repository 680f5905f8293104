"""Since when memories have been stale, by the history of the branch that is checked out."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, datetime

from gitmem.anchors.verify import Verifier
from gitmem.code.checkout import Checkout
from gitmem.code.languages import language_of
from gitmem.git.files import StoredFiles
from gitmem.git.timeline import Timeline
from gitmem.model.records import Anchor, MemoryId, Origin, Scope
from gitmem.state.resolver import AnchorChecks, MemoryResolver, ResolvedMemory
from gitmem.util.progress import Progress, tracked
from gitmem.util.text import timestamp

UNCOMMITTED = "uncommitted"
_WORK_TREE = -1  # Its age: younger than any commit.


def stale_since(
    view: MemoryResolver, stale: Sequence[ResolvedMemory], progress: Progress | None
) -> dict[MemoryId, str | None]:
    """For each, a time, `UNCOMMITTED`, or None when no commit at hand shows the change."""
    if view.head is None or not stale:
        return dict.fromkeys((standing.id for standing in stale), UNCOMMITTED)
    search = _Search(view, view.head)
    versions = (version for standing in stale for version in standing.history.confirmed(standing.version))
    search.timeline.read(max(search.depth(version.record.origin) for version in versions), progress)
    return {one.id: search.since(one) for one in tracked(progress, "Dating stale memories", stale)}


def _pick(choose: Callable[[list[int]], int], ages: Sequence[int | None]) -> int | None:
    known = [age for age in ages if age is not None]
    return choose(known) if known and len(known) == len(ages) else None


class _Search:
    """Its methods give the age of the commit that broke something, or None when that is unknown."""

    def __init__(self, view: MemoryResolver, head: str) -> None:
        self._view = view
        self._now = view.checkout
        self._head = StoredFiles(self._now.files.repo, self._now.files.objects, head)
        self.timeline = Timeline(self._now.files.repo, self._head)

    def depth(self, origin: Origin) -> int:
        """How far back a record was made, or its branch left this one."""
        ages = self.timeline.ages
        return ages.get(origin.commit or "", ages.get(origin.base or "", len(ages) - 1))

    def since(self, standing: ResolvedMemory) -> str | None:
        latest, *earlier = (self._version(self._view.judge(v)) for v in standing.history.confirmed(standing.version))
        # It is fresh while the code of any version that it confirms stands.
        age = _pick(min, [latest, *(age for age in earlier if age is not None)])
        if age is None or age == _WORK_TREE:
            return None if age is None else UNCOMMITTED
        try:
            committed = timestamp(datetime.fromtimestamp(self.timeline.times[age], UTC))
        except (OverflowError, OSError, ValueError):
            return None
        # A pull may bring a commit that is older than the memory, which was true when it was recorded.
        return max(committed, standing.version.record.created)

    def _version(self, finding: AnchorChecks) -> int | None:
        content, origin = finding.version.content, finding.version.record.origin
        ages = [
            self._evidence(anchor, verdict.now, origin) for anchor, verdict in finding.verdicts if not verdict.holds
        ]
        lost = [reach for reach, now in zip(content.about, finding.about, strict=True) if now is None]
        if lost and (content.link or len(lost) == len(content.about)):
            ages.append(_pick(max if content.link else min, [self._reach(reach, origin) for reach in lost]))
        return _pick(max, ages)

    def _at(self, age: int, paths: Iterable[str]) -> Verifier:
        return Verifier(Checkout(self.timeline.files(age, paths), self._now.reader, self._now.cache))

    def _broken(self, paths: Collection[str], holds: Callable[[Verifier], bool | None], origin: Origin) -> int | None:
        """Every version is tried, youngest first, since a change may have been undone and made again."""
        changes = [age for age in self.timeline.changes(paths) if age < self.depth(origin)]
        if holds(self._at(0, paths)) or (not changes and origin.uncommitted):
            return _WORK_TREE if any(self._now.files.differs(self._head, path) for path in paths) else None
        for age in changes:
            held = holds(self._at(age + 1, paths))
            if held is not False:
                return age if held else None
        return None

    def _evidence(self, anchor: Anchor, now: Anchor | None, origin: Origin) -> int | None:
        paths = {anchor.path, (now or anchor).path}

        def holds(then: Verifier) -> bool | None:
            if then.stands(anchor):
                return True
            verdicts = [verdict for path in paths if anchor.blob and (verdict := then.in_place(anchor, path))]
            if any(verdict.holds for verdict in verdicts):
                return True
            return None if any(verdict.state == "unverifiable" for verdict in verdicts) else False

        # A commit that only moved the code did not make it stale, so the search goes on in its new file.
        while (age := self._broken(paths, holds, origin)) is not None and (moved := self._moved(anchor, paths, age)):
            paths.add(moved)
        return age

    def _moved(self, anchor: Anchor, known: Collection[str], age: int) -> str | None:
        """The file to which a commit took the code unchanged."""
        touched = self.timeline.touched.get(age, [])
        after = self._at(age, known)
        if anchor.blob is None or any(after.in_place(anchor, path) for path in known):
            return None
        before, after = self._at(age + 1, touched), self._at(age, touched)
        name, kin = os.fsencode((anchor.symbol or "").rpartition(".")[2]), language_of(anchor.path).kin
        files = after.checkout.files
        for path in (path for path in touched if path not in known and path not in anchor.twins):
            if anchor.symbol:
                likely = path.endswith(kin) and (file := files.read(path)) and name in (file.data or b"")
            else:
                likely = before.checkout.files.id(path) is None
            if likely and (verdict := after.in_place(anchor, path)) and verdict.holds:
                return path
        return None

    def _reach(self, reach: Scope, origin: Origin) -> int | None:
        if reach.form == "glob":
            paths = list(self._now.matching(reach.path, self.timeline.paths))
        elif reach.form == "folder":
            paths = [path for path in self.timeline.paths if path.startswith(f"{reach.path}/")]
        else:
            paths = [reach.path]
        age = self._broken(paths, lambda then: then.exists(reach), origin)
        if age is None or reach.form == "glob":
            return age
        # A place that moved was followed, and was lost at some later time.
        return None if any(self._moved(sample, paths, age) for sample in reach.samples) else age
