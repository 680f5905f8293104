"""The code of one checkout: its files, their symbols, and searches among them."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.code.languages import ending_of, language_of
from gitmem.code.outline import Outline, Symbol
from gitmem.code.reader import Reader, source_of
from gitmem.code.searches import Searches
from gitmem.git import rule_files
from gitmem.git.files import Files, StoredFiles
from gitmem.git.process import literal
from gitmem.git.workfiles import WorkFiles

# After this many searches in one operation, reading every file once is cheaper than asking git each time.
_SEARCHES = 25
_WORD = r"[A-Za-z0-9_]+"  # As `git grep -w` understands one.
_PARSED_TOGETHER = 200
_CONTENTS_KEPT = 200
_SPLIT_FILES_KEPT = 8

Endings = tuple[str, ...]


class Checkout:
    """The work tree, the index or a commit. What was read is not read again, so use one for one operation."""

    def __init__(self, files: Files, reader: Reader, cache: ResultCache) -> None:
        self.files = files
        self.reader = reader
        self.cache = cache
        self.searches = Searches(files, cache)
        self._outlines: dict[str, Outline | None] = {}
        self._searches: Counter[Endings] = Counter()
        self._files_by_word: dict[Endings, dict[bytes, list[str]]] = {}
        self._at_commits: dict[str, Checkout] = {}
        self._ignored: dict[str, bool] = {}
        self._globs: dict[str, re.Pattern[str]] = {}
        # A file's content, or nothing. Many memories cite words of the same few files.
        self.bytes_of = lru_cache(maxsize=_CONTENTS_KEPT)(self._read_bytes)
        self.lines_of = lru_cache(maxsize=_SPLIT_FILES_KEPT)(self._read_lines)

    @property
    def stamp(self) -> str:
        """A short text that changes whenever any file does."""
        return self.searches.stamp

    # Symbols

    def outline(self, path: str, *, reparse: bool = False) -> Outline | None:
        """Return a file's symbols, or None if it is absent, binary or too large. `reparse` passes the cache by."""
        if reparse or path not in self._outlines:
            file = self.files.read(path)
            self._outlines[path] = self.reader.outline(path, file, reparse=reparse) if file else None
        return self._outlines[path]

    def outlines(self, paths: Sequence[str]) -> Iterator[Outline | None]:
        """Yield the outlines of many files. Those that are not cached are parsed on several cores."""
        for start in range(0, len(paths), _PARSED_TOGETHER):
            batch = paths[start : start + _PARSED_TOGETHER]
            self.parse_together(batch)
            yield from map(self.outline, batch)

    def parse_together(self, paths: Sequence[str]) -> None:
        """Parse the files that are not cached yet on several cores, ahead of asking for their outlines."""
        for start in range(0, len(paths), _PARSED_TOGETHER):
            files = ((path, self.files.read(path)) for path in paths[start : start + _PARSED_TOGETHER])
            self.reader.prepare((path, file) for path, file in files if file)

    def symbol(self, path: str, name: str) -> Symbol | None:
        outline = self.outline(path)
        return outline.symbols.get(name) if outline else None

    # Other commits

    def at(self, commit: str) -> Checkout:
        """Return the checkout of a commit of the same repository."""
        if commit not in self._at_commits:
            files = StoredFiles(self.files.repo, self.files.objects, commit)
            self._at_commits[commit] = Checkout(files, self.reader, self.cache)
        return self._at_commits[commit]

    def earlier(self, commit: str | None) -> Files | None:
        """Return the files of a commit, or None if this clone lacks it."""
        if commit is None:
            return None
        if commit in self._at_commits or self.files.objects.size(commit) is not None:
            return self.at(commit).files
        return None

    def had(self, commit: str | None, path: str, name: str) -> bool:
        """Return whether a symbol is known to have existed at a commit."""
        return bool(commit and self.earlier(commit) and self.at(commit).symbol(path, name))

    # Searching for words

    def _read_bytes(self, path: str) -> bytes:
        file = self.files.read(path)
        return (file.data if file else None) or b""

    def _read_lines(self, path: str) -> list[bytes]:
        file = self.files.read(path)
        return ((source_of(file) if file else None) or b"").split(b"\n")

    @cached_property
    def code_endings(self) -> Endings:
        """The endings of this project's code and settings."""
        from gitmem.code.prose import is_code_or_settings

        return tuple(sorted({ending_of(path) for path in self.files.paths if is_code_or_settings(path)}))

    def mentioning(self, name: str, endings: Endings) -> list[str]:
        """Return the files with one of these endings that hold every word of a name."""
        words = re.findall(_WORD, name)
        self._searches[endings] += 1
        if not words:
            return self.files.containing([name], endings)
        if self._searches[endings] <= _SEARCHES:
            # Git takes twice as long for several words as for one, so it gets the longest, and the rest is done here.
            longest = max(words, key=lambda word: len(word.strip("_")))
            rest = set(words) - {longest}
            return [path for path in self.files.containing([longest], endings) if self.holds_words(path, rest)]
        if endings not in self._files_by_word:
            self._files_by_word[endings] = self._index_words(endings)
        rarest, *others = sorted((self._files_by_word[endings].get(word.encode(), []) for word in words), key=len)
        return sorted(set(rarest).intersection(*others))

    def holds_words(self, path: str, words: Iterable[str]) -> bool:
        """Return whether a file holds every one of these as a whole word."""
        for word in words:
            file = self.files.read(path)
            if file is None or not has_word(file.data or b"", word):
                return False
        return True

    def _index_words(self, endings: Endings) -> dict[bytes, list[str]]:
        files_by_word: dict[bytes, list[str]] = {}
        for path in self.files.paths:
            file = self.files.read(path) if path.endswith(endings) else None
            if file and file.data:
                for word in set(re.findall(_WORD.encode(), file.data)):
                    files_by_word.setdefault(word, []).append(path)
        return files_by_word

    def namesakes(self, name: str, path: str) -> Iterator[tuple[str, Symbol]]:
        """Yield each other file in the language of `path` that defines a symbol of exactly this name, with it."""
        for other in self.mentioning(name, language_of(path).related_endings):
            symbol = self.symbol(other, name) if other != path else None
            if symbol:
                yield other, symbol

    # Globs

    def matching(self, glob: str, paths: Iterable[str]) -> Iterator[str]:
        """Yield those of the paths that a glob matches."""
        if glob not in self._globs:
            # The translation is cached because importing pathspec takes longer than a whole lookup.
            key = key_of("glob", glob)
            pattern = self.cache.get(key)
            if pattern is None:
                from gitmem.code import globs

                pattern = globs.translate(glob)
                self.cache.put(key, pattern)
            self._globs[glob] = re.compile(pattern)
        return filter(self._globs[glob].search, paths)

    def matches_any(self, glob: str) -> bool:
        """Return whether a glob matches any file. The one that matched last time is tried first, to spare a listing."""
        key = key_of("example", glob)
        example = self.cache.get(key)
        if example and self.has_tracked(example):
            return True
        example = next(self.matching(glob, self.files.paths), None)
        if example:
            self.cache.put(key, example)
        return example is not None

    # Tracked and ignored files

    def has_tracked(self, path: str) -> bool:
        """Return whether a file is surely among `files.paths`, without listing them all."""
        files = self.files
        if not files.is_file(path):
            return False
        if files.is_surely_tracked(path):
            return True
        key, stamp = key_of("tracked", files.repo.git_dir, path), repr(files.tracking_stamp())
        tracked = self.cache.get(key, stamp)
        if tracked is None:
            tracked = not files.is_untracked(path)
            self.cache.put(key, tracked, stamp)
        return bool(tracked)

    def is_ignored(self, path: str) -> bool:
        """Return whether a file is on the disk, but untracked and ignored. No other clone has it."""
        if not isinstance(self.files, WorkFiles):
            return False
        if path not in self._ignored:
            self._ignored[path] = self.files.is_file(path) and not self.has_tracked(path) and self._is_excluded(path)
        return self._ignored[path]

    def _is_excluded(self, path: str) -> bool:
        """Return whether git's rules for ignoring match a path. The answer is cached until they change."""
        repo = self.files.repo
        key = key_of("excluded", repo.git_dir, path)
        stamp = key_of(*map(rule_files.read, rule_files.ignore_files(repo, path)))
        excluded = self.cache.get(key, stamp)
        if excluded is None:
            excluded = not repo.git.attempt("check-ignore", "-q", "--no-index", "--", f"./{path}").code
            self.cache.put(key, excluded, stamp)
        return bool(excluded)

    def without_dropped(self, paths: Iterable[str], since: str | None) -> Checkout:
        """Return this checkout without those of the files that are ignored, but were tracked at a commit or after it.

        They are gone in every other clone. A file that has been ignored all along stays.
        """
        dropped = [path for path in paths if self.is_ignored(path) and self._was_tracked(path, since)]
        if dropped and isinstance(self.files, WorkFiles):
            return Checkout(self.files.without(dropped), self.reader, self.cache)
        return self

    def _was_tracked(self, path: str, since: str | None) -> bool:
        repo = self.files.repo
        if repo.head is None:
            return False
        key = key_of("was tracked", path, since, repo.git_dir)
        tracked = self.cache.get(key, repo.head)
        if tracked is None:
            then = self.earlier(since)
            later = f"{since}..{repo.head}" if then else repo.head
            touching = ("rev-list", "-1", "--full-history", later, "--", literal(path))
            tracked = bool((then and then.is_file(path)) or repo.git.maybe(*touching))
            self.cache.put(key, tracked, repo.head)
        return bool(tracked)


def has_word(source: bytes, word: str) -> bool:
    """Return whether a word stands in some source, and not just as a part of a longer one."""
    return next(positions_of(source, word), None) is not None


def positions_of(source: bytes, word: str) -> Iterator[int]:
    """Yield where a whole word stands. Compiling a pattern for each word would take longer than the search."""
    wanted = os.fsencode(word)
    at = source.find(wanted)
    while at >= 0:
        neighbours = (source[at - 1 : at] if at else b"", source[at + len(wanted) : at + len(wanted) + 1])
        if not any(one.isalnum() or one == b"_" for one in neighbours):
            yield at
        at = source.find(wanted, at + 1)
