"""An outline of the best-ranked code, as Markdown within a token budget.

As in `markdown`, source text appears only in quotations, and names only as code.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from gitmem.code.reader import source_of
from gitmem.git.files import Files
from gitmem.recall.centrality import Centrality, RankedSymbol
from gitmem.recall.signatures import signature
from gitmem.recall.tokens import estimate
from gitmem.util.markdown import code, inline
from gitmem.util.text import plural

_TITLE = "# Repository map\nThe most relevant files first, with quoted definitions and their line numbers.\n\n"
_MAX_MISSES = 30  # Symbols in a row that do not fit, before the rest are left unread.
_MAX_LISTED = 3
_FOOTER_SHARE = 4
_INDENT = "  "


class FileMemories(NamedTuple):
    """How many memories are tied to a file."""

    memories: int
    stale: int
    symbols: Counter[str]
    wider: int  # Those on a folder or a glob that holds it, which the others do not count.


class Outliner:
    """Fills a budget with the symbols that it is offered. `known` is asked only about the files that are considered."""

    def __init__(self, files: Files, ranked: Centrality, known: Callable[[str], FileMemories], budget: int) -> None:
        self._files = files
        self._known = known
        self._budget = budget
        self._by_key = {symbol.key: symbol for symbol in ranked.symbols}
        self._total = ranked.total
        self._lines_of: dict[str, list[bytes]] = {}
        self._without_memory = ""
        self.room = budget - estimate(_TITLE) - estimate(_footer(self._total))
        self.chosen: dict[str, dict[RankedSymbol, str]] = {}  # The signatures to show, by file.

    def name_without_memory(self, paths: Sequence[str]) -> None:
        """Set room aside to name these modules as having no memory, as many as a quarter of the budget allows."""
        for count in range(len(paths), 0, -1):
            line = f"\nCentral modules with no memory: {', '.join(map(code, paths[:count]))}\n"
            if estimate(line) <= self._budget // _FOOTER_SHARE:
                self._without_memory = line
                self.room -= estimate(line)
                return

    def offer(self, symbols: Iterable[RankedSymbol], *, keep: int = 0) -> None:
        """Take what fits, in order, and leave `keep` tokens."""
        misses = 0
        for symbol in symbols:
            if symbol in self.chosen.get(symbol.path, ()):
                continue
            if self._take(symbol, self.room - keep):
                misses = 0
            else:
                misses += 1
            if misses == _MAX_MISSES:
                return

    def symbols(self, path: str) -> list[tuple[RankedSymbol, str]]:
        """Return the chosen symbols of a file with their signatures, in the order of the file."""
        chosen = self.chosen[path]
        return [(symbol, chosen[symbol]) for symbol in sorted(chosen, key=lambda symbol: (symbol.line, symbol.name))]

    @property
    def omitted(self) -> int:
        """How many files are not shown."""
        return self._total - len(self.chosen)

    def text(self) -> str:
        """Return the outline, or nothing if no symbol was taken."""
        if not self.chosen:
            return ""
        body = "".join(self._heading(path) + self._quoted(self.symbols(path)) for path in self.chosen)
        return _TITLE + body + self._without_memory + _footer(self.omitted)

    def _take(self, symbol: RankedSymbol, room: int) -> bool:
        """Add a symbol with its parents and its file's heading, if all that is new of those fits. Return whether so."""
        shown = self.chosen.get(symbol.path, {})
        new = {needed: self._signature(needed) for needed in (*self._parents(symbol), symbol) if needed not in shown}
        heading = "" if shown else self._heading(symbol.path)
        cost = estimate(heading + self._quoted(new.items()))
        if cost > room:
            return False
        self.room -= cost
        self.chosen[symbol.path] = shown | new
        return True

    def _parents(self, symbol: RankedSymbol) -> list[RankedSymbol]:
        return [self._by_key[key] for key in symbol.parents if key in self._by_key]

    def _signature(self, symbol: RankedSymbol) -> str:
        if symbol.path not in self._lines_of:
            file = self._files.read(symbol.path)
            source = source_of(file) if file else None
            self._lines_of[symbol.path] = (source or b"").split(b"\n")
        return signature(self._lines_of[symbol.path], symbol.line, symbol.name, symbol.kind)

    def _quoted(self, signatures: Iterable[tuple[RankedSymbol, str]]) -> str:
        """Return a quoted line for each signature, with members indented."""
        lines = []
        for symbol, text in signatures:
            indent = _INDENT * len(self._parents(symbol))
            lines.append(f"  > {symbol.line}: {indent}{inline(text)}\n")
        return "".join(lines)

    def _heading(self, path: str) -> str:
        remarks = _remarks(self._known(path))
        if not remarks:
            return f"- {code(path)}\n"
        return f"- {code(path)} ({', '.join(remarks)})\n"


def _remarks(known: FileMemories) -> list[str]:
    """Return what a file's heading says of its memories."""
    remarks = []
    if known.memories:
        remarks.append(plural(known.memories, "memory"))
    if known.stale:
        remarks.append(f"{known.stale} stale")
    if known.symbols:
        names = sorted(known.symbols, key=lambda name: (-known.symbols[name], name))
        listed = " ".join(map(code, names[:_MAX_LISTED]))
        remarks.append(f"on {listed} and more" if len(names) > _MAX_LISTED else f"on {listed}")
    if known.wider:
        remarks.append(f"{plural(known.wider, 'memory')} by folder or glob")
    return remarks


def _footer(omitted: int) -> str:
    if not omitted:
        return ""
    return f"\n{plural(omitted, 'more file')} left out. Look closer with `git mem map PATH`.\n"
