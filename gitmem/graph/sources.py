"""The facts of a checkout's files. Each content is scanned once."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from gitmem.code.checkout import Checkout
from gitmem.code.languages import language_of
from gitmem.code.reader import source_of
from gitmem.git.objects import object_id
from gitmem.graph.facts import VERSION, Facts, family_of, scan

_BATCH = 4_000  # Files in memory at once.


class Sources:
    """Gives the facts of a file by its path: from memory, else from the cache, else by scanning it."""

    def __init__(self, checkout: Checkout, unread: Collection[str]) -> None:
        self.unread = unread  # These count as empty, so that no answer depends on what they hold.
        self.ids: Mapping[str, str] = {}  # Blob ids that are known without reading the file.
        self._files = checkout.files
        self._cache = checkout.cache
        self._facts = dict.fromkeys(unread, Facts())
        self._ids_read: dict[str, list[str]] = {}  # For each file being scanned, the ids of the content that was read.

    def __getitem__(self, path: str) -> Facts:
        if path not in self._facts and not self._load_from_cache(path):
            self._keep(path, scan(path, self._read(path)))
        return self._facts[path]

    def load(self, paths: Sequence[str]) -> Iterator[str]:
        """Make many files ready, and yield each when it is."""
        for start in range(0, len(paths), _BATCH):
            to_scan = []
            for path in paths[start : start + _BATCH]:
                if path in self._facts or self._load_from_cache(path):
                    yield path
                else:
                    to_scan.append((path, self._read(path)))
            if to_scan:
                from gitmem.util.parallel import map_files

                for path, facts in map_files(scan, to_scan):
                    self._keep(path, facts)
                    yield path

    def cached(self, path: str, blob: str) -> Facts | None:
        """Return the facts of one version of a file, or None if the cache lacks them."""
        found = self._cache.get(_cache_key(path, blob))
        return Facts(*found) if found else None

    def _load_from_cache(self, path: str) -> bool:
        """Return whether a file's facts could be had without scanning. What is absent or not code has empty ones."""
        blob = None
        if family_of(path):
            blob = self.ids.get(path) or self._files.id(path)
        facts = self.cached(path, blob) if blob else Facts()
        if facts is None:
            return False
        self._facts[path] = facts
        return True

    def _read(self, path: str) -> bytes:
        """Return a file's source, and note the ids under which its facts may be cached."""
        file = self._files.read(path)
        if file is None:
            return b""
        self._ids_read[path] = [file.id]
        # Line endings may make the index's id differ. Any other difference means that it is of other content.
        index_id = self.ids.get(path, file.id)
        if file.data and index_id != file.id:
            with_lf = file.data.replace(b"\r\n", b"\n")
            if object_id(self._files.repo.hash_name, "blob", with_lf) == index_id:
                self._ids_read[path].append(index_id)
        return source_of(file) or b""

    def _keep(self, path: str, facts: Facts) -> None:
        self._facts[path] = facts
        for blob in self._ids_read.pop(path, ()):
            self._cache.put(_cache_key(path, blob), list(facts))


def _cache_key(path: str, blob: str) -> str:
    return f"graph/{VERSION}/{language_of(path).scheme}/{blob}"
