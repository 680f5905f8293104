"""The code of one checkout, as anchors see it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.code.languages import language_of
from gitmem.code.outline import Outline, Symbol
from gitmem.code.reader import Reader
from gitmem.git import history
from gitmem.git.files import Files, StoredFiles

# After this many searches in one operation, reading every file once is cheaper than asking git each time.
_SEARCHES = 25
_WORD = r"[A-Za-z0-9_]+"
_PARSED_TOGETHER = 200


class Checkout:
    def __init__(self, files: Files, reader: Reader, memo: ResultCache) -> None:
        self.files = files
        self.reader = reader
        self.cache = memo
        self._outlines: dict[str, Outline | None] = {}
        self._searches: Counter[tuple[str, ...]] = Counter()
        self._words: dict[tuple[str, ...], dict[bytes, list[str]]] = {}
        self._others: dict[str, Checkout] = {}
        self._globs: dict[str, re.Pattern[str]] = {}

    @cached_property
    def stamp(self) -> str:
        return key_of(self.files.stamp)

    def outline(self, path: str, *, anew: bool = False) -> Outline | None:
        """None for a file that is absent, binary or too large."""
        if anew or path not in self._outlines:
            file = self.files.read(path)
            self._outlines[path] = file and self.reader.outline(path, file, anew=anew)
        return self._outlines[path]

    def outlines(self, paths: Sequence[str]) -> Iterator[Outline | None]:
        """The same for many files, most of which may be new."""
        for at in range(0, len(paths), _PARSED_TOGETHER):
            some = paths[at : at + _PARSED_TOGETHER]
            self.reader.prepare((path, file) for path in some if (file := self.files.read(path)))
            yield from map(self.outline, some)

    def symbol(self, path: str, name: str) -> Symbol | None:
        outline = self.outline(path)
        return outline.symbols.get(name) if outline else None

    def at(self, commit: str) -> Checkout:
        """Another checkout of the same repository."""
        if commit not in self._others:
            files = StoredFiles(self.files.repo, self.files.objects, commit)
            self._others[commit] = Checkout(files, self.reader, self.cache)
        return self._others[commit]

    def earlier(self, commit: str | None) -> Files | None:
        """The files of a commit, if this clone has it."""
        if commit is None or not (commit in self._others or history.existing(self.files.repo, [commit])):
            return None
        return self.at(commit).files

    def had(self, commit: str | None, path: str, name: str) -> bool:
        """Whether a symbol is known to have existed at a commit."""
        return bool(commit and self.earlier(commit) and self.at(commit).symbol(path, name))

    def mentioning(self, name: str, endings: tuple[str, ...]) -> list[str]:
        """Files that hold every word of a name."""
        words = re.findall(_WORD, name)
        self._searches[endings] += 1
        if not words or self._searches[endings] <= _SEARCHES:
            return self.files.containing(words or [name], endings)
        if endings not in self._words:
            self._words[endings] = self._index_words(endings)
        first, *rest = sorted((self._words[endings].get(word.encode(), []) for word in words), key=len)
        return sorted(set(first).intersection(*rest))

    def _index_words(self, endings: tuple[str, ...]) -> dict[bytes, list[str]]:
        index: dict[bytes, list[str]] = {}
        for path in self.files.paths:
            if path.endswith(endings) and (file := self.files.read(path)) and file.data:
                for word in set(re.findall(rb"\w+", file.data)):
                    index.setdefault(word, []).append(path)
        return index

    def namesakes(self, name: str, path: str) -> Iterator[tuple[str, Symbol]]:
        """Symbols of exactly this name in files other than `path`, in its language."""
        for other in self.mentioning(name, language_of(path).kin):
            if other != path and (symbol := self.symbol(other, name)):
                yield other, symbol

    def matching(self, glob: str, paths: Iterable[str]) -> Iterator[str]:
        """The paths that a glob matches, by the rules of .gitignore, with braces for alternatives."""
        if glob not in self._globs:
            # The translation is cached because importing pathspec takes longer than a whole lookup.
            key = key_of("glob", glob)
            if (pattern := self.cache.get(key)) is None:
                self.cache.put(key, pattern := _translate(glob))
            self._globs[glob] = re.compile(pattern)
        return filter(self._globs[glob].search, paths)

    def has_tracked(self, path: str) -> bool:
        """Whether a file is surely among `files.paths`, without listing those. An untracked one may be ignored."""
        files = self.files
        if not files.is_file(path):
            return False
        if not (tracking := files.tracking_stamp()):
            return True
        key, stamp = key_of("tracked", files.repo.git_dir, path), repr(tracking)
        if (tracked := self.cache.get(key, stamp)) is None:
            self.cache.put(key, tracked := not files.is_untracked(path), stamp)
        return bool(tracked)

    def matches_any(self, glob: str) -> bool:
        """A file that matched last time is tried first, which spares a list of them all."""
        key = key_of("example", glob)
        if (example := self.cache.get(key)) and self.has_tracked(example):
            return True
        if example := next(self.matching(glob, self.files.paths), None):
            self.cache.put(key, example)
        return example is not None


_NOTHING = "(?!)"
_MAX_ALTERNATIVES = 64
_MAX_STARS = 8  # Matching time grows with the power of their number.
# A star and what follows it, up to another star in the same name. The first fit is as good as any, so none is retried.
_INNER_STAR = r"\[\^/\]\*((?:\[\^/\](?!\*)|\[[^\]/]+\]|\\[^/]|[^\\/\[\]()|?*+$^])*+)(?=\[\^/\]\*)"


def _translate(glob: str) -> str:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    done: list[str] = []
    waiting = [glob]
    while waiting and len(done) + len(waiting) <= _MAX_ALTERNATIVES:
        current = waiting.pop()
        if braces := re.search(r"\{([^{}]*,[^{}]*)\}", current):
            waiting += [current[: braces.start()] + choice + current[braces.end() :] for choice in braces[1].split(",")]
        else:
            done.append(current)
    if waiting or len(re.findall(r"\*+", glob)) > _MAX_STARS:
        return _NOTHING
    try:
        patterns = [GitIgnoreBasicPattern.pattern_to_regex(one) for one in done]
        joined = "|".join(f"(?:{pattern})" for pattern, included in patterns if included and isinstance(pattern, str))
        return re.compile(re.sub(_INNER_STAR, r"(?>[^/]*?\1)", joined) or _NOTHING).pattern
    except (ValueError, re.error):
        return _NOTHING
