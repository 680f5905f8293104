"""Choosing the few files that are worth parsing for a statement, by counting its words in their bytes.

There is no index to build or to keep right: reading a project of Django's size takes less time than parsing one of
its large files.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

from gitmem.code.checkout import Checkout
from gitmem.code.prose import is_code_or_settings
from gitmem.code.reader import source_of
from gitmem.inference.words import is_pair, spellings, words_in
from gitmem.util.paths import is_minor, is_test_file
from gitmem.util.progress import Progress, tracked

_DEFINES = rb"(?:def|class|function|func|fn|fun|const|let|var|struct|enum|type|\)) %s\b"

_MAX_FILE_BYTES = 400_000
_MAX_FILES_READ = 4_000  # In a larger project, only those are read whose path or whose names fit.
_MAX_BYTES_HELD = 60_000_000
_REPORTED_FROM = 500
_SHORTEST_COUNTED = 3  # A shorter word is a part of too many others.

_SATURATION = 1.2  # As in BM25, and so is the next.
_LENGTH_EFFECT = 0.3
_PATH_WEIGHT = 1.5
_DEFINITION_BONUS = 6.0


class FileSearch:
    """Ranks the files of one checkout. What it has read and counted serves the next statement too."""

    def __init__(self, checkout: Checkout, progress: Progress | None) -> None:
        self._checkout = checkout
        self._progress = progress
        self._pools: dict[bool, list[str]] = {}
        self._texts: dict[str, bytes] = {}  # In lower case.
        self._bytes_held = 0
        self._counts: dict[str, Counter[str]] = {}  # By the word, then by the path.
        self._counted: dict[str, set[str]] = {}

    def pool(self, *, with_tests: bool) -> list[str]:
        """Return the files in which the project's own code and settings may be."""
        if with_tests not in self._pools:
            paths: Iterable[str] = self._checkout.files.paths
            if (
                not with_tests
            ):  # Most files of a large project are left out by their top folder, which is quicker to ask.
                is_own_folder = cache(lambda folder: _is_own_work(f"{folder}/"))
                paths = (path for path in paths if is_own_folder(path.partition("/")[0]))
            searched = filter(is_code_or_settings, paths)
            own = (path for path in searched if (with_tests if is_test_file(path) else _is_own_work(path)))
            self._pools[with_tests] = sorted(own)
        return self._pools[with_tests]

    def rank(
        self, pool: Sequence[str], words: Mapping[str, float], names: Collection[str]
    ) -> tuple[dict[str, float], dict[str, float]]:
        """Return the score of each file that has any of the words, and how rare each word is among the files."""
        paths = self._read(self._narrowed(pool, words, names))
        if not paths:
            return {}, {}
        average_length = sum(len(self._texts[path]) for path in paths) / len(paths)
        scores: dict[str, float] = dict.fromkeys(paths, 0.0)
        rarities = {}
        for word, weight in words.items():
            if is_pair(word) or len(word) < _SHORTEST_COUNTED:
                continue
            counts = self._count(word, paths)
            rarities[word] = rarity(len(counts), len(paths))
            for path, count in counts.items():
                length = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(self._texts[path]) / average_length
                scores[path] += weight * rarities[word] * count / (count + _SATURATION * length)
        for path in paths:
            in_path = words.keys() & words_in(path)
            scores[path] += _PATH_WEIGHT * sum(rarities.get(word, 1.0) for word in in_path)
        for name in names:
            defining = self._defining(name, paths)
            for path in defining:
                scores[path] += _DEFINITION_BONUS / math.sqrt(len(defining))
        return {path: score for path, score in scores.items() if score}, rarities

    def size(self, path: str) -> int:
        """Return the bytes in a file that has been ranked."""
        return len(self._texts[path])

    def _narrowed(self, pool: Sequence[str], words: Mapping[str, float], names: Collection[str]) -> Sequence[str]:
        if len(pool) <= _MAX_FILES_READ:
            return pool
        naming = set(self._checkout.files.containing(list(names), [""])) if names else set()
        return sorted(pool, key=lambda path: (path not in naming, -len(words.keys() & words_in(path))))[
            :_MAX_FILES_READ
        ]

    def _read(self, paths: Sequence[str]) -> list[str]:
        """Read the files, and return those that are text."""
        if self._bytes_held > _MAX_BYTES_HELD:
            self._texts, self._bytes_held = {}, 0
        unread = [path for path in paths if path not in self._texts]
        for path in tracked(self._progress if len(unread) >= _REPORTED_FROM else None, "Searching the code", unread):
            file = self._checkout.files.read(path)
            source = source_of(file) if file else None
            fits = source and len(source) <= _MAX_FILE_BYTES and self._bytes_held <= _MAX_BYTES_HELD
            self._texts[path] = source.lower() if source and fits else b""
            self._bytes_held += len(self._texts[path])
        return [path for path in paths if self._texts[path]]

    def _count(self, word: str, paths: Sequence[str]) -> dict[str, int]:
        """Return how often a word stands in each of the files that has it, even as a part of another."""
        counts, counted = self._counts.setdefault(word, Counter()), self._counted.setdefault(word, set())
        uncounted = [path for path in paths if path not in counted]
        counted.update(uncounted)
        for spelling in spellings(word):
            wanted = spelling.encode(errors="replace")
            counts.update({path: count for path in uncounted if (count := self._texts[path].count(wanted))})
        return {path: counts[path] for path in paths if path in counts}

    def _defining(self, name: str, paths: Sequence[str]) -> list[str]:
        """Return the files that seem to define a name, going by the keyword before it."""
        wanted = name.lower().encode(errors="replace")
        pattern = re.compile(_DEFINES % re.escape(wanted))
        found = []
        for path in paths:
            text = self._texts[path]
            at = text.find(wanted)
            while at >= 0 and not pattern.search(text, max(0, at - 9), at + len(wanted) + 1):
                at = text.find(wanted, at + 1)
            if at >= 0:
                found.append(path)
        return found


def _is_own_work(path: str) -> bool:
    """Code in a folder called `doc` may well be the part of the product that writes documents."""
    return not is_minor(path.removeprefix("doc/"))


def rarity(having: int, total: int) -> float:
    """Return how much a word tells, if so many of all files or definitions have it. This is BM25's measure."""
    return math.log(1 + (total - having + 0.5) / (having + 0.5))
