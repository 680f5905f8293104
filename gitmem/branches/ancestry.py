"""Asking whether commits are ancestors of a tip, without walking an old history again on every read."""

from __future__ import annotations

from collections.abc import Iterable

from gitmem.cache.index import Index
from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.git import history
from gitmem.git.repo import Repo


class Ancestry:
    """Each commit is remembered with the last tip that contained it.

    Say a record was made 5,000 commits ago, and yesterday's HEAD contained it. Today it is enough to ask whether
    yesterday's HEAD is an ancestor of today's, which is a short walk.
    """

    def __init__(self, repo: Repo, index: Index, cache: ResultCache) -> None:
        self._repo = repo
        self._index = index
        self._cache = cache

    def contained(self, commits: Iterable[str], tip: str | None) -> set[str]:
        """Return those of the commits that are ancestors of the tip, and the tip itself."""
        if tip is None:
            return set()
        known_outside = self._known_outside(tip)
        asked = set(commits) - {tip} - known_outside
        found = self._contained_through_earlier_tips(asked, tip)
        if asked - found:
            found |= self._walk(asked - found, tip, known_outside)
        return found | {tip}

    def _contained_through_earlier_tips(self, commits: set[str], tip: str) -> set[str]:
        last_tips = {commit: self._last_tip(commit) for commit in commits}
        earlier_tips = {last for last in last_tips.values() if last and last != tip}
        contained_tips = {tip} | history.reachable(self._repo, earlier_tips, [tip])
        found = {commit for commit, last in last_tips.items() if last in contained_tips}
        self._remember_inside((commit for commit in found if last_tips[commit] != tip), tip)
        return found

    def _walk(self, commits: set[str], tip: str, known_outside: set[str]) -> set[str]:
        """Ask git. A walk to the oldest commit passes all the others, so every record's commit is settled at once."""
        never_asked = {commit for commit in self._index.commits() if self._last_tip(commit) is None}
        candidates = commits | (never_asked - known_outside)
        inside = history.reachable(self._repo, candidates, [tip])
        self._remember_inside(inside, tip)
        if candidates - inside:
            key, stamp = self._outside_slot(tip)
            self._cache.put(key, sorted(known_outside | (candidates - inside)), stamp)
        return inside & commits

    def _last_tip(self, commit: str) -> str | None:
        last: str | None = self._cache.get(f"in/{commit}")
        return last

    def _remember_inside(self, commits: Iterable[str], tip: str) -> None:
        for commit in commits:
            self._cache.put(f"in/{commit}", tip)

    def _known_outside(self, tip: str) -> set[str]:
        return set(self._cache.get(*self._outside_slot(tip)) or ())

    def _outside_slot(self, tip: str) -> tuple[str, str]:
        """Return the cache key and stamp for the commits that a tip lacks.

        That list can be long, so all tips share 256 keys, and new commits do not make the cache grow.
        """
        return f"outside/{tip[:2]}", key_of(tip, self._repo.shallow)
