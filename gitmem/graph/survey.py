"""A summary of every file's links, kept between runs and brought up to date file by file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.code.languages import LANGUAGES
from gitmem.graph.facts import VERSION, WHOLE, Definition, Facts, family_of
from gitmem.graph.links import HIGH, LOW, imported_files, resolve_uses
from gitmem.graph.modules import is_configuration
from gitmem.graph.names import NameGuesser
from gitmem.graph.project_files import ProjectFiles
from gitmem.graph.resolve import NameResolver
from gitmem.graph.sources import Sources
from gitmem.util.progress import Progress, tracked

_WEIGHT_OF_A_USE = {HIGH: 1.0, LOW: 0.25}
_WEIGHT_OF_AN_IMPORT = 1.0


class FileSummary(NamedTuple):
    """What one file defines and uses."""

    blob: str
    definitions: Sequence[Definition]
    uses: Sequence[tuple[str, str | None, float]]  # A file, its symbol or None for an import, and a weight.
    consulted: str  # The names and files that the uses depend on, a line each.


class Survey:
    """The `summaries` of all code in a checkout, by path. Making one brings the cached ones up to date."""

    def __init__(
        self,
        checkout: Checkout,
        sources: Sources,
        resolver: NameResolver,
        project: ProjectFiles,
        progress: Progress | None,
    ) -> None:
        self._sources = sources
        self._resolver = resolver
        self._progress = progress
        self.guess = cache(self._guess)

        files = checkout.files
        paths = (path for path in files.paths if path not in sources.unread)
        ids = files.ids(sorted(path for path in paths if family_of(path) or is_configuration(path)))
        self._code_ids = {path: blob for path, blob in ids.items() if family_of(path)}
        sources.ids = self._code_ids

        # A new file or setting can change the meaning of any import, so then all is resolved again, from cached facts.
        settings = {path: blob for path, blob in ids.items() if path not in self._code_ids}
        layout = (list(self._code_ids), settings, project.packages_stamp, sorted(sources.unread))
        stamp = key_of(VERSION, [language.scheme for language in LANGUAGES], layout)
        key = key_of("graph", files.repo.root, bool(sources.unread))
        self.summaries = {path: FileSummary(*fields) for path, fields in checkout.cache.get(key, stamp) or ()}

        edited = [path for path in self._code_ids if self._is_edited(path)]
        if edited:
            self._update(edited)
            checkout.cache.put(key, list(self.summaries.items()), stamp)

    def _guess(self, family: str | None, name: str) -> list[tuple[str, str]]:
        return self._guesser.guess(family, name)

    @cached_property
    def _guesser(self) -> NameGuesser:
        return NameGuesser({path: summary.definitions for path, summary in self.summaries.items()})

    def _is_edited(self, path: str) -> bool:
        return path not in self.summaries or self.summaries[path].blob != self._code_ids[path]

    def _update(self, edited: list[str]) -> None:
        """Read the edited files, then link them and every file that may be affected."""
        changed = self._read(edited)
        self.summaries = dict(sorted(self.summaries.items()))
        to_link = list(self.summaries)
        if changed is not None:
            to_link = sorted({*edited, *self._dependents(changed)})
        for path in tracked(self._progress, "Linking code", to_link):
            self._link(path)

    def _read(self, edited: list[str]) -> set[str] | None:
        """Give the files new summaries without uses. Return what they changed for others, or None if it is unknown."""
        changed: set[str] | None = set() if self.summaries else None
        # Files become ready in another order than they are counted in.
        counter = tracked(self._progress, "Reading code", edited)
        for _, path in zip(counter, self._sources.load(edited), strict=True):
            facts = self._sources[path]
            if changed is not None:
                before = self._sources.cached(path, self.summaries[path].blob)
                if before is None:
                    changed = None
                else:
                    changed.update(_differences(path, before, facts))
            self.summaries[path] = FileSummary(self._code_ids[path], facts.symbols, uses=(), consulted="")
        return changed

    def _dependents(self, changed: set[str]) -> list[str]:
        """Return the files whose uses depend on any of these names and files."""
        if not changed:
            return []
        return [
            path for path, summary in self.summaries.items() if not changed.isdisjoint(summary.consulted.split("\n"))
        ]

    def _link(self, path: str) -> None:
        """Fill in the uses of a file's summary."""
        resolver = self._resolver
        facts = self._sources[path]
        resolver.consulted = set()
        weights: dict[tuple[str, str | None], float] = defaultdict(float)
        for target in imported_files(resolver, path, facts):
            if target in self._code_ids:
                weights[target, None] = _WEIGHT_OF_AN_IMPORT
        for use in resolve_uses(resolver, path, facts.uses, self.guess):
            weights[use.target_path, use.target_symbol] += len(use.lines) * _WEIGHT_OF_A_USE[use.confidence]
        uses = [(target, symbol, weight) for (target, symbol), weight in weights.items()]
        consulted = "\n".join(sorted(resolver.consulted))
        self.summaries[path] = self.summaries[path]._replace(uses=uses, consulted=consulted)


def _differences(path: str, before: Facts, after: Facts) -> Iterator[str]:
    """Yield the names whose meaning for other files an edit has changed, and the path if what it passes on has."""
    old, new = _interface(before), _interface(after)
    for name in old.keys() | new.keys():
        if old.get(name) == new.get(name):
            continue
        if name == WHOLE:
            yield path
        else:
            yield name.rpartition(".")[2]


def _interface(facts: Facts) -> Mapping[str, object]:
    """Return, by name, all that other files can see of a file. What belongs to no one name is under WHOLE.

    Sequences are made tuples, so that new facts compare equal with cached ones.
    """
    interface: dict[str, object] = {}
    for name in (*facts.definitions, *facts.exports, *facts.bases):
        interface[name] = (facts.kind_of(name), tuple(facts.exports.get(name, ())), tuple(facts.bases.get(name, ())))
    public = None if facts.public is None else tuple(facts.public)
    interface[WHOLE] = (interface.get(WHOLE), tuple(facts.stars), public)
    return interface
