"""Where code breaks the patterns that memories forbid. `check`, `add` and the hooks all ask this here."""

from __future__ import annotations

import os
import time
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from gitmem.code import generated
from gitmem.code.checkout import Checkout
from gitmem.code.reader import source_of
from gitmem.guards.grammars import Grammar, grammars_of
from gitmem.guards.novelty import Sighting, new_among
from gitmem.guards.patterns import Pattern, Place, SourceFile, words_of
from gitmem.model.records import PROJECT, Content, Guard, Scope
from gitmem.operations.workspace import Workspace
from gitmem.state.resolved import ResolvedMemory
from gitmem.state.resolver import MemoryResolver
from gitmem.util.paths import is_within
from gitmem.util.text import one_line
from gitmem.util.textfiles import decode_leniently

_SECONDS_FOR_A_PATTERN = 20  # For all files together. A hook allows less.
_CODE_WIDTH = 200
_MOST_BYTES = 1024 * 1024
_LONGEST_LINE = 20_000  # Bytes. Such code is generated, and may be nested deeply enough to crash ast-grep.
_EVERYTHING = Scope(PROJECT, "folder")


class Found(NamedTuple):
    """One violation."""

    memory: ResolvedMemory
    guard: Guard
    sighting: Sighting
    code: str  # Its first line, without credentials.

    @property
    def likeness(self) -> tuple[str, str, str]:
        """What stays the same when its lines shift."""
        return self.memory.id, self.sighting.place.path, self.sighting.place.essence


class Reach:
    """The files that a memory's patterns apply to: its `--about`, or else the files of its `--on`, or else all.

    Code that gitmem only inferred narrows nothing.
    """

    def __init__(self, checkout: Checkout, scopes: Sequence[Scope]) -> None:
        self._checkout = checkout
        self._scopes = scopes
        self._languages: dict[Scope, list[Grammar]] = {}

    @classmethod
    def as_recorded(cls, checkout: Checkout, content: Content) -> Reach:
        named = content.about or [Scope(anchor.path) for anchor in content.on]
        return cls(checkout, () if content.inferred else named)

    @classmethod
    def of(cls, checkout: Checkout, memory: ResolvedMemory) -> Reach:
        """Return the reach both where it was recorded and where it has moved since."""
        now = memory.checks.scopes or [Scope(anchor.path) for anchor in memory.checks.anchors]
        recorded = cls.as_recorded(checkout, memory.content)._scopes
        return cls(checkout, [*recorded, *now] if recorded else ())

    def among(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if not self._scopes or any(self._covers(one, path) for one in self._scopes)]

    def languages_beside(self, path: str) -> list[Grammar] | None:
        """Return the languages of the code in reach, or None if a file is code, or a scope with no code covers it."""
        if _languages_of([path]):
            return None
        parts = [one for one in self._scopes if one.path != PROJECT]
        if any(self._covers(scope, path) and not self._languages_in(scope) for scope in parts):
            return None
        return [language for scope in self._scopes or [_EVERYTHING] for language in self._languages_in(scope)]

    def _languages_in(self, scope: Scope) -> list[Grammar]:
        if scope not in self._languages:
            paths = self._checkout.files.paths
            self._languages[scope] = _languages_of(path for path in paths if self._covers(scope, path))
        return self._languages[scope]

    def _covers(self, scope: Scope, path: str) -> bool:
        if scope.form == "glob":
            return any(self._checkout.matching(scope.path, [path]))
        return scope.path == PROJECT or is_within(path, scope.path)


class Scanner:
    """Looks for patterns in files. One that takes more than `seconds`, or fails, is skipped with a warning."""

    def __init__(
        self, workspace: Workspace, seconds: float = _SECONDS_FOR_A_PATTERN, warn: Callable[[str], None] | None = None
    ) -> None:
        self._workspace = workspace
        self._seconds = seconds
        self._warn = cache(warn or workspace.warn)
        self._file = cache(_read)
        self._places: dict[tuple[Pattern, SourceFile], list[Place]] = {}
        self._passed_over: set[str] = set()

    def added(
        self,
        before: Checkout | None,
        after: MemoryResolver,
        changed: Sequence[str],
        also_changed: Callable[[], Iterable[str]] = tuple,
    ) -> list[Found]:
        """Return the violations that a change adds to these files. Old ones may have come from `also_changed` too."""
        found = []
        for memory in self._suspects(after, changed):
            reach = Reach.of(after.checkout, memory)
            for guard, pattern in _patterns_of(memory):
                look = partial(self._sightings, memory, reach, pattern, time.monotonic() + self._seconds)
                new = look(after.checkout, reach.among(changed))
                if new and before:  # Most are old ones of the same file, so the search widens only by need.
                    new = _new_since(look, before, after.checkout, sorted({one.place.path for one in new}))
                if new and before:
                    new = _new_since(look, before, after.checkout, reach.among(changed))
                if new and before and (others := set(also_changed()).difference(changed)):
                    new = _new_since(look, before, after.checkout, reach.among([*sorted(others), *changed]))
                found += [self._found(memory, guard, one) for one in new or () if one.place.path in changed]
        return sorted(found, key=lambda one: (one.sighting.place, one.memory.id))

    def added_by_uncommitted(
        self,
        before: Checkout | None,
        after: MemoryResolver,
        changed: Sequence[str],
        also_changed: Callable[[], Iterable[str]] = tuple,
    ) -> list[Found]:
        """Return what `added` does, but for the violations that a merge under way brings from the other branch."""
        found, repo = self.added(before, after, changed, also_changed), self._workspace.repo
        is_merging = found and os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD"))
        if not (merged := repo.find_commit("MERGE_HEAD") if is_merging else None):
            return found
        new_to_both = set(map(_where, self.added(after.checkout.at(merged), after, changed, also_changed)))
        return [one for one in found if _where(one) in new_to_both]

    def all_of(self, memory: ResolvedMemory) -> list[Found]:
        """Return every place in the work tree that breaks a memory's patterns."""
        checkout, found = self._workspace.checkout, []
        reach = Reach.of(checkout, memory)
        for guard, pattern in _patterns_of(memory):
            longest = max(words_of(guard.text), key=len, default=None)
            paths = checkout.files.containing([longest], [""]) if longest else checkout.files.paths
            deadline = time.monotonic() + self._seconds
            sightings = self._sightings(memory, reach, pattern, deadline, checkout, reach.among(sorted(paths)))
            found += [self._found(memory, guard, one) for one in sightings or ()]
        return found

    def _found(self, memory: ResolvedMemory, guard: Guard, sighting: Sighting) -> Found:
        line = sighting.file.lines[sighting.place.line - 1]
        return Found(
            memory, guard, sighting, one_line(self._workspace.settings.mask(line[:_LONGEST_LINE]), _CODE_WIDTH)
        )

    def _suspects(self, resolver: MemoryResolver, paths: Sequence[str]) -> Iterator[ResolvedMemory]:
        """Yield the memories that apply here, of those with a pattern whose words one of the files has."""
        rows = self._workspace.index.forbidden_patterns()
        files = [file for path in (paths if rows else ()) if (file := self._file(resolver.checkout, path))]
        suspects = [memory for memory, text in rows if any(map(Pattern(text, "").may_be_in, files))]
        return (memory for memory in resolver.resolve(dict.fromkeys(suspects)) if memory.applies)

    def _sightings(
        self,
        memory: ResolvedMemory,
        reach: Reach,
        pattern: Pattern,
        deadline: float,
        checkout: Checkout,
        paths: Sequence[str],
    ) -> list[Sighting] | None:
        """Return where some files have a pattern, or None if it is skipped."""
        sightings = []
        for path in paths:
            file = self._file(checkout, path)
            if not file or not pattern.may_be_in(file) or self._is_too_large(file):
                continue
            try:
                if time.monotonic() > deadline:
                    raise TimeoutError("it takes too long")
                if (pattern, file) not in self._places:
                    self._places[pattern, file] = pattern.places_in(file, reach.languages_beside(path))
                sightings += [Sighting(place, file) for place in self._places[pattern, file]]
            except BaseException as error:
                if not (isinstance(error, Exception) or type(error).__name__ == "PanicException"):  # That is Rust's.
                    raise
                self._warn(f"A pattern of {memory.short_id} was skipped: {one_line(str(error), 100)}")
                return None
        return sightings

    def _is_too_large(self, file: SourceFile) -> bool:
        """Return whether to pass a file over. It is then passed over on both sides of a change."""
        if file.grammar and (len(file.text) > _MOST_BYTES or max(map(len, file.lines)) > _LONGEST_LINE):
            self._passed_over.add(file.path)
            self._warn(f"Guards pass over {one_line(file.path)}, which is too large or has too long a line")
        return file.path in self._passed_over


def _where(found: Found) -> tuple[str, Place]:
    return found.memory.id, found.sighting.place


def _languages_of(paths: Iterable[str]) -> list[Grammar]:
    """Return the programming languages of some files."""
    return [grammar for grammar in grammars_of(paths) if grammar and grammar.is_strict]


def _new_since(
    look: Callable[[Checkout, Sequence[str]], list[Sighting] | None],
    before: Checkout,
    after: Checkout,
    paths: Sequence[str],
) -> list[Sighting] | None:
    old, now = look(before, paths), look(after, paths)
    return None if old is None or now is None else new_among(old, now)


def _patterns_of(memory: ResolvedMemory) -> Iterator[tuple[Guard, Pattern]]:
    for guard in memory.guards:
        if guard.kind == "pattern":
            yield guard, Pattern(guard.text, guard.example or "", memory.short_id)


def _read(checkout: Checkout, path: str) -> SourceFile | None:
    """Return a file's text. A generated one is left out, since nobody can correct it or write an exception in it."""
    file = checkout.files.read(path) if checkout.files.link_target(path) is None else None
    if file and file.data and file.data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        file = file._replace(data=decode_leniently(file.data).encode())
    source = source_of(file) if file else None
    return SourceFile(path, source) if source and not generated.has_notice(source) else None
