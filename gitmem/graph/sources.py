"""The facts of a checkout's files. Each content is scanned once."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from gitmem.code.checkout import Checkout
from gitmem.code.languages import language_of
from gitmem.code.reader import source_of
from gitmem.git.objects import object_id
from gitmem.graph.facts import VERSION, Facts, family_of, scan

_BATCH = 4_000  # Files held in memory at once.


class Sources:
    def __init__(self, checkout: Checkout, unread: Collection[str]) -> None:
        self.unread = unread  # These count as empty, so that no answer depends on what they hold.
        self._files = checkout.files
        self._memo = checkout.cache
        self._facts = dict.fromkeys(unread, Facts())
        self._scanned: dict[str, list[str]] = {}  # The ids of the content that was read for each file.
        self.ids: Mapping[str, str] = {}  # Blob ids that are known without reading the file.

    def __getitem__(self, path: str) -> Facts:
        if path not in self._facts and not self._recall(path):
            self._keep(path, scan(path, self._source(path)))
        return self._facts[path]

    def load(self, paths: Sequence[str]) -> Iterator[str]:
        """Make many files ready, and yield each when it is."""
        for start in range(0, len(paths), _BATCH):
            jobs = []
            for path in paths[start : start + _BATCH]:
                if path in self._facts or self._recall(path):
                    yield path
                else:
                    jobs.append((path, self._source(path)))
            if jobs:
                from gitmem.util.parallel import map_files

                for path, facts in map_files(scan, jobs):
                    self._keep(path, Facts(*facts))
                    yield path

    def cached(self, path: str, blob: str) -> Facts | None:
        found = self._memo.get(_key(path, blob))
        return Facts(*found) if found else None

    def _recall(self, path: str) -> bool:
        blob = family_of(path) and (self.ids.get(path) or self._files.id(path))
        if facts := self.cached(path, blob) if blob else Facts():
            self._facts[path] = facts
        return facts is not None

    def _source(self, path: str) -> bytes:
        file = self._files.read(path)
        if file is None:
            return b""
        self._scanned[path] = [file.id]
        # Line endings may make the index's id differ. Any other difference means that it is of other content.
        if file.data and (listed := self.ids.get(path, file.id)) != file.id:
            plain = object_id(self._files.repo.hash_name, "blob", file.data.replace(b"\r\n", b"\n"))
            self._scanned[path] += [listed] * (plain == listed)
        return source_of(file) or b""

    def _keep(self, path: str, facts: Facts) -> None:
        self._facts[path] = facts
        for blob in self._scanned.pop(path, ()):
            self._memo.put(_key(path, blob), list(facts))


def _key(path: str, blob: str) -> str:
    return f"graph/{VERSION}/{language_of(path).scheme}/{blob}"
