"""A summary of every file's links, kept between runs and brought up to date file by file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.code.languages import LANGUAGES
from gitmem.graph.facts import VERSION, WHOLE, Facts, family_of
from gitmem.graph.links import HIGH, imported, links
from gitmem.graph.modules import Modules, is_configuration
from gitmem.graph.names import Names
from gitmem.graph.resolve import Resolver
from gitmem.graph.sources import Sources
from gitmem.util.progress import Progress

_LOW_WEIGHT = 0.25


class Entry(NamedTuple):
    blob: str
    definitions: Sequence[tuple[str, str, int]]
    uses: Sequence[tuple[str, str | None, float]]  # A file, its symbol or None for an import, and a weight.
    consulted: str  # The names and files that the uses depend on, a line each.


class Survey:
    def __init__(self, checkout: Checkout, sources: Sources, progress: Progress | None) -> None:
        self._sources = sources
        self._progress = progress or (lambda what, done, total: None)
        files, memo = checkout.files, checkout.cache
        self.resolver = Resolver(sources, Modules(files, listed=True))
        self.guess = cache(lambda family, name: self._names.guess(family, name))
        paths = (path for path in files.paths if path not in sources.unread)
        ids = files.ids(sorted(path for path in paths if family_of(path) or is_configuration(path)))
        sources.ids = self._ids = {path: blob for path, blob in ids.items() if family_of(path)}
        # A new file or setting can change the meaning of any import, so then all is resolved again, from cached facts.
        layout = [path if path in self._ids else [path, blob] for path, blob in ids.items()]
        key = key_of("graph", str(files.repo.root), bool(sources.unread))
        stamp = key_of(VERSION, [language.scheme for language in LANGUAGES], layout, sorted(sources.unread))
        self.entries = {path: Entry(*entry) for path, entry in memo.get(key, stamp) or ()}
        if self._update():
            memo.put(key, list(self.entries.items()), stamp)

    @cached_property
    def _names(self) -> Names:
        return Names({path: entry.definitions for path, entry in self.entries.items()})

    def _update(self) -> bool:
        entries = self.entries
        edited = [path for path, blob in self._ids.items() if path not in entries or entries[path].blob != blob]
        changed: set[str] = set()
        everything = not entries
        for path in self._counted("Reading code", self._sources.load(edited), len(edited)):
            facts = self._sources[path]
            if not everything:
                before = self._sources.cached(path, entries[path].blob)
                everything = before is None
                changed.update(_differences(path, before or Facts(), facts))
            entries[path] = Entry(self._ids[path], facts.symbols, (), "")
        self.entries = entries = dict(sorted(entries.items()))
        stale = list(entries) if everything else edited
        if changed and not everything:
            stale = sorted(
                {*edited, *(p for p, e in entries.items() if not changed.isdisjoint(e.consulted.split("\n")))}
            )
        for path in self._counted("Linking code", stale, len(stale)):
            self._link(path)
        return bool(edited)

    def _link(self, path: str) -> None:
        resolver, facts = self.resolver, self._sources[path]
        resolver.consulted = set()
        weights: dict[tuple[str, str | None], float] = defaultdict(float)
        for target in imported(resolver, path, facts):
            if target in self._ids:
                weights[target, None] = 1.0
        for _, lines, target, name, confidence in links(resolver, path, facts, self.guess):
            weights[target, name] += len(lines) * (1.0 if confidence == HIGH else _LOW_WEIGHT)
        uses = [(*target, weight) for target, weight in weights.items()]
        self.entries[path] = self.entries[path]._replace(uses=uses, consulted="\n".join(sorted(resolver.consulted)))

    def _counted(self, what: str, paths: Iterable[str], total: int) -> Iterator[str]:
        for done, path in enumerate(paths, 1):
            yield path
            self._progress(what, done, total)


def _differences(path: str, before: Facts, after: Facts) -> Iterator[str]:
    """The names that mean something else to other files now, and the file itself if what it passes on has changed."""
    old, new = _interface(before), _interface(after)
    for name in old.keys() | new.keys():
        if old.get(name) != new.get(name):
            yield name.rpartition(".")[2] if name != WHOLE else path


def _interface(facts: Facts) -> Mapping[str, object]:
    found = {
        name: (facts.definitions.get(name, "-")[0], [*facts.exports.get(name, ())], [*facts.bases.get(name, ())])
        for name in (*facts.definitions, *facts.exports, *facts.bases)
    }
    return {**found, WHOLE: (found.get(WHOLE), [*facts.stars], facts.public is None, [*(facts.public or ())])}
