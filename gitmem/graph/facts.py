"""What one file says by itself, before any other is looked at.

Facts come back from the cache by the hundred thousand, so their parts are plain tuples.
"""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from gitmem.code.languages import TEXT, language_of

VERSION = 3  # Raise it whenever scanning or resolving changes its answers.

# A module as its import spells it, and the names followed from there.
# After `from shop import ledger`, `ledger.post` is ("shop", ("ledger", "post")).
Ref = tuple[str, tuple[str, ...]]
HERE = ""  # The module of a file's own definitions.
UNKNOWN = "?"  # The module of a name that can only be guessed at.
UNBOUND = "!"  # The module of a name that a script neither defines nor imports. A framework may import it.
SUPER = "^"  # A step from a class to its bases.
WHOLE = ""  # What a script exports when it is itself a value, as in `module.exports = value`.

# The enclosing symbol, what it uses, how many of those names are written there, whether it is called, and the lines.
Use = tuple[str | None, Ref, int, bool, Sequence[int]]
# A symbol's name and kind, and the line of its name.
Definition = tuple[str, str, int]

# The families of languages whose imports are followed. Each has a scanner of its name. All others are matched by name.
RESOLVED = ("python", "script", "go")

# A file is taken for a minified bundle if it is larger than this allows.
_BYTES_ALLOWED = 5_000
_BYTES_ALLOWED_PER_LINE = 500


class Facts(NamedTuple):
    """The definitions, imports and uses of one file."""

    definitions: Mapping[str, tuple[str, int]] = {}  # Each symbol's kind, and the line of its name.
    exports: Mapping[str, Sequence[Ref]] = {}  # Names that stand for something other than their own definition.
    bases: Mapping[str, Sequence[Ref]] = {}  # Where else a symbol's members are: base classes, or its type.
    stars: Sequence[str] = ()  # Modules that are imported or exported whole.
    public: Sequence[str] | None = None  # Python's `__all__`, where it is a plain list.
    imports: Sequence[Ref] = ()
    uses: Sequence[Use] = ()

    @property
    def symbols(self) -> list[Definition]:
        """The definitions as a list."""
        return [(name, kind, line) for name, (kind, line) in self.definitions.items()]

    def kind_of(self, symbol: str) -> str | None:
        """Return a symbol's kind, or None if the file does not define it."""
        kind, _ = self.definitions.get(symbol, (None, 0))
        return kind


@lru_cache(maxsize=4096)
def family_of(path: str) -> str | None:
    """Return the group of languages whose names a file can use, or None if it is not code."""
    language = language_of(path)
    if language is TEXT or language.is_data:
        return None
    return language.family or language.name


def scan(path: str, source: bytes) -> Facts:
    """Return a file's facts. A minified bundle has none, since it is slow to read and its names mean nothing."""
    is_dense = len(source) > _BYTES_ALLOWED + _BYTES_ALLOWED_PER_LINE * source.count(b"\n")
    if not source or (is_dense and language_of(path).module != "component"):  # A component may hold a drawing.
        return Facts()
    family = family_of(path)
    scanner_name = family if family in RESOLVED else "words"
    facts: Facts = importlib.import_module(f"gitmem.graph.scan.{scanner_name}").scan(path, source)
    return facts
