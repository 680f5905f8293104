"""Looking through history for patch signatures.

Each signature is cached with the set of commits that were searched for it, and what was seen there. So a commit is
searched once, whichever branch it is on, and a search that is cut short goes on where it stopped.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gitmem.branches.ancestry import Ancestry
from gitmem.branches.sightings import ReadPatch, Sighting, read_patch, shows_work, sight
from gitmem.cache.commits import CommitSet, compress, expand, holds, members
from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.git import history
from gitmem.git.history import Patch
from gitmem.git.objects import Objects
from gitmem.model.codec import pack_by_position
from gitmem.model.records import PatchSignature

_COMMITS_AT_ONCE = 250
_STAGE = "Finding merged work"


class SignatureSearch(NamedTuple):
    """A signature of some work, and the commit after which to look for it."""

    signature: PatchSignature
    after: str | None
    time: int = 0  # When the work was done. If this clone lacks `after`, history is read back to then.


Question = tuple[SignatureSearch, str]  # What to look for, and the tip whose history to look in.


class _Progress:
    """How far the search for one signature has come."""

    def __init__(self, search: SignatureSearch, key: str, cached: tuple[bytes, Sequence[Sighting]] | None) -> None:
        self.search = search
        self.key = key
        self.searched: CommitSet = expand(cached[0]) if cached else 0
        self.sightings = list(map(Sighting._make, cached[1])) if cached else []
        self.wanted: CommitSet = 0

    def among(self, commits: CommitSet) -> list[Sighting]:
        return [sighting for sighting in self.sightings if holds(commits, sighting.commit)]


class SignatureFinder:
    """Answers many questions at once, since they share the commits to be read."""

    def __init__(self, ancestry: Ancestry, objects: Objects, cache: ResultCache) -> None:
        self._ancestry = ancestry
        self._objects = objects
        self._repo = objects.repo
        self._cache = cache
        self._patience = ancestry.patience

    def appear(self, questions: Sequence[Question]) -> list[bool]:
        """Return for each question whether the history holds the work."""
        found = self.sightings(questions)
        return [shows_work(seen, search.signature) for (search, _), seen in zip(questions, found, strict=True)]

    def sightings(self, questions: Sequence[Question], *, reverse: bool = False) -> list[list[Sighting]]:
        """Return for each question what the history has of the work. With `reverse`, what its reverts took back.

        Raises OutOfPatienceError if that takes too long.
        """
        if not questions:
            return []
        ranges = self._ranges(questions, reverse)
        edition = self._ancestry.edition
        by_search: dict[SignatureSearch, _Progress] = {}
        for (search, _), commits in zip(questions, ranges, strict=True):
            if commits and search.signature.changes:
                if search not in by_search:
                    key = key_of("sightings", pack_by_position(search), reverse)
                    by_search[search] = _Progress(search, key, self._cache.get(key, edition))
                progress = by_search[search]
                if reverse or not shows_work(progress.among(commits), search.signature):
                    progress.wanted |= commits & ~progress.searched

        unfinished = [progress for progress in by_search.values() if progress.wanted]
        try:
            self._search(unfinished, reverse)
        finally:
            for progress in unfinished:
                value = (compress(progress.searched), [list(sighting) for sighting in progress.sightings])
                self._cache.put(progress.key, value, edition)
        return [
            by_search[search].among(commits) if search in by_search else []
            for (search, _), commits in zip(questions, ranges, strict=True)
        ]

    def _ranges(self, questions: Sequence[Question], reverse: bool) -> list[CommitSet]:
        """Return for each question the commits that may answer it."""
        ancestry = self._ancestry
        tips = {tip for _, tip in questions}
        known = ancestry.existing({search.after for search, _ in questions if search.after})
        times = [search.time for search, _ in questions if search.after not in known and search.time]
        if times:
            ancestry.reach_back_in_time(min(times))
        ancestry.reach_back_to(known, tips)
        history_of = {commit: ancestry.history(commit) for commit in tips | known}
        eligible = ancestry.table.possible_reverts() if reverse else -1  # The bits of -1 are all set.
        return [history_of[tip] & eligible & ~history_of.get(search.after or "", 0) for search, tip in questions]

    def _search(self, unfinished: Sequence[_Progress], reverse: bool) -> None:
        everything = 0
        for progress in unfinished:
            everything |= progress.wanted
        numbers = list(members(everything))
        if numbers and self._repo.promisors:
            from gitmem.git.partial_clone import fetch_changes

            fetch_changes(self._objects, list(self._ancestry.table.ids(numbers).values()), _paths_of(unfinished))
        for start in range(0, len(numbers), _COMMITS_AT_ONCE):
            with self._patience.spending():
                self._search_some(numbers[start : start + _COMMITS_AT_ONCE], unfinished, reverse)
            if len(numbers) > _COMMITS_AT_ONCE and self._patience.progress:
                self._patience.progress(_STAGE, min(start + _COMMITS_AT_ONCE, len(numbers)), len(numbers))

    def _search_some(self, numbers: Sequence[int], unfinished: Sequence[_Progress], reverse: bool) -> None:
        commits = sum(1 << number for number in numbers)
        concerned = [progress for progress in unfinished if progress.wanted & commits]
        by_path: dict[str, list[_Progress]] = {}
        for progress in concerned:
            for change in progress.search.signature.changes:
                by_path.setdefault(change.path, []).append(progress)

        number_of = {commit: number for number, commit in self._ancestry.table.ids(numbers).items()}
        seen: dict[_Progress, list[Sighting]] = {progress: [] for progress in concerned}
        for commit, patches in self._patches(number_of, by_path, reverse).items():
            number = number_of[commit]
            touched = {one for patch in patches for one in by_path.get(patch.path, ()) if holds(one.wanted, number)}
            read = {patch.path: read_patch(patch) for patch in patches} if touched else {}
            for progress in touched:
                sighting = sight(number, read, progress.search.signature, reverse=reverse)
                if sighting.files or sighting.lines:
                    seen[progress].append(self._completed(sighting, commit, read, progress.search))
        for progress, sightings in seen.items():  # Only now, so that an interruption leaves no commit half done.
            progress.sightings += sightings
            progress.searched |= progress.wanted & commits

    def _patches(self, number_of: Mapping[str, int], paths: Collection[str], reverse: bool) -> dict[str, list[Patch]]:
        """Return what each commit did to any of the paths, or with `reverse` what it undid."""
        found = dict(history.patches_by_commit(self._repo, [*number_of], [*paths], reverse=reverse))
        possible_reverts = self._ancestry.table.possible_reverts()
        if reverts := [commit for commit, number in number_of.items() if holds(possible_reverts, number)]:
            from gitmem.branches.named_reverts import patches_at_old_paths

            for commit, patches in patches_at_old_paths(self._objects, reverts, paths, reverse=reverse):
                found.setdefault(commit, []).extend(patches)
        return found

    def _completed(
        self, sighting: Sighting, commit: str, patches: dict[str, ReadPatch], search: SignatureSearch
    ) -> Sighting:
        """Return a sighting with what the commit's patches alone do not tell."""
        changes = search.signature.changes
        if commit in self._repo.shallow:  # It seems to create every file, so one that it lacks counts as deleted.
            deleted = [at for at, change in enumerate(changes) if not change.blob and change.path not in patches]
            return sighting._replace(files=sighting.files | sum(1 << at for at in deleted))
        if sighting.files and not sighting.telling:
            return sighting._replace(telling=self._is_nothing_but_the_work(commit, patches, search))
        return sighting

    def _is_nothing_but_the_work(self, commit: str, patches: dict[str, ReadPatch], search: SignatureSearch) -> bool:
        """Return whether a commit that adds the same common lines as a work does just that, and in the same places."""
        blobs = {change.path: change.blob for change in search.signature.changes}
        written = history.blobs_written(self._repo, [commit]).get(commit, {})
        if not blobs.keys() >= written.keys():
            return False
        unlike = [path for path in written if path in patches and patches[path].blob != blobs[path]]
        if not unlike or not search.after or not history.existing(self._repo, [search.after]):
            return True
        # Had the file not changed meanwhile, the same lines in the same places would have given the same content.
        return set(history.changed_paths(self._repo, search.after, f"{commit}^")).issuperset(unlike)


def _paths_of(unfinished: Sequence[_Progress]) -> set[str]:
    return {change.path for progress in unfinished for change in progress.search.signature.changes}
