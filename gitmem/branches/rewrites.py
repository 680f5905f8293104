"""Work that was on the default branch, and whose commits are no longer there.

An amend, a rebase or `git filter-repo` leaves the work in place under other ids. `git reset --hard HEAD~` and a
force-push drop it. And this clone may merely not have fetched it yet.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping
from functools import cached_property

from gitmem.branches.branches import REMOTE, Branches
from gitmem.branches.signature_search import SignatureFinder, SignatureSearch
from gitmem.branches.work import Work, commits_of, without
from gitmem.cache.commits import holds
from gitmem.cache.result_cache import ResultCache
from gitmem.git import history
from gitmem.store import remote_heads


class Rewrites:
    """Tells those three apart."""

    def __init__(self, branches: Branches, search: SignatureFinder, cache: ResultCache) -> None:
        self._branches = branches
        self._repo = branches.repo
        self._ancestry = branches.ancestry
        self._search = search
        self._cache = cache

    # Work that is still to come

    def is_on_its_way(self, work: Work) -> bool:
        """Return whether the default branch may lack a work only because of a push or a fetch that is still due."""
        if work.undoings:
            return False
        if not work.was_seen_to_land and self._branches.default in work.announced_on:
            return not self._was_on_remote_default(work)
        return self.is_behind and not self._was_on_remote_default(work)

    @cached_property
    def is_behind(self) -> bool:
        """Whether memory was fetched by itself, from a remote with code that this clone has not fetched."""
        heads = remote_heads.noted(self._repo)
        return bool(self._branches.default_tips()) and self._ancestry.existing(heads) != heads

    def _was_on_remote_default(self, work: Work) -> bool:
        return bool(self.once_on_remote_default(work.commits))

    def once_on_remote_default(self, commits: Iterable[str]) -> set[str]:
        """Return those of the commits that a remote's default branch has, or had before a force-push."""
        return self._ancestry.contained(commits, *self._branches.default_tips(REMOTE), *self.earlier_remote_tips)

    @cached_property
    def default_tips(self) -> list[str]:
        """The tips of the default branch, without a local one that has yet to hear of a revert or a force-push."""
        tips, remote_tips = self._branches.default_tips(), self._branches.default_tips(REMOTE)
        local = set(tips).difference(remote_tips)
        outdated = self.once_on_remote_default(local) if local else set()
        return [tip for tip in tips if tip not in outdated]

    @cached_property
    def earlier_remote_tips(self) -> set[str]:
        """The commits that were force-pushed away from a remote's default branch, as far as its reflog tells."""
        tips = set()
        for ref in self._branches.default_refs:
            if ref.startswith(REMOTE):
                was_at = [entry.oid for entry in self._branches.reflog(ref)]
                tips |= set(was_at) - self._ancestry.contained(was_at, self._repo.tip(ref))
        return tips

    def was_taken_back_unpushed(self, work: Work) -> bool:
        """Return whether a commit that was made on the default branch left it before it reached the remote's.

        That is the usual repair of a commit made on main by mistake: `git branch fix && git reset --hard origin/main`.
        """
        if work.was_seen_to_land or work.undoings or self._was_on_remote_default(work):
            return False
        if work.origin.clone == self._branches.clone_id() or len(work.branch_names) > 1:
            return True
        return bool(self._ancestry.contained(work.commits, *self._branches.tips()))

    def push_was_accepted(self, work: Work) -> bool:
        """Return whether a work that was sent to the default branch arrived. Refused work lives on in some branch."""
        if self._repo.shallow:
            return False
        if self._was_on_remote_default(work):
            return True
        if work.origin.clone == self._branches.clone_id() or work.on_branch_of_its_name:
            return False
        return not self._ancestry.contained(work.commits, *self._branches.tips())

    def is_lost(self, work: Work) -> bool:
        """Return whether the default branch should have a work in which it was not found."""
        return bool(work.landings) and not self.was_taken_back_unpushed(work) and not self.is_on_its_way(work)

    # Work that is there under other ids

    def surviving(self, works: Mapping[str, Work], tip: str) -> set[str]:
        """Return the keys of the landed works that a history holds in rewritten commits."""
        default_tips = self.default_tips
        if tip not in default_tips:  # If main still has a work's commit, a branch that lacks it is simply older.
            on_default = self._ancestry.contained(commits_of(works.values()), *default_tips)
            works = {key: work for key, work in works.items() if work.commits.isdisjoint(on_default)}
        works = {key: work for key, work in works.items() if not self.is_on_its_way(work)}
        found = self._with_traces({key: _of_last_commit(work) for key, work in works.items()}, tip)
        rest = without(works, found)
        found |= {
            key for key, copies in self._same_second_commits(rest, tip).items() if self._is_rewritten(rest[key], copies)
        }
        return found | self._older_than_history(without(rest, found), tip)

    def _older_than_history(self, works: Mapping[str, Work], tip: str) -> set[str]:
        """Return the keys of the works that had landed when history was begun again, from the files as they were."""
        if not works or self._repo.shallow:
            return set()
        if self._ancestry.merge_base(tip, self.default_tips) is None:  # A branch like `gh-pages` never had them.
            return set()
        ancestry = self._ancestry
        ancestry.reach_back_in_time(min(landing.time for work in works.values() for landing in work.landings))
        first = ancestry.table.first_after(-1, ancestry.history(tip))
        if first is None or ancestry.table.edition.floor:
            return set()
        begins_at = ancestry.time_of(first)
        return {key for key, work in works.items() if work.landed_by(begins_at - 1) and not work.undoings}

    def wholly_gone(self, works: Mapping[str, Work], tip: str) -> set[str]:
        """Return the keys of the dropped works of which nothing is left, not even an amend or a squash of them."""
        partly_there = self._with_traces({key: work.all_signatures for key, work in works.items()}, tip)
        copies, successors = self._same_second_commits(works, tip), self._successors(works, tip)
        for key, work in works.items():
            paths = {change.path for search in work.all_signatures for change in search.signature.changes}
            if any(not paths.isdisjoint(written) for written in (*copies.get(key, ()), successors.get(key, ()))):
                partly_there.add(key)
        return works.keys() - partly_there

    def _successors(self, works: Mapping[str, Work], tip: str) -> dict[str, Mapping[str, str]]:
        """Return, for each work, what a history's first later commit wrote.

        After `git reset --soft HEAD~9 && git commit`, that commit stands for the work, whose lines may all be gone.
        """
        commits, table = self._ancestry.history(tip), self._ancestry.table
        first = {key: table.first_after(work.origin.time, commits) for key, work in works.items()}
        written = self._written({commit for commit in first.values() if commit})
        return {key: written[commit] for key, commit in first.items() if commit}

    def _with_traces(self, searches: Mapping[str, list[SignatureSearch]], tip: str) -> set[str]:
        """Return the keys for which the history has anything at all of a signature that is not there by chance."""
        asked = [(key, search) for key in searches for search in searches[key]]
        found = self._search.sightings([(search, tip) for _, search in asked])
        return {
            key
            for (key, _), sightings in zip(asked, found, strict=True)
            if any(sighting.telling or sighting.uncommon_lines for sighting in sightings)
        }

    def _same_second_commits(self, works: Mapping[str, Work], tip: str) -> dict[str, list[Mapping[str, str]]]:
        """Return, for each work, what the commits of a history wrote that were made in the same second as its own.

        Filters keep both times of a commit. An amend or a rebase keeps the author's.
        """
        if not works:
            return {}
        ancestry = self._ancestry
        ancestry.reach_back_in_time(min(landing.time for work in works.values() for landing in work.landings))
        ancestry.reach_back_to({commit for work in works.values() for commit in _before(work)}, [tip])
        times = {key: self._times_of(work) for key, work in works.items()}
        made_at = ancestry.table.made_at({time for some in times.values() for time in some})
        copies = {}
        for key, work in works.items():
            eligible = ancestry.history(tip) & ~ancestry.history(*_before(work))
            numbers = [number for time in times[key] for number in made_at.get(time, ()) if holds(eligible, number)]
            copies[key] = list(ancestry.table.ids(numbers).values()) if numbers else []
        written = self._written({commit for commits in copies.values() for commit in commits})
        return {key: [written[commit] for commit in commits] for key, commits in copies.items() if commits}

    def _times_of(self, work: Work) -> set[int]:
        known = self._ancestry.table.times(work.origin.work_commit) if work.origin.work_commit else ()
        return {*known, *(landing.time for landing in work.landings)}

    def _written(self, commits: set[str]) -> dict[str, Mapping[str, str]]:
        """Return the blob that each commit wrote at each path. A merge wrote what it brought in."""
        written = {commit: self._cache.get(f"brought/{commit}") for commit in commits}
        unread = [commit for commit in commits if written[commit] is None]
        found = history.blobs_written(self._repo, unread, merges=True)
        for commit in unread:
            written[commit] = found.get(commit, {})
            self._cache.put(f"brought/{commit}", written[commit])
        return written

    def _is_rewritten(self, work: Work, copies: list[Mapping[str, str]]) -> bool:
        """Return whether one of the commits that share a work's time is that work, as a filter left it."""
        changes = [change for search in work.all_signatures for change in search.signature.changes]
        if not changes or not all(copies):  # Nothing more is known of the work, or the filter left an empty commit.
            return True
        moved = {(posixpath.basename(path), blob) for written in copies for path, blob in written.items()}
        if any((posixpath.basename(change.path), change.blob) in moved for change in changes):
            return True
        # A filter that moved every file also rewrote the commit at which the work began.
        base = None if work.origin.follows_finished_work else work.origin.base
        tips = () if self._repo.shallow else self._branches.default_tips()
        return base is not None and bool(tips) and not self._ancestry.contains(base, *tips)


def _of_last_commit(work: Work) -> list[SignatureSearch]:
    """Return the signatures to look for. A force-push may drop just the last of the commits that a work had."""
    return work.own_signatures[1:] or work.all_signatures


def _before(work: Work) -> list[str]:
    """Return the commits whose histories are older than any rewriting of a work."""
    return [commit for commit in (work.origin.commit, work.origin.base) if commit]
