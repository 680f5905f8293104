"""Finding the memories that concern a path, wherever their code was when they were made.

The index knows each memory only by the path at which it was recorded. Following an anchor to where its code has moved
means searching the repository, so it is done only for suspects: the memories that could lead to the path in question.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from gitmem.cache.index import Index
from gitmem.cache.lookup import LocationRow
from gitmem.code.reader import source_of
from gitmem.model.records import Anchor, MemoryId
from gitmem.state.resolved import ResolvedMemory
from gitmem.state.resolver import MemoryResolver
from gitmem.util.paths import folders_of, is_within

_WHOLE_PATH = ""  # The symbol under which the index lists a file or a folder itself.
_NO_LIMIT = -1


class PathLookup:
    """Answers for one checkout. Its locations are those of every version, so check them with `applies_to`."""

    def __init__(self, resolver: MemoryResolver, index: Index) -> None:
        self._resolver = resolver
        self._index = index
        self._checkout = resolver.checkout
        self._files = resolver.checkout.files

    # From a path to memories

    def concerning(self, path: str, limit: int = _NO_LIMIT, first: Iterable[int] = ()) -> list[LocationRow]:
        """Return the locations on a path, inside it if it is a folder, or on a folder or glob that holds it.

        At most `limit` are taken from inside a folder, beginning with the rows in `first`.
        """
        files_inside = [] if self._files.is_file(path) else self._files.under(path)
        locations = self._index.locations_at(path)
        for folder in folders_of(path):
            locations += self._index.locations_at(folder)
        locations += self._index.locations_under(path, limit, first)
        locations += [glob for glob in self._globs if self._matches_any(glob.path, files_inside or [path])]
        if files_inside:
            return locations + self._moved_to(path, self._on_missing_paths())
        outline = self._checkout.outline(path) if self._index.has_symbols() else None
        return locations + self._moved_to_file(path, outline.symbols if outline else ())

    def around(self, folder: str) -> list[LocationRow]:
        """Return the locations on a folder, on those above it, and on the globs that match a file inside it."""
        locations = [location for one in (folder, *folders_of(folder)) for location in self._index.locations_at(one)]
        return locations + [glob for glob in self._globs if self._matches_any(glob.path, self._files.under(folder))]

    def on_symbols(self, path: str, symbols: Collection[str]) -> list[LocationRow]:
        """Return the locations on these symbols of a file, or on the whole file.

        Of whole files that have moved there, only gotchas are looked for, since nothing else bears on a caller.
        Nor is code that was also edited on its way, since following that may mean parsing every changed file.
        """
        gotchas = [one for one in self._vanished if one.form == "file" and one.index_row.kind == "gotcha"]
        suspects = self.departed(symbols, but=path) + self._possible_former_paths(path, gotchas)
        return self._index.locations_at(path, [_WHOLE_PATH, *symbols]) + self._moved_to(
            path, self._holding_in(path, suspects)
        )

    def _holding_in(self, path: str, suspects: Sequence[LocationRow]) -> list[LocationRow]:
        """Return the suspects whose evidence stands unchanged in a file, or that have none to tell by."""
        histories = self._index.histories(suspect.index_row.memory for suspect in suspects) if suspects else {}

        def holds(suspect: LocationRow) -> bool:
            history = histories.get(suspect.index_row.memory)
            anchors = {one for version in (history.versions if history else ()) for one in version.content.on}
            verdicts = [self._resolver.verifier.in_file(one, path) for one in anchors if one.path == suspect.path]
            return not verdicts or any(verdict and verdict.holds for verdict in verdicts)

        return list(filter(holds, suspects))

    def departed(self, symbols: Iterable[str], but: str | None = None) -> list[LocationRow]:
        """Return the locations on symbols of these names that are no longer in their files, except in the file `but`.

        Only such symbols can have moved.
        """
        in_changed_files = {
            (path, name)
            for path, name, blob in self._index.symbol_blobs(symbols)
            if path != but and (self._files.id(path) != blob or self._checkout.is_ignored(path))
        }
        locations = []
        for path, name in sorted(in_changed_files):
            if not self._checkout.symbol(path, name) or self._checkout.is_ignored(path):
                locations += self._index.locations_at(path, [name])
        return locations

    @cached_property
    def _globs(self) -> list[LocationRow]:
        return self._index.glob_locations()

    def _matches_any(self, glob: str, paths: Iterable[str]) -> bool:
        return any(self._checkout.matching(glob, paths))

    # Code that has moved

    def _moved_to(self, path: str, suspects: Sequence[LocationRow]) -> list[LocationRow]:
        """Return the suspects whose code has moved to, into or above a path. Each has its present path."""
        memory_ids = dict.fromkeys(suspect.index_row.memory for suspect in suspects)
        memories = {memory.id: memory for memory in self._resolver.resolve(memory_ids)}
        moved = []
        for suspect in suspects:
            memory = memories.get(suspect.index_row.memory)
            if memory is None:
                continue
            for recorded, present in memory.checks.moves:
                if recorded == suspect.path and (is_within(present, path) or is_within(path, present)):
                    moved.append(suspect._replace(path=present))
        return moved

    def _moved_to_file(self, path: str, symbols: Iterable[str]) -> list[LocationRow]:
        """Return the locations that have moved to a file with these symbols."""
        return self._moved_to(
            path, self.departed(symbols, but=path) + self._possible_former_paths(path, self._vanished)
        )

    def _on_missing_paths(self) -> list[LocationRow]:
        """Return every location whose file or folder is no longer there."""
        locations = []
        for path in self._files.missing(self._index.named_paths()):
            locations += self._index.locations_at(path)
        return _without_globs(locations)

    @cached_property
    def _vanished(self) -> list[LocationRow]:
        """The locations that name a file or a folder as a whole, where that is no longer there."""
        locations = []
        for path in self._files.missing(self._index.paths_named_whole()):
            locations += self._index.locations_at(path, [_WHOLE_PATH])
        return _without_globs(locations)

    @cached_property
    def _recorded_files(self) -> dict[MemoryId, list[Anchor]]:
        """What each memory on a vanished path recorded of its files."""
        recorded = {}
        histories = self._index.histories(location.index_row.memory for location in self._vanished)
        for memory, history in histories.items():
            content = history.versions[-1].content
            recorded[memory] = list(content.on)
            for scope in content.about:
                recorded[memory] += scope.samples
        return recorded

    def _possible_former_paths(self, path: str, vanished: Sequence[LocationRow]) -> list[LocationRow]:
        """Return those of the vanished locations that are on folders, or on files that resemble this one."""
        if not vanished:
            return []
        file = self._files.read(path)
        if file is None:
            return []
        from gitmem.code.sketch import similarity

        name = path.rpartition("/")[2]
        source = source_of(file) or b""

        def resembles(anchor: Anchor) -> bool:
            same_name = anchor.path.rpartition("/")[2] == name
            return anchor.blob == file.id or same_name or similarity(anchor.sketch, source) > 0

        return [
            location
            for location in vanished
            if location.form == "folder" or any(map(resembles, self._recorded_files.get(location.index_row.memory, ())))
        ]

    # From a memory to paths

    def applies_to(self, memory: ResolvedMemory, path: str) -> bool:
        """Return whether the version in force is on a path or inside it, or has a scope that covers it."""
        return any(is_within(own, path) for own in memory.checks.paths) or self.scope_covers(memory, path)

    def scope_covers(self, memory: ResolvedMemory, path: str) -> bool:
        """Return whether one of a memory's `--about` scopes covers a path. A glob need only match a file inside it."""
        if any(is_within(path, scope) for scope in memory.checks.scope_specs):
            return True
        globs = [scope.path for scope in memory.checks.version.content.about if scope.form == "glob"]
        return any(self._matches_any(glob, [path, *self._files.under(path)]) for glob in globs)


def _without_globs(locations: Iterable[LocationRow]) -> list[LocationRow]:
    return [location for location in locations if location.form != "glob"]
