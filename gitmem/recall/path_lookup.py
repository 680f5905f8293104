"""Finding the memories that concern a path, wherever their code was when they were made."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from gitmem.cache.index import Index
from gitmem.cache.lookup import LocationRow
from gitmem.code.reader import source_of
from gitmem.model.records import Anchor, MemoryId
from gitmem.state.resolver import MemoryResolver, ResolvedMemory
from gitmem.util.paths import folders_of


class PathLookup:
    def __init__(self, view: MemoryResolver, index: Index) -> None:
        self._view = view
        self._index = index
        self._files = view.checkout.files

    @cached_property
    def _globs(self) -> list[LocationRow]:
        return self._index.glob_places()

    @cached_property
    def _vanished(self) -> list[LocationRow]:
        """Files and folders that memories name as a whole, and that are no longer there."""
        paths = self._files.missing(self._index.whole_paths())
        return [place for path in paths for place in self._index.places_at(path, [""]) if place.form != "glob"]

    @cached_property
    def _traces(self) -> dict[MemoryId, list[Anchor]]:
        """What each of those memories knows of its files."""
        lineages = self._index.histories(place.card.memory for place in self._vanished)
        contents = {memory: lineage.versions[-1].content for memory, lineage in lineages.items()}
        return {key: [*c.on, *(sample for reach in c.about for sample in reach.samples)] for key, c in contents.items()}

    def concerning(self, path: str, limit: int = -1, first: Iterable[int] = ()) -> list[LocationRow]:
        """What is on the path, inside it if it is a folder, or about a folder or glob that holds it.

        `limit` and `first` choose among what is inside a folder, as for `places_under`.
        """
        index, checkout = self._index, self._view.checkout
        inside = [] if self._files.is_file(path) else self._files.under(path)
        found = [place for at in (path, *folders_of(path)) for place in index.places_at(at)]
        found += index.places_under(path, limit, first)
        found += [place for place in self._globs if any(checkout.matching(place.path, inside or [path]))]
        if inside:
            gone = self._files.missing(index.place_paths())
            return found + self._arrived(path, [p for one in gone for p in index.places_at(one) if p.form != "glob"])
        outline = checkout.outline(path) if index.has_symbols() else None
        return found + self._arrived(path, self.departed(outline.symbols if outline else (), path) + self._like(path))

    def on_symbols(self, path: str, symbols: Collection[str]) -> list[LocationRow]:
        """What is on these symbols of a file, or on the whole file."""
        moved = self._arrived(path, self.departed(symbols, path) + self._like(path))
        return self._index.places_at(path, ["", *symbols]) + moved

    def departed(self, symbols: Iterable[str], but: str | None = None) -> list[LocationRow]:
        """What is on symbols of these names that are no longer in their files. Only those can have moved."""
        checkout = self._view.checkout
        changed = {(p, name) for p, name, blob in self._index.sites(symbols) if p != but and self._files.id(p) != blob}
        gone = [(path, name) for path, name in sorted(changed) if not checkout.symbol(path, name)]
        return [place for path, name in gone for place in self._index.places_at(path, [name])]

    def _arrived(self, path: str, suspects: Sequence[LocationRow]) -> list[LocationRow]:
        # Following an anchor means searching the repository, so only those that could lead here are followed.
        standings = {s.id: s for s in self._view.resolve({place.card.memory: None for place in suspects})}
        arrived = []
        for place in suspects:
            standing = standings.get(place.card.memory)
            for old, now in standing.checks.moves if standing else ():
                if old == place.path and (f"{now}/".startswith(f"{path}/") or path.startswith(f"{now}/")):
                    arrived.append(place._replace(path=now))
        return arrived

    def _like(self, path: str) -> list[LocationRow]:
        """The vanished folders, and the vanished files that resemble this one."""
        file = self._files.read(path) if self._vanished else None
        if file is None:
            return []
        from gitmem.code.sketch import likeness

        name, source = path.rpartition("/")[2], source_of(file) or b""

        def resembles(anchor: Anchor) -> bool:
            return (
                anchor.blob == file.id or anchor.path.rpartition("/")[2] == name or likeness(anchor.sketch, source) > 0
            )

        return [
            p for p in self._vanished if p.form == "folder" or any(map(resembles, self._traces.get(p.card.memory, ())))
        ]

    def applies_to(self, standing: ResolvedMemory, path: str) -> bool:
        """Whether the version in force concerns the path; the index also lists what earlier versions did."""
        inside = any(f"{own}/".startswith(f"{path}/") for own in standing.checks.paths)
        return inside or self.reaches(standing, path)

    def reaches(self, standing: ResolvedMemory, path: str) -> bool:
        if any(f"{path}/".startswith(f"{place}/") for place in standing.checks.places):
            return True
        globs = [reach.path for reach in standing.checks.version.content.about if reach.form == "glob"]
        return any(any(self._view.checkout.matching(glob, [path, *self._files.under(path)])) for glob in globs)
