"""Finding the memories that concern a path, wherever their code was when they were made."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from gitmem.cache.index import Index, Place
from gitmem.code.reader import source_of
from gitmem.code.sketch import likeness
from gitmem.freshness.view import Standing, View
from gitmem.model.records import MemoryId


def folders_of(path: str) -> Iterator[str]:
    """The folders above a path, nearest first."""
    while path := path.rpartition("/")[0]:
        yield path


class Places:
    def __init__(self, view: View, index: Index) -> None:
        self._view = view
        self._index = index
        self._files = view.checkout.files

    @cached_property
    def _globs(self) -> list[Place]:
        return self._index.glob_places()

    @cached_property
    def _vanished(self) -> list[Place]:
        """Files and folders that memories name and that are no longer there."""
        paths = [path for path in self._index.place_paths() if self._files.lacks(path)]
        return [place for path in paths for place in self._index.places_at(path) if place.form != "glob"]

    def concerning(self, path: str) -> list[Place]:
        """What is on the path, inside it if it is a folder, or about a folder or glob that holds it."""
        index, checkout = self._index, self._view.checkout
        inside = [] if self._files.is_file(path) else self._files.under(path)
        found = [place for at in (path, *folders_of(path)) for place in index.places_at(at)]
        found += index.places_under(path)
        found += [place for place in self._globs if any(checkout.matching(place.path, inside or [path]))]
        return found + self._moved_to(path, is_folder=bool(inside))

    def _moved_to(self, path: str, *, is_folder: bool) -> list[Place]:
        # Following an anchor means searching the repository, so only those that could lead here are followed.
        if is_folder:
            suspects = self._vanished
        else:
            outline = self._view.checkout.outline(path) if self._index.has_symbols() else None
            suspects = [p for p in self._index.places_named(outline.symbols if outline else ()) if p.path != path]
            suspects += self._resembling(path)
        standings = {s.id: s for s in self._view.resolve({place.card.memory: None for place in suspects})}
        arrived = []
        for place in suspects:
            standing = standings.get(place.card.memory)
            for old, now in standing.finding.moves if standing else ():
                if old == place.path and (f"{now}/".startswith(f"{path}/") or path.startswith(f"{now}/")):
                    arrived.append(place._replace(path=now))
        return arrived

    def _resembling(self, path: str) -> list[Place]:
        unnamed = [place for place in self._vanished if place.symbol is None]
        file = self._files.read(path) if unnamed else None
        if file is None:
            return []
        name, source = path.rpartition("/")[2], source_of(file) or b""
        alike: set[MemoryId] = set()
        for memory, lineage in self._index.lineages(place.card.memory for place in unnamed).items():
            content = lineage.entries[-1].content
            for anchor in (*content.on, *(sample for reach in content.about for sample in reach.samples)):
                if anchor.blob == file.id or anchor.path.rpartition("/")[2] == name or likeness(anchor.sketch, source):
                    alike.add(memory)
        return [place for place in unnamed if place.form == "folder" or place.card.memory in alike]

    def applies_to(self, standing: Standing, path: str) -> bool:
        """Whether the version in force concerns the path; the index also lists what earlier versions did."""
        inside = any(f"{own}/".startswith(f"{path}/") for own in standing.finding.paths)
        return inside or self.reaches(standing, path)

    def reaches(self, standing: Standing, path: str) -> bool:
        if any(f"{path}/".startswith(f"{place}/") for place in standing.finding.places):
            return True
        globs = [reach.path for reach in standing.finding.entry.content.about if reach.form == "glob"]
        return any(any(self._view.checkout.matching(glob, [path, *self._files.under(path)])) for glob in globs)
