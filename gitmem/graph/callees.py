"""The symbols that some code uses, cached for as long as no file that was looked at has been touched.

This only ranks memories, so unlike a verdict it may go by sizes and times.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from gitmem import __version__
from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.git.workfiles import WorkFiles
from gitmem.graph.facts import VERSION
from gitmem.graph.project_files import ProjectFiles
from gitmem.model.records import Anchor

if TYPE_CHECKING:
    from gitmem.graph.graph import Graph

# By file, each symbol and whether it was resolved rather than guessed from its name.
Callees = dict[str, dict[str, bool]]


_MOST_BYTES_FOR_GUESSES = 500_000  # Parsing them takes about half a second, and a hook waits for that.


def callees(checkout: Checkout, focus: Iterable[Anchor], with_memory: Callable[[], Collection[str]]) -> Callees:
    """Return the symbols that these files and symbols use. Folders are passed over.

    Where there is too much code to guess among, the files that `with_memory` returns are read first.
    """
    found: Callees = {}
    finder = _CalleeFinder(checkout, with_memory)
    for anchor in focus:
        if not checkout.files.is_file(anchor.path):
            continue
        for path, symbol, resolved in finder.used_by(anchor):
            symbols = found.setdefault(path, {})
            symbols[symbol] = resolved or symbols.get(symbol, False)
    return found


class _CachedUses(NamedTuple):
    """An answer, and what it depended on."""

    uses: Sequence[tuple[str, str, bool]]  # A file, a symbol, and whether it was resolved.
    signatures: Sequence[tuple[str, tuple[int, ...]]]  # Of each path that was looked at.
    # An answer that took a list of all files can change with any of them. It is kept until the next commit.
    head: str | None
    packages_stamp: str | None  # Set if a package was looked for all over the repository.


class _CalleeFinder:
    def __init__(self, checkout: Checkout, with_memory: Callable[[], Collection[str]]) -> None:
        self._checkout = checkout
        self._with_memory = with_memory
        self._files = WorkFiles(checkout.files.repo, checkout.files.objects)  # Its own, to see what the graph reads.

    @cached_property
    def _graph(self) -> Graph:
        from gitmem.graph.graph import Graph

        return Graph(Checkout(self._files, self._checkout.reader, self._checkout.cache), choose=self._worth_reading)

    def _worth_reading(self, candidates: Sequence[str]) -> Iterator[str]:
        with_memory, size = self._with_memory(), 0
        for path in sorted(candidates, key=lambda path: path not in with_memory):
            if size > _MOST_BYTES_FOR_GUESSES:
                return
            size += len(self._checkout.bytes_of(path))
            yield path

    @cached_property
    def _packages_stamp(self) -> str:
        return ProjectFiles(self._checkout).packages_stamp

    def used_by(self, anchor: Anchor) -> Sequence[tuple[str, str, bool]]:
        """Return each file and symbol that the anchored code uses, and whether it was resolved."""
        cache = self._checkout.cache
        key = key_of("callees", __version__, VERSION, _CachedUses._fields, self._files.repo.root, anchor.entity)
        blob = self._checkout.files.id(anchor.path) or ""
        cached = cache.get(key, blob)
        if cached:
            answer = _CachedUses(*cached)
            if self._still_holds(answer):
                return answer.uses
        answer = self._ask_graph(anchor)
        cache.put(key, list(answer), blob)  # A named tuple would be stored as a map.
        return answer.uses

    def _still_holds(self, answer: _CachedUses) -> bool:
        if answer.head is not None and answer.head != self._files.repo.head:
            return False
        if any(self._files.signature(path) != signature for path, signature in answer.signatures):
            return False
        return answer.packages_stamp is None or answer.packages_stamp == self._packages_stamp

    def _ask_graph(self, anchor: Anchor) -> _CachedUses:
        calls = self._graph.calls_from(anchor.path, anchor.symbol)
        uses = dict.fromkeys((call.target_path, call.target_symbol, call.confidence == "high") for call in calls)
        project = self._graph.project_files
        return _CachedUses(
            uses=list(uses),
            signatures=list(self._files.signatures.items()),
            head=(self._files.repo.head or "") if self._files.listed else None,
            packages_stamp=project.packages_stamp if project.packages_consulted else None,
        )
