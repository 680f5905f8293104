"""What some code uses, remembered for as long as no file that was looked at has been touched.

This only ranks memories, so unlike a verdict it may go by sizes and times.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from gitmem import __version__
from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.git.workfiles import WorkFiles
from gitmem.model.records import Anchor

if TYPE_CHECKING:
    from gitmem.graph.graph import Graph

# By file, each symbol and whether it was resolved rather than guessed from its name.
Callees = dict[str, dict[str, bool]]


def callees(checkout: Checkout, focus: Iterable[Anchor]) -> Callees:
    found: Callees = {}
    finder = _Finder(checkout)
    for one in focus:
        for path, symbol, sure in finder.used_by(one) if checkout.files.is_file(one.path) else ():
            symbols = found.setdefault(path, {})
            symbols[symbol] = symbols.get(symbol, False) or sure
    return found


class _Finder:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._files = WorkFiles(checkout.files.repo, checkout.files.objects)  # Its own, to see what the graph reads.

    @cached_property
    def _graph(self) -> Graph:
        from gitmem.graph.graph import Graph

        return Graph(Checkout(self._files, self._checkout.reader, self._checkout.cache))

    def used_by(self, user: Anchor) -> Sequence[tuple[str, str, bool]]:
        files, memo, repo = self._files, self._checkout.cache, self._files.repo
        key, stamp = key_of("callees", __version__, repo.root, user.entity), self._checkout.files.id(user.path) or ""
        if known := memo.get(key, stamp):
            used, head, seen = known
            if head in (None, repo.head) and all(files.signature(path) == was for path, was in seen):
                return list(used)
        calls = self._graph.calls_from(user.path, user.symbol)
        used = list(dict.fromkeys((call.target_path, call.target_symbol, call.confidence == "high") for call in calls))
        # An answer that took a list of all files can change with any of them. It is kept until the next commit.
        memo.put(key, (used, repo.head or "" if files.listed else None, list(files.signatures.items())), stamp)
        return list(used)
