"""An outline of the best-ranked code, as Markdown within a token budget.

As in `markdown`, source text appears only in quotations, and names only as code.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from gitmem.code.reader import source_of
from gitmem.git.files import Files
from gitmem.recall.centrality import Centrality, Ranked
from gitmem.recall.signatures import signature
from gitmem.recall.tokens import estimate
from gitmem.util.markdown import code, inline
from gitmem.util.text import plural

_TITLE = "# Repository map\nThe most relevant files first, with quoted definitions and their line numbers.\n\n"
_PATIENCE = 30  # Symbols in a row that do not fit, before the rest are left unread.
_NAMED = 3
_FOOTER_SHARE = 4


class Known(NamedTuple):
    """How many memories are tied to a file."""

    memories: int
    stale: int
    symbols: Counter[str]
    wider: int  # Those on a folder or a glob that holds it, which the others do not count.


class Outliner:
    """`known` is asked only about the files that are considered."""

    def __init__(self, files: Files, ranked: Centrality, known: Callable[[str], Known], budget: int) -> None:
        self._files = files
        self._known = known
        self._budget = budget
        self._by_name = {symbol[:2]: symbol for symbol in ranked.symbols}
        self._total = ranked.total
        self._sources: dict[str, list[bytes]] = {}
        self._bare = ""
        self.room = budget - estimate(_TITLE) - estimate(_rest(self._total))
        self.chosen: dict[str, dict[Ranked, str]] = {}  # The signatures to show, by file.

    def name_bare(self, paths: Sequence[str]) -> None:
        """Set room aside to name as many of these modules as a quarter of the budget allows."""
        for count in range(len(paths), 0, -1):
            line = f"\nCentral modules with no memory: {', '.join(map(code, paths[:count]))}\n"
            if estimate(line) <= self._budget // _FOOTER_SHARE:
                self._bare = line
                self.room -= estimate(line)
                return

    def offer(self, symbols: Iterable[Ranked], *, keep: int = 0) -> None:
        """Take what fits, in order, and leave `keep` tokens."""
        misses = 0
        for symbol in symbols:
            shown = self.chosen.get(symbol.path, {})
            if symbol in shown:
                continue
            new = {one: self._signature(one) for one in (*self._parents(symbol), symbol) if one not in shown}
            lines = "".join(self._line(*pair) for pair in new.items())
            cost = estimate(lines if shown else self._heading(symbol.path) + lines)
            if cost <= self.room - keep:
                self.room -= cost
                self.chosen[symbol.path] = shown | new
                misses = 0
            elif (misses := misses + 1) == _PATIENCE:
                return

    def symbols(self, path: str) -> list[tuple[Ranked, str]]:
        return sorted(self.chosen[path].items(), key=lambda pair: (pair[0].line, pair[0].name))

    @property
    def omitted(self) -> int:
        return self._total - len(self.chosen)

    def text(self) -> str:
        body = "".join(
            self._heading(path) + "".join(self._line(*pair) for pair in self.symbols(path)) for path in self.chosen
        )
        return body and _TITLE + body + self._bare + _rest(self.omitted)

    def _parents(self, symbol: Ranked) -> list[Ranked]:
        return [self._by_name[key] for key in symbol.parents if key in self._by_name]

    def _signature(self, symbol: Ranked) -> str:
        if symbol.path not in self._sources:
            file = self._files.read(symbol.path)
            self._sources[symbol.path] = ((file and source_of(file)) or b"").split(b"\n")
        return signature(self._sources[symbol.path], symbol.line, symbol.name, symbol.kind)

    def _line(self, symbol: Ranked, text: str) -> str:
        return f"  > {symbol.line}: {'  ' * len(self._parents(symbol))}{inline(text)}\n"

    def _heading(self, path: str) -> str:
        known = self._known(path)
        names = [code(name) for name in sorted(known.symbols, key=lambda name: (-known.symbols[name], name))]
        marks = [
            known.memories and plural(known.memories, "memory"),
            known.stale and f"{known.stale} stale",
            names and f"on {' '.join(names[:_NAMED])}{' and more' * (len(names) > _NAMED)}",
            known.wider and f"{plural(known.wider, 'memory')} by folder or glob",
        ]
        said = ", ".join(str(mark) for mark in marks if mark)
        return f"- {code(path)}{said and f' ({said})'}\n"


def _rest(omitted: int) -> str:
    return f"\n{plural(omitted, 'more file')} left out. Look closer with `git mem map PATH`.\n" if omitted else ""
